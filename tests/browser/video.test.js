// Video in the viewer, on plain HTTP from what seems to be another machine.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AFAR, becomes, click, eventually, POND, setUp } from "./harness.js";
import { Server } from "./server.js";

const flags = ["--allow-host", AFAR];
const rig = setUp({ flags });
const SMALL = { viewport: { width: 320, height: 180 } };
const DRIPPING = `${POND} scene.on_tick(function() pond:drop { x = math.random(320), y = math.random(180) } end)`;

const afar = (url) => url.replace("127.0.0.1", AFAR);
const shownAs = (page, format) => page.locator(`.frame[data-format=${format}]`).waitFor();

/** The middle of the video, to the nearest 10 of each channel. */
function colour(page) {
  return page.locator("video").evaluate((video) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(video, video.videoWidth / 2, video.videoHeight / 2, 1, 1, 0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3).map((level) => Math.round(level / 10) * 10);
  });
}

function playback(page) {
  return page.locator("video").evaluate(({ currentTime, buffered }) => ({
    played: currentTime,
    waiting: buffered.length > 0 ? buffered.end(buffered.length - 1) - currentTime : Infinity,
  }));
}

test("a still scene shows in true colours, and so does each change to it", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "image", color: "#c83c28" }] });
  const page = await rig.open(afar(scene.view), SMALL);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await becomes(() => colour(page), [200, 60, 40]);
  await scene.call("PATCH", "/layers/image", { color: "#1ea082" });
  await becomes(() => colour(page), [30, 160, 130]);
  await scene.call("PATCH", "/layers/image", { rect: [0, 0, 160, 180] });
  await shownAs(page, "png");
  assert.equal(await page.locator("video").count(), 0);
});

test("it is near live again after a stall, and takes clicks in a crop", async () => {
  const scene = await rig.server.scene({ script: DRIPPING, running: true });
  const page = await rig.open(afar(`${scene.view}?crop=160,90,160,90`), SMALL);
  await eventually(async () => assert.ok((await playback(page)).played > 0.5));
  await page.locator("video").evaluate((video) => {
    video.play = async () => {};
    video.pause();
    for (const until = performance.now() + 2000; performance.now() < until;);
    delete video.play;
  });
  const stalled = (await playback(page)).played;
  await eventually(async () => {
    const { played, waiting } = await playback(page);
    assert.ok(played > stalled + 1 && waiting < 0.25);
  });
  await click(page, 0.5, 0.45);
  await becomes(async () => (await scene.log())[0], "down 240 130");
});

test("it is JPEG on the server's own machine, unless video is asked for", async () => {
  const scene = await rig.server.scene({ script: POND });
  await shownAs(await rig.open(scene.view, SMALL), "jpeg");
  await shownAs(await rig.open(`${scene.view}?format=h264`, SMALL), "h264");
});

test("it falls back to JPEG if the server has no encoder, or the browser no decoder", async (t) => {
  const server = await Server.start({ flags: [...flags, "--video-encoder", "h264_absent"] });
  t.after(() => server.stop());
  await shownAs(await rig.open(afar((await server.scene({ script: POND })).view), SMALL), "jpeg");

  const page = await rig.open("about:blank", SMALL);
  await page.addInitScript(() => {
    MediaSource.prototype.addSourceBuffer = () => {
      throw new Error("no decoder");
    };
  });
  await page.goto(afar((await rig.server.scene({ script: POND })).view));
  await shownAs(page, "jpeg");
});
