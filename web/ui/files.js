// Files between the user's device and the page: picked, dropped and saved.

import { h, icon } from "./dom.js";

/**
 * @param {string} [accept]
 * @returns {Promise<File | undefined>}
 */
export function pickFile(accept) {
  return new Promise((resolve) => {
    const done = () => resolve(input.files?.[0]);
    const input = h("input", { type: "file", accept, onchange: done, oncancel: done });
    input.click();
  });
}

/**
 * Takes files that are dropped anywhere on the page. A drop waits for the one before, so the later one wins.
 * @param {(files: File[]) => Promise<unknown>} take
 */
export function acceptDrops(take) {
  const veil = h(
    "div",
    { class: "drop-veil", hidden: true, ondragleave: () => (veil.hidden = true) },
    h("p", {}, icon("upload"), "Drop a photo, height file, script or snapshot"),
  );
  document.body.append(veil);
  /** @type {Promise<unknown>} */
  let earlier = Promise.resolve();
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("drop", async (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    veil.hidden = true;
    if (files.length === 0) return;
    event.preventDefault();
    const taken = earlier.then(() => take(files));
    earlier = taken.catch(() => {});
    await taken;
  });
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  // A browser may ask where to save before it starts to read.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Saves rows of numbers, and of titles with no commas, as CSV.
 * @param {string} name
 * @param {unknown[][]} rows
 */
export function saveTable(name, rows) {
  saveFile(name, new Blob([rows.map((row) => `${row.join()}\n`).join("")], { type: "text/csv" }));
}
