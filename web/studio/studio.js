// The studio's page: the stage on one side, and layers, script and settings on the other.

import { LiveScene } from "../client/scene.js";
import { scriptPanel } from "../editor/panel.js";
import { downloadDialog } from "../files/download.js";
import { openFiles } from "../files/open.js";
import { controlsForm, openingComment } from "../player/controls.js";
import { toolbox } from "../tools/toolbox.js";
import { button, fill, h, icon, prose, setMessage } from "../ui/dom.js";
import { acceptDrops, pickFile } from "../ui/files.js";
import { tabs } from "../ui/tabs.js";
import { dismissFailure } from "../ui/toast.js";
import { keeper } from "./keeper.js";
import { layersPanel } from "./layers.js";
import { settingsPanel } from "./settings.js";
import { shareDialog } from "./share.js";
import { Stage } from "./stage.js";
import { transport } from "./transport.js";
import { undoButtons } from "./undo.js";

/** @import { SceneDocument } from "../client/api.js" */

/** @param {SceneDocument} initial */
export function studio(initial) {
  const scene = new LiveScene(initial);
  const stage = new Stage(scene);
  const tools = toolbox(scene, stage);
  const script = scriptPanel(scene);
  const panels = { Layers: layersPanel(scene), Script: script.element, Scene: settingsPanel(scene) };
  const { list, select } = tabs(panels);
  const runScript = (/** @type {string} */ source) => {
    select("Script");
    return script.run(source);
  };
  const open = (/** @type {File[]} */ files) => openFiles(files, { scene, runScript });
  const pick = () => void pickFile().then((file) => file && open([file]));
  acceptDrops(open);
  scene.on("changed", dismissFailure);
  scene.watch(({ status }) => list.children[1].classList.toggle("alarm", status.script_error !== null));
  document.title = `${scene.id} · Tarn`;

  return h(
    "div",
    { class: "studio" },
    h(
      "header",
      { class: "bar" },
      h("a", { class: "brand", href: "/", "aria-label": "Tarn: the gallery" }, icon("tarn"), h("span", {}, "Tarn")),
      h("h1", {}, scene.id),
      keeper(scene),
      undoButtons(scene),
      button("Open a file", pick, { icon: "upload", class: "bare" }),
      button("Download", () => void downloadDialog(scene), { icon: "download", class: "bare" }),
      button("Share", () => void shareDialog(scene), { icon: "share" }),
    ),
    h("main", {}, tools.bar, transport(scene, stage, tools.sendsKeys), tools.dock),
    h("aside", {}, controlsPanel(scene), list, Object.values(panels), helpLine()),
  );
}

/**
 * The script's own controls, under what it says of itself.
 * @param {LiveScene} scene
 */
function controlsPanel(scene) {
  const controls = controlsForm((values, passing) => scene.set(null, { controls: values }, passing));
  const about = h("p");
  const element = h("section", { class: "lesson" }, about, controls.element);
  scene.watch(({ script, status, controls: values }) => {
    controls.show(status.controls, values);
    setMessage(about, openingComment(script));
    element.hidden = status.controls.length === 0;
  });
  return element;
}

/** Shows the description of whatever the pointer or the focus is on. */
function helpLine() {
  const element = h("p", { class: "help", "aria-hidden": "true" });
  const follow = (/** @type {Event} */ { target }) => {
    const described = target instanceof Element ? target.closest("[aria-description]") : null;
    fill(element, prose(described?.ariaDescription ?? ""));
  };
  addEventListener("pointerover", follow);
  addEventListener("focusin", follow);
  return element;
}
