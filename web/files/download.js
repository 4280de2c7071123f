// The dialog that saves a frame, a field or a snapshot.

import { curlLine, explain, send } from "../client/api.js";
import { fieldPath } from "../client/catalog.js";
import { draft } from "../forms/form.js";
import { copyLine } from "../ui/copy.js";
import { dialog } from "../ui/dialog.js";
import { button, h, setText } from "../ui/dom.js";
import { saveFile } from "../ui/files.js";
import { exportOptions } from "./options.js";

/** @import { Request } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @typedef {[request: Request, fileName: string]} Download */

/** @param {LiveScene} scene */
export function downloadDialog(scene) {
  const problem = h("p", { class: "problem", role: "alert" });
  const range = h("p", { class: "facts", role: "status" });
  const saver = (/** @type {string} */ label, /** @type {() => Download} */ wanted) => {
    const save = async () => {
      const [request, fileName] = wanted();
      element.ariaBusy = "true";
      try {
        const answer = await send(request);
        saveFile(fileName, await answer.blob());
        // A grey picture does not say what heights its black and white stand for.
        const [least, most] = ["Tarn-Min", "Tarn-Max"].map((name) => answer.headers.get(name));
        setText(range, least && most ? `Its values run from ${least} to ${most}.` : "");
        setText(problem, "");
      } catch (error) {
        setText(problem, explain(error));
      }
      element.ariaBusy = null;
    };
    const element = button(label, save, { icon: "download" });
    return element;
  };
  const whole = (/** @type {string} */ label, /** @type {string} */ route, /** @type {string} */ extension) =>
    saver(label, () => [{ path: `${scene.path}/${route}` }, `${scene.id}.${extension}`]);

  return dialog("Download", () => [
    h("h3", {}, "The frame"),
    h("div", { class: "buttons" }, whole("PNG", "frame.png", "png"), whole("JPEG", "frame.jpg", "jpg")),
    h("h3", {}, "The whole scene"),
    h("div", { class: "buttons" }, whole("Snapshot", "snapshot", "zip"), h("p", {}, "Drop it on Tarn to carry on.")),
    ...fieldPart(scene, saver),
    range,
    problem,
  ]);
}

/**
 * @param {LiveScene} scene
 * @param {(label: string, wanted: () => Download) => HTMLElement} saver
 */
function fieldPart(scene, saver) {
  const fields = scene.document.layers.flatMap(({ name, status }) =>
    Object.keys(status.fields).map((field) => `${name}/${field}`),
  );
  if (fields.length === 0) return [];
  /** @returns {Download} */
  const wanted = () => {
    const { field, format, ...query } = options.values();
    const [layer, name] = field.split("/");
    return [{ path: fieldPath(scene.id, layer, name, format), query }, `${scene.id}-${layer}-${name}.${format}`];
  };
  const options = draft(exportOptions(fields), { change: () => (command.input.value = curlLine(...wanted())) });
  const command = copyLine("The same with curl", curlLine(...wanted()));
  return [
    h("h3", {}, "A field"),
    options.element,
    h("div", { class: "buttons" }, saver("Field", wanted)),
    command.element,
  ];
}
