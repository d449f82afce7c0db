// The card's picture: a seedling at morning, at dusk and at night. card.css has the colours.

import { svg } from "./dom.js";

/** @import { Mood } from "./types.js" */

/** @type {(kind: string, d: string) => Element} */
const path = (kind, d) => svg("path", { class: kind, d });
/** @type {(kind: string, cx: number, cy: number, rx: number, ry?: number) => Element} */
const oval = (kind, cx, cy, rx, ry = rx) => svg("ellipse", { class: kind, cx, cy, rx, ry });
/** @type {(x: number, y: number, size: number) => Element} */
const star = (x, y, size) =>
  path(
    "star",
    `M${x} ${y - size}Q${x} ${y} ${x + size} ${y}Q${x} ${y} ${x} ${y + size}` +
      `Q${x} ${y} ${x - size} ${y}Q${x} ${y} ${x} ${y - size}`,
  );
/** @type {(x: number, y: number) => Element} */
const cloud = (x, y) =>
  path("cloud", `M${x} ${y}a8 8 0 0 1 2-16 13 13 0 0 1 25-3 9.5 9.5 0 0 1 7 19Z`);
/** An outlined line. @type {(d: string) => Element[]} */
const limb = (d) => [path("limb-edge", d), path("limb", d)];

/** @type {Record<Mood, () => {sky: Element[], figure: Element[], shadow: number}>} */
const SCENES = {
  fresh: () => ({
    shadow: 48,
    sky: [
      oval("halo", 62, 56, 33),
      oval("sun", 62, 56, 21),
      cloud(62, 82),
      cloud(252, 118),
      star(252, 48, 9),
      star(271, 66, 5),
    ],
    figure: [
      path("stem", "M160 72c-1-8-1-14 1-22"),
      path("leaf", "M161 53c-1-17 11-26 28-24 0 17-11 26-28 24Z"),
      path("leaf", "M160 57c0-13-9-20-23-18 0 13 9 20 23 18Z"),
      oval("foot", 140, 180, 14, 8),
      oval("foot", 180, 180, 14, 8),
      ...limb("M202 130q18-4 23-24"),
      ...limb("M118 134q-14 4-17 17"),
      path(
        "body",
        "M112 120c0-32 18-50 48-50s48 18 48 50v26c0 22-14 32-34 32h-28c-20 0-34-10-34-32Z",
      ),
      path("belly", "M134 176.5c0-18 10-26 26-26s26 8 26 26q-6 0-12 0h-28Z"),
      path("shine", "M124 103q4-15 17-20"),
      oval("ink", 142, 116, 6, 7.5),
      oval("ink", 178, 116, 6, 7.5),
      oval("glint", 144, 113, 2.3),
      oval("glint", 180, 113, 2.3),
      oval("cheek", 129, 130, 8, 5),
      oval("cheek", 191, 130, 8, 5),
      path("ink", "M149 126h22c0 19-22 19-22 0Z"),
      path("tongue", "M154 136q6-5 12 0-6 5.5-12 0Z"),
    ],
  }),
  tired: () => ({
    shadow: 54,
    sky: [oval("halo", 56, 148, 46), oval("sun", 56, 148, 29), cloud(40, 66), cloud(250, 52)],
    figure: [
      path("stem", "M160 86c0-14 5-22 15-24"),
      path("leaf", "M173 62c14-9 27-3 32 13-15 7-27 1-32-13Z"),
      path("leaf", "M162 72c-9-8-20-6-25 5 10 7 20 5 25-5Z"),
      oval("foot", 138, 181, 14, 7),
      oval("foot", 182, 181, 14, 7),
      ...limb("M113 142q-10 9-10 23"),
      path(
        "body",
        "M108 134c0-32 20-50 52-50s52 18 52 50v15c0 20-14 30-34 30h-36c-20 0-34-10-34-30Z",
      ),
      path("belly", "M135 177.5c1-14 10-20 25-20s24 6 25 20Z"),
      path("shine", "M120 115q5-14 18-19"),
      path("ink", "M134 126h14c0 11-14 11-14 0ZM172 126h14c0 11-14 11-14 0Z"),
      path("line", "M131 126.5l19-1.5M170 125l19 1.5M151 146q4.5-4 9-1t9-1"),
      path("crease", "M134 139q7 3 14 0M172 139q7 3 14 0"),
      path("drop", "M199 94c5 8 8 11 8 15a8 8 0 0 1-16 0c0-4 3-7 8-15Z"),
      path("line", "M241 146c13-1 13 16-1 15"),
      path("mug", "M214 140h28l-2 23q-.7 7-7 7h-10q-6.3 0-7-7Z"),
      path("stripe", "M216.5 151h23l-.5 6h-22Z"),
      oval("body", 212, 157, 7.5),
      path("steam", "M223 132c-5-6 5-9 0-16M234 132c-5-6 5-9 0-16"),
    ],
  }),
  drained: () => ({
    shadow: 84,
    sky: [
      oval("halo", 60, 56, 33),
      path("sun", "M62 35a21 21 0 1 0 19 26 17 17 0 0 1-19-26Z"),
      star(128, 36, 5),
      star(286, 108, 5),
      star(30, 116, 4),
      star(172, 62, 3.5),
    ],
    figure: [
      path("stem", "M156 120c-3-21-24-25-34-9"),
      path("leaf", "M123 109c-15 1-22 12-19 27 14-2 21-12 19-27Z"),
      oval("foot", 240, 178, 13, 7),
      path(
        "body",
        "M84 177c0-8 9-10 15-16 12-26 28-43 61-43s49 17 61 43c6 6 15 8 15 16s-9 9-20 9H104c-11 0-20-1-20-9Z",
      ),
      path("shine", "M122 141q8-11 19-13"),
      path("line", "M131 154q8 8 16 0M173 154q8 8 16 0"),
      oval("cheek", 123, 166, 8, 4.5),
      oval("cheek", 197, 166, 8, 4.5),
      oval("ink", 160, 169, 4.5, 5.5),
      path("snore", "M207 106h9l-9 11h9M225 82h13l-13 15h13M248 52h17l-17 20h17"),
    ],
  }),
};

/** @param {Mood} mood */
export function mascot(mood) {
  const { sky, figure, shadow } = SCENES[mood]();
  return svg(
    "svg",
    { viewBox: "0 0 320 210", "aria-hidden": "true" },
    ...sky,
    path("hill-far", "M0 158q48-20 110-2t210-12v66H0Z"),
    path("hill", "M0 182q150-30 320-4v32H0Z"),
    oval("shadow", 160, 187, shadow, 7),
    svg("g", { class: "hopper" }, svg("g", { class: "dancer" }, ...figure)),
  );
}
