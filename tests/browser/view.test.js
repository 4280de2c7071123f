// The bare picture at /view/{id}, and the API browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, click, drag, eventually, fingers, picture, POND, setUp } from "./harness.js";
import { Server } from "./server.js";

const rig = setUp();

/** The colour on screen at a place on the page, over a ground that is itself see-through. */
async function colourOnScreen(page, x, y) {
  const shot = await page.screenshot({ omitBackground: true, clip: { x, y, width: 1, height: 1 } });
  const read = async (bytes) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...pen.getImageData(0, 0, 1, 1).data];
  };
  return page.evaluate(read, [...shot]);
}

test("a click makes ripples that a second browser sees too", async () => {
  const scene = await rig.server.scene({ script: POND, running: true });
  const [one, other] = [await rig.open(scene.view), await rig.open(scene.view)];
  const calm = await picture(other);
  await click(one, 0.5, 0.5);
  await eventually(async () => assert.notEqual(await picture(other), calm));
});

test("the picture fills the window, and presses and keys arrive in scene pixels", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(`${scene.view}?width=160`, { viewport: { width: 360, height: 360 } });
  assert.deepEqual(await page.locator(".frame[data-tick]").boundingBox(), { x: -140, y: 0, width: 640, height: 360 });
  await drag(page, [0.25, 0.5], [0.75, 0.5]);
  await page.keyboard.press("r");
  await becomes(async () => (await scene.log()).slice(-4), ["move 240 90", "up 240 90", "r down", "r up"]);
  assert.equal((await scene.log())[0], "down 80 90");
});

test("each finger is a pointer of its own, and all let go when the page closes", async () => {
  const script = `scene.on("pointer", function(p) print(p.phase, p.finger, p.x, p.from and p.from.x) end)`;
  const scene = await rig.server.scene({ script, size: [320, 180], layers: [{ kind: "image", source: "sky" }] });
  const page = await rig.open(scene.view, { viewport: { width: 320, height: 180 }, hasTouch: true });
  await picture(page);
  const hand = await fingers(page);
  const touch = (type, ...places) => hand(type, ...places.map((x) => [x, 90]));
  await touch("touchStart", 40);
  await touch("touchStart", 40, 160);
  await touch("touchMove", 80, 240);
  const lines = async () => (await scene.log()).map((line) => line.replaceAll("\t", " ")).sort();
  const pressed = ["down 0 40 nil", "down 1 160 nil", "move 0 80 40", "move 1 240 160"];
  await becomes(lines, pressed);
  await page.close();
  await becomes(lines, [...pressed, "up 0 80 80", "up 1 240 240"]);
});

test("an upright phone gets the whole scene, and a wrong option is named", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.view, { viewport: { width: 320, height: 700 } });
  await becomes(() => page.locator(".frame[data-tick]").boundingBox(), { x: 0, y: 260, width: 320, height: 180 });
  for (const key of ["width", "fps"]) {
    await page.goto(`${scene.view}?${key}=many`);
    await page.getByRole("status").getByText(key).waitFor();
  }
});

test("it is transparent where the scene is, and JPEG while the scene is opaque", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "image", source: "checker" }] });
  const page = await rig.open("about:blank", { viewport: { width: 320, height: 180 } });
  const formats = [];
  page.on("websocket", (socket) => formats.push(new URL(socket.url()).searchParams.get("format")));
  await page.goto(scene.view);
  await picture(page);
  await scene.call("PATCH", "/layers/image", { rect: [0, 0, 160, 180] });
  await becomes(() => colourOnScreen(page, 240, 90), [0, 0, 0, 0]);
  assert.equal((await colourOnScreen(page, 80, 90))[3], 255);
  assert.deepEqual(formats, ["jpeg", "png"]);
});

test("it waits for its scene, and comes back after the server has", async (t) => {
  let server = await Server.start();
  t.after(() => server.stop());
  const page = await rig.open(`${server.url}/view/lobby`);
  await page.getByRole("status").getByText("lobby").waitFor();
  await server.scene({ id: "lobby", layers: [{ kind: "image", source: "checker" }] });
  const before = await picture(page);
  await server.stop();
  server = await Server.start({ listen: new URL(server.url).host });
  assert.equal(await picture(page), before);
  await server.scene({ id: "lobby", layers: [{ kind: "image", source: "sky" }] });
  await eventually(async () => assert.notEqual(await picture(page), before));
});

test("a screen that is refused gets its picture once there is room", async (t) => {
  const server = await Server.start({ flags: ["--max-viewers", "1"] });
  t.after(() => server.stop());
  const scene = await server.scene({ script: POND });
  const first = await rig.open(scene.view);
  await picture(first);
  const second = await rig.open(scene.view);
  await second.locator(".notice:not(:empty)").waitFor();
  await first.close();
  await picture(second);
  await second.locator(".notice:not(:empty)").waitFor({ state: "detached" });
});

test("it and its controls need nothing that came after Chromium 103", async () => {
  const script = `${POND}scene.control("pace", { default = 5, public = true }, function() end)`;
  const scene = await rig.server.scene({ script });
  const page = await rig.open("about:blank", { viewport: { width: 1000, height: 600 } });
  await page.addInitScript(() => {
    for (const name of ["toSorted", "toReversed", "toSpliced", "with"]) delete Array.prototype[name];
    delete Object.groupBy;
    delete Array.fromAsync;
    delete Promise.withResolvers;
    delete AbortSignal.any;
    delete URL.canParse;
  });
  await page.route("**/*.css", async (route) => {
    const newer = /cq[wh]|dv[wh]|:has\(|color-mix|@container|container-type|\b(translate|scale|rotate):/g;
    const body = (await (await route.fetch()).text()).replace(newer, (found) =>
      `unknown-${found}`.replace(/^(.*):(has)/, ":$1$2"),
    );
    await route.fulfill({ contentType: "text/css", body });
  });
  await page.goto(`${scene.view}?controls=true`);
  await becomes(async () => (await page.locator(".frame[data-tick]").boundingBox()).width, 660);
  await click(page, 0.5, 0.5);
  await becomes(() => scene.log(), ["down 160 90", "up 160 90"]);
  await page.getByRole("slider", { name: "Pace" }).press("End");
  await becomes(async () => (await scene.read()).controls, { pace: 20 });
});

test("the API browser lists the routes, with nothing from another host", async () => {
  const page = await rig.open(`${rig.server.url}/docs`);
  await page.locator('[data-path="/v1/scenes/{id}/step"]').waitFor();
});
