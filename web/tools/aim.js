// Runs an action at the place that is pressed: a drop, a poke, a brush.

import { isLand, writableFields } from "../client/catalog.js";
import { pause } from "../client/newest.js";
import { inMode } from "../client/schema.js";
import { draft } from "../forms/form.js";
import { toast } from "../ui/toast.js";
import { brushTool } from "./brush.js";
import { cellAt } from "./cells.js";

/** @import { Values } from "../client/api.js" */
/** @import { Action } from "../client/catalog.js" */
/** @import { Point } from "../player/gestures.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** The least time between two calls in a drag. */
const REPEAT_MS = 40;

/**
 * What to start with, where an action's own defaults are too slight to be seen.
 * @type {Record<string, Values | undefined>}
 */
const NOTICEABLE = { emit: { count: 80, spread: 30 }, poke: { radius: 5, amount: 2 } };

/** @param {Action} action */
export function isAimable({ args }) {
  const { properties, required } = inMode(args);
  // One that needs an id is about a thing, not a place.
  return !required.includes("id") && ("cell" in properties || ("x" in properties && "y" in properties));
}

/**
 * @param {Bench} bench
 * @param {Action} action
 * @returns {Tool}
 */
export function aimTool(bench, action) {
  if (action.name === "brush" && isLand(bench.kind)) return brushTool(bench);
  const fields = () => writableFields(bench.scene.layer(bench.name));
  const { element, values } = draft(action.args, { omit: ["x", "y", "cell"], fields, values: NOTICEABLE[action.name] });
  const byCell = "cell" in inMode(action.args).properties;
  /** The places still to visit: where the press began, and the newest since. @type {Point[]} */
  const route = [];
  let busy = false;
  const adds = action.name.startsWith("add_");

  const follow = async () => {
    for (let point; (point = route.shift()); await pause(REPEAT_MS)) {
      const place = byCell ? { cell: await cellAt(bench, point) } : point;
      if ("cell" in place && !place.cell) continue;
      const result = await bench.scene.act(bench.name, action.name, { ...values(), ...place }, true);
      // Its other actions ask for that.
      if (adds) toast(`Added, with id ${result.id}.`);
    }
  };
  return {
    hint: `Click ${adds ? "" : "or drag "}on the picture. ${action.description}`,
    panel: element,
    press: async (phase, point) => {
      if (phase === "up" || (adds && phase === "move")) return;
      if (phase === "move") route.pop();
      route.push(point);
      if (busy) return;
      busy = true;
      await follow().finally(() => (busy = false));
    },
  };
}
