// Draws a pane's screen. Each run is placed at its own column, whatever the font's widths are.

import { fill, set, svg } from "./dom.js";

/** @import { Ink, Run } from "./types.js" */

const [WIDTH, HEIGHT, BASELINE] = [10, 20, 15];
const [FOREGROUND, BACKGROUND] = ["#d5dae5", "#12161f"];
const NORMAL = "2a3040 f0716c 6fcf8c e8c468 62a0fa c792ea 5ccfd6 c3c9d6";
const BRIGHT = "737d94 ff928d 93e6aa f7dc8f 8dbaff dcb3f7 8be4e9 ffffff";
const SIXTEEN = `${NORMAL} ${BRIGHT}`.split(" ");

/**
 * @param {Ink} ink
 * @param {string} usual
 */
function color(ink, usual) {
  if (typeof ink !== "number") return ink ?? usual;
  if (ink < 16) return `#${SIXTEEN[ink]}`;
  const level = (/** @type {number} */ step) => (step ? 55 + 40 * step : 0);
  const parts =
    ink < 232
      ? [36, 6, 1].map((weight) => level(Math.floor((ink - 16) / weight) % 6))
      : Array(3).fill(8 + 10 * (ink - 232));
  return `rgb(${parts.join(" ")})`;
}

/** @type {WeakMap<Element, string>} What each row was drawn from. */
const drawn = new WeakMap();

/**
 * Only rows that have changed are drawn again, so a spinner costs little and clears no selection.
 * @param {Element} picture An `svg` element.
 * @param {Run[][]} lines
 * @param {[number, number]} grid
 */
export function draw(picture, lines, [columns, rows]) {
  set(picture, { viewBox: `0 0 ${columns * WIDTH} ${rows * HEIGHT}` });
  lines.forEach((runs, row) => {
    const group = picture.children[row] ?? picture.appendChild(svg("g"));
    const source = JSON.stringify(runs);
    if (drawn.get(group) === source) return;
    drawn.set(group, source);
    fill(group, ...runs.flatMap((run) => shapes(run, row * HEIGHT)));
  });
  while (picture.children.length > lines.length) picture.lastChild?.remove();
}

/**
 * @param {Run} run
 * @param {number} y
 */
function shapes([column, cells, text, fore, back, flags], y) {
  const isInverse = flags.includes("r");
  const colors = [color(fore, FOREGROUND), color(back, BACKGROUND)];
  const [ink, paper] = isInverse ? colors.reverse() : colors;
  const [x, width] = [column * WIDTH, cells * WIDTH];
  const look = { y: y + BASELINE, fill: ink, class: [...flags].join(" ") || null };
  const isOneGlyph =
    text.length !== cells || cells === 1 || /\p{Emoji_Presentation}|\p{M}/u.test(text);
  const fit = isOneGlyph
    ? { x: x + width / 2, "text-anchor": "middle" }
    : { x, textLength: width, lengthAdjust: "spacingAndGlyphs" };
  return [
    (isInverse || back !== null) && svg("rect", { x, y, width, height: HEIGHT, fill: paper }),
    svg("text", { ...look, ...fit }, text),
  ];
}
