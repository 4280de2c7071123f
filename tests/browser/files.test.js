// Files in and out, and what the Share dialog hands over.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { becomes, button, download, drop, enter, openedScene, POND, setUp } from "./harness.js";

// As a node, the server refuses any id that does not start with its name.
const rig = setUp({ flags: ["--node", "a"] });

const photo = (extension) => rig.server.picture(extension);

test("a dropped photo goes under the water, and replaces no other asset", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  for (const name of ["Ete-a-la-mer.jpg", "Ete-a-la-mer-2.jpg"]) {
    await drop(page, "Été à la mer.JPG", await photo("jpg"));
    await becomes(async () => (await scene.layer("image")).source, name);
  }
});

test("a photo dropped on the gallery becomes a pond", async () => {
  const page = await rig.open(rig.server.url);
  await drop(page, "garden.jpg", await photo("jpg"));
  const { layers, ttl, size } = await (await openedScene(page, rig.server)).read();
  assert.equal(layers[0].source, "garden.jpg");
  assert.deepEqual(size, [960, 640]);
  assert.equal(ttl, 600);
});

test("a height file dropped on the gallery becomes a landscape", async () => {
  const page = await rig.open(rig.server.url);
  await drop(page, "hill.csv", "1,2,3\n4,5,6\n");
  const scene = await openedScene(page, rig.server);
  assert.deepEqual((await scene.heights("terrain")).flat(), [1, 2, 3, 4, 5, 6]);
});

test("a colour PNG asks what it is, and then how its heights are held", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await drop(page, "tile.png", await photo("png"));
  await page.getByRole("button", { name: "The heights of pond" }).click();
  await page.getByRole("combobox", { name: "Encoding" }).selectOption("luma");
  await button(page, "Import").click();
  await page.getByText("tile.png is now the heights of pond.").waitFor();
  assert.ok((await scene.heights("pond"))[45][80] > 0.1);
});

test("a dropped script runs in the editor", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await drop(page, "tiles.lua", 'scene.add("image", { source = "tiles" })');
  await page.getByRole("button", { name: "This scene's script" }).click();
  await becomes(async () => (await scene.layer("image")).source, "tiles");
  assert.match(await page.getByRole("textbox", { name: "Lua script" }).inputValue(), /tiles/);
});

test("a file of another kind, or a broken one, is refused by name", async () => {
  const page = await rig.open(rig.server.url);
  await drop(page, "notes.docx", "x");
  await page.getByRole("alert").getByText("notes.docx").waitFor();
  await drop(page, "broken.lua", "scene.add(\n\n=");
  await page.getByRole("alert").getByText(":3:").waitFor();
  await drop(page, "broken.mesh", "= 40 40\n");
  await page.getByRole("alert").getByText("mesh:1:").waitFor();
  assert.deepEqual(await rig.server.ids(), []);
});

test("a frame and a field are saved as the API gives them", async () => {
  const scene = await rig.server.scene({ id: "a-lobby", script: POND });
  await scene.call("POST", "/layers/pond/actions/drop", { x: 50, y: 50 });
  const page = await rig.open(scene.studio);
  await button(page, "Download").click();
  const frame = await download(page, button(page, "PNG"));
  assert.deepEqual(frame, { name: "a-lobby.png", bytes: await scene.call("GET", "/frame.png") });
  await page.getByRole("combobox", { name: "Format" }).selectOption("npy");
  const field = await download(page, button(page, "Field"));
  const bytes = await scene.call("GET", "/layers/pond/fields/height.npy");
  assert.deepEqual(field, { name: "a-lobby-pond-height.npy", bytes });
  await page.getByText(/Its values run from -0\.\d+ to 0\.\d+/).waitFor();
});

test("a snapshot that is saved and dropped back carries on as a new scene", async () => {
  const scene = await rig.server.scene({ script: POND });
  await scene.call("POST", "/layers/pond/actions/drop", { x: 50, y: 50 });
  const page = await rig.open(scene.studio);
  await button(page, "Download").click();
  const { name, bytes } = await download(page, button(page, "Snapshot"));
  await page.keyboard.press("Escape");
  await drop(page, name, bytes);
  await page.getByRole("button", { name: "A new scene" }).click();
  const copy = await openedScene(page, rig.server, scene);
  assert.deepEqual(await copy.heights("pond"), await scene.heights("pond"));
});

test("the embed URL is copied, and the curl line repeats the last change", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio, { permissions: ["clipboard-read", "clipboard-write"] });
  await enter(page.getByRole("spinbutton", { name: "Speed" }), "77");
  await button(page, "Reset speed").waitFor();
  await button(page, "Share").click();
  await button(page, "Copy: Embed URL").click();
  await becomes(() => page.evaluate(() => navigator.clipboard.readText()), scene.view);
  await scene.call("PATCH", "/layers/pond", { speed: 10 });
  const command = await page.getByRole("textbox", { name: "Repeat your last change" }).inputValue();
  execFileSync("sh", ["-c", command], { stdio: "ignore", env: { ...process.env, no_proxy: "127.0.0.1" } });
  assert.equal((await scene.layer("pond")).speed, 77);
});
