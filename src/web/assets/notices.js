// The notifications panel. The server decides what is in it.

import { dismiss } from "./actions.js";
import { guardClicks } from "./clicks.js";
import { button, fill, h, list, set } from "./dom.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";
import { createCard, waitKey } from "./needs.js";
import { follow, store } from "./store.js";

/** @import { Session } from "./types.js" */

/**
 * Returns the button that opens the panel.
 * @param {HTMLElement} panel
 */
export function mountNotices(panel) {
  const [count, entries] = [h("span", { class: "count" }), h("ol")];
  const bell = h(
    "button",
    { id: "bell", class: "tool", popovertarget: panel.id },
    icon("bell"),
    count,
  );
  const clear = button({ class: "button" }, () => dismiss(null), t("dismissAll"));
  const empty = h("p", { class: "quiet" }, t("noNotices"));
  const showEntries = list(entries, waitKey, createEntry);
  fill(panel, h("header", {}, h("h2", {}, t("notifications")), clear), entries, empty);

  follow(["board"], () => {
    const { length } = store.notices;
    const waiting = store.notices.filter((notice) => notice.waits).length;
    guardClicks(() => showEntries(store.notices));
    fill(count, waiting > 0 && String(waiting));
    set(bell, { "aria-label": `${t("notifications")}: ${waiting}`, title: t("notifications") });
    [clear.hidden, empty.hidden] = [length === 0, length > 0];
  });
  return bell;
}

/** @param {Session} notice */
function createEntry(notice) {
  const entry = createCard(notice);
  const attributes = { class: "tool", "aria-label": t("dismiss") };
  entry.element.append(button(attributes, () => dismiss(notice.id), icon("close")));
  return entry;
}
