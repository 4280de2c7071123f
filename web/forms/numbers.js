// Controls for a number and for a few numbers that belong together.

import { itemSchema } from "../client/schema.js";
import { h } from "../ui/dom.js";
import { textBox } from "./choices.js";

/** @import { Schema } from "../client/schema.js" */
/** @import { Control, Wiring } from "./form.js" */

/** A slider has at least this many stops, and fewer than ten times as many. */
const STOPS = 100;
/** With no `x-slider`, a slider reaches this many times the default, unless the legal range is not much wider. */
const REACH = 4;

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
export function number(schema, { label, change }) {
  const box = numberBox(schema, label, () => change(box.input.value === "" ? null : box.input.valueAsNumber));
  const range = sliderRange(schema);
  if (!range) return { element: h("div", { class: "control" }, box.input), show: box.show };

  const paint = () => slider.style.setProperty("--filled", String((slider.valueAsNumber - min) / (max - min)));
  let sliding = false;
  const slide = (/** @type {boolean} */ passing) => {
    sliding = passing;
    box.show(slider.valueAsNumber);
    paint();
    change(slider.valueAsNumber, passing);
  };
  const [min, max, step] = range;
  const slider = h("input", {
    type: "range",
    min,
    max,
    step,
    "aria-label": label,
    oninput: () => slide(true),
    onchange: () => slide(false),
    // A drag that ends where it began fires no change.
    onpointerup: () => setTimeout(() => sliding && slide(false)),
  });
  const show = (/** @type {number | null} */ value) => {
    box.show(value);
    slider.value = String(value ?? 0);
    slider.classList.toggle("unset", value === null);
    paint();
  };
  return { element: h("div", { class: "control" }, slider, box.input), show };
}

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
export function numbers(schema, { label, change }) {
  const commit = () => {
    const given = boxes.map(({ input }) => input.valueAsNumber);
    if (given.every(Number.isNaN)) change(null);
    else if (!given.some(Number.isNaN)) change(given);
  };
  const boxes = Array.from({ length: schema.maxItems ?? 0 }, (_, index) =>
    numberBox(itemSchema(schema, index), `${label} ${index + 1}`, commit),
  );
  const inputs = boxes.map(({ input }) => input);
  return {
    element: h("div", { class: "control" }, inputs),
    show: (values) => boxes.forEach((box, index) => box.show(values?.[index] ?? null)),
  };
}

/**
 * @param {Schema} schema
 * @param {string} label
 * @param {() => void} commit
 */
function numberBox(schema, label, commit) {
  const step = schema.type === "integer" ? 1 : "any";
  const { input, show } = textBox({ type: "number", step, placeholder: "auto", "aria-label": label }, commit);
  // Six figures hide the noise in a value that a script has computed.
  const rounded = (/** @type {number} */ value) => (Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  return { input, show: (/** @type {number | null} */ value) => show(value === null ? "" : String(rounded(value))) };
}

/**
 * @param {Schema} schema
 * @returns {[number, number, number] | null} Least, most and step; null if no range is known to be useful.
 */
function sliderRange(schema) {
  const { minimum, exclusiveMinimum, maximum = Infinity } = schema;
  const least = minimum ?? exclusiveMinimum ?? -Infinity;
  const reach = REACH * Math.abs(schema.default ?? 0);
  const guess =
    maximum - least <= Math.max(REACH * reach, 1)
      ? [least, maximum]
      : [Math.max(least, -reach), Math.min(maximum, reach)];
  const [from, to] = schema["x-slider"] ?? guess;
  if (!(to > from)) return null;
  const fine = Number(`1e${Math.floor(Math.log10((to - from) / STOPS))}`);
  const step = schema.type === "integer" ? Math.max(fine, 1) : fine;
  // Stops are counted from the start, so it has to be a round number too.
  const start = Math.ceil(from / step - 1e-9) + (from === exclusiveMinimum ? 1 : 0);
  return [Number((start * step).toPrecision(12)), to, step];
}
