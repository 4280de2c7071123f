// The page /: the gallery, or with ?scene=ID the studio.

import { call, explain, scenePath } from "./client/api.js";
import { loadCatalog } from "./client/catalog.js";
import { hideToken } from "./client/token.js";
import { gallery } from "./gallery/gallery.js";
import { studio } from "./studio/studio.js";
import { h } from "./ui/dom.js";
import { signedIn } from "./ui/sign-in.js";
import { showRefusals } from "./ui/toast.js";

hideToken();
showRefusals();
const id = new URLSearchParams(location.search).get("scene");
// A page that comes back from the browser's history has lost its sockets and may show scenes that are gone.
addEventListener("pageshow", (event) => event.persisted && location.reload());

try {
  await signedIn(loadCatalog);
  const page = id ? studio(await call({ path: scenePath(id) })) : gallery(await call({ path: "/v1/scenes" }));
  document.body.prepend(page);
} catch (error) {
  document.body.prepend(
    h(
      "main",
      { class: "sheet sign-in" },
      h("h1", {}, id ? "This scene cannot be opened" : "Tarn cannot be opened"),
      h("p", { role: "alert" }, explain(error)),
      h("a", { class: "button primary", href: "/" }, id ? "Back to the gallery" : "Try again"),
    ),
  );
}
