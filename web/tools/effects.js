// Places, moves, changes and removes the effects on a layer.

import { catalog, reload } from "../client/catalog.js";
import { newest } from "../client/newest.js";
import { blank, same } from "../client/schema.js";
import { form } from "../forms/form.js";
import { button, fill, h, keyedList, setText, titled } from "../ui/dom.js";
import { cellAt, gridOf, isNear, pinboard } from "./cells.js";
import { boxBetween, centre, covers, shifted } from "./places.js";

/** @import { Values } from "../client/api.js" */
/** @import { Named } from "../client/catalog.js" */
/** @import { Schema } from "../client/schema.js" */
/** @import { Point } from "../player/gestures.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** @typedef {Values & { id: number | string, type: string, at: any }} Effect */

/** What a click places until the user picks another. */
const FIRST_TYPE = "sine";
/** A press that strays less than this share of the picture's width is a click. */
const CLICK_SLACK = 0.012;
/** More markers than this would hide the picture; the rest are still in the list. */
const MOST_MARKERS = 60;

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
    showPlaced(effects());
    editor.show(effects().find(({ id }) => id === selected));
    const pin = (/** @type {Effect} */ { id, at }) => ({
      cell: centre(at, gridOf(bench)),
      label: String(id),
      colour: id === selected ? "var(--accent)" : undefined,
    });
    board.show(effects().slice(-MOST_MARKERS).map(pin));
  };

  /**
   * What a press began on.
   * @param {Point} point
   */
  const grab = async (point) => {
    const cell = await cellAt(bench, point);
    const near = (/** @type {Effect} */ { at }) => cell && isNear(bench, cell, centre(at, gridOf(bench)));
    const effect = effects().findLast(near) ?? effects().findLast(({ at }) => cell && covers(at, cell));
    if (effect) select(effect.id);
    return { cell, effect };
  };
  /** @type {{ from: Point, dragged: boolean, grabbed: ReturnType<typeof grab> }} */
  let press;
  const drag = newest(async (/** @type {Point} */ point, /** @type {boolean} */ passing) => {
    const { from, dragged, grabbed } = press;
    const { cell, effect } = await grabbed;
    stage.outline(passing && cell && !effect ? [from, point] : null);
    if (!cell || (effect ? !dragged : passing)) return;
    const reached = dragged ? await cellAt(bench, point) : cell;
    if (!reached) return;
    if (effect) {
      const at = shifted(effect.at, [reached[0] - cell[0], reached[1] - cell[1]], gridOf(bench));
      await scene.act(name, "set_effect", { id: effect.id, at }, passing);
    } else {
      const at = same(cell, reached) ? cell : boxBetween(cell, reached);
      select((await scene.act(name, "add_effect", { ...starting(types.value), type: types.value, at })).id);
    }
  });

  return {
    hint: "Click to place an effect, or drag out an area. Click one to change it, and drag it to move it.",
    panel: h("div", {}, h("div", { class: "buttons" }, h("label", {}, "Place", types), placed), editor.element),
    open: async () => {
      await reload("effects");
      const chosen = types.value || FIRST_TYPE;
      const option = (/** @type {Named} */ { name, description }) =>
        h("option", { title: description, selected: name === chosen }, name);
      fill(types, catalog.effects.map(option));
    },
    show,
    close: board.close,
    press: (phase, point) => {
      if (phase === "down") return (press = { from: point, dragged: false, grabbed: grab(point) });
      press.dragged ||=
        Math.hypot(point.x - press.from.x, point.y - press.from.y) > CLICK_SLACK * scene.document.size[0];
      if (press.dragged || phase === "up") drag(point, phase === "move");
    },
    key: (key, down) => {
      if (down && ["Delete", "Backspace"].includes(key)) editor.remove();
      if (down && key === "Escape") select(undefined);
    },
  };
}

/**
 * The parameters of the selected effect.
 * @param {Bench} bench
 */
function effectEditor({ scene, name }) {
  const about = h("p", { class: "hint" });
  const slot = h("div");
  /** @type {Effect | undefined} */
  let effect;
  /** @type {ReturnType<typeof form> | undefined} */
  let parameters;
  const remove = () => effect && scene.act(name, "remove_effect", { id: effect.id });
  const remover = button("Remove effect", remove, { icon: "trash", class: "danger" });
  const element = h("div", { class: "effect" }, slot, h("div", { class: "buttons" }, remover, about));
  const show = (/** @type {Effect | undefined} */ newer) => {
    element.hidden = !newer;
    if (newer && (newer.id !== effect?.id || newer.type !== effect.type)) {
      const { params, description } = definition(newer);
      parameters = form(params, {
        omit: ["id", "type", "at"],
        change: (key, value, passing) => scene.act(name, "set_effect", { id: newer.id, [key]: value }, passing),
      });
      fill(slot, parameters.element);
      setText(about, description.replaceAll("`", ""));
    }
    effect = newer;
    if (effect) parameters?.show(effect);
  };
  return { element, show, remove };
}

/**
 * An effect that a scene's script defines is not in the catalog, and is described by its values.
 * @param {Effect} effect
 * @returns {{ description: string, params: Schema }}
 */
function definition(effect) {
  const properties = Object.fromEntries(Object.entries(effect).map(([key, value]) => [key, { type: typeof value }]));
  const own = { description: `${titled(effect.type)} comes from this scene's script.`, params: { properties } };
  return catalog.effects.find(({ name }) => name === effect.type) ?? own;
}

/**
 * What a new effect needs beyond its defaults: the first example, if one of its parameters has any.
 * @param {string} type
 */
function starting(type) {
  const { properties = {} } = catalog.effects.find(({ name }) => name === type)?.params ?? {};
  const needed = Object.entries(properties).find(([, schema]) => schema.default == null && schema.examples);
  return needed && { [needed[0]]: blank(needed[1]) };
}
