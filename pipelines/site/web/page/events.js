// A camera's latest events.

import { find, html, part, update } from "./dom.js";
import { addressOf, latestOf, repeat } from "./server.js";

/**
 * @typedef {{time: number, local_time: string, type: string, name: string | null,
 *   direction: string | null, label: string | null, snapshot: string | null}} SiteEvent
 */

const PAUSE_MS = 2000;

const list = part("events");
const withTracks = find("tracks", HTMLInputElement);

/** @type {string | undefined} */
let camera;

/** @param {SiteEvent} event */
function putInWords({ type, name, direction, label }) {
  const who = label || "an object";
  switch (type) {
    case "line-cross": return `${who} crossed ${name}, ${direction}`;
    case "zone-enter": return `${who} entered ${name}`;
    case "zone-leave": return `${who} left ${name}`;
    case "loiter": return `${who} loiters in ${name}`;
    case "track-start": return `${who} appeared`;
    case "track-end": return `${who} is gone`;
    case "tamper": return `Tamper alarm: ${name}`;
    case "outage": return `Not watched. ${name}`;
    default: return [type, name, label].filter(Boolean).join(" ");
  }
}

/**
 * @param {SiteEvent} event
 * @param {number} index
 * @param {SiteEvent[]} events
 */
function describeEvent(event, index, events) {
  const [day, clock] = event.local_time.slice(0, 19).split("T");
  const row = html("li", {},
    html("time", { class: "quiet", datetime: event.local_time }, clock),
    html("span", event.type === "outage" ? { class: "outage" } : {}, putInWords(event)));

  if (event.snapshot && camera) {
    const href = addressOf("snapshot", { camera, time: event.time, snapshot: event.snapshot });
    row.append(html("a", { href, target: "_blank" }, "Picture"));
  }
  const isNewDay = index === 0 || !events[index - 1].local_time.startsWith(day);
  return isNewDay ? [html("li", { class: "quiet" }, html("b", {}, day)), row] : [row];
}

/** @param {string} text */
function showNote(text) {
  update(list, html("li", { class: "quiet" }, text));
}

/** @param {SiteEvent[]} events */
function showEvents(events) {
  if (events.length > 0) update(list, ...events.flatMap(describeEvent));
  else showNote("There are none yet.");
}

const askEvents = latestOf("events", showEvents, showNote);

async function refresh() {
  if (camera) await askEvents({ camera, tracks: Number(withTracks.checked) });
}

/** @param {string | undefined} name */
export function showEventsOf(name) {
  camera = name;
  update(list);
  refresh();
}

withTracks.addEventListener("change", refresh);
repeat(PAUSE_MS, refresh);
