// Puts the page together.

import { mountDebug } from "./debug.js";
import { openSettings } from "./dialogs.js";
import { button, byId, fill, h, set } from "./dom.js";
import { prose, refreshAges } from "./format.js";
import { locale, t } from "./i18n.js";
import { icon, logo } from "./icons.js";
import { mountMirror } from "./mirror.js";
import { mountNeeds } from "./needs.js";
import { mountNotices } from "./notices.js";
import { prefs } from "./prefs.js";
import { mountRecent } from "./recent.js";
import { stayConnected } from "./socket.js";
import { announce, currentView, follow, store, VIEWS } from "./store.js";
import { mountTimeline } from "./timeline.js";
import { mountUsage } from "./usage.js";

set(document.documentElement, { lang: locale });
set(byId("logo"), { src: logo(0) });
follow(["prefs"], () => set(document.documentElement, { "data-theme": prefs.theme }));

const links = VIEWS.map((view) => ({ view, link: h("a", { href: `#${view}` }, t(view)) }));
fill(byId("views"), ...links.map(({ link }) => link));
follow(["view"], () => {
  for (const { view, link } of links) {
    set(link, { "aria-current": view === currentView() && "page" });
    byId(view).hidden = view !== currentView();
  }
});
addEventListener("hashchange", () => announce("view"));
document.addEventListener("visibilitychange", () => announce("view"));

const settings = {
  id: "settings",
  class: "tool",
  "aria-label": t("settings"),
  title: t("settings"),
};
fill(
  byId("tools"),
  mountNotices(byId("notices")),
  button(settings, openSettings, icon("settings")),
);

follow(["connection"], () => {
  const { connection } = store;
  const isLost = connection === "reconnecting" || connection === "expired";
  set(document.body, { "data-connection": connection });
  byId("connection").hidden = !isLost;
  if (!isLost) return;
  const sign = icon(connection === "expired" ? "error" : "working");
  fill(byId("connection"), sign, h("b", {}, t(connection)), prose(t(`${connection}Advice`)));
});

fill(byId("disabled"), prose(t("disabled")));
follow(["board"], () => (byId("disabled").hidden = !store.isDisabled));

mountNeeds(byId("needs"));
mountMirror(byId("panes"));
mountUsage(byId("usage"));
mountTimeline(byId("timeline"));
mountRecent(byId("recent"));
mountDebug(byId("debug"));
setInterval(() => document.hidden || refreshAges(), 1000);
stayConnected();
