// Moving among the panes with the arrow keys.

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {KeyboardEvent} event */
export const isPlainKey = (event) => !event.ctrlKey && !event.metaKey && !event.altKey;

/**
 * Focuses the nearest pane that lies in the arrow's direction.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} from
 */
export function moveByArrow(event, from) {
  const direction = DIRECTIONS[event.key];
  if (!direction || !isPlainKey(event)) return;
  event.preventDefault();
  const [dx, dy] = direction;
  const start = from.getBoundingClientRect();
  let [nearest, least] = [from, Infinity];
  for (const pane of document.querySelectorAll("button.go")) {
    const { left, right, top, bottom } = pane.getBoundingClientRect();
    const gapAcross = dx > 0 ? left - start.right : start.left - right;
    const gapDown = dy > 0 ? top - start.bottom : start.top - bottom;
    const ahead = dx ? gapAcross : gapDown;
    const aside = Math.abs(dx ? top - start.top : left - start.left);
    // Neighbours overlap by a rounding error.
    if (ahead > -2 && ahead + 2 * aside < least && pane instanceof HTMLElement) {
      [nearest, least] = [pane, ahead + 2 * aside];
    }
  }
  nearest.focus();
}
