// Quota bars with their forecast, and spending by day, model and project. The server words each
// figure with the functions that `headsup usage` uses.

import { keepFresh } from "./api.js";
import { budgetCard } from "./card.js";
import { choice } from "./dialogs.js";
import { emptyState, fill, h, patch, percent, styled } from "./dom.js";
import { duration, prose, zoneNote } from "./format.js";
import { locale, t, translate } from "./i18n.js";
import { choose, prefs } from "./prefs.js";
import { follow, isInSight, serverNow, store } from "./store.js";

/** @import { Child } from "./dom.js" */
/** @import { Quota, Spending, Usage } from "./types.js" */
/** @typedef {"cost" | "tokens"} Measure */

const PERIODS = ["7", "30", "90"];
const MAX_ROWS = 8;
const COLORS = { good: "working", warning: "needs_input", bad: "error" };

const chosenPeriod = () => (PERIODS.includes(prefs.period) ? prefs.period : "30");
const chosenMeasure = () => (prefs.measure === "tokens" ? "tokens" : "cost");

/** @param {HTMLElement} root */
export function mountUsage(root) {
  const [problem, warnings, charts] = [h("div"), h("div"), h("div")];
  const quotas = h("div", { class: "pair" });
  /** @type {Usage | undefined} */
  let usage;
  const refresh = keepFresh({
    view: "usage",
    path: () => `/page/usage?days=${chosenPeriod()}`,
    every: 15_000,
    isLive: false,
    problem,
    show: (/** @type {Usage} */ latest) => ((usage = latest), draw()),
  });
  const periods = PERIODS.map((count) => [count, t("lastDays", count)]);
  const period = choice(t("period"), periods, chosenPeriod(), (period) => choose({ period }));
  const measures = /** @type {const} */ (["cost", "tokens"]).map((name) => [name, t(name)]);
  const measure = choice(t("measure"), measures, chosenMeasure(), (measure) => choose({ measure }));
  const controls = h("div", { class: "controls" }, period, measure);

  function draw() {
    for (const input of controls.querySelectorAll("input")) {
      input.checked = [chosenPeriod(), chosenMeasure()].includes(input.value);
      // Only the daemon has another period's figures.
      input.disabled = period.contains(input) && store.connection !== "live";
    }
    if (!usage) return;
    const bars = usage.accounts.flatMap(({ name, quotas, advice }) => [
      ...quotas.map((quota) => quotaBar(name, quota)),
      advice && noReading(name, advice),
    ]);
    const problems = usage.warnings.map((text) => h("p", { class: "problem" }, text));
    patch(warnings, ...problems, zoneNote());
    patch(quotas, ...bars);
    const isChosenPeriod = String(usage.days.length) === chosenPeriod();
    patch(charts, ...(isChosenPeriod ? spending(usage, chosenMeasure()) : []));
  }
  follow(["prefs", "connection"], draw);
  follow(["prefs"], refresh);
  fill(
    root,
    h("div", {}, problem, warnings, quotas, controls, charts),
    budgetCard(() => isInSight("usage")),
  );
}

/**
 * @param {string} account
 * @param {string} advice
 */
function noReading(account, advice) {
  return h(
    "article",
    { class: "panel" },
    h("header", {}, h("h3", {}, t("noReading")), h("small", {}, account)),
    prose(translate(advice)),
  );
}

/**
 * @param {string} account
 * @param {Quota} quota
 */
function quotaBar(account, quota) {
  const { count, unit, model, percent: used, text, readAt, resets, fullAt, pace } = quota;
  const name = (model ? `${model} ` : "") + t(`${unit}Limit`, count);
  const meter = { class: "meter", role: "meter", "aria-label": name };
  const outlook = used >= 100 ? t("limitReached") : fullAt && t("fullAt", translate(fullAt));
  const facts = [pace && t("pace", pace), readAt === null ? t("estimated") : readingAge(readAt)];
  return h(
    "article",
    { class: "panel quota", "data-state": COLORS[quota.severity] },
    h("header", {}, h("h3", {}, name), h("small", {}, account)),
    h("p", {}, h("strong", {}, text), " ", t("used")),
    h(
      "div",
      { ...meter, "aria-valuenow": Math.min(used, 100) },
      styled(h("i"), { width: percent(used / 100) }),
    ),
    h("footer", {}, h("span", {}, t("resets", translate(resets))), h("b", {}, outlook)),
    h("small", {}, facts.filter(Boolean).join(" · ")),
  );
}

