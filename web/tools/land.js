// Settings that suit the map which a terrain has now, whatever its size and its unit of height.

import { changingDraft } from "../forms/changing.js";

/** @import { Layer, Values } from "../client/api.js" */
/** @import { Action } from "../client/catalog.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** Enough to give a real map its gullies, and leave it its features. */
const ITERATIONS_FOR_A_REAL_MAP = 30;
/** The most that `paths` cuts, as a share of the relief. */
const DEEPEST_PATH = 0.02;
/** A map that reaches this high is in metres or feet, and so has its sea at 0. */
const LEAST_REAL_HEIGHT = 10;

/**
 * A share of the map's relief, to two figures.
 * @param {Layer} layer
 * @param {number} share
 */
export function ofRelief({ status }, share) {
  return Number(((status.range[1] - status.range[0] || 1) * share).toPrecision(2));
}

/**
 * It changes when the layer gets another map.
 * @param {Layer} layer
 */
export function mapKey({ grid, status }) {
  return JSON.stringify([grid, status.range, status.origin]);
}

/**
 * The parameters that a map which was just imported should have, in place of those of the last one.
 * @param {Layer} layer
 */
export function paramsForImport({ status }) {
  const [low, high] = status.range;
  return { sea_level: low <= 0 && high >= LEAST_REAL_HEIGHT ? 0 : null, cell_size: null };
}

/**
 * The arguments of `erode`, which start afresh with each method and each map.
 * @param {LiveScene} scene
 * @param {string} name
 * @param {Action} action
 */
export function erosionDraft(scene, name, action) {
  /** @type {(values: Values) => Values} */
  const usual = ({ method }) => {
    const layer = scene.layer(name);
    if (layer && method === "paths") return { method, max_depth: ofRelief(layer, DEEPEST_PATH) };
    const isReal = layer?.status.origin === "written" && (method ?? "rivers") === "rivers";
    return { method, iterations: isReal ? ITERATIONS_FOR_A_REAL_MAP : null };
  };
  const options = changingDraft(
    () => action.args,
    {},
    (values, key) => (key === "method" ? usual(values) : values),
  );
  let map = "";
  scene.watch(() => {
    const layer = scene.layer(name);
    if (layer && map !== (map = mapKey(layer))) options.set(usual(options.values()));
  });
  return options;
}
