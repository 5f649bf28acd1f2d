// Shows all cameras, or the one that the address names after its "#".

import { showCamera } from "./camera.js";
import { part, tell, update } from "./dom.js";
import { showOverview } from "./overview.js";
import { askJson, messageOf, repeat } from "./server.js";

const PAUSE_MS = 1000;

/** @type {import("./server.js").Camera[]} */
let cameras = [];

function show() {
  const named = cameras.find((camera) => location.hash === `#${encodeURIComponent(camera.name)}`);
  const camera = cameras.length === 1 ? cameras[0] : named;
  const online = cameras.filter(({ state }) => state === "online").length;

  document.title = camera ? `${camera.name} · Cameras` : "Cameras";
  update(part("summary"), `${online} of ${cameras.length} online`);
  part("overview").hidden = Boolean(camera);
  part("camera").hidden = !camera;
  part("back").hidden = cameras.length === 1;
  if (!camera) showOverview(cameras);
  showCamera(camera);
}

async function refresh() {
  try {
    const site = await askJson("cameras", {});
    cameras = site.cameras;
    tell(part("alarm"), site.history_problem && `The history cannot be written: ${site.history_problem}.`);
  } catch (error) {
    tell(part("alarm"), `${messageOf(error)} What you see is out of date.`);
    return;
  }
  show();
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
});
repeat(PAUSE_MS, refresh);
