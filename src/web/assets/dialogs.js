// The toast, and the dialogs for a name and for the settings.

import { button, byId, fill, h } from "./dom.js";
import { askedFor, switchLanguage, t } from "./i18n.js";
import { choose, prefs } from "./prefs.js";

/** @import { Child } from "./dom.js" */

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  fill(byId("toast"), h("p", {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), 2000 + 80 * text.length);
}

/**
 * @param {string} title
 * @param {Child[]} contents
 */
export function openDialog(title, ...contents) {
  const dialog = h("dialog", { "aria-label": title, closedby: "any" }, h("h2", {}, title));
  dialog.append(h("div", {}, ...contents));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} current
 * @param {(name: string) => Promise<unknown>} onName If it fails, the dialog stays and says why.
 */
export function askForName(current, onName) {
  const input = h("input", { value: current, maxlength: 100, "aria-label": t("name") });
  const cancel = button({ class: "button" }, () => dialog.close(), t("cancel"));
  const submit = h("button", { class: "button primary" }, t("rename"));
  const refusal = h("p", { class: "refusal", role: "alert" });
  const form = h("form", {}, input, refusal, h("footer", {}, cancel, submit));
  const dialog = openDialog(t("renameIt", current), form);
  input.select();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onName(input.value).then(
      () => dialog.close(),
      (error) => fill(refusal, error.message),
    );
  });
}

/**
 * A row of radio buttons that looks like one control.
 * @param {string} label
 * @param {string[][]} options Each a value and its text.
 * @param {string} chosen
 * @param {(value: string) => void} onChoice
 */
export function choice(label, options, chosen, onChoice) {
  const radios = options.map(([value = "", text]) => {
    const input = h("input", { type: "radio", name: label, value, checked: value === chosen });
    input.addEventListener("change", () => onChoice(value));
    return h("label", {}, input, h("span", {}, text));
  });
  return h("div", { class: "choice", role: "radiogroup", "aria-label": label }, ...radios);
}

export function openSettings() {
  /** @type {(name: "columns" | "theme" | "language", options: string[][]) => Element} */
  const setting = (name, options) => {
    const chosen = name === "language" ? (askedFor ?? "auto") : prefs[name];
    const control = choice(t(name), [["auto", t("auto")], ...options], chosen, (value) =>
      name === "language" ? switchLanguage(value) : choose({ [name]: value }),
    );
    return h("div", { class: "setting" }, h("span", {}, t(name)), control);
  };
  const keys = Object.entries({
    "← ↑ ↓ →": t("move"),
    Enter: t("goTo"),
    Z: t("enlarge"),
    C: t("copyId"),
    R: t("rename"),
    H: t("hide"),
    M: t("menu"),
  }).flatMap(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]);
  const counts = [..."123456"].map((count) => [count, count]);
  const close = button({ class: "button" }, () => dialog.close(), t("close"));
  const dialog = openDialog(
    t("settings"),
    setting("columns", counts),
    setting("theme", [
      ["light", t("light")],
      ["dark", t("dark")],
    ]),
    setting("language", [
      ["en", "English"],
      ["zh", "中文"],
    ]),
    h("h3", {}, t("keyboard")),
    h("dl", { class: "keys" }, ...keys),
    h("footer", {}, close),
  );
}
