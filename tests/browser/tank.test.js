// A ripple tank with the mouse alone: shapes, instruments, controls and slow motion.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, download, drag, enter, eventually, picture, setUp, spot } from "./harness.js";
import { Server } from "./server.js";

const rig = setUp();

/** It fills the picture, with a cell for each hundredth of its width. */
const TANK = { kind: "mesh", grid: [100, 50], view: "map" };

async function openTank(layer, tool = "Effects", scene = {}) {
  const made = await rig.server.scene({ size: [320, 160], layers: [{ ...TANK, ...layer }], ...scene });
  const page = await rig.open(made.studio);
  await picture(page);
  await button(page.getByRole("toolbar"), tool).click();
  await page.locator(".drawing[data-ready]").first().waitFor({ state: "attached" });
  const effects = async (key) => (await made.layer("mesh")).effects.map((effect) => effect[key]);
  return { scene: made, page, dock: page.getByRole("region", { name: "Tool" }), effects };
}

/** The middle of a cell, as a place on the picture. */
function cell(column, row) {
  return [(column + 0.5) / 100, (row + 0.5) / 50];
}

function choose(dock, type) {
  return dock.getByRole("combobox", { name: "Effect to place" }).selectOption(type);
}

test("each shape is drawn, moved, resized and removed, and all of that is undone", async () => {
  const { page, dock, effects } = await openTank();
  await choose(dock, "stationary");
  const shapes = [
    ["Line", [{ line: [20, 10, 40, 30] }, { line: [25, 12, 45, 32] }, { line: [25, 12, 60, 40] }], [45, 32]],
    ["Rectangle", [{ rect: [20, 10, 21, 21] }, { rect: [25, 12, 21, 21] }, { rect: [25, 12, 36, 29] }], [45, 32]],
    [
      "Ellipse",
      [30, 35].map((x, y) => ({ ellipse: [x, 20 + 2 * y, 10, 10] })).concat({ ellipse: [42.5, 26, 17.5, 14] }),
      [45, 32],
    ],
  ];
  for (const [name, stages, handle] of shapes) {
    await button(dock, name).click();
    for (const [index, path] of [
      [
        [20, 10],
        [40, 30],
      ],
      [
        [33, 23],
        [38, 25],
      ],
      [handle, [60, 40]],
    ].entries()) {
      await drag(page, ...path.map((end) => cell(...end)));
      await becomes(() => effects("at"), [stages[index]]);
      await page.locator(".drawing .handle").first().waitFor();
    }
    await page.keyboard.press("Backspace");
    await becomes(() => effects("at"), []);
    for (const stage of [...stages.toReversed().map((at) => [at]), []]) {
      await page.keyboard.press("Control+z");
      await becomes(() => effects("at"), stage);
    }
  }
  await button(dock, "Redo").click();
  await becomes(() => effects("at"), [shapes[2][1][0]]);
  await button(dock, "Outside").click();
  await becomes(() => effects("at"), [{ outside: shapes[2][1][0] }]);
});

test("a polygon is clicked out, and a source can be put inside a medium", async () => {
  const { page, dock, effects } = await openTank();
  await choose(dock, "medium");
  await button(dock, "Polygon").click();
  const polygon = [
    [10, 5],
    [80, 5],
    [45, 45],
  ];
  for (const corner of [...polygon, polygon[0]]) await click(page, ...cell(...corner));
  await becomes(() => effects("at"), [{ polygon }]);
  await choose(dock, "source");
  await page.mouse.dblclick(...(await spot(page, ...cell(30, 12))));
  await click(page, ...cell(60, 12));
  await becomes(() => effects("at"), [{ polygon }, [30, 12], [60, 12]]);
});

