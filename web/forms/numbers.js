// Controls for a number and for a few numbers that belong together.

import { Refusal } from "../client/api.js";
import { itemSchema } from "../client/schema.js";
import { h } from "../ui/dom.js";
import { textBox } from "./choices.js";
import { slider } from "./slider.js";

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
  const range = sliderRange(schema);
  const box = numberBox(schema, label, range?.[2] ?? 1, () => change(box.read()));
  if (!range) return { element: h("div", { class: "control" }, box.input), show: box.show };
  const bar = slider(range, label, (value, passing) => {
    box.show(value);
    change(value, passing);
  });
  const show = (/** @type {number | null} */ value) => [box, bar].forEach((part) => part.show(value));
  return { element: h("div", { class: "control" }, bar.element, box.input), show };
}

/**
 * They are sent together, on Enter or when the focus leaves them all.
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
export function numbers(schema, wiring) {
  if (schema["x-slider"] && schema.default === undefined) return sliders(schema, wiring);
  const { label, change } = wiring;
  let isEdited = false;
  const commit = () => {
    if (!isEdited) return;
    isEdited = false;
    const given = boxes.map((box) => box.read());
    if (given.every((value) => value === null)) return change(null);
    const gap = given.includes(null) ? new Refusal(`Fill in all ${given.length} boxes, or empty them all.`) : null;
    return change(given.find((value) => value instanceof Refusal) ?? gap ?? given);
  };
  const boxes = Array.from({ length: schema.maxItems ?? 0 }, (_, index) =>
    numberBox(itemSchema(schema, index), `${label} ${index + 1}`, 1, () => {}),
  );
  const inputs = boxes.map(({ input }) => input);
  const listeners = {
    oninput: () => (isEdited = true),
    // By now the box has let go of its text, which a refusal can then replace.
    onkeyup: (/** @type {KeyboardEvent} */ { key }) => ["Enter", "ArrowUp", "ArrowDown"].includes(key) && commit(),
    onfocusout: (/** @type {FocusEvent} */ event) => inputs.some((input) => input === event.relatedTarget) || commit(),
  };
  return {
    element: h("div", { class: "control", ...listeners }, inputs),
    show: (values) => isEdited || boxes.forEach((box, index) => box.show(values?.[index] ?? null)),
  };
}

/**
 * A slider for each, where a value is as well given once for all.
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
function sliders(schema, { label, change }) {
  /** @type {number[]} */
  let current = [];
  const parts = Array.from({ length: schema.maxItems ?? 0 }, (_, index) => {
    /** @type {Wiring["change"]} */
    const changeOne = (value, passing) => {
      if (typeof value !== "number") return change(value);
      return change((current = current.map((old, place) => (place === index ? value : old))), passing);
    };
    const each = { ...itemSchema(schema, index), "x-slider": schema["x-slider"] };
    return number(each, { label: `${label} ${index + 1}`, change: changeOne });
  });
  const show = (/** @type {number[]} */ values) =>
    (current = values).forEach((value, index) => parts[index].show(value));
  return { element: h("div", { class: "form" }, ...parts.map(({ element }) => element)), show };
}

/**
 * A text box, since a browser's own box for numbers drops a comma and takes a typo for nothing.
 * @param {Schema} schema
 * @param {string} label
 * @param {number} step Of the up and down keys.
 * @param {() => void} commit
 */
function numberBox({ minimum, exclusiveMinimum }, label, step, commit) {
  // A phone's decimal keys have no minus.
  const inputmode = (minimum ?? exclusiveMinimum ?? -1) >= 0 && "decimal";
  const attributes = { type: "text", role: "spinbutton", inputmode, placeholder: "auto", "aria-label": label };
  const { input, show } = textBox(attributes, commit);
  // Six figures hide the noise in a value that a script has computed.
  const rounded = (/** @type {number} */ value) => (Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  input.addEventListener("keydown", (event) => {
    const [sign, value] = [{ ArrowUp: 1, ArrowDown: -1 }[event.key], parse(input.value) ?? 0];
    if (!sign || typeof value !== "number") return;
    event.preventDefault();
    input.value = String(rounded(value + sign * step));
    ["input", "change"].forEach((name) => input.dispatchEvent(new Event(name, { bubbles: true })));
  });
  return {
    input,
    read: () => parse(input.value),
    show: (/** @type {number | null} */ value) => show(value === null ? "" : String(rounded(value))),
  };
}

/**
 * A number with a decimal point or comma, or null for none.
 * @param {string} typed
 */
function parse(typed) {
  const text = typed.trim().replace("−", "-");
  if (text === "") return null;
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return new Refusal(`Is that ${text.replace(",", "")} or ${text.replace(",", ".")}? Type one of those.`);
  }
  const value = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : NaN;
  return Number.isFinite(value) ? value : new Refusal(`“${text}” is not a number.`);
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
