// Tabs that switch between panels, also by the arrow keys.

import { h } from "./dom.js";

/**
 * @param {Record<string, HTMLElement>} panels By the label of their tab. The first is shown.
 * @returns {{ list: HTMLElement, select: (label: string) => void }}
 */
export function tabs(panels) {
  const labels = Object.keys(panels);
  const select = (/** @type {string} */ chosen) =>
    labels.forEach((label, index) => {
      buttons[index].ariaSelected = String(label === chosen);
      buttons[index].tabIndex = label === chosen ? 0 : -1;
      panels[label].hidden = label !== chosen;
    });
  const buttons = labels.map((label, index) => {
    Object.assign(panels[label], { role: "tabpanel", ariaLabel: label });
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      const step = { ArrowLeft: labels.length - 1, ArrowRight: 1 }[key];
      if (!step) return;
      const next = (index + step) % labels.length;
      select(labels[next]);
      buttons[next].focus();
    };
    return h("button", { role: "tab", onclick: () => select(label), onkeydown }, label);
  });
  select(labels[0]);
  return { list: h("div", { role: "tablist" }, buttons), select };
}
