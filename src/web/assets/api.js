// Requests to the daemon.

import { h, patch } from "./dom.js";
import { t, translate } from "./i18n.js";
import { follow, isInSight, store } from "./store.js";

/** @import { VIEWS } from "./store.js" */

export const token = new URLSearchParams(location.search).get("token") ?? "";

const DEADLINE = 15_000;

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export function send(path, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  return fetch(path, { headers, signal: AbortSignal.timeout(DEADLINE), ...options });
}

/**
 * Gets `path`, or posts `body` to it. Throws an error that is fit to show.
 * @param {string} path
 * @param {object} [body]
 */
export async function ask(path, body) {
  const response = await send(path, body && { method: "POST", body: JSON.stringify(body) }).catch(
    () => Promise.reject(new Error(t("unreachable"))),
  );
  const answer = await response.json();
  if (!response.ok) throw new Error(translate(answer.error));
  return answer;
}

/**
 * Calls that come while `work` is under way make it run once more afterwards.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    while (isWanted && !isRunning) {
      [isRunning, isWanted] = [true, false];
      await work();
      isRunning = false;
    }
  };
}

/**
 * Keeps a view current while it is in sight, with one request under way at most.
 * @template T
 * @param {object} report
 * @param {(typeof VIEWS)[number]} report.view
 * @param {() => string} report.path
 * @param {number} report.every Milliseconds between requests.
 * @param {boolean} report.isLive Whether a change of any session makes it stale.
 * @param {HTMLElement} report.problem Where a failure is shown.
 * @param {(answer: T) => void} report.show
 * @returns {() => void} Asks again now.
 */
export function keepFresh({ view, path, every, isLive, problem, show }) {
  const refresh = oneAtATime(async () => {
    if (!isInSight(view) || store.connection !== "live") return;
    try {
      show(await ask(path()));
      patch(problem);
    } catch (error) {
      patch(problem, h("p", { class: "problem" }, /** @type {Error} */ (error).message));
    }
  });
  follow(isLive ? ["view", "connection", "board"] : ["view", "connection"], refresh);
  setInterval(refresh, every);
  return refresh;
}
