// Values as people read them.

import { h } from "./dom.js";
import { locale, t } from "./i18n.js";
import { serverNow } from "./store.js";

/** @import { Session } from "./types.js" */

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return t("seconds", seconds);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? t("minutes", minutes) : t("hours", Math.floor(minutes / 60), minutes % 60);
}

/**
 * How long ago `since` was. `refreshAges` keeps it true.
 * @param {number} since
 */
export function age(since) {
  return h("time", { class: "age", "data-since": since }, duration(serverNow() - since));
}

export function refreshAges() {
  for (const element of document.querySelectorAll("[data-since]")) {
    const text = duration(serverNow() - Number(element.getAttribute("data-since")));
    if (element.textContent !== text) element.textContent = text;
  }
}

/**
 * @param {number} at
 * @param {Intl.DateTimeFormatOptions} more
 */
export function clock(at, more = {}) {
  const options = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return new Date(at).toLocaleString(locale, { ...options, ...more });
}

/**
 * A sentence whose parts between backticks are commands.
 * @param {string} text
 */
export function prose(text) {
  const parts = text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
  return h("p", {}, ...parts);
}

/**
 * What a waiting session wants of its user.
 * @param {Session} session
 */
export function wish({ state, detail }) {
  if (state === "done") return [t("hasFinished"), detail].filter(Boolean).join(" · ");
  if (state === "error") {
    return detail === "rate limit" ? t("hitLimit") : t("failedWith", detail ?? "?");
  }
  const tool = detail?.match(/^permission: (.+)/)?.[1];
  if (tool) return t("wantsTool", tool);
  if (detail === "permission") return t("wantsPermission");
  if (detail === "question") return t("wantsAnswer");
  if (detail === "plan approval") return t("wantsPlan");
  return detail === "menu" ? t("hasMenu") : (detail ?? t(state));
}
