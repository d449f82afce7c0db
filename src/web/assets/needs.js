// "Needs you": the waiting sessions, and their count in the page's title and icon.

import { goTo } from "./actions.js";
import { button, byId, fill, h, list, set } from "./dom.js";
import { age, wish } from "./format.js";
import { t } from "./i18n.js";
import { icon, logo } from "./icons.js";
import { follow, store } from "./store.js";

/** @import { Part } from "./dom.js" */
/** @import { Session } from "./types.js" */

/** @param {HTMLElement} root */
export function mountNeeds(root) {
  const count = h("span", { class: "count" });
  const title = h("h2", { id: "needs-title", "aria-live": "polite" }, t("needsYou"), count);
  const [cards, calm] = [h("ol", { class: "cards" }), h("p", { class: "calm" })];
  const showCards = list(cards, (session) => session.id, createCard);
  fill(root, title, cards, calm);

  follow(["board", "connection"], () => {
    const waiting = store.sessions.filter((session) => session.waits);
    const running = store.sessions.filter((session) => session.state === "working").length;
    const isLive = store.connection === "live";
    showCards(waiting);
    fill(count, waiting.length > 0 && String(waiting.length));
    fill(calm, icon("done"), running ? t("allClearRunning", running) : t("allClear"));
    calm.hidden = waiting.length > 0 || store.connection === "connecting";
    // A count that may be stale would be a lie in a tab that nobody is looking at.
    const shown = isLive ? waiting.length : 0;
    const isLost = !isLive && store.connection !== "connecting";
    document.title = `${shown ? `(${shown}) ` : isLost ? "(?) " : ""}headsup`;
    const picture = logo(shown);
    if (byId("favicon").getAttribute("href") !== picture) set(byId("favicon"), { href: picture });
  });
}

/**
 * A session with what it wants. A click goes to its pane.
 * @param {Session} session
 * @returns {Part<Session>}
 */
export function createCard(session) {
  const card = button({ class: "card" }, () => goTo(session.pane));
  let drawn = "";
  return {
    element: h("li", {}, card),
    update(latest) {
      session = latest;
      // Replacing what is under a pressed pointer would lose the click.
      if (drawn === JSON.stringify(session)) return;
      drawn = JSON.stringify(session);
      set(card, { "data-state": session.state, "data-waits": session.waits });
      fill(
        card,
        h(
          "span",
          { class: "disc", role: "img", "aria-label": t(session.state) },
          icon(session.state),
        ),
        h("b", {}, session.label),
        age(session.since),
        h("span", { class: "wish" }, wish(session)),
        h("small", {}, [session.agent, session.path].filter(Boolean).join(" · ")),
      );
    },
  };
}
