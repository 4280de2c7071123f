// Places, moves, changes and removes the effects on a layer.

import { catalog, reload } from "../client/catalog.js";
import { newest } from "../client/newest.js";
import { same } from "../client/schema.js";
import { button, fill, h, keyedList } from "../ui/dom.js";
import { cellAt, gridOf, isNear, pinboard } from "./cells.js";
import { effectEditor, startingValues } from "./effect-editor.js";
import { boxBetween, centre, covers, shifted } from "./places.js";

/** @import { Point } from "../player/gestures.js" */
/** @import { Effect } from "./effect-editor.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** What a click places until the user picks another. */
const FIRST_TYPE = "sine";
/** A press that strays less than this share of the picture's width is a click. */
const CLICK_SLACK = 0.012;
/** More markers than this would hide the picture. Only the newest are listed, but any can be clicked. */
const MOST_LISTED = 60;

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function effectsTool(bench) {
  const { scene, stage, name } = bench;
  const effects = () => /** @type {Effect[]} */ (scene.layer(name)?.effects ?? []);
  const board = pinboard(bench);
  const types = h("select", { "aria-label": "Effect to place" });
  const placed = h("div", { class: "buttons chips", role: "group", "aria-label": "Placed effects" });
  const editor = effectEditor(bench);
  /** @type {Effect["id"] | undefined} */
  let selected;

  /** Those of the catalog, and any that the scene's script has defined and placed. */
  const showTypes = () => {
    const chosen = types.value || FIRST_TYPE;
    const names = new Set([...catalog.effects.map(({ name }) => name), ...effects().map(({ type }) => type)]);
    const options = [...names].map((name) => h("option", { selected: name === chosen }, name));
    fill(types, options);
  };
  const select = (/** @type {Effect["id"] | undefined} */ id) => {
    selected = id;
    show();
  };
  /** @type {(effects: Effect[]) => void} */
  const showPlaced = keyedList(
    placed,
    ({ id, type }) => `${id} ${type}`,
    ({ id, type }) => {
      const element = button(`${id} · ${type}`, () => select(id === selected ? undefined : id));
      return { element, show: () => (element.ariaPressed = String(id === selected)) };
    },
  );
  const show = () => {
    const listed = effects().filter(({ id }, index, all) => id === selected || index >= all.length - MOST_LISTED);
    showPlaced(listed);
    editor.show(effects().find(({ id }) => id === selected));
    const pin = (/** @type {Effect} */ { id, at }) => ({
      cell: centre(at, gridOf(bench)),
      label: String(id),
      colour: id === selected ? "var(--accent)" : undefined,
    });
    board.show(listed.map(pin));
  };

  /**
   * What a press began on.
   * @param {Point} point
   */
  const grab = async (point) => {
    const label = board.labelAt(point);
    const cell = await cellAt(bench, point);
    const effect =
      effects().find(({ id }) => String(id) === label) ??
      effects().findLast(({ at }) => cell && isNear(bench, cell, centre(at, gridOf(bench)))) ??
      effects().findLast(({ at }) => cell && covers(at, cell));
    if (effect) select(effect.id);
    return { cell, effect };
  };
  /**
   * Starts a press, and gives the function that follows it.
   * @param {Point} from
   */
  const begin = (from) => {
    const grabbed = grab(from);
    let dragged = false;
    const reach = newest(async (/** @type {Point} */ point, /** @type {boolean} */ passing) => {
      const { cell, effect } = await grabbed;
      stage.outline(passing && cell && !effect ? [from, point] : null);
      if (!cell || (effect ? !dragged : passing)) return;
      const reached = dragged ? await cellAt(bench, point) : cell;
      if (!reached) return;
      if (effect) {
        const at = shifted(effect.at, [reached[0] - cell[0], reached[1] - cell[1]], gridOf(bench));
        await scene.act(name, "set_effect", { id: effect.id, at }, passing);
      } else {
        const [type, at] = [types.value || FIRST_TYPE, same(cell, reached) ? cell : boxBetween(cell, reached)];
        select((await scene.act(name, "add_effect", { ...startingValues(type), type, at })).id);
      }
    });
    return (/** @type {Point} */ point, /** @type {boolean} */ passing) => {
      dragged ||= Math.hypot(point.x - from.x, point.y - from.y) > CLICK_SLACK * scene.document.size[0];
      if (dragged || !passing) reach(point, passing);
    };
  };
  /** @type {ReturnType<typeof begin> | undefined} */
  let follow;

  return {
    hint: "Click to place an effect, or drag out an area. Click one to change it, and drag it to move it.",
    panel: h(
      "div",
      {},
      h("div", { class: "buttons" }, h("label", {}, "Place", types), placed, editor.remover),
      editor.element,
    ),
    open: () => reload("effects").then(showTypes),
    show,
    close: board.close,
    press: (phase, point) => (phase === "down" ? (follow = begin(point)) : follow?.(point, phase === "move")),
    key: (key, down) => {
      if (down && ["Delete", "Backspace"].includes(key)) editor.remove();
      if (down && key === "Escape") select(undefined);
    },
  };
}
