// The tools for working on the picture. Which there are follows from the layers' actions, parameters and fields.

import { actionOf, kindOf, mainField, takesMask } from "../client/catalog.js";
import { listen } from "../player/gestures.js";
import { button, fill, h, keyedList, prose, titled } from "../ui/dom.js";
import { aimTool, isAimable } from "./aim.js";
import { effectsTool } from "./effects.js";
import { heightfieldTool } from "./heightfield.js";
import { maskTool } from "./mask.js";
import { probesTool } from "./probes.js";
import { rulerTool } from "./ruler.js";
import { touchTool } from "./touch.js";
import { turnTool } from "./turn.js";

/** @import { Layer, SceneDocument } from "../client/api.js" */
/** @import { Kind } from "../client/catalog.js" */
/** @import { LiveScene } from "../client/scene.js" */
/** @import { Gestures } from "../player/gestures.js" */
/** @import { Stage } from "../studio/stage.js" */

/**
 * @typedef {{ scene: LiveScene, stage: Stage, name: string, kind: Kind }} Bench What a tool works on: the layer `name`.
 *
 * @typedef {Gestures & {
 *   hint: string,
 *   panel?: HTMLElement,
 *   open?: () => void,
 *   show?: (layer: Layer) => void,
 *   close?: () => void,
 *   cancel?: () => void,
 *   instrument?: Instrument,
 * }} Tool It is opened when the user picks it, is shown its layer meanwhile, and is closed when they pick another.
 *   A press is cancelled when it turns out to be part of a pinch.
 *
 * @typedef {{ element: HTMLElement, show: () => void, end: () => void }} Instrument The part of a tool that stays on
 *   show while others are in hand, until its layer is gone.
 *
 * @typedef {{ label: string, icon: string, make: (bench: Bench) => Tool, remembers?: boolean }} Offer One that
 *   remembers is made at once, to set its instrument up as it was left.
 * @typedef {{ key: string, label: string, icon: string, tool: () => Tool, layer?: Layer }} Entry
 */

const EFFECT_ACTIONS = ["add_effect", "set_effect", "remove_effect", "restart_effect"];
const LOOKUP_ACTIONS = ["pick", "locate"];

/**
 * @param {LiveScene} scene
 * @param {Stage} stage
 */
