// Controls for what a text layer says, and for its font.

import { assetNames, reload } from "../client/catalog.js";
import { h, iconButton } from "../ui/dom.js";
import { pickFile } from "../ui/files.js";
import { upload } from "../ui/upload.js";
import { menu } from "./choices.js";

/** @import { Maker } from "./choices.js" */
/** @import { Control } from "./form.js" */

/**
 * A box of several lines, which the scene follows as it is typed. A refused text stays in it.
 * @type {Maker}
 */
export function lines(_, { label, change }) {
  let isRefused = false;
  const oninput = () => change(input.value);
  const input = h("textarea", { class: "lettering", rows: 3, dir: "auto", "aria-label": label, oninput });
  const show = (/** @type {string | null} */ value) => {
    // Setting the same text would still move the caret.
    if (!isRefused && input.value !== (value ?? "")) input.value = value ?? "";
  };
  /** @type {Control["mark"]} */
  const mark = (refusal) => {
    isRefused = refusal !== null;
    input.ariaInvalid = isRefused ? "true" : null;
  };
  return { element: h("div", { class: "control" }, input), show, mark };
}

/** @type {Maker} */
export function font(schema, wiring) {
  const names = () => assetNames("font");
  const control = menu(schema, wiring, names, () => reload("assets"));
  const choose = async () => {
    const file = await pickFile(".ttf,.otf,.ttc");
    if (file) wiring.change(await upload(file));
  };
  control.element.append(iconButton("upload", "Upload a font", choose));
  return control;
}