test("a wall may begin and end beyond the tank, and Escape gives a drag up", async () => {
  const { page, dock, effects } = await openTank({ grid: [50, 50] });
  await choose(dock, "stationary");
  await drag(page, [0.1, 0.51], [0.9, 0.51]);
  await becomes(() => effects("at"), [{ line: [0, 25, 49, 25] }]);
  await button(dock, "Remove effect").waitFor();
  await page.mouse.move(...(await spot(page, 0.4, 0.51)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(page, 0.4, 0.21)), { steps: 3 });
  await becomes(() => effects("at"), [{ line: [0, 10, 49, 10] }]);
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await becomes(() => effects("at"), [{ line: [0, 25, 49, 25] }]);
});

test("through a camera, a drag takes hold of a source that stands high, and draws where the pointer is", async () => {
  const source = { type: "equation", at: [50, 25], height: 2 };
  const { scene, page, effects } = await openTank({ view: "surface", effects: [source] });
  await scene.call("POST", "/step", { ticks: 1 });
  const seen = async (cells) =>
    (await scene.call("POST", "/layers/mesh/actions/locate", { cells })).points.map(([x, y]) => [x / 320, y / 160]);
  await drag(
    page,
    ...(await seen([
      [10, 10],
      [30, 40],
    ])),
  );
  await becomes(async () => (await effects("at"))[1], { line: [10, 10, 30, 40] });
  const [[across, down]] = await seen([source.at]);
  await drag(page, [across, down], [across + 0.1, down]);
  await eventually(async () => assert.ok((await effects("at"))[0][0] > 55));
  assert.equal((await effects("at")).length, 2);
});

test("an effect written in the editor is placed at once, and a fault shows at the effect until it is mended", async () => {
  const { page, dock, effects } = await openTank({ effects: [{ type: "equation", at: 5, height: "sinn(t)" }] });
  await page.getByRole("tab", { name: "Script" }).click();
  const editor = page.getByRole("textbox", { name: "Lua script" });
  await editor.fill(`scene.effect("lift", { description = "Lifts them.", height = function(p) return p.by end,
    params = { { name = "by", default = 1, slider = { 0, 7 } } } })
    scene.on("pointer", print)`);
  await editor.press("Control+Enter");
  await choose(dock, "lift");
  await click(page, ...cell(50, 25));
  await dock.getByText("Lifts them.").waitFor();
  assert.equal(await dock.getByRole("slider", { name: "By" }).getAttribute("max"), "7");
  assert.deepEqual(await effects("type"), ["equation", "lift"]);

  await button(page, "Step").click({ modifiers: ["Shift"] });
  await dock.locator(".off").click();
  await dock.getByRole("alert").getByText("sinn").waitFor();
  assert.equal(await page.locator(".wrong").count(), 0);
  await enter(dock.getByRole("textbox", { name: "Height" }), "sin(t)");
  await becomes(() => page.getByRole("alert").getByText("sinn").count(), 0);
});

test("a placement that is refused says why", async () => {
  const { page, dock } = await openTank();
  await button(dock, "Polygon").click();
  for (const column of [10, 30, 50, 10]) await click(page, ...cell(column, 20));
  await dock.getByRole("alert").getByText("not in a line").waitFor();
});

test("lowering the decay of an old source lets it die away from then on", async () => {
  const { scene, dock } = await openTank({
    effects: [{ type: "sine", at: [50, 25], frequency: 0, phase: Math.PI / 2 }],
  });
  await scene.call("POST", "/step", { ticks: 3000 });
  await dock.getByRole("button", { name: "sine" }).click();
  await enter(dock.getByRole("spinbutton", { name: "Decay" }), "0.5");
  await becomes(async () => (await scene.layer("mesh")).effects[0].decay, 0.5);
  await scene.call("POST", "/step", { ticks: 60 });
  assert.ok(Math.abs((await scene.heights("mesh"))[25][50] - 0.5) < 1e-6);
});

