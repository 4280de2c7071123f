// The control for a formula. A refused one stays as it was typed, with the mistake marked at its column.

import { fill, h } from "../ui/dom.js";

/** @import { Maker } from "./choices.js" */
/** @import { Control } from "./form.js" */

/** What is marked of a mistake: a name or a number, or else one character. */
const TOKEN = /^(?:[\w.]+|.?)/su;

/** @type {Maker} */
export function formula(_, { label, change }) {
  /** The formula that is running. */
  let accepted = "";
  /** Whether the box holds a text of the user's own, which is being typed or was refused. */
  let isOwn = false;
  /** It lies under the box with the same text, gives it its height, and carries the mark. */
  const shadow = h("div", { class: "shadow", "aria-hidden": "true" });
  const paint = (/** @type {number} */ column = 0) => {
    const letters = [...`${input.value} `];
    const [before, rest] = [letters.slice(0, column - 1).join(""), letters.slice(column - 1).join("")];
    const [wrong = ""] = rest.match(TOKEN) ?? [];
    fill(shadow, column ? [before, h("mark", {}, wrong), rest.slice(wrong.length)] : letters.join(""));
  };
  const show = (/** @type {string | number | null} */ value) => {
    accepted = String(value ?? "");
    if (isOwn) return;
    input.value = accepted;
    paint();
  };
  let sent = "";
  const commit = () => {
    if (!isOwn) return;
    [isOwn, sent] = [false, input.value];
    change(sent.trim() === "" ? null : sent);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape" && isOwn) input.value = accepted;
    else if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    paint();
    commit();
  };
  const oninput = () => {
    isOwn = true;
    paint();
  };
  // Enter tries a refused formula again, but leaving it does not.
  const onblur = () => (input.ariaInvalid && input.value === sent) || commit();
  const attributes = { rows: 1, spellcheck: "false", autocapitalize: "off", placeholder: "none", "aria-label": label };
  const input = h("textarea", { ...attributes, oninput, onkeydown, onblur });

  /** @type {Control["mark"]} */
  const mark = (refusal) => {
    input.ariaInvalid = refusal ? "true" : null;
    // More may have been typed meanwhile.
    if (input.value !== sent) return;
    isOwn = refusal !== null;
    paint(refusal?.column);
  };
  return { element: h("div", { class: "formula" }, shadow, input), show, mark };
}
