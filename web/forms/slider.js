// A slider that a finger can scroll past without moving it.

import { h } from "../ui/dom.js";

/** A finger means the slider once it has gone this many CSS pixels along it. */
const INTENT = 8;

/**
 * @param {[least: number, most: number, step: number]} range
 * @param {string} label
 * @param {(value: number, passing: boolean) => void} change
 */
export function slider([min, max, step], label, change) {
  /** @type {number | null} */
  let shown = null;
  let isSliding = false;
  /** Where a finger came down, for as long as it may only be scrolling. @type {number | null} */
  let doubtedAt = null;
  const paint = () => element.style.setProperty("--filled", String((element.valueAsNumber - min) / (max - min)));
  const show = (/** @type {number | null} */ value) => {
    element.value = String((shown = value) ?? 0);
    element.classList.toggle("unset", value === null);
    paint();
  };
  /** Where the doubted finger has put it. @type {string | null} */
  let touched = null;
  const slide = (/** @type {boolean} */ passing) => {
    if (doubtedAt !== null) {
      if (passing) touched = element.value;
      return show(shown);
    }
    isSliding = passing;
    paint();
    change(element.valueAsNumber, passing);
  };
  const believe = () => {
    if (doubtedAt === null) return;
    doubtedAt = null;
    if (touched === null) return;
    element.value = touched;
    slide(true);
  };
  const element = h("input", {
    type: "range",
    min,
    max,
    step,
    "aria-label": label,
    oninput: () => slide(true),
    onchange: () => slide(false),
    onkeydown: () => (doubtedAt = null),
    onpointerdown: (/** @type {PointerEvent} */ { pointerType, clientX }) => {
      [doubtedAt, touched] = [pointerType === "touch" ? clientX : null, null];
    },
    onpointermove: (/** @type {PointerEvent} */ { clientX, buttons }) =>
      buttons && Math.abs(clientX - (doubtedAt ?? clientX)) > INTENT && believe(),
    onpointerup: () => {
      believe();
      // A drag that ends where it began fires no change.
      setTimeout(() => isSliding && slide(false));
    },
  });
  return { element, show };
}
