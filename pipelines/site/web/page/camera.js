// One camera: its picture and its counts, beside its totals and events.

import { find, html, part, tell, update } from "./dom.js";
import { closeEditor, isEditing, openEditor, setTurn } from "./editor.js";
import { showEventsOf } from "./events.js";
import { describeRate, showState } from "./overview.js";
import { fetchPicture, isSeen, showPicture, watch } from "./pictures.js";
import { repeat } from "./server.js";
import { showTotalsOf } from "./totals.js";

/** @typedef {import("./server.js").Camera} Camera */

const PICTURE_PAUSE_MS = 150;
const STILL_PAUSE_MS = 2000;

const stage = part("stage");
const image = find("picture", HTMLImageElement);
const editButton = find("edit", HTMLButtonElement);

/** @type {Camera | undefined} */
let shown;
let nextPictureAt = 0;

/** @param {import("./server.js").Count} count */
function describeCount(count) {
  const figures = Object.entries(count.type === "line"
    ? { in: count.in, out: count.out }
    : { inside: count.occupancy || 0, entered: count.in });
  const caption = (/** @type {string} */ text) => html("span", { class: "quiet" }, text);

  return html("div", { class: "count" },
    html("div", {}, html("b", {}, count.name), caption(count.type)),
    ...figures.map(([what, number]) =>
      html("div", { class: "figure" }, html("b", {}, number.toLocaleString()), caption(what))));
}

/** @param {Camera} camera */
function showCounts(camera) {
  const advice = camera.state === "ended"
    ? "Nothing was counted in this file. What you draw with Edit counts when it is run again."
    : "Nothing is being counted. Choose Edit to draw a line or a zone.";
  const note = camera.counts.length > 0 ? "Since the camera was started, or since its state file was." : advice;

  update(part("counts"), ...camera.counts.map(describeCount), html("p", { class: "quiet" }, note));
}

/** @param {Camera | undefined} camera */
export function showCamera(camera) {
  const name = camera && camera.name;

  if (name !== (shown && shown.name)) {
    closeEditor();
    image.hidden = editButton.disabled = true;
    nextPictureAt = 0;
    showTotalsOf(name);
    showEventsOf(name);
  }
  shown = camera;
  if (!camera) return;
  update(part("name"), camera.name);
  update(part("figures"), describeRate(camera));
  tell(part("problem"), camera.problem);
  showState(camera, part("state"), stage);
  showCounts(camera);
}

async function refreshPicture() {
  if (!shown || !isSeen(stage) || performance.now() < nextPictureAt) return;

  const { name, state } = shown;
  const plain = isEditing();
  const picture = await fetchPicture(name, stage, plain);
  if (!shown || shown.name !== name || plain !== isEditing()) return;

  nextPictureAt = picture && state === "online" ? 0 : performance.now() + STILL_PAUSE_MS;
  if (!picture) return;
  await showPicture(image, picture);
  if (image.naturalHeight > 0) stage.style.setProperty("--shape", String(image.naturalWidth / image.naturalHeight));
  setTurn(picture.turn);
  editButton.disabled = image.hidden;
}

editButton.addEventListener("click", async () => {
  if (shown) await openEditor(shown.name);
  nextPictureAt = 0;
});
watch(stage);
repeat(PICTURE_PAUSE_MS, refreshPicture);
