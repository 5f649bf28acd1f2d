// Fetches a camera's pictures. The server makes one only when it is asked.

import { ask } from "./server.js";

/** @typedef {{blob: Blob, turn: string}} Picture */

const MAX_SIDE = 1920;
const MIN_SIDE = 320;

/** @type {WeakSet<Element>} */
const inView = new WeakSet();
const observer = new IntersectionObserver((entries) => {
  for (const entry of entries) inView[entry.isIntersecting ? "add" : "delete"](entry.target);
});

/** @param {Element} element */
export const watch = (element) => observer.observe(element);

/** @param {Element} element */
export const unwatch = (element) => observer.unobserve(element);

/** @param {Element} element One that is being watched. */
export const isSeen = (element) => !document.hidden && inView.has(element);

/**
 * @param {string} camera
 * @param {Element} place Where it will be shown.
 * @param {boolean} plain Without objects, lines and zones.
 * @returns {Promise<Picture | null>}
 */
export async function fetchPicture(camera, place, plain) {
  const side = Math.max(place.clientWidth, place.clientHeight) * Math.min(devicePixelRatio, 2);
  const size = Math.min(Math.max(Math.round(side), MIN_SIDE), MAX_SIDE);
  try {
    const answer = await ask("picture", { camera, size, plain: Number(plain) });
    const turn = answer.headers.get("Picture-Turn");
    return turn ? { blob: await answer.blob(), turn } : null;
  } catch (error) {
    return null; // The camera's state, or the page's alarm, says why.
  }
}

/**
 * @param {HTMLImageElement} image
 * @param {Picture} picture
 */
export async function showPicture(image, picture) {
  const earlier = image.src;
  image.src = URL.createObjectURL(picture.blob);
  image.hidden = false;
  URL.revokeObjectURL(earlier);
  await image.decode().catch(() => undefined); // It fails if another picture follows at once.
}
