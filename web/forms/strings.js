// Picks the control for a text by its format.

import { fieldName, layerName, picture, text } from "./choices.js";
import { code } from "./code.js";
import { colour } from "./colours.js";
import { formula } from "./formula.js";
import { font, lines } from "./lettering.js";

/** @import { Maker } from "./choices.js" */

/** @type {Record<string, Maker>} */
const BY_FORMAT = {
  color: colour,
  picture,
  layer: layerName,
  field: fieldName,
  expression: formula,
  text: lines,
  font,
  glsl: code,
};

/** @type {Maker} */
export function string(schema, wiring) {
  return (BY_FORMAT[schema.format ?? ""] ?? text)(schema, wiring);
}
