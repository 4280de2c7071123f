// Each file of `shaders/` is drawn by the server and by the browser's WebGL 2, and the pictures are compared.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setUp } from "./harness.js";

const rig = setUp({ flags: ["compile", "driver", "frame"].flatMap((it) => [`--max-shader-${it}-seconds`, "none"]) });

const FOLDER = new URL("shaders/", import.meta.url);
const SIZE = [64, 48];
const TICKS = 30;
const MOUSE = [40, 12, 30, -20];
const CONSTANTS = { gain: 0.8, tint: [1, 0.5, 0.25] };
/** In levels of 255. The two round differently, and filter with weights of few bits. */
const TOLERANCE = 3;

/** Values from 0 to 255 without any symmetry, row by row from the top. */
function pattern([width, height], channels) {
  const value = (x, y, channel) =>
    channel === 3 ? 255 : Math.round(127 + 120 * Math.sin((0.3 + 0.1 * channel) * x + (0.02 * y + 0.2) * y + channel));
  const values = Array.from({ length: width * height * channels }, (_, index) =>
    value(Math.floor(index / channels) % width, Math.floor(index / channels / width), index % channels),
  );
  return { width, height, values };
}

const INPUTS = { below: pattern(SIZE, 4), picture: pattern([32, 32], 4), field: pattern([12, 10], 1) };

/** Runs in the page. Gives the bytes of a PNG file. */
async function encode({ width, height, values }) {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(values), width), 0, 0);
  return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
}

/** Runs in the page. Gives RGBA, row by row from the top. */
async function decode(bytes) {
  const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  return [...context.getImageData(0, 0, bitmap.width, bitmap.height).data];
}

/** Runs in the page. Draws as Shadertoy does, over the first input, and gives RGBA, row by row from the top. */
function drawWithWebGl({ code, inputs, size: [width, height], ticks, mouse, constants }) {
  const gl = new OffscreenCanvas(width, height).getContext("webgl2", { antialias: false });
  gl.getExtension("OES_texture_float_linear");
  const flipped = (values, row) =>
    values.map((_, index) => values[values.length - row * (Math.floor(index / row) + 1) + (index % row)]);
  const use = (body) => {
    const program = gl.createProgram();
    const corner = "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
    const fragment = `precision highp float; precision highp int; precision highp sampler2D;
      uniform vec3 iResolution, iChannelResolution[4], tint; uniform float iTime, iTimeDelta, gain;
      uniform int iFrame; uniform vec4 iMouse; uniform sampler2D iChannel0, iChannel1, iChannel2;
      out vec4 result; void mainImage(out vec4 color, in vec2 at);
      void main() { mainImage(result, gl_FragCoord.xy); result.a = 1.; }\n${body}`;
    for (const [stage, source] of [
      [gl.VERTEX_SHADER, corner],
      [gl.FRAGMENT_SHADER, fragment],
    ]) {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, `#version 300 es\n${source}`);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    return (name) => gl.getUniformLocation(program, name);
  };

  Object.entries(inputs).forEach(([name, { width, height, values }], unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    const [stored, format, type, data] =
      name === "field"
        ? [gl.R32F, gl.RED, gl.FLOAT, Float32Array.from(flipped(values, width), (value) => value / 255)]
        : [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.from(flipped(values, 4 * width))];
    gl.texImage2D(gl.TEXTURE_2D, 0, stored, width, height, 0, format, type, data);
    const [filter, wrap] = name === "picture" ? [gl.LINEAR_MIPMAP_LINEAR, gl.REPEAT] : [gl.LINEAR, gl.CLAMP_TO_EDGE];
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, wrap);
    if (name === "picture") gl.generateMipmap(gl.TEXTURE_2D);
  });
  use("void mainImage(out vec4 color, in vec2 at) { color = texelFetch(iChannel0, ivec2(at), 0); }");
  gl.drawArrays(gl.TRIANGLES, 0, 3);

  const place = use(code);
  const sizes = Object.values(inputs).flatMap(({ width, height }) => [width, height, 1]);
  gl.uniform3f(place("iResolution"), width, height, 1);
  gl.uniform3fv(place("iChannelResolution"), sizes);
  gl.uniform1f(place("iTime"), ticks / 60);
  gl.uniform1f(place("iTimeDelta"), 1 / 60);
  gl.uniform1i(place("iFrame"), ticks);
  gl.uniform4fv(place("iMouse"), mouse);
  gl.uniform1f(place("gain"), constants.gain);
  gl.uniform3fv(place("tint"), constants.tint);
  for (const unit of [0, 1, 2]) gl.uniform1i(place(`iChannel${unit}`), unit);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  if (gl.getError() !== gl.NO_ERROR) throw new Error("WebGL refused a call");
  return [...flipped(pixels, 4 * width)];
}

async function sceneWithInputs(page, code) {
  for (const name of ["below", "picture"]) {
    await rig.server.call("PUT", `/v1/assets/${name}`, new Uint8Array(await page.evaluate(encode, INPUTS[name])));
  }
  const { width, height, values } = INPUTS.field;
  const inputs = ["below", { picture: "picture" }, { field: "mesh.height" }];
  const layers = [
    { kind: "image", source: "below" },
    { kind: "shader", code, inputs, mouse: MOUSE, constants: CONSTANTS },
    { kind: "mesh", grid: [width, height], visible: false },
  ];
  const scene = await rig.server.scene({ size: SIZE, tick_rate: 60, layers });
  await scene.call("POST", "/step", { ticks: TICKS });
  const heights = new Uint8Array(Float32Array.from(values, (value) => value / 255).buffer);
  await scene.call("PUT", `/layers/mesh/fields/height.f32?size=${width},${height}`, heights);
  return scene;
}

const files = readdirSync(FOLDER);
assert.ok(files.length >= 20);

for (const file of files) {
  test(`${file} gives what WebGL 2 gives`, async () => {
    const [page, code] = [await rig.open("about:blank"), readFileSync(new URL(file, FOLDER), "utf8")];
    const given = { code, inputs: INPUTS, size: SIZE, ticks: TICKS, mouse: MOUSE, constants: CONSTANTS };
    const expected = await page.evaluate(drawWithWebGl, given);
    assert.ok(new Set(expected).size > 3, "the shader draws too little to compare");
    const scene = await sceneWithInputs(page, code);
    const actual = await page.evaluate(decode, [...(await scene.call("GET", "/frame.png"))]);
    const wrong = expected.flatMap((value, index) =>
      Math.abs(value - actual[index]) <= TOLERANCE
        ? []
        : [`${actual[index]} for ${value} in ${"rgba"[index % 4]} of pixel ${index >> 2}`],
    );
    assert.equal(wrong.length, 0, `${wrong.length} values differ, such as ${wrong.slice(0, 4).join(", ")}`);
    assert.equal((await scene.layer("shader")).status.error, undefined);
  });
}
