// Draws a line or a zone over the picture. Places are in pixels of the page's picture.

import { svg } from "./dom.js";

/** @typedef {import("./turns.js").Point} Place */

/** @param {Place[]} places */
const join = (places) => places.join(" ");

/**
 * @param {Place[]} places
 * @returns {Place}
 */
export function centreOf(places) {
  const mean = (/** @type {number} */ axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length;
  return [mean(0), mean(1)];
}

/**
 * The arrow across a line that shows which way is "in", with the line's name behind it.
 * @param {string} name
 * @param {Place[]} ends
 * @param {boolean} isMirrored
 */
function drawDirection(name, ends, isMirrored) {
  const [[x1, y1], [x2, y2]] = ends;
  const [x, y] = centreOf(ends);
  const length = (Math.hypot(x2 - x1, y2 - y1) || 1) * (isMirrored ? -1 : 1);
  const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length];
  /** @type {(right: number, along: number) => Place} */
  const at = (right, along) => [x - dy * right + dx * along, y + dx * right + dy * along];
  /** @type {(place: Place, text: string) => SVGElement} */
  const write = (place, text) => svg("text", { x: place[0], y: place[1] }, text);

  return [
    svg("polyline", { class: "arrow", points: join([at(0, 0), at(28, 0), at(19, -7), at(28, 0), at(19, 7)]) }),
    write(at(42, 0), "in"),
    write(at(-16 - Math.abs(dy) * name.length * 4.5, 0), name),
  ];
}

/**
 * A dot, inside a larger circle that a finger can hit.
 * @param {Place} place
 * @param {string} kind
 * @param {Record<string, number>} data
 */
function drawHandle([cx, cy], kind, data) {
  return [
    svg("circle", { class: kind, cx, cy, r: kind === "middle" ? 4 : 6 }),
    svg("circle", { class: "grip", cx, cy, r: kind === "middle" ? 2 : 8, ...data }),
  ];
}

/**
 * What can be grabbed has the class "grip", with data-shape, and data-corner or data-edge.
 * @param {{kind: string, name: string}} shape
 * @param {Place[]} places
 * @param {{index: number, isSelected: boolean, isDone: boolean, isMirrored: boolean, corner: number}} state
 */
export function drawOutline({ kind, name }, places, { index, isSelected, isDone, isMirrored, corner }) {
  const isClosed = kind === "zone" && isDone;
  const tag = isClosed ? "polygon" : "polyline";
  const own = { "data-shape": index };
  const group = svg("g", { class: isSelected ? "selected" : "" },
    svg(tag, { class: "outline", points: join(places) }),
    svg(tag, { class: "grip", points: join(places), ...own }));

  if (isClosed) {
    const [x, y] = centreOf(places);
    group.append(svg("text", { x, y }, name));
  } else if (isDone) {
    group.append(...drawDirection(name, places, isMirrored));
  }
  if (isSelected && isClosed) {
    group.append(...places.flatMap((place, edge) =>
      drawHandle(centreOf([place, places[(edge + 1) % places.length]]), "middle", { ...own, "data-edge": edge })));
  }
  if (isSelected) {
    group.append(...places.flatMap((place, at) =>
      drawHandle(place, at === corner ? "corner chosen" : "corner", { ...own, "data-corner": at })));
  }
  return group;
}
