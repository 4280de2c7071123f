// The stack of layers, topmost first, each with the controls of its kind.

import { layerPath } from "../client/api.js";
import { catalog, freeName, gridOfLayer, kindOf, mainField, pictureKey } from "../client/catalog.js";
import { inMode, modeKey, patchBetween, removes, restarts } from "../client/schema.js";
import { moveMasks } from "../files/masks.js";
import { form } from "../forms/form.js";
import { keysLeftToTools } from "../tools/toolbox.js";
import { choose, confirmLoss } from "../ui/dialog.js";
import { button, figure, h, icon, iconButton, keyedList, relabel, setMessage, setText } from "../ui/dom.js";
import { actionBar } from "./actions.js";
import { withWayBack } from "./undo.js";

/** @import { Layer } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** @param {LiveScene} scene */
export function layersPanel(scene) {
  const list = h("div", { class: "layers" });
  /** The layer whose card starts open: the highest with a field to play with, and later any that is added here. */
  let wanted = (scene.document.layers.findLast(mainField) ?? scene.document.layers.at(-1))?.name;
  /** @type {(layers: Layer[]) => void} */
  const show = keyedList(
    list,
    ({ name, kind }) => `${name} ${kind}`,
    (layer) => layerCard(scene, layer, layer.name === wanted),
  );
  scene.watch(({ layers }) => show(layers.toReversed()));
  const add = async () => {
    const kind = await choose("Add a layer", catalog.kinds);
    if (!kind) return;
    wanted = freeName(kind.name, scene.document.layers);
    await scene.change({ method: "POST", path: `${scene.path}/layers`, json: { kind: kind.name, name: wanted } });
  };
  return h("div", {}, button("Add a layer", add, { icon: "plus", class: "add" }), list);
}

/**
 * @param {LiveScene} scene
 * @param {Layer} layer
 * @param {boolean} open
 */
function layerCard(scene, layer, open) {
  const { name } = layer;
  const kind = kindOf(layer);
  const suits = (/** @type {Layer} */ other) =>
    other.name !== name && ("on" in layer ? kindOf(other).carries : !("onto" in layer) || kindOf(other).catches);
  const others = () => scene.document.layers.filter(suits).map((other) => other.name);
  const parameters = form(kind.params, {
    layers: others,
    fields: () => scene.document.layers.flatMap(fieldNames),
    omit: keysLeftToTools(kind),
    change: (key, value, passing) => setParameter(scene, layer, key, value, passing),
  });
  const facts = h("p", { class: "facts" });
  const trouble = h("p", { class: "problem", role: "alert" });
  const body = h("div", { class: "body" }, actionBar(scene, name, kind), parameters.element, facts);
  const unfold = (/** @type {boolean} */ unfolded) => {
    body.hidden = !unfolded;
    title.ariaExpanded = String(unfolded);
  };
  const title = h(
    "button",
    { class: "name", "aria-description": kind.description, onclick: () => unfold(Boolean(body.hidden)) },
    icon("chevron"),
    h("strong", {}, name),
    name !== kind.name && h("span", {}, kind.name),
  );
  unfold(open);

  const place = () => scene.document.layers.findIndex((other) => other.name === name);
  const move = (/** @type {number} */ by) => scene.move(name, by);
  const remove = async () => {
    const warning = scene.document.script === null ? "" : " If the script uses it, the script will fail.";
    if (!(await confirmLoss("Remove", name, `Its settings and its state go with it.${warning}`))) return;
    const request = { method: "DELETE", path: layerPath(scene.id, name) };
    await withWayBack(scene, `removing ${name}`, `${name} is gone.`, () => scene.change(request));
  };
  const raiser = iconButton("up", `Raise ${name}`, () => move(1));
  const lowerer = iconButton("down", `Lower ${name}`, () => move(-1));
  const eye = iconButton("eye", `Hide ${name}`, () => scene.set(name, { visible: !layer.visible }));
  const header = h("header", {}, title, raiser, lowerer, eye, iconButton("trash", `Remove ${name}`, remove));
  const element = h("section", { class: "layer", "aria-label": `Layer ${name}` }, header, trouble, body);

  const show = (/** @type {Layer} */ newer) => {
    layer = newer;
    element.classList.toggle("unseen", !layer.visible);
    relabel(eye, layer.visible ? "eye" : "eye-shut", `${layer.visible ? "Hide" : "Show"} ${name}`);
    raiser.disabled = place() === scene.document.layers.length - 1;
    lowerer.disabled = place() === 0;
    parameters.show(layer);
    setMessage(trouble, layer.status.error);
    setText(facts, summary(layer));
  };
  return { element, show };
}

/**
 * Changes a parameter, so that it can be undone if setting it back would not undo it.
 * @param {LiveScene} scene
 * @param {Layer} layer
 * @param {string} key
 * @param {unknown} value
 * @param {boolean} [passing]
 */
async function setParameter(scene, layer, key, value, passing) {
  const [{ name }, kind] = [layer, kindOf(layer)];
  const schema = inMode(kind.params, layer).properties[key];
  const set = () => scene.set(name, { [key]: patchBetween(layer[key], value) }, passing);
  const what = `changing the ${key.replaceAll("_", " ")} of ${name}`;
  if (restarts(schema)) return passing || withWayBack(scene, what, `${name} has started afresh.`, set);
  if (pictureKey(kind) && ["fit", "rect"].includes(key)) return moveMasks(scene, layer, what, set);
  const loses = key === "mask" || key === modeKey(kind.params) || removes(schema, layer[key], value);
  return loses && !passing ? scene.history.record(what, set) : set();
}

/** @param {Layer} layer */
function summary(layer) {
  const figures = Object.entries(layer.status).filter(([, value]) => typeof value === "number");
  const cells = gridOfLayer(layer)?.join(" × ").concat(" cells");
  const parts = figures.map(([name, value]) => `${name.replaceAll("_", " ")} ${figure(value)}`);
  return [cells, ...parts].filter(Boolean).join(" · ");
}

/**
 * Its fields, as other layers name them.
 * @param {Layer} layer
 */
function fieldNames({ name, status }) {
  return Object.keys(status.fields).map((field) => `${name}.${field}`);
}
