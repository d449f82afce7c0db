// The connection to the daemon, which reconnects by itself.

import { send, token } from "./api.js";
import { announce, follow, isInSight, store } from "./store.js";

/** @import { Message } from "./types.js" */

const FIRST_DELAY = 200;
const LONGEST_DELAY = 3000;
/** The server sends a tick every ten seconds. */
const SILENCE = 25_000;

/** @type {WebSocket | undefined} */
let socket;
/** @type {string | undefined} */
let version;
let delay = FIRST_DELAY;

export function stayConnected() {
  follow(["view"], askForScreens);
  connect();
}

/** Screens are fetched only for a page that shows them. */
function askForScreens() {
  if (socket?.readyState === WebSocket.OPEN) {
    socket.send(JSON.stringify({ screens: isInSight("panes") }));
  }
}

function connect() {
  const origin = location.origin.replace(/^http/, "ws");
  const mine = new WebSocket(`${origin}/ws?token=${encodeURIComponent(token)}`);
  socket = mine;
  const lose = () => {
    clearTimeout(watchdog);
    mine.onopen = mine.onmessage = mine.onclose = null;
    mine.close();
    setConnection("reconnecting");
    awaitServer();
  };
  // A tunnel that has died closes nothing.
  let watchdog = setTimeout(lose, SILENCE);
  mine.onclose = lose;
  mine.onopen = () => {
    delay = FIRST_DELAY;
    askForScreens();
  };
  mine.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE);
    take(JSON.parse(data));
    setConnection("live");
  };
}

/** By plain requests: a websocket hides why it failed, and browsers slow down its retries. */
async function awaitServer() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    delay = Math.min(delay * 2, LONGEST_DELAY);
    const response = await send("/", { method: "HEAD" }).catch(() => null);
    if (response?.ok) return connect();
    if (response?.status === 401) return setConnection("expired");
  }
}

/** @param {"live" | "reconnecting" | "expired"} state */
function setConnection(state) {
  if (store.connection === state) return;
  store.connection = state;
  announce("connection");
}

/** @param {Message} message */
function take(message) {
  switch (message.type) {
    case "tick":
      store.utcOffset = message.utcOffset;
      store.skew = message.now - Date.now();
      // A daemon that has been upgraded has a new page.
      if ((version ??= message.version) !== message.version) location.reload();
      return;
    case "board":
      store.sessions = message.sessions;
      store.notices = message.notices;
      store.isDisabled = message.isDisabled;
      break;
    case "layout": {
      store.layout = message;
      const panes = message.windows.flatMap(({ tabs }) => tabs).flatMap(({ panes }) => panes);
      const keys = new Set(panes.map(({ key }) => key));
      store.screens = new Map([...store.screens].filter(([key]) => keys.has(key)));
      break;
    }
    case "screen":
      store.screens.set(message.pane, message.lines);
  }
  announce(message.type);
}
