// Placing, changing and removing sprites in the studio.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, enter, numberBox, picture, setUp } from "./harness.js";

const rig = setUp();

test("a click places a sprite, which its id then changes and removes", async () => {
  const scene = await rig.server.scene({ size: [400, 200], layers: [{ kind: "ripples" }, { kind: "sprites" }] });
  const page = await rig.open(scene.studio);
  await picture(page);
  const act = (name, args) => scene.call("POST", `/layers/sprites/actions/${name}`, args);
  const count = async () => (await scene.layer("sprites")).status.sprites;
  await enter(numberBox(page.getByRole("region", { name: "Tool" }), "Angle"), "45");
  await click(page, 0.25, 0.5);
  await page.getByText("Added, with id 1.").waitFor();
  const { x, angle } = await act("get_sprite", { id: 1 });
  assert.deepEqual([Math.round(x / 10), angle], [10, 45]);

  const card = page.getByRole("region", { name: "Layer sprites" });
  await card.locator(".name").click();
  for (const [label, action] of [
    ["Set sprite", "set_sprite"],
    ["Remove sprite", "remove_sprite"],
  ]) {
    await button(card, `${label}…`).click();
    const form = card.getByRole("group", { name: `Arguments of ${action}` });
    await enter(numberBox(form, "Id"), "1");
    if (action === "set_sprite") await enter(numberBox(form, "Angle"), "90");
    await button(form, label).click();
    if (action === "set_sprite") await becomes(async () => (await act("get_sprite", { id: 1 })).angle, 90);
  }
  await becomes(count, 0);
  await page.getByRole("button", { name: /^Undo remove sprite/i }).click();
  await becomes(count, 1);
});
