// The scene's own keys, and deleting it.

import { call, scenePath } from "../client/api.js";
import { catalog } from "../client/catalog.js";
import { restarts } from "../client/schema.js";
import { uploadsDialog } from "../files/uploads.js";
import { form } from "../forms/form.js";
import { confirmLoss } from "../ui/dialog.js";
import { button, h, setText } from "../ui/dom.js";
import { signOutButton } from "../ui/sign-in.js";
import { withWayBack } from "./undo.js";

/** @import { Schema } from "../client/schema.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @param {LiveScene} scene */
export function settingsPanel(scene) {
  const { size, tick_rate, seed, time_scale, touch, tuio, retry, period, ttl } =
    catalog.openapi.components.schemas.Scene.properties ?? {};
  /** @type {Record<string, Schema>} */
  const properties = { size, tick_rate, seed, time_scale, touch, tuio, retry, period, ttl };
  /** @type {(key: string, value: unknown) => Promise<void>} */
  const change = (key, value) => {
    const set = () => scene.set(null, { [key]: value });
    if (!restarts(properties[key])) return set();
    const label = key.replace("_", " ");
    return withWayBack(scene, `changing the ${label}`, `A new ${label} starts things afresh.`, set);
  };
  // The values on the way through a drag are not sent: a short `ttl` or a restart would take effect.
  const { element, show } = form({ properties }, { change: (key, value, passing) => passing || change(key, value) });
  const facts = h("p", { class: "facts" });
  scene.watch((document) => {
    show(document);
    setText(facts, `Simulated on the ${document.status.backend.toUpperCase()}`);
  });
  const remove = async () => (await deleteScene(scene.id)) && location.assign("/");
  const deleter = button("Delete this scene", remove, { icon: "trash", class: "danger" });
  const restart = () =>
    withWayBack(scene, "the restart", "The scene has started afresh.", () =>
      scene.change({ method: "POST", path: `${scene.path}/restart` }),
    );
  const buttons = [
    button("Restart", restart, { icon: "reset", "aria-description": "Starts every layer afresh, at tick 0." }),
    button("Uploads", () => void uploadsDialog(), { icon: "upload" }),
    signOutButton(),
  ];
  return h("div", { class: "settings" }, element, facts, h("div", { class: "buttons" }, buttons), deleter);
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
