// Imports a file of heights, and asks how to read it where the server cannot tell or has a doubt.

import { call, explain, hasStatus, layerPath, send } from "../client/api.js";
import { fieldPath, isLand, kindOf } from "../client/catalog.js";
import { draft } from "../forms/form.js";
import { paramsForImport } from "../tools/land.js";
import { dialog } from "../ui/dialog.js";
import { button, fill, h, prose } from "../ui/dom.js";
import { importOptions, plainly } from "./options.js";

/** @import { Layer, Values } from "../client/api.js" */

/**
 * False if the user gave up. A terrain then has its old land.
 * @param {File} file
 * @param {string} extension
 * @param {string} id The scene's.
 * @param {Layer} layer
 */
export async function importHeights(file, extension, id, layer) {
  const [path, isTerrain] = [layerPath(id, layer.name), isLand(kindOf(layer))];
  let isIn = false;
  const takeBack = async () => {
    if (isIn && isTerrain) await call({ method: "POST", path: `${path}/actions/undo` }).catch(() => {});
    isIn = false;
  };
  /** Gives what is wrong or in doubt, if anything. */
  const attempt = async (/** @type {Values} */ query) => {
    await takeBack();
    try {
      const answer = await send({
        method: "PUT",
        path: fieldPath(id, layer.name, "height", extension),
        query,
        body: file,
      });
      isIn = true;
      return answer.headers.get("Tarn-Warning") ?? "";
    } catch (error) {
      if (!hasStatus(error, 400, 422)) throw error;
      return explain(error).replace(/^height\.\w+: /, "");
    }
  };

  const doubt = await attempt({});
  if (doubt && !(await ask(file, extension, doubt, attempt, () => isIn))) {
    await takeBack();
    return false;
  }
  if (isTerrain) await call({ method: "PATCH", path, json: paramsForImport(await call({ path })) });
  return true;
}

/**
 * @param {File} file
 * @param {string} extension
 * @param {string} doubt
 * @param {(query: Values) => Promise<string>} attempt
 * @param {() => boolean} isIn Whether the last attempt was taken, doubt or not.
 * @returns {Promise<boolean | undefined>}
 */
function ask(file, extension, doubt, attempt, isIn) {
  const size = /(?:looks like|as well be) (\d+)[x,](\d+)/.exec(doubt)?.slice(1).map(Number);
  const suggested = { ...(size && { size }), ...(/other byte order/.test(doubt) && { endian: "big" }) };
  const options = draft(importOptions(extension), { values: suggested });
  const problem = h("p", { class: "problem", role: "alert" });
  return dialog(`How should ${file.name} be read?`, (close) => {
    const keep = button("Keep it as it was read", () => close(true));
    const show = (/** @type {string} */ text) => {
      fill(problem, prose(plainly(text)));
      keep.hidden = !isIn();
    };
    const retry = async () => {
      const text = await attempt(options.values()).catch(explain);
      if (text) show(text);
      else close(true);
    };
    show(doubt);
    return [problem, options.element, h("footer", {}, keep, button("Import", retry, { class: "primary" }))];
  });
}
