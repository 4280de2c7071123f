// Luau, as the editor sees it.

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

/** @type {import("./highlight.js").Language} */
export const LUA = {
  label: "Lua script",
  token: TOKEN,
  opensBlock: (line) =>
    /(\b(do|then|else|repeat)|\bfunction\b[^()]*\([^()]*\)|[{(])\s*$/.test(line.replace(/--.*/, "")),
};
