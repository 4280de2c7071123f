// Works out what a file could be used for, asks if that is not plain, and does it.

import { call, layerPath, Refusal, scenePath } from "../client/api.js";
import { catalog, createScene, freeName, isLand, kindOf, pictureKey } from "../client/catalog.js";
import { choose } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";
import { upload } from "../ui/upload.js";
import { importHeights } from "./heights.js";
import { asShader, SHADERS } from "./shader.js";

/** @import { SceneDocument } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */

/**
 * @typedef {{ name: string, description: string, run: () => Promise<unknown> }} Use
 * @typedef {{ scene: LiveScene, runScript: (source: string) => Promise<void> }} Studio
 */

const PHOTOS = ["jpg", "jpeg", "webp", "gif"];
const PHOTOS_OR_HEIGHTS = ["png", "bmp", "tif", "tiff"];
const HEIGHTS = ["npy", "json", "csv", "tsv", "txt", "xyz", "f32", "r32", "r16", "raw", "pgm", "exr", "asc", "hgt"];
const SCRIPTS = ["lua", "luau"];
/** The preset that a photo is put into when no scene is open. */
const PHOTO_PRESET = "pond";

/**
 * @param {File} file
 * @param {Studio} [studio] The open scene, if there is one.
 */
export async function openFile(file, studio) {
  if (file.size === 0) throw new Refusal(`${file.name} is empty.`);
  const uses = await usesOf(file, studio);
  const use = uses.length > 1 ? await choose(`What should ${file.name} become?`, uses) : uses[0];
  if (!use) return;
  toast(`Opening ${file.name}…`);
  await use.run();
}

/** @param {SceneDocument} scene */
export function studioLink({ id }) {
  return `/?scene=${encodeURIComponent(id)}`;
}

/** @param {SceneDocument} scene */
export function openStudio(scene) {
  location.assign(studioLink(scene));
}

/**
 * @param {File} file
 * @param {Studio} [studio]
 * @returns {Promise<Use[]>}
 */
async function usesOf(file, studio) {
  const name = file.name.toLowerCase().replace(/\.hgt\.zip$/, ".hgt");
  const extension = name.slice(name.lastIndexOf(".") + 1);
  const isDocument = extension === "json" && (await file.slice(0, 1024).text()).trimStart().startsWith("{");
  /** @type {Use} */
  const asScene = {
    name: "A new scene",
    description: "This one runs on as it is.",
    run: async () => openStudio(await createScene(file.name, file, SHADERS.includes(extension) ? "glsl" : null)),
  };
  if (isDocument || ["zip", "mesh"].includes(extension)) return [asScene];
  if (SHADERS.includes(extension)) return [...asShader(file, studio?.scene), asScene];
  if (SCRIPTS.includes(extension)) {
    if (!studio) return [asScene];
    const run = async () => studio.runScript(await file.text());
    return [{ name: "This scene's script", description: "It replaces the one that is running.", run }, asScene];
  }
  if (PHOTOS.includes(extension)) return asPicture(file, studio?.scene);
  if (HEIGHTS.includes(extension)) return asHeights(file, extension, studio?.scene);
  if (PHOTOS_OR_HEIGHTS.includes(extension)) {
    return [...asPicture(file, studio?.scene), ...asHeights(file, extension.slice(0, 3), studio?.scene)];
  }
  const known = [...PHOTOS, ...PHOTOS_OR_HEIGHTS, ...HEIGHTS, ...SCRIPTS, ...SHADERS, "mesh", "zip"];
  throw new Refusal(`${file.name} is not a kind of file that Tarn opens. It takes ${known.join(", ")}.`);
}

/**
 * @param {File} file
 * @param {LiveScene} [scene]
 * @returns {Use[]}
 */
function asPicture(file, scene) {
  if (!scene) {
    const run = async () => {
      const asset = await upload(file);
      const made = await createScene(file.name, { preset: PHOTO_PRESET });
      const layer = made.layers.find((layer) => pictureKey(kindOf(layer)));
      const json = layer && { [String(pictureKey(kindOf(layer)))]: asset };
      if (layer) await call({ method: "PATCH", path: layerPath(made.id, layer.name), json });
      openStudio(made);
    };
    return [{ name: "A picture under water", description: "In a new scene.", run }];
  }
  const uses = scene.document.layers.flatMap((layer) => {
    const key = pictureKey(kindOf(layer));
    if (!key) return [];
    const run = async () => {
      await scene.set(layer.name, { [key]: await upload(file) });
      toast(`${file.name} is now the picture of ${layer.name}.`);
    };
    const description = layer[key] ? `In place of ${layer[key]}.` : "It has none yet.";
    return [{ name: `The picture of ${layer.name}`, description, run }];
  });
  const kind = catalog.kinds.find(pictureKey);
  if (uses.length > 0 || !kind) return uses;
  const run = async () => {
    const asset = await upload(file);
    const { layers } = scene.document;
    const layer = { kind: kind.name, name: freeName(kind.name, layers), [String(pictureKey(kind))]: asset };
    await scene.set(null, { layers: [layer, ...layers] });
    toast(`${file.name} now lies under the other layers.`);
  };
  return [{ name: "A picture", description: "In a new layer under the others.", run }];
}

/**
 * @param {File} file
 * @param {string} extension
 * @param {LiveScene} [scene]
 * @returns {Use[]}
 */
function asHeights(file, extension, scene) {
  const layers = (scene?.document.layers ?? []).filter((layer) =>
    kindOf(layer).fields.some(({ name, writable }) => name === "height" && writable),
  );
  /** @type {Use[]} */
  const uses = layers.map((layer) => ({
    name: `The heights of ${layer.name}`,
    description: "In place of those that it has.",
    run: async () => {
      if (!(await importHeights(file, extension, scene?.id ?? "", layer))) return;
      toast(
        `${file.name} is now the heights of ${layer.name}.${isLand(kindOf(layer)) ? " Undo brings the old land back." : ""}`,
      );
    },
  }));
  const land = catalog.kinds.find(isLand);
  if (!land || layers.some((layer) => isLand(kindOf(layer)))) return uses;
  const run = async () => {
    const made = await createScene(file.name, { layers: [{ kind: land.name }] });
    let imported = false;
    try {
      imported = await importHeights(file, extension, made.id, made.layers[0]);
    } finally {
      if (imported) openStudio(made);
      else await call({ method: "DELETE", path: scenePath(made.id) });
    }
  };
  return [...uses, { name: "A landscape", description: "Read as heights, in a new scene.", run }];
}
