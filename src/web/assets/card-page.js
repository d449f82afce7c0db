// The card on a page of its own.

import { budgetCard } from "./card.js";
import { button, byId, fill, set } from "./dom.js";
import { language, locale, switchLanguage, t } from "./i18n.js";
import { logo } from "./icons.js";
import { prefs } from "./prefs.js";
import { announce, follow } from "./store.js";

set(document.documentElement, { lang: locale });
set(byId("favicon"), { href: logo(0) });
document.title = `${t("budget")} · headsup`;
follow(["prefs"], () => set(document.documentElement, { "data-theme": prefs.theme }));
document.addEventListener("visibilitychange", () => announce("view"));

const [other, name] = language === "zh" ? ["en", "EN"] : ["zh", "中文"];
const attributes = { class: "tool language", lang: other, title: t("language") };
const toggle = button(attributes, () => switchLanguage(other), name);
fill(
  byId("alone"),
  budgetCard(() => !document.hidden, toggle),
);
