// Keeps `store.inbox` current. Its texts can be long, so they do not come with every board.

import { ask, oneAtATime } from "./api.js";
import { announce, follow, store } from "./store.js";

/** A window may be given an excluded name, of which no message tells. */
const RECHECK = 5000;

export function followInbox() {
  const refresh = oneAtATime(async () => {
    const none = { ...store.inbox, items: [] };
    const isWanted = store.connection === "live" && store.sessions.some(({ waits }) => waits);
    store.inbox = isWanted ? await ask("/page/inbox").catch(() => none) : none;
    announce("inbox");
  });
  follow(["board", "connection"], refresh);
  setInterval(() => document.hidden || refresh(), RECHECK);
}
