// The tools that work on the picture.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, download, drag, enter, eventually, picture, POND, setUp, spot } from "./harness.js";
import { Server } from "./server.js";

const rig = setUp();

const MESH = { kind: "mesh", grid: [41, 41] };
const LAND = { kind: "terrain", grid: [48, 48] };

async function openTool(scene, name) {
  const page = await rig.open(scene.studio);
  await picture(page);
  await button(page.getByRole("toolbar"), name).click();
  return { page, dock: page.getByRole("region", { name: "Tool" }) };
}

/** The cell that the server sees at a place on the picture. */
async function cellAt(scene, layer, across, down) {
  return (await scene.call("POST", `/layers/${layer}/actions/pick`, { x: across * 320, y: down * 180 })).cell;
}

test("effects are placed, changed, moved and removed by pointer", async () => {
  const scene = await rig.server.scene({ layers: [{ ...MESH, view: "map" }] });
  const { page, dock } = await openTool(scene, "Effects");
  const effects = async (key) => (await scene.layer("mesh")).effects.map((effect) => effect[key]);
  await click(page, 0.5, 0.5);
  await becomes(() => effects("at"), [[20, 20]]);
  await enter(dock.getByRole("spinbutton", { name: "Hertz" }), "2");
  await becomes(() => effects("hertz"), [2]);
  await drag(page, [0.5, 0.5], [0.5, 0.25]);
  await becomes(() => effects("at"), [await cellAt(scene, "mesh", 0.5, 0.25)]);

  await dock.getByRole("combobox", { name: "Effect to place" }).selectOption("stationary");
  await drag(page, [0.5, 0.75], [0.5, 0.5]);
  const [, bottom] = await cellAt(scene, "mesh", 0.5, 0.75);
  await becomes(async () => (await effects("at"))[1], { line: [20, bottom, 20, 20] });
  await button(dock, "Remove effect").waitFor();
  await page.locator(".markers span").first().click({ force: true });
  await dock.getByRole("spinbutton", { name: "Hertz" }).waitFor();
  await button(dock, "Remove effect").click();
  await becomes(() => effects("type"), ["stationary"]);
});

test("every effect can be placed with a click", async () => {
  const scene = await rig.server.scene({ layers: [MESH] });
  const { page, dock } = await openTool(scene, "Effects");
  for (const { name } of await rig.server.call("GET", "/v1/effects")) {
    await dock.getByRole("combobox", { name: "Effect to place" }).selectOption(name);
    await click(page, 0.5, 0.5);
    await dock.getByRole("button", { name, pressed: true }).waitFor();
    await page.keyboard.press("Delete");
    await button(dock, "Remove effect").waitFor({ state: "hidden" });
  }
});

test("an equation that is given a force gives up its height", async () => {
  const effects = [{ type: "equation", at: 20 * 41 + 20, height: "t" }];
  const scene = await rig.server.scene({ layers: [{ ...MESH, effects }] });
  const { dock } = await openTool(scene, "Effects");
  await dock.getByRole("button", { name: "equation" }).click();
  await enter(dock.getByRole("textbox", { name: "Force" }), "2 * t");
  await becomes(() => dock.getByRole("textbox", { name: "Height" }).inputValue(), "");
  assert.equal((await scene.layer("mesh")).effects[0].force, "2 * t");
});

test("a probe stands where it was put, and records every tick", async () => {
  const effects = [{ type: "sine", at: { rect: [0, 0, 41, 41] }, frequency: 6, amplitude: 0.5 }];
  const scene = await rig.server.scene({ layers: [{ ...MESH, effects }] });
  const { page, dock } = await openTool(scene, "Probes");
  await click(page, 0.45, 0.6);
  await becomes(() => dock.locator(".reading:visible").textContent(), "0");
  const [marker, [x, y]] = [await page.locator(".markers span").boundingBox(), await spot(page, 0.45, 0.6)];
  assert.ok(Math.hypot(marker.x + marker.width / 2 - x, marker.y + marker.height + 9 - y) < 12);

  await button(page, "Turn").click();
  const empty = await dock.locator("canvas:visible").screenshot();
  await scene.call("POST", "/step", { ticks: 30 });
  await becomes(() => dock.locator(".reading:visible").textContent(), (0.5 * Math.sin(3)).toPrecision(4));
  assert.notDeepEqual(await dock.locator("canvas:visible").screenshot(), empty);
  const rows = String((await download(page, button(dock, "CSV"))).bytes)
    .trim()
    .split("\n")
    .slice(1);
  assert.equal(rows.length, 31);
  for (const [seconds, height] of rows.map((row) => row.split(","))) {
    assert.ok(Math.abs(height - 0.5 * Math.sin(6 * seconds)) < 1e-4);
  }
  await button(dock, "Remove probe A").click();
  await becomes(() => page.locator(".markers span").count(), 0);
});

