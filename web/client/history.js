// Makes any change to a scene undoable, by keeping a snapshot from just before it in this tab.

import { Cancelled, send } from "./api.js";
import { catalog } from "./catalog.js";

/** @import { LiveScene } from "./scene.js" */

/** @typedef {{ what: string, snapshot: Blob }} Step `what` follows the word "Undo", as in "removing pond". */

const MOST_STEPS = 20;
const MOST_BYTES = 256 << 20;

export class History {
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  onChange = () => {};
  /**
   * Asks whether to go on with a change that cannot be undone.
   * @type {(what: string) => Promise<boolean | undefined>}
   */
  confirm = async () => false;
  #scene;

  /** @param {LiveScene} scene */
  constructor(scene) {
    this.#scene = scene;
  }

  /**
   * Makes a change. One that is refused, or that gives false, leaves no step.
   * @template Result
   * @param {string} what
   * @param {() => Promise<Result>} change
   */
  async record(what, change) {
    const snapshot = await this.#snapshot(what);
    const note = () => {
      this.undone = [];
      this.#add(this.done, what, snapshot);
    };
    const result = await change().catch((error) => {
      // The server keeps the part that it had done.
      if (error instanceof Cancelled && error.status) note();
      throw error;
    });
    if (result !== false) note();
    return result;
  }

  undo() {
    return this.#reverse(this.done, this.undone);
  }

  redo() {
    return this.#reverse(this.undone, this.done);
  }

  /**
   * Replaces the scene with a snapshot, all but what is its owner's choice and not its content.
   * @param {Blob} snapshot
   */
  async restore(snapshot) {
    const { path, document } = this.#scene;
    const { ttl, running, touch } = document;
    await this.#scene.change({ method: "PUT", path: `${path}/snapshot`, body: snapshot });
    await this.#scene.set(null, { ttl, running, touch });
  }

  /**
   * @param {Step[]} from
   * @param {Step[]} to
   */
  async #reverse(from, to) {
    const step = from.at(-1);
    if (!step) return;
    const present = await this.#snapshot("going back");
    await this.restore(step.snapshot);
    from.pop();
    this.#add(to, step.what, present);
  }

  /**
   * @param {Step[]} steps
   * @param {string} what
   * @param {Blob | null} snapshot
   */
  #add(steps, what, snapshot) {
    if (snapshot) steps.push({ what, snapshot });
    const bytes = () => steps.reduce((sum, step) => sum + step.snapshot.size, 0);
    while (steps.length > MOST_STEPS || bytes() > MOST_BYTES) steps.shift();
    this.onChange();
  }

  /**
   * Null if there can be none, and the user is content with that.
   * @param {string} what
   */
  async #snapshot(what) {
    const fetchIt = async () => {
      const answer = await send({ path: `${this.#scene.path}/snapshot` });
      const most = Math.min(MOST_BYTES, catalog.info.limits.upload);
      if (Number(answer.headers.get("Content-Length")) <= most) return answer.blob();
      await answer.body?.cancel();
      return null;
    };
    const snapshot = await this.#scene.inTurn(fetchIt).catch((error) => {
      if (![413, 503].includes(error.status)) throw error;
      return null;
    });
    if (!snapshot && !(await this.confirm(what))) throw new Cancelled("Nothing was changed.");
    return snapshot;
  }
}
