// The page's words, in the reader's language.

import { choose, prefs } from "./prefs.js";
import { en } from "./words-en.js";
import { zh, zhPhrases } from "./words-zh.js";

/** @typedef {keyof typeof en} Word */

const spoken = (/** @type {string | null | undefined} */ tag) =>
  tag?.toLowerCase().match(/^(en|zh)($|[-_.])/)?.[1];

/** The language that was asked for: in the address, of the server, or on the page. */
export const askedFor =
  spoken(new URLSearchParams(location.search).get("lang")) ??
  spoken(document.documentElement.dataset.language) ??
  spoken(prefs.language);

export const language = askedFor ?? spoken(navigator.language) ?? "en";

/** For dates and numbers too, so a regional English is kept. */
export const locale =
  language === "zh" ? "zh-CN" : navigator.language.match(/^en(-[A-Z]{2})?/)?.[0] || "en";

/**
 * Through the address too, which alone outranks the server's language.
 * @param {string} choice A language, or "auto".
 */
export function switchLanguage(choice) {
  choose({ language: choice });
  const address = new URL(location.href);
  if (spoken(choice)) address.searchParams.set("lang", choice);
  else address.searchParams.delete("lang");
  history.replaceState(null, "", address);
  location.reload();
}

/**
 * @param {Word} word
 * @param {(string | number)[]} values For `{0}`, `{1}` and so on.
 */
export function t(word, ...values) {
  const words = language === "zh" ? zh : en;
  return words[word].replace(/\{(\d)\}/g, (_, index) => String(values[index]));
}

/**
 * Text that the server has worded in English. What is not known stays as it is.
 * @param {string} text
 */
export function translate(text) {
  if (language !== "zh") return text;
  for (const [english, chinese] of zhPhrases) {
    if (english === text) return chinese;
    if (english instanceof RegExp && english.test(text)) return text.replace(english, chinese);
  }
  return text;
}
