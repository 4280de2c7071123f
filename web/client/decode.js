// Decodes the binary messages of a stream.

/**
 * @typedef {object} Header
 * @property {number} tick
 * @property {number} time
 * @property {number} width
 * @property {number} height
 * @property {string} format
 * @property {number} min Of a packed field.
 * @property {number} step Of a packed field.
 * @property {boolean} [key] Of video.
 * @property {string} [codec] Of video.
 */

const NO_DATA = 0xffff;

/**
 * @param {ArrayBuffer} message
 * @returns {[Header, Uint8Array<ArrayBuffer>]} The header and the payload.
 */
export function split(message) {
  const length = new DataView(message).getUint32(0, true);
  return [
    JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, length))),
    new Uint8Array(message, 4 + length),
  ];
}

/**
 * @param {Header} header
 * @param {Uint8Array<ArrayBuffer>} payload
 */
export function decodeFrame({ format, width, height }, payload) {
  if (format !== "rgba") return createImageBitmap(new Blob([payload]));
  const pixels = new Uint8ClampedArray(payload.buffer, payload.byteOffset, payload.length);
  return createImageBitmap(new ImageData(pixels, width, height));
}

/**
 * The values of a `packed` field, row by row, with NaN for no data.
 * @param {Header} header
 * @param {Uint8Array<ArrayBuffer>} payload
 */
export async function unpack({ width, height, min, step }, payload) {
  const inflated = new Blob([payload]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(inflated).arrayBuffer());
  const values = new Float32Array(width * height);
  // Summing the residuals along each row and then down each column undoes the prediction.
  const levels = new Uint16Array(width);
  for (let row = 0, index = 0; row < height; row++) {
    for (let column = 0, along = 0; column < width; column++, index++) {
      const zigzag = bytes[index] | (bytes[values.length + index] << 8);
      along += (zigzag >> 1) ^ -(zigzag & 1);
      levels[column] += along;
      values[index] = levels[column] === NO_DATA ? NaN : min + step * levels[column];
    }
  }
  return values;
}
