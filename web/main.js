// The page /: the gallery, or with ?scene=ID the studio.

import { call, explain, Refusal, scenePath } from "./client/api.js";
import { loadCatalog } from "./client/catalog.js";
import { hideToken } from "./client/token.js";
import { gallery } from "./gallery/gallery.js";
import { studio } from "./studio/studio.js";
import { h, setMessage } from "./ui/dom.js";
import { askWhenRejected, signedIn } from "./ui/sign-in.js";
import { showNotices } from "./ui/toast.js";

hideToken();
showNotices();
const id = new URLSearchParams(location.search).get("scene");
// A page that comes back from the browser's history has lost its sockets and may show scenes that are gone.
addEventListener("pageshow", (event) => event.persisted && location.reload());

try {
  await signedIn(loadCatalog);
  askWhenRejected();
  const found = await call({ path: id ? scenePath(id) : "/v1/scenes" });
  if (found.status?.state === "dormant") throw new Refusal(`It is saved, but cannot run here: ${found.status.error}`);
  document.body.prepend(id ? studio(found) : gallery(found));
} catch (error) {
  const reason = h("p", { role: "alert" });
  setMessage(reason, explain(error));
  document.body.prepend(
    h(
      "main",
      { class: "sheet sign-in" },
      h("h1", {}, id ? "This scene cannot be opened" : "Tarn cannot be opened"),
      reason,
      h("a", { class: "button primary", href: "/" }, id ? "Back to the gallery" : "Try again"),
    ),
  );
}
