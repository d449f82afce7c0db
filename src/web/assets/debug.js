// The daemon's view of itself: its actors, its queue, and why each session is in its state.

import { keepFresh } from "./api.js";
import { fill, h, list, set, stats } from "./dom.js";
import { clock, duration } from "./format.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";
import { serverNow } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { Diagnostics, Step, Traced } from "./types.js" */

/** @param {HTMLElement} root */
export function mountDebug(root) {
  const [problem, figures, tree, sessions] = [h("div"), h("div"), h("div"), h("div")];
  const none = h("p", { class: "quiet" }, t("noSessions"));
  const showSessions = list(
    sessions,
    ({ pid, session_id }) => `${pid} ${session_id}`,
    createHistory,
  );
  const panels = [
    h("article", { class: "panel" }, h("header", {}, h("h3", {}, t("tree"))), tree),
    h(
      "article",
      { class: "panel" },
      h("header", {}, h("h3", {}, t("transitions"))),
      sessions,
      none,
    ),
  ];
  fill(root, problem, figures, h("div", { class: "pair uneven" }, ...panels));
  keepFresh({
    view: "debug",
    path: () => "/api/debug/states",
    every: 2000,
    isLive: true,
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
      fill(figures, tiles);
      fill(
        tree,
        h("code", {}, `headsup ${daemon.version} · pid ${daemon.pid}`),
        h("ul", { class: "tree" }, ...actors),
      );
      showSessions(sessions.sort((a, b) => a.pid - b.pid));
      none.hidden = sessions.length > 0;
    },
  });
}

/** @returns {Part<Traced>} */
function createHistory() {
  const [summary, steps] = [h("summary"), h("ol", { class: "steps" })];
  let drawn = "";
  return {
    element: h("details", { open: true }, summary, steps),
    update({ label, pid, pane, state, history = [] }) {
      const latest = JSON.stringify([label, state, history]);
      if (latest === drawn) return;
      drawn = latest;
      const where = h("small", {}, [`pid ${pid}`, pane].filter(Boolean).join(" · "));
      const pill = h("span", { class: "pill" }, icon(state), t(state));
      fill(set(summary, { "data-state": state }), h("b", {}, label), pill, where);
      fill(steps, ...history.map(stepRow).reverse());
    },
  };
}

/** @param {Step} step */
function stepRow({ at, event, from, to, ignored }) {
  return h(
    "li",
    { class: ignored && "ignored" },
    h("time", {}, clock(Date.parse(at), { second: "2-digit" })),
    h("span", {}, event),
    h("span", {}, from && to ? `${t(from)} → ${t(to)}` : t("ignored", ignored ?? "")),
  );
}
