// Changes the effects on a layer, one change at a time, and takes changes back.

import { explain } from "../client/api.js";
import { same } from "../client/schema.js";

/** @import { Values } from "../client/api.js" */
/** @import { Effect } from "./effect-editor.js" */
/** @import { Bench } from "./toolbox.js" */

/** @typedef {{ before?: Effect, after?: Effect }} Step What one effect was and became; none where it was not there. */

const MOST_STEPS = 200;

/**
 * @param {Bench} bench
 * @param {(problem: string) => void} changed Hears of each outcome: why it was refused, or nothing.
 */
export function effectHistory({ scene, name }, changed) {
  const all = () => /** @type {Effect[]} */ (scene.layer(name)?.effects ?? []);
  const find = (/** @type {Effect["id"] | undefined} */ id) => all().find((effect) => effect.id === id);
  /** @type {Step[]} */
  const done = [];
  /** @type {Step[]} */
  const undone = [];
  /** The effect as it was when the drag that is under way began. @type {Effect | undefined} */
  let dragged;
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();

  /**
   * Runs a task after those before it. It gives nothing if it is refused.
   * @template Result
   * @param {() => Result | Promise<Result>} task
   */
  const inTurn = (task) => {
    const outcome = queue.then(task).then(
      (result) => (changed(""), result),
      (error) => void changed(explain(error)),
    );
    return (queue = outcome);
  };
  const note = (/** @type {Step} */ step) => {
    if (same(step.before, step.after)) return;
    if (done.push(step) > MOST_STEPS) done.shift();
    undone.length = 0;
  };
  /** Sends only what differs, so that what others have changed meanwhile stays. */
  const take = async (/** @type {Step} */ { before, after }) => {
    const now = find((before ?? after)?.id);
    if (!after) return now && scene.act(name, "remove_effect", { id: now.id });
    if (!now) return scene.act(name, "add_effect", after);
    const keys = Object.keys({ ...before, ...after }).filter((key) => !same(before?.[key], after[key]));
    return scene.act(name, "set_effect", {
      ...Object.fromEntries(keys.map((key) => [key, after[key] ?? null])),
      id: now.id,
    });
  };
  /** @type {(from: Step[], to: Step[]) => Promise<Effect["id"] | void>} */
  const reverse = (from, to) =>
    inTurn(async () => {
      const step = from.pop();
      if (!step) return;
      const back = { before: step.after, after: step.before };
      await take(back);
      to.push(back);
      return back.after?.id;
    });
  /** @type {(id: Effect["id"], values: Values, passing?: boolean) => Promise<void>} */
  const set = async (id, values, passing = false) => {
    const before = (dragged = dragged?.id === id ? dragged : find(id));
    if (!passing) dragged = undefined;
    try {
      await scene.act(name, "set_effect", { ...values, id }, passing);
    } finally {
      if (!passing) note({ before, after: find(id) });
      changed("");
    }
  };

  return {
    all,
    find,
    inTurn,
    /** Its refusal is for the caller to show. */
    set,
    /** @param {Values} effect */
    add: (effect) =>
      inTurn(async () => {
        const { id } = await scene.act(name, "add_effect", effect);
        note({ after: find(id) });
        return /** @type {Effect["id"]} */ (id);
      }),
    /** @param {Effect["id"] | undefined} id */
    remove: (id) =>
      inTurn(async () => {
        const before = find(id);
        await take({ before });
        note({ before });
      }),
    /** Each gives the id of the effect that it has brought back or changed. */
    undo: () => reverse(done, undone),
    redo: () => reverse(undone, done),
    canUndo: () => done.length > 0,
    canRedo: () => undone.length > 0,
  };
}
