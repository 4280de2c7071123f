// The sliders, switches and choices that a scene's script declares.

import { same } from "../client/schema.js";
import { form } from "../forms/form.js";
import { fill, h } from "../ui/dom.js";

/** @import { SceneControl, Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */

/**
 * @param {(values: Values, passing?: boolean) => unknown} change Sends some of them, by name.
 */
export function controlsForm(change) {
  const element = h("fieldset", { class: "controls", "aria-label": "Controls", hidden: true });
  /** @type {SceneControl[]} */
  let declared = [];
  /** @type {ReturnType<typeof form> | undefined} */
  let rows;

  /** @type {(name: string, given: unknown, passing?: boolean) => unknown} */
  const send = (name, given, passing) => {
    const control = declared.find((control) => control.name === name);
    const value = control?.choices?.find((choice) => String(choice) === given) ?? given ?? control?.default;
    return change({ [name]: value }, passing);
  };
  /** @type {(controls: SceneControl[], values: Values) => void} */
  const show = (controls, values) => {
    if (!same(controls, declared)) {
      declared = controls;
      const properties = Object.fromEntries(controls.map((control) => [control.name, schemaOf(control)]));
      fill(element, (rows = form({ properties }, { change: send })).element);
      element.hidden = controls.length === 0;
    }
    rows?.show(
      Object.fromEntries(controls.map(({ name, choices }) => [name, choices ? String(values[name]) : values[name]])),
    );
  };
  return { element, show };
}

/**
 * @param {SceneControl} control
 * @returns {Schema}
 */
function schemaOf({ default: first, min, max, choices, description }) {
  if (choices) return { type: "string", enum: choices.map(String), default: String(first), description };
  if (typeof first === "boolean") return { type: "boolean", default: first, description };
  // A missing end is guessed, so that there is always a slider.
  const reach = 4 * Math.abs(first) || 1;
  const least = min ?? Math.min(first < 0 ? -reach : 0, (max ?? Infinity) - reach);
  return { type: "number", default: first, description, "x-slider": [least, max ?? Math.max(reach, least + reach)] };
}

/**
 * The comment that a script opens with, which says what it shows.
 * @param {string | null} script
 */
export function openingComment(script) {
  return script?.match(/^(?:--!.*\s*)?((?:-- .*\r?\n)+)/)?.[1].replace(/^-- /gm, "") ?? "";
}
