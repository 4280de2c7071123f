// The dialog with links to a scene and commands for it. None of them holds the owner's token.

import { address, curlLine } from "../client/api.js";
import { catalog } from "../client/catalog.js";
import { token } from "../client/token.js";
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
  const access = query.token
    ? "Whoever has these links can watch and touch this server's scenes, but not change them."
    : token()
      ? "These links ask for a token. Start the server with `--view-token` to make links that only watch."
      : "The bare picture, for a screen, a web page or a stream overlay.";

  return dialog("Share", () => [
    h("p", {}, prose(access)),
    document.ttl !== null && h("p", { class: "warning" }, "This scene is temporary. Keep it, or its links will end."),
    isLocal && h("p", {}, prose("These links only work on this machine. To reach others, start Tarn with `--listen`.")),
    line(query.token ? "Watch-only link" : "Embed URL", link),
    line("In a web page", `<iframe src="${link}" width="${width}" height="${height}" style="border: 0"></iframe>`),
    line("MJPEG stream", address(`${path}/stream.mjpeg`, query)),
    h("h3", {}, "With curl"),
    line("Fetch a frame", curlLine({ path: `${path}/frame.png` }, `${id}.png`)),
    lastChange && line("Repeat your last change", curlLine(lastChange)),
  ]);
}
