// The lines and zones that are being edited, and what of them is sent to be saved.

/**
 * @typedef {import("./turns.js").Point} Point
 * @typedef {{kind: string, name: string, points: Point[], labels: string[], loiter_seconds: number}} SavedShape
 * @typedef {{file: string, version: string, cameras: string[], shapes: SavedShape[]}} ZoneFile
 */

/** @param {number} fraction */
const formatFraction = (fraction) => String(Number(fraction.toFixed(4)));

export class Shape {
  /**
   * @param {SavedShape} fields
   * @param {boolean} isSaved
   */
  constructor(fields, isSaved) {
    this.kind = fields.kind;
    this.name = fields.name;
    /** Of the stored frame. */
    this.points = [...fields.points];
    this.labels = fields.labels.join(", ");
    this.loiter = fields.loiter_seconds > 0 ? String(fields.loiter_seconds) : "";
    /** @type {{name: string, keys: Record<string, string>} | undefined} */
    this.saved = isSaved ? { name: this.name, keys: this.getKeys() } : undefined;
  }

  /** @returns {Record<string, string>} As the zone file has them. */
  getKeys() {
    return {
      "points": this.points.map((point) => point.map(formatFraction).join(",")).join("; "),
      "labels": this.labels.trim(),
      "loiter-seconds": this.loiter,
    };
  }
}

/**
 * @param {string} kind
 * @param {Shape[]} others
 */
export function makeShape(kind, others) {
  let number = 1;
  const isTaken = (/** @type {Shape} */ other) => other.name.toLowerCase() === `${kind}${number}`;
  while (others.some(isTaken)) number++;
  return new Shape({ kind, name: `${kind}${number}`, points: [], labels: [], loiter_seconds: 0 }, false);
}

/**
 * Has only the keys that changed, so that the file keeps the others as they were written.
 * @param {Shape[]} shapes
 * @param {string} version
 */
export function makeForm(shapes, version) {
  const form = new URLSearchParams({ version });

  for (const [index, shape] of shapes.entries()) {
    form.set(`${index}.kind`, shape.kind);
    form.set(`${index}.name`, shape.name.trim());
    if (shape.saved) form.set(`${index}.was`, shape.saved.name);
    for (const [key, value] of Object.entries(shape.getKeys())) {
      if (!shape.saved || value !== shape.saved.keys[key]) form.set(`${index}.${key}`, value);
    }
  }
  return form;
}
