// The front page: a live scene to play with, the presets, and the scenes that are running.

import { call, scenePath, send } from "../client/api.js";
import { catalog, createScene } from "../client/catalog.js";
import { openFile, openStudio, studioLink } from "../files/open.js";
import { listen } from "../player/gestures.js";
import { Picture } from "../player/picture.js";
import { deleteScene } from "../studio/settings.js";
import { button, h, icon, iconButton, keyedList, prose, setText, titled } from "../ui/dom.js";
import { acceptDrops, pickFile } from "../ui/files.js";

/** @import { Request, SceneDocument } from "../client/api.js" */

const REFRESH_MS = 3000;

/** @param {SceneDocument[]} scenes */
export function gallery(scenes) {
  acceptDrops(openFile);
  const { version, backend, node } = catalog.info;
  const newScene = async () => openStudio(await createScene("scene", {}));
  return h(
    "div",
    { class: "gallery" },
    h(
      "header",
      { class: "bar" },
      h("span", { class: "brand" }, icon("tarn"), "Tarn"),
      h("a", { class: "button bare", href: "/docs" }, "API"),
      button("Open a file", () => pickFile().then((file) => file && openFile(file)), { icon: "upload" }),
      button("New scene", newScene, { icon: "plus" }),
    ),
    h(
      "main",
      {},
      hero(scenes.find(({ ttl, running }) => ttl === null && running) ?? scenes[0]),
      running(scenes),
      section(
        "Presets",
        "Each opens as a scene of your own.",
        h("ul", { class: "cards" }, catalog.presets.map(preset)),
      ),
    ),
    h("footer", {}, `Tarn ${version} · simulating on the ${backend.toUpperCase()}`, node && ` · node ${node}`),
  );
}

/** @param {SceneDocument | undefined} scene */
function hero(scene) {
  return h(
    "section",
    { class: "hero" },
    h(
      "div",
      {},
      h("h1", {}, "Water, waves, weather and land, live."),
      h("p", {}, scene ? "Touch the picture: everyone who is watching sees it move." : "Pick a preset to begin."),
      scene && h("a", { class: "button primary", href: studioLink(scene) }, "Open in the studio", icon("chevron")),
    ),
    scene && livePicture(scene),
  );
}

/** @param {SceneDocument} scene */
function livePicture(scene) {
  const picture = new Picture(scene.id, () => Picture.within(scene.size));
  const notice = h("p", { class: "notice", role: "status" });
  picture.resize(scene.size);
  picture.onState = (trouble) => setText(notice, trouble?.message ?? "");
  picture.element.append(notice);
  listen(picture, (secondary) => (secondary ? undefined : picture.events));
  const box = h("div", { class: "fit" }, picture.element);
  new IntersectionObserver((changes) =>
    changes.at(-1)?.isIntersecting ? picture.socket.open() : picture.socket.close(),
  ).observe(box);
  return box;
}

/** @param {SceneDocument[]} initial */
function running(initial) {
  const list = h("ul", { class: "cards small" });
  const element = section("Running", "On this server now, for anyone who opens them.", list);
  const refresh = async () => show(await call({ path: "/v1/scenes" }));
  /** @type {(scenes: SceneDocument[]) => void} */
  const showCards = keyedList(
    list,
    ({ id }) => id,
    (scene) => sceneCard(scene, refresh),
  );
  const show = (/** @type {SceneDocument[]} */ scenes) => {
    element.hidden = scenes.length === 0;
    showCards(scenes);
  };
  show(initial);
  setInterval(() => document.hidden || refresh().catch(() => {}), REFRESH_MS);
  return element;
}

/**
 * @param {SceneDocument} scene
 * @param {() => Promise<void>} refresh
 */
function sceneCard(scene, refresh) {
  const facts = h("span");
  const remove = async () => (await deleteScene(scene.id)) && refresh();
  const picture = thumbnail({ path: `${scenePath(scene.id)}/frame.jpg`, query: { width: 256, height: 144 } });
  const element = h(
    "li",
    {},
    h("a", { class: "card", href: studioLink(scene) }, picture, h("strong", {}, scene.id), facts),
    iconButton("trash", `Delete ${scene.id}`, remove),
  );
  const show = (/** @type {SceneDocument} */ { size, running, ttl, status }) => {
    const state = status.state === "live" ? !running && "paused" : status.state;
    const all = [size.join(" × "), state, ttl !== null && "temporary", status.viewers && `${status.viewers} watching`];
    setText(facts, all.filter(Boolean).join(" · "));
  };
  return { element, show };
}

/** @param {{ name: string, description: string }} preset */
function preset({ name, description }) {
  const start = async () => {
    if (card.ariaBusy) return;
    card.ariaBusy = "true";
    openStudio(await createScene(name, { preset: name }).finally(() => (card.ariaBusy = null)));
  };
  const card = h(
    "button",
    { class: "card", onclick: start },
    thumbnail({ path: `/v1/presets/${encodeURIComponent(name)}/picture.jpg` }),
    h("strong", {}, titled(name)),
    h("span", {}, prose(description)),
  );
  return h("li", {}, card);
}

/** Pictures load one at a time: each is drawn on request, and a browser has few connections to spare. */
let loading = Promise.resolve();

/** @param {Request} request */
function thumbnail(request) {
  const image = h("img", { alt: "", onload: () => URL.revokeObjectURL(image.src) });
  const load = async () => void (image.src = URL.createObjectURL(await (await send(request)).blob()));
  // A server that cannot draw has no pictures, and the emblem behind them stays.
  loading = loading.then(load).catch(() => {});
  return h("div", { class: "thumbnail" }, icon("tarn"), image);
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {HTMLElement} content
 */
function section(title, subtitle, content) {
  return h("section", { "aria-label": title }, h("header", {}, h("h2", {}, title), h("p", {}, subtitle)), content);
}
