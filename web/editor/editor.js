// A code editor: a plain textarea, with its undo, selection and input methods, over a coloured copy of its text.

import { fill, h } from "../ui/dom.js";
import { highlight } from "./highlight.js";
import { LUA } from "./lua.js";

/** @import { Language } from "./highlight.js" */

const INDENT = "  ";

export class Editor {
  #lines = h("div", { class: "lines", "aria-hidden": "true" });
  #input = h("textarea", {
    spellcheck: "false",
    autocapitalize: "off",
    autocorrect: "off",
    "aria-description": "Ctrl-Enter runs it. Tab indents; Escape and then Tab moves on.",
  });
  element = h("div", { class: "editor" }, h("div", {}, this.#lines, this.#input));
  /** What each line was last drawn from. @type {string[]} */
  #drawn = [];
  #tabLeaves = true;
  #language;

  /**
   * @param {{ edited: () => void, run: () => void }} listeners
   * @param {Language} [language]
   */
  constructor({ edited, run }, language = LUA) {
    this.#language = language;
    this.#input.ariaLabel = language.label;
    this.#input.addEventListener("input", () => {
      this.#paint();
      edited();
    });
    // Someone who is only tabbing through the page is not held here.
    this.#input.addEventListener("blur", () => (this.#tabLeaves = true));
    this.#input.addEventListener("pointerup", () => (this.#tabLeaves = false));
    this.#input.addEventListener("keydown", (event) => {
      const { key, shiftKey } = event;
      if (key !== "Tab" && key !== "Shift") this.#tabLeaves = key === "Escape";
      if (event.isComposing) return;
      if (key === "Enter" && (event.ctrlKey || event.metaKey)) run();
      else if (key === "Enter") this.#breakLine();
      else if (key === "Tab" && !this.#tabLeaves) this.#indent(shiftKey);
      else return;
      event.preventDefault();
    });
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    this.#input.value = text;
    this.#paint();
  }

  /**
   * Marks one line, counted from 1, or none.
   * @param {number | null} line
   */
  mark(line) {
    const at = line && Math.min(line, this.#drawn.length);
    [...this.#lines.children].forEach((element, index) => element.classList.toggle("wrong", index + 1 === at));
  }

  /** @param {number} line */
  goTo(line) {
    const before = this.text.split("\n").slice(0, line - 1);
    const start = before.reduce((sum, text) => sum + text.length + 1, 0);
    this.#input.focus({ preventScroll: true });
    this.#input.setSelectionRange(start, start);
    this.reveal();
  }

  /** Scrolls to the marked line. */
  reveal() {
    this.#lines.querySelector(".wrong")?.scrollIntoView({ block: "nearest" });
  }

  #paint() {
    const lines = highlight(this.text, this.#language);
    const elements = this.#lines.children;
    while (elements.length > lines.length) elements[elements.length - 1].remove();
    this.#drawn = lines.map((pieces, index) => {
      const drawn = JSON.stringify(pieces);
      if (drawn === this.#drawn[index]) return drawn;
      const spans = pieces.map(({ text, kind }) => (kind ? h("span", { class: kind }, text) : text));
      fill(elements[index] ?? this.#lines.appendChild(h("div")), spans);
      return drawn;
    });
  }

  #breakLine() {
    const before = this.text.slice(this.#lineStart(), this.#input.selectionStart);
    const deeper = this.#language.opensBlock(before) ? INDENT : "";
    type(`\n${before.match(/^[ \t]*/)?.[0]}${deeper}`);
  }

  /** @param {boolean} outward */
  #indent(outward) {
    const { selectionStart, selectionEnd } = this.#input;
    if (!outward && selectionStart === selectionEnd) return type(INDENT);
    const start = this.#lineStart();
    const lines = this.text.slice(start, selectionEnd);
    const moved = outward ? lines.replace(/^( {1,2}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (moved === lines) return;
    this.#input.setSelectionRange(start, selectionEnd);
    type(moved);
    if (selectionStart !== selectionEnd) this.#input.setSelectionRange(start, start + moved.length);
  }

  #lineStart() {
    return this.text.slice(0, this.#input.selectionStart).lastIndexOf("\n") + 1;
  }
}

/**
 * Replaces the selection as typing would. Nothing but this old command keeps the browser's undo history.
 * @param {string} text
 */
function type(text) {
  document.execCommand("insertText", false, text);
}
