// A scene's WebSocket, which reconnects by itself and acknowledges what it has shown.

import { address, Refusal, scenePath } from "./api.js";
import { split } from "./decode.js";
import { token } from "./token.js";

/** @import { Query, Values } from "./api.js" */
/** @import { Header } from "./decode.js" */

/**
 * @typedef {object} Listener
 * @property {() => Query | Promise<Query>} stream Picks the stream before each attempt. A browser does not say why
 *   a handshake failed, so this is the place to find out over HTTP, and throw.
 * @property {(message: Values) => void} [text]
 * @property {(header: Header, payload: Uint8Array<ArrayBuffer>) => Promise<void>} [binary]
 * @property {(trouble: Refusal | null) => void} [state] Null once connected.
 */

/** One message travels while the one before is decoded; more would only add delay. */
const WINDOW = 2;
/** Video cannot skip a frame, so as many may travel as a slow network needs. */
const VIDEO_WINDOW = 12;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
/** After this much silence the server is asked for a sign of life; after as much again the line counts as dead. */
const SILENCE_MS = 20_000;

export class SceneSocket {
  /** Whether it is open or trying to be. */
  wanted = false;
  #path;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  /** Ends the current attempt, with its listeners and timers. */
  #attempt = new AbortController();
  #retryMs = FIRST_RETRY_MS;
  #timer = 0;
  #lastId = 0;
  /** @type {Map<number, { resolve: (value: any) => void, reject: (error: Refusal) => void }>} */
  #calls = new Map();

  /**
   * @param {string} id
   * @param {Listener} listener
   */
  constructor(id, listener) {
    this.#path = `${scenePath(id)}/ws`;
    this.#listener = listener;
  }

  /** Connects afresh, and again whenever the connection is lost, until {@link close}. */
  async open() {
    this.#hangUp();
    this.wanted = true;
    const { signal } = (this.#attempt = new AbortController());
    // A request that is never answered must not be the last try.
    this.#timer = setTimeout(() => this.#retry(), 2 * SILENCE_MS);
    try {
      const stream = await this.#listener.stream();
      if (!signal.aborted) this.#connect(stream, signal);
    } catch (error) {
      if (!signal.aborted) this.#retry(error instanceof Refusal ? error : undefined);
    }
  }

  close() {
    this.#hangUp();
    this.wanted = false;
  }

  /**
   * Sends a message if there is a connection, and says whether there was.
   * @param {Values} message
   */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  /**
   * Sends a message and waits for its result.
   * @param {Values} message
   * @returns {Promise<any>}
   */
  call(message) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      if (this.send({ ...message, id })) this.#calls.set(id, { resolve, reject });
      else reject(new Refusal("There is no connection to the scene."));
    });
  }

  /**
   * @param {Query} stream
   * @param {AbortSignal} signal
   */
  #connect(stream, signal) {
    const { binary, state } = this.#listener;
    const window = binary && (stream.format === "h264" ? VIDEO_WINDOW : WINDOW);
    const url = address(this.#path, { ...stream, window, token: token() });
    const socket = (this.#socket = new WebSocket(url.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    let shown = Promise.resolve();
    const show = async (/** @type {ArrayBuffer} */ message) => {
      if (signal.aborted) return;
      await binary?.(...split(message)).catch(reportError);
      // A hidden tab gets no animation frames, so its stream rests until it is seen again.
      requestAnimationFrame(() => signal.aborted || this.send({ type: "ack" }));
    };
    const receive = (/** @type {MessageEvent} */ { data }) => {
      this.#retryMs = FIRST_RETRY_MS;
      this.#expectLife();
      if (typeof data === "string") this.#read(JSON.parse(data));
      else shown = shown.then(() => show(data));
    };
    socket.addEventListener("open", () => state?.(null), { signal });
    socket.addEventListener("message", receive, { signal });
    socket.addEventListener("close", () => this.#retry(), { signal });
    this.#expectLife();
  }

  /** @param {Values} message */
  #read(message) {
    const call = this.#calls.get(message.id);
    this.#calls.delete(message.id);
    if (message.type === "result") call?.resolve(message.value);
    else if (message.type === "error" && call) call.reject(new Refusal(message.message));
    else this.#listener.text?.(message);
  }

  /** A pulled cable closes nothing, so silence has to be told from a scene at rest. */
  #expectLife() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.send({ type: "ack", id: ++this.#lastId });
      this.#timer = setTimeout(() => this.#retry(), SILENCE_MS);
    }, SILENCE_MS);
  }

  #hangUp() {
    this.#attempt.abort();
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#socket = null;
    for (const { reject } of this.#calls.values()) reject(new Refusal("The connection was lost."));
    this.#calls.clear();
  }

  #retry(trouble = new Refusal("The connection was lost.")) {
    this.#hangUp();
    // The random part keeps a wall of screens from all coming back in the same instant.
    this.#timer = setTimeout(() => this.open(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    this.#listener.state?.(trouble);
  }
}
