// The control for what a shader reads: a menu for each channel in use, and one more for the next.

import { assetNames, reload } from "../client/catalog.js";
import { itemSchema } from "../client/schema.js";
import { fill, h, keyedList } from "../ui/dom.js";

/** @import { Maker } from "./choices.js" */

/** @typedef {"below" | { picture?: string, field?: string }} Source */

/** @type {Maker} */
export function channels(schema, { change, fields }) {
  const { anyOf = [] } = itemSchema(schema, 0);
  const builtIn = anyOf.flatMap(({ properties }) => properties?.picture?.examples ?? []);
  /** @type {Source[]} */
  let current = [];

  const channel = (/** @type {number} */ index) => {
    const option = (/** @type {string} */ name, /** @type {Source | null} */ source) =>
      h("option", { value: JSON.stringify(source) }, name);
    /** The one in use is offered even if it is gone. */
    const group = (
      /** @type {string} */ label,
      /** @type {"picture" | "field"} */ key,
      /** @type {string[]} */ names,
    ) => {
      const used = current.flatMap((source) => (source === "below" ? [] : (source[key] ?? [])));
      const options = [...new Set([...names, ...used])].map((name) => option(name, { [key]: name }));
      return options.length > 0 && h("optgroup", { label }, options);
    };
    let offered = "";
    const show = () => {
      const options = h(
        "div",
        {},
        // A list has no gaps, so only its last can go.
        index >= current.length - 1 && option("nothing", null),
        option("the layers below", "below"),
        group("Pictures", "picture", [...builtIn, ...assetNames("picture")]),
        group("Fields", "field", fields?.() ?? []),
      );
      // Filling it again would close it under the user's hand.
      if (offered !== (offered = options.textContent)) fill(select, ...options.children);
      select.value = JSON.stringify(current[index] ?? null);
    };
    const refresh = () => reload("assets").then(show, show);
    const onchange = () => change(current.toSpliced(index, 1, ...[JSON.parse(select.value) ?? []].flat()));
    const name = `iChannel${index}`;
    const select = h("select", { "aria-label": name, onchange, onfocus: refresh, onpointerenter: refresh });
    return { element: h("label", { class: "control" }, h("code", { title: name }, String(index)), select), show };
  };

  const element = h("div", { class: "form" });
  /** @type {(indices: number[]) => void} */
  const showMenus = keyedList(element, String, channel);
  const show = (/** @type {Source[] | null} */ sources) => {
    current = sources ?? [];
    showMenus(Array.from({ length: Math.min(current.length + 1, schema.maxItems ?? Infinity) }, (_, index) => index));
  };
  return { element, show };
}
