// The options of fields as files, described so that they get the same controls as parameters.

/** @import { Schema } from "../client/schema.js" */

/** @type {(type: string, description: string) => Schema} */
const pair = (type, description) => ({ type: "array", items: { type }, minItems: 2, maxItems: 2, description });

/** @type {(description: string, ...names: string[]) => Schema} */
const names = (description, ...names) => ({ type: "string", enum: names, description });

/** @type {Schema} */
export const IMPORT_OPTIONS = {
  properties: {
    encoding: names("How a colour picture holds heights.", "luma", "terrarium", "terrain-rgb"),
    size: pair("integer", "Columns and rows of a file that has no header."),
    range: pair("number", "The heights of black and white."),
    endian: names("The byte order of a 16-bit raw file.", "little", "big"),
    flip: { type: "boolean", description: "The bottom row comes first." },
  },
};

/**
 * @param {string[]} fields As `layer/field`.
 * @returns {Schema}
 */
export function exportOptions(fields) {
  const formats = ["png", "tif", "exr", "r16", "raw", "asc", "npy", "csv", "json", "f32", "bmp", "jpg"];
  return {
    required: ["field", "format"],
    properties: {
      field: { type: "string", enum: fields, default: fields[0] },
      format: { type: "string", enum: formats, default: formats[0] },
      for: names("The size, row order and layout that a game engine takes.", "unreal", "unity", "godot"),
      encoding: names("For PNG, in place of 16-bit grey.", "terrarium", "terrain-rgb", "normal", "hillshade"),
      size: pair("integer", "Columns and rows to resample to."),
    },
  };
}
