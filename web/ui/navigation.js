// The way from any page to a scene in the studio.

import { pause } from "../client/newest.js";

/** @import { SceneDocument } from "../client/api.js" */

/** The page is gone by then, unless the user has chosen to stay. */
const LEAVING_MS = 3000;

/** @param {SceneDocument} scene */
export function studioLink({ id }) {
  return `/?scene=${encodeURIComponent(id)}`;
}

/**
 * It is pending while the page is being left, so that a second click makes no second scene.
 * @param {SceneDocument} scene
 */
export function openStudio(scene) {
  location.assign(studioLink(scene));
  return pause(LEAVING_MS);
}
