// A zone file has points of the frame as it is stored, and the page shows it upright.

/** @typedef {[number, number]} Point In fractions of a frame. */

// For each GstVideoOrientationMethod: whether it flips x, flips y, and then exchanges the two.
/** @type {Record<string, [boolean, boolean, boolean]>} */
const STEPS = {
  "identity": [false, false, false],
  "90r": [false, true, true],
  "180": [true, true, false],
  "90l": [true, false, true],
  "horiz": [true, false, false],
  "vert": [false, true, false],
  "ul-lr": [false, false, true],
  "ur-ll": [true, true, true],
};

/**
 * @param {Point} point
 * @param {string} turn
 * @returns {Point}
 */
function flip([x, y], turn) {
  const [flipsX, flipsY] = STEPS[turn];
  return [flipsX ? 1 - x : x, flipsY ? 1 - y : y];
}

/**
 * @param {Point} point
 * @param {string} turn
 * @returns {Point}
 */
const exchange = ([x, y], turn) => (STEPS[turn][2] ? [y, x] : [x, y]);

/**
 * @param {Point} point
 * @param {string} turn
 */
export const toUpright = (point, turn) => exchange(flip(point, turn), turn);

/**
 * @param {Point} point
 * @param {string} turn
 */
export const toStored = (point, turn) => flip(exchange(point, turn), turn);

/**
 * A mirror exchanges left and right, and so a line's "in" and "out".
 * @param {string} turn
 */
export const isMirror = (turn) => STEPS[turn].filter(Boolean).length % 2 === 1;
