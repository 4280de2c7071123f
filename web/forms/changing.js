// A form that holds its own values, and whose rows and ranges follow from them or from the scene.

import { inMode, withKey } from "../client/schema.js";
import { fill, h } from "../ui/dom.js";
import { form } from "./form.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */

/**
 * @param {(values: Values) => Schema} schemaOf
 * @param {Values} first
 * @param {(values: Values, key: string) => Values} [follow] The values that go with a change to `key`.
 * @param {() => unknown} [changed]
 */
export function changingDraft(schemaOf, first, follow = (values) => values, changed = () => {}) {
  const element = h("div");
  let [values, made] = [first, ""];
  /** @type {(values: Values) => void} */
  let show = () => {};
  const change = (/** @type {string} */ key, /** @type {unknown} */ value) => {
    set(follow(withKey(schemaOf(values), values, key, value), key));
    return changed();
  };
  /** Values that have no row are dropped. */
  const set = (/** @type {Values} */ given) => {
    const schema = schemaOf(given);
    const { properties } = inMode(schema, given);
    values = Object.fromEntries(Object.entries(given).filter(([key, value]) => key in properties && value != null));
    if (made !== (made = JSON.stringify(schema))) {
      const focused = element.contains(document.activeElement) && document.activeElement?.ariaLabel;
      const rows = form(schema, { change });
      fill(element, rows.element);
      (show = rows.show)(values);
      [...element.querySelectorAll("select")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
    }
    show(values);
  };
  set(first);
  return { element, values: () => values, set };
}
