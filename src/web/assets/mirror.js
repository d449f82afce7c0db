// The windows and tabs, each tab in its true proportions.

import { newTab, renameAndHide } from "./actions.js";
import { guardClicks } from "./clicks.js";
import { button, emptyState, fill, h, list, set, styled } from "./dom.js";
import { prose } from "./format.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";
import { menuButton, openMenu } from "./menu.js";
import { createPane, hideTooltip, nameOf } from "./pane.js";
import { choose, prefs } from "./prefs.js";
import { follow, store } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { Tab, TerminalWindow } from "./types.js" */

const PRESETS = /** @type {const} */ ([
  "single",
  "two_rows",
  "two_columns",
  "grid",
  "one_beside_two",
]);

/** @param {{key: string}} item */
const keyOf = (item) => item.key;
/** @param {{key: string}} item */
const isShown = (item) => !prefs.hidden.includes(item.key);

/** @param {HTMLElement} root */
export function mountMirror(root) {
  const [notes, windows] = [h("div"), h("div", { class: "windows" })];
  const attributes = { id: "hidden", class: "button", "aria-haspopup": "menu" };
  const hiddenList = button(attributes, () => openMenu(hiddenList, waysToShow()));
  const showWindows = list(windows, keyOf, createWindow);
  fill(root, notes, windows, hiddenList);
  addEventListener("scroll", hideTooltip, { passive: true });

  const show = () => showWindows(namedWindows().filter(isShown));
  follow(["layout", "prefs"], () => {
    const count = hiddenItems().length;
    const focused = document.activeElement;
    const panes = [...root.querySelectorAll(".go")];
    const isLater = (/** @type {Element} */ pane) =>
      (focused?.compareDocumentPosition(pane) ?? 0) & Node.DOCUMENT_POSITION_FOLLOWING;
    const candidates = root.contains(focused) ? [...panes.filter(isLater), ...panes.reverse()] : [];
    fill(hiddenList, icon("hidden"), t("hiddenCount", count)).hidden = count === 0;
    styled(root, {
      "--columns": columns(),
      "--narrowest": prefs.columns === "auto" ? "300px" : "180px",
    });
    fill(notes, ...explanations());
    guardClicks(show);
    // Hiding removes the element that had the focus, so the nearest pane takes it.
    if (focused && !focused.isConnected && candidates.length > 0) {
      const next = candidates.find((pane) => pane.isConnected) ?? hiddenList;
      if (next instanceof HTMLElement) next.focus();
    }
  });
  follow(["board", "screen"], show);
}

/** The layout, with a number for whatever has no name. */
function namedWindows() {
  return (store.layout?.windows ?? []).map((window, index) => ({
    ...window,
    name: window.name || t("window", index + 1),
    tabs: window.tabs.map((tab, index) => ({ ...tab, name: tab.name || t("tab", index + 1) })),
  }));
}

function columns() {
  if (prefs.columns !== "auto") return prefs.columns;
  const counts = namedWindows().map(({ tabs }) => tabs.filter(isShown).length);
  const most = Math.max(0, ...counts);
  return most <= 4 ? 2 : most <= 9 ? 3 : most <= 16 ? 4 : 6;
}

function explanations() {
  if (!store.layout) return [h("p", { class: "quiet" }, t("loading"))];
  const problems = store.layout.problems.map((text) => h("p", { class: "problem" }, text));
  if (store.layout.windows.length > 0) return problems;
  const advice = [t("noPanesAgent"), t("noPanesDiagnose"), t("noPanesDemo")].map(prose);
  return [...problems, emptyState(t("noPanes"), ...advice)];
}

