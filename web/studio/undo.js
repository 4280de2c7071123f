// The buttons that take the whole scene back to before a change that replaced or removed something, and forward again.

import { dialog } from "../ui/dialog.js";
import { button, h, iconButton, once, relabel } from "../ui/dom.js";
import { toast } from "../ui/toast.js";

/** @import { LiveScene } from "../client/scene.js" */

/** @param {LiveScene} scene */
export function undoButtons({ history }) {
  const goBack = async () => {
    const what = history.done.at(-1)?.what;
    await history.undo();
    toast(`The whole scene is as it was before ${what}.`);
  };
  const undoer = iconButton("reset", "Nothing to undo", once(goBack));
  const redoer = iconButton(
    "redo",
    "Nothing to redo",
    once(() => history.redo()),
  );
  history.onChange = () => {
    const [last, next] = [history.done.at(-1), history.undone.at(-1)];
    relabel(undoer, "reset", last ? `Undo ${last.what}` : "Nothing to undo");
    relabel(redoer, "redo", next ? `Redo ${next.what}` : "Nothing to redo");
    [undoer.disabled, redoer.disabled] = [!last, !next];
  };
  history.onChange();
  history.confirm = (what) =>
    dialog("This cannot be undone", (close) => [
      h("p", {}, `There is no room to keep a copy of the scene from before ${what}.`),
      h(
        "footer",
        {},
        button("Cancel", () => close(false)),
        button("Go on", () => close(true), { class: "danger" }),
      ),
    ]);
  return [undoer, redoer];
}

/**
 * Makes a change that loses more than its user may expect, says so, and offers the way back.
 * @param {LiveScene} scene
 * @param {string} what
 * @param {string} consequence
 * @param {() => Promise<unknown>} change
 */
export async function withWayBack({ history }, what, consequence, change) {
  await history.record(what, change);
  const step = history.done.at(-1);
  const goBack = () => history.done.at(-1) === step && history.undo();
  toast(consequence, { offer: step?.what === what ? ["Go back", goBack] : undefined });
}
