// A layer's actions as buttons. One that takes arguments opens a form for them.

import { Cancelled, explain } from "../client/api.js";
import { actionOf, gridOfLayer, writableFields } from "../client/catalog.js";
import { inMode } from "../client/schema.js";
import { draft } from "../forms/form.js";
import { erosionDraft } from "../tools/land.js";
import { actionsLeftToTools } from "../tools/toolbox.js";
import { button, h, setMessage, titled } from "../ui/dom.js";
import { toast } from "../ui/toast.js";

/** @import { Values } from "../client/api.js" */
/** @import { Action, Kind } from "../client/catalog.js" */
/** @import { LiveScene } from "../client/scene.js" */

/** The actions that replace what a layer holds. */
const REPLACING = /^(reset|calm|clear|fill|vaporize|remove_)/;

/**
 * @param {LiveScene} scene
 * @param {string} layer
 * @param {Kind} kind
 */
export function actionBar(scene, layer, kind) {
  const actions = kind.actions.filter(({ name }) => !actionsLeftToTools(kind).includes(name));
  /** @type {{ opener: HTMLElement, panel: HTMLElement }[]} */
  const forms = [];
  const unfold = (/** @type {HTMLElement | null} */ wanted) => {
    for (const { opener, panel } of forms) {
      panel.hidden = panel !== wanted;
      opener.ariaExpanded = String(panel === wanted);
    }
  };
  const problem = h("p", { class: "problem", role: "alert" });
  scene.on("changed", () => setMessage(problem, ""));
  /** @type {(name: string, args: Values) => Promise<void>} */
  const run = async (name, args) => {
    const act = () => scene.act(layer, name, args);
    try {
      const needsCopy = REPLACING.test(name) && !actionOf(kind, "undo");
      const result = await (needsCopy ? scene.history.record(`${titled(name)} on ${layer}`, act) : act());
      const told = Object.entries(result ?? {}).map(([key, value]) => `${key} ${JSON.stringify(value)}`);
      if (told.length > 0) toast(`${titled(name)}: ${told.join(", ")}`);
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      setMessage(problem, explain(error));
    }
  };
  const buttons = actions.map((action) => {
    const described = { "aria-description": action.description };
    if (Object.keys(inMode(action.args).properties).length === 0) {
      return button(titled(action.name), () => run(action.name, {}), described);
    }
    const panel = actionForm(scene, layer, action, (args) => run(action.name, args));
    const opener = button(`${titled(action.name)}…`, () => unfold(panel.hidden ? panel : null), described);
    forms.push({ opener, panel });
    return opener;
  });
  unfold(null);
  const panels = forms.map(({ panel }) => panel);
  return actions.length > 0 && h("div", { class: "actions" }, h("div", { class: "buttons" }, buttons), panels, problem);
}

/**
 * @param {LiveScene} scene
 * @param {string} layer
 * @param {Action} action
 * @param {(args: Values) => Promise<void>} run
 */
function actionForm(scene, layer, action, run) {
  const fields = () => writableFields(scene.layer(layer));
  const { element, values } =
    action.name === "erode"
      ? erosionDraft(scene, layer, action)
      : draft(action.args, { values: middle(scene, layer, action), fields });
  const runner = button(titled(action.name), () => run(values()), { class: "primary" });
  return h("div", { class: "arguments", role: "group", "aria-label": `Arguments of ${action.name}` }, element, runner);
}

/**
 * Arguments that put an action's place in the middle of the picture, where its effect is seen.
 * @param {LiveScene} scene
 * @param {string} layer
 * @param {Action} action
 */
function middle(scene, layer, action) {
  const [x, y] = scene.document.size.map((side) => side / 2);
  const cell = gridOfLayer(scene.layer(layer))?.map((side) => side >> 1);
  const places = { x, y, cell, from: [x / 2, y], to: [x * 1.5, y] };
  return Object.fromEntries(Object.entries(places).filter(([key]) => key in inMode(action.args).properties));
}
