// Draws totals as bars. A time that was not watched is hatched, never a zero.

import { find, html, part, svg, update } from "./dom.js";

/**
 * @typedef {{start: string, seconds: number, watched_seconds: number, gap: boolean}} Bucket
 * @typedef {{title: string, counts: (number | null)[]}} Bars
 * @typedef {{buckets: Bucket[], series: Bars[], byHour: boolean, left: number, slot: number,
 *   floor: number, highest: number, step: number, top: number}} Plot
 */

const HEADROOM = 18;
const FOOTROOM = 32;
const DIGIT_WIDTH = 8;
const MIN_TICK_SPACING = 56;

const chart = find("chart", SVGSVGElement);
const pointed = svg("rect", { class: "pointed" });

/** @type {Plot | undefined} */
let plot;
let pointedIndex = -1;

/**
 * A round distance between the scale's lines, of which there are at most five.
 * @param {number} highest
 */
function chooseStep(highest) {
  const power = 10 ** Math.floor(Math.log10(Math.max(highest / 4, 1)));
  return power * ([1, 2, 5].find((factor) => power * factor * 4 >= highest) || 10);
}

/**
 * @param {Bucket[]} buckets
 * @param {Bars[]} series
 * @param {boolean} byHour
 * @returns {Plot}
 */
function layOut(buckets, series, byHour) {
  const highest = Math.max(1, ...series.flatMap(({ counts }) => counts.map(Number)));
  const step = chooseStep(highest);
  const top = Math.ceil(highest / step) * step;
  const left = top.toLocaleString().length * DIGIT_WIDTH + 12;
  const { width, height } = chart.getBoundingClientRect();
  return { buckets, series, byHour, left, highest, step, top, floor: height - FOOTROOM,
    slot: Math.max(width - left - 4, 1) / buckets.length };
}

/**
 * @param {Plot} plot
 * @param {number} count
 */
const levelOf = ({ floor, top }, count) => floor - ((floor - HEADROOM) * count) / top;

/** @param {Plot} plot */
function* drawScale(plot) {
  for (let count = 0; count <= plot.top; count += plot.step) {
    const y = levelOf(plot, count);
    yield svg("line", { x1: plot.left, x2: "100%", y1: y, y2: y });
    yield svg("text", { class: "scale", x: plot.left - 8, y: y + 4 }, count.toLocaleString());
  }
}

/**
 * @param {Bucket} bucket
 * @param {Intl.DateTimeFormatOptions} format
 */
function formatDay(bucket, format) {
  return new Date(bucket.start.slice(0, 10)).toLocaleDateString("en-GB", { ...format, timeZone: "UTC" });
}

/**
 * The text under a bucket, or "" if it begins no hour, day or month that the axis names.
 * @param {Plot} plot
 * @param {number} index
 */
function nameTick({ buckets, byHour }, index) {
  const bucket = buckets[index];
  const begins = (/** @type {number} */ length) =>
    index === 0 || !buckets[index - 1].start.startsWith(bucket.start.slice(0, length));

  if (byHour && buckets.length < 48) return bucket.start.slice(11, 16);
  if (byHour) return begins(10) ? formatDay(bucket, { weekday: "short", day: "numeric" }) : "";
  if (buckets.length < 100) return formatDay(bucket, { day: "numeric", month: "short" });
  return index > 0 && begins(7) ? formatDay(bucket, { month: "short" }) : "";
}

/** @param {Plot} plot */
function* drawTimes(plot) {
  const end = plot.left + plot.slot * plot.buckets.length - MIN_TICK_SPACING / 3;
  let free = 0;
  for (let index = 0; index < plot.buckets.length; index++) {
    const x = plot.left + (index + 0.5) * plot.slot;
    const text = x >= free && x < end ? nameTick(plot, index) : "";
    if (text) {
      yield svg("text", { x, y: plot.floor + 26 }, text);
      free = x + MIN_TICK_SPACING;
    }
  }
}

/** @param {Plot} plot */
function* drawWatch({ buckets, left, slot, floor }) {
  for (const [index, bucket] of buckets.entries()) {
    const x = left + index * slot;
    if (!bucket.gap) {
      const share = Math.min(bucket.watched_seconds / Math.max(bucket.seconds, 1), 1);
      const width = Math.max(slot * share, Math.min(slot, 2));
      yield svg("rect", { class: "watched", x, y: floor + 4, width, height: 4 });
    } else if (bucket.seconds > 0) {
      yield svg("rect", { class: "gap", x, y: HEADROOM, width: slot, height: floor - HEADROOM });
    }
  }
}

