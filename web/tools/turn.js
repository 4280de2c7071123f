// Turns a camera by dragging, by the wheel or a pinch, and by keys.

import { newest } from "../client/newest.js";
import { withoutNull } from "../client/schema.js";
import { form } from "../forms/form.js";
import { ARROWS, clamp } from "../player/gestures.js";

/** @import { Schema } from "../client/schema.js" */
/** @import { LiveScene } from "../client/scene.js" */
/** @import { Gestures, Point } from "../player/gestures.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

/** @typedef {{ yaw: number, pitch: number, zoom: number }} Camera In degrees; a pitch of 90 looks straight down. */

/** A drag across the whole picture turns by this much. */
const DEGREES_PER_WIDTH = 240;
const DEGREES_PER_KEY = 5;
const ZOOM_PER_KEY = 1.1;
/** Once a camera has been still for this long, it is saved. */
const SETTLE_MS = 300;

/**
 * Turns the camera of a layer, for everyone who is watching.
 * @param {Bench} bench
 * @returns {Tool}
 */
export function turnTool({ scene, name, kind }) {
  /** Where the hand has taken the camera, which is ahead of the document. @type {Camera | null} */
  let ahead = null;
  let timer = 0;
  const send = newest((/** @type {Camera} */ camera, /** @type {boolean} */ passing) =>
    scene.set(name, { camera }, passing),
  );
  const move = (/** @type {Camera} */ camera) => {
    ahead = camera;
    clearTimeout(timer);
    timer = setTimeout(() => send(camera, false).finally(() => ahead === camera && (ahead = null)), SETTLE_MS);
    send(camera, true);
  };
  const { camera, view } = kind.params.properties ?? {};
  const limits = withoutNull(camera).properties ?? {};
  // A flat view ignores the camera, so the choice of view is close at hand.
  const views = form({ properties: view && { view } }, { change: (key, value) => scene.set(name, { [key]: value }) });
  return {
    ...orbit(() => ahead ?? scene.layer(name)?.camera, move, limits, scene),
    hint: "Drag or use the arrow keys to turn a 3D view. Scroll, pinch or press + and − to zoom.",
    panel: views.element,
    show: views.show,
  };
}

/**
 * The gestures that work any camera.
 * @param {() => Camera} current
 * @param {(camera: Camera) => void} move
 * @param {Record<string, Schema>} limits Of `pitch` and `zoom`.
 * @param {LiveScene} scene
 * @returns {Gestures}
 */
export function orbit(current, move, limits, scene) {
  const within = (/** @type {string} */ key, /** @type {number} */ value) => {
    const { minimum, exclusiveMinimum, maximum } = limits[key] ?? {};
    const least = minimum ?? (exclusiveMinimum === undefined ? -Infinity : exclusiveMinimum + 0.01);
    return clamp(Number(value.toFixed(3)), least, maximum ?? Infinity);
  };
  const change = (/** @type {number} */ right, /** @type {number} */ down, factor = 1) => {
    const { yaw, pitch, zoom } = current();
    const turned = ((((yaw + right + 180) % 360) + 360) % 360) - 180;
    move({ yaw: within("yaw", turned), pitch: within("pitch", pitch + down), zoom: within("zoom", zoom * factor) });
  };
  /** @type {Point} */
  let last;
  return {
    press: (phase, point) => {
      const scale = DEGREES_PER_WIDTH / scene.document.size[0];
      if (phase === "move") change((point.x - last.x) * scale, (point.y - last.y) * scale);
      last = point;
    },
    zoom: (factor) => change(0, 0, factor),
    key: (key, down) => {
      const arrow = ARROWS[key];
      const factor = { "+": ZOOM_PER_KEY, "=": ZOOM_PER_KEY, "-": 1 / ZOOM_PER_KEY }[key];
      if (down && arrow) change(arrow[0] * DEGREES_PER_KEY, arrow[1] * DEGREES_PER_KEY);
      if (down && factor) change(0, 0, factor);
      return Boolean(arrow ?? factor);
    },
  };
}
