// One pane of the mirror: its screen, its state, and what a pointer or a key does to it.

import { copyId, goTo, renameAndHide } from "./actions.js";
import { byId, fill, h, percent, set, styled, svg } from "./dom.js";
import { age } from "./format.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";
import { moveByArrow } from "./keyboard.js";
import { menuButton, openMenu, place, runShortcut } from "./menu.js";
import { draw } from "./screen.js";
import { store } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { Pane } from "./types.js" */
/** @typedef {Pane & {within: [number, number]}} Placed With the size of its tab. */

/** Going to the pane takes the browser's focus, so a click waits to see if it has a twin. */
const DOUBLE_CLICK = 260;
const HOVER = 350;

/** @param {Pane} pane */
export const sessionIn = (pane) => store.sessions.find((session) => session.pane === pane.key);

/** @param {Pane} pane */
export const nameOf = (pane) => sessionIn(pane)?.label || pane.title || pane.command || pane.id;

/**
 * @param {Placed} pane
 * @returns {Part<Placed>}
 */
export function createPane(pane) {
  const picture = svg("svg", { class: "screen", preserveAspectRatio: "xMinYMin meet" });
  const go = h("button", { type: "button", class: "go", "aria-describedby": "tooltip" });
  const [badge, mark] = [h("div", { class: "badge" }), h("div", { class: "mark" }, icon("focus"))];
  const element = h("div", { class: "pane", "data-id": pane.id });
  const items = () => [
    { label: t("goTo"), run: () => goTo(pane.key) },
    { label: t("copyId"), shortcut: "c", run: () => copyId(pane.id) },
    ...renameAndHide(pane.key, nameOf(pane)),
  ];
  const more = set(menuButton(element, items), { tabindex: -1 });
  fill(element, picture, go, badge, mark, more);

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
    fill(
      badge,
      session && h("b", {}, icon(session.state), h("span", {}, t(session.state))),
      h("span", { class: "name" }, name),
      session && session.state !== "idle" && age(session.since),
    );
  }
  return { element, update };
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
