// A line graph.

import { h } from "../ui/dom.js";

/**
 * @typedef {object} Plot
 * @property {{ colour: string, points: [x: number, y: number | null][] }[]} lines A null leaves a gap.
 * @property {[from: number, to: number]} span Along x.
 * @property {string} unit Of x.
 * @property {number[]} [include] Values that y must have room for.
 * @property {boolean} [hasHead] Whether each line ends in a dot.
 */

/** Room for the axes' labels, in CSS pixels. */
const MARGIN = { left: 52, right: 20, top: 8, bottom: 20 };

export class Graph {
  #plot;
  #request = 0;

  /**
   * @param {string} label
   * @param {() => Plot} plot
   */
  constructor(label, plot) {
    this.canvas = h("canvas", { class: "graph", role: "img", "aria-label": label });
    this.#plot = plot;
    new ResizeObserver(() => this.drawSoon()).observe(this.canvas);
  }

  drawSoon() {
    cancelAnimationFrame(this.#request);
    this.#request = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const { lines, span, unit, include = [], hasHead } = this.#plot();
    const values = lines.flatMap(({ points }) => points.flatMap(([, value]) => value ?? []));
    const levels = roundLevels([...values, ...include], 3);
    const [low, high] = [levels[0], levels[levels.length - 1]];
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const x = (/** @type {number} */ along) =>
      MARGIN.left + ((along - span[0]) / (span[1] - span[0])) * (right - MARGIN.left);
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
    const written = (/** @type {number} */ value) => String(Number(value.toPrecision(7)));
    for (const level of levels) {
      rule(written(level), [MARGIN.left - 8, y(level)], [MARGIN.left, Math.round(y(level)), right - MARGIN.left, 1]);
    }
    pen.textAlign = "center";
    for (const along of roundLevels(span, Math.max(width / 80, 2)).filter((at) => at >= span[0] && at <= span[1])) {
      rule(`${written(along)} ${unit}`, [x(along), bottom + 13], [x(along), MARGIN.top, 1, bottom - MARGIN.top]);
    }
    for (const { colour, points } of lines) {
      pen.beginPath();
      points.forEach(([along, value], index) => {
        if (value !== null) pen[points[index - 1]?.[1] === null ? "moveTo" : "lineTo"](x(along), y(value));
      });
      pen.strokeStyle = pen.fillStyle = colour;
      pen.stroke();
      const [along, value] = points.at(-1) ?? [0, null];
      pen.beginPath();
      if (hasHead && value !== null) pen.arc(x(along), y(value), 3, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

/**
 * The least of 1, 2, 5, 10 and so on that is at least `size`.
 * @param {number} size
 */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/**
 * Evenly spaced round numbers that enclose some values.
 * @param {number[]} values
 * @param {number} steps About the most that there should be between them.
 */
function roundLevels(values, steps) {
  let least = values.reduce((one, other) => Math.min(one, other), values[0] ?? 0);
  let most = values.reduce((one, other) => Math.max(one, other), least);
  if (most - least <= 1e-12 + 1e-9 * Math.abs(most))
    [least, most] = [least - 1 - Math.abs(least), most + 1 + Math.abs(most)];
  const step = roundStep((most - least) / steps);
  const first = Math.floor(least / step);
  return Array.from({ length: Math.ceil(most / step) - first + 1 }, (_, index) => (first + index) * step);
}
