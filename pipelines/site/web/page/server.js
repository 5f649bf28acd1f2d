// Talks to cudadetect-site. docs/dashboard.md describes its answers.

/**
 * @typedef {{type: string, name: string, in: number, out: number, occupancy?: number}} Count
 * @typedef {{name: string, state: string, problem: string | null, rate: number, frames: number,
 *   dropped_frames: number, outages: number, counts: Count[]}} Camera
 * @typedef {Record<string, string | number>} Query
 */

const PATIENCE_MS = 30000;

/**
 * Relative, so that a proxy can serve the page under any path. A login in the
 * page's own address is left out, because fetch() refuses those.
 * @param {string} path
 * @param {Query} query
 */
export function addressOf(path, query) {
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
  return url.href;
}

/**
 * Throws an Error with a sentence for the user.
 * @param {string} path
 * @param {Query} query
 * @param {URLSearchParams} [form]
 */
export async function ask(path, query, form) {
  const limit = new AbortController();
  setTimeout(() => limit.abort(), PATIENCE_MS);
  const options = { method: form ? "POST" : "GET", body: form, signal: limit.signal };
  const answer = await fetch(addressOf(path, query), options).catch(() => {
    throw new Error("cudadetect-site does not answer.");
  });
  if (!answer.ok) throw new Error((await answer.text()).trim() || answer.statusText);
  return answer;
}

/**
 * @param {string} path
 * @param {Query} query
 */
export async function askJson(path, query) {
  return (await ask(path, query)).json();
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Runs a task again and again, with a pause after each run, while the page can be seen.
 * @param {number} pauseMs
 * @param {() => Promise<void>} task
 */
export async function repeat(pauseMs, task) {
  for (;;) {
    if (document.hidden) {
      await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
    }
    await task().catch(reportError);
    await new Promise((wake) => setTimeout(wake, pauseMs));
  }
}

/**
 * Returns a function that asks like askJson(), and gives its answer or its
 * error's message to a callback, unless it has been called again since.
 * @param {string} path
 * @param {(answer: any) => void} show
 * @param {(problem: string) => void} fail
 */
export function latestOf(path, show, fail) {
  let latest = 0;
  return async (/** @type {Query} */ query) => {
    const own = ++latest;
    await askJson(path, query).then(
      (answer) => own === latest && show(answer),
      (error) => own === latest && fail(messageOf(error)));
  };
}