/** Each has its own key, and then those of what holds it. */
function hiddenItems() {
  const all = namedWindows().flatMap((window) => [
    { keys: [window.key], name: window.name },
    ...window.tabs.flatMap((tab) => [
      { keys: [tab.key, window.key], name: `${window.name} › ${tab.name}` },
      ...tab.panes.map((pane) => ({
        keys: [pane.key, tab.key, window.key],
        name: `${tab.name} › ${nameOf(pane)}`,
      })),
    ]),
  ]);
  return all.filter(({ keys: [key = ""] }) => !isShown({ key }));
}

function waysToShow() {
  const items = hiddenItems();
  /** @param {string[]} keys */
  const show = (keys) => {
    choose({ hidden: prefs.hidden.filter((key) => !keys.includes(key)) });
    focusOn(keys[0]);
  };
  const each = items.map(({ keys, name }) => ({ label: t("show", name), run: () => show(keys) }));
  return [...each, { label: t("showAll"), run: () => show(items.flatMap(({ keys }) => keys)) }];
}

/**
 * Brings a window, a tab or a pane into sight, with the focus on its first pane.
 * @param {string} key
 */
function focusOn(key = "") {
  const element = document.querySelector(`#panes [data-key="${CSS.escape(key)}"]`);
  const target = element?.querySelector(".go") ?? element?.querySelector("button");
  if (target instanceof HTMLElement) target.focus();
}

/**
 * A heading with the menu that renames and hides what it heads.
 * @param {"h2" | "h3"} level
 * @param {() => {key: string, name: string}} current
 */
function heading(level, current) {
  const [title, element] = [h(level), h("header")];
  const more = menuButton(element, () => renameAndHide(current().key, current().name));
  const update = () => {
    const { name } = current();
    if (title.textContent === name) return;
    title.textContent = name;
    set(more, { "aria-label": t("menuOf", name) });
  };
  return { element: fill(element, title, more), update };
}

/**
 * @param {TerminalWindow} window
 * @returns {Part<TerminalWindow>}
 */
function createWindow(window) {
  const [header, tabs] = [heading("h2", () => window), h("div", { class: "tabs" })];
  /** @type {string[] | undefined} Set while a new tab is awaited. */
  let tabsBefore;
  const presets = PRESETS.map((preset) => ({
    label: t(preset),
    icon: preset,
    async run() {
      tabsBefore = window.tabs.map(keyOf);
      if (!(await newTab(window.key, preset))) tabsBefore = undefined;
    },
  }));
  const attributes = { class: "button new-tab", "aria-haspopup": "menu" };
  const add = button(attributes, () => openMenu(add, presets), icon("plus"), t("newTab"));
  header.element.prepend(h("span", { class: "chip" }, window.terminal));
  header.element.append(add);
  const showTabs = list(tabs, keyOf, createTab);
  return {
    element: h("section", { class: "window", "data-key": window.key }, header.element, tabs),
    update(latest) {
      window = latest;
      header.update();
      set(add, { "aria-label": t("newTabIn", window.name) });
      showTabs(window.tabs.filter(isShown));
      const added = window.tabs.find(({ key }) => tabsBefore?.includes(key) === false);
      if (!added) return;
      tabsBefore = undefined;
      // After `list` has put the focus back where it was.
      queueMicrotask(() => focusOn(added.key));
    },
  };
}

/**
 * @param {Tab} tab
 * @returns {Part<Tab>}
 */
function createTab(tab) {
  const [header, splits] = [heading("h3", () => tab), h("div", { class: "splits" })];
  const showPanes = list(splits, keyOf, createPane);
  const element = h("article", { class: "tab", "data-key": tab.key }, header.element, splits);
  return {
    element,
    update(latest) {
      tab = latest;
      header.update();
      const keys = [...tab.panes.map(keyOf), ...tab.covered];
      const mostUrgent = store.sessions.find(({ pane }) => pane && keys.includes(pane));
      set(element, { "data-state": mostUrgent?.state });
      styled(splits, { "aspect-ratio": tab.size.join(" / ") });
      showPanes(tab.panes.filter(isShown).map((pane) => ({ ...pane, within: tab.size })));
    },
  };
}
