// What a photo can become: a new pond, the picture of a layer, or a mask.

import { call, layerPath, send } from "../client/api.js";
import { catalog, createScene, freeName, kindOf, pictureKey, takesMask } from "../client/catalog.js";
import { openStudio } from "../ui/navigation.js";
import { toast } from "../ui/toast.js";
import { upload } from "../ui/upload.js";
import { isGrey, useAsMask } from "./masks.js";

/** @import { LiveScene } from "../client/scene.js" */
/** @import { Use } from "./open.js" */

/** The preset that a photo is put into when no scene is open, and that scene's longer side. */
const PHOTO_PRESET = "pond";
const PHOTO_SIDE = 960;

/**
 * @param {File} file
 * @param {LiveScene} [scene]
 * @returns {Promise<Use[]>}
 */
export async function photoUses(file, scene) {
  if (!scene) return [{ name: "A picture under water", description: "In a new scene.", run: () => makePond(file) }];
  return [...asPicture(file, scene), ...((await isGrey(file)) ? asMask(file, scene) : [])];
}

/** @param {File} file */
async function makePond(file) {
  const [asset, photo] = [await upload(file), await createImageBitmap(file).catch(() => null)];
  const sides = photo ? [photo.width, photo.height] : undefined;
  const size = sides?.map((side) => Math.ceil((side * PHOTO_SIDE) / Math.max(...sides)));
  const made = await createScene(file.name, { preset: PHOTO_PRESET, size });
  const layer = made.layers.find((layer) => pictureKey(kindOf(layer)));
  const json = layer && { [String(pictureKey(kindOf(layer)))]: asset, tint: null };
  if (layer) await call({ method: "PATCH", path: layerPath(made.id, layer.name), json });
  await openStudio(made);
}

/**
 * @param {File} file
 * @param {LiveScene} scene
 * @returns {Use[]}
 */
function asPicture(file, scene) {
  /** @type {(layer: string, place: (asset: string) => Promise<unknown>) => Promise<void>} */
  const put = async (layer, place) => {
    const asset = await upload(file);
    const change = () => changesPicture(scene, () => place(asset));
    const { shows } = await scene.history.record(`opening ${file.name}`, change);
    if (shows) return toast(`${file.name} is now the picture of ${layer}.`);
    const raise = () => scene.move(layer, scene.document.layers.length).then(() => scene.set(layer, { visible: true }));
    toast(`${file.name} is the picture of ${layer}, but nothing looks different. Another layer may hide it.`, {
      offer: ["Put it on top", raise],
    });
  };
  const uses = scene.document.layers.flatMap((layer) => {
    const key = pictureKey(kindOf(layer));
    if (!key) return [];
    const run = () => put(layer.name, (asset) => scene.set(layer.name, { [key]: asset }));
    const description = layer[key] ? `In place of ${layer[key]}.` : "It has none yet.";
    return [{ name: `The picture of ${layer.name}`, description, run }];
  });
  const kind = catalog.kinds.find(pictureKey);
  if (uses.length > 0 || !kind) return uses;
  const name = freeName(kind.name, scene.document.layers);
  const run = () =>
    put(name, async (asset) => {
      const json = { kind: kind.name, name, [String(pictureKey(kind))]: asset };
      await scene.change({ method: "POST", path: `${scene.path}/layers`, json });
      await scene.move(name, -scene.document.layers.length);
    });
  return [{ name: "A picture", description: "In a new layer under the others.", run }];
}

/**
 * Makes a change with the scene held still, to tell whether it shows. A scene that cannot be drawn gets no blame.
 * @param {LiveScene} scene
 * @param {() => Promise<unknown>} change
 */
async function changesPicture(scene, change) {
  const { running } = scene.document;
  const look = () =>
    send({ path: `${scene.path}/frame.rgba`, query: { width: 96 } }).then(
      async (answer) => new Uint8Array(await answer.arrayBuffer()),
      () => null,
    );
  if (running) await scene.set(null, { running: false });
  try {
    const [before, , after] = [await look(), await change(), await look()];
    return { shows: !before || !after || before.some((byte, index) => byte !== after[index]) };
  } finally {
    if (running) await scene.set(null, { running });
  }
}

/**
 * @param {File} file
 * @param {LiveScene} scene
 * @returns {Use[]}
 */
function asMask(file, scene) {
  return scene.document.layers
    .filter((layer) => takesMask(kindOf(layer)))
    .map((layer) => ({
      name: `The mask of ${layer.name}`,
      description: "Only what is white in it moves.",
      run: async () => {
        await scene.history.record(`opening ${file.name}`, () => useAsMask(scene, layer, file));
        toast(`${file.name} is now the mask of ${layer.name}.`);
      },
    }));
}
