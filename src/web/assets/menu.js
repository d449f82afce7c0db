// Pop-up menus.

import { button, h, styled } from "./dom.js";
import { icon } from "./icons.js";
import { isPlainKey } from "./keyboard.js";

/** @import { IconName } from "./icons.js" */
/** @typedef {{label: string, run: () => void, shortcut?: string, icon?: IconName}} Item */

/**
 * Puts a floating element at a point, or as near as the window allows.
 * @param {HTMLElement} element
 * @param {number} x
 * @param {number} y
 */
export function place(element, x, y) {
  const MARGIN = 8;
  const { clientWidth, clientHeight } = document.documentElement;
  const left = Math.max(MARGIN, Math.min(x, clientWidth - element.offsetWidth - MARGIN));
  const top = Math.max(MARGIN, Math.min(y, clientHeight - element.offsetHeight - MARGIN));
  styled(element, { left: `${left}px`, top: `${top}px` });
}

/**
 * Runs the item whose shortcut has been pressed, if any.
 * @param {KeyboardEvent} event
 * @param {Item[]} items
 */
export function runShortcut(event, items) {
  const item = items.find(({ shortcut }) => shortcut === event.key.toLowerCase());
  if (!item || !isPlainKey(event)) return;
  event.preventDefault();
  item.run();
}

/**
 * @param {HTMLElement} opener Gets the focus back.
 * @param {Item[]} choices
 * @param {MouseEvent} [pointer] Where it opens; else under the opener.
 */
export function openMenu(opener, choices, pointer) {
  document.querySelector(".menu")?.remove();
  const close = () => {
    menu.remove();
    opener.focus({ preventScroll: true });
  };
  const items = choices.map((item) => ({ ...item, run: () => (close(), item.run()) }));
  const entries = items.map((item) =>
    button(
      { role: "menuitem" },
      item.run,
      item.icon && icon(item.icon),
      h("span", {}, item.label),
      item.shortcut && h("kbd", {}, item.shortcut.toUpperCase()),
    ),
  );
  // Manual, because the release of a right click would dismiss any other kind at once.
  const menu = h("div", { class: "menu", role: "menu", popover: "manual" }, ...entries);
  addEventListener("pointerdown", function dismiss({ target }) {
    if (target instanceof Node && menu.contains(target)) return;
    removeEventListener("pointerdown", dismiss);
    menu.remove();
  });
  menu.addEventListener("keydown", (event) => {
    const here = entries.findIndex((entry) => entry === document.activeElement);
    const next = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) entries.at(next % entries.length)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return runShortcut(event, items);
    event.preventDefault();
  });
  document.body.append(menu);
  menu.showPopover();
  const { left, bottom } = opener.getBoundingClientRect();
  place(menu, pointer?.clientX ?? left, pointer?.clientY ?? bottom + 4);
  entries[0]?.focus();
}

/**
 * A "more" button for `area`, which also opens its menu on a right click.
 * @param {HTMLElement} area
 * @param {() => Item[]} items
 */
export function menuButton(area, items) {
  const attributes = { class: "tool more", "aria-haspopup": "menu" };
  const more = button(attributes, () => openMenu(more, items()), icon("more"));
  area.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    openMenu(more, items(), event);
  });
  return more;
}
