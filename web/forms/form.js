// Builds a form from a schema: a row per key, nested as deeply as the schema is.

import { Cancelled, explain, Refusal } from "../client/api.js";
import { newest } from "../client/newest.js";
import { blank, inMode, isTuple, itemSchema, modeKey, same, withKey, withoutNull } from "../client/schema.js";
import { button, fill, h, iconButton, keyedList, setMessage, titled } from "../ui/dom.js";
import { channels } from "./channels.js";
import { choice, json, toggle, toggleOrAuto } from "./choices.js";
import { colours } from "./colours.js";
import { named } from "./named.js";
import { number, numbers } from "./numbers.js";
import { shapes } from "./shapes.js";
import { string } from "./strings.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { Maker } from "./choices.js" */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(value: any) => void} show
 * @property {boolean} [isGroup]
 * @property {(refusal: Refusal | null) => void} [mark] Hears how its last change fared.
 *
 * @typedef {object} Wiring
 * @property {string} label
 * @property {(value: any, passing?: boolean) => unknown} change Null asks for the default. `passing` is true for the
 *   values on the way through a drag. It may return a promise, whose failure is shown at the control. So is a
 *   {@link Refusal} that the control gives in place of a value.
 * @property {() => string[]} [layers] The names that a reference to a layer may take.
 * @property {() => string[]} [fields] Those that a reference to a field may take.
 *
 * @typedef {object} FormOptions
 * @property {(key: string, value: any, passing?: boolean) => unknown} change
 * @property {() => string[]} [layers]
 * @property {() => string[]} [fields]
 * @property {string[]} [omit] Keys that get no control.
 */

/**
 * A form that shows an object and reports changes to its keys. It changes nothing itself.
 * @param {Schema} schema
 * @param {FormOptions} options
 * @returns {Control}
 */
export function form(schema, { change, layers, fields, omit = [] }) {
  const element = h("div", { class: "form" });
  const mode = modeKey(schema);
  /** @type {(rows: { id: string, key: string, property: Schema, value: unknown }[]) => void} */
  const showRows = keyedList(
    element,
    ({ id }) => id,
    ({ key, property }) => {
      const wiring = { label: titled(key), layers, fields };
      const { element, show } = row(property, { ...wiring, change: (value, passing) => change(key, value, passing) });
      return { element, show: ({ value }) => show(value) };
    },
  );
  const show = (/** @type {Values | null} */ values) => {
    const shown = Object.entries(inMode(schema, values ?? {}).properties).filter(([key]) => !omit.includes(key));
    // The same key may mean something else in another mode, and then needs a new control.
    const idOf = (/** @type {string} */ key) => (mode && key !== mode ? `${values?.[mode]} ${key}` : key);
    showRows(shown.map(([key, property]) => ({ id: idOf(key), key, property, value: values?.[key] })));
  };
  return { element, show };
}

/**
 * A form that holds its own values, such as the arguments of an action. They are only those that the user has set,
 * and those that are required.
 * @param {Schema} schema
 * @param {Partial<FormOptions> & { values?: Values }} [options]
 */
export function draft(schema, { values: initial, change, ...options } = {}) {
  let values = { ...initial };
  const first = (/** @type {Schema} */ property) =>
    property.format === "field" ? options.fields?.()[0] : blank(property);
  const complete = () => {
    const { properties, required } = inMode(schema, values);
    for (const key of required) if (!options.omit?.includes(key)) values[key] ??= first(properties[key]);
    show(values);
  };
  const { element, show } = form(schema, {
    ...options,
    change: (key, value) => {
      values = withKey(schema, values, key, value);
      complete();
      return change?.(key, value);
    },
  });
  complete();
  return { element, values: () => values };
}

/**
 * A labelled control, which sends one change at a time and holds still under the user's hand.
 * @param {Schema} given
 * @param {Wiring} wiring
 * @returns {Control}
 */
