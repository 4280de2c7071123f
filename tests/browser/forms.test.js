// Controls take what was meant, show what the server has, and say why they wait or fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, download, enter, numberBox, picture, POND, setUp } from "./harness.js";

const rig = setUp();

async function open(layer) {
  const scene = await rig.server.scene({ layers: [layer] });
  const page = await rig.open(scene.studio);
  await picture(page);
  return { scene, page, value: async (key) => (await scene.layer(layer.kind))[key] };
}

test("a decimal comma is read, and a typo is refused until it is mended", async () => {
  const { scene, page, value } = await open({ kind: "ripples" });
  const damping = numberBox(page, "Damping");
  await enter(damping, "0,05");
  await becomes(() => value("damping"), 0.05);
  for (const [typed, words] of Object.entries({ "200-": "is not a number", "1,500": "1500 or 1.500" })) {
    await enter(damping, typed);
    await page.getByRole("alert").getByText(words).waitFor();
    assert.deepEqual([await value("damping"), await damping.inputValue()], [0.05, "0.05"]);
  }
  await scene.call("PATCH", "/layers/ripples", { damping: 2 });
  await page.getByRole("alert").waitFor({ state: "detached" });
  await damping.press("ArrowUp");
  await becomes(async () => (await value("damping")) > 2, true);
});

test("numbers that belong together are sent together, and never half", async () => {
  const { scene, page, value } = await open({ kind: "image" });
  await enter(numberBox(page, "Rect 1"), "5");
  await page.getByRole("alert").getByText("Fill in all 4 boxes").waitFor();
  assert.deepEqual([await value("rect"), await numberBox(page, "Rect 1").inputValue()], [null, ""]);
  await page.getByRole("tab", { name: "Scene" }).click();
  await numberBox(page, "Size 1").selectText();
  for (const key of [..."1074", "Tab", ..."1080", "Enter"]) await page.keyboard.press(key);
  await becomes(async () => (await scene.read()).size, [1074, 1080]);
});

test("a picked colour keeps its alpha, unless that is none", async () => {
  const { page, value } = await open({ kind: "image", tint: "#ffffff80" });
  await page.getByLabel("Pick tint").fill("#102030");
  await page.getByLabel("Pick color").fill("#405060");
  await becomes(() => Promise.all(["tint", "color"].map(value)), ["#10203080", "#405060"]);
});

test("a switch that follows other values reads auto", async () => {
  const { page, value } = await open({ kind: "weather" });
  const settled = page.getByRole("combobox", { name: "Show settled" });
  assert.equal(await settled.locator(":checked").textContent(), "auto");
  for (const [label, stored] of Object.entries({ off: false, on: true, auto: null })) {
    await settled.selectOption({ label });
    await becomes(() => value("show_settled"), stored);
  }
});

test("a value for both axes, or for each, has sliders", async () => {
  const { page, value } = await open({ kind: "water", frequency: [16, 11] });
  await page.getByRole("slider", { name: "Speed", exact: true }).press("End");
  await page.getByRole("slider", { name: "Frequency 2" }).press("End");
  await becomes(() => Promise.all(["speed", "frequency"].map(value)), [10, [16, 60]]);
});

test("a live erosion starts gently", async () => {
  const { page, value } = await open({ kind: "terrain", grid: [32, 32] });
  await button(page, "Add to Live").click();
  await becomes(async () => (await value("live"))[0]?.strength, 0.02);
});

test("an action's refusal stands beside it, with no flag or backtick, until it is mended", async () => {
  const { page } = await open({ kind: "terrain", grid: [32, 32] });
  await button(page, "Erode…").click();
  const form = page.getByRole("group", { name: "Arguments of erode" });
  const problem = page.locator(".actions").getByRole("alert");
  await enter(numberBox(form, "Iterations"), "999999999");
  await button(form, "Erode").click();
  assert.match(await problem.textContent(), /^(?!.*(`|--)).*iterations/);
  await enter(numberBox(form, "Iterations"), "1");
  await button(form, "Erode").click();
  await problem.waitFor({ state: "detached" });
});

test("however many changes wait for long work, they say why, Cancel works, and each is then made once", async () => {
  const { scene, page, value } = await open({ kind: "terrain", grid: [256, 256] });
  await button(page, "Erode…").click();
  const form = page.getByRole("group", { name: "Arguments of erode" });
  await form.getByRole("combobox", { name: "Method" }).selectOption("hydraulic");
  await enter(numberBox(form, "Iterations"), "100000");
  await button(form, "Erode").click({ clickCount: 3 });
  await page.getByText("Changes and downloads wait for it.").waitFor();
  const changes = { thaw: 1, exaggeration: 2, detail: 30, sea_level: 4, cell_size: 5, drop_depth: 6 };
  for (const [key, wanted] of Object.entries(changes)) {
    await enter(page.getByRole("spinbutton", { name: key.replace("_", " ") }), String(wanted));
  }
  assert.equal(await page.locator(".row[aria-busy]").count(), 6);
  await button(page, "Download").click();
  const sheet = page.getByRole("dialog");
  const saved = download(page, button(sheet, "Snapshot"));
  await sheet.locator("button[aria-busy]").waitFor();
  await button(sheet, "Cancel").click();
  assert.equal((await saved).name, `${scene.id}.zip`);
  await becomes(() => Promise.all(Object.keys(changes).map(value)), Object.values(changes));
  await becomes(async () => (await scene.read()).status.progress, null);
});

test("the pages fit small screens, and a phone held sideways gets a large picture", async () => {
  const scene = await rig.server.scene({ script: POND, ttl: 600 });
  for (const [width, height, leastPicture] of [
    [320, 640, 320],
    [780, 360, 440],
    [1366, 650, 600],
  ]) {
    const page = await rig.open(scene.studio, { viewport: { width, height }, hasTouch: width < 1000 });
    await picture(page);
    assert.ok((await page.locator(".frame").boundingBox()).width >= leastPicture, `${width} wide`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await page.goto(rig.server.url);
    await page.getByRole("region", { name: "Presets" }).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await page.close();
  }
});
