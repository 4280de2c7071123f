// A server and a Chromium for each test file, and the gestures and checks that the tests share.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, afterEach, before } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";
import { Server } from "./server.js";

/** Only a failing test waits this long. */
export const PATIENCE_MS = 60_000;

/** A name for loopback that the browser takes for another machine, and so for an insecure origin. */
export const AFAR = "afar.test";

export const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true };

/** Water that a press disturbs, and that logs what it is sent. */
export const POND = `scene.add("image", { source = "pebbles" })
local pond = scene.add("ripples", { name = "pond" })
scene.on("pointer", function(p)
  if p.phase == "down" then pond:drop { x = p.x, y = p.y, radius = 16 } end
  print(string.format("%s %d %d", p.phase, math.round(p.x / 10) * 10, math.round(p.y / 10) * 10))
end)
scene.on("key", function(k) print(k.key .. (if k.down then " down" else " up")) end)
`;

/**
 * Each test starts with no scenes, and fails if a page throws, breaks its content policy or asks another host for
 * anything.
 */
export function setUp(serverOptions) {
  let browser;
  let faults = [];
  const rig = {
    server: null,
    /** Opens a page as a browser of its own would: with nothing stored. */
    async open(url, options) {
      const context = await browser.newContext({ viewport: { width: 1100, height: 720 }, ...options });
      context.setDefaultTimeout(PATIENCE_MS);
      const page = await context.newPage();
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
      page.on(
        "request",
        (sent) => /^https?:\/\/(?!127\.0\.0\.1:|afar\.test:)/.test(sent.url()) && faults.push(sent.url()),
      );
      await page.goto(url);
      return page;
    },
  };
  before(async () => {
    browser = await launch();
    rig.server = await Server.start(serverOptions);
    await rig.server.clear();
  });
  afterEach(async () => {
    const found = faults;
    await Promise.all(browser.contexts().map((context) => context.close()));
    await rig.server.clear();
    faults = [];
    assert.deepEqual(found, []);
  });
  after(() => Promise.all([browser?.close(), rig.server?.stop()]));
  return rig;
}

/** Repeats a check until its assertions hold, and gives what it returns. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(30)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until `read` gives `expected`. */
export function becomes(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

export function button(scope, name) {
  return scope.getByRole("button", { name, exact: true });
}

export function numberBox(scope, name) {
  return scope.getByRole("spinbutton", { name, exact: true });
}

/** What the picture shows, once it shows something. */
export async function picture(page) {
  return (await page.locator(".frame[data-tick] > canvas").elementHandle()).evaluate((canvas) => canvas.toDataURL());
}

/** The place on the page of a place on the picture, given from 0 to 1 both ways. */
export async function spot(page, across, down) {
  const box = await page.locator(".frame[data-tick]").boundingBox();
  return [box.x + across * box.width, box.y + down * box.height];
}

export async function click(page, across, down) {
  await page.mouse.click(...(await spot(page, across, down)));
}

export async function drag(page, from, to, options) {
  await page.mouse.move(...(await spot(page, ...from)));
  await page.mouse.down(options);
  await page.mouse.move(...(await spot(page, ...to)), { steps: 4 });
  await page.mouse.up(options);
}

/** Types into a box and leaves it, as a user would. */
export async function enter(input, text) {
  await input.fill(text);
  await input.press("Enter");
}

/** Drops a file on the page, with any more as `[name, content]`. */
export async function drop(page, name, content, ...more) {
  await page.locator(".bar").waitFor();
  const give = (files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  };
  const files = [[name, content], ...more].map(([name, content]) => [name, [...Buffer.from(content)]]);
  await page.evaluate(give, files);
}

/** Gives a function that puts fingers down, moves or lifts them, each at an `[x, y]` on the page. */
export async function fingers(page) {
  const browser = await page.context().newCDPSession(page);
  return (type, ...places) =>
    browser.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ id, x, y })) });
}

/** Holds back the page's requests to a path until they are let go. */
export async function holdBack(page, pattern) {
  let [arrive, release] = [];
  const [arrived, released] = [new Promise((done) => (arrive = done)), new Promise((done) => (release = done))];
  await page.route(pattern, async (route) => {
    arrive();
    await released;
    // The page may have given the request up.
    await route.continue().catch(() => {});
  });
  return { arrived, release };
}

/** Clicks something that saves a file, and gives the file. */
export async function download(page, trigger) {
  const [saved] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return { name: saved.suggestedFilename(), bytes: Buffer.concat(await (await saved.createReadStream()).toArray()) };
}

/** Waits for the studio to open on a scene other than `known`, and gives that scene. */
export async function openedScene(page, server, known) {
  await page.waitForURL(({ searchParams }) => searchParams.has("scene") && searchParams.get("scene") !== known?.id);
  return server.sceneNamed(new URL(page.url()).searchParams.get("scene"));
}

/** The first program on the `PATH` with one of these names. */
export function installed(...names) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return places.find(existsSync);
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? installed("chromium", "chromium-browser", "google-chrome");
  assert.ok(executablePath, "install chromium, or name it in $CHROMIUM");
  // The software renderer gives WebGL on a machine with no GPU.
  const args = ["--enable-unsafe-swiftshader", `--host-resolver-rules=MAP ${AFAR} 127.0.0.1`, "--no-proxy-server"];
  return chromium.launch({ executablePath, args });
}
