// Chooses what the chart shows. Days and hours are the site's, whatever the browser's time zone.

import { drawChart } from "./chart.js";
import { find, html, part, update } from "./dom.js";
import { addressOf, latestOf, repeat } from "./server.js";

/**
 * @typedef {import("./chart.js").Bucket} Bucket
 * @typedef {{type: string, name: string, direction: string, counts: (number | null)[]}} Series
 * @typedef {{today: string, buckets: Bucket[], series: Series[]}} Totals
 */

const PAUSE_MS = 5000;
const DAY_MS = 86400000;
const WORDS = new Map([["zone-enter", "entered"], ["zone-leave", "left"], ["loiter", "loitered"],
  ["track-start", "appeared"], ["track-end", "gone"]]);

const subject = find("subject", HTMLSelectElement);
const span = find("span", HTMLSelectElement);
const day = find("day", HTMLInputElement);
const later = find("later", HTMLButtonElement);
const csv = find("csv", HTMLAnchorElement);

/** @type {string | undefined} */
let camera;
/** @type {Totals | undefined} */
let totals;
/** The last day to show. It is empty for today, which so moves on at midnight. */
let lastDay = "";
let chosenSubject = "";

/**
 * @param {string} date
 * @param {number} days
 */
const addDays = (date, days) => new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

function getSpan() {
  const [days, by] = span.value.split(" ");
  return { days: Number(days), by };
}

/** @param {Series} series */
function subjectOf({ type, name }) {
  if (type === "line-cross") return `Line ${name}`;
  if (type.startsWith("zone-") || type === "loiter") return `Zone ${name}`;
  return type.startsWith("track-") ? "Tracks" : type[0].toUpperCase() + type.slice(1);
}

function draw() {
  if (!totals) return;
  const series = totals.series.filter((one) => subjectOf(one) === subject.value).map((one) =>
    ({ title: one.direction || WORDS.get(one.type) || one.name || one.type, counts: one.counts }));
  drawChart(totals.buckets, series, getSpan().by === "hour");
}

/** @param {Totals} answer */
function showTotals(answer) {
  const subjects = [...new Set(answer.series.map(subjectOf))];

  totals = answer;
  update(subject, ...subjects.map((text) => html("option", { value: text }, text)));
  subject.value = subjects.includes(chosenSubject) ? chosenSubject : subjects[0];
  subject.hidden = subjects.length === 0;
  if (day.max !== answer.today) day.max = answer.today;
  if (!lastDay && document.activeElement !== day) day.value = answer.today;
  later.disabled = !lastDay;
  csv.hidden = false;
  draw();
}

/** @param {string} text */
function showNote(text) {
  totals = undefined;
  subject.hidden = csv.hidden = true;
  drawChart([], [], false);
  update(part("reading"), text);
}

const askTotals = latestOf("totals", showTotals, showNote);

async function refresh() {
  if (!camera) return;
  const { days, by } = getSpan();
  const query = { camera, days, by, ...(lastDay ? { from: addDays(lastDay, 1 - days) } : {}) };
  csv.href = addressOf("totals.csv", query);
  await askTotals(query);
}

/** @param {string} date */
function goTo(date) {
  lastDay = date < day.max ? date : "";
  refresh();
}

/** @param {number} spans */
function step(spans) {
  if (!day.max) return;
  day.value = addDays(lastDay || day.max, spans * getSpan().days);
  goTo(day.value);
}

/** @param {string | undefined} name */
export function showTotalsOf(name) {
  camera = name;
  showNote("");
  refresh();
}

subject.addEventListener("change", () => {
  chosenSubject = subject.value;
  draw();
});
span.addEventListener("change", () => {
  totals = undefined;
  refresh();
});
day.addEventListener("change", () => day.validity.rangeUnderflow || goTo(day.value));
part("earlier").addEventListener("click", () => step(-1));
later.addEventListener("click", () => step(1));
new ResizeObserver(draw).observe(part("view"));
repeat(PAUSE_MS, refresh);
