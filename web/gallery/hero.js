// The top of the front page: a scene of the page's own to play with, so that no click there changes anyone's work.

import { call, hasStatus, scenePath } from "../client/api.js";
import { catalog, createScene } from "../client/catalog.js";
import { listen } from "../player/gestures.js";
import { Picture } from "../player/picture.js";
import { button, h, setText } from "../ui/dom.js";
import { openStudio } from "../ui/navigation.js";
import { thumbnail } from "../ui/thumbnail.js";

/** @import { SceneDocument } from "../client/api.js" */

/** The first of these that the server has is shown. */
const PRESETS = ["koi", "pond"];
/** All who have the page open share the scene, and it goes this soon after the last of them. */
const TTL_SECONDS = 10;

/**
 * Whether a scene is the front page's own, and not one that merely has its id.
 * @param {SceneDocument} scene
 */
export function isPlaything({ id, ttl, status }) {
  return id === playthingId() && ttl === TTL_SECONDS && !status.saved;
}

function playthingId() {
  return [catalog.info.node, "front-page"].filter(Boolean).join("-");
}

export function hero() {
  const preset = PRESETS.find((name) => catalog.presets.some((known) => known.name === name)) ?? PRESETS[0];
  const start = async () => openStudio(await createScene(preset, { preset }));
  const invitation = h("p");
  const picture = livePicture(preset, (isLive) =>
    setText(
      invitation,
      `${isLive ? "Touch the picture. Then pick" : "Pick"} a preset, or drop a photo or a height map on this page.`,
    ),
  );
  const words = [h("h1", {}, "Water, waves, weather and land, live."), invitation];
  const starter = button("Make one like it", start, { class: "primary" });
  return h("section", { class: "hero" }, h("div", {}, words, starter), picture);
}

/**
 * It is a still picture for as long as the scene cannot run, as on a server that is full.
 * @param {string} preset
 * @param {(isLive: boolean) => void} report
 */
function livePicture(preset, report) {
  const id = playthingId();
  const picture = new Picture(id);
  const still = thumbnail({ path: `/v1/presets/${preset}/picture.jpg` });
  const box = h("div", { class: "fit" }, still, picture.element);
  const show = (/** @type {boolean} */ isLive) => {
    [still.hidden, picture.element.hidden] = [isLive, !isLive];
    report(isLive);
  };
  picture.prepare = async () => {
    const make = (/** @type {unknown} */ error) => {
      if (!hasStatus(error, 404)) throw error;
      return call({
        method: "POST",
        path: "/v1/scenes",
        query: { id, save: false },
        json: { preset, ttl: TTL_SECONDS },
      });
    };
    if (!isPlaything(await call({ path: scenePath(id) }).catch(make)))
      throw new Error("someone's own scene has the id");
  };
  picture.onFrame = () => picture.element.hidden && show(true);
  picture.onState = (trouble) => trouble && show(false);
  show(false);
  listen(picture, (secondary) => (secondary ? undefined : picture.events));
  new IntersectionObserver((changes) =>
    changes.at(-1)?.isIntersecting ? picture.socket.open() : picture.socket.close(),
  ).observe(box);
  return box;
}
