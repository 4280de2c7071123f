// The parameters of one effect: those that it starts with, and the form that changes them.

import { catalog } from "../client/catalog.js";
import { form } from "../forms/form.js";
import { button, fill, h, prose, titled } from "../ui/dom.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { Place } from "./places.js" */
/** @import { Bench } from "./toolbox.js" */

/** @typedef {Values & { id: number | string, type: string, at: Place }} Effect */

const FIRST_EXPRESSION = "sin(20 * t)";

/**
 * @param {Bench} bench
 */
export function effectEditor({ scene, name }) {
  const about = h("p", { class: "hint" });
  const slot = h("div");
  /** @type {Effect | undefined} */
  let effect;
  /** @type {ReturnType<typeof form> | undefined} */
  let parameters;
  const remove = () => effect && scene.act(name, "remove_effect", { id: effect.id });
  const remover = button("Remove", remove, { icon: "trash", class: "danger", "aria-label": "Remove effect" });
  const element = h("div", { class: "effect" }, slot, about);
  const show = (/** @type {Effect | undefined} */ newer) => {
    element.hidden = remover.hidden = !newer;
    if (newer && (newer.id !== effect?.id || newer.type !== effect.type)) {
      const { params, description } = definition(newer);
      parameters = form(params, {
        omit: ["id", "type", "at"],
        change: (key, value, passing) => {
          const rivals = expressionKeys(params).includes(key) ? expressionKeys(params) : [];
          const cleared = Object.fromEntries(rivals.map((rival) => [rival, null]));
          return scene.act(name, "set_effect", { id: newer.id, ...cleared, [key]: value }, passing);
        },
      });
      fill(slot, parameters.element);
      fill(about, prose(description));
    }
    effect = newer;
    if (effect) parameters?.show(effect);
  };
  return { element, remover, show, remove };
}

/**
 * An effect that a scene's script defines is not in the catalog, and is described by its values.
 * @param {Effect} effect
 * @returns {{ description: string, params: Schema }}
 */
function definition(effect) {
  const properties = Object.fromEntries(Object.entries(effect).map(([key, value]) => [key, { type: typeof value }]));
  const own = { description: `${titled(effect.type)} comes from this scene's script.`, params: { properties } };
  return catalog.effects.find(({ name }) => name === effect.type) ?? own;
}

/**
 * What a new effect needs beyond its defaults.
 * @param {string} type
 */
export function startingValues(type) {
  const [key] = expressionKeys(catalog.effects.find(({ name }) => name === type)?.params ?? {});
  return key ? { [key]: FIRST_EXPRESSION } : {};
}

/**
 * The parameters that are formulas. An effect that has any takes exactly one of them.
 * @param {Schema} params
 */
function expressionKeys({ properties = {} }) {
  return Object.keys(properties).filter((key) => properties[key].format === "expression");
}
