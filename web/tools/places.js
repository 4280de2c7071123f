// The geometry of an effect's place, in each of the forms that it may take.

import { clamp } from "../player/gestures.js";

/** @import { Cell } from "./cells.js" */

/**
 * @typedef {number | Cell | { cells: Cell[] } | { rect: number[] } | { circle: number[] } | { ellipse: number[] }
 *   | { line: number[], width?: number } | { polygon: Cell[] }} Shape
 * @typedef {Shape | Outside} Place
 * @typedef {{ outside: Place }} Outside
 * @typedef {"line" | "rect" | "ellipse" | "polygon"} Drawn The shapes that can be drawn.
 * @typedef {[columns: number, rows: number]} Grid
 */

/** The corners that an ellipse is outlined with. */
const ROUND = 48;

/**
 * @param {Place} at
 * @returns {at is Outside}
 */
export function isOutside(at) {
  return typeof at === "object" && "outside" in at;
}

/**
 * The shape that a place is the inside or the outside of, with an index as its cell.
 * @param {Place} at
 * @param {Grid} grid
 * @returns {Exclude<Shape, number>}
 */
export function shapeOf(at, grid) {
  if (typeof at === "number") return [at % grid[0], Math.floor(at / grid[0])];
  return isOutside(at) ? shapeOf(at.outside, grid) : at;
}

/**
 * The same side of another shape.
 * @param {Place} at
 * @param {Shape} shape
 * @returns {Place}
 */
export function withShape(at, shape) {
  return isOutside(at) ? { outside: withShape(at.outside, shape) } : shape;
}

/**
 * The cells by which a place is reshaped.
 * @param {Place} at
 * @param {Grid} grid
 * @returns {Cell[]}
 */
export function handles(at, grid) {
  const shape = shapeOf(at, grid);
  if (Array.isArray(shape) || "cells" in shape) return [];
  if ("polygon" in shape) return shape.polygon;
  if ("line" in shape) return [0, 2].map((first) => [shape.line[first], shape.line[first + 1]]);
  if ("circle" in shape) return [[shape.circle[0] + shape.circle[2], shape.circle[1]]];
  const [a, b, c, d] = "rect" in shape ? shape.rect : shape.ellipse;
  const [left, top, right, bottom] = "rect" in shape ? [a, b, a + c - 1, b + d - 1] : [a - c, b - d, a + c, b + d];
  return [left, right, right, left].map((column, index) => [column, index < 2 ? top : bottom]);
}

/**
 * The corners of a place's outline: two for a line, and one for a node or a list of them.
 * @param {Place} at
 * @param {Grid} grid
 * @returns {Cell[]}
 */
export function outline(at, grid) {
  const shape = shapeOf(at, grid);
  if (Array.isArray(shape)) return [shape];
  if ("cells" in shape) return [shape.cells[shape.cells.length >> 1] ?? [0, 0]];
  if (!("circle" in shape || "ellipse" in shape)) return handles(shape, grid);
  const [column, row, across, down = across] = "circle" in shape ? shape.circle : shape.ellipse;
  const angles = Array.from({ length: ROUND }, (_, index) => (2 * Math.PI * index) / ROUND);
  return angles.map((angle) => [column + across * Math.sin(angle), row - down * Math.cos(angle)]);
}

/**
 * The cell of the grid that stands for a place.
 * @param {Place} at
 * @param {Grid} grid
 * @returns {Cell}
 */
export function centre(at, grid) {
  const corners = outline(at, grid).map((corner) => within(corner, grid));
  if (isOutside(at)) return corners[0];
  const mean = (/** @type {number} */ axis) => corners.reduce((sum, cell) => sum + cell[axis], 0) / corners.length;
  return within([mean(0), mean(1)], grid);
}

/**
 * The nearest whole cell that is on the grid.
 * @param {Cell} cell
 * @param {Grid} grid
 * @returns {Cell}
 */
export function within([column, row], [columns, rows]) {
  return [clamp(Math.round(column), 0, columns - 1), clamp(Math.round(row), 0, rows - 1)];
}

/**
 * The nearest spot on a place's outline, or of its nodes if it has none.
 * @param {Place} at
 * @param {Cell} cell
 * @param {Grid} grid
 * @returns {Cell}
 */
export function nearestOn(at, cell, grid) {
  const shape = shapeOf(at, grid);
  const spots = "cells" in shape ? shape.cells : sides(at, grid).map((side) => nearestBetween(side, cell));
  const away = (/** @type {Cell} */ [column, row]) => Math.hypot(column - cell[0], row - cell[1]);
  return spots.reduce((best, spot) => (away(spot) < away(best) ? spot : best), spots[0] ?? [0, 0]);
}

