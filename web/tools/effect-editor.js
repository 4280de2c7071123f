// The parameters of one effect: those that it starts with, and the form that changes them.

import { catalog } from "../client/catalog.js";
import { blank } from "../client/schema.js";
import { form } from "../forms/form.js";
import { button, fill, h, prose, setText } from "../ui/dom.js";
import { gridOf } from "./cells.js";
import { isOutside, outline, shapeOf, withShape } from "./places.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { effectHistory } from "./effect-history.js" */
/** @import { Place } from "./places.js" */
/** @import { Bench } from "./toolbox.js" */

/** @typedef {Values & { id: number | string, type: string, at: Place }} Effect */

const FIRST_EXPRESSION = "sin(20 * t)";
/** What is counted from when the effect was added. A new value starts that count again, or it would act at once. */
const COUNTED = ["decay"];
/** @type {Schema} */
const WIDTH = { type: "number", default: 1, "x-slider": [1, 40], description: "Of the line, in cells." };

/**
 * @param {Bench} bench
 * @param {ReturnType<typeof effectHistory>} history
 */
export function effectEditor(bench, history) {
  const { scene, name } = bench;
  /** @type {Effect | undefined} */
  let effect;
  /** @type {ReturnType<typeof form> | undefined} */
  let parameters;
  let formOf = "";

  const title = h("strong");
  const [about, fault] = [h("span", { class: "hint" }), h("p", { class: "problem", role: "alert" })];
  const slot = h("div");
  const invert = () => {
    const { id, at } = /** @type {Effect} */ (effect);
    return history.inTurn(() => history.set(id, { at: isOutside(at) ? at.outside : { outside: at } }));
  };
  const inverter = button("Outside", invert, { "aria-description": "Acts on everything but this shape." });
  const remover = button("Remove", () => history.remove(effect?.id), {
    icon: "trash",
    class: "danger",
    "aria-label": "Remove effect",
  });
  const element = h("div", { class: "effect" }, h("header", {}, title, about, inverter, remover), fault, slot);

  /** @type {(shown: Effect, params: Schema, isLine: boolean) => ReturnType<typeof form>} */
  const formFor = ({ id }, params, isLine) =>
    form(
      { properties: { ...params.properties, ...(isLine && { "line width": WIDTH }) } },
      {
        change: async (key, value, passing) => {
          const { at } = /** @type {Effect} */ (history.find(id));
          if (key === "line width") {
            const line = /** @type {{ line: number[] }} */ (shapeOf(at, gridOf(bench)));
            return history.set(id, { at: withShape(at, { ...line, width: value ?? undefined }) }, passing);
          }
          if (COUNTED.includes(key)) await scene.act(name, "restart_effect", { id }, true);
          const rivals = expressionKeys(params).includes(key) ? expressionKeys(params) : [];
          return history.set(
            id,
            { ...Object.fromEntries(rivals.map((rival) => [rival, null])), [key]: value },
            passing,
          );
        },
      },
    );
  const show = (/** @type {Effect | undefined} */ newer) => {
    effect = newer;
    element.hidden = !effect;
    if (!effect) return;
    const { id, type, at } = effect;
    const { params = {}, description = "" } = definitions(bench).find(({ name }) => name === type) ?? {};
    const shape = shapeOf(at, gridOf(bench));
    const wanted = JSON.stringify([id, type, params, description, "line" in shape]);
    if (wanted !== formOf) {
      fill(slot, (parameters = formFor(effect, params, "line" in shape)).element);
      fill(about, prose(description));
      about.ariaDescription = description;
    }
    formOf = wanted;
    parameters?.show({ ...effect, "line width": "line" in shape ? shape.width : null });
    setText(title, `${id} · ${type}`);
    setText(fault, scene.layer(name)?.status.faults[id]?.replaceAll("`", "") ?? "");
    inverter.hidden = !isOutside(at) && outline(at, gridOf(bench)).length < 3;
    inverter.ariaPressed = String(isOutside(at));
  };
  return { element, show };
}

/**
 * The effects that can be placed: those of the scene's script, which come first, and the server's.
 * @param {Bench} bench
 * @returns {typeof catalog.effects}
 */
export function definitions({ scene, name }) {
  /** @type {typeof catalog.effects} */
  const own = scene.layer(name)?.status.script_effects ?? [];
  return [...own, ...catalog.effects.filter((effect) => own.every(({ name }) => name !== effect.name))];
}

/**
 * What a new effect needs beyond its defaults.
 * @param {Bench} bench
 * @param {string} type
 */
export function startingValues(bench, type) {
  const params = definitions(bench).find(({ name }) => name === type)?.params ?? {};
  const [key] = expressionKeys(params);
  const required = (params.required ?? []).map((key) => [key, blank(params.properties?.[key] ?? {})]);
  return key ? { [key]: FIRST_EXPRESSION } : Object.fromEntries(required);
}

/**
 * The parameters that are formulas. An effect that has any takes exactly one of them.
 * @param {Schema} params
 */
function expressionKeys({ properties = {} }) {
  return Object.keys(properties).filter((key) => properties[key].format === "expression");
}
