// The control for a shader's code, which runs as it is typed. Refused code stays, with the mistake marked at its line.

import { Editor } from "../editor/editor.js";
import { GLSL } from "../editor/glsl.js";
import { button, h } from "../ui/dom.js";

/** @import { Maker } from "./choices.js" */
/** @import { Control } from "./form.js" */

/** Typing is sent once it has paused for this long. */
const PAUSE_MS = 400;

/** @type {Maker} */
export function code(_, { change }) {
  /** The code that is running. */
  let accepted = "";
  /** Whether the editor holds a text of the user's own, which is being typed or was refused. */
  let isOwn = false;
  /** What is on its way to the server. @type {string | null} */
  let sent = null;
  let timer = 0;

  const run = () => {
    clearTimeout(timer);
    sent = editor.text;
    change(sent);
  };
  const edited = () => {
    isOwn = true;
    // A line number only holds for the text that it was given for.
    markLine(0);
    clearTimeout(timer);
    timer = setTimeout(run, PAUSE_MS);
  };
  const editor = new Editor({ edited, run }, GLSL);

  const show = (/** @type {string | null} */ value) => {
    // A textarea has only line feeds.
    accepted = value?.replace(/\r\n?/g, "\n") ?? "";
    // Setting the same text would move the caret, and lose the undo history.
    if (!isOwn && editor.text !== accepted) editor.text = accepted;
  };
  /** @type {Control["mark"]} */
  const mark = (refusal) => {
    // More may have been typed meanwhile. With nothing sent, it was the reset button.
    const isAboutThisText = sent === null || sent === editor.text;
    sent = null;
    if (!isAboutThisText) return;
    isOwn = refusal !== null;
    reverter.hidden = !isOwn;
    markLine(refusal?.line ?? 0);
  };
  let wrongLine = 0;
  const markLine = (/** @type {number} */ line) => {
    wrongLine = line;
    finder.hidden = !line;
    editor.mark(line || null);
  };
  const finder = button("Go to the mistake", () => editor.goTo(wrongLine), { class: "bare" });
  const revert = () => {
    editor.text = accepted;
    run();
  };
  const reverter = button("Revert", revert, { class: "bare" });
  finder.hidden = reverter.hidden = true;

  const element = h("div", { class: "code" }, editor.element, finder, reverter);
  addEventListener("beforeunload", (event) => isOwn && element.isConnected && event.preventDefault());
  return { element, show, mark };
}
