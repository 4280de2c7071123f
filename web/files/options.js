// The options of fields as files, from the API's own description, so that they get the same controls as parameters.

import { catalog } from "../client/catalog.js";

/** @import { Schema } from "../client/schema.js" */

const FIELD_FILE = "/v1/scenes/{id}/layers/{name}/fields/{field}.{ext}";

/**
 * @param {"get" | "put"} method
 * @param {string[]} names
 * @returns {Record<string, Schema>}
 */
function parameters(method, ...names) {
  const all = catalog.openapi.paths[FIELD_FILE][method].parameters;
  return Object.fromEntries(names.map((name) => [name, all.find((known) => known.name === name)?.schema ?? {}]));
}

/** @returns {Schema} */
export function importOptions() {
  return { properties: parameters("put", "encoding", "size", "range", "endian", "flip", "band") };
}

/**
 * @param {string[]} fields As `layer/field`.
 * @returns {Schema}
 */
export function exportOptions(fields) {
  const { ext, ...options } = parameters("get", "ext", "for", "encoding", "size");
  return {
    required: ["field", "format"],
    properties: {
      field: { type: "string", enum: fields, default: fields[0] },
      format: { ...ext, default: "png" },
      ...options,
    },
  };
}
