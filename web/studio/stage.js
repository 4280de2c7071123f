// The studio's picture, with what lies over it: markers, notices and the progress of long work.

import { same } from "../client/schema.js";
import { Picture } from "../player/picture.js";
import { h, setMessage } from "../ui/dom.js";
import { progressBar } from "../ui/progress.js";

/** @import { Refusal } from "../client/api.js" */
/** @import { LiveScene } from "../client/scene.js" */
/** @import { Point } from "../player/gestures.js" */

/** @typedef {{ point: Point | null, label?: string, colour?: string }} Marker */

export class Stage {
  /**
   * Hears of each frame that is shown, by its tick.
   * @type {(tick: number) => void}
   */
  onFrame = () => {};
  #scene;
  #notice = h("p", { class: "notice", role: "status" });
  /** @type {{ scene?: Refusal | null, picture?: Refusal | null }} */
  #troubles = {};

  /** @param {LiveScene} scene */
  constructor(scene) {
    this.#scene = scene;
    const picture = (this.picture = new Picture(scene.id, () => Picture.within(scene.document.size)));
    picture.element.append(this.#notice, progressBar(scene));
    picture.onFrame = ({ tick }) => this.onFrame(tick);
    picture.onState = (trouble) => this.#report({ picture: trouble });
    scene.on("connection", (trouble) => this.#report({ scene: trouble }));
    this.element = h("div", { class: "stage" }, h("div", { class: "fit" }, picture.element));

    let options = Picture.within(scene.document.size);
    scene.watch(({ size }) => {
      picture.resize(size);
      this.element.style.setProperty("--aspect", String(size[0] / size[1]));
      if (picture.socket.wanted && !same(options, Picture.within(size))) picture.socket.open();
      options = Picture.within(size);
      this.#report({});
    });
    picture.socket.open();
  }

  /**
   * Shows another canvas in place of the server's picture, whose stream stops meanwhile.
   * @param {HTMLCanvasElement} canvas
   * @returns {() => void} Brings the picture back.
   */
  cover(canvas) {
    const { picture } = this;
    picture.rest();
    picture.canvas.replaceWith(canvas);
    this.#report({ picture: null });
    return () => {
      canvas.replaceWith(picture.canvas);
      picture.socket.open();
    };
  }

  /**
   * Sticks markers on the picture.
   * @param {Marker[]} markers
   */
  mark(markers) {
    const pin = (/** @type {Marker} */ { point, label, colour }) =>
      point && h("span", { style: `${this.#position(point)}; --colour: ${colour ?? "white"}` }, label);
    const sheet = h("div", { class: "markers", "aria-hidden": "true" }, markers.map(pin));
    this.#notice.before(sheet);
    const labelAt = (/** @type {Point} */ { x, y }) => {
      const [frame, [width, height]] = [sheet.getBoundingClientRect(), this.#scene.document.size];
      const [across, down] = [frame.x + (x / width) * frame.width, frame.y + (y / height) * frame.height];
      const hit = [...sheet.children].findLast((marker) => {
        const { left, right, top, bottom } = marker.getBoundingClientRect();
        return across >= left && across <= right && down >= top && down <= bottom;
      });
      return hit?.textContent;
    };
    return { labelAt, remove: () => sheet.remove() };
  }

  /** @param {Point} point */
  #position({ x, y }) {
    const [width, height] = this.#scene.document.size;
    return `left: ${(x / width) * 100}%; top: ${(y / height) * 100}%`;
  }

  /** @param {{ scene?: Refusal | null, picture?: Refusal | null }} news */
  #report(news) {
    const { scene, picture } = Object.assign(this.#troubles, news);
    const { status, layers } = this.#scene.document;
    const trouble = scene ?? picture;
    const told = trouble && (trouble.status === 0 ? `${trouble.message} Reconnecting…` : trouble.message);
    const empty = layers.length === 0 ? "This scene is empty. Add a layer, write a script, or drop in a photo." : "";
    setMessage(this.#notice, status.error ?? told ?? empty);
  }
}
