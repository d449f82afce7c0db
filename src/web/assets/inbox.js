// Keeps `store.inbox` current. Its texts can be long, so they do not come with every board.

import { ask } from "./api.js";
import { announce, follow, store } from "./store.js";

/** A window may be given an excluded name, of which no message tells. */
const RECHECK = 5000;

export function followInbox() {
  let [isAsking, isStale] = [false, false];
  async function refresh() {
    isStale = true;
    while (isStale && !isAsking) {
      [isAsking, isStale] = [true, false];
      const none = { ...store.inbox, items: [] };
      const isWanted = store.connection === "live" && store.sessions.some(({ waits }) => waits);
      store.inbox = isWanted ? await ask("/page/inbox").catch(() => none) : none;
      isAsking = false;
      announce("inbox");
    }
  }
  follow(["board", "connection"], refresh);
  setInterval(() => document.hidden || refresh(), RECHECK);
}
