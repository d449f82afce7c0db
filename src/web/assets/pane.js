// One pane of the mirror: its screen, its state, and what a pointer or a key does to it.

import { copyId, goTo, renameAndHide } from "./actions.js";
import { openDialog } from "./dialogs.js";
import { button, byId, fill, h, percent, set, styled, svg } from "./dom.js";
import { age } from "./format.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";
import { moveByArrow } from "./keyboard.js";
import { menuButton, openMenu, place, runShortcut } from "./menu.js";
import { draw } from "./screen.js";
import { follow, store } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { Pane } from "./types.js" */
/** @typedef {Pane & {within: [number, number]}} Placed With the size of its tab. */

/** Going to the pane takes the browser's focus, so a click waits to see if a second one follows. */
const DOUBLE_CLICK = 260;
const HOVER = 350;

/** @param {Pane} pane */
export const sessionIn = (pane) => store.sessions.find((session) => session.pane === pane.key);

/** @param {Pane} pane */
export const nameOf = (pane) =>
  pane.label || sessionIn(pane)?.label || pane.title || pane.command || pane.id;

/**
 * @param {Placed} pane
 * @returns {Part<Placed>}
 */
export function createPane(pane) {
  const picture = svg("svg", {
    class: "screen",
    "aria-hidden": "true",
    preserveAspectRatio: "xMinYMin meet",
  });
  const go = h("button", { type: "button", class: "go", "aria-describedby": "tooltip" });
  const [badge, mark] = [h("div", { class: "badge" }), h("div", { class: "mark" }, icon("focus"))];
  const element = h("div", { class: "pane", "data-id": pane.id, "data-key": pane.key });
  const items = () => [
    { label: t("goTo"), run: () => goTo(pane.key) },
    { label: t("enlarge"), shortcut: "z", run: enlarge },
    { label: t("copyId"), shortcut: "c", run: () => copyId(pane.id) },
    ...renameAndHide(pane.key, nameOf(pane)),
  ];
  const more = set(menuButton(element, items), { tabindex: -1 });
  const enlarger = button({ class: "tool enlarge", tabindex: -1 }, enlarge, icon("enlarge"));
  fill(element, picture, go, badge, h("div", { class: "corner" }, enlarger, more, mark));

  function enlarge() {
    // The dialog gives the focus back to where it was.
    go.focus({ preventScroll: true });
    openEnlarged(pane);
  }

  let clickTimer = 0;
  go.addEventListener("click", ({ detail: clicks }) => {
    clearTimeout(clickTimer);
    if (clicks < 2) clickTimer = setTimeout(() => goTo(pane.key), clicks * DOUBLE_CLICK);
  });
  go.addEventListener("dblclick", () => copyId(pane.id));
  element.addEventListener("keydown", (event) => {
    const menu = { label: t("menu"), shortcut: "m", run: () => openMenu(go, items()) };
    moveByArrow(event, go);
    runShortcut(event, [menu, ...items()]);
  });
  explainOnHover(go, () => pane);

  /** @type {unknown} */
  let drawnLines;
  let [drawnGrid, drawnState] = ["", ""];
  /** @param {Placed} latest */
  function update(latest) {
    pane = latest;
    const lines = store.screens.get(pane.key);
    if (lines !== drawnLines || String(pane.grid) !== drawnGrid) {
      [drawnLines, drawnGrid] = [lines, String(pane.grid)];
      draw(picture, lines ?? [], pane.grid);
    }
    const [session, name] = [sessionIn(pane), nameOf(pane)];
    const state = JSON.stringify([pane.frame, pane.within, pane.focused, name, session]);
    if (state === drawnState) return;
    drawnState = state;

    const [[left, top, width, height], [across, down]] = [pane.frame, pane.within];
    styled(element, { left: percent(left / across), width: percent(width / across) });
    styled(element, { top: percent(top / down), height: percent(height / down) });
    set(element, { "data-state": session?.state, "data-waits": session?.waits });
    set(element, { "data-focused": pane.focused });
    const facts = [name, session && t(session.state), pane.focused && t("focused")];
    set(go, { "aria-label": facts.filter(Boolean).join(", ") });
    set(more, { "aria-label": t("menuOf", name) });
    set(enlarger, { "aria-label": t("enlargeIt", name), title: t("enlarge") });
    fill(
      badge,
      session && h("b", {}, icon(session.state), h("span", {}, t(session.state))),
      h("span", { class: "name" }, name),
      session && session.state !== "idle" && age(session.since),
    );
  }
  return { element, update };
}

/**
 * Shows a pane's screen at a readable size, and keeps it current.
 * @param {Pane} pane
 */
function openEnlarged(pane) {
  const { key } = pane;
  const name = nameOf(pane);
  const picture = svg("svg", { class: "screen" });
  const attributes = { class: "enlarged", tabindex: 0, role: "region", "aria-label": name };
  const area = h("div", attributes, picture);
  const go = button({ class: "button" }, () => goTo(key), t("goTo"));
  const close = button({ class: "button" }, () => dialog.close(), t("close"));
  const dialog = openDialog(name, area, h("footer", {}, go, close));
  const stop = follow(["layout", "screen"], () => {
    const tabs = store.layout?.windows.flatMap(({ tabs }) => tabs);
    const pane = tabs?.flatMap(({ panes }) => panes).find((pane) => pane.key === key);
    if (!pane) return dialog.close();
    draw(picture, store.screens.get(key) ?? [], pane.grid);
    styled(area, { "--across": pane.grid[0], "--down": pane.grid[1] });
  });
  // A terminal's latest output is on its last line.
  picture.lastElementChild?.scrollIntoView({ block: "nearest" });
  area.scrollLeft = 0;
  dialog.addEventListener("close", stop);
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * @param {HTMLElement} area
 * @param {() => Pane} current
 */
function explainOnHover(area, current) {
  let timer = 0;
  const show = () => {
    if (!area.isConnected) return;
    const [pane, tooltip] = [current(), byId("tooltip")];
    const rows = [
      [t("path"), pane.path],
      [t("process"), [pane.command, pane.pid && `pid ${pane.pid}`].filter(Boolean).join(" · ")],
      [t("id"), `${pane.id} · ${pane.grid.join("×")}`],
    ].flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : []));
    const title = [nameOf(pane), pane.focused && t("focused")].filter(Boolean).join(" · ");
    fill(tooltip, h("b", {}, title), h("dl", {}, ...rows)).hidden = false;
    const { left, bottom } = area.getBoundingClientRect();
    place(tooltip, left, bottom + 6);
  };
  const hide = () => (clearTimeout(timer), hideTooltip());
  const showSoon = () => (hide(), (timer = setTimeout(show, HOVER)));
  area.addEventListener("pointerenter", showSoon);
  area.addEventListener("focus", () => area.matches(":focus-visible") && showSoon());
  for (const event of ["pointerleave", "pointerdown", "blur", "keydown"]) {
    area.addEventListener(event, hide);
  }
}
