// Keeps a click from landing on something that has just moved under the pointer.

/** How long after its last move the pointer is taken to be aiming at something. */
const AIMING = 1500;
/** Longer than a double-click, and than a person needs to notice that the page has moved. */
export const REACTION = 600;

/** @type {{x: number, y: number, at: number} | undefined} */
let pointer;
/** @type {{control: Element, at: number} | undefined} */
let arrived;

for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  addEventListener(type, ({ x, y }) => (pointer = { x, y, at: performance.now() }), true);
}
for (const type of /** @type {const} */ (["click", "dblclick"])) {
  addEventListener(type, dropIfMisplaced, true);
}

/** @param {MouseEvent} event */
function dropIfMisplaced(event) {
  const isByKeyboard = event.detail === 0;
  if (isByKeyboard || !arrived || performance.now() - arrived.at > REACTION) return;
  if (event.composedPath().includes(arrived.control)) event.stopPropagation();
}

const underPointer = () => pointer && document.elementFromPoint(pointer.x, pointer.y);

/**
 * Runs a change that may move things. A control that it brings under the pointer takes no click
 * for a moment.
 * @param {() => void} change
 */
export function guardClicks(change) {
  const before = underPointer()?.closest("button");
  change();
  const control = underPointer()?.closest("button");
  if (control && control !== before) arrived = { control, at: performance.now() };
}

/**
 * For how many more milliseconds `area` should keep still, since the pointer is moving in it.
 * @param {Element} area
 */
export function aimingTimeLeft(area) {
  const left = pointer ? pointer.at + AIMING - performance.now() : 0;
  return left > 0 && area.contains(underPointer() ?? null) ? left : 0;
}
