// The page /view/{id}: the bare picture, filling the window, and on request the script's public controls.

import { Refusal, scenePath, send } from "./client/api.js";
import { SceneSocket } from "./client/socket.js";
import { controlsForm } from "./player/controls.js";
import { listen } from "./player/gestures.js";
import { Picture } from "./player/picture.js";
import { h, setMessage } from "./ui/dom.js";
import { signedIn } from "./ui/sign-in.js";

/** With no `fit`, the whole scene is shown where filling the window would leave less than this share of it. */
const LEAST_SHOWN = 0.45;

const id = decodeURIComponent(location.pathname.split("/")[2]);
const asked = new URLSearchParams(location.search);
const OPTIONS = ["format", "width", "fps", "quality", "bitrate", "crop"];
const options = Object.fromEntries(OPTIONS.map((key) => [key, asked.get(key)]));
const hasControls = ["true", "1", ""].includes(asked.get("controls") ?? "false");

const picture = new Picture(id, () => options);
const notice = h("p", { class: "notice", role: "status" });
const screen = h("main", {}, picture.element, notice);
document.title = `${id} · Tarn`;
document.body.append(screen);
listen(picture, (secondary) => (secondary ? undefined : picture.events));

/** Sized here, since the browsers inside streaming programs are too old for container units. */
function fit() {
  const [width, height] = picture.size ?? [16, 9];
  const scales = [screen.clientWidth / width, screen.clientHeight / height];
  const [whole, filling] = [Math.min(...scales), Math.max(...scales)];
  const wanted = asked.get("fit") ?? (hasControls || whole < LEAST_SHOWN * filling ? "contain" : "cover");
  picture.element.style.width = `${width * (wanted === "contain" ? whole : filling)}px`;
}
const sizes = new ResizeObserver(() => requestAnimationFrame(fit));
[screen, picture.element].forEach((element) => sizes.observe(element));

/** A browser does not say why a socket was refused, so the same is asked over HTTP. */
const tryOptions = () => {
  const { width, quality, crop } = options;
  return send({ path: `${scenePath(id)}/frame.jpg`, query: { width: width ?? 16, quality, crop } });
};
let isAsking = false;
picture.onState = async (trouble) => {
  if (!trouble) document.querySelector(".sign-in")?.remove();
  isAsking &&= trouble !== null;
  // Once there is a picture, it stays up without comment: this page may be on air.
  if (!trouble || trouble.status === 401 || picture.element.dataset.tick) setMessage(notice, "");
  else
    setMessage(
      notice,
      await tryOptions().then(
        () => unexplained(trouble),
        (error) => error.message,
      ),
    );
  if (trouble?.status !== 401 || isAsking) return;
  // The socket keeps trying meanwhile, since nobody may be there to answer.
  isAsking = true;
  await signedIn(tryOptions).catch(() => {});
  isAsking = false;
  picture.socket.open();
};
picture.socket.open();
if (window === top) picture.element.focus();

/** @param {Refusal} trouble */
function unexplained({ status, message }) {
  const suspects = ["format", "fps", "bitrate"].filter((key) => options[key] !== null);
  const stated = suspects.map((key) => `${key}=${options[key]}`).join(" and ");
  return status === 0 && stated ? `The server has refused the stream. Check ${stated}.` : message;
}

if (hasControls) {
  const controls = controlsForm((values) => socket.call({ type: "set", params: { controls: values } }));
  const socket = new SceneSocket(id, {
    stream: () => ({ format: "none" }),
    text: ({ type, scene }) => {
      if (type !== "scene") return;
      /** @type {import("./client/api.js").SceneDocument} */
      const { status, controls: values, touch } = scene;
      controls.show(
        status.controls.filter((control) => control.public),
        values,
      );
      controls.element.disabled = !touch;
      document.body.classList.toggle("with-controls", !controls.element.hidden);
    },
    state: (trouble) => trouble instanceof Refusal && (controls.element.disabled = true),
  });
  document.body.append(controls.element);
  socket.open();
}
