// All cameras side by side.

import { find, html, part, update } from "./dom.js";
import { fetchPicture, isSeen, showPicture, unwatch, watch } from "./pictures.js";
import { repeat } from "./server.js";

/** @typedef {import("./server.js").Camera} Camera */

const PICTURE_PAUSE_MS = 1500;
const MIN_CAMERAS_TO_FILTER = 7;

const filter = find("filter", HTMLInputElement);

/** @param {Camera} camera */
export function describeRate(camera) {
  const figures = [
    camera.state === "online" && `${camera.rate.toFixed(1)} frames/s`,
    camera.state === "ended" && `${camera.frames.toLocaleString()} frames`,
    camera.dropped_frames > 0 && `${camera.dropped_frames.toLocaleString()} dropped`,
    camera.outages > 0 && `${camera.outages} ${camera.outages === 1 ? "outage" : "outages"}`,
  ];
  return figures.filter(Boolean).join(" · ");
}

/**
 * @param {Camera} camera
 * @param {HTMLElement} badge
 * @param {HTMLElement} screen Its picture is dimmed if it is an old one.
 */
export function showState(camera, badge, screen) {
  badge.className = `state ${camera.state}`;
  update(badge, camera.state);
  screen.classList.toggle("stale", camera.state === "offline" || camera.state === "failed");
}

class Tile {
  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
    this.image = html("img", { alt: "", hidden: "" });
    this.screen = html("div", { class: "screen" }, html("span", { class: "no-picture" }, "No picture"), this.image);
    this.badge = html("span", {});
    this.caption = html("p", { class: "quiet" });
    this.element = html("a", { class: "tile panel", href: `#${encodeURIComponent(camera.name)}` },
      this.screen, html("div", { class: "bar" }, html("b", {}, camera.name), this.badge), this.caption);
    watch(this.screen);
  }

  /** @param {Camera} camera */
  show(camera) {
    this.camera = camera;
    showState(camera, this.badge, this.screen);
    update(this.caption, camera.problem || describeRate(camera));
  }

  async refreshPicture() {
    if (!isSeen(this.screen)) return;
    const picture = await fetchPicture(this.camera.name, this.screen, false);
    if (picture) await showPicture(this.image, picture);
  }
}

/** @type {Map<string, Tile>} */
let tiles = new Map();

function applyFilter() {
  const wanted = filter.hidden ? "" : filter.value.trim().toLowerCase();
  for (const { camera, element } of tiles.values()) {
    element.hidden = !`${camera.name} ${camera.state}`.toLowerCase().includes(wanted);
  }
}

/** @param {Camera[]} cameras */
export function showOverview(cameras) {
  const names = cameras.map((camera) => camera.name);
  if (JSON.stringify(names) !== JSON.stringify([...tiles.keys()])) {
    for (const tile of tiles.values()) {
      unwatch(tile.screen);
      URL.revokeObjectURL(tile.image.src);
    }
    tiles = new Map(cameras.map((camera) => [camera.name, new Tile(camera)]));
    part("tiles").replaceChildren(...[...tiles.values()].map((tile) => tile.element));
  }
  [...tiles.values()].forEach((tile, index) => tile.show(cameras[index]));
  filter.hidden = cameras.length < MIN_CAMERAS_TO_FILTER;
  applyFilter();
}

// Two at a time, so that one slow camera does not hold up the rest.
async function refreshPictures() {
  const waiting = [...tiles.values()];
  const work = async () => {
    for (let tile = waiting.shift(); tile; tile = waiting.shift()) await tile.refreshPicture();
  };
  await Promise.all([work(), work()]);
}

filter.addEventListener("input", applyFilter);
repeat(PICTURE_PAUSE_MS, refreshPictures);
