// The control for values that the user names, such as the constants and the fields of equations.

import { explain } from "../client/api.js";
import { blank, withoutNull } from "../client/schema.js";
import { button, h, iconButton, keyedList, setMessage } from "../ui/dom.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { Control, Wiring } from "./form.js" */

/**
 * @param {Schema} given The schema of each value.
 * @param {Wiring} wiring
 * @param {(schema: Schema, wiring: Wiring) => Control} row Makes the labelled control of one value.
 * @returns {Control}
 */
export function named(given, { label, change, ...wiring }, row) {
  const item = withoutNull(given);
  /** @type {Values} */
  let current = {};
  const problem = h("p", { class: "problem", role: "alert" });
  /** @type {(name: string, value: unknown) => Promise<boolean>} */
  const edit = async (name, value) => {
    const failure = await Promise.resolve(change({ ...current, [name]: value })).then(() => "", explain);
    setMessage(problem, failure);
    return !failure;
  };

  /** @type {Map<string, [number, number]>} */
  const sliders = new Map();
  /** A slider keeps its range until a value comes that lies outside it. */
  const sliderOf = (/** @type {string} */ name, /** @type {unknown} */ value) => {
    const [least, most] = sliders.get(name) ?? [Infinity, -Infinity];
    const parts = [value].flat().filter((part) => typeof part === "number");
    if (parts.some((part) => part < least || part > most)) sliders.set(name, sliderAround(parts));
    return sliders.get(name);
  };
  const items = h("div", { class: "form" });
  /** @type {(entries: [string, unknown][]) => void} */
  const showItems = keyedList(
    items,
    ([name, value]) => `${name} ${sliderOf(name, value)}`,
    ([name, first]) => {
      const schema = { ...item, "x-slider": sliderOf(name, first) };
      const { element, show } = row(schema, {
        ...wiring,
        label: name,
        // An emptied box asks for the default, which here would remove the name.
        change: (value, passing) => change({ ...current, [name]: value ?? blank(item) }, passing),
      });
      const remove = iconButton("close", `Remove ${name}`, () => edit(name, null));
      return { element: h("div", { class: "entry" }, element, remove), show: ([, value]) => show(value) };
    },
  );

  const add = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const name = box.value.trim();
    if (Object.hasOwn(current, name)) setMessage(problem, `There is already one called ${name}.`);
    else if (name && (await edit(name, item.type === "number" ? 1 : blank(item)))) box.value = "";
  };
  const box = h("input", {
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "new name",
    "aria-label": `New name in ${label.toLowerCase()}`,
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && add(event),
  });
  const adder = button("Add", add, { icon: "plus", "aria-label": `Add to ${label.toLowerCase()}` });
  return {
    element: h("div", { class: "form named" }, items, h("div", { class: "control" }, box, adder), problem),
    isGroup: true,
    show: (value) => showItems(Object.entries((current = value ?? {}))),
  };
}

/**
 * From 0 to a round number that is at least twice the largest. Nothing else is known of their range.
 * @param {number[]} values
 * @returns {[number, number]}
 */
function sliderAround(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const twice = 2 * Math.max(-least, most) || 1;
  const decade = Number(`1e${Math.floor(Math.log10(twice))}`);
  const far = Number((Math.ceil(twice / decade) * decade).toPrecision(2));
  return [least >= 0 && most > 0 ? 0 : -far, most < 0 ? 0 : far];
}