/** @param {Plot} plot */
function* drawBars(plot) {
  const width = (plot.slot * 0.8) / plot.series.length;
  const withValues = String(plot.highest).length * DIGIT_WIDTH <= width + 3;

  for (const [place, { counts }] of plot.series.entries()) {
    for (const [index, count] of counts.entries()) {
      if (!count) continue;
      const x = plot.left + (index + 0.1) * plot.slot + place * width;
      const y = Math.min(levelOf(plot, count), plot.floor - 1);
      yield svg("rect", { class: `series-${place}`, x, y, width, height: plot.floor - y, rx: Math.min(2, width / 4) });
      if (withValues) yield svg("text", { class: "value", x: x + width / 2, y: y - 4 }, String(count));
    }
  }
}

/** @param {Bars[]} series */
function drawLegend(series) {
  const key = (/** @type {string} */ kind) => html("i", { class: kind });
  const sums = series.map(({ title, counts }, place) => {
    const sum = counts.map(Number).reduce((a, b) => a + b, 0);
    const known = counts.some((count) => count !== null);
    return html("span", {}, key(`series-${place}`), html("b", {}, known ? sum.toLocaleString() : "–"), ` ${title}`);
  });
  update(part("legend"), ...sums,
    html("span", { class: "quiet" }, key("watched"), "watched"),
    html("span", { class: "quiet" }, key("gap"), "not watched"));
}

/** @param {number} seconds */
function formatDuration(seconds) {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/**
 * @param {Plot} plot
 * @param {number} index
 */
function putInWords({ buckets, series, byHour }, index) {
  const bucket = buckets[index];
  const day = formatDay(bucket, { weekday: "short", day: "numeric", month: "short", year: "numeric" });
  const when = byHour ? `${day}, ${bucket.start.slice(11, 16)}` : day;

  if (bucket.gap) return `${when}: ${bucket.seconds > 0 ? "not watched" : "yet to come"}.`;
  const counts = series.map(({ title, counts }) => `${counts[index]} ${title}`).join(", ");
  return `${when}: ${counts || "no events"}. ` +
    `Watched for ${formatDuration(bucket.watched_seconds)} of ${formatDuration(bucket.seconds)}.`;
}

function showPointed() {
  if (!plot) return;
  const bucket = plot.buckets[pointedIndex];
  const zone = plot.buckets[plot.buckets.length - 1].start.slice(19);
  const box = { x: plot.left + pointedIndex * plot.slot, width: bucket ? plot.slot : 0, height: plot.floor };

  for (const [name, value] of Object.entries(box)) pointed.setAttribute(name, String(value));
  update(part("reading"), bucket ? putInWords(plot, pointedIndex)
    : `Times are the site's, UTC${zone}. Point at a bar for its figures.`);
}

/**
 * @param {Bucket[]} buckets
 * @param {Bars[]} series
 * @param {boolean} byHour
 */
export function drawChart(buckets, series, byHour) {
  chart.toggleAttribute("hidden", buckets.length === 0);
  part("legend").hidden = buckets.length === 0;
  plot = buckets.length > 0 && chart.clientHeight > 0 ? layOut(buckets, series, byHour) : undefined;
  if (!plot) return;

  const hatching = svg("pattern",
    { id: "hatching", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("line", { y2: 7 }));
  chart.replaceChildren(
    hatching, ...drawWatch(plot), ...drawScale(plot), ...drawTimes(plot), pointed, ...drawBars(plot));
  drawLegend(series);
  showPointed();
}

/** @param {PointerEvent} event */
function point(event) {
  const hasLeft = event.type === "pointerleave";
  if (!plot || (hasLeft && event.pointerType !== "mouse")) return;
  const x = event.clientX - chart.getBoundingClientRect().left - plot.left;
  pointedIndex = hasLeft ? -1 : Math.floor(x / plot.slot);
  showPointed();
}

chart.addEventListener("pointerdown", point);
chart.addEventListener("pointermove", point);
chart.addEventListener("pointerleave", point);
