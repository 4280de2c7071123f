// Hands pointer and keys to the script, whose opening comment says what it does with them.

import { openingComment } from "../player/controls.js";
import { h, setMessage, setText } from "../ui/dom.js";

/** @import { LiveScene } from "../client/scene.js" */
/** @import { Stage } from "../studio/stage.js" */
/** @import { Tool } from "./toolbox.js" */

/**
 * @param {LiveScene} scene
 * @param {Stage} stage
 * @returns {Tool}
 */
export function touchTool(scene, stage) {
  const [hint, about] = [h("p", { class: "hint" }), h("p", { class: "about" })];
  scene.watch(({ script, status }) => {
    const heard = status.inputs.map((input) => (input === "key" ? "keys" : "clicks")).join(" and ");
    setText(
      hint,
      heard ? `The scene's script takes ${heard} on the picture.` : "No script here takes clicks or keys yet.",
    );
    // With controls, the comment is already on show above them.
    setMessage(about, status.controls.length > 0 ? "" : openingComment(script));
  });
  return { ...stage.picture.events, hint: "", panel: h("div", { class: "touch" }, hint, about) };
}
