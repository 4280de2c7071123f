// The studio's transport, layers and controls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, enter, eventually, PHONE, picture, POND, setUp, spot } from "./harness.js";

const rig = setUp();

const card = (page, name) => page.getByRole("region", { name: `Layer ${name}`, exact: true });
const box = (scope, name) => scope.getByRole("spinbutton", { name, exact: true });
const names = async (scene) => (await scene.read()).layers.map(({ name }) => name);

test("pause, step, frame rate and delay", async () => {
  const scene = await rig.server.scene({ script: POND, running: true });
  const page = await rig.open(scene.studio);
  await click(page, 0.5, 0.5);
  await page.getByText(/^[1-9]\d* fps · \d+ ms$/).waitFor();
  await button(page, "Pause").click();
  await button(page, "Play").waitFor();
  const { running, status } = await scene.read();
  assert.equal(running, false);
  await button(page, "Step").click();
  await page.locator(`.frame[data-tick="${status.tick + 1}"]`).waitFor();
  await button(page, "Step").click({ modifiers: ["Shift"] });
  await page.getByText(`tick ${status.tick + 61}`).waitFor();
});

test("controls are kept in step between browsers, but not under a hand that is typing", async () => {
  const scene = await rig.server.scene({ script: POND });
  const [one, other] = [await rig.open(scene.studio), await rig.open(scene.studio)];
  await box(other, "Damping").fill("2.5");
  await enter(box(one, "Speed"), "77");
  await enter(box(one, "Damping"), "3");
  await one.getByRole("combobox", { name: "Edges" }).selectOption("wrap");
  await becomes(() => other.getByRole("combobox", { name: "Edges" }).inputValue(), "wrap");
  assert.equal(await other.getByRole("slider", { name: "Speed" }).inputValue(), "77");
  assert.equal(await box(other, "Damping").inputValue(), "2.5");
  await button(other, "Reset speed").click();
  await becomes(() => box(one, "Speed").inputValue(), "120");
});

test("a slider changes the scene while it is dragged", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await picture(page);
  const slider = page.getByRole("slider", { name: "Speed" });
  await slider.hover({ position: { x: 20, y: 16 } });
  await page.mouse.down();
  await slider.hover({ position: { x: 110, y: 16 } });
  const held = Number(await slider.inputValue());
  assert.ok(held > 120);
  await becomes(async () => (await scene.layer("pond")).speed, held);
});

test("the tick rate restarts the scene only when its slider is let go", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await picture(page);
  await page.getByRole("tab", { name: "Scene" }).click();
  const slider = page.getByRole("slider", { name: "Tick rate" });
  await slider.hover({ position: { x: 20, y: 16 } });
  await page.mouse.down();
  await slider.hover({ position: { x: 110, y: 16 } });
  const held = Number(await slider.inputValue());
  assert.ok(held > 60);
  // A later change arrives, with none from the drag before it.
  const seed = box(page, "Seed");
  await seed.evaluate((input) => {
    input.value = "5";
    input.dispatchEvent(new Event("change"));
  });
  await becomes(async () => (await scene.read()).seed, 5);
  assert.equal((await scene.read()).tick_rate, 60);
  await page.mouse.up();
  await becomes(async () => (await scene.read()).tick_rate, held);
});

test("a refused value is explained at its control, which goes back to the real one", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await enter(box(page, "Speed"), "-5");
  await card(page, "pond").getByRole("alert").getByText("-5").waitFor();
  assert.equal(await box(page, "Speed").inputValue(), "120");
});

test("layers are added, hidden, reordered and removed", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await button(page, "Add a layer").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^image/i })
    .click();
  await becomes(() => names(scene), ["image", "pond", "image-2"]);
  await button(page, "Hide image-2").click();
  await button(page, "Show image-2").waitFor();
  assert.equal((await scene.layer("image-2")).visible, false);
  await button(page, "Lower image-2").click();
  await becomes(() => names(scene), ["image", "image-2", "pond"]);
  await button(page, "Remove image-2").click();
  await button(page, "Remove").click();
  await card(page, "image-2").waitFor({ state: "detached" });
  assert.deepEqual(await names(scene), ["image", "pond"]);
});

test("actions run from their buttons, with arguments from a form", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await button(page, "Drop…").click();
  const form = page.getByRole("group", { name: "Arguments of drop" });
  await enter(box(form, "X"), "41");
  await button(form, "Drop").click();
  await eventually(async () => assert.ok((await scene.heights("pond"))[45][20] < -0.5));
  await button(page, "Calm").click();
  await becomes(async () => (await scene.heights("pond"))[45][20], 0);
});

test("every parameter of every kind has a control", async () => {
  for (const { name, params } of await rig.server.call("GET", "/v1/kinds")) {
    const scene = await rig.server.scene({ layers: [{ kind: name }] });
    const page = await rig.open(scene.studio);
    const labels = card(page, name).locator(".body > .form > .row:has(input, select, button) > .label > span");
    const keys = Object.keys({ ...params.properties, ...params.oneOf?.[0].properties });
    const shown = async () => (await labels.allTextContents()).map((text) => text.toLowerCase().replaceAll(" ", "_"));
    await becomes(async () => (await shown()).sort(), keys.filter((key) => key !== "effects").sort());
    await page.close();
  }
});

test("a mode brings its own controls, and a number may become a pair", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "water" }] });
  const page = await rig.open(scene.studio);
  await page.getByRole("combobox", { name: "Shape of frequency" }).selectOption("pair");
  await enter(box(page, "Frequency 2"), "4");
  await becomes(async () => (await scene.layer("water")).frequency, [10, 4]);
  await page.getByRole("combobox", { name: "Mode" }).selectOption("waves");
  await enter(box(page, "Grid 1"), "5");
  await becomes(async () => (await scene.layer("water")).grid, [5, 12]);
  assert.equal(await box(page, "Amplitude").inputValue(), "20");
});

test("lists and nested objects have controls too", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "terrain", grid: [32, 32] }] });
  const page = await rig.open(scene.studio);
  const parameters = page.locator(".body > .form");
  await enter(box(parameters, "Octaves"), "3");
  await becomes(async () => (await scene.layer("terrain")).noise.octaves, 3);
  await button(parameters, "Add to Live").click();
  await parameters.getByRole("combobox", { name: "Method" }).selectOption("thermal");
  await enter(box(parameters, "Talus"), "20");
  const live = async () => (await scene.layer("terrain")).live.map(({ method, talus }) => [method, talus]);
  await becomes(live, [["thermal", 20]]);
  await button(parameters, "Remove item 1").click();
  await becomes(live, []);
});

test("the keyboard alone reaches the picture and presses on it", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await picture(page);
  await eventually(async () => {
    await page.keyboard.press("Tab");
    assert.equal(await page.locator(".frame:focus").count(), 1);
  });
  for (const key of [...Array(5).fill("ArrowRight"), "Enter", "Tab", "."]) await page.keyboard.press(key);
  await eventually(async () => assert.ok((await scene.log()).includes("down 200 90")));
  await becomes(async () => (await scene.read()).status.tick, 1);
});

test("on a phone it fits the screen, takes a tap, and keeps the picture in view", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio, PHONE);
  await page.touchscreen.tap(...(await spot(page, 0.5, 0.5)));
  await becomes(() => scene.log(), ["down 160 90", "up 160 90"]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  await page.evaluate(() => scrollTo(0, 300));
  await becomes(async () => (await page.locator(".frame").boundingBox()).y, 0);
});
