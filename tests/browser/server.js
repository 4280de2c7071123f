// Starts the real binary on loopback, and talks to it as any other client would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const TARN = process.env.TARN ?? "target/debug/tarn";

export class Server {
  /** @param {{ listen?: string, token?: string, folder?: string, flags?: string[], env?: object }} options */
  static async start({ listen = "127.0.0.1:0", token, folder, flags = [], env } = {}) {
    const saving = folder ? ["--data-dir", folder] : ["--in-memory"];
    const args = ["serve", "--listen", listen, ...saving, ...(token ? ["--token", token] : []), ...flags];
    const child = spawn(TARN, args, { stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, ...env } });
    let complaints = "";
    child.stderr.on("data", (text) => (complaints += text));
    const ended = once(child, "close");
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
    assert.match(String(line), /^listening on http:/, complaints);
    return Object.assign(new Server(), { url: line.split(" ")[2], token, child, ended });
  }

  async stop() {
    this.child.kill("SIGKILL");
    await this.ended;
  }

  /** An object is sent as JSON, and text or bytes as they are. */
  request(method, path, body) {
    const headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
    const plain = typeof body === "string" || body instanceof Uint8Array;
    return fetch(this.url + path, { method, headers, body: plain ? body : JSON.stringify(body) });
  }

  /** The answer to a request that must succeed: parsed if it is JSON, else bytes. */
  async call(method, path, body) {
    const answer = await this.request(method, path, body);
    const bytes = Buffer.from(await answer.arrayBuffer());
    assert.ok(answer.ok, `${method} ${path}: ${answer.status} ${bytes}`);
    return answer.headers.get("Content-Type")?.includes("json") ? JSON.parse(bytes) : bytes;
  }

  /** A small paused scene, unless the document says otherwise. */
  async scene(document) {
    const { id } = await this.call("POST", "/v1/scenes", { size: [320, 180], running: false, ...document });
    return this.sceneNamed(id);
  }

  sceneNamed(id) {
    const call = (method, path, body) => this.call(method, `/v1/scenes/${id}${path}`, body);
    return {
      id,
      call,
      studio: `${this.url}/?scene=${id}`,
      view: `${this.url}/view/${id}`,
      read: () => call("GET", ""),
      layer: (name) => call("GET", `/layers/${name}`),
      heights: (layer) => call("GET", `/layers/${layer}/fields/height.json`),
      snapshot: () => call("GET", "/snapshot"),
      log: async () => (await call("GET", "/log")).map(({ text }) => text),
    };
  }

  /** All but the front page's own, which comes and goes by itself. */
  async ids() {
    return (await this.call("GET", "/v1/scenes")).map(({ id }) => id).filter((id) => !id.endsWith("front-page"));
  }

  async assets() {
    return (await this.call("GET", "/v1/assets")).map(({ name }) => name);
  }

  /** A small picture in the given format, drawn by the server itself. */
  async picture(extension, layers = [{ kind: "image", source: "sky" }], size = [48, 32]) {
    const scene = await this.scene({ size, layers });
    const file = await scene.call("GET", `/frame.${extension}`);
    await scene.call("DELETE", "");
    return file;
  }

  async clear() {
    for (const { id } of await this.call("GET", "/v1/scenes")) {
      // One with a short `ttl` may have gone since.
      assert.ok([204, 404].includes((await this.request("DELETE", `/v1/scenes/${id}`)).status));
    }
    for (const name of await this.assets()) await this.request("DELETE", `/v1/assets/${name}`);
  }
}
