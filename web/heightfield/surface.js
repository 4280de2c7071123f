// Draws a field as a lit surface with WebGL 2.
//
// The field lies in the plane z = 0, with x to the right and y down its rows, and its longer side from -1 to 1.

import { Refusal, send } from "../client/api.js";
import { h } from "../ui/dom.js";
import { extent, relief } from "./relief.js";

/** @import { Camera } from "../tools/turn.js" */

/** The mesh has at most this many quads a side, which 16-bit indices can just number; finer detail is in the lighting alone. */
const MOST_QUADS = 254;
/** From the eye to the middle of the field, and the focal length that then just frames it. */
const DISTANCE = 4;
const FOCAL_LENGTH = 3.3;
/** How far the highest point rises at a relief of 1, chosen by eye. */
const RISE = { land: 0.17, waves: 0.045 };
/** Far below any height in the texture. */
const NO_SEA = -1000;
/** Waves are scaled by their recent peak, which loses this share with each message, so that they are seen to fade. */
const PEAK_DECAY = 0.01;

export class Surface {
  canvas = h("canvas", { class: "surface" });
  view = {
    camera: /** @type {Camera} */ ({ yaw: 18, pitch: 40, zoom: 1 }),
    relief: 1,
    sea: /** @type {number | null} */ (null),
  };
  #isLand;
  /** @type {Promise<{ gl: WebGL2RenderingContext, program: WebGLProgram }> | null} */
  #ready = null;
  /** @type {ReturnType<typeof relief> | null} */
  #relief = null;
  #uploaded = false;
  #quads = [0, 0];
  #peak = 0;
  /** From a value to its height in the texture. */
  #scaled = (/** @type {number} */ value) => value;
  #request = 0;

  /** @param {boolean} isLand Whether heights run from a lowest to a highest, rather than around a level of rest. */
  constructor(isLand) {
    this.#isLand = isLand;
    new ResizeObserver(() => this.set({})).observe(this.canvas);
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      [this.#ready, this.#uploaded, this.#quads] = [null, false, [0, 0]];
      this.set({});
    });
  }

  /**
   * @param {Float32Array} values
   * @param {number} width
   * @param {number} height
   */
  async show(values, width, height) {
    const { least, most } = extent(values);
    this.#peak = Math.max(this.#peak * (1 - PEAK_DECAY), most, -least, 1e-3);
    const [level, scale] = this.#isLand ? [(least + most) / 2, (most - least) / 2 || 1] : [0, this.#peak];
    this.#relief = relief(values, width, height, level, scale);
    this.#scaled = (value) => (value - level) / scale;
    this.#uploaded = false;
    await this.#draw();
    return { least, most };
  }

  /** @param {Partial<Surface["view"]>} change */
  set(change) {
    Object.assign(this.view, change);
    cancelAnimationFrame(this.#request);
    // A failure to draw is reported by `show`.
    this.#request = requestAnimationFrame(() => this.#draw().catch(() => {}));
  }

  /**
   * The place on the field, from 0 to 1 both ways, that is seen at a place on the canvas. It undoes surface.vert.
   * @param {number} across
   * @param {number} down
   */
  placeAt(across, down) {
    const { yaw, pitch, focus, halves } = this.#lens();
    const [u, v] = [(across * 2 - 1) / focus[0], (1 - down * 2) / focus[1]];
    const near = (v * DISTANCE) / (v * Math.cos(pitch) - Math.sin(pitch));
    const right = u * (DISTANCE - near * Math.cos(pitch));
    const place = [right * Math.cos(yaw) - near * Math.sin(yaw), right * Math.sin(yaw) + near * Math.cos(yaw)];
    const shares = place.map((along, axis) => (along / halves[axis] + 1) / 2);
    return shares.every((share) => share >= 0 && share <= 1) ? shares : null;
  }

  #lens() {
    const { yaw, pitch, zoom } = this.view.camera;
    const { columns, rows } = this.#relief ?? { columns: 1, rows: 1 };
    const halves = [columns, rows].map((side) => side / Math.max(columns, rows));
    const aspect = this.canvas.width / this.canvas.height;
    // Seen from the side, a field looks flatter than it is, so a wide canvas can show it larger.
    const focal = zoom * FOCAL_LENGTH * Math.min(aspect / Math.hypot(...halves), 1.05 / halves[1]);
    return { yaw: (yaw * Math.PI) / 180, pitch: (pitch * Math.PI) / 180, focus: [focal / aspect, focal], halves };
  }

  async #draw() {
    const { gl, program } = await (this.#ready ??= prepare(this.canvas));
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) =>
      Math.round(side * Math.min(devicePixelRatio, 2)),
    );
    if (!this.#relief || width === 0) return;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const { texels, columns, rows } = this.#relief;
    if (!this.#uploaded) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA16F, columns, rows, 0, gl.RGBA, gl.FLOAT, texels);
    this.#uploaded = true;
    const thinning = Math.max(Math.max(columns, rows) / MOST_QUADS, 1);
    const [across, down] = [columns, rows].map((side) => Math.max(Math.round((side - 1) / thinning), 1));
    if (across !== this.#quads[0] || down !== this.#quads[1]) {
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles(across, down), gl.STATIC_DRAW);
      this.#quads = [across, down];
    }

    const { yaw, pitch, focus, halves } = this.#lens();
    const uniform = (/** @type {string} */ name) => gl.getUniformLocation(program, name);
    gl.uniform2i(uniform("quads"), across, down);
    gl.uniform2fv(uniform("halves"), halves);
    gl.uniform2fv(uniform("focus"), focus);
    gl.uniform3f(uniform("camera"), yaw, pitch, DISTANCE);
    gl.uniform1f(uniform("rise"), this.view.relief * (this.#isLand ? RISE.land : RISE.waves));
    gl.uniform1f(uniform("sea"), Math.min(Math.max(this.#scaled(this.view.sea ?? -Infinity), NO_SEA), 1.01));
    gl.uniform1i(uniform("isLand"), Number(this.#isLand));
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.drawElements(gl.TRIANGLES, across * down * 6, gl.UNSIGNED_SHORT, 0);
  }
}

/** @param {HTMLCanvasElement} canvas */
async function prepare(canvas) {
  // The picture stays readable, so that the browser's own "Save image" works.
  const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
  if (!gl) throw new Refusal("This browser has no WebGL 2, which the heightfield needs.");
  const program = gl.createProgram();
  for (const [extension, type] of Object.entries({ vert: gl.VERTEX_SHADER, frag: gl.FRAGMENT_SHADER })) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, await (await send({ path: `/web/heightfield/surface.${extension}` })).text());
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(String(gl.getProgramInfoLog(program)));
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
  return { gl, program };
}

/**
 * The corners of two triangles for each quad of a grid whose vertices are numbered row by row.
 * @param {number} across
 * @param {number} down
 */
function triangles(across, down) {
  const corners = [0, 1, across + 1, across + 1, 1, across + 2];
  return new Uint16Array(across * down * 6).map((_, index) => {
    const quad = Math.floor(index / 6);
    return quad + Math.floor(quad / across) + corners[index % 6];
  });
}
