// The front page.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { becomes, button, click, eventually, holdBack, openedScene, POND, setUp } from "./harness.js";
import { Server } from "./server.js";

const rig = setUp();

test("the front page plays with a scene of its own, which it makes again and does not list", async () => {
  const kept = await rig.server.scene({ script: POND, running: true });
  const page = await rig.open(rig.server.url);
  const own = rig.server.sceneNamed("front-page");
  await page.getByText("Touch the picture").waitFor();
  await own.call("PUT", "/script", POND);
  await click(page, 0.5, 0.5);
  await eventually(async () => assert.match((await own.log()).join(), /down/));
  assert.deepEqual(await kept.log(), []);
  assert.equal(await page.getByRole("region", { name: "Running" }).getByRole("link").count(), 1);
  await own.call("DELETE", "");
  await eventually(async () => assert.ok((await own.read()).status.viewers > 0));
});

test("it invites no touch on a server that has no room", async (t) => {
  const server = await Server.start({ flags: ["--max-scenes", "1"] });
  t.after(() => server.stop());
  const page = await rig.open("about:blank");
  await Promise.all([page.waitForResponse((answer) => answer.status() === 503), page.goto(server.url)]);
  await page.locator(".hero img[src]").waitFor();
  assert.equal(await page.getByText("Touch the picture").count(), 0);
});

test("presets are grouped by purpose, and one that the page does not know is there too", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tarn-"));
  mkdirSync(join(folder, "scenes"));
  writeFileSync(join(folder, "scenes/mine.lua"), '-- My own.\nscene.add("image")');
  const server = await Server.start({ flags: ["--scripts-dir", folder] });
  t.after(() => server.stop().then(() => rmSync(folder, { recursive: true })));
  const page = await rig.open(server.url);
  for (const [group, preset] of Object.entries({ "Wave lessons": "Lens", Landscapes: "Mesas", More: "Mine" })) {
    await page.getByRole("region", { name: group }).getByText(preset, { exact: true }).waitFor();
  }
  assert.equal(await page.locator("button.card").count(), (await server.call("GET", "/v1/presets")).length);
});

test("a double click makes one scene", async () => {
  const page = await rig.open(rig.server.url);
  const { release } = await holdBack(page, "**/v1/scenes?id=scene-*");
  await button(page, "New scene").dblclick();
  release();
  const { id } = await openedScene(page, rig.server);
  assert.deepEqual(await rig.server.ids(), [id]);
});

test("a preset has a picture, and opens as a scene that is temporary until it is kept", async () => {
  const page = await rig.open(rig.server.url);
  const presets = page.getByRole("region", { name: "Presets" }).getByRole("listitem");
  await presets.first().scrollIntoViewIfNeeded();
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
  await page.getByText("Temporary: deleted 10 min after everyone has left").waitFor();
  await button(page, "Keep").click();
  await page.getByText("Not saved: gone when the server stops").waitFor();
  await button(page, "Keep").waitFor({ state: "hidden" });
  assert.equal((await scene.read()).ttl, null);
});

test("the running scenes follow the server, and one is deleted only once that is confirmed", async () => {
  const page = await rig.open(rig.server.url);
  const scene = await rig.server.scene({ id: "lobby" });
  await page.getByRole("link", { name: "lobby 320 × 180 · paused · not saved" }).waitFor();
  await button(page, "Delete lobby").click();
  await button(page, "Cancel").click();
  await scene.read();
  await button(page, "Delete lobby").click();
  await button(page, "Delete").click();
  await button(page, "Delete lobby").waitFor({ state: "detached" });
  assert.deepEqual(await rig.server.ids(), []);
});

test("a scene that is gone says so, and leads back", async () => {
  const page = await rig.open(`${rig.server.url}/?scene=nowhere`);
  assert.match(await page.getByRole("alert").textContent(), /nowhere/);
  await page.getByRole("link", { name: "Back to the gallery" }).click();
  await page.getByRole("region", { name: "Presets" }).waitFor();
});
