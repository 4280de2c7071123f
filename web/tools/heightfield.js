// The heightfield mode: a layer's heights come as a packed stream and are drawn in 3D by the browser.

import { explain } from "../client/api.js";
import { isLand } from "../client/catalog.js";
import { unpack } from "../client/decode.js";
import { SceneSocket } from "../client/socket.js";
import { draft } from "../forms/form.js";
import { Surface } from "../heightfield/surface.js";
import { clamp } from "../player/gestures.js";
import { figure, h, setText } from "../ui/dom.js";
import { fieldChoice } from "./field-choice.js";
import { orbit } from "./turn.js";

/** @import { Schema } from "../client/schema.js" */
/** @import { Point } from "../player/gestures.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

const CAMERA_LIMITS = { pitch: { minimum: 5, maximum: 90 }, zoom: { minimum: 0.4, maximum: 8 } };

const MOST_RELIEF = 4;

/** @type {Schema} */
const OPTIONS = {
  properties: {
    relief: { type: "number", default: 1, minimum: 0, maximum: MOST_RELIEF, description: "How tall it is drawn." },
  },
};

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function heightfieldTool(bench) {
  const { scene, stage, name, kind } = bench;
  const surface = new Surface(isLand(kind));
  const facts = h("p", { class: "facts" });
  const options = draft(OPTIONS, {
    change: (_, relief) => surface.set({ relief: clamp(relief ?? 1, 0, MOST_RELIEF) }),
  });
  const choice = fieldChoice(bench, () => socket.open());
  const socket = new SceneSocket(scene.id, {
    stream: () => ({ layer: name, field: choice.field(), format: "packed" }),
    binary: async (header, payload) => {
      const { width, height, tick } = header;
      try {
        const { least, most } = await surface.show(await unpack(header, payload), width, height);
        const range = least <= most ? `${figure(least)} to ${figure(most)}` : "no data";
        setText(facts, `${width} × ${height} cells · ${range} · ${Math.ceil(payload.length / 1000)} kB a message`);
        stage.onFrame(tick);
      } catch (error) {
        setText(facts, explain(error));
      }
    },
  });
  const gestures = orbit(
    () => surface.view.camera,
    (camera) => surface.set({ camera }),
    CAMERA_LIMITS,
    scene,
  );

  /** A click on a layer that lies flat over the scene is a click on the scene. */
  const touch = (/** @type {Point} */ { x, y }) => {
    const [width, height] = scene.document.size;
    const hit = !("camera" in (scene.layer(name) ?? {})) && surface.placeAt(x / width, y / height);
    if (!hit) return;
    for (const phase of ["down", "up"]) {
      scene.socket.send({ type: "event", name: "pointer", data: { x: hit[0] * width, y: hit[1] * height, phase } });
    }
  };
  let before = surface.view.camera;
  let uncover = () => {};
  return {
    ...gestures,
    hint: "Drawn by this browser from the heights alone. Drag to turn it, and scroll or pinch to zoom.",
    panel: h("div", { class: "heightfield" }, choice.element, options.element, facts),
    show: (layer) => {
      choice.show();
      const sea = layer.sea_level ?? null;
      if (sea !== surface.view.sea) surface.set({ sea });
    },
    open: () => {
      uncover = stage.cover(surface.canvas);
      socket.open();
    },
    close: () => {
      socket.close();
      uncover();
    },
    press: (phase, point) => {
      gestures.press(phase, point);
      const { camera } = surface.view;
      if (phase === "down") before = camera;
      if (phase === "up" && Math.hypot(camera.yaw - before.yaw, camera.pitch - before.pitch) < 1) touch(point);
    },
  };
}
