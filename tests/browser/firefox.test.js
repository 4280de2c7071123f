// The main flows again, in Firefox. Playwright drives only its own build of that, so this uses Puppeteer.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import puppeteer from "puppeteer-core";
import { becomes, eventually, installed, PATIENCE_MS, POND } from "./harness.js";
import { Server } from "./server.js";

let [browser, server, page, faults] = [];

before(async () => {
  const executablePath = process.env.FIREFOX ?? installed("firefox-esr", "firefox");
  assert.ok(executablePath, "install firefox, or name it in $FIREFOX");
  const extraPrefsFirefox = { "network.proxy.type": 0 };
  browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 3 * PATIENCE_MS });
  server = await Server.start();
  await server.clear();
});
afterEach(async () => {
  await page.close();
  await server.clear();
  assert.deepEqual(faults, []);
});
after(() => Promise.all([browser?.close(), server?.stop()]));

async function open(url) {
  [page, faults] = [await browser.newPage(), []];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width: 1100, height: 720 });
  await page.goto(url);
}

/** Clicks the button with this text or label, once it takes clicks. */
function press(name) {
  const named = `normalize-space(.)="${name}" or @aria-label="${name}" or span="${name}" or strong="${name}"`;
  return page.locator(`::-p-xpath(//button[(${named}) and not(@aria-busy)])`).click();
}

async function type(label, text) {
  const box = await page.waitForSelector(`[aria-label="${label}"]:not([type=range])`, { visible: true });
  await box.evaluate((input) => (input.focus(), input.select()));
  await page.keyboard.type(text);
}

async function drag(...places) {
  const box = await (await page.waitForSelector(".frame[data-tick]", { visible: true })).boundingBox();
  for (const [index, [across, down]] of places.entries()) {
    await page.mouse.move(Math.round(box.x + across * box.width), Math.round(box.y + down * box.height));
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

test("from the gallery to a kept pond over a photo, with a painted mask", async () => {
  await open(server.url);
  await page.waitForSelector(".hero .frame[data-tick]", { visible: true });
  await press("Pond");
  await eventually(() => assert.match(page.url(), /scene=/));
  const scene = server.sceneNamed(new URL(page.url()).searchParams.get("scene"));
  await page.waitForSelector(".studio .frame[data-tick]");
  await press("Pause");
  await page.waitForSelector('[aria-label="Play"]');
  const give = (bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "lake.jpg"));
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
  };
  await page.evaluate(give, [...(await server.picture("jpg"))]);
  await becomes(async () => (await scene.layer("image")).source, "lake.jpg");
  await press("Mask");
  await page.waitForSelector(".mask[data-ready]");
  await drag([0.2, 0.75], [0.8, 0.75]);
  const column = async () => (await scene.call("GET", "/layers/pond/fields/mask.json")).map((row) => row[160]);
  await becomes(async () => (await column()).filter((_, row) => row === 45 || row === 135), [0, 1]);
  await press("Keep");
  await becomes(async () => (await scene.read()).ttl, null);
});

test("numbers are typed, a script is run, and that is undone", async () => {
  const scene = await server.scene({ script: POND });
  await open(scene.studio);
  await type("Damping", "0,05\n");
  await becomes(async () => (await scene.layer("pond")).damping, 0.05);
  await press("Scene");
  await type("Size 1", "200");
  for (const key of ["Tab", ..."100", "Enter"]) await page.keyboard.press(key);
  await becomes(async () => (await scene.read()).size, [200, 100]);
  await press("Script");
  await type("Lua script", "print(1)");
  await press("Run");
  await becomes(async () => (await scene.read()).layers, []);
  await press("Undo running the script");
  await becomes(async () => (await scene.read()).script, POND);
});

test("a wall is drawn in a tank", async () => {
  const scene = await server.scene({ size: [320, 160], layers: [{ kind: "mesh", grid: [20, 10], view: "map" }] });
  await open(scene.studio);
  await page.waitForSelector(".drawing[data-ready]");
  await page.select('[aria-label="Effect to place"]', "stationary");
  await drag([0.225, 0.25], [0.4, 0.5], [0.625, 0.75]);
  await becomes(async () => (await scene.layer("mesh")).effects.map(({ at }) => at), [{ line: [4, 2, 12, 7] }]);
});

test("the bare picture shows the scene, follows it, and passes on a drag and a key", async () => {
  const scene = await server.scene({ script: POND });
  await open(`${scene.view}?fit=contain`);
  await drag([0.25, 0.5], [0.75, 0.5]);
  await page.keyboard.press("r");
  await becomes(() => scene.log(), ["down 80 90", "move 240 90", "up 240 90", "r down", "r up"]);
  await scene.call("PATCH", "/layers/image", { source: null, color: "red" });
  const corner = () => page.$eval("canvas", (canvas) => [...canvas.getContext("2d").getImageData(310, 5, 1, 1).data]);
  await becomes(async () => (await corner()).map((level) => level > 128), [true, false, false, true]);
});
