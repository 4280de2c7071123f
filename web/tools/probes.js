// Probes: cells whose value is plotted for every tick.

import { same } from "../client/schema.js";
import { SceneSocket } from "../client/socket.js";
import { button, figure, fill, h, setText } from "../ui/dom.js";
import { saveFile } from "../ui/files.js";
import { cellAt, gridOf, isNear, pinboard } from "./cells.js";
import { fieldChoice } from "./field-choice.js";
import { Graph } from "./graph.js";

/** @import { Cell } from "./cells.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** One for each probe that there can be; told apart also with the common kinds of colour blindness. */
const COLOURS = ["#ffc857", "#6cc5ff", "#ff8a7a", "#8fe3b0", "#d6a8ff", "#f2f2f2"];

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function probesTool(bench) {
  const { scene, name } = bench;
  /** @type {{ cell: Cell, label: string, colour: string, reading: HTMLElement }[]} */
  let probes = [];
  let grid = gridOf(bench);
  const board = pinboard(bench);
  const graph = new Graph();
  const legend = h("div", { class: "buttons chips" });
  const element = h("div", { class: "probes", hidden: true }, graph.canvas, legend);
  const choice = fieldChoice(bench, () => use(probes));
  const socket = new SceneSocket(scene.id, {
    stream: () => ({ layer: name, field: choice.field(), cells: probes.map(({ cell }) => cell.join()).join(";") }),
    text: ({ type, ticks, values }) => {
      if (type !== "samples") return;
      graph.add(ticks, values, scene.document.tick_rate);
      probes.forEach(({ reading }, index) => {
        const value = values.at(-1)?.[index];
        setText(reading, value == null ? "no data" : figure(value));
      });
    },
  });

  const save = () => {
    const titles = ["seconds", ...probes.map(({ cell }) => `${choice.field()} at ${cell.join(" ")}`)];
    const lines = [titles, ...graph.rows.map(({ seconds, values }) => [seconds, ...values])].map((line) => line.join());
    saveFile(`${scene.id}-probes.csv`, new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));
  };
  const chip = (/** @type {(typeof probes)[0]} */ probe) => {
    const { cell, label, colour, reading } = probe;
    const remove = () => use(probes.filter((other) => other !== probe));
    const attributes = { icon: "close", style: `color: ${colour}`, "aria-label": `Remove probe ${label}` };
    const element = button(`${label} (${cell.join(", ")})`, remove, attributes);
    element.append(reading);
    return element;
  };
  const show = () => board.show(probes.map(({ cell, label, colour }) => ({ cell, label, colour })));
  const use = (/** @type {typeof probes} */ wanted) => {
    probes = wanted;
    element.hidden = probes.length === 0;
    fill(legend, probes.map(chip), button("CSV", save, { icon: "download", class: "bare" }));
    graph.restart(probes.map(({ colour }) => colour));
    if (probes.length > 0) socket.open();
    else socket.close();
    show();
  };

  return {
    hint: "Click to plot the value at a place over time. Click a probe to take it away. The graph runs on with other tools.",
    panel: choice.element,
    instrument: {
      element,
      show: () => {
        choice.show();
        const before = grid;
        grid = gridOf(bench);
        if (same(before, grid)) show();
        else use([]);
      },
      end: () => use([]),
    },
    press: async (phase, point) => {
      if (phase !== "down") return;
      const marked = probes.find(({ label }) => label === board.labelAt(point));
      const cell = marked?.cell ?? (await cellAt(bench, point));
      if (!cell) return;
      const others = probes.filter((probe) => !isNear(bench, probe.cell, cell));
      if (others.length < probes.length) return use(others);
      // With all colours taken, the oldest probe makes way.
      const kept = probes.slice(1 - COLOURS.length);
      const free = COLOURS.findIndex((colour) => !kept.some((probe) => probe.colour === colour));
      use([...kept, { cell, label: "ABCDEF"[free], colour: COLOURS[free], reading: h("span", { class: "reading" }) }]);
    },
  };
}
