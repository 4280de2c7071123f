// Hands pointer and keys to the script, whose opening comment says what it does with them.

import { openingComment } from "../player/controls.js";
import { fill, h, prose } from "../ui/dom.js";

/** @import { LiveScene } from "../client/scene.js" */
/** @import { Stage } from "../studio/stage.js" */
/** @import { Tool } from "./toolbox.js" */

/**
 * @param {LiveScene} scene
 * @param {Stage} stage
 * @returns {Tool}
 */
export function touchTool(scene, stage) {
  const panel = h("p", { class: "about" });
  let shown = "";
  scene.watch(({ script }) => {
    const comment = openingComment(script);
    if (comment !== shown) fill(panel, prose(comment));
    shown = comment;
  });
  return { ...stage.picture.events, hint: "Clicks, drags and keys on the picture go to the scene's script.", panel };
}
