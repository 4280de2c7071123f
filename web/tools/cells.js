// From pixels to a layer's cells and back. A layer that cannot `pick` lies flat over the whole scene.

import { call, layerPath } from "../client/api.js";
import { actionOf, gridOfLayer } from "../client/catalog.js";
import { newest } from "../client/newest.js";
import { clamp } from "../player/gestures.js";

/** @import { Point } from "../player/gestures.js" */
/** @import { Bench } from "./toolbox.js" */

/**
 * @typedef {[column: number, row: number]} Cell
 * @typedef {{ cell: Cell, label?: string, colour?: string }} Pin
 */

/** A click this share of the grid's longer side away from something still hits it. */
const REACH = 0.025;

/**
 * @param {Bench} bench
 * @param {Point} point
 * @returns {Promise<Cell | null>}
 */
export async function cellAt(bench, { x, y }) {
  const { scene, name, kind } = bench;
  if (actionOf(kind, "pick")) return (await scene.act(name, "pick", { x, y }, true)).cell?.map(Math.round) ?? null;
  const [[width, height], [columns, rows]] = [scene.document.size, gridOf(bench)];
  return [
    clamp(Math.floor((x / width) * columns), 0, columns - 1),
    clamp(Math.floor((y / height) * rows), 0, rows - 1),
  ];
}

/**
 * Whether a click on one cell was meant for the other.
 * @param {Bench} bench
 * @param {Cell} one
 * @param {Cell} other
 */
export function isNear(bench, one, other) {
  return Math.hypot(one[0] - other[0], one[1] - other[1]) <= REACH * Math.max(...gridOf(bench));
}

/**
 * A field's values at some cells, or nothing if they cannot be had just now.
 * @param {Bench} bench
 * @param {string} field
 * @param {Cell[]} cells
 * @returns {Promise<(number | null)[] | undefined>}
 */
export async function sample({ scene, name }, field, cells) {
  const path = `${layerPath(scene.id, name)}/fields/${field}/sample`;
  // A failure shows through the scene's socket, which fails with it.
  return (await call({ method: "POST", path, json: { cells } }).catch(() => null))?.values;
}

/** @param {Bench} bench */
export function gridOf({ scene, name }) {
  return gridOfLayer(scene.layer(name)) ?? [1, 1];
}

/**
 * Keeps markers on cells while the view changes.
 * @param {Bench} bench
 */
export function pinboard(bench) {
  const { scene, stage, name, kind } = bench;
  let shown = "";
  /** @type {ReturnType<typeof stage.mark> | undefined} */
  let sheet;
  const place = newest(async (/** @type {Pin[]} */ pins) => {
    const cells = pins.map(({ cell }) => cell);
    const points = await (cells.length > 0 && actionOf(kind, "locate") ? located(cells) : cells.map(flat));
    sheet?.remove();
    if (shown) sheet = stage.mark(pins.map((pin, index) => ({ ...pin, point: points[index] })));
  });
  const located = async (/** @type {Cell[]} */ cells) => {
    /** @type {{ points: ([number, number] | null)[] }} */
    const { points } = await scene.act(name, "locate", { cells }, true);
    return points.map((point) => point && { x: point[0], y: point[1] });
  };
  const flat = (/** @type {Cell} */ [column, row]) => {
    const [[width, height], [columns, rows]] = [scene.document.size, gridOf(bench)];
    return { x: ((column + 0.5) / columns) * width, y: ((row + 0.5) / rows) * height };
  };
  return {
    /** @type {(pins: Pin[]) => void} */
    show(pins) {
      const wanted = JSON.stringify([pins, scene.document.size, { ...scene.layer(name), status: null }]);
      // A failure is tried again with the next document.
      if (wanted !== shown) place(pins).catch(() => (shown &&= "failed"));
      shown = wanted;
    },
    /** The label of the marker that is at a point. */
    labelAt: (/** @type {Point} */ point) => sheet?.labelAt(point),
    close() {
      shown = "";
      sheet?.remove();
    },
  };
}
