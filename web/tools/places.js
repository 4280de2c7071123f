// The geometry of an effect's place, in each of the forms that it may take.

import { clamp } from "../player/gestures.js";

/** @import { Cell } from "./cells.js" */

/**
 * @typedef {number | Cell | { cells: Cell[] } | { rect: number[] } | { circle: number[] }} Place
 * @typedef {[columns: number, rows: number]} Grid
 */

/**
 * The cell that stands for a place.
 * @param {Place} at
 * @param {Grid} grid
 * @returns {Cell}
 */
export function centre(at, [columns]) {
  if (typeof at === "number") return [at % columns, Math.floor(at / columns)];
  if (Array.isArray(at)) return at;
  if ("cells" in at) return at.cells[at.cells.length >> 1] ?? [0, 0];
  if ("circle" in at) return [Math.round(at.circle[0]), Math.round(at.circle[1])];
  return [at.rect[0] + ((at.rect[2] - 1) >> 1), at.rect[1] + ((at.rect[3] - 1) >> 1)];
}

/**
 * Whether a cell is part of a place that is an area.
 * @param {Place} at
 * @param {Cell} cell
 */
export function covers(at, [column, row]) {
  if (typeof at === "number" || Array.isArray(at)) return false;
  if ("cells" in at) return at.cells.some((cell) => cell[0] === column && cell[1] === row);
  if ("circle" in at) return Math.hypot(column - at.circle[0], row - at.circle[1]) <= at.circle[2];
  const [left, top, columns, rows] = at.rect;
  return column >= left && column < left + columns && row >= top && row < top + rows;
}

/**
 * A place moved by some cells, as far as the grid allows.
 * @param {Place} at
 * @param {Cell} by
 * @param {Grid} grid
 * @returns {Place}
 */
export function shifted(at, by, grid) {
  /** @type {(corner: number[], extent?: number[]) => Cell} */
  const moved = (corner, extent = [1, 1]) => {
    const [column, row] = grid.map((side, axis) => clamp(corner[axis] + by[axis], 0, Math.max(side - extent[axis], 0)));
    return [column, row];
  };
  if (typeof at === "number" || Array.isArray(at)) return moved(centre(at, grid));
  if ("cells" in at) return { cells: at.cells.map((cell) => moved(cell)) };
  if ("circle" in at) return { circle: [...moved(at.circle), at.circle[2]] };
  return { rect: [...moved(at.rect, at.rect.slice(2)), ...at.rect.slice(2)] };
}

/**
 * @param {Cell} one
 * @param {Cell} other
 * @returns {Place}
 */
export function boxBetween(one, other) {
  const corner = one.map((start, axis) => Math.min(start, other[axis]));
  return { rect: [...corner, ...one.map((start, axis) => Math.abs(start - other[axis]) + 1)] };
}
