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

/**
 * @param {Element} picture An `svg` element.
 * @param {Run[][]} lines
 * @param {[number, number]} grid
 */
export function draw(picture, lines, [columns, rows]) {
  const [backs, texts] = [svg("g", { "shape-rendering": "crispEdges" }), svg("g")];
  lines.forEach((runs, row) => {
    for (const [column, cells, text, fore, back, flags] of runs) {
      const isInverse = flags.includes("r");
      const colors = [color(fore, FOREGROUND), color(back, BACKGROUND)];
      const [ink, paper] = isInverse ? colors.reverse() : colors;
      const [x, y, width] = [column * WIDTH, row * HEIGHT, cells * WIDTH];
      if (isInverse || back !== null) {
        backs.append(svg("rect", { x, y, width, height: HEIGHT, fill: paper }));
      }
      const look = { y: y + BASELINE, fill: ink, class: [...flags].join(" ") || null };
      const isOneGlyph = text.length !== cells || cells === 1;
      const fit = isOneGlyph
        ? { x: x + width / 2, "text-anchor": "middle" }
        : { x, textLength: width, lengthAdjust: "spacingAndGlyphs" };
      texts.append(svg("text", { ...look, ...fit }, text));
    }
  });
  set(picture, { viewBox: `0 0 ${columns * WIDTH} ${rows * HEIGHT}` });
  fill(picture, backs, texts);
}
