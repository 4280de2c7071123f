// The front page: a live scene to play with, the presets, and the scenes that are running.

import { call, scenePath } from "../client/api.js";
import { catalog, createScene } from "../client/catalog.js";
import { openFiles } from "../files/open.js";
import { uploadsDialog } from "../files/uploads.js";
import { deleteScene } from "../studio/settings.js";
import { button, h, icon, iconButton, keyedList, once, prose, setText, titled } from "../ui/dom.js";
import { acceptDrops, pickFile } from "../ui/files.js";
import { openStudio, studioLink } from "../ui/navigation.js";
import { signOutButton } from "../ui/sign-in.js";
import { thumbnail } from "../ui/thumbnail.js";
import { grouped } from "./groups.js";
import { hero, isPlaything } from "./hero.js";

/** @import { SceneDocument } from "../client/api.js" */

const REFRESH_MS = 3000;

/** @param {SceneDocument[]} scenes */
export function gallery(scenes) {
  acceptDrops(openFiles);
  const pick = () => void pickFile().then((file) => file && openFiles([file]));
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
      button("Uploads", () => void uploadsDialog(), { class: "bare" }),
      signOutButton(),
      button("Open a file", pick, { icon: "upload" }),
      button("New scene", newScene, { icon: "plus" }),
    ),
    h("main", {}, hero(), running(scenes), presets()),
    h("footer", {}, `Tarn ${version} · simulating on the ${backend.toUpperCase()}`, node && ` · node ${node}`),
  );
}

function presets() {
  const groups = grouped(catalog.presets).map(({ title, about, presets }) =>
    section(title, about, h("ul", { class: "cards" }, presets.map(preset))),
  );
  const jumps = groups.map((group) => button(String(group.ariaLabel), () => group.scrollIntoView()));
  const contents = h("nav", { class: "buttons", "aria-label": "Kinds of preset" }, jumps);
  return section("Presets", "Each opens as a scene of your own.", h("div", { class: "groups" }, contents, groups));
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
  const show = (/** @type {SceneDocument[]} */ all) => {
    const scenes = all.filter((scene) => !isPlaything(scene));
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
    const fate = ttl !== null ? "temporary" : !status.saved && "not saved";
    const all = [size.join(" × "), state, fate, status.viewers > 0 && "being watched"];
    setText(facts, all.filter(Boolean).join(" · "));
  };
  return { element, show };
}

/** @param {{ name: string, description: string }} preset */
function preset({ name, description }) {
  const start = once(async () => openStudio(await createScene(name, { preset: name })));
  const card = h(
    "button",
    { class: "card", onclick: start },
    thumbnail({ path: `/v1/presets/${encodeURIComponent(name)}/picture.jpg` }),
    h("strong", {}, titled(name)),
    h("span", {}, prose(description)),
  );
  return h("li", {}, card);
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {HTMLElement} content
 */
function section(title, subtitle, content) {
  return h("section", { "aria-label": title }, h("header", {}, h("h2", {}, title), h("p", {}, subtitle)), content);
}
