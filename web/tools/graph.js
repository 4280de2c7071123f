// A line graph of the last few seconds of some values.

import { h } from "../ui/dom.js";

/** How much scene time is in view, and how much is held for saving. */
const VIEW_SECONDS = 5;
const KEPT_SECONDS = 60;
/** Room for the axes' labels, in CSS pixels. */
const MARGIN = { left: 52, right: 4, top: 8, bottom: 20 };

export class Graph {
  canvas = h("canvas", { role: "img", "aria-label": "Heights at the probes over time" });
  /** @type {{ seconds: number, values: (number | null)[] }[]} */
  rows = [];
  /** @type {string[]} */
  #colours = [];
  #request = 0;

  constructor() {
    new ResizeObserver(() => this.#drawSoon()).observe(this.canvas);
  }

  /** @param {string[]} colours One for each line. */
  restart(colours) {
    this.#colours = colours;
    this.rows = [];
    this.#drawSoon();
  }

  /**
   * @param {number[]} ticks
   * @param {(number | null)[][]} values A row for each tick.
   * @param {number} tickRate
   */
  add(ticks, values, tickRate) {
    ticks.forEach((tick, index) => {
      const seconds = tick / tickRate;
      // The scene has restarted.
      if (seconds < (this.rows.at(-1)?.seconds ?? 0)) this.rows = [];
      this.rows.push({ seconds, values: values[index] });
    });
    this.rows = this.#latest(KEPT_SECONDS);
    this.#drawSoon();
  }

  /** @param {number} span In seconds. */
  #latest(span) {
    const start = (this.rows.at(-1)?.seconds ?? 0) - span;
    return this.rows.slice(this.rows.findLastIndex(({ seconds }) => seconds < start) + 1);
  }

  #drawSoon() {
    cancelAnimationFrame(this.#request);
    this.#request = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const rows = this.#latest(VIEW_SECONDS);
    const start = rows[0]?.seconds ?? 0;
    const levels = roundLevels(rows.flatMap(({ values }) => values).filter((value) => value !== null));
    const [low, high] = [levels[0], levels[levels.length - 1]];
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const x = (/** @type {number} */ seconds) =>
      MARGIN.left + ((seconds - start) / VIEW_SECONDS) * (right - MARGIN.left);
    const y = (/** @type {number} */ value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);

    const { color, font, borderColor } = getComputedStyle(this.canvas);
    Object.assign(pen, { font, textAlign: "right", textBaseline: "middle", lineWidth: 1.5, lineJoin: "round" });
    /** @type {(label: string, at: [number, number], line: [number, number, number, number]) => void} */
    const rule = (label, at, line) => {
      pen.fillStyle = borderColor;
      pen.fillRect(...line);
      pen.fillStyle = color;
      pen.fillText(label, ...at);
    };
    for (const level of levels) {
      rule(
        String(Number(level.toPrecision(7))),
        [MARGIN.left - 8, y(level)],
        [MARGIN.left, Math.round(y(level)), right - MARGIN.left, 1],
      );
    }
    for (let second = Math.ceil(start); second <= start + VIEW_SECONDS; second++) {
      rule(`${second} s`, [x(second), bottom + 13], [x(second), MARGIN.top, 1, bottom - MARGIN.top]);
    }
    this.#colours.forEach((colour, line) => {
      pen.beginPath();
      for (const { seconds, values } of rows) if (values[line] !== null) pen.lineTo(x(seconds), y(values[line]));
      pen.strokeStyle = pen.fillStyle = colour;
      pen.stroke();
      const last = rows.at(-1);
      pen.beginPath();
      if (last?.values[line] != null) pen.arc(x(last.seconds), y(last.values[line]), 3, 0, 2 * Math.PI);
      pen.fill();
    });
  }
}

/**
 * A few evenly spaced round numbers that enclose some values.
 * @param {number[]} values
 */
function roundLevels(values) {
  let least = values.reduce((one, other) => Math.min(one, other), values[0] ?? 0);
  let most = values.reduce((one, other) => Math.max(one, other), least);
  if (most - least < 1e-9) [least, most] = [least - 1, most + 1];
  const power = 10 ** Math.floor(Math.log10((most - least) / 3));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 3 >= most - least) ?? 10);
  const first = Math.floor(least / step);
  return Array.from({ length: Math.ceil(most / step) - first + 1 }, (_, index) => (first + index) * step);
}
