// The scene's own keys, and deleting it.

import { call, scenePath } from "../client/api.js";
import { catalog } from "../client/catalog.js";
import { form } from "../forms/form.js";
import { confirmLoss } from "../ui/dialog.js";
import { button, h, setText } from "../ui/dom.js";

/** @import { LiveScene } from "../client/scene.js" */

/** @param {LiveScene} scene */
export function settingsPanel(scene) {
  const { size, tick_rate, seed, time_scale, touch, tuio, retry, period, ttl } =
    catalog.openapi.components.schemas.Scene.properties ?? {};
  const schema = { properties: { size, tick_rate, seed, time_scale, touch, tuio, retry, period, ttl } };
  // Most of these keys restart the scene, so the values on the way through a drag are not sent.
  const { element, show } = form(schema, {
    change: (key, value, passing) => passing || scene.set(null, { [key]: value }),
  });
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
