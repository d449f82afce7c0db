// What one request asks, with the controls that answer it. The element is never given to another.

import { ask } from "./api.js";
import { REACTION } from "./clicks.js";
import { toast } from "./dialogs.js";
import { button, h, patch } from "./dom.js";
import { t } from "./i18n.js";
import { store } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { InboxItem, Question } from "./types.js" */

/** @type {WeakMap<Element, {place: string, timer: number}>} */
const lastSeen = new WeakMap();

/**
 * Switches off for a moment the buttons that are new or have moved. Unlike a pointer, a finger
 * gives no sign of what it is about to press.
 * @param {Element} root
 */
export function pauseMovedButtons(root) {
  for (const row of root.querySelectorAll("fieldset.send")) {
    const frame = row.closest(".asked")?.getBoundingClientRect();
    const place = frame ? `${frame.x + scrollX},${Math.round(frame.y + scrollY)}` : "";
    const before = lastSeen.get(row);
    if (before?.place === place) continue;
    clearTimeout(before?.timer);
    row.toggleAttribute("disabled", true);
    const timer = setTimeout(() => row.removeAttribute("disabled"), REACTION);
    lastSeen.set(row, { place, timer });
  }
}

/**
 * @param {InboxItem} item
 * @returns {Part<InboxItem>}
 */
export function createRequest(item) {
  const [text, note, controls] = [h("pre"), h("small"), createControls(item)];
  // The controls scroll with the text and come after it, so none is in sight before its end is.
  const element = h("div", { class: "asked", "data-kind": item.kind, tabindex: 0 }, text, note);
  return {
    element,
    update({ kind, text: words, answerable, cut }) {
      patch(text, words);
      const isDialog = kind !== "done" && kind !== "error";
      const obstacle = cut ? "cutShort" : !answerable ? "answerInPane" : "onlyLooks";
      const isOffered = answerable && !cut && store.inbox.mayAnswer;
      patch(note, isDialog && !isOffered && t(obstacle));
      if (!isOffered) controls.remove();
      else if (!controls.parentNode) element.append(controls);
    },
  };
}

/** @param {InboxItem} item */
function createControls({ id, kind, questions }) {
  const element = h("div", { class: "answering" });
  /** @param {string | object} answer */
  async function send(answer) {
    element.inert = true;
    await ask("/page/answer", { id, answer }).catch((error) => {
      element.inert = false;
      toast(error.message);
    });
  }
  const fields = questions.map((question, index) => createField(question, `${id}/${index}`));
  const reason = h("input", { placeholder: t("denyReason"), "aria-label": t("denyReason") });
  const agreement = () => (fields.length ? { text: fields.map((it) => it.value()) } : "allow");
  const agree = t(kind === "question" ? "sendAnswer" : kind === "plan" ? "approve" : "allow");
  element.append(
    ...(fields.length ? fields.map((field) => field.element) : [reason]),
    h(
      "fieldset",
      { class: "send" },
      button({ class: "button" }, () => send({ deny: reason.value.trim() || null }), t("deny")),
      button({ class: "button primary" }, () => send(agreement()), agree),
    ),
  );
  return element;
}

/**
 * @param {Question} question
 * @param {string} name
 */
function createField({ text, options, allowsSeveral }, name) {
  const type = allowsSeveral ? "checkbox" : "radio";
  const boxes = options.map(({ value }) => h("input", { type, name, value }));
  const own = h("input", { placeholder: t("ownAnswer"), "aria-label": t("ownAnswer") });
  if (!allowsSeveral) {
    own.addEventListener("input", () => boxes.forEach((box) => (box.checked = false)));
    boxes.forEach((box) => box.addEventListener("change", () => (own.value = "")));
  }
  const labels = options.map(({ label }, index) => h("label", {}, boxes[index], label));
  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  return {
    element: h("fieldset", {}, h("legend", {}, text), ...labels, own),
    value: () => [...chosen(), own.value.trim()].filter(Boolean).join(", "),
  };
}
