// Line icons on a 16-unit grid. Each state has a shape of its own, so none depends on colour.

import { svg } from "./dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";
const SPEAKER = "M1.5 6h2.5L8 2.8v10.4L4 10H1.5Z";

const PATHS = {
  idle: "M4.5 8h7",
  working: "M14 8a6 6 0 1 1-6-6",
  needs_input: "M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.1",
  done: "M3 8.5l3.5 3.5L13 4.5",
  error: "M4 4l8 8M12 4l-8 8",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  more: "M3 8h.6M7.7 8h.6M12.4 8h.6",
  enlarge: "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9",
  plus: "M8 3v10M3 8h10",
  bell: "M3 11.5h10l-1.2-2V6.3a3.8 3.8 0 0 0-7.6 0v3.2ZM6.7 13.8h2.6",
  settings: "M2 4.5h12M2 11.5h12M6 2.5v4M10 9.5v4",
  hidden: "M2 6.5c3 4.5 9 4.5 12 0M8 10v2.5M4 8.7l-1.5 2M12 8.7l1.5 2",
  focus: `${RING}M8 7a1 1 0 1 0 0 2 1 1 0 0 0 0-2Z`,
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5M13.5 2v3.5H10",
  sound: `${SPEAKER}M10.5 6a3 3 0 0 1 0 4M12.5 3.8a6 6 0 0 1 0 8.4`,
  muted: `${SPEAKER}M11 6.2l3.5 3.6M14.5 6.2 11 9.8`,
  single: "M2 3h12v10H2Z",
  two_rows: "M2 3h12v10H2ZM2 8h12",
  two_columns: "M2 3h12v10H2ZM8 3v10",
  grid: "M2 3h12v10H2ZM8 3v10M2 8h12",
  one_beside_two: "M2 3h12v10H2ZM8 3v10M8 8h6",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}

/**
 * The address of the page's icon: three tabs of which one stands up, or the count of those waiting.
 * @param {number} count
 */
export function logo(count) {
  /** @type {(x: number, y: number, fill: string) => Element} */
  const tab = (x, y, fill) => svg("rect", { x, y, width: 7, height: 25 - y, rx: 2, fill });
  const size = count > 9 ? 19 : 24;
  const font = { "font-family": "sans-serif", "font-weight": 700, "font-size": size };
  const place = { x: 16, y: 16 + size * 0.36, "text-anchor": "middle", fill: "#10131a" };
  const picture = svg(
    "svg",
    { viewBox: "0 0 32 32" },
    svg("rect", { width: 32, height: 32, rx: 7, fill: count ? "#f59a3e" : "#252c3d" }),
    ...(count
      ? [svg("text", { ...font, ...place }, String(Math.min(count, 99)))]
      : [tab(4, 15, "#3a82f5"), tab(12.5, 7, "#e67e22"), tab(21, 15, "#fff")]),
  );
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(picture))}`;
}
