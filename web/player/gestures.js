// Turns mouse, touch and keyboard on a picture into presses at scene pixels.

import { h } from "../ui/dom.js";

/** @import { Picture } from "./picture.js" */

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {"down" | "move" | "up"} Phase
 *
 * @typedef {object} Gestures
 * @property {(phase: Phase, point: Point, finger?: number) => unknown} press
 * @property {boolean} [takesFingers] Whether it gets every finger, each with the lowest free number, and no pinch.
 * @property {(factor: number) => unknown} [zoom] By the wheel or a pinch.
 * @property {(key: string, down: boolean) => boolean | void} [key] True if the key is used up.
 */

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** An arrow key moves the cursor by this part of the picture's width, or a fifth of it with Shift. */
const CURSOR_STEP = 1 / 40;
/** A finger that has moved this many CSS pixels alone is not the start of a pinch. */
const PINCH_SLACK = 6;
/** The cursor's number, which no real finger has. */
const KEYBOARD_FINGER = -1;

/**
 * @param {Picture} picture
 * @param {(secondary: boolean) => Gestures | undefined} target Who gets a gesture, by whether it is one of the right
 *   button, the wheel or a pinch.
 */
export function listen(picture, target) {
  listenToPointers(picture, target);
  listenToKeys(picture, () => target(false));
}

/** @type {typeof listen} */
function listenToPointers(picture, target) {
  const { element } = picture;
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  /** `unsent` is a press that may yet turn out to be half of a pinch, with where it is on the page. */
  /** @type {Map<number, { finger: number, gestures?: Gestures, unsent?: { point: Point, at: Point } }>} */
  const drags = new Map();
  const spread = () => {
    const [one, other] = fingers.values();
    return Math.max(Math.hypot(one.x - other.x, one.y - other.y), 1);
  };
  const place = (/** @type {PointerEvent} */ event) => {
    const box = element.getBoundingClientRect();
    const point = inScene(picture, (event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height);
    fingers.set(event.pointerId, point);
    return point;
  };
  const begin = (/** @type {number} */ pointerId) => {
    const drag = drags.get(pointerId);
    if (drag?.unsent) drag.gestures?.press("down", drag.unsent.point, drag.finger);
    delete drag?.unsent;
  };
  const lift = (/** @type {PointerEvent} */ { pointerId, type }) => {
    if (type === "pointercancel" && drags.get(pointerId)?.unsent) drags.delete(pointerId);
    begin(pointerId);
    const point = fingers.get(pointerId);
    const drag = drags.get(pointerId);
    fingers.delete(pointerId);
    drags.delete(pointerId);
    if (point) drag?.gestures?.press("up", point, drag.finger);
  };
  element.addEventListener("pointerdown", (event) => {
    if (!picture.size) return;
    element.setPointerCapture(event.pointerId);
    const point = place(event);
    const gestures = target(event.button !== 0);
    if (fingers.size > 1 && !gestures?.takesFingers)
      return drags.forEach((drag, id) => drag.unsent && drags.delete(id));
    const taken = [...drags.values()].map((drag) => drag.finger);
    let finger = 0;
    while (taken.includes(finger)) finger++;
    drags.set(event.pointerId, { finger, gestures, unsent: { point, at: { x: event.clientX, y: event.clientY } } });
    if (event.pointerType !== "touch" || gestures?.takesFingers) begin(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!fingers.has(event.pointerId)) return;
    const drag = drags.get(event.pointerId);
    const before = fingers.size > 1 && !drag?.gestures?.takesFingers && spread();
    const point = place(event);
    if (before) return void target(true)?.zoom?.(spread() / before);
    const at = drag?.unsent?.at;
    if (at && Math.hypot(event.clientX - at.x, event.clientY - at.y) < PINCH_SLACK) return;
    begin(event.pointerId);
    drag?.gestures?.press("move", point, drag.finger);
  });
  element.addEventListener("pointerup", lift);
  element.addEventListener("pointercancel", lift);
  element.addEventListener("contextmenu", (event) => target(true) && event.preventDefault());
  element.addEventListener("wheel", (event) => {
    const gestures = target(true);
    if (!gestures?.zoom) return;
    event.preventDefault();
    gestures.zoom(Math.exp(-event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 0.001 : 0.03)));
  });
}

/**
 * The arrow keys move a cursor, and Enter is its button.
 * @param {Picture} picture
 * @param {() => Gestures | undefined} target
 */
function listenToKeys(picture, target) {
  const { element } = picture;
  const cursor = h("div", { class: "cursor" });
  element.append(cursor);
  let [across, down] = [0.5, 0.5];
  /** @type {Set<string>} */
  const held = new Set();
  const press = (/** @type {Phase} */ phase) => target()?.press(phase, inScene(picture, across, down), KEYBOARD_FINGER);
  const release = (/** @type {string} */ key) => {
    if (!held.delete(key)) return;
    if (key === "Enter") press("up");
    target()?.key?.(key, false);
  };
  /** What each physical key stood for when it went down: Shift may be let go first. */
  const meanings = new Map();
  element.addEventListener("keydown", (event) => {
    const { key, code, repeat, shiftKey } = event;
    if (key === "Tab" || event.ctrlKey || event.metaKey || event.altKey || !picture.size) return;
    const arrow = ARROWS[key];
    if (arrow || key === " ") event.preventDefault();
    const gestures = target();
    meanings.set(code, key);
    held.add(key);
    // A script hears of a key once; a camera keeps turning while it is held.
    if ((!repeat || gestures?.zoom) && gestures?.key?.(key, true)) return;
    if (key === "Enter" && !repeat) press("down");
    if (!arrow) return;
    const step = CURSOR_STEP / (shiftKey ? 5 : 1);
    across = clamp(across + arrow[0] * step, 0, 1);
    down = clamp(down + (arrow[1] * step * picture.size[0]) / picture.size[1], 0, 1);
    cursor.style.cssText = `left: ${across * 100}%; top: ${down * 100}%`;
    if (held.has("Enter")) press("move");
  });
  element.addEventListener("keyup", ({ code }) => release(meanings.get(code)));
  element.addEventListener("blur", () => held.forEach(release));
}

/**
 * @param {Picture} picture
 * @param {number} across 0 to 1.
 * @param {number} down 0 to 1.
 * @returns {Point}
 */
function inScene({ size }, across, down) {
  const [width, height] = size ?? [0, 0];
  return { x: clamp(across, 0, 1) * width, y: clamp(down, 0, 1) * height };
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
