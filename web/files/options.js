// The options of fields as files, from the API's own description, so that they get the same controls as parameters.

import { catalog } from "../client/catalog.js";

/** @import { Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */

const FIELD_FILE = "/v1/scenes/{id}/layers/{name}/fields/{field}.{ext}";

const PICTURES = ["png", "bmp", "jpg"];
const STRETCHED = [...PICTURES, "r16", "raw", "pgm"];
const MESHES = ["glb", "obj"];
const HEADERLESS = ["r16", "raw", "f32", "r32", "hgt"];
const TABLES = ["csv", "tsv", "txt", "xyz"];
const BANDED = ["tif", "exr"];
const TEXTURES = ["normal", "hillshade", "color", "splat"];
/** @type {Record<string, string[]>} What each engine reads heights from, the usual one first. */
const ENGINE_FORMATS = { unreal: ["png", "r16", "raw"], unity: ["raw", "r16"], godot: ["exr"] };

/**
 * @param {"get" | "put"} method
 * @param {Record<string, unknown>} applies By name, whether each is wanted.
 * @returns {Record<string, Schema>}
 */
function parameters(method, applies) {
  const all = catalog.openapi.paths[FIELD_FILE][method].parameters;
  const names = Object.keys(applies).filter((name) => applies[name]);
  return Object.fromEntries(names.map((name) => [name, all.find((known) => known.name === name)?.schema ?? {}]));
}

/**
 * @param {string} extension
 * @returns {Schema}
 */
export function importOptions(extension) {
  const is = (/** @type {string[][]} */ ...kinds) => kinds.flat().includes(extension);
  const properties = parameters("put", {
    encoding: is(PICTURES, BANDED),
    size: is(HEADERLESS),
    range: is(STRETCHED, BANDED, ["f32", "r32"]),
    endian: is(HEADERLESS),
    band: is(BANDED),
    decimal: is(TABLES),
    layout: is(TABLES),
    nodata: true,
    flip: true,
  });
  return { properties };
}

/**
 * Only those that apply, given the others.
 * @param {string[]} fields As `layer/field`.
 * @param {Values} values
 * @returns {Schema}
 */
export function exportOptions(fields, { format = "png", encoding }) {
  const encoded = PICTURES.includes(format) && encoding;
  const { ext, ...options } = parameters("get", {
    ext: true,
    for: true,
    encoding: PICTURES.includes(format),
    size: true,
    range: STRETCHED.includes(format) && !encoded,
    scale: !encoded && !MESHES.includes(format),
    strength: encoded === "normal",
    tolerance: MESHES.includes(format),
  });
  const field = { type: "string", enum: fields, default: fields[0] };
  return { required: ["field", "format"], properties: { field, format: { ...ext, default: "png" }, ...options } };
}

/**
 * Keeps the format and the engine in agreement. The one that was just chosen wins.
 * @param {Values} values
 * @param {string} key
 * @returns {Values}
 */
export function agreeing(values, key) {
  const { for: engine, format = "png", encoding } = values;
  const isTexture = PICTURES.includes(format) && TEXTURES.includes(encoding);
  if (!engine || isTexture || (ENGINE_FORMATS[engine].includes(format) && !encoding)) return values;
  const yields = key === "format" || (key === "encoding" && encoding);
  return yields ? { ...values, for: null } : { ...values, format: ENGINE_FORMATS[engine][0], encoding: null };
}

/**
 * A message about a file, as a sentence, without the flags that the command line has for it.
 * @param {string} message
 */
export function plainly(message) {
  const text = message.replace(/ \(--[\w-]+\)/g, "");
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;
}