function row(given, wiring) {
  const schema = withoutNull(given);
  const problem = h("p", { class: "problem", role: "alert" });
  /** @type {unknown} */
  let current;
  let held = false;
  let changes = 0;
  const send = newest((/** @type {unknown} */ value, /** @type {boolean} */ passing) =>
    value instanceof Refusal ? Promise.reject(value) : wiring.change(value, passing),
  );
  /** @type {Wiring["change"]} */
  const change = async (value, passing = false) => {
    const mine = ++changes;
    held = true;
    element.ariaBusy = passing ? null : "true";
    const failure = await send(value, passing).then(
      () => null,
      (error) => (error instanceof Refusal ? error : new Refusal(explain(error))),
    );
    // The mark shows where a mistake is, so the words need not.
    const words = inner.mark ? failure?.message.replace(/^.*? at column \d+: /, "") : failure?.message;
    setMessage(problem, failure instanceof Cancelled ? "" : words);
    if (passing || mine !== changes) return;
    element.ariaBusy = null;
    inner.mark?.(failure);
    held = false;
    render();
  };
  // A group's own rows do the holding, and show the failures.
  const inner = control(schema, {
    ...wiring,
    change: (...given) => (inner.isGroup ? wiring.change : change)(...given),
  });
  const reset = iconButton("reset", `Reset ${wiring.label.toLowerCase()}`, () => change(null));
  // Resetting what the user has named would remove it all.
  const hasDefault = "default" in schema && !namedSchema(schema);
  const render = () => {
    inner.show(current ?? schema.default ?? null);
    reset.hidden = current == null || !hasDefault || same(current, schema.default);
  };
  const element = h(
    "div",
    { class: inner.isGroup ? "row group" : "row", role: "group", "aria-description": schema.description },
    h("div", { class: "label" }, h("span", {}, wiring.label), reset),
    inner.element,
    problem,
  );
  let shown = false;
  const show = (/** @type {unknown} */ value) => {
    if (shown && same(value, current)) return;
    [current, shown] = [value, true];
    if (held) return;
    // A refused formula stays in its box, and so does the reason.
    if (!inner.mark) fill(problem);
    render();
  };
  return { element, show };
}

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
function control(schema, wiring) {
  if (schema.anyOf) return shapes(schema, wiring, control);
  if (schema.enum) return choice(schema, wiring);
  switch (schema.type) {
    case "boolean":
      return schema.default === null ? toggleOrAuto(wiring) : toggle(wiring);
    case "integer":
    case "number":
      return number(schema, wiring);
    case "string":
      return string(schema, wiring);
    case "array":
      if (schema.format === "channels") return channels(schema, wiring);
      if (isTuple(schema)) return numbers(schema, wiring);
      if (itemSchema(schema, 0).format === "color" && schema.minItems) return colours(schema, wiring);
      return hasKeys(itemSchema(schema, 0)) ? list(schema, wiring) : json(wiring);
    default: {
      const each = namedSchema(schema);
      if (each) return named(each, wiring, row);
      return hasKeys(schema) ? object(schema, wiring) : json(wiring);
    }
  }
}

/**
 * For an object whose keys the user chooses, the schema of each value.
 * @param {Schema} schema
 */
function namedSchema({ additionalProperties: each }) {
  return typeof each === "object" ? each : null;
}

/** @param {Schema} schema */
function hasKeys(schema) {
  return Boolean(schema.properties ?? schema.oneOf);
}

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
function object(schema, { change, layers }) {
  /** @type {Values} */
  let current = {};
  const { element, show } = form(schema, {
    layers,
    change: (key, value, passing) => change(withKey(schema, current, key, value), passing),
  });
  return { element, isGroup: true, show: (value) => show((current = value ?? {})) };
}

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @returns {Control}
 */
function list(schema, { label, change, layers }) {
  const item = itemSchema(schema, 0);
  const first = schema.examples?.[0]?.[0] ?? blank(item);
  /** @type {Values[]} */
  let current = [];
  const items = h("div", { class: "items" });
  const showItems = keyedList(
    items,
    (_, index) => String(index),
    (_, index) => {
      /** @type {Wiring["change"]} */
      const changeItem = (value, passing) => change(current.with(index, value), passing);
      const { element, show } = object(item, { label, layers, change: changeItem });
      const remove = iconButton("close", `Remove item ${index + 1}`, () => change(current.toSpliced(index, 1)));
      return { element: h("div", { class: "item" }, element, remove), show };
    },
  );
  const add = button("Add", () => change([...current, first]), { icon: "plus", "aria-label": `Add to ${label}` });
  return { element: h("div", {}, items, add), isGroup: true, show: (value) => showItems((current = value ?? [])) };
}
