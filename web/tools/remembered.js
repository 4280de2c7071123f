// What an instrument keeps in this browser, so that it is still set up after a reload.

import { same } from "../client/schema.js";
import { gridOf } from "./cells.js";

/** @import { Bench } from "./toolbox.js" */

const KEY = "tarn-instruments";
/** Temporary scenes come and go, so only those that were used last are kept. */
const MOST_KEPT = 100;

/**
 * @param {Bench} bench
 * @param {string} instrument
 */
export function remembered(bench, instrument) {
  const key = `${bench.scene.id} ${bench.name} ${instrument}`;
  /** @returns {{ key: string, grid: number[], value: any }[]} */
  const all = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");
  return {
    /** Nothing if it was for another grid. */
    read: () => unlessBarred(() => all().find((entry) => entry.key === key && same(entry.grid, gridOf(bench)))?.value),
    /** @param {unknown} value */
    write: (value) =>
      unlessBarred(() => {
        const entries = [...all().filter((entry) => entry.key !== key), { key, grid: gridOf(bench), value }];
        localStorage.setItem(KEY, JSON.stringify(entries.slice(-MOST_KEPT)));
      }),
  };
}

/**
 * A browser may bar a page from storing anything. The instrument then works, and forgets.
 * @param {() => any} task
 */
function unlessBarred(task) {
  try {
    return task();
  } catch {
    return undefined;
  }
}
