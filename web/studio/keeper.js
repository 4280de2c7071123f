// Says when a scene will go, if it will, and offers to keep it.

import { call, scenePath, send } from "../client/api.js";
import { catalog, freshId } from "../client/catalog.js";
import { button, h, setMessage } from "../ui/dom.js";
import { openStudio } from "../ui/navigation.js";
import { toast } from "../ui/toast.js";

/** @import { SceneDocument } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @param {LiveScene} scene */
export function keeper(scene) {
  const keep = async () => {
    await scene.set(null, { ttl: null });
    toast(`Kept until it is deleted${scene.document.status.saved ? "" : ", or the server stops"}.`);
  };
  const keepCopy = async () => {
    const body = await scene.inTurn(async () => (await send({ path: `${scene.path}/snapshot` })).blob());
    const copy = await call({ method: "POST", path: "/v1/scenes", query: { id: freshId(scene.id) }, body });
    await openStudio(await call({ method: "PATCH", path: scenePath(copy.id), json: { ttl: null } }));
  };
  const fate = h("span");
  const [keeping, copying] = [
    button("Keep", keep, { icon: "pin", class: "primary" }),
    button("Keep a copy", keepCopy, { icon: "pin", class: "primary" }),
  ];
  const element = h("div", { class: "keeper" }, fate, keeping, copying);
  scene.watch((document) => {
    setMessage(fate, fateOf(document));
    element.hidden = !fate.textContent;
    fate.classList.toggle("warning", document.status.save_error !== null);
    copying.hidden = document.status.saved || !catalog.info.saves;
    keeping.hidden = document.ttl === null || !copying.hidden;
  });
  return element;
}

/** @param {SceneDocument} document */
function fateOf({ ttl, status }) {
  if (ttl !== null) {
    const span = ttl < 120 ? `${ttl} s` : ttl < 7200 ? `${Math.round(ttl / 60)} min` : `${Math.round(ttl / 3600)} h`;
    return `Temporary: deleted ${span} after everyone has left`;
  }
  if (status.save_error) return `Not saved: ${status.save_error}`;
  return status.saved ? "" : "Not saved: gone when the server stops";
}
