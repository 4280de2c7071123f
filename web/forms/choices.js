// Controls for switches, lists of names, pictures and text.

import { assetNames, reload } from "../client/catalog.js";
import { same } from "../client/schema.js";
import { fill, h, iconButton } from "../ui/dom.js";
import { pickFile } from "../ui/files.js";
import { upload } from "../ui/upload.js";

/** @import { Schema } from "../client/schema.js" */
/** @import { Attributes } from "../ui/dom.js" */
/** @import { Control, Wiring } from "./form.js" */

/** @typedef {(schema: Schema, wiring: Wiring) => Control} Maker */

/**
 * @param {Wiring} wiring
 * @returns {Control}
 */
export function toggle({ label, change }) {
  const onchange = () => change(input.checked);
  const input = h("input", { type: "checkbox", role: "switch", "aria-label": label, onchange });
  return { element: h("div", { class: "control" }, input), show: (value) => (input.checked = Boolean(value)) };
}

/**
 * For a switch that follows other values until it is set.
 * @param {Wiring} wiring
 * @returns {Control}
 */
export function toggleOrAuto({ label, change }) {
  const { element, show } = choice({ enum: ["on", "off"] }, { label, change: (name) => change(name && name === "on") });
  return { element, show: (value) => show(value === null ? null : value ? "on" : "off") };
}

/** @type {Maker} */
export function choice(schema, wiring) {
  return menu(schema, wiring, () => schema.enum ?? []);
}

/** @type {Maker} */
export function layerName(schema, wiring) {
  return menu(schema, wiring, () => wiring.layers?.() ?? []);
}

/** @type {Maker} */
export function fieldName(schema, wiring) {
  return menu(schema, wiring, () => wiring.fields?.() ?? []);
}

/** @type {Maker} */
export function picture(schema, wiring) {
  const names = () => [...(schema.examples ?? []), ...assetNames("picture")];
  const control = menu(schema, wiring, names, () => reload("assets"));
  const choose = async () => {
    const file = await pickFile("image/*");
    if (file) wiring.change(await upload(file));
  };
  control.element.append(iconButton("upload", `Upload a picture for ${wiring.label.toLowerCase()}`, choose));
  return control;
}

/** @type {Maker} */
export function text(_, { label, change }) {
  const { input, show } = textBox({ "aria-label": label, placeholder: "none" }, () => change(input.value || null));
  return { element: h("div", { class: "control" }, input), show: (value) => show(value ?? "") };
}

/**
 * For a value that no other control fits. What is not JSON is sent as text, for the server to judge.
 * @param {Wiring} wiring
 * @returns {Control}
 */
export function json({ label, change }) {
  const parsed = (/** @type {string | null} */ source) => {
    try {
      return source && JSON.parse(source);
    } catch {
      return source;
    }
  };
  const { element, show } = text({}, { label, change: (source) => change(parsed(source)) });
  return { element, show: (value) => show(value === null ? null : JSON.stringify(value)) };
}

/**
 * An input whose text is not replaced while it is being typed.
 * @param {Attributes} attributes
 * @param {() => void} commit
 */
export function textBox(attributes, commit) {
  let typing = false;
  const input = h("input", {
    spellcheck: "false",
    autocapitalize: "off",
    ...attributes,
    oninput: () => (typing = true),
    onblur: () => (typing = false),
    onchange: () => {
      typing = false;
      commit();
    },
  });
  // Writing the same text again would drop the selection that the next key is meant to replace.
  const show = (/** @type {string} */ value) => void (typing || input.value === value || (input.value = value));
  return { input, show };
}

/**
 * @param {Schema} schema
 * @param {Wiring} wiring
 * @param {() => string[]} names
 * @param {() => Promise<void>} [update] Brings `names` up to date as the user comes near.
 * @returns {Control}
 */
export function menu(schema, { label, change }, names, update) {
  /** @type {string[]} */
  let offered = [];
  const show = (/** @type {string | null} */ value) => {
    const wanted = [...new Set([...(schema.default == null ? [""] : []), ...names(), value ?? ""])];
    const options = wanted.map((name) =>
      h("option", { value: name }, name || (schema.enum || schema.format === "field" ? "auto" : "none")),
    );
    if (!same(wanted, offered)) fill(select, options);
    offered = wanted;
    select.value = value ?? "";
  };
  const refresh = async () => {
    await update?.().catch(() => {});
    show(select.value);
  };
  const onchange = () => change(select.value || null);
  const select = h("select", { "aria-label": label, onchange, onfocus: refresh, onpointerenter: refresh });
  return { element: h("div", { class: "control" }, select), show };
}
