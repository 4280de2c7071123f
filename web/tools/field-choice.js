// Which of a layer's fields a tool shows.

import { kindOf, mainField } from "../client/catalog.js";
import { form } from "../forms/form.js";

/** @import { Layer } from "../client/api.js" */
/** @import { Bench } from "./toolbox.js" */

/**
 * A menu, for a layer whose user has named its fields. Any other layer shows its heights.
 * @param {Bench} bench
 * @param {() => void} changed Also called when the field is gone, and another takes its place.
 */
export function fieldChoice({ scene, name }, changed) {
  const layer = () => /** @type {Layer} */ (scene.layer(name));
  const fields = () => Object.keys(layer().status.fields);
  let field = mainField(layer()) ?? "";
  const choose = (/** @type {string} */ chosen) => {
    const before = field;
    field = fields().includes(chosen) ? chosen : (mainField(layer()) ?? "");
    menu.show({ field });
    if (field !== before) changed();
  };
  const schema = { properties: { field: { type: "string", format: "field", default: field } } };
  const menu = form(schema, { fields, change: (_, chosen) => choose(chosen) });
  menu.element.hidden = kindOf(layer()).fields.length > 0;
  return { element: menu.element, field: () => field, show: () => choose(field) };
}
