// A scene's live picture on a canvas, and the way back for pointer and keys.

import { Refusal, scenePath, send } from "../client/api.js";
import { decodeFrame } from "../client/decode.js";
import { newest, pause } from "../client/newest.js";
import { SceneSocket } from "../client/socket.js";
import { h } from "../ui/dom.js";

/** @import { Query, SceneDocument } from "../client/api.js" */
/** @import { Header } from "../client/decode.js" */
/** @import { Gestures } from "./gestures.js" */

/** Wide enough to find any see-through part that one would notice. */
const PEEK_WIDTH = 96;
/** The least time between two looks for see-through parts, and the most while the picture moves. */
const PEEK_GAP_MS = 1000;
const PEEK_AGE_MS = 60_000;
/** A larger scene is scaled down for a picture that is only part of a page. */
const LONGEST_SIDE = 1600;

export class Picture {
  canvas = h("canvas");
  /** Has the scene's shape; what is put in it lies over the picture. */
  element = h("div", { class: "frame", tabindex: 0, role: "application", "aria-label": "Live picture" }, this.canvas);
  /** @type {[number, number] | null} */
  size = null;
  /** @type {(header: Header) => void} */
  onFrame = () => {};
  /** @type {(trouble: Refusal | null) => void} */
  onState = () => {};
  #path;
  #options;
  #format = "";
  #streaming = false;
  #looks = "";
  #peekedMs = 0;

  /**
   * @param {string} id
   * @param {() => Query} [options] Of the stream. With no `format`, it is JPEG while the picture is opaque, else PNG.
   */
  constructor(id, options = () => ({})) {
    this.#path = scenePath(id);
    this.#options = options;
    this.socket = new SceneSocket(id, {
      stream: async () => {
        this.#streaming = false;
        this.#format = await this.#fittingFormat();
        return { ...options(), format: this.#format };
      },
      text: ({ type, scene, message }) => {
        if (type === "scene") this.#follow(scene);
        // Once frames come, an error is more likely about an event, and is in the script's log.
        if (type === "error" && !this.#streaming) this.onState(new Refusal(message, 503));
      },
      binary: (header, payload) => this.#draw(header, payload),
      state: (trouble) => this.onState(trouble),
    });
  }

  /**
   * The options that keep the stream of a scene of this size fit for a page.
   * @param {[number, number]} size
   * @returns {Query}
   */
  static within([width, height]) {
    const scale = LONGEST_SIDE / Math.max(width, height);
    return scale < 1 ? { width: Math.ceil(width * scale) } : {};
  }

  /**
   * Hands pointer and keys to the scene's script.
   * @type {Gestures}
   */
  events = {
    press: (phase, { x, y }) => this.socket.send({ type: "event", name: "pointer", data: { x, y, phase } }),
    key: (key, down) => void this.socket.send({ type: "event", name: "key", data: { key, down } }),
  };

  /** @param {[number, number]} size */
  resize(size) {
    this.size = size;
    this.element.style.setProperty("--aspect", String(size[0] / size[1]));
  }

  /**
   * @param {Header} header
   * @param {Uint8Array<ArrayBuffer>} payload
   */
  async #draw(header, payload) {
    const bitmap = await decodeFrame(header, payload);
    const { width, height } = header;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.globalCompositeOperation = "copy";
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
    if (!this.#options().width) this.resize([width, height]);
    this.element.dataset.tick = String(header.tick);
    if (!this.#streaming) this.onState(null);
    this.#streaming = true;
    this.onFrame(header);
    if (performance.now() - this.#peekedMs > PEEK_AGE_MS) this.#reconsider();
  }

  /** @param {Partial<SceneDocument>} scene */
  #follow({ size, layers = [] }) {
    if (size) this.resize(size);
    // Numbers are what scripts animate, and they seldom uncover anything.
    const looks = JSON.stringify(layers, (key, value) =>
      key === "status" || (typeof value === "number" && !/^\d+$/.test(key)) ? undefined : value,
    );
    if (this.#looks && looks !== this.#looks) this.#reconsider();
    this.#looks = looks;
  }

  #reconsider = newest(async () => {
    const format = await this.#fittingFormat().catch(() => this.#format);
    if (format !== this.#format && this.socket.wanted) this.socket.open();
    await pause(PEEK_GAP_MS);
  });

  /** JPEG is many times smaller and quicker than PNG, but has no alpha. */
  async #fittingFormat() {
    this.#peekedMs = performance.now();
    const answer = await send({ path: `${this.#path}/frame.rgba`, query: { width: PEEK_WIDTH } });
    const bytes = new Uint8Array(await answer.arrayBuffer());
    const opaque = bytes.every((byte, index) => index % 4 < 3 || byte === 255);
    return String(this.#options().format ?? (opaque ? "jpeg" : "png"));
  }
}
