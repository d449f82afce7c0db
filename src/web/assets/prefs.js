// Choices that belong to this browser.

import { announce } from "./store.js";

const KEY = "headsup.v1";
/** Keys outlive their tabs, so the oldest are forgotten. */
const MAX_HIDDEN = 200;

const DEFAULTS = {
  /** Tabs in a row; "auto" fits their number. */
  columns: "auto",
  theme: "auto",
  language: "auto",
  muted: false,
  period: "30",
  measure: "cost",
  /** @type {string[]} The keys of windows, tabs and panes. */
  hidden: [],
};

export const prefs = { ...DEFAULTS };

function load() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? "{}");
    for (const [name, usual] of Object.entries(DEFAULTS)) {
      if (stored[name]?.constructor === usual.constructor) {
        Object.assign(prefs, { [name]: stored[name] });
      }
    }
  } catch {
    // Storage is blocked or damaged, so the defaults stand.
  }
}

load();
// The dashboard and the card may both be open, and neither must undo the other's choice.
addEventListener("storage", () => {
  load();
  announce("prefs");
});

/** @param {Partial<typeof DEFAULTS>} change */
export function choose(change) {
  Object.assign(prefs, change);
  prefs.hidden = prefs.hidden.slice(-MAX_HIDDEN);
  try {
    localStorage.setItem(KEY, JSON.stringify(prefs));
  } catch {
    // The choice then lasts as long as the page.
  }
  announce("prefs");
}
