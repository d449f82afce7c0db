// Values as people read them.

import { h } from "./dom.js";
import { locale, t, translate } from "./i18n.js";
import { serverNow, store } from "./store.js";

/** @import { Session } from "./types.js" */

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return t("seconds", seconds);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? t("minutes", minutes) : t("hours", Math.floor(minutes / 60), minutes % 60);
}

/**
 * To the second, for figures that must add up.
 * @param {number} seconds
 */
export function exactDuration(seconds) {
  const rest = seconds >= 60 ? ` ${t("seconds", seconds % 60)}` : "";
  return duration(seconds * 1000) + rest;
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
 * In the daemon's time zone.
 * @param {number} at
 * @param {Intl.DateTimeFormatOptions} more
 */
export function clock(at, more = {}) {
  const options = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const shifted = new Date(at + store.utcOffset);
  return shifted.toLocaleString(locale, { ...options, ...more, timeZone: "UTC" });
}

/** Names the daemon's time zone, if it is not the browser's. */
export function zoneNote() {
  const hours = store.utcOffset / 3_600_000;
  const isForeign = hours !== -new Date().getTimezoneOffset() / 60;
  const name = `UTC${hours < 0 ? "" : "+"}${hours}`;
  return isForeign && h("small", { class: "zone" }, t("daemonZone", name));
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
export function request({ state, detail }) {
  if (state === "done")
    return [t("hasFinished"), detail && translate(detail)].filter(Boolean).join(" · ");
  if (state === "error") {
    return detail === "rate limit" ? t("hitLimit") : t("failedWith", detail ?? "?");
  }
  const tool = detail?.match(/^permission: (.+)/)?.[1];
  if (tool) return t("wantsTool", tool);
  if (detail === "permission") return t("wantsPermission");
  if (detail === "question") return t("wantsAnswer");
  if (detail === "plan approval") return t("wantsPlan");
  return detail === "menu" ? t("hasMenu") : translate(detail ?? t(state));
}
