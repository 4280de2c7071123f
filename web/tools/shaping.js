// What presses on the picture do to effects: place, draw, pick, move and reshape them.

import { newest } from "../client/newest.js";
import { same } from "../client/schema.js";
import { cellAt, gridOf, isNear } from "./cells.js";
import { between, covers, handles, nearestOn, outline, reshaped, shifted, within } from "./places.js";

/** @import { Phase, Point } from "../player/gestures.js" */
/** @import { Cell } from "./cells.js" */
/** @import { Effect } from "./effect-editor.js" */
/** @import { effectHistory } from "./effect-history.js" */
/** @import { Drawn, Place } from "./places.js" */
/** @import { drawingBoard, Plane } from "./plane.js" */
/** @import { Bench } from "./toolbox.js" */

/**
 * @typedef {object} Hand What the tool holds.
 * @property {ReturnType<typeof drawingBoard>} board
 * @property {ReturnType<typeof effectHistory>} history
 * @property {() => Drawn} shape
 * @property {() => Effect | undefined} selected
 * @property {(point: Point) => Effect | undefined} marked The one whose marker is there.
 * @property {(effect: Effect) => boolean} isOpen Whether a press within it is meant for placing another there.
 * @property {(id: Effect["id"]) => void} select
 * @property {(at: Place) => void} place
 * @property {() => void} redraw
 *
 * @typedef {{ move: (point: Point) => void, end: (point: Point | null) => void, cancel?: () => void }} Press
 *   It ends with no point if it was a click.
 */

/** In CSS pixels: how far a click may stray, and how near a press must be to take hold of something. */
const CLICK_SLACK = 4;
const REACH = 9;

/**
 * @param {Bench} bench
 * @param {Hand} hand
 */
export function shaping(bench, hand) {
  const { board, history } = hand;
  const grid = () => gridOf(bench);
  /** The place that is being drawn, or that the selected effect is being dragged to. @type {Place | null} */
  let sketch = null;
  /** Those of an unfinished polygon. @type {Cell[]} */
  let corners = [];
  /** @type {{ from: Point, isDrag: boolean, press: Promise<Press | void> } | null} */
  let held = null;

  const show = (/** @type {Place | null} */ at) => {
    sketch = at;
    hand.redraw();
  };
  const finish = () => {
    const polygon = corners;
    corners = [];
    show(null);
    if (polygon.length > 2) hand.place({ polygon });
  };

  /** @type {(effect: Effect, placeFor: (point: Point) => Place) => Press} */
  const dragging = ({ id, at: start }, placeFor) => {
    hand.select(id);
    let reached = start;
    const send = newest((/** @type {Place} */ at, /** @type {boolean} */ passing) =>
      history.inTurn(async () => {
        // A drag that ends where the effect cannot be leaves it where it last could.
        await history.set(id, { at }, true).then(
          () => (reached = at),
          (error) => (passing ? Promise.reject(error) : undefined),
        );
        if (!passing) await history.set(id, { at: reached }).finally(() => show(null));
      }),
    );
    const move = (/** @type {Point} */ point) => {
      const at = placeFor(point);
      if (!same(at, sketch ?? start)) send(at, true);
      show(at);
    };
    return { move, end: (point) => point && send(placeFor(point), false), cancel: () => send(start, false) };
  };

  /** @type {(plane: Plane, from: Point, seen: Cell | null) => Press} */
  const drawing = (plane, from, seen) => {
    const [kind, cell] = [hand.shape(), (/** @type {Point} */ point) => within(plane.cellAt(point), grid())];
    if (kind === "polygon") {
      const isAt = (/** @type {Cell | undefined} */ corner) =>
        corner && board.gap(plane.pointOf(corner), from) <= REACH;
      const end = (/** @type {Point | null} */ point) => {
        if (!point && (isAt(corners[0]) || isAt(corners.at(-1)))) return corners.length > 2 && finish();
        corners = [...corners, ...(point && corners.length === 0 ? [cell(from)] : []), cell(point ?? from)];
        show(null);
      };
      return {
        move: (point) => show({ polygon: [...(corners.length > 0 ? corners : [cell(from)]), cell(point)] }),
        end,
      };
    }
    const end = (/** @type {Point | null} */ point) => {
      show(null);
      if (point && !same(cell(from), cell(point))) hand.place(between(kind, cell(from), cell(point)));
      else if (seen) hand.place(seen);
    };
    return { move: (point) => show(between(kind, cell(from), cell(point))), end };
  };

  /** @param {Point} from */
  const begin = async (from) => {
    const plane = board.plane();
    if (!plane) return;
    if (corners.length > 0) return drawing(plane, from, null);
    const [start, selected] = [plane.cellAt(from), hand.selected()];
    const isInReach = (/** @type {Cell} */ cell) => board.gap(plane.pointOf(cell), from) <= REACH;
    const handle = selected ? handles(selected.at, grid()).findIndex(isInReach) : -1;
    if (selected && handle >= 0) {
      return dragging(selected, (point) => reshaped(selected.at, handle, within(plane.cellAt(point), grid()), grid()));
    }
    // Through a camera, a node is seen above or below its place in the plane.
    const [seen, all] = [await cellAt(bench, from), history.all()];
    const isNode = (/** @type {Effect} */ { at }) => outline(at, grid()).length === 1;
    const isTouched = (/** @type {Effect} */ { at }) => isInReach(nearestOn(at, start, grid()));
    const isSeen = (/** @type {Effect} */ { at }) => seen && isNear(bench, seen, nearestOn(at, seen, grid()));
    const effect =
      hand.marked(from) ??
      all.findLast((effect) => isNode(effect) && (isTouched(effect) || isSeen(effect))) ??
      all.findLast(isTouched) ??
      all.findLast((effect) => seen && !hand.isOpen(effect) && covers(effect.at, start, grid()));
    if (!effect) return drawing(plane, from, seen);
    return dragging(effect, (point) => {
      const [column, row] = plane.cellAt(point);
      return shifted(effect.at, [column - start[0], row - start[1]], grid());
    });
  };

  /** Presses are followed in order, so the second of a double click finds what the first has placed. */
  let last = Promise.resolve();
  return {
    sketch: () => sketch,
    corners: () => corners,
    finish,
    /** @type {(phase: Phase, point: Point) => void} */
    press(phase, point) {
      if (phase === "down")
        held = { from: point, isDrag: false, press: last.then(() => history.inTurn(() => begin(point))) };
      if (!held || phase === "down") return;
      const isDrag = (held.isDrag ||= board.gap(held.from, point) > CLICK_SLACK);
      if (phase === "move") return void (isDrag && held.press.then((press) => press?.move(point)));
      last = held.press.then((press) => void press?.end(isDrag ? point : null));
      held = null;
    },
    /** Gives up the drag or the polygon that is under way, and says whether there was one. */
    cancel() {
      const wasBusy = held !== null || corners.length > 0;
      held?.press.then((press) => (press?.cancel ? press.cancel() : show(null)));
      [held, corners] = [null, []];
      show(null);
      return wasBusy;
    },
  };
}
