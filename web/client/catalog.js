// What this server offers: its layer kinds, effects, presets and assets.

import { call, hasStatus, layerPath, scenePath } from "./api.js";
import { withoutNull } from "./schema.js";

/** @import { Layer, SceneDocument, Values } from "./api.js" */
/** @import { Schema } from "./schema.js" */

/**
 * @typedef {{ name: string, description: string }} Named
 * @typedef {Named & { args: Schema }} Action
 * @typedef {Named & {
 *   params: Schema, actions: Action[], fields: (Named & { writable: boolean })[], catches: boolean, carries: boolean,
 * }} Kind
 * @typedef {{
 *   version: string, backend: string, view_token: string | null, node: string | null, saves: boolean,
 *   video: string | null, osc: string | null, limits: { upload: number },
 * }} Info
 * @typedef {{ parameters: { name: string, schema: Schema }[] }} Operation
 * @typedef {{ paths: Record<string, Record<string, Operation>>, components: { schemas: Record<string, Schema> } }} OpenApi
 */

/** How long a scene made here outlives its last viewer, until it is kept. */
const TTL_SECONDS = 600;

/**
 * What the server need not guess from a file's content.
 * @type {Record<string, string | undefined>}
 */
const SOURCE_FORMATS = { lua: "lua", luau: "lua", mesh: "mesh", glsl: "glsl", frag: "glsl" };

export const catalog = {
  info: /** @type {Info} */ ({}),
  openapi: /** @type {OpenApi} */ ({}),
  kinds: /** @type {Kind[]} */ ([]),
  effects: /** @type {(Named & { params: Schema })[]} */ ([]),
  presets: /** @type {Named[]} */ ([]),
  assets: /** @type {{ name: string, bytes: number, font?: boolean }[]} */ ([]),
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
 * The parameter that holds the picture which a kind fits to the scene. Unlike a mask, it offers built-in pictures.
 * @param {Kind} kind
 */
export function pictureKey(kind) {
  if (!kind.params.properties?.fit) return undefined;
  const shown = (/** @type {Schema} */ schema) => schema.format === "picture" && schema.examples;
  return Object.entries(kind.params.properties ?? {}).find(([, schema]) => shown(withoutNull(schema)))?.[0];
}

/**
 * Whether a kind can be kept to where a picture is white.
 * @param {Kind} kind
 */
export function takesMask(kind) {
  return withoutNull(kind.params.properties?.mask ?? {}).format === "picture";
}

/**
 * Makes a scene that goes away by itself unless it is kept.
 * @param {string} name What its id starts with.
 * @param {Values | File} content A scene document, or a file of any kind that makes a scene.
 * @returns {Promise<SceneDocument>}
 */
export async function createScene(name, content) {
  const { node } = catalog.info;
  const id = freshId(name);
  const request = { method: "POST", path: "/v1/scenes" };
  if (!(content instanceof File)) {
    // With no id, a proxy is free to pick any node that has room.
    return call({ ...request, query: { id: node ? null : id }, json: { ...content, ttl: TTL_SECONDS } });
  }
  const extension = extensionOf(content.name);
  if (extension === "zip") {
    // A snapshot is the scene that it was: as lasting, and under its own id if that is free.
    const snapshot = { ...request, query: { format: "snapshot" }, body: content };
    return call(snapshot).catch((error) => {
      if (!hasStatus(error, 409)) throw error;
      return call({ ...snapshot, query: { ...snapshot.query, id } });
    });
  }
  const scene = await call({ ...request, query: { id, format: SOURCE_FORMATS[extension] }, body: content });
  return call({ method: "PATCH", path: scenePath(scene.id), json: { ttl: TTL_SECONDS } });
}

/**
 * An id for a scene of this node that no other is likely to have.
 * @param {string} name
 */
export function freshId(name) {
  return [catalog.info.node, plainName(name), randomPart()].filter(Boolean).join("-");
}

export function randomPart() {
  return Math.random().toString(36).slice(2, 6);
}

/**
 * Stores a file under its own name, or a numbered one: it replaces no other, and hides no built-in picture.
 * @param {File} file
 * @returns {Promise<{ name: string, warning?: string }>}
 */
export async function uploadAsset(file) {
  // No built-in picture has an extension.
  const ending = `.${extensionOf(file.name) || "image"}`;
  /** @type {{ name: string }[]} */
  const taken = [];
  await reload("assets");
  for (;;) {
    const name = freeName(plainName(file.name), [...taken, ...catalog.assets], ending);
    try {
      const stored = await call({
        method: "PUT",
        path: assetPath(name),
        headers: { "If-None-Match": "*" },
        body: file,
      });
      await reload("assets");
      return stored;
    } catch (error) {
      // Someone else has taken the name meanwhile.
      if (!hasStatus(error, 412)) throw error;
      taken.push({ name });
    }
  }
}

/** @param {string} name */
export function assetPath(name) {
  return `/v1/assets/${encodeURIComponent(name)}`;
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
 * @param {string} [ending] What follows the number.
 */
export function freeName(name, taken, ending = "") {
  // Some disks cannot tell names apart by their case.
  const names = new Set(taken.map((other) => other.name.toLowerCase()));
  let free = name + ending;
  for (let count = 2; names.has(free.toLowerCase()); count++) free = `${name}-${count}${ending}`;
  return free;
}

/** @param {string} fileName */
function extensionOf(fileName) {
  return fileName.toLowerCase().match(/\.(\w{1,8})$/)?.[1] ?? "";
}

/** @param {string} fileName */
function plainName(fileName) {
  const stem = fileName.replace(/\..*/, "").normalize("NFD").replace(/\p{M}/gu, "");
  return (stem.match(/\w+/g) ?? ["untitled"]).join("-").slice(0, 40);
}