export function toolbox(scene, stage) {
  const bar = h("div", { class: "tools", role: "toolbar", "aria-label": "Tools" });
  const [options, instruments] = [h("div", { class: "options" }), h("div", { class: "instruments" })];
  const dock = h("section", { class: "dock", "aria-label": "Tool" }, options, instruments);
  const touch = touchTool(scene, stage);
  /** @type {Map<string, Tool>} */
  const made = new Map();
  /** @type {Entry[]} */
  let entries = [];
  /** @type {Tool | undefined} */
  let active;
  /** @type {string | undefined} */
  let picked;

  const entriesOf = (/** @type {Layer} */ layer) =>
    offers(layer).map(({ label, icon, make, remembers }) => {
      const key = `${layer.name} ${layer.kind} ${label}`;
      const tool = () => {
        if (!made.has(key)) made.set(key, make({ scene, stage, name: layer.name, kind: kindOf(layer) }));
        return /** @type {Tool} */ (made.get(key));
      };
      if (remembers) tool();
      return { key, label, icon, tool, layer };
    });
  const show = () => {
    const { layers } = scene.document;
    entries = [{ key: "touch", label: "Touch", icon: "touch", tool: () => touch }];
    entries.push(...layers.toReversed().flatMap(entriesOf));
    const entry = entries.find(({ key }) => key === picked) ?? firstChoice(scene.document, entries);
    const tool = entry.tool();
    // Running another script must not take the tool out of the hand.
    if (entries.length > 1) picked ??= entry.key;
    if (tool !== active) {
      active?.close?.();
      (active = tool).open?.();
      fill(options, tool.hint && h("p", { class: "hint" }, prose(tool.hint)), tool.panel);
    }
    if (entry.layer) tool.show?.(entry.layer);
    showButtons(entries);
    showInstruments();
  };
  const showInstruments = () => {
    for (const [key, { instrument }] of made) {
      if (entries.some((entry) => entry.key === key)) {
        if (instrument && !instrument.element.parentNode) instruments.append(instrument.element);
        instrument?.show();
      } else {
        made.delete(key);
        instrument?.element.remove();
        instrument?.end();
      }
    }
  };
  /** @type {(entries: Entry[]) => void} */
  const showButtons = keyedList(
    bar,
    ({ key }) => key,
    ({ key, label, icon, layer }) => {
      const pick = () => {
        picked = key;
        show();
      };
      const element = button(label, pick, { icon, class: "bare" });
      const owner = element.appendChild(h("small", {}, layer?.name));
      return {
        element,
        show: ({ tool }) => {
          element.ariaPressed = String((layer ? made.get(key) : tool()) === active);
          owner.hidden = entries.filter((other) => other.label === label).length === 1;
        },
      };
    },
  );
  scene.watch(show);
  // The right button, the wheel and a pinch work a camera whichever tool is in hand.
  const camera = () => (active?.zoom ? active : entries.find(({ label }) => label === "Turn")?.tool());
  listen(stage.picture, (secondary) => (secondary ? camera() : active));
  stage.picture.element.addEventListener("pointerdown", ({ isPrimary }) => isPrimary || active?.cancel?.());
  const sendsKeys = () => active === touch && scene.document.status.inputs.includes("key");
  return { bar, dock, sendsKeys };
}

/**
 * The parameters that a tool edits better than a form could.
 * @param {Kind} kind
 */
export function keysLeftToTools(kind) {
  return hasEffects(kind) ? ["effects"] : [];
}

/**
 * The actions that only make sense through a tool.
 * @param {Kind} kind
 */
export function actionsLeftToTools(kind) {
  return [...LOOKUP_ACTIONS, ...(hasEffects(kind) ? EFFECT_ACTIONS : [])];
}

/**
 * @param {Layer} layer
 * @returns {Offer[]}
 */
function offers(layer) {
  const kind = kindOf(layer);
  // A layer that is hidden cannot be aimed at, or seen to turn.
  const actions = layer.visible ? kind.actions : [];
  const aimable = actions.filter((action) => isAimable(action) && !LOOKUP_ACTIONS.includes(action.name));
  const hasHeights = mainField(layer) !== undefined;
  return [
    hasEffects(kind) && { label: "Effects", icon: "effects", make: effectsTool },
    layer.visible && "camera" in layer && layer.view !== "map" && { label: "Turn", icon: "turn", make: turnTool },
    ...aimable.map((action) => ({
      label: titled(action.name),
      icon: action.name === "brush" ? "brush" : "aim",
      make: (/** @type {Bench} */ bench) => aimTool(bench, action),
    })),
    takesMask(kind) && { label: "Mask", icon: "mask", make: maskTool },
    hasHeights && { label: "Probes", icon: "probes", make: probesTool, remembers: true },
    "unit" in layer && { label: "Ruler", icon: "ruler", make: rulerTool, remembers: true },
    hasHeights && { label: "Heightfield", icon: "heightfield", make: heightfieldTool },
  ].filter((offer) => offer !== false);
}

/**
 * The tool in hand until the user picks one. Touch would do nothing where no script listens for it.
 * @param {SceneDocument} document
 * @param {Entry[]} entries
 */
function firstChoice({ status }, [touch, ...others]) {
  return status.inputs.length > 0 ? touch : (others.find(({ label }) => label !== "Mask") ?? touch);
}

/** @param {Kind} kind */
function hasEffects(kind) {
  return [...EFFECT_ACTIONS, "pick"].every((name) => actionOf(kind, name));
}
