// Paints where a layer's water is, so that only the lake in a photo moves.

import { send } from "../client/api.js";
import { fieldPath } from "../client/catalog.js";
import { newest } from "../client/newest.js";
import { assetBitmap, blankMask, placement, storeMask } from "../files/masks.js";
import { draft } from "../forms/form.js";
import { button, h } from "../ui/dom.js";

/** @import { Layer } from "../client/api.js" */
/** @import { Point } from "../player/gestures.js" */
/** @import { Bench, Tool } from "./toolbox.js" */

const MOST_STEPS = 20;

/**
 * @param {Bench} bench
 * @returns {Tool}
 */
export function maskTool({ scene, stage, name }) {
  const canvas = h("canvas", { class: "mask" });
  let pen = blankMask(scene.document.size, canvas);
  const side = Math.max(...scene.document.size);
  const radius = Math.ceil(side / 24);
  const options = draft({
    properties: {
      paint: { type: "string", enum: ["water", "land"], default: "water" },
      radius: { type: "number", default: radius, "x-slider": [1, Math.ceil(side / 6) + 1], description: "In pixels." },
    },
  });
  /** The masks that there were before each stroke. @type {ImageData[]} */
  const steps = [];
  /** The mask and the size that the canvas shows. */
  let shown = "";
  /** Where the stroke under way has got to. @type {Point | null} */
  let last = null;
  let storing = 0;

  const keyOf = (/** @type {string | null} */ mask) => `${mask} ${scene.document.size}`;
  const pixels = () => pen.getImageData(0, 0, canvas.width, canvas.height);
  const isAllWater = () => pixels().data.every((value) => value > 250);
  /** @type {(colour: string, operation?: GlobalCompositeOperation) => void} */
  const cover = (colour, operation = "source-over") => {
    Object.assign(pen, { fillStyle: colour, globalCompositeOperation: operation });
    pen.fillRect(0, 0, ...scene.document.size);
    pen.globalCompositeOperation = "source-over";
  };
  const load = newest(async (/** @type {Layer} */ layer) => {
    const asset = layer.mask && (await assetBitmap(layer.mask));
    // A script may have filled the field with no picture.
    const field = !asset && layer.status.fields.mask && (await fieldBitmap(scene.id, name));
    const { size } = scene.document;
    pen = blankMask(size, canvas);
    if (asset) pen.drawImage(asset, ...placement(asset, size));
    else if (field) pen.drawImage(field, 0, 0, ...size);
    else cover("white");
    canvas.dataset.ready = "";
  });
  const storeNewest = newest(async () => {
    shown = keyOf(await storeMask(scene, name, isAllWater() && scene.layer(name)?.mask ? null : canvas));
  });
  const store = () => {
    storing++;
    undoer.disabled = steps.length === 0;
    return storeNewest().finally(() => storing--);
  };
  const remember = () => steps.push(pixels()) > MOST_STEPS && steps.shift();
  const takeBack = () => {
    const step = steps.pop();
    if (step) pen.putImageData(step, 0, 0);
    return step;
  };
  /** @type {(label: string, paint: () => void) => HTMLElement} */
  const whole = (label, paint) => button(label, () => (remember(), paint(), store()));
  const undo = () => takeBack() && store();
  const undoer = button("Undo stroke", undo, { icon: "reset", disabled: true });
  const undoByKey = (/** @type {KeyboardEvent} */ event) => {
    const isTyping = event.target instanceof Element && event.target.matches("textarea, [type=text]");
    return event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping && !last && undo();
  };
  const cancel = () => {
    if (last) takeBack();
    last = null;
  };
  const buttons = [
    undoer,
    whole("Invert", () => cover("white", "difference")),
    whole("All water", () => cover("white")),
  ];

  return {
    hint: "Paint over the water. What stays dark is land, and holds still.",
    panel: h("div", { class: "brush form" }, options.element, h("div", { class: "buttons" }, buttons)),
    open() {
      shown = "";
      stage.picture.element.querySelector(".notice")?.before(canvas);
      addEventListener("keydown", undoByKey);
    },
    show(layer) {
      if (last || storing > 0 || shown === (shown = keyOf(layer.mask))) return;
      delete canvas.dataset.ready;
      load(layer);
    },
    close() {
      cancel();
      canvas.remove();
      removeEventListener("keydown", undoByKey);
    },
    cancel,
    key: (key, down) => void (down && key === "Escape" && cancel()),
    press(phase, point) {
      const { paint = "water", radius: reach = radius } = options.values();
      if (phase === "down" && "ready" in canvas.dataset) {
        remember();
        // Water on water would change nothing, so the first stroke says where the only water is.
        if (paint === "water" && isAllWater()) cover("black");
        last = point;
      }
      if (!last) return;
      Object.assign(pen, {
        strokeStyle: paint === "water" ? "white" : "black",
        lineWidth: 2 * reach,
        lineCap: "round",
      });
      pen.beginPath();
      pen.moveTo(last.x, last.y);
      // A line of no length is not drawn.
      pen.lineTo(point.x + 0.01, point.y);
      pen.stroke();
      last = phase === "up" ? null : point;
      return last ?? store();
    },
  };
}

/**
 * @param {string} id
 * @param {string} layer
 */
async function fieldBitmap(id, layer) {
  const answer = await send({ path: fieldPath(id, layer, "mask", "png"), query: { range: "0,1" } });
  return createImageBitmap(await answer.blob());
}
