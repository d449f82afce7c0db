// "Needs you": the waiting sessions, and their count in the page's title and icon.

import { goTo } from "./actions.js";
import { aimingTimeLeft, guardClicks } from "./clicks.js";
import { button, byId, fill, h, list, patch, set } from "./dom.js";
import { age, request } from "./format.js";
import { t, translate } from "./i18n.js";
import { icon, logo } from "./icons.js";
import { followInbox } from "./inbox.js";
import { createRequest, pauseMovedButtons } from "./request.js";
import { follow, store } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { InboxItem, Session } from "./types.js" */

/** @typedef {Session & {isOver?: boolean}} Wait */

/**
 * A card stands for one wait of one session, and its element is never given to another.
 * @param {Session} session
 */
export const waitKey = ({ id, since }) => `${id}@${since}`;

/** @param {HTMLElement} root */
export function mountNeeds(root) {
  const count = h("span", { class: "count" });
  const title = h("h2", { id: "needs-title", "aria-live": "polite" }, t("needsYou"), count);
  const [cards, calm] = [h("ol", { class: "cards" }), h("p", { class: "calm" })];
  const body = h("div", { class: "needs-body" }, cards, calm);
  const showCards = list(cards, waitKey, createCardWithRequest);
  fill(root, title, body);

  /** @type {Wait[]} */
  let shown = [];
  let timer = 0;
  /** While the pointer moves below the bar, no card changes its place and nothing is pushed down. */
  function drawCards() {
    const waiting = store.sessions.filter((session) => session.waits);
    const running = store.sessions.filter((session) => session.state === "working").length;
    const delay = aimingTimeLeft(root.parentElement ?? root);
    clearTimeout(timer);
    if (delay) timer = setTimeout(drawCards, delay);
    const kept = delay ? shown.map((old) => ({ ...old, isOver: true })) : [];
    // A key that comes twice has its first place and its last value.
    shown = [...new Map([...kept, ...waiting].map((wait) => [waitKey(wait), wait])).values()];
    guardClicks(() => {
      body.style.height = delay ? `${body.getBoundingClientRect().height}px` : "";
      showCards(shown);
      patch(calm, icon("done"), running ? t("allClearRunning", running) : t("allClear"));
      calm.hidden = shown.length > 0 || store.connection !== "live" || store.isDisabled;
      root.hidden = shown.length === 0 && calm.hidden;
    });
    pauseMovedButtons(cards);
  }

  followInbox();
  follow(["board", "inbox", "connection"], () => {
    const waiting = store.sessions.filter((session) => session.waits);
    const isLive = store.connection === "live";
    drawCards();
    patch(count, waiting.length > 0 && String(waiting.length));
    // The title and the icon show no count that may be out of date.
    const total = isLive ? waiting.length : 0;
    const isLost = !isLive && store.connection !== "connecting";
    document.title = `${total ? `(${total}) ` : isLost ? "(?) " : ""}headsup`;
    const picture = logo(total);
    if (byId("favicon").getAttribute("href") !== picture) set(byId("favicon"), { href: picture });
  });
}

/**
 * @param {Wait} first
 * @returns {Part<Wait>}
 */
function createCardWithRequest(first) {
  const [card, requests] = [createCard(first), h("div", { class: "requests" })];
  const showRequests = list(requests, (/** @type {InboxItem} */ item) => item.id, createRequest);
  card.element.append(requests);
  return {
    element: card.element,
    update(session) {
      card.update(session);
      // A wait that is over keeps its size, and must not show the session's next request.
      if (session.isOver) return;
      const isShown = (/** @type {InboxItem} */ item) => item.session === session.id && item.text;
      showRequests(store.inbox.items.filter(isShown));
    },
  };
}

/**
 * A session with what it wants. A click goes to its pane.
 * @param {Wait} session
 * @returns {Part<Wait>}
 */
export function createCard(session) {
  const card = button({ class: "card" }, () => goTo(session.pane));
  const element = h("li", { "data-key": waitKey(session) }, card);
  return {
    element,
    update(latest) {
      session = latest;
      element.inert = Boolean(session.isOver);
      set(card, { "data-state": session.state, "data-waits": session.waits });
      patch(
        card,
        h(
          "span",
          { class: "disc", role: "img", "aria-label": t(session.state) },
          icon(session.state),
        ),
        h("b", {}, session.label),
        age(session.since),
        h("span", { class: "request" }, request(session)),
        h("small", {}, [translate(session.agent), session.path].filter(Boolean).join(" · ")),
      );
    },
  };
}
