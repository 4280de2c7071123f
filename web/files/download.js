// The dialog that saves a frame, a field or a snapshot.

import { curlLine, explain, send } from "../client/api.js";
import { fieldPath } from "../client/catalog.js";
import { newest, pause } from "../client/newest.js";
import { changingDraft } from "../forms/changing.js";
import { copyLine } from "../ui/copy.js";
import { dialog } from "../ui/dialog.js";
import { button, fileSize, fill, h, prose, setMessage } from "../ui/dom.js";
import { saveFile } from "../ui/files.js";
import { progressBar } from "../ui/progress.js";
import { agreeing, exportOptions, plainly } from "./options.js";

/** @import { Request } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @typedef {[request: Request, fileName: string]} Download */

/** The file is only measured once its options have been left alone for this long. */
const SETTLE_MS = 150;

/** @param {LiveScene} scene */
export function downloadDialog(scene) {
  const problem = h("p", { class: "problem", role: "alert" });
  const saver = (/** @type {string} */ label, /** @type {() => Download} */ wanted) => {
    const save = async () => {
      const [request, fileName] = wanted();
      try {
        saveFile(fileName, await scene.inTurn(async () => (await send(request)).blob()));
        setMessage(problem, "");
      } catch (error) {
        setMessage(problem, explain(error));
      }
    };
    return button(label, save, { icon: "download" });
  };
  const whole = (/** @type {string} */ label, /** @type {string} */ route, /** @type {string} */ extension) =>
    saver(label, () => [{ path: `${scene.path}/${route}` }, `${scene.id}.${extension}`]);

  const shown = new AbortController();
  return dialog("Download", () => [
    progressBar(scene, shown.signal),
    h("h3", {}, "The frame"),
    h("div", { class: "buttons" }, whole("PNG", "frame.png", "png"), whole("JPEG", "frame.jpg", "jpg")),
    h("h3", {}, "The whole scene"),
    h("div", { class: "buttons" }, whole("Snapshot", "snapshot", "zip"), h("p", {}, "Drop it on Tarn to carry on.")),
    ...fieldPart(scene, saver),
    problem,
  ]).then(() => shown.abort());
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
    const { field = fields[0], format = "png", ...query } = options.values();
    const [layer, name] = field.split("/");
    const stem = [scene.id, layer, name, query.encoding].filter(Boolean).join("-");
    return [{ path: fieldPath(scene.id, layer, name, format), query }, `${stem}.${format}`];
  };
  const facts = h("div", { class: "forecast", role: "status" });
  const measure = newest(async () => {
    facts.ariaBusy = "true";
    await pause(SETTLE_MS);
    fill(facts, await scene.inTurn(() => forecast(wanted()[0])));
    facts.ariaBusy = null;
  });
  const changed = () => {
    command.input.value = curlLine(...wanted());
    measure();
  };
  const options = changingDraft((values) => exportOptions(fields, values), {}, agreeing, changed);
  const command = copyLine("The same with curl", "");
  changed();
  return [
    h("h3", {}, "A field"),
    options.element,
    facts,
    h("div", { class: "buttons" }, saver("Field", wanted)),
    command.element,
  ];
}

/**
 * What a field's file will be, without fetching it.
 * @param {Request} request
 */
async function forecast(request) {
  try {
    // The answer to HEAD has no words for a refusal.
    const { headers } = await send({ ...request, method: "HEAD" }).catch(() => send(request));
    const [width, height, least, most, remark, warning] = ["Width", "Height", "Min", "Max", "Remark", "Warning"].map(
      (name) => headers.get(`Tarn-${name}`),
    );
    const weight = fileSize(Number(headers.get("Content-Length")));
    // A grey picture does not say what heights its black and white stand for.
    const range = request.query?.encoding ? "" : ` Its values run from ${least} to ${most}.`;
    return [
      h("p", { class: "facts" }, `${width} × ${height}, ${weight}.${range}`),
      remark && h("p", {}, remark),
      warning && h("p", { class: "warning" }, prose(plainly(warning))),
    ];
  } catch (error) {
    return [h("p", { class: "problem" }, prose(plainly(explain(error))))];
  }
}
