// Splits Luau source into lines of coloured pieces.

const KEYWORDS = "and break continue do else elseif end for function if in local not or repeat return then until while";

/** Tried in order at each place. A comment or string that is still open runs to the end. */
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>--\[(?<a>=*)\[[^]*?(?:\]\k<a>\]|$)|--.*)`,
    String.raw`(?<string>\[(?<b>=*)\[[^]*?(?:\]\k<b>\]|$)|(?<c>["'\x60])(?:\\[^]|(?!\k<c>).)*\k<c>?)`,
    String.raw`(?<constant>(?:true|false|nil)\b|0[xXbB][\da-fA-F_]+|\d[\d_]*(?:\.(?!\.)[\d_]*)?(?:[eE][+-]?\d+)?)`,
    String.raw`(?<keyword>(?:${KEYWORDS.replaceAll(" ", "|")})\b)`,
    String.raw`(?<library>(?<![.:])(?:scene|math|string|table|bit32)\b)`,
    String.raw`(?<call>[A-Za-z_]\w*(?= *[({"']))`,
    String.raw`\w+|\s+|[^]`,
  ].join("|"),
  "g",
);
const KINDS = ["comment", "string", "constant", "keyword", "library", "call"];

/** @typedef {{ text: string, kind?: string }} Piece */

/**
 * @param {string} source
 * @returns {Piece[][]}
 */
export function highlight(source) {
  /** @type {Piece[][]} */
  const lines = [[]];
  for (const match of source.matchAll(TOKEN)) {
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
