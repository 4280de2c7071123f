// What this server offers: its layer kinds, effects, presets and assets.

import { call, layerPath, scenePath } from "./api.js";
import { withoutNull } from "./schema.js";

/** @import { Layer, SceneDocument, Values } from "./api.js" */
/** @import { Schema } from "./schema.js" */

/**
 * @typedef {{ name: string, description: string }} Named
 * @typedef {Named & { args: Schema }} Action
 * @typedef {Named & { params: Schema, actions: Action[], fields: (Named & { writable: boolean })[] }} Kind
 * @typedef {{ version: string, backend: string, view_token: string | null, node: string | null }} Info
 * @typedef {{ parameters: { name: string, schema: Schema }[] }} Operation
 * @typedef {{ paths: Record<string, Record<string, Operation>>, components: { schemas: Record<string, Schema> } }} OpenApi
 */

/** How long a scene made here outlives its last viewer, until it is kept. */
const TTL_SECONDS = 600;

export const catalog = {
  info: /** @type {Info} */ ({}),
  openapi: /** @type {OpenApi} */ ({}),
  kinds: /** @type {Kind[]} */ ([]),
  effects: /** @type {(Named & { params: Schema })[]} */ ([]),
  presets: /** @type {Named[]} */ ([]),
  assets: /** @type {{ name: string, font?: boolean }[]} */ ([]),
};

export async function loadCatalog() {
  await Promise.all([reload("info"), reload("openapi"), reload("kinds"), reload("presets"), reload("assets")]);
}

/**
 * Reads one part of the catalog afresh. Assets and effects come and go while the server runs.
 * @param {keyof typeof catalog} part
 */
export async function reload(part) {
  catalog[part] = await call({ path: part === "openapi" ? "/v1/openapi.json" : `/v1/${part}` });
}

/** @param {"picture" | "font"} kind */
export function assetNames(kind) {
  return catalog.assets.filter(({ font }) => (font ? "font" : "picture") === kind).map(({ name }) => name);
}

/** @param {Layer} layer */
export function kindOf(layer) {
  return /** @type {Kind} */ (catalog.kinds.find((kind) => kind.name === layer.kind));
}

/**
 * @param {Kind} kind
 * @param {string} name
 */
export function actionOf(kind, name) {
  return kind.actions.find((action) => action.name === name);
}

/**
 * Whether a kind's heights are those of land, with no level of rest, as opposed to waves.
 * @param {Kind} kind
 */
export function isLand(kind) {
  return actionOf(kind, "erode") !== undefined;
}

/**
 * The field that stands for a layer: its heights, or the first of those that its user has named.
 * @param {Layer} layer
 */
export function mainField(layer) {
  const names = Object.keys(layer.status.fields);
  return names.find((name) => name === "height") ?? (kindOf(layer).fields.length === 0 ? names[0] : undefined);
}

/**
 * The columns and rows of a layer's {@link mainField}.
 * @param {Layer} [layer]
 */
export function gridOfLayer(layer) {
  return layer?.status.fields[mainField(layer) ?? ""];
}

/**
 * @param {Layer} [layer]
 */
export function writableFields(layer) {
  const isReadOnly = (/** @type {string} */ name) =>
    layer && kindOf(layer).fields.some((field) => field.name === name && !field.writable);
  return Object.keys(layer?.status.fields ?? {}).filter((name) => !isReadOnly(name));
}

/**
 * The parameter that holds the picture which a kind shows. Unlike a mask, it offers built-in pictures.
 * @param {Kind} kind
 */
export function pictureKey(kind) {
  const shown = (/** @type {Schema} */ schema) => schema.format === "picture" && schema.examples;
  return Object.entries(kind.params.properties ?? {}).find(([, schema]) => shown(withoutNull(schema)))?.[0];
}

/**
 * Makes a scene that goes away by itself unless it is kept.
 * @param {string} name What its id starts with.
 * @param {Values | File} content A scene document, or a file of any kind that makes a scene.
 * @returns {Promise<SceneDocument>}
 * @param {string | null} [format] What a file is; by default its content decides.
 */
export async function createScene(name, content, format = null) {
  const { node } = catalog.info;
  const id = [node, plainName(name), Math.random().toString(36).slice(2, 6)].filter(Boolean).join("-");
  const request = { method: "POST", path: "/v1/scenes" };
  if (!(content instanceof File)) {
    // With no id, a proxy is free to pick any node that has room.
    return call({ ...request, query: { id: node ? null : id }, json: { ...content, ttl: TTL_SECONDS } });
  }
  // A file always gets a new id, since its own may be taken.
  const scene = await call({ ...request, query: { id, format }, body: content });
  return call({ method: "PATCH", path: scenePath(scene.id), json: { ttl: TTL_SECONDS } });
}

/**
 * Stores a picture under a name that replaces no other.
 * @param {File} file
 */
export async function uploadAsset(file) {
  await reload("assets");
  const name = freeName(plainName(file.name), catalog.assets);
  const { warning } = await call({ method: "PUT", path: `/v1/assets/${name}`, body: file });
  await reload("assets");
  return { name, warning };
}

/**
 * @param {string} id
 * @param {string} layer
 * @param {string} field
 * @param {string} extension
 */
export function fieldPath(id, layer, field, extension) {
  return `${layerPath(id, layer)}/fields/${field}.${extension}`;
}

/**
 * `name`, numbered if it is taken.
 * @param {string} name
 * @param {{ name: string }[]} taken
 */
export function freeName(name, taken) {
  let free = name;
  for (let count = 2; taken.some((other) => other.name === free); count++) free = `${name}-${count}`;
  return free;
}

/** @param {string} fileName */
function plainName(fileName) {
  const stem = fileName.replace(/\..*/, "").normalize("NFD").replace(/\p{M}/gu, "");
  return (stem.match(/\w+/g) ?? ["untitled"]).join("-").slice(0, 40);
}
