// Shapes a terrain and paints its masks, a stroke at a time, in the map's own units.

import { changingDraft } from "../forms/changing.js";
import { button, h } from "../ui/dom.js";
import { cellAt, gridOf } from "./cells.js";
import { ofRelief } from "./land.js";

/** @import { Layer, Values } from "../client/api.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { Point } from "../player/gestures.js" */
/** @import { Cell } from "./cells.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** @type {Record<string, [field: string, sign: number]>} */
const MODES = {
  raise: ["height", 1],
  lower: ["height", -1],
  protect: ["protect", 1],
  unprotect: ["protect", -1],
  harden: ["hardness", 1],
  soften: ["hardness", -1],
};
/** The distance between the touches of a stroke, in radii. */
const SPACING = 0.4;
/** A stroke that jumps further than this many touches, as over a ridge in 3D, is not joined up. */
const MOST_TOUCHES = 200;

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function brushTool(bench) {
  const { scene, name } = bench;
  const layer = () => /** @type {Layer} */ (scene.layer(name));
  const isMask = (/** @type {Values} */ { mode = "raise" }) => MODES[mode][0] !== "height";
  /** @type {(values: Values) => Schema} */
  const schemaOf = (values) => {
    const side = Math.max(...gridOf(bench));
    const [usual, most] = isMask(values) ? [2, 4] : [0.02, 0.1].map((share) => ofRelief(layer(), share));
    const unit = isMask(values) ? "A mask stays from 0 to 1." : "In the map's own unit of height.";
    const radius = { default: Math.ceil(side / 20), minimum: 1, description: "In cells." };
    return {
      properties: {
        mode: { type: "string", enum: Object.keys(MODES), default: "raise" },
        radius: { type: "number", ...radius, "x-slider": [1, Math.ceil(side / 4) + 1] },
        amount: { type: "number", default: usual, "x-slider": [0, most], description: `Of one touch. ${unit}` },
      },
    };
  };
  let hasShownMasks = false;
  const showMasks = (/** @type {boolean} */ shown) => {
    if (!layer() || (shown ? layer().show_masks : !hasShownMasks)) return;
    hasShownMasks = shown;
    return scene.set(name, { show_masks: shown });
  };
  const options = changingDraft(
    schemaOf,
    {},
    (values, key) =>
      key === "mode" && isMask(values) !== isMask(options.values()) ? { ...values, amount: null } : values,
    () => showMasks(isMask(options.values())),
  );

  /**
   * The places still to visit, with the settings that they were meant for.
   * @type {{ point: Point, starts: boolean, values: Values }[]}
   */
  const route = [];
  /** The last touch of this stroke. @type {Cell | null} */
  let last = null;
  /** @type {Promise<void> | null} */
  let work = null;
  const strokeTo = async (/** @type {Cell} */ cell, /** @type {Values} */ values) => {
    const { properties = {} } = schemaOf(values);
    const [mode, radius, amount] = ["mode", "radius", "amount"].map((key) => values[key] ?? properties[key].default);
    const [[field, sign], from] = [MODES[mode], last ?? cell];
    const reach = Math.hypot(cell[0] - from[0], cell[1] - from[1]) / (SPACING * Math.max(radius, 1));
    const count = last && reach <= MOST_TOUCHES ? Math.floor(reach) : 1;
    for (let touch = 1; touch <= count; touch++) {
      const share = last && reach <= MOST_TOUCHES ? touch / reach : 1;
      const at = /** @type {Cell} */ (from.map((start, axis) => start + share * (cell[axis] - start)));
      await scene.act(
        name,
        "brush",
        { cell: at, radius, amount: sign * amount, field, continues: last !== null },
        true,
      );
      last = at;
    }
  };
  const follow = async () => {
    for (let next; (next = route.shift());) {
      if (next.starts) last = null;
      const cell = await cellAt(bench, next.point);
      if (cell) await strokeTo(cell, next.values);
    }
  };
  const undo = async () => {
    await work;
    await scene.act(name, "undo", {});
  };
  const undoByKey = (/** @type {KeyboardEvent} */ event) => {
    const isTyping = event.target instanceof Element && event.target.matches("textarea, [type=text]");
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || isTyping) return;
    event.preventDefault();
    return undo();
  };

  return {
    hint: "Click or drag on the land. Erosion spares what is protected (amber), and is slow on what is hard (violet).",
    panel: h("div", { class: "brush form" }, options.element, button("Undo stroke", undo, { icon: "reset" })),
    open: () => {
      addEventListener("keydown", undoByKey);
      showMasks(isMask(options.values()));
    },
    show: () => options.set(options.values()),
    close: () => {
      removeEventListener("keydown", undoByKey);
      showMasks(false);
    },
    press: (phase, point) => {
      if (phase === "up") return;
      route.push({ point, starts: phase === "down", values: options.values() });
      return (work ??= follow().finally(() => (work = null)));
    },
  };
}
