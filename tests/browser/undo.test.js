// Nothing is lost by one gesture.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import {
  becomes,
  button,
  drop,
  enter,
  fingers,
  holdBack,
  numberBox,
  openedScene,
  PHONE,
  picture,
  POND,
  setUp,
  spot,
} from "./harness.js";
import { Server } from "./server.js";

const rig = setUp();

const HEIGHTS = Array.from({ length: 18 }, (_, y) => Array.from({ length: 32 }, (_, x) => x * y));

/** A terrain with a map that nothing could make again. */
async function importedMap(server = rig.server, options = undefined) {
  const scene = await server.scene({ script: 'scene.add("terrain", { grid = { 8, 8 } })' });
  await scene.call("PUT", "/layers/terrain/fields/height.json", HEIGHTS);
  const page = await rig.open(scene.studio, options);
  await picture(page);
  return { scene, page };
}

const tab = (page, name) => page.getByRole("tab", { name }).click();

/** By what the Undo button then calls it. */
const GESTURES = {
  "changing the noise of terrain": (page) => page.getByRole("slider", { name: "Octaves" }).press("ArrowLeft"),
  "changing the grid of terrain": (page) => enter(numberBox(page, "Grid 1"), "20"),
  "changing the seed": (page) => tab(page, "Scene").then(() => enter(numberBox(page, "Seed"), "7")),
  "changing the tick rate": (page) => tab(page, "Scene").then(() => enter(numberBox(page, "Tick rate"), "30")),
  "the restart": (page) => tab(page, "Scene").then(() => button(page, "Restart").click()),
  "removing terrain": (page) =>
    button(page, "Remove terrain")
      .click()
      .then(() => button(page, "Remove").click()),
  "running the script": async (page) => {
    await tab(page, "Script");
    await page.getByRole("textbox", { name: "Lua script" }).fill('scene.add("image")');
    await button(page, "Run").click();
  },
};

for (const [what, gesture] of Object.entries(GESTURES)) {
  test(`${what} is undone, and done again`, async () => {
    const { scene, page } = await importedMap();
    const map = async () =>
      (await rig.server.request("GET", `/v1/scenes/${scene.id}/layers/terrain/fields/height.json`)).text();
    const before = await map();
    await gesture(page);
    await button(page, `Undo ${what}`).waitFor();
    const after = await map();
    assert.notEqual(after, before);
    await button(page, `Undo ${what}`).click();
    await becomes(map, before);
    await button(page, `Redo ${what}`).click();
    await becomes(map, after);
  });
}

test("going back does not make a kept scene temporary again", async () => {
  const scene = await rig.server.scene({ script: POND, ttl: 600 });
  await scene.call("POST", "/layers/pond/actions/drop", { x: 50, y: 50 });
  const [page, before] = [await rig.open(scene.studio), await scene.heights("pond")];
  await button(page, "Calm").click();
  await button(page, "Undo Calm on pond").waitFor();
  await button(page, "Keep").click();
  await button(page, "Keep").waitFor({ state: "hidden" });
  await button(page, "Undo Calm on pond").click();
  await button(page, "Redo Calm on pond").waitFor();
  assert.deepEqual([await scene.heights("pond"), (await scene.read()).ttl], [before, null]);
});

test("a change that could not be undone asks first", async (t) => {
  const server = await Server.start({ flags: ["--max-upload", "4kB"] });
  t.after(() => server.stop());
  const { scene, page } = await importedMap(server);
  await enter(numberBox(page, "Octaves"), "3");
  await button(page.getByRole("dialog", { name: "This cannot be undone" }), "Cancel").click();
  await becomes(() => numberBox(page, "Octaves").inputValue(), "12");
  assert.deepEqual(await scene.heights("terrain"), HEIGHTS);
  await enter(numberBox(page, "Octaves"), "3");
  await button(page, "Go on").click();
  await becomes(async () => (await scene.layer("terrain")).noise.octaves, 3);
});

