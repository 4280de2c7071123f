// A scene's live picture on a canvas, and the way back for pointer and keys.

import { Refusal, scenePath, send } from "../client/api.js";
import { decodeFrame } from "../client/decode.js";
import { newest, pause } from "../client/newest.js";
import { SceneSocket } from "../client/socket.js";
import { h } from "../ui/dom.js";
import { Video } from "./video.js";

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
/** On the server's own machine JPEG costs nothing to carry, and is sharper and sooner. */
const IS_REMOTE = !/^(localhost|.*\.localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
/** After video has failed, it is not tried again for this long. */
const VIDEO_RETRY_MS = 600_000;
/** It has failed if so many frames have come and none has been shown. */
const MOST_UNSHOWN = 150;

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
  /** Runs before each attempt to connect. If it fails, so does the attempt. */
  prepare = async () => {};
  #path;
  #options;
  #format = "";
  #streaming = false;
  #wasLost = false;
  #looks = "";
  #peekedMs = 0;
  /** @type {Video | null} */
  #video = null;
  #unshown = 0;
  #videoFailedMs = -Infinity;

  /**
   * @param {string} id
   * @param {() => Query} [options] Of the stream. With no `format`, it is PNG unless the picture is
   *   opaque. Then it is video from another machine, if that works, and else JPEG.
   */
  constructor(id, options = () => ({})) {
    this.#path = scenePath(id);
    this.#options = options;
    this.socket = new SceneSocket(id, {
      stream: async () => {
        const videoGaveNothing = this.#format === "h264" && !this.#streaming && this.#wasLost;
        this.#streaming = this.#wasLost = false;
        this.#stopVideo();
        this.#format = "";
        await this.prepare();
        const isOpaque = await this.#isOpaque();
        // The server has just answered, so it was the video that it refused.
        if (videoGaveNothing) this.#videoFailedMs = performance.now();
        const format = (this.#format = this.#formatFor(isOpaque));
        const { quality, bitrate, ...others } = options();
        return format === "h264" ? { ...others, format, bitrate, container: "mp4" } : { ...others, format, quality };
      },
      text: ({ type, scene, message }) => {
        if (type === "scene") this.#follow(scene);
        // Once frames come, an error is more likely about an event, and is in the script's log.
        if (type === "error" && !this.#streaming) this.#refused(new Refusal(message, 503));
      },
      binary: (header, payload) => this.#draw(header, payload),
      state: (trouble) => {
        this.#wasLost = trouble !== null;
        this.onState(trouble);
      },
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
    takesFingers: true,
    press: (phase, { x, y }, finger) => {
      const [left, top] = this.#crop() ?? [0, 0];
      return this.socket.send({ type: "event", name: "pointer", data: { x: left + x, y: top + y, phase, finger } });
    },
    key: (key, down) => void this.socket.send({ type: "event", name: "key", data: { key, down } }),
  };

  /** Stops the stream, and keeps the last frame on the canvas. */
  rest() {
    this.socket.close();
    this.#stopVideo();
  }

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
    if (header.format === "h264") {
      await this.#play(header, payload);
    } else {
      const bitmap = await decodeFrame(header, payload);
      this.#paint(bitmap, header.width, header.height);
      bitmap.close();
      if (!this.#options().width && !this.#options().crop) this.resize([header.width, header.height]);
    }
    this.element.dataset.format = header.format;
    this.element.dataset.tick = String(header.tick);
    if (!this.#streaming) this.onState(null);
    this.#streaming = true;
    this.onFrame(header);
    if (performance.now() - this.#peekedMs > PEEK_AGE_MS) this.#reconsider();
  }

  /**
   * @param {CanvasImageSource} source
   * @param {number} width
   * @param {number} height
   */
  #paint(source, width, height) {
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.globalCompositeOperation = "copy";
    context.drawImage(source, 0, 0);
  }

  /**
   * @param {Header} header
   * @param {Uint8Array<ArrayBuffer>} fragment
   */
  async #play(header, fragment) {
    if (!this.#video) this.canvas.after((this.#video = new Video()).element);
    const video = this.#video;
    const isTaken = await video.add(header, fragment).then(
      () => true,
      () => false,
    );
    this.#unshown = video.element.readyState >= video.element.HAVE_CURRENT_DATA ? 0 : this.#unshown + 1;
    if (video === this.#video && (!isTaken || this.#unshown > MOST_UNSHOWN)) {
      this.#refused(new Refusal("This browser cannot play the video.", 503));
    }
  }

  #stopVideo() {
    const element = this.#video?.element;
    if (element?.videoWidth) this.#paint(element, element.videoWidth, element.videoHeight);
    this.#video?.close();
    [this.#video, this.#unshown] = [null, 0];
  }

  /** @param {Refusal} refusal Of the stream. */
  #refused(refusal) {
    if (this.#format !== "h264" || this.#options().format) return this.onState(refusal);
    this.#videoFailedMs = performance.now();
    this.socket.open();
  }

  /** @param {Partial<SceneDocument>} scene */
  #follow({ size, layers = [] }) {
    const crop = this.#crop();
    if (size) this.resize(crop ? [crop[2], crop[3]] : size);
    // Numbers are what scripts animate, and they seldom uncover anything.
    const looks = JSON.stringify(layers, (key, value) =>
      key === "status" || (typeof value === "number" && !/^\d+$/.test(key)) ? undefined : value,
    );
    if (this.#looks && looks !== this.#looks) this.#reconsider();
    this.#looks = looks;
  }

  #reconsider = newest(async () => {
    const format = await this.#isOpaque().then(
      (isOpaque) => this.#formatFor(isOpaque),
      () => this.#format,
    );
    if (format !== this.#format && this.socket.wanted) this.socket.open();
    await pause(PEEK_GAP_MS);
  });

  /** The part of the scene that is shown, if not all: x, y, width and height. */
  #crop() {
    return this.#options().crop?.toString().split(",").map(Number);
  }

  /**
   * JPEG and video are many times smaller and quicker than PNG, but have no alpha.
   * @param {boolean} isOpaque
   */
  #formatFor(isOpaque) {
    const mayPlay = IS_REMOTE && Video.isSupported && performance.now() - this.#videoFailedMs > VIDEO_RETRY_MS;
    const { format, quality } = this.#options();
    return String(format ?? (!isOpaque ? "png" : mayPlay && !quality ? "h264" : "jpeg"));
  }

  async #isOpaque() {
    this.#peekedMs = performance.now();
    const answer = await send({ path: `${this.#path}/frame.rgba`, query: { width: PEEK_WIDTH } });
    const bytes = new Uint8Array(await answer.arrayBuffer());
    return bytes.every((byte, index) => index % 4 < 3 || byte === 255);
  }
}
