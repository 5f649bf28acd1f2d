// Draws and changes a camera's lines and zones on its picture, with a mouse or a finger.

import { find, html, part, tell, update } from "./dom.js";
import { makeForm, makeShape, Shape } from "./draft.js";
import { centreOf, drawOutline } from "./outlines.js";
import { ask, askJson, messageOf } from "./server.js";
import { isMirror, toStored, toUpright } from "./turns.js";

/** @typedef {import("./turns.js").Point} Point */

// In pixels. A point this near the picture's edge goes onto it, so that nobody slips past a line's end.
const SNAP_DISTANCE = 10;
const TAP_DISTANCE = 8;
const CLOSING_DISTANCE = 14;

const canvas = find("canvas", SVGSVGElement);
const problem = part("zone-problem");
const nameInput = find("shape-name", HTMLInputElement);
const labelsInput = find("shape-labels", HTMLInputElement);
const loiterInput = find("shape-loiter", HTMLInputElement);
const button = (/** @type {string} */ id) => find(id, HTMLButtonElement);

/** @type {{camera: string, version: string, untouched: string} | undefined} */
let session;
/** @type {Shape[]} */
let shapes = [];
/** @type {Shape | undefined} */
let selected;
/** Of the selected shape, or -1. */
let corner = -1;
/** Whether the selected shape still takes new points. */
let isDrawing = false;
/** @type {{from: Point, points: Point[], hasMoved: boolean} | undefined} */
let drag;
let turn = "identity";
/** So that a late answer does not open the editor on another camera. */
let closings = 0;

export const isEditing = () => Boolean(session);

/**
 * @param {Point} point
 * @returns {Point}
 */
function placeOf(point) {
  const [x, y] = toUpright(point, turn);
  const { width, height } = canvas.getBoundingClientRect();
  return [x * width, y * height];
}

/**
 * @param {Point} a
 * @param {Point} b
 */
const distance = (a, b) => Math.hypot(placeOf(a)[0] - placeOf(b)[0], placeOf(a)[1] - placeOf(b)[1]);

/** @param {PointerEvent} event */
function pointOf(event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const snap = (/** @type {number} */ at, /** @type {number} */ size) =>
    (at < SNAP_DISTANCE ? 0 : at > size - SNAP_DISTANCE ? 1 : at / size);
  return toStored([snap(event.clientX - left, width), snap(event.clientY - top, height)], turn);
}

function drawCanvas() {
  const selectedLast = [...shapes].sort((a, b) => Number(a === selected) - Number(b === selected));

  canvas.classList.toggle("editing", isEditing());
  canvas.classList.toggle("drawing", isDrawing);
  canvas.replaceChildren(...selectedLast.map((shape) => drawOutline(shape, shape.points.map(placeOf), {
    index: shapes.indexOf(shape), isSelected: shape === selected, isDone: !isDrawing || shape !== selected,
    isMirrored: isMirror(turn), corner,
  })));
}

function getHint() {
  if (!selected) return "Objects count where their feet are. Add a line or a zone, or choose one to change it.";
  if (selected.kind === "line") {
    return isDrawing ? "Mark the two ends of the line on the picture."
      : "Drag its ends to move them. The arrow shows which way is in.";
  }
  return isDrawing ? "Mark the corners in their order, and then the first one again."
    : "Drag its corners. Drag a small dot to add one.";
}

function show() {
  const isZone = Boolean(selected && selected.kind === "zone");
  const corners = selected ? selected.points.length : 0;

  part("editor").hidden = !session;
  part("saved").hidden = true;
  part("counts").hidden = part("edit").hidden = isEditing();
  part("shape").hidden = !selected || isDrawing;
  part("loiter").hidden = part("remove-corner").hidden = !isZone;
  part("reverse").hidden = isZone;
  part("finish").hidden = !isDrawing || !isZone;
  button("finish").disabled = corners < 3;
  button("remove-corner").disabled = corner < 0 || corners <= 3;
  update(part("hint"), getHint());
  update(part("shapes"), ...shapes.map((shape, index) =>
    html("button", { value: index, "aria-pressed": String(shape === selected) }, shape.name || "no name")));
  drawCanvas();
}

/**
 * Ends any drawing, and drops a shape that it leaves without enough points.
 * @param {Shape | undefined} shape
 */
function select(shape) {
  shapes = shapes.filter(({ kind, points }) => points.length >= (kind === "line" ? 2 : 3));
  selected = shapes.find((other) => other === shape);
  isDrawing = false;
  corner = -1;
  drag = undefined;
  if (selected) {
    nameInput.value = selected.name;
    labelsInput.value = selected.labels;
    loiterInput.value = selected.loiter;
  }
  show();
}

/** @param {string} kind */
function beginShape(kind) {
  select(undefined);
  selected = makeShape(kind, shapes);
  shapes.push(selected);
  isDrawing = true;
  show();
  canvas.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Shape} shape
 * @param {Point} point
 */
function addPoint(shape, point) {
  const { points } = shape;
  const isNear = (/** @type {Point} */ other) => distance(point, other) < CLOSING_DISTANCE;

  if (points.length >= 3 && (isNear(points[0]) || isNear(points[points.length - 1]))) {
    select(shape);
  } else if (!points.some(isNear)) {
    points.push(point);
    if (shape.kind === "line" && points.length === 2) select(shape);
    else show();
  }
}

