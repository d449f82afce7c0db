// Recent: the sessions that have ended, each with the command that brings it back.

import { keepFresh } from "./api.js";
import { emptyState, fill, h, patch } from "./dom.js";
import { duration, prose } from "./format.js";
import { t } from "./i18n.js";
import { serverNow } from "./store.js";

/**
 * @typedef {object} Ended
 * @property {string} agent
 * @property {string} short_id
 * @property {string} name
 * @property {string | null} title
 * @property {string | null} branch
 * @property {string} folder
 * @property {number} ended In seconds.
 *
 * @typedef {{restorable: number, found: number, sessions: Ended[]}} Recent
 */

/** @param {HTMLElement} root */
export function mountRecent(root) {
  const hint = t("searchRecent");
  const search = h("input", { type: "search", placeholder: hint, "aria-label": hint });
  const [problem, body] = [h("div"), h("div")];
  fill(root, search, problem, body);
  const refresh = keepFresh({
    view: "recent",
    path: () => `/page/recent?${new URLSearchParams({ search: search.value })}`,
    every: 5000,
    isLive: false,
    problem,
    show: (/** @type {Recent} */ recent) => patch(body, ...list(recent)),
  });
  search.addEventListener("input", refresh);
}

/** @param {Recent} recent */
function list({ restorable, found, sessions }) {
  const more = found - sessions.length;
  return [
    restorable > 0 && prose(t("restorable", restorable)),
    found === 0
      ? emptyState(t("noRecent"), prose(t("noRecentAdvice")))
      : h("ul", { class: "panel ended" }, ...sessions.map(row)),
    more > 0 && prose(t("moreRecent", more)),
  ];
}

/** @param {Ended} session */
function row({ agent, short_id, name, title, branch, folder, ended }) {
  const ago = t("endedAgo", duration(serverNow() - ended * 1000));
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("b", {}, name),
      title !== name && title && ` ${title}`,
      h("small", {}, [ago, agent, folder, branch].filter(Boolean).join(" · ")),
    ),
    h("code", {}, `headsup resume ${short_id}`),
  );
}
