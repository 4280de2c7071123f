// Editing and opening shaders in the studio.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, drag, drop, eventually, openedScene, picture, setUp } from "./harness.js";

const rig = setUp({ flags: ["compile", "driver", "frame"].flatMap((it) => [`--max-shader-${it}-seconds`, "none"]) });

const shader = (body) => `void mainImage(out vec4 color, in vec2 at) {\n  vec2 uv = at;\n  ${body}\n}`;
const [RED, BLUE] = ["1, 0, 0", "0, 0, 1"].map((colour) => shader(`color = vec4(${colour}, 1);`));
const editor = (page) => page.getByRole("textbox", { name: "GLSL code" });

test("code runs as it is typed, and a mistake is marked at its line while the old code runs on", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "shader", code: RED }] });
  const page = await rig.open(scene.studio);
  const [red, running] = [await picture(page), async () => (await scene.layer("shader")).code];
  assert.equal(await editor(page).inputValue(), RED);

  const wrong = shader("color = glow;");
  await editor(page).fill(wrong);
  await page
    .getByRole("alert")
    .getByText(/line 3.*glow.*undeclared/)
    .waitFor();
  assert.equal(await page.locator(".code .wrong").textContent(), "  color = glow;");
  await scene.call("PATCH", "/layers/shader", { alpha: true });
  await becomes(() => page.getByRole("switch", { name: "Alpha" }).isChecked(), true);
  assert.deepEqual([await editor(page).inputValue(), await running()], [wrong, RED]);

  await button(page, "Go to the mistake").click();
  assert.equal(await editor(page).evaluate((input) => input.selectionStart), wrong.indexOf("  color = glow"));
  await button(page.locator(".code"), "Revert").click();
  await becomes(() => page.locator(".code .wrong").count(), 0);
  assert.equal(await editor(page).inputValue(), RED);

  await editor(page).fill(BLUE);
  await becomes(running, BLUE);
  await eventually(async () => assert.notEqual(await picture(page), red));
});

test("the editor follows a change from elsewhere", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "shader", code: RED }] });
  const page = await rig.open(scene.studio);
  await picture(page);
  await scene.call("PATCH", "/layers/shader", { code: BLUE });
  await becomes(() => editor(page).inputValue(), BLUE);
});

test("a dropped shader becomes a scene that follows the pointer, and then a layer's code", async () => {
  const page = await rig.open(rig.server.url);
  await drop(page, "spot.frag", shader("color = vec4(distance(at, iMouse.xy) / 99.);"));
  const scene = await openedScene(page, rig.server);
  await picture(page);
  await drag(page, [0.25, 0.25], [0.75, 0.25]);
  const { size } = await scene.read();
  const quarters = async () =>
    (await scene.layer("shader")).mouse.map((along, index) => Math.round((4 * along) / size[index % 2]));
  await becomes(quarters, [3, 3, -1, -3]);

  await drop(page, "blue.glsl", BLUE);
  await page.getByRole("button", { name: /^The code of shader/ }).click();
  await becomes(() => editor(page).inputValue(), BLUE);
});

test("channels are chosen from menus, and a constant takes as many sliders as it has numbers", async () => {
  const layers = [{ kind: "ripples" }, { kind: "shader", code: RED, constants: { glow: [0.2, 0.4] } }];
  const scene = await rig.server.scene({ layers });
  const page = await rig.open(scene.studio);
  await picture(page);
  await page.getByRole("region", { name: "Layer shader" }).locator(".name").click();
  const value = (key) => async () => (await scene.layer("shader"))[key];
  const channel = (index) => page.getByRole("combobox", { name: `iChannel${index}` });
  await channel(1).selectOption({ label: "ripples.height" });
  await channel(2).selectOption({ label: "pebbles" });
  await becomes(value("inputs"), ["below", { field: "ripples.height" }, { picture: "pebbles" }]);
  await channel(2).selectOption({ label: "nothing" });
  await becomes(value("inputs"), ["below", { field: "ripples.height" }]);

  await page.getByRole("combobox", { name: "Shape of glow" }).selectOption("three");
  await page.getByRole("slider", { name: "glow 3" }).press("End");
  await becomes(value("constants"), { glow: [0.2, 0.4, 0.8] });
});
