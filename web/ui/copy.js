// Text to take away through the clipboard.

import { button, h, setText } from "./dom.js";

/**
 * A labelled line of text with a button that copies it.
 * @param {string} label
 * @param {string} text
 */
export function copyLine(label, text) {
  const input = h("input", { readonly: true, value: text, "aria-label": label, onfocus: () => input.select() });
  const copy = async () => {
    // Over plain HTTP from another machine there is no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(input.value).catch(copySelection);
    else copySelection();
    setText(caption, "Copied");
    setTimeout(() => setText(caption, "Copy"), 1500);
  };
  const copySelection = () => {
    input.select();
    document.execCommand("copy");
  };
  const copier = button("Copy", copy, { icon: "copy", "aria-label": `Copy: ${label}` });
  const caption = /** @type {Element} */ (copier.lastElementChild);
  return { element: h("div", { class: "copy-line" }, h("span", {}, label), input, copier), input };
}