test("the ruler reads in the tank's units, plots along itself, and is there after a reload", async () => {
  const effects = [{ type: "equation", at: { rect: [0, 0, 100, 50] }, height: "x / 10" }];
  const { scene, page, dock } = await openTank({ cell_size: 0.5, unit: "cm", effects }, "Ruler");
  await page.locator(".drawing text").getByText("5 cm", { exact: true }).waitFor();
  await drag(page, cell(10, 40), cell(50, 10));
  await dock.getByText("25 cm at 36.9°").waitFor();
  await dock.getByRole("combobox", { name: "Field" }).selectOption("intensity");
  await becomes(async () => (await scene.layer("mesh")).averaging, 2);
  await scene.call("POST", "/step", { ticks: 1500 });
  await page.reload();
  await eventually(async () => {
    const lines = String((await download(page, button(dock, "CSV"))).bytes)
      .trim()
      .split("\n");
    const [distance, intensity] = lines.at(-1).split(",");
    assert.deepEqual([lines[0], distance, Math.round(intensity * 100) / 100], ["cm,intensity", "25", 25]);
  });
});

test("probes keep their records through others' coming and going, follow a paused tank, and outlast a reload", async () => {
  const { scene, page, dock } = await openTank({}, "Probes");
  const readings = () => dock.locator(".reading:visible").allTextContents();
  await click(page, ...cell(10, 20));
  await becomes(readings, ["0"]);
  await scene.call("POST", "/step", { ticks: 10 });
  await scene.call("POST", "/layers/mesh/actions/poke", { cell: [10, 20], amount: 2 });
  await becomes(readings, ["2"]);
  for (const column of [11, 20, 30, 40, 50, 60, 70]) await click(page, ...cell(column, 20));
  await page.getByText("six probes").waitFor();
  await button(dock, "Remove probe C").click();
  await becomes(readings, ["2", "0", "0", "0", "0"]);
  const lines = String((await download(page, button(dock, "CSV"))).bytes)
    .trim()
    .split("\n");
  assert.deepEqual([lines[0].split(",")[3], lines[1], lines.length], ["D: height at 40 20", "0,0,,,,", 12]);
  await drag(page, cell(60, 20), cell(60, 40));
  await dock.getByText("F (60, 40)").waitFor();
  await page.reload();
  await becomes(() => page.locator(".markers span").allTextContents(), ["A", "B", "D", "E", "F"]);
});

test("it slows down, and pauses and steps in full screen and from the picture", async () => {
  const { scene, page } = await openTank({}, "Effects", { running: true });
  await page.getByRole("combobox", { name: "Playback speed" }).selectOption("0.25");
  await becomes(async () => (await scene.read()).time_scale, 0.25);
  await button(page, "Full screen").click();
  await button(page.locator(":fullscreen"), "Pause").click();
  await button(page, "Play").waitFor();
  const { tick } = (await scene.read()).status;
  await page.locator(".frame").press(".");
  await becomes(async () => (await scene.read()).status.tick, tick + 1);
});

test("a script's controls are in the studio, and a class can move the public ones", async (t) => {
  const server = await Server.start({ token: "owner", flags: ["--view-token", "class"] });
  t.after(() => server.stop());
  const scene = await server.scene({
    script: `-- Notice this.
      scene.add("image", { source = "checker" })
      scene.control("pace", { default = 5, min = 1, max = 9, public = true })
      scene.control("slits", { choices = { 1, 2 }, public = true })
      scene.control("secret", { default = false })`,
  });
  const values = async () => (await scene.read()).controls;
  const teacher = await rig.open(`${scene.studio}&token=owner`);
  await teacher.locator(".lesson").getByText("Notice this.").waitFor();
  await teacher.getByRole("switch", { name: "Secret" }).check();
  await button(teacher, "Share").click();
  const pupil = await rig.open(await teacher.getByRole("textbox", { name: "for a class" }).inputValue());
  await pupil.getByRole("slider", { name: "Pace" }).press("End");
  await pupil.getByRole("combobox", { name: "Slits" }).selectOption("2");
  await becomes(values, { pace: 9, slits: 2, secret: true });
  assert.equal(await pupil.getByRole("switch").count(), 0);
  await becomes(() => teacher.locator(".lesson [role=spinbutton]").inputValue(), "9");
  await teacher.getByRole("switch", { name: "Viewers can touch" }).uncheck();
  await becomes(() => pupil.getByRole("slider", { name: "Pace" }).isDisabled(), true);
});
