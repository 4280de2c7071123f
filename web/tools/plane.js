// Where a layer's rest plane lies in the picture, worked out here so that a drag need not ask, and drawing on it.

import { newest } from "../client/newest.js";
import { gridOf } from "./cells.js";

/** @import { Point } from "../player/gestures.js" */
/** @import { Cell } from "./cells.js" */
/** @import { Bench } from "./toolbox.js" */

/**
 * @typedef {object} Plane It goes on beyond the grid, and its cells have fractions.
 * @property {(cell: Cell) => Point} pointOf
 * @property {(point: Point) => Cell} cellAt
 *
 * @typedef {object} Stroke
 * @property {Cell[]} cells
 * @property {"line" | "loop" | "handles" | "label"} as
 * @property {string} [style] A class.
 * @property {string} [text]
 */

/** The parameters that move the plane. */
const LOOKS = ["view", "camera", "grid"];

/**
 * A sheet over the picture, on which strokes stay on their cells while the view changes.
 * @param {Bench} bench
 */
export function drawingBoard(bench) {
  const { scene, stage, name } = bench;
  const sheet = svg("svg", { class: "drawing", "aria-hidden": "true" });
  /** @type {Plane | undefined} */
  let plane;
  /** @type {Stroke[]} */
  let strokes = [];
  let looks = "";

  const measure = newest(async () => {
    const [right, bottom] = gridOf(bench).map((side) => side - 0.5);
    const cells = [-0.5, bottom].flatMap((row) => [-0.5, right].map((column) => [column, row]));
    const { points } = await scene.act(name, "locate", { cells, flat: true }, true);
    plane = points.includes(null) ? undefined : planeThrough(points, gridOf(bench));
    sheet.toggleAttribute("data-ready", plane !== undefined);
    paint();
  });
  const paint = () => {
    const [width, height] = scene.document.size;
    const place = (/** @type {Cell} */ cell) => {
      const { x, y } = /** @type {Plane} */ (plane).pointOf(cell);
      return [`${(100 * x) / width}%`, `${(100 * y) / height}%`];
    };
    sheet.replaceChildren(...(plane ? strokes : []).flatMap((stroke) => elementsOf(stroke, stroke.cells.map(place))));
  };
  return {
    /** Undefined until the server has said where it is. */
    plane: () => plane,
    /** How far apart two places are on the screen, in CSS pixels. @type {(one: Point, other: Point) => number} */
    gap: (one, other) =>
      (Math.hypot(one.x - other.x, one.y - other.y) * stage.picture.element.clientWidth) / scene.document.size[0],
    /** @param {Stroke[]} wanted */
    show(wanted) {
      strokes = wanted;
      const now = JSON.stringify([scene.document.size, LOOKS.map((key) => scene.layer(name)?.[key])]);
      // A failure is tried again with the next document.
      if (now !== looks) measure().catch(() => (looks = ""));
      looks = now;
      if (!sheet.parentNode) stage.picture.element.append(sheet);
      paint();
    },
    close: () => sheet.remove(),
  };
}

/**
 * @param {Stroke} stroke
 * @param {string[][]} places Of its cells.
 */
function elementsOf({ as, style = "", text }, places) {
  if (as === "handles") return places.map(([cx, cy]) => svg("circle", { cx, cy, class: `handle ${style}` }));
  if (as === "label") return places.map(([x, y]) => svg("text", { x, y, dy: "-10", class: style }, text));
  const ends = as === "loop" ? [...places.slice(1), places[0]] : places.slice(1);
  const group = svg("g", { class: style });
  group.append(...ends.map(([x2, y2], index) => svg("line", { x1: places[index][0], y1: places[index][1], x2, y2 })));
  return [group];
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {string} [text]
 */
function svg(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

/**
 * The perspective that puts a grid's outer corners at these points, given in reading order.
 * @param {[number, number][]} corners
 * @param {number[]} grid
 * @returns {Plane}
 */
function planeThrough(corners, [columns, rows]) {
  // Weighted so that the first and the last add up to the other two, as a rectangle's do, they give the matrix.
  const [first, right, below, last] = corners.map((corner) => [...corner, 1]);
  const [a, b, c] = solve([right, below, first], last);
  const origin = first.map((part) => -c * part);
  const matrix = [right, below].map((corner, axis) => corner.map((part, at) => [a, b][axis] * part - origin[at]));
  return {
    pointOf([column, row]) {
      const [u, v] = [(column + 0.5) / columns, (row + 0.5) / rows];
      const [x, y, w] = origin.map((part, at) => part + u * matrix[0][at] + v * matrix[1][at]);
      return { x: x / w, y: y / w };
    },
    cellAt({ x, y }) {
      const [u, v, w] = solve([...matrix, origin], [x, y, 1]);
      // Above the horizon, it is far away.
      return [(u / Math.max(w, 1e-3)) * columns - 0.5, (v / Math.max(w, 1e-3)) * rows - 0.5];
    },
  };
}

/**
 * How much of each of three vectors makes up a fourth.
 * @param {number[][]} vectors
 * @param {number[]} sum
 */
function solve(vectors, sum) {
  const volume = (/** @type {number[][]} */ [a, b, c]) =>
    a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
  return vectors.map((_, index) => volume(vectors.with(index, sum)) / volume(vectors));
}
