// Keeps fast input from piling up behind a slower server.

/**
 * Wraps a task so that one call runs at a time, and of those that wait only the newest.
 * A skipped call shares the outcome of the one that replaced it.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...given: Arguments) => Result | Promise<Result>} task
 * @returns {(...given: Arguments) => Promise<Result>}
 */
export function newest(task) {
  /** @type {Promise<unknown>} */
  let running = Promise.resolve();
  /** @type {Promise<Result> | null} */
  let waiting = null;
  /** @type {Arguments} */
  let latest;
  return (...given) => {
    latest = given;
    if (!waiting) {
      waiting = running.then(() => {
        waiting = null;
        return task(...latest);
      });
      running = waiting.catch(() => {});
    }
    return waiting;
  };
}

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
