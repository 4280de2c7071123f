// A ruler, with a graph of a field along it, and the scale bar.

import { pause } from "../client/newest.js";
import { same } from "../client/schema.js";
import { button, figure, h, setText } from "../ui/dom.js";
import { saveTable } from "../ui/files.js";
import { gridOf, sample } from "./cells.js";
import { fieldChoice } from "./field-choice.js";
import { Graph, roundStep } from "./graph.js";
import { straightened, within } from "./places.js";
import { drawingBoard } from "./plane.js";
import { remembered } from "./remembered.js";

/** @import { Layer } from "../client/api.js" */
/** @import { Cell } from "./cells.js" */
/** @import { Stroke } from "./plane.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

const COLOUR = "#ffc857";
const MOST_POINTS = 600;
/** Between readings, while the scene runs and while it is paused. */
const READING_MS = { running: 40, paused: 250 };
/** How near a press must be to take hold of an end, in CSS pixels. */
const REACH = 12;
/** The scale bar is at least this share of the grid's width. */
const SCALE_SHARE = 0.07;
/** The share of its range that the graph keeps from one reading to the next, so that it does not flicker. */
const STEADINESS = 0.98;

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function rulerTool(bench) {
  const { scene, name } = bench;
  const [board, store] = [drawingBoard(bench), remembered(bench, "ruler")];
  const layer = () => /** @type {Layer} */ (scene.layer(name));
  const unit = () => layer().unit ?? (layer().cell_size === 1 ? "cells" : "");
  /** @type {Cell[] | null} */
  let ends = null;
  /** @type {[number, number | null][]} */
  let points = [];
  let [range, grid, isReading, isOpen] = [[0, 0], gridOf(bench), false, false];
  const length = () => (ends ? Math.hypot(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]) : 0);

  const graph = new Graph("The field along the ruler", () => ({
    lines: [{ colour: COLOUR, points }],
    span: [0, points.at(-1)?.[0] || 1],
    unit: unit(),
    include: range,
  }));
  const choice = fieldChoice(bench, () => lay(ends));
  const reading = h("span", { class: "reading" });
  const save = () => saveTable(`${scene.id}-ruler.csv`, [[unit() || "distance", choice.field()], ...points]);
  const remover = button("Ruler", () => lay(null), {
    icon: "close",
    style: `color: ${COLOUR}`,
    "aria-label": "Remove ruler",
  });
  remover.append(reading);
  const legend = h(
    "div",
    { class: "buttons chips" },
    remover,
    button("CSV", save, { icon: "download", class: "bare" }),
  );
  const element = h("div", { class: "instrument", hidden: true }, graph.canvas, legend);

  const keepReading = async () => {
    for (isReading = true; ends; await pause(READING_MS[scene.document.running ? "running" : "paused"])) {
      const [[from, to], count, whole] = [
        ends,
        Math.min(Math.ceil(length()), MOST_POINTS) || 1,
        length() * layer().cell_size,
      ];
      const shares = Array.from({ length: count + 1 }, (_, index) => index / count);
      const cells = shares.map((share) => /** @type {Cell} */ (from.map((at, axis) => at + share * (to[axis] - at))));
      const values = document.hidden ? undefined : await sample(bench, choice.field(), cells);
      if (!values) continue;
      points = shares.map((share, index) => [share * whole, values[index]]);
      const known = values.filter((value) => value !== null);
      range = [Math.min(range[0] * STEADINESS, ...known), Math.max(range[1] * STEADINESS, ...known)];
      graph.drawSoon();
    }
    isReading = false;
  };
  /** @returns {Stroke[]} */
  const scaleBar = () => {
    const [[columns, rows], { cell_size }] = [gridOf(bench), layer()];
    const size = roundStep(SCALE_SHARE * columns * cell_size);
    const [right, row] = [0.97 * columns, 0.95 * rows];
    const left = right - size / cell_size;
    const cells = [left, right].map((column) => /** @type {Cell} */ ([column, row]));
    const text = `${figure(size)} ${unit()}`;
    return [
      { cells, as: "line", style: "scale" },
      { cells: [[(left + right) / 2, row]], as: "label", text },
    ];
  };
  const show = () => {
    const strokes = layer().visible && (ends || isOpen || layer().unit) ? scaleBar() : [];
    if (ends) {
      const [across, down] = [ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]];
      const text = `${figure(length() * layer().cell_size)} ${unit()}`;
      setText(reading, `${text} at ${((Math.atan2(-down, across) * 180) / Math.PI).toFixed(1)}°`);
      strokes.push({ cells: ends, as: "line", style: "ruler" }, { cells: ends, as: "handles", style: "ruler" });
      strokes.push({ cells: [[ends[0][0] + across / 2, ends[0][1] + down / 2]], as: "label", text });
    }
    board.show(strokes);
  };
  const lay = (/** @type {Cell[] | null} */ wanted) => {
    [ends, range] = [wanted && !same(wanted[0], wanted[1]) ? wanted : null, [0, 0]];
    element.hidden = !ends;
    store.write({ ends, field: choice.field() });
    if (ends && !isReading) keepReading();
    show();
  };

  /** The ruler before the press, and the end that stays where it is. @type {{ before: Cell[] | null, fixed: Cell, end: number } | null} */
  let held = null;
  const cancel = () => {
    if (held) lay(held.before);
    held = null;
  };
  const stored = store.read();
  if (stored) choice.choose(stored.field);
  if (stored) lay(stored.ends);
  return {
    hint: "Drag to measure a length and an angle, and to plot a field along the line. Drag an end to move it.",
    panel: h("div", { class: "measuring" }, choice.element),
    open: () => (isOpen = true),
    close: () => (isOpen = false),
    instrument: {
      element,
      show: () => {
        choice.show();
        const before = grid;
        grid = gridOf(bench);
        if (same(before, grid)) show();
        else lay(null);
      },
      end: () => {
        ends = null;
        board.close();
      },
    },
    press: (phase, point) => {
      const plane = board.plane();
      if (!plane) return;
      const cell = within(plane.cellAt(point), grid);
      if (phase === "down") {
        const end = ends?.findIndex((end) => board.gap(plane.pointOf(end), point) <= REACH) ?? -1;
        held = ends && end >= 0 ? { before: ends, fixed: ends[1 - end], end } : { before: ends, fixed: cell, end: 1 };
      } else if (held && !same(cell, held.fixed)) {
        lay([held.fixed, held.fixed].with(held.end, straightened(held.fixed, cell)));
      }
      if (phase === "up") held = null;
    },
    cancel,
    key: (key, down) => {
      if (down && key === "Escape") cancel();
      if (down && ["Delete", "Backspace"].includes(key)) lay(null);
    },
  };
}
