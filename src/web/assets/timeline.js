// Today: a lane for each session, working against waiting.

import { keepFresh } from "./api.js";
import { emptyState, fill, h, patch, percent, stats, styled } from "./dom.js";
import { clock, exactDuration, prose, zoneNote } from "./format.js";
import { t } from "./i18n.js";
import { store } from "./store.js";

/** @import { Lane, Timeline } from "./types.js" */

const MINUTE = 60_000;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * MINUTE);

/** @param {HTMLElement} root */
export function mountTimeline(root) {
  const [problem, body] = [h("div"), h("div")];
  fill(root, problem, body);
  keepFresh({
    view: "timeline",
    path: () => "/page/timeline",
    every: 5000,
    isLive: true,
    problem,
    show: (/** @type {Timeline} */ timeline) => patch(body, ...picture(timeline)),
  });
}

/** @param {Timeline} timeline */
function picture({ now, lanes }) {
  if (lanes.length === 0) return [emptyState(t("noLanes"), prose(t("noLanesAdvice")))];
  const total = (/** @type {"worked" | "waited"} */ of) =>
    exactDuration(lanes.reduce((sum, lane) => sum + lane[of], 0));
  const first = Math.min(now - MINUTE, ...lanes.map(({ spans }) => spans[0]?.from ?? now));
  const mostTicks = innerWidth < 700 ? 3 : 8;
  const step = STEPS.find((step) => (now - first) / step <= mostTicks) ?? 720 * MINUTE;
  // Ticks fall on round times of the daemon's clock.
  const start = Math.floor((first + store.utcOffset) / step) * step - store.utcOffset;
  const share = (/** @type {number} */ length) => percent(length / (now - start));

  const ticks = [];
  for (let at = start; at < now - (now - start) / 12; at += step) {
    ticks.push(styled(h("small", {}, clock(at)), { left: share(at - start) }));
  }
  /** @param {Lane} lane */
  const row = ({ label, title, agent, id, folder, spans, worked, waited }) => {
    const bars = spans.map(({ phase, from, to }) => {
      const times = `${t(phase === "working" ? "worked" : "waited")} ${clock(from)}–${clock(to)}`;
      return styled(h("i", { class: phase, title: times }), {
        left: share(from - start),
        width: share(to - from),
      });
    });
    return h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        label,
        title && h("span", { class: "title" }, title),
        h("small", {}, [agent, id, folder].filter(Boolean).join(" · ")),
      ),
      h("td", {}, h("div", { class: "track" }, ...bars)),
      h("td", {}, exactDuration(worked)),
      h("td", {}, exactDuration(waited)),
    );
  };
  const head = h(
    "tr",
    {},
    h("td"),
    h("td", {}, h("div", { class: "axis" }, ...ticks)),
    h("th", {}, h("i", { class: "working" }), t("worked")),
    h("th", {}, h("i", { class: "waiting" }), t("waited")),
  );
  const table = h(
    "table",
    { class: "lanes" },
    h("thead", {}, head),
    h("tbody", {}, ...lanes.map(row)),
  );
  return [
    stats([
      [t("waitedForYou"), total("waited")],
      [t("workedForYou"), total("worked")],
      [t("sessions"), String(lanes.length)],
    ]),
    h("article", { class: "panel" }, table, zoneNote()),
  ];
}
