// Masks as pictures: white for water. The server fits one over the whole scene, so it is drawn here where its photo lies.

import { call, send } from "../client/api.js";
import { assetPath, kindOf, pictureKey, randomPart, takesMask, uploadAsset } from "../client/catalog.js";
import { h } from "../ui/dom.js";
import { upload } from "../ui/upload.js";

/** @import { Layer } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @typedef {[x: number, y: number, width: number, height: number]} Rect */

/** What the name of a mask that was made here starts with. */
const PAINTED = "painted-mask-";
const LONGEST_SIDE = 1280;

/**
 * A black mask for a scene, to draw on in scene pixels.
 * @param {[number, number]} size
 * @param {HTMLCanvasElement} [canvas]
 */
export function blankMask([width, height], canvas = h("canvas")) {
  const scale = Math.min(LONGEST_SIDE / Math.max(width, height), 1);
  Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.scale(canvas.width / width, canvas.height / height);
  pen.fillRect(0, 0, width, height);
  return pen;
}

/**
 * Where an `image` layer puts a picture, in scene pixels.
 * @param {{ width: number, height: number }} picture
 * @param {[number, number]} size The scene's.
 * @param {{ [key: string]: any }} [layer]
 * @returns {Rect}
 */
export function placement({ width, height }, size, { rect, fit = "cover" } = {}) {
  const [x, y, across, down] = rect ?? [0, 0, ...size];
  if (fit === "stretch") return [x, y, across, down];
  if (fit === "tile") return [x, y, width, height];
  const scale = (fit === "contain" ? Math.min : Math.max)(across / width, down / height);
  return [x + (across - width * scale) / 2, y + (down - height * scale) / 2, width * scale, height * scale];
}

/**
 * Null if there is no such asset, or this browser cannot read it.
 * @param {string} name
 */
export async function assetBitmap(name) {
  try {
    return await createImageBitmap(await (await send({ path: assetPath(name) })).blob());
  } catch {
    return null;
  }
}

/**
 * Gives a layer a new mask, or none. Each gets a name of its own, since a copy of the scene may be using the last.
 * @param {LiveScene} scene
 * @param {string} layer
 * @param {HTMLCanvasElement | null} canvas
 */
export async function storeMask(scene, layer, canvas) {
  /** @type {Blob | null} */
  const blob = canvas && (await new Promise((resolve) => canvas.toBlob(resolve)));
  const mask = blob && (await uploadAsset(new File([blob], `${PAINTED}${randomPart()}.png`))).name;
  const old = scene.layer(layer)?.mask;
  await scene.set(layer, { mask });
  // The server refuses if another scene uses it.
  if (old?.startsWith(PAINTED)) await call({ method: "DELETE", path: assetPath(old) }).catch(() => {});
  return mask;
}

/**
 * Makes a file a layer's mask, lying as the photo under that layer does.
 * @param {LiveScene} scene
 * @param {Layer} layer
 * @param {File} file
 */
export async function useAsMask(scene, layer, file) {
  const photo = photoUnder(scene, layer);
  if (!photo || (!photo.rect && photo.fit === "cover")) return scene.set(layer.name, { mask: await upload(file) });
  const [mask, { size }] = [await createImageBitmap(file), scene.document];
  const pen = blankMask(size);
  pen.drawImage(mask, ...placement(mask, size, photo));
  await storeMask(scene, layer.name, pen.canvas);
}

/**
 * Makes a change that moves a photo, and moves the masks that lie over it too.
 * @param {LiveScene} scene
 * @param {Layer} photo
 * @param {string} what For the history.
 * @param {() => Promise<void>} change
 */
export function moveMasks(scene, photo, what, change) {
  const { layers, size } = scene.document;
  const isOver = (/** @type {Layer} */ layer) => photoUnder(scene, layer)?.name === photo.name;
  const masked = layers.filter((layer) => takesMask(kindOf(layer)) && layer.mask && isOver(layer));
  if (masked.length === 0) return change();
  return scene.history.record(what, async () => {
    await change();
    const picture = await assetBitmap(photo[String(pictureKey(kindOf(photo)))]);
    // A built-in picture is made to fit its rectangle.
    const [from, to] = [photo, scene.layer(photo.name)].map((layer) =>
      picture ? placement(picture, size, layer) : (layer?.rect ?? [0, 0, ...size]),
    );
    for (const layer of masked) {
      const [mask, pen] = [await assetBitmap(layer.mask), blankMask(size)];
      if (!mask) continue;
      pen.transform(to[2] / from[2], 0, 0, to[3] / from[3], to[0], to[1]);
      pen.translate(-from[0], -from[1]);
      pen.drawImage(mask, ...placement(mask, size));
      await storeMask(scene, layer.name, pen.canvas);
    }
  });
}

/**
 * Whether a picture file has no colour in it, as a mask has none.
 * @param {File} file
 */
export async function isGrey(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  const pen = blankMask([32, 32]);
  if (bitmap) pen.drawImage(bitmap, 0, 0, 32, 32);
  const { data } = pen.getImageData(0, 0, 32, 32);
  return bitmap !== null && data.every((value, index) => index % 4 > 1 || Math.abs(value - data[index + 1]) < 8);
}

/**
 * @param {LiveScene} scene
 * @param {Layer} layer
 */
function photoUnder({ document: { layers } }, { name }) {
  const below = layers.slice(
    0,
    layers.findIndex((layer) => layer.name === name),
  );
  return below.findLast((layer) => layer.visible && layer[pictureKey(kindOf(layer)) ?? ""]);
}
