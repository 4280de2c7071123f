// The page /view/{id}: the bare picture, filling the window.

import { scenePath, send } from "./client/api.js";
import { listen } from "./player/gestures.js";
import { Picture } from "./player/picture.js";
import { h } from "./ui/dom.js";
import { signedIn } from "./ui/sign-in.js";

const id = decodeURIComponent(location.pathname.split("/")[2]);
const asked = new URLSearchParams(location.search);
const OPTIONS = ["format", "width", "fps", "quality", "bitrate", "crop"];
const options = Object.fromEntries(OPTIONS.map((key) => [key, asked.get(key)]));

const picture = new Picture(id, () => options);
const notice = h("p", { class: "notice", role: "status" });
document.title = `${id} · Tarn`;
document.body.classList.toggle("contain", asked.get("fit") === "contain");
document.body.append(picture.element, notice);
listen(picture, (secondary) => (secondary ? undefined : picture.events));

picture.onState = async (trouble) => {
  // Once there is a picture, it stays up without comment: this page may be on air.
  notice.textContent = trouble && !picture.element.dataset.tick && trouble.status !== 401 ? trouble.message : "";
  if (trouble?.status !== 401) return;
  picture.socket.close();
  // Any other failure is for the socket to report and retry.
  await signedIn(() => send({ path: `${scenePath(id)}/frame.jpg`, query: { width: 16 } })).catch(() => {});
  picture.socket.open();
};
picture.socket.open();
if (window === top) picture.element.focus();
