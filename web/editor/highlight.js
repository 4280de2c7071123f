// Splits source into lines of coloured pieces.

const KINDS = ["comment", "string", "constant", "keyword", "library", "call"];

/**
 * @typedef {{ text: string, kind?: string }} Piece
 *
 * @typedef {object} Language
 * @property {string} label What its editor is called.
 * @property {RegExp} token Matches every piece in turn, with a group named after its kind.
 * @property {(line: string) => boolean} opensBlock Whether the next line is indented further.
 */

/**
 * @param {string} source
 * @param {Language} language
 * @returns {Piece[][]}
 */
export function highlight(source, { token }) {
  /** @type {Piece[][]} */
  const lines = [[]];
  for (const match of source.matchAll(token)) {
    const kind = KINDS.find((name) => match.groups?.[name] !== undefined);
    match[0].split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      const line = lines[lines.length - 1];
      const last = line.at(-1);
      if (last && last.kind === kind) last.text += text;
      else if (text) line.push({ text, kind });
    });
  }
  return lines;
}
