// Controls for a colour and for a few colours that belong together.

import { h, iconButton } from "../ui/dom.js";
import { text } from "./choices.js";

/** @import { Maker } from "./choices.js" */
/** @import { Wiring } from "./form.js" */

/** @type {Maker} */
export function colour(schema, wiring) {
  const [box, well] = [text(schema, wiring), swatch(wiring)];
  box.element.prepend(well.element);
  return { element: box.element, show: (value) => [box, well].forEach(({ show }) => show(value)) };
}

/** @type {Maker} */
export function colours({ minItems = 0, maxItems = 0 }, { label, change }) {
  const unset = Array(minItems).fill("gray");
  let current = unset;
  const wells = Array.from({ length: maxItems }, (_, index) =>
    swatch({ label: `${label} ${index + 1}`, change: (value, passing) => change(current.with(index, value), passing) }),
  );
  const more = iconButton("plus", `Add to ${label.toLowerCase()}`, () => change([...current, current.at(-1)]));
  const show = (/** @type {string[] | null} */ values) => {
    current = values ?? unset;
    more.hidden = current.length >= maxItems;
    wells.forEach((well, index) => {
      well.element.hidden = index >= current.length;
      well.show(values?.[index] ?? null);
    });
  };
  const elements = wells.map(({ element }) => element);
  return { element: h("div", { class: "control swatches" }, elements, more), show };
}

/** @param {Wiring} wiring */
function swatch({ label, change }) {
  /** The picker has no alpha, so the colour keeps its own, unless that would hide what is picked. */
  let alpha = "";
  const pick = (/** @type {boolean} */ passing) => {
    element.style.color = input.value + alpha;
    change(input.value + alpha, passing);
  };
  const input = h("input", {
    type: "color",
    "aria-label": `Pick ${label.toLowerCase()}`,
    oninput: () => pick(true),
    onchange: () => pick(false),
  });
  const element = h("span", { class: "swatch" }, input);
  const show = (/** @type {string | null} */ value) => {
    element.style.color = value && CSS.supports("color", value) ? value : "transparent";
    const hex = hexOf(value ?? "black");
    [input.value, alpha] = [hex.slice(0, 7), hex.slice(7).replace("00", "")];
  };
  return { element, show };
}

const painter = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));

/**
 * A CSS colour as `#rrggbb`, or `#rrggbbaa` if it is not opaque.
 * @param {string} css
 */
function hexOf(css) {
  painter.fillStyle = "black";
  painter.fillStyle = css;
  const normal = String(painter.fillStyle);
  if (normal.startsWith("#")) return normal;
  const [, red = 0, green = 0, blue = 0, alpha = 1] = normal.match(/^rgba\((\d+), (\d+), (\d+), ([\d.]+)/) ?? [];
  const bytes = [+red, +green, +blue, Math.round(+alpha * 255)];
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
