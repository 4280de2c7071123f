// Uploaded pictures: their names, their progress, and their list.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, drop, holdBack, POND, setUp } from "./harness.js";

const rig = setUp();

const plain = (color) => rig.server.picture("jpg", [{ kind: "image", color }]);

async function open(document = { script: POND }) {
  const scene = await rig.server.scene(document);
  return { scene, page: await rig.open(scene.studio), source: async () => (await scene.layer("image")).source };
}

test("a photo is known by its content, and hides no built-in picture", async () => {
  const { page, source } = await open();
  for (const [name, stored] of Object.entries({ "tiles.jpg": "tiles.jpg", tiles: "tiles.image", "a.jfif": "a.jfif" })) {
    await drop(page, name, await plain("red"));
    await becomes(source, stored);
  }
});

test("two people who upload the same name at once each get their own", async () => {
  const [{ page, source }, mine, theirs] = [await open(), await plain("red"), await plain("blue")];
  const { arrived, release } = await holdBack(page, "**/v1/assets/image.jpg");
  await drop(page, "image.jpg", mine);
  await arrived;
  await rig.server.call("PUT", "/v1/assets/image.jpg", theirs);
  release();
  await becomes(source, "image-2.jpg");
  assert.deepEqual(await rig.server.call("GET", "/v1/assets/image.jpg"), theirs);
});

test("a slow upload is on show, holds the page, and loses to a later drop", async () => {
  const { page, source } = await open();
  const { release } = await holdBack(page, "**/v1/assets/slow.jpg");
  await drop(page, "slow.jpg", await plain("red"));
  await page.getByRole("progressbar", { name: "Upload of slow.jpg" }).waitFor();
  const mayLeave = () => page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  assert.equal(await mayLeave(), false);
  await drop(page, "quick.jpg", await plain("blue"));
  release();
  await page.getByText("quick.jpg is now the picture").waitFor();
  assert.deepEqual([await source(), await mayLeave()], ["quick.jpg", true]);
  await button(page, "Undo opening quick.jpg").click();
  await becomes(source, "slow.jpg");
});

test("an upload can be cancelled", async () => {
  const { page, source } = await open();
  await holdBack(page, "**/v1/assets/slow.jpg");
  await drop(page, "slow.jpg", await plain("red"));
  await button(page, "Cancel the upload of slow.jpg").click();
  await page.getByText("The upload was cancelled.").waitFor();
  assert.deepEqual([await source(), await rig.server.assets()], ["pebbles", []]);
});

test("of several photos one is opened and all are listed, where those not in use can be removed", async () => {
  const [{ scene, page, source }, file] = [await open(), await plain("red")];
  await drop(page, "a.jpg", file, ["b.jpg", file], ["c.jpg", file]);
  await page.getByRole("button", { name: "b.jpg" }).click();
  await becomes(source, "b.jpg");
  await page.getByRole("tab", { name: "Scene" }).click();
  await button(page, "Uploads").click();
  for (const name of ["a.jpg", "b.jpg"]) {
    await button(page, `Remove ${name}`).click();
    await button(page, "Remove").click();
  }
  await page.getByRole("alert").getByText(scene.id).waitFor();
  await button(page, "Remove a.jpg").waitFor({ state: "detached" });
  assert.deepEqual(await rig.server.assets(), ["b.jpg", "c.jpg"]);
});

test("a photo that another layer hides says so, and can be put on top", async () => {
  const { scene, page } = await open({ running: true, layers: [{ kind: "terrain", grid: [32, 18] }] });
  await drop(page, "lake.jpg", await plain("red"));
  await button(page, "Put it on top").click();
  await becomes(async () => (await scene.read()).layers.map(({ name }) => name), ["terrain", "image"]);
  assert.equal((await scene.read()).running, true);
});