/**
 * Whether a cell is part of a place that is an area.
 * @param {Place} at
 * @param {Cell} cell
 * @param {Grid} grid
 * @returns {boolean}
 */
export function covers(at, cell, grid) {
  if (isOutside(at)) return !covers(at.outside, cell, grid);
  const [[column, row], shape] = [cell, shapeOf(at, grid)];
  if ("line" in shape) {
    const [x, y] = nearestOn(shape, cell, grid);
    return Math.hypot(x - column, y - row) <= (shape.width ?? 1) / 2;
  }
  const crossed = sides(at, grid).filter(
    ([[x0, y0], [x1, y1]]) => y0 > row !== y1 > row && column < x0 + ((row - y0) / (y1 - y0)) * (x1 - x0),
  );
  return crossed.length % 2 === 1;
}

/**
 * A place moved by whole cells. Some of it may leave the grid, but not its {@link centre}.
 * @param {Place} at
 * @param {Cell} wanted
 * @param {Grid} grid
 * @returns {Place}
 */
export function shifted(at, wanted, grid) {
  const shape = shapeOf(at, grid);
  const anchors = "cells" in shape ? shape.cells : [centre(shape, grid)];
  const by = grid.map((side, axis) =>
    anchors.reduce((by, cell) => clamp(by, -cell[axis], side - 1 - cell[axis]), Math.round(wanted[axis])),
  );
  const moved = (/** @type {number[]} */ [column, row]) => /** @type {Cell} */ ([column + by[0], row + by[1]]);
  if (Array.isArray(shape)) return withShape(at, moved(shape));
  if ("cells" in shape) return withShape(at, { cells: shape.cells.map(moved) });
  if ("polygon" in shape) return withShape(at, { polygon: shape.polygon.map(moved) });
  if ("line" in shape) return withShape(at, { ...shape, line: handles(shape, grid).flatMap(moved) });
  const [[key, numbers]] = Object.entries(shape);
  return withShape(at, /** @type {Shape} */ ({ [key]: [...moved(numbers), ...numbers.slice(2)] }));
}

/**
 * A place with one of its {@link handles} taken to a cell.
 * @param {Place} at
 * @param {number} handle
 * @param {Cell} cell
 * @param {Grid} grid
 * @returns {Place}
 */
export function reshaped(at, handle, cell, grid) {
  const [shape, all] = [shapeOf(at, grid), handles(at, grid)];
  if ("polygon" in shape) return withShape(at, { polygon: all.with(handle, cell) });
  if ("line" in shape)
    return withShape(at, { ...shape, line: all.with(handle, straightened(all[1 - handle], cell)).flat() });
  if (!("circle" in shape))
    return withShape(at, between("rect" in shape ? "rect" : "ellipse", all[(handle + 2) % 4], cell));
  const [column, row] = shape.circle;
  return withShape(at, { circle: [column, row, Math.max(Math.round(Math.hypot(cell[0] - column, cell[1] - row)), 1)] });
}

/**
 * The shape that a drag from one cell to another draws.
 * @param {Exclude<Drawn, "polygon">} kind
 * @param {Cell} one
 * @param {Cell} other
 * @returns {Shape}
 */
export function between(kind, one, other) {
  if (kind === "line") return { line: [...one, ...straightened(one, other)] };
  const corner = one.map((start, axis) => Math.min(start, other[axis]));
  const spans = one.map((start, axis) => Math.abs(start - other[axis]));
  if (kind === "rect") return { rect: [...corner, ...spans.map((span) => span + 1)] };
  return {
    ellipse: [...corner.map((start, axis) => start + spans[axis] / 2), ...spans.map((span) => Math.max(span / 2, 1))],
  };
}

/**
 * The end of a line, put level or upright if it nearly is. No hand draws one that is exactly so.
 * @param {Cell} start
 * @param {Cell} end
 * @returns {Cell}
 */
export function straightened(start, end) {
  const [across, down] = [0, 1].map((axis) => Math.abs(end[axis] - start[axis]));
  const isSlight = (/** @type {number} */ part) => part < 0.035 * Math.max(across, down);
  return [isSlight(across) ? start[0] : end[0], isSlight(down) ? start[1] : end[1]];
}

/**
 * @param {Place} at
 * @param {Grid} grid
 */
function sides(at, grid) {
  return outline(at, grid).map((corner, index, all) => [corner, all[(index + 1) % all.length]]);
}

/**
 * @param {Cell[]} ends
 * @param {Cell} cell
 * @returns {Cell}
 */
function nearestBetween([[x0, y0], [x1, y1]], [column, row]) {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const share = clamp(((column - x0) * dx + (row - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return [x0 + share * dx, y0 + share * dy];
}
