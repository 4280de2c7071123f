// An artist's work on a terrain: painting, undoing, and files in and out.

import assert from "node:assert/strict";
import { test } from "node:test";
import validator from "gltf-validator";
import { becomes, button, download, drag, drop, enter, eventually, setUp } from "./harness.js";

const rig = setUp();

const LAND = { kind: "terrain", grid: [64, 36] };
const METRES = Array.from({ length: 36 }, (_, y) =>
  Array.from({ length: 64 }, (_, x) => Math.max(40 * x + y - 500, 0)),
);

const choose = (scope, name, option) => scope.getByRole("combobox", { name, exact: true }).selectOption(option);

async function open(layer = LAND) {
  const scene = await rig.server.scene({ layers: [layer] });
  const page = await rig.open(scene.studio);
  const field = (name) => scene.call("GET", `/layers/terrain/fields/${name}.json`);
  return { scene, page, field, dock: page.getByRole("region", { name: "Tool" }) };
}

test("a stroke paints an unbroken mask, shows it, and is undone as one", async () => {
  const { scene, page, field, dock } = await open();
  await button(page.getByRole("toolbar"), "Brush").click();
  await choose(dock, "Mode", "protect");
  await becomes(async () => (await scene.layer("terrain")).show_masks, true);
  await drag(page, [0.2, 0.51], [0.8, 0.51]);
  await becomes(async () => (await field("protect"))[18].slice(14, 50), Array(36).fill(1));
  await page.keyboard.press("Control+z");
  await becomes(async () => Math.max(...(await field("protect")).flat()), 0);
  await button(page, "Touch").click();
  await becomes(async () => (await scene.layer("terrain")).show_masks, false);
});

test("an imported map brings its own sea, brush and erosion, and can be undone", async () => {
  const { scene, page, field, dock } = await open({ ...LAND, grid: [20, 20], sea_level: 0.85 });
  const before = await field("height");
  await drop(page, "coast.csv", METRES.join("\n"));
  await becomes(async () => (await scene.layer("terrain")).sea_level, 0);
  await button(page.getByRole("toolbar"), "Brush").click();
  await becomes(() => dock.getByRole("spinbutton", { name: "Amount" }).inputValue(), "41");
  await button(page, "Erode…").click();
  const form = page.getByRole("group", { name: "Arguments of erode" });
  const box = (name) => form.getByRole("spinbutton", { name }).inputValue();
  assert.equal(await box("Iterations"), "30");
  await choose(form, "Method", "paths");
  assert.deepEqual([await box("Iterations"), await box("Max depth")], ["", "41"]);
  await button(page, "Undo").click();
  await becomes(() => field("height"), before);
  assert.equal((await scene.layer("terrain")).sea_level, 0.85);
});

test("a file that seems misread raises a question, and giving up loses nothing", async () => {
  const { scene, page, field } = await open();
  const [before, file] = [await field("height"), await scene.call("GET", "/layers/terrain/fields/height.r16")];
  await drop(page, "wide.r16", file);
  await page.getByRole("alert").getByText("64x36").waitFor();
  await page.keyboard.press("Escape");
  await becomes(() => field("height"), before);
  await drop(page, "wide.r16", file);
  await button(page, "Import").click();
  await page.getByText("is now the heights").waitFor();
  assert.deepEqual((await scene.layer("terrain")).grid, [64, 36]);
});

test("a download shows its size and an engine's scales first", async () => {
  const { scene, page } = await open({ ...LAND, cell_size: 10 });
  await scene.call("PUT", "/layers/terrain/fields/height.json", METRES);
  await button(page, "Download").click();
  const sheet = page.getByRole("dialog");
  await choose(sheet, "For", "unity");
  await sheet.getByText("65 × 65, 9 kB. Its values run from 0 to 2055.").waitFor();
  await sheet.getByText(/Unity: .*height 2055.*width 630, length 350/).waitFor();
  assert.equal((await download(page, button(page, "Field"))).bytes.length, 2 * 65 * 65);
  await choose(sheet, "Format", "glb");
  await enter(sheet.getByRole("spinbutton", { name: "Tolerance" }), "-1");
  await eventually(async () => assert.match(await sheet.getByRole("status").textContent(), /tolerance.*-1/));
});

test("Khronos's validator finds no fault in a mesh", async () => {
  const scene = await rig.server.scene({ layers: [{ ...LAND, grid: [300, 270], sea_level: 0 }] });
  const holed = METRES.map((row, y) => row.map((height, x) => ((x + y) % 23 ? height : null)));
  for (const heights of [null, holed, [Array(3).fill(7), Array(3).fill(7)]]) {
    if (heights) await scene.call("PUT", "/layers/terrain/fields/height.json", heights);
    const file = await scene.call("GET", "/layers/terrain/fields/height.glb");
    const { issues, info } = await validator.validateBytes(new Uint8Array(file));
    assert.deepEqual([issues.numErrors, issues.numWarnings], [0, 0], JSON.stringify(issues.messages));
    assert.ok(info.hasTextures && info.totalTriangleCount >= 2);
  }
});