test("on a phone, a swipe that starts on a slider only scrolls, and one along it slides", async () => {
  const scene = await rig.server.scene({ script: POND, ttl: 600 });
  const page = await rig.open(scene.studio, PHONE);
  await picture(page);
  await page.getByText("Temporary: deleted 10 min").waitFor();
  const [slider, hand] = [page.getByRole("slider", { name: "Damping" }), await fingers(page)];
  const swipe = async (across, down) => {
    await slider.evaluate((element) => element.scrollIntoView({ block: "end" }));
    await slider.hover();
    const { x, y, width, height } = await slider.boundingBox();
    const at = (step) => [x + 0.7 * width + step * across, y + height / 2 + step * down];
    await hand("touchStart", at(0));
    for (let step = 1; step <= 6; step++) await hand("touchMove", at(step));
    await hand("touchEnd");
  };
  await swipe(0, -20);
  // A later change arrives, with none from the swipe before it.
  await enter(numberBox(page, "Speed"), "77");
  await becomes(async () => (await scene.layer("pond")).speed, 77);
  assert.deepEqual([(await scene.layer("pond")).damping, await slider.inputValue()], [1, "1"]);
  await swipe(4, 0);
  await becomes(async () => (await scene.layer("pond")).damping > 2, true);
});

test("a pinch zooms, and leaves the tool in hand unused", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "terrain", grid: [32, 32], view: "surface" }] });
  const [page, before] = [await rig.open(scene.studio, PHONE), await scene.heights("terrain")];
  await button(page.getByRole("toolbar"), "Brush").tap();
  const [hand, left, right] = [await fingers(page), await spot(page, 0.5, 0.55), await spot(page, 0.6, 0.55)];
  await hand("touchStart", left);
  await hand("touchStart", left, right);
  await hand("touchMove", left, await spot(page, 0.8, 0.55));
  await hand("touchEnd");
  await becomes(async () => (await scene.layer("terrain")).camera.zoom > 2, true);
  assert.deepEqual(await scene.heights("terrain"), before);
});

test("raising a layer leaves what someone else has just changed", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  const { arrived, release } = await holdBack(page, "**/move");
  await button(page, "Raise image").click();
  await arrived;
  await scene.call("PATCH", "/layers/pond", { speed: 33 });
  release();
  await becomes(async () => (await scene.read()).layers.map(({ speed }) => speed), [33, undefined]);
});

test("a dropped script sets typed code aside", async () => {
  const page = await rig.open((await rig.server.scene({ script: POND })).studio);
  const editor = page.getByRole("textbox", { name: "Lua script" });
  await tab(page, "Script");
  await editor.fill("print('mine')");
  await drop(page, "other.lua", "print('other')");
  await page.getByRole("button", { name: "This scene's script" }).click();
  await button(page, "Bring my edit back").click();
  assert.equal(await editor.inputValue(), "print('mine')");
});

test("a kept scene comes back from its snapshot kept, under its own id, or into an open scene", async () => {
  const scene = await rig.server.scene({ id: "lobby", script: POND });
  const file = await scene.snapshot();
  await scene.call("DELETE", "");
  const page = await rig.open(rig.server.url);
  await drop(page, "backup.zip", file);
  const { id, ttl } = await (await openedScene(page, rig.server)).read();
  assert.deepEqual([id, ttl], ["lobby", null]);
  await scene.call("PATCH", "/layers/pond", { speed: 5 });
  await drop(page, "backup.zip", file);
  await page.getByRole("button", { name: "This scene In place" }).click();
  await becomes(async () => (await scene.layer("pond")).speed, 120);
});

test("the demo says that it is not saved, and a copy of it outlives the server", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tarn-"));
  let server = await Server.start({ folder });
  t.after(() => server.stop().then(() => rmSync(folder, { recursive: true })));
  const demo = server.sceneNamed("demo");
  await demo.call("PATCH", "/layers/pond", { speed: 44 });
  const page = await rig.open(demo.studio);
  await page.getByText("Not saved: gone when the server stops").waitFor();
  await button(page, "Keep a copy").click();
  const { id } = await openedScene(page, server, demo);
  await page.locator(".keeper[hidden]").waitFor({ state: "attached" });
  await server.stop();
  server = await Server.start({ folder });
  assert.equal((await server.sceneNamed(id).layer("pond")).speed, 44);
});
