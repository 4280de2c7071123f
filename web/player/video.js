// Plays a socket's H.264 as near live as it can. Media Source works over plain HTTP, where WebCodecs does not.

import { h } from "../ui/dom.js";

/** @import { Header } from "../client/decode.js" */

/** An iPhone has only the managed kind. @type {typeof MediaSource | undefined} */
const Source = window.MediaSource ?? Reflect.get(window, "ManagedMediaSource");

/** With more than so many seconds waiting, it plays faster; with more than the second, it jumps. */
const HURRY_SECONDS = 0.1;
const JUMP_SECONDS = 0.6;
const HURRIED_RATE = 1.5;
/** What has been played is dropped when there is this much of it. */
const KEPT_SECONDS = 40;

export class Video {
  static isSupported = Boolean(Source?.isTypeSupported('video/mp4; codecs="avc1.42c01e"'));

  element = h("video", { muted: true, playsinline: true, disableremoteplayback: true });
  #source = new /** @type {typeof MediaSource} */ (Source)();
  #opened = new Promise((resolve) => this.#source.addEventListener("sourceopen", resolve, { once: true }));
  /** @type {SourceBuffer | null} */
  #buffer = null;
  /** When the last key frame plays, and when the one before it does. */
  #keys = [0, 0];

  constructor() {
    this.element.muted = true;
    this.element.src = URL.createObjectURL(this.#source);
  }

  /**
   * Adds a frame. It fails if the browser cannot play it.
   * @param {Header} header
   * @param {Uint8Array<ArrayBuffer>} fragment
   */
  async add({ codec, key }, fragment) {
    await this.#opened;
    const buffer = (this.#buffer ??= this.#source.addSourceBuffer(`video/mp4; codecs="${codec}"`));
    if (key) this.#keys = [this.#end(), this.#keys[0]];
    await this.#change(() => buffer.appendBuffer(fragment));
    const video = this.element;
    if (video.error) throw new Error(video.error.message);

    const waiting = this.#end() - video.currentTime;
    // Decoding starts from a key frame, so a jump goes to one where it can.
    if (waiting > JUMP_SECONDS && !video.seeking) video.currentTime = key ? this.#keys[0] : this.#end() - 0.02;
    const rate = waiting > HURRY_SECONDS ? HURRIED_RATE : 1;
    if (video.playbackRate !== rate) video.playbackRate = rate;
    if (video.paused) video.play().catch(() => {});

    const done = Math.min(this.#keys[1], video.currentTime) - 1;
    if (buffer.buffered.length > 0 && done - buffer.buffered.start(0) > KEPT_SECONDS) {
      await this.#change(() => buffer.remove(0, done));
    }
  }

  close() {
    URL.revokeObjectURL(this.element.src);
    this.element.removeAttribute("src");
    this.element.load();
    this.element.remove();
  }

  #end() {
    const { buffered } = this.element;
    return buffered.length > 0 ? buffered.end(buffered.length - 1) : 0;
  }

  /** @param {() => void} begin */
  #change(begin) {
    return new Promise((resolve, reject) => {
      Object.assign(this.#buffer ?? {}, { onupdateend: resolve, onerror: () => reject(new Error("not playable")) });
      begin();
    });
  }
}
