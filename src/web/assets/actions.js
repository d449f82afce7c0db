// What the page's controls do.

import { ask } from "./api.js";
import { askForName, toast } from "./dialogs.js";
import { t } from "./i18n.js";
import { choose, prefs } from "./prefs.js";

/** @import { Item } from "./menu.js" */

/**
 * @param {string} action
 * @param {object} body
 */
function act(action, body) {
  return ask(`/page/${action}`, body).catch((error) => toast(error.message));
}

/** @param {string | null} key */
export async function goTo(key) {
  if (!key) return toast(t("noPane"));
  const attach = (await act("focus", { key }))?.attach;
  if (attach) toast(t("detached", attach));
}

/** @param {string} id */
export async function copyId(id) {
  try {
    await navigator.clipboard.writeText(id);
    toast(t("copied", id));
  } catch {
    toast(t("cannotCopy", id));
  }
}

/**
 * @param {string} window
 * @param {string} preset
 */
export const newTab = (window, preset) => act("new-tab", { window, preset });

/** @param {string | null} id `null` for every notification. */
export const dismiss = (id) => act("dismiss", { id });

/**
 * What can be done to a window, a tab and a pane alike.
 * @param {string} key
 * @param {string} name
 * @returns {Item[]}
 */
export function renameAndHide(key, name) {
  const rename = () => askForName(name, (name) => ask("/page/rename", { key, name }));
  return [
    { label: t("rename"), shortcut: "r", run: rename },
    { label: t("hide"), shortcut: "h", run: () => choose({ hidden: [...prefs.hidden, key] }) },
  ];
}
