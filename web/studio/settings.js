// The scene's own keys, and deleting it.

import { call, scenePath } from "../client/api.js";
import { form } from "../forms/form.js";
import { confirmLoss } from "../ui/dialog.js";
import { button, h, setText } from "../ui/dom.js";

/** @import { Schema } from "../client/schema.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @type {Schema} */
const SETTINGS = {
  properties: {
    size: {
      type: "array",
      items: { type: "integer" },
      minItems: 2,
      maxItems: 2,
      description: "Width and height in pixels. A change restarts the layers that depend on it.",
    },
    tick_rate: { type: "number", description: "Ticks per second. A change restarts the scene." },
    seed: { type: "integer", description: "Where everything random starts from. A change restarts the scene." },
    ttl: { type: "number", description: "Seconds with no viewer until the scene is deleted. Empty keeps it." },
  },
};

/** @param {LiveScene} scene */
export function settingsPanel(scene) {
  const { element, show } = form(SETTINGS, { change: (key, value) => scene.set(null, { [key]: value }) });
  const facts = h("p", { class: "facts" });
  scene.watch((document) => {
    show(document);
    setText(facts, `Simulated on the ${document.status.backend.toUpperCase()} · ${document.status.viewers} watching`);
  });
  const remove = async () => (await deleteScene(scene.id)) && location.assign("/");
  const deleter = button("Delete this scene", remove, { icon: "trash", class: "danger" });
  return h("div", { class: "settings" }, element, facts, deleter);
}

/**
 * Deletes a scene once the user has confirmed it, and says whether they did.
 * @param {string} id
 */
export async function deleteScene(id) {
  const sure = await confirmLoss("Delete", id, "It ends for everyone who is watching, and cannot be brought back.");
  if (sure) await call({ method: "DELETE", path: scenePath(id) });
  return sure;
}
