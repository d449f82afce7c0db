// Quota bars with their forecast, and spending by day, model and project.

import { keepFresh } from "./api.js";
import { budgetCard } from "./card.js";
import { choice } from "./dialogs.js";
import { emptyState, fill, h, percent, styled } from "./dom.js";
import { clock, prose } from "./format.js";
import { locale, t } from "./i18n.js";
import { isInSight, serverNow } from "./store.js";

/** @import { Child } from "./dom.js" */
/** @import { Quota, Spending, Usage } from "./types.js" */
/** @typedef {"cost" | "tokens"} Measure */

const MAX_ROWS = 8;
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });

/** @param {HTMLElement} root */
export function mountUsage(root) {
  const [problem, quotas, charts] = [h("div"), h("div", { class: "pair" }), h("div")];
  let days = "30";
  /** @type {Measure} */
  let measure = "cost";
  const refresh = keepFresh({
    view: "usage",
    path: () => `/page/usage?days=${days}`,
    every: 15_000,
    isLive: false,
    problem,
    /** @param {Usage} usage */
    show(usage) {
      const bars = usage.accounts.flatMap(({ name, quotas }) =>
        quotas.length > 0 ? quotas.map((it) => quotaBar(name, it)) : [noReading(name)],
      );
      fill(quotas, ...bars);
      fill(charts, ...spending(usage, measure));
    },
  });
  const periods = ["7", "30", "90"].map((count) => [count, t("lastDays", count)]);
  const controls = h(
    "div",
    { class: "controls" },
    choice(t("period"), periods, days, (value) => ((days = value), refresh())),
    choice(
      t("measure"),
      [
        ["cost", t("cost")],
        ["tokens", t("tokens")],
      ],
      measure,
      (value) => {
        measure = /** @type {Measure} */ (value);
        refresh();
      },
    ),
  );
  fill(
    root,
    h("div", {}, problem, quotas, controls, charts),
    budgetCard(() => isInSight("usage")),
  );
}

/** @param {string} account */
function noReading(account) {
  return h(
    "article",
    { class: "panel" },
    h("header", {}, h("h3", {}, t("noReading")), h("small", {}, account)),
    prose(t("noReadingAdvice")),
  );
}

/**
 * @param {string} account
 * @param {Quota} quota
 */
function quotaBar(account, quota) {
  const { count, unit, model, percent: used, estimated, resetsAt, fullAt, pace } = quota;
  const name = (model ? `${model} ` : "") + t(`${unit}Limit`, count);
  const when = (/** @type {number} */ at) =>
    clock(at, at - serverNow() > 12 * 3600_000 ? { weekday: "short" } : {});
  // An average pace that overshoots is no forecast while the recent rate does not.
  const headingFor = fullAt ? 100 : pace !== null && pace < 1 ? pace * 100 : null;
  const outlook = fullAt
    ? t("fullAt", when(fullAt))
    : headingFor !== null && t("headingFor", Math.round(headingFor));
  const meter = h(
    "div",
    {
      class: "meter",
      role: "meter",
      "aria-label": name,
      "aria-valuenow": Math.min(used, 100),
    },
    styled(h("i", { class: "forecast" }), { width: percent((headingFor ?? 0) / 100) }),
    styled(h("i"), { width: percent(used / 100) }),
  );
  const level = used >= 90 ? "error" : used >= 70 || fullAt ? "needs_input" : "working";
  return h(
    "article",
    { class: "panel quota", "data-state": level },
    h("header", {}, h("h3", {}, name), h("small", {}, account)),
    h("strong", {}, `${estimated ? "~" : ""}${Math.floor(used)}%`),
    meter,
    h(
      "footer",
      {},
      h("span", {}, estimated ? t("estimated") : outlook),
      h("small", {}, t("resets", when(resetsAt))),
    ),
  );
}

/**
 * A cost that leaves out calls with no known price is marked with a plus.
 * @param {Spending} part
 * @param {Measure} measure
 */
function figure(part, measure) {
  if (measure === "tokens") return compact.format(part.tokens);
  return dollars.format(part.cost) + (part.unpriced ? "+" : "");
}

/**
 * @param {Usage} usage
 * @param {Measure} measure
 */
function spending({ days, models, projects, total }, measure) {
  if (total.tokens === 0) return [emptyState(t("noUsage"), prose(t("noUsageAdvice")))];
  /** @type {(id: string, title: string, chart: Element, aside?: Child) => Element} */
  const panel = (id, title, chart, aside) =>
    h("article", { class: "panel", id }, h("header", {}, h("h3", {}, title), aside), chart);
  return [
    panel("by-day", t("byDay"), dailyChart(days, measure), h("b", {}, figure(total, measure))),
    h(
      "div",
      { class: "pair" },
      panel("by-model", t("byModel"), ranking(models, measure)),
      panel("by-project", t("byProject"), ranking(projects, measure)),
    ),
  ];
}

/**
 * @param {Spending[]} days
 * @param {Measure} measure
 */
function dailyChart(days, measure) {
  const most = days.reduce((a, b) => (b[measure] > a[measure] ? b : a));
  const labelEvery = Math.ceil(days.length / (innerWidth < 700 ? 4 : 10));
  const columns = days.map((day, index) => {
    const date = new Date(`${day.name}T12:00`).toLocaleDateString(locale, {
      month: "short",
      day: "numeric",
    });
    const label = `${date}: ${figure(day, measure)}`;
    const bar = styled(h("i"), { height: percent(day[measure] / (most[measure] || 1)) });
    const isLabelled = (days.length - 1 - index) % labelEvery === 0;
    return h("li", { title: label, "aria-label": label }, bar, isLabelled && h("small", {}, date));
  });
  return h("ol", { class: "daily", "data-most": figure(most, measure) }, ...columns);
}

/**
 * @param {Spending[]} parts
 * @param {Measure} measure
 */
function ranking(parts, measure) {
  const rows = [...parts].sort((a, b) => b[measure] - a[measure]);
  if (rows.length > MAX_ROWS) {
    const rest = rows.splice(MAX_ROWS - 1);
    const sum = (/** @type {Measure} */ of) => rest.reduce((sum, part) => sum + part[of], 0);
    const unpriced = rest.some((part) => part.unpriced);
    rows.push({
      name: t("others", rest.length),
      cost: sum("cost"),
      tokens: sum("tokens"),
      unpriced,
    });
  }
  const most = Math.max(...rows.map((part) => part[measure])) || 1;
  const row = (/** @type {Spending} */ part) =>
    h(
      "li",
      {},
      h("span", { title: part.name }, part.name),
      h("b", {}, figure(part, measure)),
      h("div", { class: "meter" }, styled(h("i"), { width: percent(part[measure] / most) })),
    );
  return h("ol", { class: "ranking" }, ...rows.map(row));
}
