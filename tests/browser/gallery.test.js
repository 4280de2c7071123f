// The front page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, eventually, openedScene, picture, POND, setUp } from "./harness.js";

const rig = setUp();

test("the front page shows a running scene that answers a click", async () => {
  await rig.server.scene({ script: POND, running: true });
  const page = await rig.open(rig.server.url);
  const calm = await picture(page);
  await click(page, 0.5, 0.5);
  await eventually(async () => assert.notEqual(await picture(page), calm));
});

test("a preset has a picture, and opens as a scene that is temporary until it is kept", async () => {
  const page = await rig.open(rig.server.url);
  const presets = page.getByRole("region", { name: "Presets" }).getByRole("button");
  await becomes(() => presets.count(), (await rig.server.call("GET", "/v1/presets")).length);
  await becomes(
    () =>
      presets
        .locator("img")
        .first()
        .evaluate((image) => image.naturalWidth),
    480,
  );
  await presets.filter({ has: page.getByText("Pond", { exact: true }) }).click();
  const scene = await openedScene(page, rig.server);
  assert.equal((await scene.read()).ttl, 600);
  await button(page, "Keep").click();
  await button(page, "Keep").waitFor({ state: "hidden" });
  assert.equal((await scene.read()).ttl, null);
});

test("the running scenes follow the server, and one is deleted only once that is confirmed", async () => {
  const page = await rig.open(rig.server.url);
  const scene = await rig.server.scene({ id: "lobby" });
  await page.getByRole("link", { name: "lobby 320 × 180 · paused" }).waitFor();
  await button(page, "Delete lobby").click();
  await button(page, "Cancel").click();
  await scene.read();
  await button(page, "Delete lobby").click();
  await button(page, "Delete").click();
  await button(page, "Delete lobby").waitFor({ state: "detached" });
  assert.deepEqual(await rig.server.call("GET", "/v1/scenes"), []);
});

test("a scene that is gone says so, and leads back", async () => {
  const page = await rig.open(`${rig.server.url}/?scene=nowhere`);
  assert.match(await page.getByRole("alert").textContent(), /nowhere/);
  await page.getByRole("link", { name: "Back to the gallery" }).click();
  await page.getByRole("region", { name: "Presets" }).waitFor();
});
