// The script's panel: the editor, what went wrong and where, and the log.

import { explain } from "../client/api.js";
import { catalog } from "../client/catalog.js";
import { button, h, setMessage, setText } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { Editor } from "./editor.js";
import { logView } from "./log.js";

/** @import { LiveScene } from "../client/scene.js" */

const STARTER = `-- This scene has no script yet. Change this one, and press Ctrl-Enter.
scene.on("pointer", function(p)
  print(p.phase, p.x, p.y)
end)
`;

/** @param {LiveScene} scene */
export function scriptPanel(scene) {
  const editor = new Editor({ edited: () => show(), run: () => run() });
  const state = h("span", { class: "hint", role: "status" });
  const problem = h("button", { class: "problem", role: "alert", onclick: () => line && editor.goTo(line) });
  /** What Revert, or a dropped script, has last set aside. @type {string | null} */
  let reverted = null;
  const revert = () => {
    reverted = editor.text;
    load(running());
  };
  const restore = () => {
    [editor.text, reverted] = [reverted ?? editor.text, null];
    show();
  };
  const reverter = button("Revert", revert, { class: "bare" });
  const restorer = button("Bring my edit back", restore, { class: "bare" });
  /** The running script as it was when the editor last took it. */
  let base = "";
  /** The text that the server last refused, and why. @type {{ text: string, detail: string } | null} */
  let refused = null;
  /** @type {number | null} */
  let line = null;

  // A textarea has only line feeds.
  const running = () => scene.document.script?.replace(/\r\n?/g, "\n") ?? STARTER;
  const isEdited = () => editor.text !== base;
  const load = (/** @type {string} */ text) => {
    editor.text = base = text;
    refused = null;
    show();
  };
  const show = () => {
    if (editor.text === running()) [base, refused] = [editor.text, null];
    const overtaken = base !== running();
    const detail = refused?.detail ?? scene.document.status.script_error ?? "";
    // A line number only holds for the text that it was given for.
    const applies = editor.text === (refused?.text ?? running());
    line = applies ? lineInScript(detail) : null;
    editor.mark(line);
    setMessage(problem, detail);
    reverter.hidden = !isEdited();
    restorer.hidden = isEdited() || reverted === null;
    const resting = scene.document.script === null ? "" : "Running";
    setText(state, !isEdited() ? resting : overtaken ? "Edited here, and changed elsewhere" : "Edited");
  };
  const run = async (text = editor.text) => {
    if (text !== editor.text) [reverted, editor.text] = [isEdited() ? editor.text : reverted, text];
    const sent = editor.text;
    try {
      const request = { method: "PUT", path: `${scene.path}/script`, body: sent };
      await scene.history.record("running the script", () => scene.change(request));
      [base, refused] = [sent, null];
      toast("The script is running.");
    } catch (error) {
      refused = { text: sent, detail: explain(error) };
    }
    show();
    editor.reveal();
  };

  load(running());
  scene.on("document", () => (!isEdited() && base !== running() ? load(running()) : show()));
  addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
  const runner = button("Run", () => run(), { icon: "play", class: "primary", "aria-keyshortcuts": "Control+Enter" });
  const header = h("div", { class: "buttons" }, runner, h("kbd", {}, "Ctrl ↵"), state, reverter, restorer);
  return { element: h("div", { class: "script" }, header, editor.element, problem, logView(scene)), run };
}

/**
 * The line of the script that an error names. An effect's file, an equation and a module have lines of their own.
 * @param {string} detail
 */
function lineInScript(detail) {
  const [, file, line] = detail.match(/^(.*?):(\d+):/) ?? [];
  const isEffect = catalog.effects.some(({ name }) => file === `${name}.lua`) || file === "equation";
  return file === undefined || isEffect || file.includes("/") ? null : Number(line);
}
