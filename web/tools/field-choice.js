// Which of a layer's fields a tool shows.

import { kindOf, mainField } from "../client/catalog.js";
import { form } from "../forms/form.js";

/** @import { Layer } from "../client/api.js" */
/** @import { Bench } from "./toolbox.js" */

/** The seconds that an intensity is averaged over, if it was off when it was chosen. */
const AVERAGING = 2;

/**
 * A menu, for a layer whose user has named its fields or that has an intensity. Any other layer shows its heights.
 * @param {Bench} bench
 * @param {() => void} changed Also called when the field is gone, and another takes its place.
 */
export function fieldChoice({ scene, name }, changed) {
  const layer = () => /** @type {Layer} */ (scene.layer(name));
  const isAveraged = "averaging" in layer();
  const fields = () => (isAveraged ? ["height", "intensity"] : Object.keys(layer().status.fields));
  let field = mainField(layer()) ?? "";
  const choose = (/** @type {string} */ chosen) => {
    const before = field;
    field = fields().includes(chosen) ? chosen : (mainField(layer()) ?? "");
    menu.show({ field });
    if (field !== before) changed();
  };
  const schema = { properties: { field: { type: "string", format: "field", default: field } } };
  const change = (/** @type {string} */ _, /** @type {string} */ chosen) => {
    choose(chosen);
    return isAveraged && chosen === "intensity" && !layer().averaging && scene.set(name, { averaging: AVERAGING });
  };
  const menu = form(schema, { fields, change });
  menu.element.hidden = kindOf(layer()).fields.length > 0 && !isAveraged;
  return { element: menu.element, field: () => field, choose, show: () => choose(field) };
}