test("a 3D view turns by drag and by key, and zooms by the wheel", async () => {
  const scene = await rig.server.scene({ layers: [{ ...MESH, camera: { yaw: 0, pitch: 40, zoom: 1 } }] });
  const { page } = await openTool(scene, "Turn");
  const camera = async (key) => Math.round((await scene.layer("mesh")).camera[key] * 10) / 10;
  await drag(page, [0.5, 0.5], [0.75, 0.5]);
  await becomes(() => camera("yaw"), 60);
  await page.keyboard.press("ArrowDown");
  await becomes(() => camera("pitch"), 45);
  await page.mouse.wheel(0, -400);
  await becomes(() => camera("zoom"), 1.5);
  await button(page, "Effects").click();
  await drag(page, [0.5, 0.5], [0.25, 0.5], { button: "right" });
  await becomes(async () => Math.abs(await camera("yaw")), 0);
  assert.deepEqual((await scene.layer("mesh")).effects, []);
});

test("the brush raises the land under it and no other", async () => {
  const scene = await rig.server.scene({ layers: [LAND] });
  const before = await scene.heights("terrain");
  const [column, row] = await cellAt(scene, "terrain", 0.5, 0.5);
  const { page, dock } = await openTool(scene, "Brush");
  await enter(dock.getByRole("spinbutton", { name: "Radius" }), "4");
  await click(page, 0.5, 0.5);
  await eventually(async () => assert.ok((await scene.heights("terrain"))[row][column] > before[row][column]));
  assert.deepEqual((await scene.heights("terrain"))[0], before[0]);
});

test("erosion shows its progress in every browser, and can be cancelled", async () => {
  const scene = await rig.server.scene({ layers: [{ ...LAND, grid: [256, 256] }] });
  const [page, other] = [await rig.open(scene.studio), await rig.open(scene.studio)];
  await button(page, "Erode…").click();
  const form = page.getByRole("group", { name: "Arguments of erode" });
  await form.getByRole("combobox", { name: "Method" }).selectOption("hydraulic");
  await enter(form.getByRole("spinbutton", { name: "Iterations" }), "100000");
  await button(form, "Erode").click();
  await eventually(async () => assert.ok((await page.locator("progress").evaluate(({ value }) => value)) > 0));
  await button(other, "Cancel").click();
  await page.getByText("Cancelled.").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
});

test("the heightfield draws the packed stream, turns by itself and passes on a click", async () => {
  const scene = await rig.server.scene({ script: POND });
  const { page, dock } = await openTool(scene, "Heightfield");
  await dock.getByText("160 × 90 cells · 0 to 0").waitFor();
  const flat = await picture(page);
  await drag(page, [0.5, 0.5], [0.7, 0.5]);
  await eventually(async () => assert.notEqual(await picture(page), flat));
  const turned = await picture(page);
  await click(page, 0.5, 0.5);
  await becomes(() => scene.log(), ["down 160 90", "up 160 90"]);
  await eventually(async () => assert.notEqual(await picture(page), turned));
  await button(page, "Touch").click();
  await page.locator("canvas.surface").waitFor({ state: "detached" });
});

test("a server that cannot draw says why, and the heightfield still works", async (t) => {
  const env = { WGPU_BACKEND: "vulkan", VK_ICD_FILENAMES: "none", VK_DRIVER_FILES: "none" };
  const server = await Server.start({ env });
  t.after(() => server.stop());
  const page = await rig.open((await server.scene({ layers: [LAND] })).studio);
  await page.locator(".notice").getByText("install").waitFor();
  await button(page, "Heightfield").click();
  await page.getByText(/48 × 48 cells · .* kB/).waitFor();
  assert.equal(await page.locator(".notice").isVisible(), false);
});

test("a packed field decodes to within its tolerance, with its gaps", async () => {
  const scene = await rig.server.scene({ layers: [LAND] });
  const heights = (await scene.heights("terrain")).slice(0, 31);
  heights[0][0] = heights[7][9] = null;
  await scene.call("PUT", "/layers/terrain/fields/height.json", heights);
  const page = await rig.open(scene.view);
  const receive = async (id) => {
    const { split, unpack } = await import("/web/client/decode.js");
    const query = "layer=terrain&field=height&format=packed&tolerance=0.001";
    const socket = new WebSocket(`ws://${location.host}/v1/scenes/${id}/ws?${query}`);
    const blob = await new Promise((resolve) => (socket.onmessage = ({ data }) => data.size && resolve(data)));
    return [...(await unpack(...split(await blob.arrayBuffer())))];
  };
  const values = await page.evaluate(receive, scene.id);
  assert.equal(values.length, 48 * 31);
  heights.flat().forEach((height, index) => {
    assert.ok(height === null ? Number.isNaN(values[index]) : Math.abs(values[index] - height) < 0.00101);
  });
});
