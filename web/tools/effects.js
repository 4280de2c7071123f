// The tool for the effects on a layer: what to place, what is there, and the selected one's parameters.

import { reload } from "../client/catalog.js";
import { button, fill, h, iconButton, keyedList, prose, setText } from "../ui/dom.js";
import { gridOf, pinboard } from "./cells.js";
import { definitions, effectEditor, startingValues } from "./effect-editor.js";
import { effectHistory } from "./effect-history.js";
import { centre, handles, outline } from "./places.js";
import { drawingBoard } from "./plane.js";
import { shaping } from "./shaping.js";

/** @import { Effect } from "./effect-editor.js" */
/** @import { Drawn, Place } from "./places.js" */
/** @import { Stroke } from "./plane.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** What a click places until the user picks another. */
const FIRST_TYPE = "source";
/** @type {Record<Drawn, string>} */
const SHAPES = { line: "Line", rect: "Rectangle", ellipse: "Ellipse", polygon: "Polygon" };
/**
 * The effects that do nothing much on one node, each with the shape that it starts with. A click gives them a disc.
 * @type {Record<string, Drawn | undefined>}
 */
const AREAS = { medium: "ellipse", absorber: "rect" };
/** Its radius, as a share of the grid's shorter side. */
const DISC = 0.12;
/** More markers than this would hide the picture. Only the newest are listed, but any can be clicked. */
const MOST_LISTED = 60;

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function effectsTool(bench) {
  const { scene, name } = bench;
  const [pins, board] = [pinboard(bench), drawingBoard(bench)];
  const problem = h("p", { class: "problem", role: "alert" });
  const history = effectHistory(bench, (refusal) => {
    fill(problem, prose(refusal));
    show();
  });
  const editor = effectEditor(bench, history);
  const types = h("select", { "aria-label": "Effect to place", onchange: () => hold(AREAS[types.value] ?? "line") });
  const placed = h("div", { class: "buttons chips", role: "group", "aria-label": "Placed effects" });
  const advice = h("p", { class: "hint" });
  /** @type {Effect["id"] | void} */
  let selected;
  /** @type {Drawn} */
  let shape = "line";
  let isOpen = false;

  const select = (/** @type {Effect["id"] | void} */ id) => {
    selected = id;
    show();
  };
  const hold = (/** @type {Drawn} */ wanted) => {
    shape = wanted;
    presses.cancel();
  };
  const place = async (/** @type {Place} */ where) => {
    const [type, radius] = [types.value, Math.ceil(DISC * Math.min(...gridOf(bench)))];
    const at = Array.isArray(where) && AREAS[type] ? { ellipse: [...where, radius, radius] } : where;
    select((await history.add({ ...startingValues(bench, type), type, at })) ?? selected);
  };
  const chosen = () => history.find(selected ?? undefined);
  const presses = shaping(bench, {
    board,
    history,
    select,
    place,
    shape: () => shape,
    selected: chosen,
    marked: (point) => {
      const label = pins.labelAt(point);
      return history.all().find(({ id }) => String(id) === label);
    },
    isOpen: ({ type }) => type === "medium" && types.value !== type,
    redraw: () => show(),
  });

  const shapes = Object.entries(SHAPES).map(([key, label]) =>
    iconButton(key, label, () => hold(/** @type {Drawn} */ (key))),
  );
  const undoer = iconButton("reset", "Undo", () => history.undo().then(select));
  const redoer = iconButton("redo", "Redo", () => history.redo().then(select));
  const finisher = button("Finish", presses.finish, { class: "primary" });
  const showTypes = () => {
    const [wanted, names] = [types.value || FIRST_TYPE, definitions(bench).map(({ name }) => name)];
    if ([...types.options].map(({ value }) => value).join() === names.join()) return;
    fill(
      types,
      names.map((name) => h("option", { selected: name === wanted }, name)),
    );
  };
  const isOff = (/** @type {Effect["id"]} */ id) => scene.layer(name)?.status.switched_off.includes(id);
  /** @type {(effects: Effect[]) => void} */
  const showPlaced = keyedList(
    placed,
    ({ id, type }) => `${id} ${type}`,
    ({ id, type }) => {
      const element = button(`${id} · ${type}`, () => select(id === selected ? undefined : id));
      const show = () => {
        element.ariaPressed = String(id === selected);
        element.classList.toggle("off", isOff(id));
      };
      return { element, show };
    },
  );
  /** @type {(at: Place, style?: string) => Stroke} */
  const outlined = (at, style) => ({ cells: outline(at, gridOf(bench)), as: "loop", style });
  const show = () => {
    if (!isOpen) return;
    const [effect, sketch, corners] = [chosen(), presses.sketch(), presses.corners()];
    const listed = history.all().filter(({ id }, index, all) => id === selected || index >= all.length - MOST_LISTED);
    showTypes();
    showPlaced(listed);
    editor.show(effect);
    shapes.forEach((element) => (element.ariaPressed = String(element.title === SHAPES[shape])));
    [undoer.disabled, redoer.disabled, finisher.hidden] = [!history.canUndo(), !history.canRedo(), corners.length < 3];
    const isPolygon = shape === "polygon";
    setText(
      advice,
      isPolygon ? "Click each corner, and then the first again." : `Click to place one, or drag out its shape.`,
    );
    const colour = (/** @type {Effect["id"]} */ id) =>
      isOff(id) ? "var(--danger)" : id === selected ? "var(--accent)" : undefined;
    pins.show(listed.map(({ id, at }) => ({ cell: centre(at, gridOf(bench)), label: String(id), colour: colour(id) })));
    const active = sketch ?? (corners.length > 0 ? undefined : effect?.at);
    board.show([
      ...listed.map(({ at }) => outlined(at)),
      { cells: corners, as: "line", style: "active" },
      ...(active === undefined ? [] : [outlined(active, "active")]),
      { cells: active === undefined ? corners : handles(active, gridOf(bench)), as: "handles" },
    ]);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const isTyping =
      event.target instanceof Element && event.target.closest("input:not([type=range]), textarea, dialog");
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    if (isTyping || !["y", "z"].includes(key)) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redoer : undoer).click();
  };

  const shapeGroup = h("div", { class: "shapes", role: "group", "aria-label": "Shape to draw" }, shapes);
  const bar = h(
    "div",
    { class: "buttons" },
    h("label", {}, "Place", types),
    shapeGroup,
    undoer,
    redoer,
    finisher,
    advice,
  );
  return {
    hint: "",
    panel: h("div", { class: "effects" }, bar, problem, editor.element, placed),
    open() {
      isOpen = true;
      addEventListener("keydown", onkeydown);
      reload("effects").then(show);
    },
    show,
    close() {
      presses.cancel();
      isOpen = false;
      removeEventListener("keydown", onkeydown);
      pins.close();
      board.close();
    },
    press: presses.press,
    cancel: presses.cancel,
    key: (key, down) => {
      if (down && ["Delete", "Backspace"].includes(key)) history.remove(selected ?? undefined);
      if (down && key === "Escape" && !presses.cancel()) select(undefined);
    },
  };
}
