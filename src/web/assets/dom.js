// Building and updating elements. Text only ever enters the page as text nodes and attributes.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes `false`, `null` and `undefined` remove one.
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/**
 * As `fill`, but it changes only what differs, so that selected text, the focus and opened
 * `details` survive a refresh. The children must have no listeners, since old elements are kept.
 * @param {Element} element
 * @param {Child[]} children
 */
export function patch(element, ...children) {
  const wanted = children
    .flatMap((it) => it || [])
    .map((it) => (it instanceof Node ? it : new Text(it)));
  wanted.forEach((node, index) => {
    const old = element.childNodes[index];
    if (!old) element.append(node);
    else if (old.isEqualNode(node)) return;
    else if (
      old instanceof HTMLElement &&
      node instanceof HTMLElement &&
      old.tagName === node.tagName
    ) {
      for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
        if (name === "style") old.style.cssText = node.style.cssText;
        else if (name !== "open") set(old, { [name]: node.getAttribute(name) });
      }
      patch(old, ...node.childNodes);
    } else old.replaceWith(node);
  });
  while (element.childNodes.length > wanted.length) element.lastChild?.remove();
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(set(document.createElement(tag), attributes), ...children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(set(element, attributes), ...children);
}

/**
 * @param {Attributes} attributes
 * @param {(button: HTMLButtonElement) => void} onClick
 * @param {Child[]} children
 */
export function button(attributes, onClick, ...children) {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", () => onClick(element));
  return element;
}

/**
 * Through the style object, since the page's policy forbids `style` attributes.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Record<string, string | number>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(name, String(value));
  }
  return element;
}

/** @param {number} fraction */
export const percent = (fraction) => `${Math.min(Math.max(fraction, 0), 1) * 100}%`;

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template T
 * @typedef {{element: Element, update: (item: T) => void}} Part
 */

/**
 * Returns a function that makes `parent` show a list. An item keeps its element for as long as it
 * is listed, and with it the keyboard's focus.
 * @template T
 * @param {Element} parent
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => Part<T>} create
 * @returns {(items: T[]) => void}
 */
export function list(parent, keyOf, create) {
  /** @type {Map<string | number, Part<T>>} */
  const parts = new Map();
  return (items) => {
    const focused = document.activeElement;
    const keys = new Set(items.map(keyOf));
    for (const [key, part] of parts) {
      if (!keys.has(key) && parts.delete(key)) part.element.remove();
    }
    items.forEach((item, index) => {
      const part = parts.get(keyOf(item)) ?? create(item);
      parts.set(keyOf(item), part);
      part.update(item);
      const there = parent.children[index] ?? null;
      if (there !== part.element) parent.insertBefore(part.element, there);
    });
    if (focused instanceof HTMLElement && focused !== document.activeElement) {
      focused.focus({ preventScroll: true });
    }
  };
}

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export function emptyState(title, ...advice) {
  return h("div", { class: "empty" }, h("h3", {}, title), ...advice);
}

/** @param {[name: string, value: string][]} figures */
export function stats(figures) {
  const tile = (/** @type {[string, string]} */ [name, value]) =>
    h("div", { class: "panel" }, h("dt", {}, name), h("dd", {}, value));
  return h("dl", { class: "stats" }, ...figures.map(tile));
}
