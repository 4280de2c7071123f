// The dialog with links to a scene and commands for it. None of them holds the owner's token.

import { address, curlLine } from "../client/api.js";
import { catalog } from "../client/catalog.js";
import { token } from "../client/token.js";
import { toggle } from "../forms/choices.js";
import { copyLine } from "../ui/copy.js";
import { dialog } from "../ui/dialog.js";
import { h, prose } from "../ui/dom.js";

/** @import { LiveScene } from "../client/scene.js" */

/** @param {LiveScene} scene */
export function shareDialog(scene) {
  const { id, path, lastChange, document } = scene;
  const [width, height] = document.size;
  const query = { token: catalog.info.view_token };
  const link = address(`/view/${id}`, query);
  const line = (/** @type {string} */ label, /** @type {string} */ text) => copyLine(label, text).element;
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const hasPublic = document.status.controls.some((control) => control.public);
  const style = `border: 0; width: 100%; max-width: ${width}px; aspect-ratio: ${width} / ${height}`;
  const touching = toggle({ label: "Viewers can touch", change: (touch) => scene.set(null, { touch }) });
  touching.show(document.touch);
  const access = query.token
    ? "Whoever has these links can watch this server's scenes. What their touch or a public control does, it does for all."
    : token()
      ? "These links ask for a token. Start the server with `--view-token` to make links for viewers."
      : "The bare picture, for a screen, a web page or a stream overlay.";

  return dialog("Share", () => [
    h("p", {}, prose(access)),
    document.ttl !== null && h("p", { class: "warning" }, "This scene is temporary. Keep it, or its links will end."),
    document.ttl === null &&
      !document.status.saved &&
      h("p", { class: "warning" }, "This scene is not saved. Its links end when the server stops."),
    isLocal && h("p", {}, prose("These links only work on this machine. To reach others, start Tarn with `--listen`.")),
    line(query.token ? "Link for viewers" : "Embed URL", link),
    query.token &&
      h("label", { class: "check" }, touching.element, "Viewers can touch this scene and move its controls"),
    hasPublic && line("With its controls, for a class", address(`/view/${id}`, { ...query, controls: true })),
    line("Never cropped", address(`/view/${id}`, { ...query, fit: "contain" })),
    line("In a web page", `<iframe src="${link}" style="${style}"></iframe>`),
    line("MJPEG stream", address(`${path}/stream.mjpeg`, query)),
    catalog.info.video && line("Video stream, for VLC or OBS", address(`${path}/stream.mp4`, query)),
    catalog.info.osc && line(`OSC address of an event, on UDP ${catalog.info.osc}`, `/${id}/NAME`),
    h("h3", {}, "With curl"),
    line("Fetch a frame", curlLine({ path: `${path}/frame.png` }, `${id}.png`)),
    lastChange && line("Repeat your last change", curlLine(lastChange)),
  ]);
}
