// The control for a value that may take one of several shapes, such as a number or a pair.

import { blank, hasShape, isTuple, withoutNull } from "../client/schema.js";
import { fill, h } from "../ui/dom.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { Maker } from "./choices.js" */
/** @import { Control, Wiring } from "./form.js" */

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @param {Maker} control Makes the control of one shape.
 * @returns {Control}
 */
export function shapes({ anyOf = [], "x-slider": range }, wiring, control) {
  const options = anyOf.flatMap(lengthsOf).map((shape) => ({ "x-slider": range, ...shape }));
  /** @type {any} */
  let current;
  const controls = options.map((option) => {
    const [key, ...others] = Object.keys(option.properties ?? {});
    if (!key || others.length > 0) return control(option, wiring);
    // An object with one key is named by it, so only its value needs a control.
    /** @type {Wiring["change"]} */
    const change = (value, passing) => wiring.change({ [key]: value }, passing);
    const { element, show } = control(withoutNull(option.properties?.[key] ?? {}), { ...wiring, change });
    return { element, show: (/** @type {Values} */ value) => show(value[key]) };
  });
  const reshape = () => {
    const option = options[picker.selectedIndex];
    const parts = [current].flat();
    const [first] = parts;
    const fresh = blank(option);
    if (typeof first !== "number") return wiring.change(fresh);
    if (isTuple(option)) return wiring.change(Array.from(fresh, (_, index) => parts[index] ?? first));
    return wiring.change(typeof fresh === "number" ? first : fresh);
  };
  const picker = h(
    "select",
    { class: "shape", "aria-label": `Shape of ${wiring.label.toLowerCase()}`, onchange: reshape },
    options.map((option) => h("option", {}, nameOf(option))),
  );
  const slot = h("div");
  const show = (/** @type {any} */ value) => {
    current = value;
    const index = options.findIndex((option) => hasShape(option, value));
    const { element, show } = controls[(picker.selectedIndex = Math.max(index, 0))];
    if (slot.firstChild !== element) fill(slot, element);
    if (index >= 0) show(value);
  };
  return { element: h("div", { class: "control shaped" }, slot, picker), show };
}

/**
 * A short list of numbers is a shape for each length that it may have.
 * @param {Schema} shape
 * @returns {Schema[]}
 */
function lengthsOf(shape) {
  const lengths = [2, 3, 4].filter(
    (length) => length >= (shape.minItems ?? Infinity) && length <= Number(shape.maxItems),
  );
  const isShort = isTuple({ ...shape, minItems: shape.maxItems }) && lengths.length > 1;
  return isShort ? lengths.map((length) => ({ ...shape, minItems: length, maxItems: length })) : [shape];
}

/** @param {Schema} shape */
function nameOf(shape) {
  if (shape.type !== "array") return Object.keys(shape.properties ?? {})[0] ?? "one";
  return (isTuple(shape) && ["pair", "three", "four"][Number(shape.maxItems) - 2]) || "list";
}
