// One scene as the studio knows it: its document, kept in step with the server, and the ways to change it.

import { call, layerPath, scenePath } from "./api.js";
import { History } from "./history.js";
import { SceneSocket } from "./socket.js";

/** @import { Refusal, Request, SceneDocument, Values } from "./api.js" */

/**
 * @typedef {{ tick: number, level: string, text: string }} LogLine
 *
 * @typedef {object} News
 * @property {SceneDocument} document It, or its status, has changed.
 * @property {Refusal | null} connection
 * @property {LogLine} log
 * @property {null} changed A change that was made here has been taken.
 * @property {{ tick: number, askedMs: number }} clock The tick that the scene had reached when it was asked.
 */

/** The status is not pushed, so it is read this often, and faster while long work may be under way. */
const POLL_MS = 1000;
const BUSY_POLL_MS = 150;

export class LiveScene {
  /**
   * The latest change made here, to show as a command.
   * @type {Request | null}
   */
  lastChange = null;
  history = new History(this);
  #news = new EventTarget();
  /** Counts documents taken, so that a slow answer cannot replace a newer one. */
  #version = 0;
  #working = 0;
  #timer = 0;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {SceneDocument} document */
  constructor(document) {
    this.document = document;
    this.id = document.id;
    this.path = scenePath(this.id);
    this.socket = new SceneSocket(this.id, {
      stream: async () => {
        await this.#refresh();
        return { format: "none" };
      },
      text: (message) => {
        if (message.type === "scene") this.#take(message.scene);
        if (message.type === "log") this.#tell("log", /** @type {LogLine} */ (message));
      },
      state: (trouble) => this.#tell("connection", trouble),
    });
    this.socket.open();
    this.#pollIn(POLL_MS);
  }

  /**
   * @template {keyof News} Topic
   * @param {Topic} topic
   * @param {(news: News[Topic]) => void} listener
   * @param {AbortSignal} [signal] Ends the listening.
   */
  on(topic, listener, signal) {
    this.#news.addEventListener(topic, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
  }

  /**
   * Calls `show` with the document, now and whenever it changes.
   * @param {(document: SceneDocument) => void} show
   * @param {AbortSignal} [signal]
   */
  watch(show, signal) {
    show(this.document);
    this.on("document", show, signal);
  }

  /** @param {string} name */
  layer(name) {
    return this.document.layers.find((layer) => layer.name === name);
  }

  /**
   * Patches a layer, or with a null `layer` the scene.
   * @param {string | null} layer
   * @param {Values} patch
   * @param {boolean} [passing] A value on the way to another, as in a drag, which need not reach the disk.
   */
  async set(layer, patch, passing = false) {
    if (passing) await this.socket.call({ type: "set", layer: layer ?? undefined, params: patch });
    else await this.change({ method: "PATCH", path: layer ? layerPath(this.id, layer) : this.path, json: patch });
  }

  /**
   * @param {string} layer
   * @param {number} by How many layers it passes: upward, or downward if negative.
   */
  move(layer, by) {
    return this.change({ method: "POST", path: `${layerPath(this.id, layer)}/move`, json: { by } });
  }

  /**
   * @param {string} layer
   * @param {string} action
   * @param {Values} args
   * @param {boolean} [passing] One of many quick ones, as in a drag.
   */
  act(layer, action, args, passing = false) {
    if (passing) return this.socket.call({ type: "action", layer, action, args });
    return this.change({ method: "POST", path: `${layerPath(this.id, layer)}/actions/${action}`, json: args });
  }

  /**
   * Sends a request that changes the scene, and gives its answer once the document shows the change.
   * @param {Request} request
   */
  change(request) {
    return this.inTurn(async () => {
      const answer = await call(request);
      if (!request.body) this.lastChange = request;
      this.#take(await call({ path: this.path }));
      this.#tell("changed", null);
      return answer;
    });
  }

  /**
   * Runs requests that wait for the scene's long work, after those before them. Side by side, a few of them would take
   * all of the browser's connections, and leave none to cancel that work with.
   * @template Result
   * @param {() => Promise<Result>} requests
   */
  inTurn(requests) {
    if (this.#working++ === 0) this.#pollIn(BUSY_POLL_MS);
    const outcome = this.#queue.then(requests).finally(() => this.#working--);
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  async #refresh() {
    const [version, askedMs] = [this.#version, performance.now()];
    const document = await call({ path: this.path });
    if (version === this.#version) this.#take(document);
    this.#tell("clock", { tick: document.status.tick, askedMs });
  }

  /** @param {number} ms */
  #pollIn(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      // A failure shows through the socket, which fails with it.
      if (!document.hidden) await this.#refresh().catch(() => {});
      this.#pollIn(this.#working > 0 || this.document.status.progress !== null ? BUSY_POLL_MS : POLL_MS);
    }, ms);
  }

  /** @param {SceneDocument} document */
  #take(document) {
    this.#version++;
    this.document = document;
    this.#tell("document", document);
  }

  /**
   * @template {keyof News} Topic
   * @param {Topic} topic
   * @param {News[Topic]} detail
   */
  #tell(topic, detail) {
    this.#news.dispatchEvent(new CustomEvent(topic, { detail }));
  }
}
