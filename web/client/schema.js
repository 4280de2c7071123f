// Reads the server's subset of JSON Schema, and compares the values that it describes.

/** @import { Values } from "./api.js" */

/**
 * @typedef {{
 *   type?: string | string[], description?: string, default?: any, const?: any, enum?: any[], examples?: any[],
 *   format?: string, minimum?: number, exclusiveMinimum?: number, maximum?: number, "x-slider"?: [number, number],
 *   items?: Schema, prefixItems?: Schema[], minItems?: number, maxItems?: number,
 *   properties?: Record<string, Schema>, additionalProperties?: Schema | boolean, required?: string[],
 *   anyOf?: Schema[], oneOf?: Schema[],
 * }} Schema
 */

/**
 * A schema without its null alternative, and with a single `type` unless it is a choice of shapes.
 * @param {Schema} schema
 * @returns {Schema}
 */
export function withoutNull(schema) {
  if (schema.anyOf) {
    const { anyOf, ...rest } = schema;
    const shapes = anyOf.filter((shape) => shape.type !== "null").flatMap((shape) => shape.anyOf ?? [shape]);
    return shapes.length === 1 ? withoutNull({ ...shapes[0], ...rest }) : { ...rest, anyOf: shapes.map(withoutNull) };
  }
  const type = [schema.type].flat().find((name) => name !== "null");
  return { ...schema, type, enum: schema.enum?.filter((name) => name !== null) };
}

/**
 * The key of an object whose value decides which other keys it has.
 * @param {Schema} schema
 */
export function modeKey(schema) {
  return Object.entries(schema.oneOf?.[0].properties ?? {}).find(([, property]) => "const" in property)?.[0];
}

/**
 * The plain object schema that applies to `value`: its mode as a choice, that mode's keys, then the shared ones.
 * @param {Schema} schema
 * @param {Values} [value]
 * @returns {{ properties: Record<string, Schema>, required: string[] }}
 */
export function inMode(schema, value = {}) {
  const { properties = {}, required = [], oneOf = [] } = schema;
  const key = modeKey(schema);
  if (!key) return { properties, required };
  const names = oneOf.map((variant) => variant.properties?.[key].const);
  const variant = oneOf[Math.max(names.indexOf(value[key]), 0)];
  const choice = { type: "string", enum: names, default: names[0], description: variant.description };
  return {
    properties: Object.assign({ [key]: choice }, variant.properties, properties, { [key]: choice }),
    required: [...required, ...(variant.required ?? [])],
  };
}

/**
 * Whether a parameter's description says that a new value starts its layer or its scene afresh.
 * @param {Schema} [schema]
 */
export function restarts(schema) {
  return /\bchanging it\s+restarts\b/i.test(schema?.description ?? "");
}

/**
 * Whether going from one value to another removes an item of a list, or something that the user has named.
 * @param {Schema} given
 * @param {any} from
 * @param {any} to
 */
export function removes(given, from, to) {
  const { items, additionalProperties } = withoutNull(given);
  const holdsThings = Boolean(items?.properties ?? items?.oneOf) || typeof additionalProperties === "object";
  const count = (/** @type {any} */ things) => Object.values(things ?? {}).filter((thing) => thing !== null).length;
  return holdsThings && count(to) < count(from);
}

/**
 * An object with one key changed, or removed by null. A new mode drops the old mode's keys.
 * @param {Schema} schema
 * @param {Values} object
 * @param {string} key
 * @param {unknown} value
 * @returns {Values}
 */
export function withKey(schema, object, key, value) {
  const stays = (/** @type {string} */ name) =>
    name === key || key !== modeKey(schema) || name in (schema.properties ?? {});
  const entries = Object.entries({ ...object, [key]: value });
  return Object.fromEntries(entries.filter(([name, kept]) => kept != null && stays(name)));
}

/**
 * A value to start from: the default, or else the plainest one that the schema allows.
 * @param {Schema} given
 * @returns {any}
 */
export function blank(given) {
  const schema = withoutNull(given);
  const stated = schema.default ?? schema.enum?.[0] ?? schema.examples?.[0];
  if (stated != null) return stated;
  if (schema.anyOf) return blank(schema.anyOf[0]);
  switch (schema.type) {
    case "object": {
      const { properties, required } = inMode(schema);
      return Object.fromEntries(required.map((key) => [key, blank(properties[key] ?? {})]));
    }
    case "array":
      return Array.from({ length: schema.minItems ?? 0 }, (_, index) => blank(itemSchema(schema, index)));
    case "number":
    case "integer":
      return Math.min(Math.max(0, schema.minimum ?? (schema.exclusiveMinimum ?? -1) + 1), schema.maximum ?? Infinity);
    case "boolean":
      return false;
    default:
      return "";
  }
}

/**
 * @param {Schema} schema
 * @param {number} index
 */
export function itemSchema(schema, index) {
  return withoutNull(schema.prefixItems?.[index] ?? schema.items ?? {});
}

/**
 * Whether it is a few numbers that belong together.
 * @param {Schema} schema
 */
export function isTuple(schema) {
  const { minItems = 0, maxItems = Infinity } = schema;
  return minItems === maxItems && maxItems <= 4 && ["number", "integer"].includes(String(itemSchema(schema, 0).type));
}

/**
 * Whether a value has the shape of a schema, whatever its range.
 * @param {Schema} schema
 * @param {unknown} value
 */
export function hasShape(schema, value) {
  if (isObject(value)) return Object.keys(value).some((key) => key in (schema.properties ?? {}));
  if (Array.isArray(value)) return schema.type === "array" && (!isTuple(schema) || value.length === schema.maxItems);
  return (schema.type === "integer" ? "number" : schema.type) === typeof value;
}

/**
 * The JSON merge patch that turns one value into another.
 * @param {unknown} from
 * @param {unknown} to
 * @returns {unknown}
 */
export function patchBetween(from, to) {
  if (!isObject(from) || !isObject(to)) return to ?? null;
  const changed = Object.keys({ ...from, ...to }).filter((key) => !same(from[key], to[key]));
  return Object.fromEntries(changed.map((key) => [key, patchBetween(from[key], to[key])]));
}

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export function same(one, other) {
  return JSON.stringify(one ?? null) === JSON.stringify(other ?? null);
}

/**
 * @param {unknown} value
 * @returns {value is Values}
 */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