/** @param {number} readAt */
function readingAge(readAt) {
  const age = serverNow() - readAt;
  return age < 60_000 ? t("readNow") : t("readAgo", duration(age));
}

/**
 * @param {Usage} usage
 * @param {Measure} measure
 */
function spending({ days, models, projects, total, prices }, measure) {
  if (total.tokens === 0) return [emptyState(t("noUsage"), prose(t("noUsageAdvice")))];
  /** @type {(id: string, title: string, aside: Child, ...body: Child[]) => Element} */
  const panel = (id, title, aside, ...body) =>
    h("article", { class: "panel", id }, h("header", {}, h("h3", {}, title), aside), ...body);
  const named = days.map((day) => ({ ...day, name: dayName(day.name) }));
  const unpriced = prices.unpriced && t("leftOut", prices.file, prices.unpriced);
  return [
    panel(
      "by-day",
      t("byDay"),
      h("b", {}, translate(total.text[measure])),
      dailyChart(named, measure),
      folded(t("eachDay"), rows([...named].reverse(), named, measure)),
      h("small", { class: "prices" }, t("apiPrices", prices.date), " ", unpriced),
    ),
    h(
      "div",
      { class: "pair" },
      panel("by-model", t("byModel"), null, ...ranking(models, measure)),
      panel("by-project", t("byProject"), null, ...ranking(projects, measure)),
    ),
  ];
}

/** @param {string} date As `2027-01-31`. */
const dayName = (date) =>
  new Date(`${date}T12:00`).toLocaleDateString(locale, { month: "short", day: "numeric" });

/** @type {(title: string, body: Element) => Element} */
const folded = (title, body) => h("details", {}, h("summary", {}, title), body);

/**
 * @param {Spending[]} days
 * @param {Measure} measure
 */
function dailyChart(days, measure) {
  const most = days.reduce((a, b) => (b[measure] > a[measure] ? b : a));
  const labelEvery = Math.ceil(days.length / (innerWidth < 700 ? 4 : 10));
  const columns = days.map((day, index) => {
    const bar = styled(h("i"), { height: percent(day[measure] / (most[measure] || 1)) });
    const isLabelled = (days.length - 1 - index) % labelEvery === 0;
    const title = `${day.name}: ${translate(day.text[measure])}`;
    return h("li", { title }, bar, isLabelled && h("small", {}, day.name));
  });
  // Screen readers get the list of days below it.
  const attributes = { "aria-hidden": "true", "data-most": translate(most.text[measure]) };
  return h("ol", { class: "daily", ...attributes }, ...columns);
}

/**
 * @param {Spending[]} parts
 * @param {Measure} measure
 */
function ranking(parts, measure) {
  const first = [...parts].sort((a, b) => b[measure] - a[measure]);
  const rest = first.length > MAX_ROWS ? first.splice(MAX_ROWS - 1) : [];
  return [
    rows(first, parts, measure),
    rest.length > 0 && folded(t("others", rest.length), rows(rest, parts, measure)),
  ];
}

/**
 * @param {Spending[]} parts
 * @param {Spending[]} all The largest of these fills its bar.
 * @param {Measure} measure
 */
function rows(parts, all, measure) {
  const most = Math.max(...all.map((part) => part[measure])) || 1;
  const row = (/** @type {Spending} */ part) =>
    h(
      "li",
      {},
      h("span", {}, part.name),
      h("b", {}, translate(part.text[measure])),
      h("div", { class: "meter" }, styled(h("i"), { width: percent(part[measure] / most) })),
    );
  return h("ol", { class: "ranking" }, ...parts.map(row));
}
