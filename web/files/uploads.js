// The dialog that lists the server's uploaded files, and removes them.

import { call, explain } from "../client/api.js";
import { assetPath, catalog, reload } from "../client/catalog.js";
import { confirmLoss, dialog } from "../ui/dialog.js";
import { fileSize, h, iconButton, keyedList, setMessage } from "../ui/dom.js";
import { thumbnail } from "../ui/thumbnail.js";

export async function uploadsDialog() {
  const list = h("ul", { class: "cards small uploads" });
  const none = h("p", {}, "There are none. Drop a photo on the page to add one.");
  /** @type {(assets: typeof catalog.assets) => void} */
  const show = keyedList(
    list,
    ({ name }) => name,
    (asset) => ({ element: assetCard(asset, refresh) }),
  );
  const refresh = async () => {
    await reload("assets");
    show(catalog.assets);
    none.hidden = catalog.assets.length > 0;
  };
  await refresh();
  const lasting = catalog.info.saves ? "They stay until they are removed." : "They may go when the server stops.";
  return dialog("Uploads", () => [h("p", {}, `Any scene on this server can use these. ${lasting}`), list, none]);
}

/**
 * @param {(typeof catalog.assets)[number]} asset
 * @param {() => Promise<void>} refresh
 */
function assetCard({ name, bytes }, refresh) {
  const problem = h("p", { class: "problem", role: "alert" });
  const remove = async () => {
    if (!(await confirmLoss("Remove", name, "It cannot be brought back, except from a snapshot that shows it.")))
      return;
    await call({ method: "DELETE", path: assetPath(name) }).then(refresh, (error) =>
      setMessage(problem, explain(error)),
    );
  };
  const picture = thumbnail({ path: assetPath(name) });
  const card = h("div", { class: "card" }, picture, h("strong", {}, name), h("span", {}, fileSize(bytes)));
  return h("li", {}, card, iconButton("trash", `Remove ${name}`, remove), problem);
}
