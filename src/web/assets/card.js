// The card: how much of your own day is left.

import { ask } from "./api.js";
import { button, fill, h, patch, percent, set, styled } from "./dom.js";
import { duration } from "./format.js";
import { locale, t } from "./i18n.js";
import { icon } from "./icons.js";
import { mascot } from "./mascot.js";
import { createPlayer } from "./player.js";
import { choose, prefs } from "./prefs.js";
import { follow, serverNow } from "./store.js";

/** @import { Budget, Clip, Share } from "./types.js" */

const REFRESH_INTERVAL = 10_000;
const points = new Intl.NumberFormat(locale, { maximumFractionDigits: 2 });
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {() => boolean} isInSight It asks for nothing while this is false.
 * @param {Element[]} tools More controls for its foot.
 */
export function budgetCard(isInSight, ...tools) {
  const figures = h("div", { class: "figures" }, h("p", { class: "quiet" }, t("counting")));
  const [problem, clipProblem, playProblem] = [problemLine(), problemLine(), problemLine()];
  const stage = createStage(playProblem);
  const again = { class: "tool refresh", "aria-label": t("refresh"), title: t("refresh") };
  const card = h(
    "article",
    { class: "budget", "aria-label": t("budget") },
    stage.element,
    figures,
    h("div", { role: "status" }, problem, clipProblem, playProblem),
    h(
      "footer",
      {},
      h("small", {}, t("forFun")),
      ...tools,
      button(again, refresh, icon("refresh")),
      muteButton(),
    ),
  );

  let isAsking = false;
  async function refresh() {
    if (isAsking || !isInSight()) return;
    isAsking = true;
    try {
      const { clips, problem: why } = await ask("/page/clips");
      stage.offer(clips);
      fill(clipProblem, why && t("noClips", why));
      /** @type {Budget} */
      const budget = await ask("/api/budget");
      set(card, { "data-mood": budget.mood, "data-stale": false });
      stage.show(budget.mood);
      patch(figures, ...describe(budget));
      fill(problem);
    } catch (error) {
      set(card, { "data-stale": true });
      fill(problem, /** @type {Error} */ (error).message);
    }
    isAsking = false;
  }
  follow(["view", "connection"], refresh);
  setInterval(refresh, REFRESH_INTERVAL);
  addEventListener("hashchange", () => isInSight() || stage.stop());
  return card;
}

const problemLine = () => h("p", { class: "trouble" });

/**
 * The picture, which is a button.
 * @param {Element} problem Where a clip that will not play is named.
 */
function createStage(problem) {
  /** @type {Clip[]} */
  let clips = [];
  let [mood, frame] = ["", 0];
  const picture = h("span");
  const element = button(
    { class: "stage", disabled: true, "aria-label": t("budget") },
    onClick,
    picture,
  );
  const player = createPlayer({
    onChange(name) {
      set(element, { "data-playing": name });
      cancelAnimationFrame(frame);
      styled(element, { "--beat": 0, "--sway": 0 });
      if (name !== null) moveToSound(0);
    },
    onVideo: (video) => element.contains(video) || element.append(video),
    onFailure: (why) => fill(problem, why),
  });

  /** @param {number} beat The loudness of late, which rises at once and falls slowly. */
  function moveToSound(beat) {
    frame = requestAnimationFrame((time) => {
      beat = reducedMotion.matches ? 0 : Math.max(player.loudness(), beat * 0.88);
      styled(element, { "--beat": beat, "--sway": beat * Math.sin(time / 110) });
      moveToSound(beat);
    });
  }

  function onClick() {
    fill(problem);
    player.click(clips);
    if (reducedMotion.matches) return;
    picture
      .querySelector(".hopper")
      ?.animate(
        [
          { transform: "none" },
          { transform: "scale(1.12, 0.84)", offset: 0.14, easing: "ease-out" },
          { transform: "translateY(-24px) scale(0.95, 1.05)", offset: 0.45, easing: "ease-in" },
          { transform: "scale(1.09, 0.9)", offset: 0.78, easing: "ease-out" },
          { transform: "none" },
        ],
        520,
      );
  }

  addEventListener("keydown", ({ key }) => key === "Escape" && player.stop());
  return {
    element,
    stop: player.stop,
    offer: (/** @type {Clip[]} */ latest) => (clips = latest),
    /** @param {Budget["mood"]} latest */
    show(latest) {
      if (mood === latest) return;
      mood = latest;
      fill(picture, mascot(latest));
      set(element, { disabled: false, "aria-label": t("poke", t(`${latest}Picture`)) });
    },
  };
}

function muteButton() {
  const attributes = { class: "tool mute", "aria-label": t("mute"), title: t("mute") };
  const element = button(attributes, () => choose({ muted: !prefs.muted }));
  follow(["prefs"], () => {
    set(element, { "aria-pressed": String(prefs.muted) });
    fill(element, icon(prefs.muted ? "muted" : "sound"));
  });
  return element;
}

/** @param {Budget} budget */
function describe({ cap, spent, percent_left, mood, resets_at, busiest_day, agents, problems }) {
  // Rounded down, so that the figure never contradicts the mood.
  const left = Math.floor(percent_left + 1e-9);
  const shares = agents
    .filter((agent) => agent.spent > 0 || agent.prompts_today > 0 || agent.problem)
    .sort((a, b) => b.spent - a.spent);
  const meter = {
    class: "reserve",
    role: "meter",
    "aria-label": t("budget"),
    "aria-valuenow": left,
  };
  return [
    h(
      "header",
      {},
      h("h2", {}, h("strong", {}, `${left}%`), " ", t("leftToday")),
      h("p", { class: "saying" }, t(busiest_day ? `${mood}Saying` : "noHistory")),
    ),
    h("div", meter, styled(h("i"), { width: percent(percent_left / 100) })),
    h(
      "p",
      { class: "tally" },
      h("span", {}, t("pointsUsed", points.format(spent), points.format(cap))),
      h("small", {}, t("resetsIn", duration(Date.parse(resets_at) - serverNow()))),
    ),
    shares.length > 0
      ? h("ol", { class: "shares" }, ...shares.map((agent) => share(agent, spent)))
      : h("p", { class: "shares quiet" }, t("noPrompts")),
    ...problems.map((why) => fill(problemLine(), why)),
  ];
}

/**
 * @param {Share} agent
 * @param {number} total
 */
function share({ label, prompts_today, spent, source, problem }, total) {
  const fraction = total > 0 ? spent / total : 0;
  const prompts = t(prompts_today === 1 ? "onePrompt" : "prompts", prompts_today);
  return h(
    "li",
    {},
    styled(h("i", { "aria-hidden": "true" }), { "--share": percent(fraction) }),
    h("span", { title: label }, label),
    h("small", {}, `${prompts} · ${t(source === "ledger" ? "scored" : "counted")}`),
    h("b", {}, points.format(spent)),
    h("small", { class: "part" }, `${Math.round(100 * fraction)}%`),
    problem && h("p", { class: "trouble" }, problem),
  );
}
