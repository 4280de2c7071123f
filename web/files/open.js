// Works out what a file could be used for, asks if that is not plain, and does it.

import { call, Refusal, scenePath } from "../client/api.js";
import { catalog, createScene, isLand, kindOf } from "../client/catalog.js";
import { choose } from "../ui/dialog.js";
import { fileSize } from "../ui/dom.js";
import { openStudio } from "../ui/navigation.js";
import { toast } from "../ui/toast.js";
import { upload } from "../ui/upload.js";
import { importHeights } from "./heights.js";
import { photoUses } from "./photos.js";
import { asShader, SHADERS } from "./shader.js";

/** @import { LiveScene } from "../client/scene.js" */

/**
 * @typedef {{ name: string, description: string, run: () => Promise<unknown> }} Use
 * @typedef {{ scene: LiveScene, runScript: (source: string) => Promise<void> }} Studio
 */

const PHOTOS = ["jpg", "jpeg", "jfif", "webp", "gif"];
const PHOTOS_OR_HEIGHTS = ["png", "bmp", "tif", "tiff"];
const HEIGHTS = ["npy", "json", "csv", "tsv", "txt", "xyz", "f32", "r32", "r16", "raw", "pgm", "exr", "asc", "hgt"];
const SCRIPTS = ["lua", "luau"];

/**
 * Opens one of some files. The other pictures among them are uploaded, to be picked later.
 * @param {File[]} files
 * @param {Studio} [studio]
 */
export async function openFiles(files, studio) {
  if (files.length === 1) return openFile(files[0], studio);
  const pictures = await Promise.all(files.map(isPicture));
  const options = files.map((file, index) => {
    const otherwise = pictures[index] ? "Otherwise it goes to Uploads." : "Otherwise it is left out.";
    return { name: file.name, description: `${fileSize(file.size)}. ${otherwise}`, file };
  });
  const chosen = (await choose("Which of these should be opened?", options))?.file;
  if (!chosen) return;
  for (const file of files.filter((file, index) => pictures[index] && file !== chosen)) await upload(file);
  await openFile(chosen, studio);
}

/** @param {File} file */
function isPicture(file) {
  return createImageBitmap(file).then(Boolean, () => false);
}

/**
 * @param {File} file
 * @param {Studio} [studio] The open scene, if there is one.
 */
async function openFile(file, studio) {
  if (file.size === 0) throw new Refusal(`${file.name} is empty.`);
  const uses = await usesOf(file, studio);
  const use = uses.length > 1 ? await choose(`What should ${file.name} become?`, uses) : uses[0];
  if (!use) return;
  await use.run();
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
    run: async () => openStudio(await createScene(file.name, file)),
  };
  if (extension === "zip" && studio) return [asScene, asRestoration(file, studio.scene)];
  if (isDocument || ["zip", "mesh"].includes(extension)) return [asScene];
  if (SHADERS.includes(extension)) return [...asShader(file, studio?.scene), asScene];
  if (SCRIPTS.includes(extension)) {
    if (!studio) return [asScene];
    const run = async () => studio.runScript(await file.text());
    return [{ name: "This scene's script", description: "It replaces the one that is running.", run }, asScene];
  }
  if (PHOTOS.includes(extension)) return photoUses(file, studio?.scene);
  if (HEIGHTS.includes(extension)) return asHeights(file, extension, studio?.scene);
  if (PHOTOS_OR_HEIGHTS.includes(extension)) {
    return [...(await photoUses(file, studio?.scene)), ...asHeights(file, extension.slice(0, 3), studio?.scene)];
  }
  // The server has advice on the kinds of photo that it cannot read.
  if (["heic", "heif", "avif"].includes(extension) || (await isPicture(file))) return photoUses(file, studio?.scene);
  const known = [...PHOTOS, ...PHOTOS_OR_HEIGHTS, ...HEIGHTS, ...SCRIPTS, ...SHADERS, "mesh", "zip"];
  throw new Refusal(`${file.name} is not a kind of file that Tarn opens. It takes ${known.join(", ")}.`);
}

/**
 * @param {File} file
 * @param {LiveScene} scene
 * @returns {Use}
 */
function asRestoration(file, { history }) {
  const run = () => history.record(`opening ${file.name}`, () => history.restore(file));
  return { name: "This scene", description: "In place of all that is in it. Its links keep working.", run };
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
      const replace = () => importHeights(file, extension, scene?.id ?? "", layer);
      // Land keeps its own history.
      if (!(await (isLand(kindOf(layer)) ? replace() : scene?.history.record(`opening ${file.name}`, replace)))) return;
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
      if (imported) await openStudio(made);
      else await call({ method: "DELETE", path: scenePath(made.id) });
    }
  };
  return [...uses, { name: "A landscape", description: "Read as heights, in a new scene.", run }];
}
