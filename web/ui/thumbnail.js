// Small pictures that are fetched with the page's token, once they come near the window.

import { send } from "../client/api.js";
import { h, icon } from "./dom.js";

/** @import { Request } from "../client/api.js" */

/** They load one at a time: each may be drawn on request, and a browser has few connections to spare. */
let loading = Promise.resolve();

/** @param {Request} request */
export function thumbnail(request) {
  const image = h("img", { alt: "", onload: () => URL.revokeObjectURL(image.src), onerror: () => image.remove() });
  const element = h("div", { class: "thumbnail" }, icon("tarn"), image);
  let [isNear, isAsked] = [false, false];
  const load = async () => {
    if (!isNear || isAsked) return;
    isAsked = true;
    observer.disconnect();
    image.src = URL.createObjectURL(await (await send(request)).blob());
  };
  const follow = (/** @type {IntersectionObserverEntry[]} */ changes) => {
    isNear = Boolean(changes.at(-1)?.isIntersecting);
    // A server that cannot draw has no pictures, and the emblem behind them stays.
    loading = loading.then(load).catch(() => {});
  };
  const observer = new IntersectionObserver(follow, { rootMargin: "50%" });
  observer.observe(element);
  return element;
}
