// The viewer on a server that has tokens.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, enter, picture, POND, setUp } from "./harness.js";

const [OWNER, GUEST] = ["owner-secret", "guest-secret"];
const rig = setUp({ token: OWNER, flags: ["--view-token", GUEST] });

test("the studio asks until it gets the owner's token, and holds it over a reload", async () => {
  const scene = await rig.server.scene({ script: POND });
  const page = await rig.open(scene.studio);
  await enter(page.getByLabel("Token"), "wrong");
  await page.getByText("That token was not accepted.").waitFor();
  await enter(page.getByLabel("Token"), GUEST);
  await page.getByRole("alert").getByText("view token").waitFor();
  await enter(page.getByLabel("Token"), OWNER);
  await picture(page);
  await page.reload();
  await picture(page);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("a watch-only link shows the scene and takes a click, and nothing shared holds the owner's token", async () => {
  const scene = await rig.server.scene({ script: POND });
  const owner = await rig.open(`${scene.studio}&token=${OWNER}`);
  await button(owner, "Share").click();
  assert.equal(owner.url(), scene.studio);
  const shared = await owner.locator("dialog input").evaluateAll((inputs) => inputs.map(({ value }) => value));
  assert.doesNotMatch(shared.join(), new RegExp(OWNER));
  const link = await owner.getByRole("textbox", { name: "Watch-only link" }).inputValue();
  assert.equal(link, `${scene.view}?token=${GUEST}`);

  const guest = await rig.open(`${link}&width=160`);
  await picture(guest);
  await guest.keyboard.press("r");
  await click(guest, 0.5, 0.5);
  await becomes(() => scene.log(), ["down 160 90", "up 160 90"]);
});

test("the bare picture and the API browser ask for a token too", async () => {
  const scene = await rig.server.scene({ script: POND });
  const view = await rig.open(scene.view);
  await enter(view.getByLabel("Token"), GUEST);
  await picture(view);
  const docs = await rig.open(`${rig.server.url}/docs`);
  await enter(docs.getByLabel("Token"), OWNER);
  await docs.locator('[data-path="/v1/scenes/{id}/step"]').waitFor();
});
