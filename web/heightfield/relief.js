// Prepares a field for drawing: heights scaled to about ±1, with their slopes, as one texture's worth of numbers.

/** A larger field is thinned out to this many cells a side, which is finer than the screen shows. */
const LONGEST_SIDE = 1024;

/**
 * @param {Float32Array} values
 * @returns {{ least: number, most: number }} Infinite, and the wrong way round, if there is no data at all.
 */
export function extent(values) {
  let [least, most] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    if (values[index] < least) least = values[index];
    if (values[index] > most) most = values[index];
  }
  return { least, most };
}

/**
 * Four numbers a cell: `(value - level) / scale`; its slope along the row and down the column, per half of the longer
 * side; and 1, or 0 for no data.
 * @param {Float32Array} values
 * @param {number} width
 * @param {number} height
 * @param {number} level
 * @param {number} scale
 */
export function relief(values, width, height, level, scale) {
  const stride = Math.ceil(Math.max(width, height) / LONGEST_SIDE);
  const [columns, rows] = [Math.ceil(width / stride), Math.ceil(height / stride)];
  const texels = new Float32Array(columns * rows * 4);
  const slopeScale = Math.max(columns, rows) / 4 / scale;
  const down = stride * width;
  for (let row = 0, out = 0; row < rows; row++) {
    for (let column = 0, at = row * down; column < columns; column++, at += stride, out += 4) {
      const here = values[at];
      if (Number.isNaN(here)) continue;
      // A neighbour that is missing counts as level with this cell: `NaN || 0` is 0.
      const left = (column > 0 && values[at - stride] - here) || 0;
      const right = (column < columns - 1 && values[at + stride] - here) || 0;
      const above = (row > 0 && values[at - down] - here) || 0;
      const below = (row < rows - 1 && values[at + down] - here) || 0;
      texels[out] = (here - level) / scale;
      texels[out + 1] = (right - left) * slopeScale;
      texels[out + 2] = (below - above) * slopeScale;
      texels[out + 3] = 1;
    }
  }
  return { texels, columns, rows };
}
