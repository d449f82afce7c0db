// The daemon's view of itself: its actors, its queue, and why each session is in its state.

import { keepFresh } from "./api.js";
import { fill, h, list, patch, set, stats } from "./dom.js";
import { clock, duration, zoneNote } from "./format.js";
import { t, translate } from "./i18n.js";
import { icon } from "./icons.js";
import { serverNow } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { Diagnostics, History, Step } from "./types.js" */

/** @param {HTMLElement} root */
export function mountDebug(root) {
  const [problem, figures, tree] = [h("div"), h("div"), h("div")];
  const [histories, notes] = [h("div"), h("div")];
  const showHistories = list(histories, (history) => history.key, createHistory);
  /** @type {(title: string, ...body: Element[]) => Element} */
  const panel = (title, ...body) =>
    h("article", { class: "panel" }, h("header", {}, h("h3", {}, title)), ...body);
  // Hidden until the daemon has answered, since empty panels would claim that nothing runs.
  const panels = h(
    "div",
    { class: "pair uneven", hidden: true },
    panel(t("transitions"), histories, notes),
    panel(t("tree"), tree),
  );
  fill(root, problem, figures, panels);
  keepFresh({
    view: "debug",
    path: () => "/page/debug",
    every: 2000,
    isLive: false,
    problem,
    /** @param {Diagnostics} report */
    show({ daemon, dashboard, sessions }) {
      const latency = daemon.latency_ms;
      const tiles = stats([
        [t("queueDepth"), String(daemon.queued_events)],
        [
          t("latency"),
          latency ? `${latency.median.toFixed(1)} / ${latency.p99.toFixed(1)} ms` : "–",
        ],
        [t("screensFetched"), String(dashboard.screens_fetched)],
        [t("uptime"), duration(serverNow() - daemon.started * 1000)],
      ]);
      const actors = Object.entries(daemon.restarts).map(([name, count]) =>
        h(
          "li",
          { "data-state": count > 0 && "error" },
          h("span", {}, name),
          h("small", {}, t("restarts", count)),
        ),
      );
      patch(figures, tiles);
      patch(
        tree,
        h("code", {}, `headsup ${daemon.version} · pid ${daemon.pid}`),
        h("ul", { class: "tree" }, ...actors),
      );
      showHistories(sessions);
      patch(notes, sessions.length > 0 ? zoneNote() : h("p", { class: "quiet" }, t("noSessions")));
      panels.hidden = false;
    },
  });
}

/**
 * @param {History} history
 * @returns {Part<History>}
 */
function createHistory(history) {
  const [summary, steps] = [h("summary"), h("ol", { class: "steps", tabindex: 0 })];
  const element = h("details", { open: history.state !== null }, summary, steps);
  const showSteps = list(steps, (/** @type {Step & {key: string}} */ it) => it.key, createStep);
  function drawSteps() {
    const shown = element.open ? history.steps : [];
    const keyed = new Map(shown.map((step) => [`${step.at} ${step.event}`, step]));
    showSteps([...keyed].map(([key, step]) => ({ ...step, key })).reverse());
  }
  element.addEventListener("toggle", drawSteps);
  return {
    element,
    update(latest) {
      history = latest;
      const { label, title, agent, id, folder, state } = history;
      patch(
        set(summary, { "data-state": state }),
        h("b", {}, label),
        h("span", { class: "pill" }, state && icon(state), t(state ?? "ended")),
        h("small", {}, [title, translate(agent), id, folder].filter(Boolean).join(" · ")),
      );
      set(steps, { "aria-label": label });
      drawSteps();
    },
  };
}

/** @returns {Part<Step>} */
function createStep() {
  const element = h("li");
  /** @param {Step} step */
  function update({ at, event, from, to, ignored, detail }) {
    const when = /** @type {const} */ ({ month: "short", day: "numeric", second: "2-digit" });
    const effect = from && to ? `${t(from)} → ${t(to)}` : t("ignored", translate(ignored ?? ""));
    patch(
      set(element, { class: ignored && "ignored" }),
      h("time", {}, clock(Date.parse(at), when)),
      h("span", {}, translate(event), detail && ` · ${translate(detail)}`),
      h("span", {}, effect),
    );
  }
  return { element, update };
}
