// What a file of GLSL can become in the scene that is open.

import { freeName } from "../client/catalog.js";
import { toast } from "../ui/toast.js";

/** @import { LiveScene } from "../client/scene.js" */
/** @import { Use } from "./open.js" */

export const SHADERS = ["glsl", "frag"];

/**
 * @param {File} file
 * @param {LiveScene} [scene]
 * @returns {Use[]}
 */
export function asShader(file, scene) {
  if (!scene) return [];
  const { layers } = scene.document;
  const replacements = layers
    .filter(({ kind }) => kind === "shader")
    .map(({ name }) => ({
      name: `The code of ${name}`,
      description: "In place of the code that is running.",
      run: async () => {
        await scene.set(name, { code: await file.text() });
        toast(`${file.name} is now the code of ${name}.`);
      },
    }));
  const add = async () => {
    const json = { kind: "shader", name: freeName("shader", layers), code: await file.text() };
    await scene.change({ method: "POST", path: `${scene.path}/layers`, json });
    toast(`${file.name} now lies over the other layers.`);
  };
  return [...replacements, { name: "A new layer", description: "Over the others, which it can read.", run: add }];
}
