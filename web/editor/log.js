// The script's log: what it has printed lately, and then each line as it comes.

import { call } from "../client/api.js";
import { same } from "../client/schema.js";
import { button, fill, h } from "../ui/dom.js";

/** @import { LiveScene, LogLine } from "../client/scene.js" */

const MOST_LINES = 200;

/** @param {LiveScene} scene */
export function logView(scene) {
  const list = h("div", { role: "log", "aria-label": "Log", tabindex: 0 });
  // A reversed column stays scrolled to its end, unless the user has scrolled away.
  const scroller = h("div", { class: "scroller" }, list);
  const add = (/** @type {LogLine} */ { tick, level, text }) => {
    list.append(h("p", { "data-level": level }, h("span", {}, String(tick)), text));
    if (list.childElementCount > MOST_LINES) list.firstChild?.remove();
  };
  /** Lines that came while the history was on its way. @type {LogLine[] | null} */
  let early = null;
  scene.on("log", ({ tick, level, text }) => (early ? early.push({ tick, level, text }) : add({ tick, level, text })));
  scene.on("connection", async (trouble) => {
    if (trouble) return;
    const meanwhile = (early = /** @type {LogLine[]} */ ([]));
    /** @type {LogLine[]} */
    const history = await call({ path: `${scene.path}/log` }).catch(() => []);
    early = null;
    fill(list);
    const isNew = (/** @type {LogLine} */ line) => !history.some((old) => same(old, line));
    [...history, ...meanwhile.filter(isNew)].forEach(add);
  });
  const clearer = button("Clear", () => fill(list), { class: "bare" });
  return h("section", { class: "log" }, h("header", {}, h("h2", {}, "Log"), clearer), scroller);
}
