// Probes: cells whose value is plotted for every tick.

import { same } from "../client/schema.js";
import { SceneSocket } from "../client/socket.js";
import { button, figure, fill, h, setText } from "../ui/dom.js";
import { saveTable } from "../ui/files.js";
import { toast } from "../ui/toast.js";
import { cellAt, gridOf, isNear, pinboard, sample } from "./cells.js";
import { fieldChoice } from "./field-choice.js";
import { Graph } from "./graph.js";
import { remembered } from "./remembered.js";

/** @import { Point } from "../player/gestures.js" */
/** @import { Cell } from "./cells.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/**
 * @typedef {{ cell: Cell, label: string }} Probe
 * @typedef {{ tick: number, values: Record<string, number | null> }} Row By the probes' labels.
 */

/**
 * One for each probe that there can be; told apart also with the common kinds of colour blindness.
 * @type {Record<string, string>}
 */
const COLOURS = { A: "#ffc857", B: "#6cc5ff", C: "#ff8a7a", D: "#8fe3b0", E: "#d6a8ff", F: "#f2f2f2" };
/** How much scene time is in view, and how much is held for saving. */
const VIEW_SECONDS = 5;
const KEPT_SECONDS = 60;

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function probesTool(bench) {
  const { scene, name } = bench;
  const store = remembered(bench, "probes");
  /** @type {Probe[]} */
  let probes = [];
  /** @type {Row[]} */
  let rows = [];
  /** @type {HTMLElement[]} */
  let readings = [];
  let grid = gridOf(bench);
  const board = pinboard(bench);
  const seconds = (/** @type {Row | undefined} */ row) => (row?.tick ?? 0) / scene.document.tick_rate;
  const latest = (/** @type {number} */ span) =>
    rows.slice(rows.findLastIndex((row) => seconds(row) < seconds(rows.at(-1)) - span) + 1);
  const graph = new Graph("Values at the probes over time", () => {
    const shown = latest(VIEW_SECONDS);
    const lines = probes.map(({ label }) => ({
      colour: COLOURS[label],
      points: shown.map((row) => /** @type {[number, number | null]} */ ([seconds(row), row.values[label] ?? null])),
    }));
    return { lines, span: [seconds(shown[0]), seconds(shown[0]) + VIEW_SECONDS], unit: "s", hasHead: true };
  });
  const legend = h("div", { class: "buttons chips" });
  const element = h("div", { class: "instrument", hidden: true }, graph.canvas, legend);
  const choice = fieldChoice(bench, () => {
    rows = [];
    use(probes);
  });

  /** @type {(tick: number, values: (number | null)[]) => void} */
  const record = (tick, values) => {
    const last = rows.at(-1)?.tick ?? 0;
    // An earlier tick means that the scene has restarted, and the same one that it was changed while paused.
    if (tick <= last) rows = tick < last ? [] : rows.slice(0, -1);
    rows.push({ tick, values: Object.fromEntries(probes.map(({ label }, index) => [label, values[index]])) });
  };
  const showReadings = () => {
    rows = latest(KEPT_SECONDS);
    graph.drawSoon();
    probes.forEach(({ label }, index) => {
      const value = rows.at(-1)?.values[label];
      setText(readings[index], value === undefined ? "" : value === null ? "no data" : figure(value));
    });
  };
  const socket = new SceneSocket(scene.id, {
    stream: () => ({ layer: name, field: choice.field(), cells: probes.map(({ cell }) => cell.join()).join(";") }),
    text: ({ type, ticks, values }) => {
      if (type !== "samples") return;
      ticks.forEach((/** @type {number} */ tick, /** @type {number} */ index) => record(tick, values[index]));
      showReadings();
    },
  });
  /** No tick brings news of what is done to a paused scene. */
  const readAgain = async () => {
    const [asked, last] = [probes, rows.at(-1)];
    const cells = asked.map(({ cell }) => cell);
    const values = await sample(bench, choice.field(), cells);
    if (!values || !last || asked !== probes || last !== rows.at(-1) || last.tick !== scene.document.status.tick)
      return;
    record(last.tick, values);
    showReadings();
  };

  const save = () => {
    const titles = ["seconds", ...probes.map(({ label, cell }) => `${label}: ${choice.field()} at ${cell.join(" ")}`)];
    const lines = rows.map((row) => [seconds(row), ...probes.map(({ label }) => row.values[label])]);
    saveTable(`${scene.id}-probes.csv`, [titles, ...lines]);
  };
  const chip = (/** @type {Probe} */ probe, /** @type {number} */ index) => {
    const { cell, label } = probe;
    const remove = () => use(probes.filter((other) => other !== probe));
    const attributes = { icon: "close", style: `color: ${COLOURS[label]}`, "aria-label": `Remove probe ${label}` };
    const element = button(`${label} (${cell.join(", ")})`, remove, attributes);
    element.append(readings[index]);
    return element;
  };
  const show = (shown = probes) => board.show(shown.map((probe) => ({ ...probe, colour: COLOURS[probe.label] })));
  const use = (/** @type {Probe[]} */ wanted) => {
    const gone = probes.filter((probe) => !wanted.includes(probe));
    for (const { label } of gone) rows.forEach(({ values }) => delete values[label]);
    [probes, readings] = [wanted, wanted.map(() => h("span", { class: "reading" }))];
    element.hidden = probes.length === 0;
    fill(legend, probes.map(chip), button("CSV", save, { icon: "download", class: "bare" }));
    if (probes.length > 0) socket.open();
    else [rows] = [[], socket.close()];
    if (probes.length + gone.length > 0) store.write({ probes, field: choice.field() });
    showReadings();
    show();
  };

  /** The probe that the press is on, if any. @type {Promise<Probe | undefined> | null} */
  let held = null;
  const grab = async (/** @type {Point} */ point) => {
    const marked = probes.find(({ label }) => label === board.labelAt(point));
    const cell = marked ? null : await cellAt(bench, point);
    return marked ?? probes.find((probe) => cell && isNear(bench, probe.cell, cell));
  };
  let [from, hasMoved] = [{ x: 0, y: 0 }, false];
  const release = async (
    /** @type {Promise<Probe | undefined>} */ grabbed,
    /** @type {Point} */ point,
    isDrag = hasMoved,
  ) => {
    const [probe, cell] = [await grabbed, await cellAt(bench, point)];
    const label = Object.keys(COLOURS).find((label) => probes.every((other) => other.label !== label));
    if (!cell || (probe && !isDrag) || probes.some((other) => same(other.cell, cell))) return show();
    if (probe) use(probes.map((other) => (other === probe ? { ...probe, cell } : other)));
    else if (label) use([...probes, { cell, label }]);
    else toast("There can be six probes. Drag one here, or remove one first.");
  };

  const stored = store.read();
  if (stored) choice.choose(stored.field);
  if (stored) use(stored.probes);
  return {
    hint: "Click to plot the value at a place over time, and drag a probe to move it. The graph runs on with other tools.",
    panel: choice.element,
    instrument: {
      element,
      show: () => {
        choice.show();
        const before = grid;
        grid = gridOf(bench);
        if (!same(before, grid)) use([]);
        else if (!held) show();
        if (!scene.document.running && probes.length > 0) readAgain();
      },
      end: () => use([]),
    },
    press: async (phase, point) => {
      if (phase === "down") [held, from, hasMoved] = [grab(point), point, false];
      hasMoved ||= Math.hypot(point.x - from.x, point.y - from.y) > scene.document.size[0] / 200;
      const grabbed = held;
      if (phase === "up") held = null;
      if (!grabbed || phase === "down") return;
      if (phase === "up") return release(grabbed, point);
      const probe = await grabbed;
      const cell = probe && hasMoved && (await cellAt(bench, point));
      if (cell && held) show(probes.map((other) => (other === probe ? { ...probe, cell } : other)));
    },
    cancel: () => {
      held = null;
      show();
    },
  };
}