/** @param {PointerEvent} event */
function press(event) {
  if (!event.isPrimary || event.button !== 0 || !(event.target instanceof SVGElement)) return;
  const point = pointOf(event);
  const grip = event.target.dataset;

  canvas.setPointerCapture(event.pointerId);
  if (selected && isDrawing) {
    addPoint(selected, point);
    drag = isDrawing ? { from: point, points: [], hasMoved: false } : undefined;
    return;
  }
  select(shapes[Number(grip.shape)]);
  if (!selected) return;
  if (grip.edge) {
    const { points } = selected;
    corner = Number(grip.edge) + 1;
    points.splice(corner, 0, centreOf([points[corner - 1], points[corner % points.length]]));
  } else if (grip.corner) {
    corner = Number(grip.corner);
  }
  drag = { from: point, points: [...selected.points], hasMoved: false };
  show();
}

/**
 * Moves points together, as far as the frame lets them.
 * @param {Point[]} points
 * @param {Point} from
 * @param {Point} to
 * @returns {Point[]}
 */
function shift(points, from, to) {
  const [dx, dy] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return Math.min(Math.max(to[axis] - from[axis], -Math.min(...values)), 1 - Math.max(...values));
  });
  return points.map(([x, y]) => [x + dx, y + dy]);
}

/** @param {PointerEvent} event */
function move(event) {
  if (!drag || !selected || !event.isPrimary) return;
  const point = pointOf(event);

  if (distance(point, drag.from) > TAP_DISTANCE) drag.hasMoved = true;
  if (!drag.hasMoved) return;
  if (isDrawing) {
    // A line can also be drawn in one stroke.
    if (selected.kind !== "line" || distance(point, selected.points[0]) < CLOSING_DISTANCE) return;
    addPoint(selected, point);
    corner = 1;
    drag = { from: point, points: [], hasMoved: true };
  } else if (corner >= 0) {
    selected.points[corner] = point;
  } else {
    selected.points = shift(drag.points, drag.from, point);
  }
  drawCanvas();
}

/** @param {string} camera */
export async function openEditor(camera) {
  const before = closings;
  try {
    /** @type {import("./draft.js").ZoneFile} */
    const { file, version, cameras, shapes: saved } = await askJson("zones", { camera });
    const others = cameras.filter((name) => name !== camera).join(", ");

    if (closings !== before) return;
    shapes = saved.map((fields) => new Shape(fields, true));
    session = { camera, version, untouched: String(makeForm(shapes, version)) };
    update(part("zone-file"), `Saves to ${file}${others && `, which is also used by ${others}`}.`);
    tell(problem, null);
    select(undefined);
  } catch (error) {
    tell(problem, messageOf(error));
  }
}

export function closeEditor() {
  closings++;
  session = undefined;
  shapes = [];
  tell(problem, null);
  select(undefined);
}

/** @param {string} pictureTurn What was done to the stored frame to set it upright. */
export function setTurn(pictureTurn) {
  if (pictureTurn === turn) return;
  turn = pictureTurn;
  drawCanvas();
}

const hasChanges = () => Boolean(session && String(makeForm(shapes, session.version)) !== session.untouched);

async function save() {
  if (!session || (selected && selected.kind === "zone" && !loiterInput.reportValidity())) return;
  select(selected);
  button("save").disabled = true;
  try {
    if (hasChanges()) await ask("zones", { camera: session.camera }, makeForm(shapes, session.version));
    closeEditor();
    part("saved").hidden = false;
  } catch (error) {
    tell(problem, messageOf(error));
    problem.scrollIntoView({ block: "nearest" });
  }
  button("save").disabled = false;
}

/**
 * @param {HTMLElement} control
 * @param {string} type Of the event.
 * @param {(shape: Shape) => unknown} change
 */
function changeSelectedOn(control, type, change) {
  control.addEventListener(type, () => {
    if (selected) change(selected);
    show();
  });
}

changeSelectedOn(nameInput, "input", (shape) => (shape.name = nameInput.value));
changeSelectedOn(labelsInput, "input", (shape) => (shape.labels = labelsInput.value));
changeSelectedOn(loiterInput, "input", (shape) => (shape.loiter = loiterInput.value));
changeSelectedOn(part("reverse"), "click", (shape) => shape.points.reverse());
changeSelectedOn(part("finish"), "click", select);
changeSelectedOn(part("remove-corner"), "click", (shape) => {
  shape.points.splice(corner, 1);
  corner = -1;
});
changeSelectedOn(part("remove"), "click", (shape) => {
  shapes.splice(shapes.indexOf(shape), 1);
  select(undefined);
});
part("add-line").addEventListener("click", () => beginShape("line"));
part("add-zone").addEventListener("click", () => beginShape("zone"));
part("shapes").addEventListener("click", ({ target }) =>
  target instanceof HTMLButtonElement && select(shapes[Number(target.value)]));
part("save").addEventListener("click", save);
part("cancel").addEventListener("click", closeEditor);
canvas.addEventListener("pointerdown", press);
canvas.addEventListener("pointermove", move);
canvas.addEventListener("lostpointercapture", () => (drag = undefined));
addEventListener("keydown", ({ key }) => key === "Escape" && select(undefined));
addEventListener("beforeunload", (event) => hasChanges() && event.preventDefault());
new ResizeObserver(drawCanvas).observe(part("frame"));
