// Editing equations in the studio.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, enter, picture, setUp } from "./harness.js";

const rig = setUp();

const box = (page, name) => page.getByRole("textbox", { name, exact: true });

async function open(fields, constants = {}) {
  const layer = { kind: "equations", grid: [32, 18], dt: 1, method: "euler", fields, constants };
  const scene = await rig.server.scene({ layers: [layer] });
  const page = await rig.open(scene.studio);
  await picture(page);
  const value = async (field) =>
    (await scene.call("POST", `/layers/equations/fields/${field}/sample`, { cells: [[16, 9]] })).values[0];
  return { scene, page, value, layer: () => scene.layer("equations") };
}

test("a mistake is marked at its column, stays as it was typed, and the old formula runs on", async () => {
  const { scene, page, value, layer } = await open({ u: { rate: "2" } });
  await enter(box(page, "Rate"), "1 + laplase(u)");
  await page
    .getByRole("alert")
    .getByText(/^there is no function laplase; did you mean laplace/)
    .waitFor();
  assert.equal(await page.locator(".formula mark").textContent(), "laplase");
  await scene.call("PATCH", "/layers/equations", { steps: 3 });
  await becomes(() => page.getByRole("spinbutton", { name: "Steps" }).inputValue(), "3");
  await scene.call("POST", "/step", { ticks: 1 });
  assert.deepEqual([await box(page, "Rate").inputValue(), await value("u")], ["1 + laplase(u)", 6]);

  await box(page, "Rate").press("Escape");
  await becomes(() => box(page, "Rate").getAttribute("aria-invalid"), null);
  assert.equal(await box(page, "Rate").inputValue(), "2");
  await enter(box(page, "Rate"), "1 + laplace(u)");
  await becomes(async () => (await layer()).fields.u.rate, "1 + laplace(u)");
  assert.equal(await page.locator(".formula mark").count(), 0);
});

test("constants are sliders, and they and the fields come and go by name", async () => {
  const { page, layer } = await open({ u: { rate: "feed" } }, { feed: 0.037 });
  await page.getByRole("slider", { name: "feed" }).press("End");
  await becomes(async () => (await layer()).constants, { feed: 0.08 });
  await enter(box(page, "New name in constants"), "k");
  await enter(page.getByRole("spinbutton", { name: "k", exact: true }), "-5");
  await becomes(async () => (await layer()).constants, { feed: 0.08, k: -5 });
  await becomes(() => page.getByRole("slider", { name: "k", exact: true }).inputValue(), "-5");
  await button(page, "Remove feed").click();
  await page
    .getByRole("alert")
    .getByText(/there is no name feed/)
    .waitFor();

  await enter(box(page, "New name in fields"), "v");
  await button(page, "Remove v").waitFor();
  await button(page, "Remove u").click();
  await becomes(async () => Object.keys((await layer()).fields), ["v"]);
});

test("the brush, the probes and fill work on the field that is chosen", async () => {
  const { page, value } = await open({ a: {}, b: {} });
  const dock = page.getByRole("region", { name: "Tool" });
  await page.getByRole("toolbar").getByRole("button", { name: "Brush" }).click();
  await dock.getByRole("combobox", { name: "Field" }).selectOption("b");
  await click(page, 16.5 / 32, 9.5 / 18);
  await becomes(async () => [await value("a"), await value("b")], [0, 1]);

  await button(page, "Fill…").click();
  await enter(box(page, "Value"), "x + 6 * b");
  await button(page, "Fill").click();
  await becomes(() => value("a"), 22);

  await button(page, "Probes").click();
  await click(page, 16.5 / 32, 9.5 / 18);
  await becomes(() => page.locator(".reading").textContent(), "22");
  await dock.getByRole("combobox", { name: "Field" }).selectOption("b");
  await becomes(() => page.locator(".reading").textContent(), "1");
});

test("a layer that has blown up says so until it is reset", async () => {
  const { scene, page } = await open({ heat: { start: "1", rate: "heat^2" } });
  await scene.call("POST", "/step", { ticks: 60 });
  const alert = page.getByRole("alert").getByText(/heat.*has stopped/);
  await alert.waitFor();
  await button(page, "Reset").click();
  await alert.waitFor({ state: "detached" });
});
