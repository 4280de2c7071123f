// Every preset answers all that it offers: a click and its keys, in the studio and on /view, and each of its tools.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { click, drag, eventually, setUp } from "./harness.js";

const rig = setUp();

/** Two places that are on the water, the land or the tank. */
function placesIn(preset) {
  const down = preset === "lobby" ? 0.8 : 0.66;
  return [
    [0.4, down],
    [0.5, down - 0.04],
  ];
}
/** These change nothing on the server. tools.test.js and tank.test.js show that they work. */
const INSTRUMENTS = /^(Touch|Probes|Ruler|Heightfield)/;
const ARROWS = { up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight" };
/** To be seen, an answer changes so many of a frame's 57,600 pixels, each by so many levels. */
const [LEAST_PIXELS, LEAST_LEVELS] = [30, 16];
const TICKS_A_LOOK = 12;

/** The keys that a description names after "Keys:". */
function keysIn(description) {
  const [, offer = ""] = description.split("Keys:");
  const arrows = (offer.match(/\b(up|down|left|right)\b/g) ?? []).map((word) => ARROWS[word]);
  return [...arrows, ...[...offer.matchAll(/(?:^|,) (\w) /g)].map(([, letter]) => letter)];
}

/** A paused scene of a preset, and a way to tell whether something done to it shows. */
async function bench(preset) {
  const scene = await rig.server.scene({ preset, size: undefined });
  // Its light follows the clock, so it is set to noon whenever this runs.
  if (preset === "lobby")
    await scene.call("PATCH", "", { controls: { hours_ahead: (36 - new Date().getHours()) % 24 } });
  await scene.call("POST", "/step", { ticks: 60 });
  const start = await scene.snapshot();
  const twin = rig.server.sceneNamed((await rig.server.call("POST", `/v1/scenes?id=${scene.id}-twin`, start)).id);
  const next = async (which) => {
    await which.call("POST", "/step", { ticks: TICKS_A_LOOK });
    return which.call("GET", "/frame.rgba?width=320&height=180");
  };
  const untouched = [];
  let looks = 0;
  return {
    scene,
    rewind: () => scene.call("PUT", "/snapshot", start).then(() => (looks = 0)),
    /** Runs on a little, and counts the pixels that differ from those of a scene that nobody has touched. */
    async difference() {
      const [frame, plain] = [await next(scene), (untouched[looks++] ??= await next(twin))];
      let count = 0;
      for (let at = 0; at < frame.length; at += 4) {
        count += [0, 1, 2, 3].some((part) => Math.abs(frame[at + part] - plain[at + part]) >= LEAST_LEVELS);
      }
      return count;
    },
  };
}

test("with nothing done to it, a scene stays like its twin", async () => {
  const { rewind, difference } = await bench("pond");
  for (let round = 0; round < 2; round++) {
    await rewind();
    assert.deepEqual([await difference(), await difference()], [0, 0]);
  }
});

for (const file of readdirSync(new URL("../../scripts/scenes", import.meta.url))) {
  const name = file.replace(/\.lua$/, "");
  test(`${name} visibly answers a click, and each key and tool that it offers`, async () => {
    const { description } = (await rig.server.call("GET", "/v1/presets")).find((preset) => preset.name === name);
    const { scene, rewind, difference } = await bench(name);
    const [place, nearby] = placesIn(name);
    const tryOut = async (what, act) => {
      await rewind();
      await act();
      await eventually(async () => assert.ok((await difference()) >= LEAST_PIXELS, `${what} does not show`));
    };
    const page = await rig.open("about:blank");
    for (const face of ["view", "studio"]) {
      await page.goto(scene[face]);
      await tryOut(`a click in the ${face}`, () => click(page, ...place));
      for (const key of keysIn(description)) await tryOut(`${key} in the ${face}`, () => page.keyboard.press(key));
    }
    const tools = page.getByRole("toolbar").getByRole("button");
    // Turn sends its camera once more a moment later, which would pass for the next tool's work.
    const inOrder = [tools.filter({ hasNotText: /^Turn/ }), tools.filter({ hasText: /^Turn/ })];
    for (const tool of (await Promise.all(inOrder.map((some) => some.all()))).flat()) {
      const label = await tool.innerText();
      if (INSTRUMENTS.test(label)) continue;
      await tryOut(label, async () => {
        await tool.click();
        if (/^(Effects|Mask)/.test(label)) await page.locator(".frame > [data-ready]").first().waitFor();
        if (label.startsWith("Mask")) await page.getByRole("combobox", { name: "Paint" }).selectOption("land");
        await drag(page, place, nearby);
      });
    }
    assert.equal((await scene.read()).status.script_error, null);
  });
}
