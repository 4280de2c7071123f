// The progress of a scene's long work, with the button that cancels it.

import { call } from "../client/api.js";
import { button, h, setText } from "./dom.js";

/** @import { LiveScene } from "../client/scene.js" */

/**
 * @param {LiveScene} scene
 * @param {AbortSignal} [signal] Says that it is no longer on show.
 */
export function progressBar(scene, signal) {
  const bar = h("progress", { "aria-label": "Progress" });
  const share = h("span");
  const cancel = button("Cancel", () => call({ method: "POST", path: `${scene.path}/cancel` }));
  // These presses are for the button, not for the picture under it.
  const stop = (/** @type {Event} */ event) => event.stopPropagation();
  const why = h("p", { class: "hint" }, "The scene is at work. Changes and downloads wait for it.");
  const element = h("div", { class: "progress", onpointerdown: stop, onkeydown: stop }, bar, share, cancel, why);
  scene.watch(({ status: { progress } }) => {
    element.hidden = progress === null;
    bar.value = progress ?? 0;
    setText(share, `${Math.round(bar.value * 100)}%`);
  }, signal);
  return element;
}
