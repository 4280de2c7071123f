// GLSL, as the editor sees it.

const KEYWORDS = "break case const continue default discard do else for if in inout out return struct switch while";
const TYPES = String.raw`void|float|u?int|bool|[iub]?vec[2-4]|mat[2-4](?:x[2-4])?|sampler2D`;
const INPUTS = "Resolution|Time|TimeDelta|Frame|FrameRate|Mouse|Date|SampleRate|Channel(?:[0-3]|Time|Resolution)";

/** Tried in order at each place. A comment that is still open runs to the end. */
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>/\*[^]*?(?:\*/|$)|//.*)`,
    String.raw`(?<string>#[ \t]*\w+)`,
    String.raw`(?<constant>(?:true|false)\b|0[xX][\da-fA-F]+[uU]?|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[uUfF]?)`,
    String.raw`(?<keyword>(?:${KEYWORDS.replaceAll(" ", "|")}|${TYPES})\b)`,
    String.raw`(?<library>(?:i(?:${INPUTS})|gl_FragCoord)\b)`,
    String.raw`(?<call>[A-Za-z_]\w*(?= *\())`,
    String.raw`\w+|\s+|[^]`,
  ].join("|"),
  "g",
);

/** @type {import("./highlight.js").Language} */
export const GLSL = {
  label: "GLSL code",
  token: TOKEN,
  opensBlock: (line) => /[{(]\s*$/.test(line.replace(/\/\/.*/, "")),
};
