// The page's words, in the reader's language.

import { prefs } from "./prefs.js";
import { en } from "./words-en.js";
import { zh } from "./words-zh.js";

/** @typedef {keyof typeof en} Word */

const wanted = prefs.language === "auto" ? navigator.language : prefs.language;
const isChinese = wanted.startsWith("zh");

/** For dates and numbers too, so a regional English is kept. */
export const locale = isChinese
  ? "zh-CN"
  : navigator.language.match(/^en(-[A-Z]{2})?/)?.[0] || "en";

/**
 * @param {Word} word
 * @param {(string | number)[]} values For `{0}`, `{1}` and so on.
 */
export function t(word, ...values) {
  return (isChinese ? zh : en)[word].replace(/\{(\d)\}/g, (_, index) => String(values[index]));
}
