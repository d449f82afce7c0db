// What the server has last said, and who wants to hear when that changes.

/** @import { Inbox, Layout, Run, Session } from "./types.js" */

export const store = {
  /** @type {Session[]} The most urgent first. */
  sessions: [],
  /** @type {Session[]} */
  notices: [],
  /** @type {Inbox} */
  inbox: { mayAnswer: false, items: [] },
  /** @type {Layout | null} */
  layout: null,
  /** @type {Map<string, Run[][]>} By pane key. */
  screens: new Map(),
  /** @type {"connecting" | "live" | "reconnecting" | "expired"} */
  connection: "connecting",
  /** How far the server's clock is ahead of ours, which matters through a tunnel. */
  skew: 0,
  /** How far the server's time zone is ahead of UTC. Its days are the ones that are counted. */
  utcOffset: -new Date().getTimezoneOffset() * 60_000,
  isDisabled: false,
};

/** @typedef {"board" | "inbox" | "layout" | "screen" | "connection" | "prefs" | "view"} Topic */

const events = new EventTarget();

/** @param {Topic} topic */
export function announce(topic) {
  events.dispatchEvent(new Event(topic));
}

/**
 * Calls `listener` now, and after each announcement of one of the topics. Returns a function that
 * ends this.
 * @param {Topic[]} topics
 * @param {() => void} listener
 */
export function follow(topics, listener) {
  for (const topic of topics) events.addEventListener(topic, listener);
  listener();
  return () => topics.forEach((topic) => events.removeEventListener(topic, listener));
}

export const serverNow = () => Date.now() + store.skew;

export const VIEWS = /** @type {const} */ (["panes", "usage", "timeline", "recent", "debug"]);

export const currentView = () => VIEWS.find((view) => location.hash === `#${view}`) ?? "panes";

/** @param {(typeof VIEWS)[number]} view */
export const isInSight = (view) => currentView() === view && !document.hidden;
