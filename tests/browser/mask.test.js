// Only the lake moves: masks that are painted or dropped.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, drag, drop, eventually, fingers, PHONE, POND, setUp, spot } from "./harness.js";

const rig = setUp();

/** Whether each place, given from 0 to 1 both ways, is water. */
async function water(scene, ...places) {
  const mask = await scene.call("GET", "/layers/pond/fields/mask.json");
  return places.map(([across, down]) => mask[Math.floor(down * mask.length)][Math.floor(across * mask[0].length)]);
}

async function openTool(scene, options) {
  const page = await rig.open(scene.studio, options);
  await button(page.getByRole("toolbar"), "Mask").click();
  await page.locator(".mask[data-ready]").waitFor();
  return page;
}

test("strokes paint the only water and take some away, are undone, and leave one asset", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await openTool(scene);
  const wet = () => water(scene, [0.3, 0.7], [0.5, 0.7], [0.5, 0.2]);
  await drag(page, [0.2, 0.7], [0.8, 0.7]);
  await becomes(wet, [1, 1, 0]);
  await page.getByRole("combobox", { name: "Paint" }).selectOption("land");
  await drag(page, [0.5, 0.5], [0.5, 0.9]);
  await becomes(wet, [1, 0, 0]);
  await page.keyboard.press("Control+z");
  await becomes(wet, [1, 1, 0]);
  await button(page, "Invert").click();
  await becomes(wet, [0, 0, 1]);
  await becomes(() => rig.server.assets(), [(await scene.layer("pond")).mask]);
  await scene.call("POST", "/restart");
  assert.deepEqual(await wet(), [0, 0, 1]);
  await button(page, "All water").click();
  await becomes(() => rig.server.assets(), []);
  assert.deepEqual(await wet(), [1, 1, 1]);
});

test("a finger adds to a mask that a script has filled", async () => {
  const script = `${POND}pond:on_start(function() pond:fill("mask", "if y > 60 then 1 else 0") end)`;
  const scene = await rig.server.scene({ script });
  const page = await openTool(scene, PHONE);
  const hand = await fingers(page);
  await hand("touchStart", await spot(page, 0.2, 0.2));
  await hand("touchMove", await spot(page, 0.4, 0.2));
  await hand("touchEnd");
  await becomes(() => water(scene, [0.3, 0.2], [0.7, 0.2], [0.7, 0.9]), [1, 0, 1]);
});

test("with a water layer, only what is painted moves", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "image", source: "pebbles" }, { kind: "water" }] });
  const page = await openTool(scene);
  await drag(page, [0.1, 0.8], [0.9, 0.8]);
  await eventually(async () => assert.ok((await scene.layer("water")).mask));
  const halves = () => Promise.all([0, 90].map((top) => scene.call("GET", `/frame.rgba?crop=0,${top},320,90`)));
  const before = await halves();
  await scene.call("POST", "/step", { ticks: 40 });
  assert.deepEqual(
    (await halves()).map((half, index) => half.equals(before[index])),
    [true, false],
  );
});

test("a dropped grey picture can be the mask, which then follows its photo's fit", async () => {
  const square = (layers) => rig.server.picture("png", layers, [90, 90]);
  await rig.server.call("PUT", "/v1/assets/lake.png", await square());
  const mask = await square([
    { kind: "image", color: "black" },
    { kind: "image", name: "lake", color: "white", rect: [0, 0, 45, 90] },
  ]);
  const scene = await rig.server.scene({
    layers: [
      { kind: "image", source: "lake.png" },
      { kind: "ripples", name: "pond" },
    ],
  });
  const page = await rig.open(scene.studio);
  await drop(page, "mask.png", mask);
  await page.getByRole("button", { name: "The mask of pond" }).click();
  const wet = () => water(scene, [0.1, 0.5], [0.4, 0.5], [0.6, 0.5]);
  await becomes(wet, [1, 1, 0]);
  await page.getByRole("region", { name: "Layer image" }).getByRole("button").first().click();
  await page.getByRole("combobox", { name: "Fit" }).selectOption("contain");
  await becomes(wet, [0, 1, 0]);
  await button(page, "Undo changing the fit of image").click();
  await becomes(wet, [1, 1, 0]);
});
