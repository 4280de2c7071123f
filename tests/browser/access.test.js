// The viewer on a server that has tokens.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, enter, picture, POND, setUp } from "./harness.js";
import { Server } from "./server.js";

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

test("a link for viewers shows the scene and takes a click, and nothing shared holds the owner's token", async () => {
  const scene = await rig.server.scene({ script: POND });
  const owner = await rig.open(`${scene.studio}&token=${OWNER}`);
  await button(owner, "Share").click();
  assert.equal(owner.url(), scene.studio);
  const shared = await owner.locator("dialog input").evaluateAll((inputs) => inputs.map(({ value }) => value));
  assert.doesNotMatch(shared.join(), new RegExp(OWNER));
  const link = await owner.getByRole("textbox", { name: "Link for viewers" }).inputValue();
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
  await docs.locator('[data-path="/v1/presets"]').click();
  await button(docs, "Try it out").click();
  await button(docs, "Execute").click();
  await docs.locator(".live-responses-table .response").getByText("200", { exact: true }).waitFor();
  assert.doesNotMatch(await docs.locator(".curl-command").textContent(), new RegExp(OWNER));
});

test("signing out forgets a remembered token", async () => {
  const page = await rig.open(rig.server.url);
  await page.getByLabel("Remember on this device").check();
  await enter(page.getByLabel("Token"), OWNER);
  await button(page, "Sign out").click();
  await page.getByLabel("Token").waitFor();
  assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length), 0);
});

test("when the token has changed the studio asks again, and keeps what was typed", async (t) => {
  let server = await Server.start({ token: "old" });
  t.after(() => server.stop());
  const page = await rig.open(`${(await server.scene({ id: "lobby", script: POND })).studio}&token=old`);
  await page.getByRole("tab", { name: "Script" }).click();
  await page.getByRole("textbox", { name: "Lua script" }).fill("print(1)");
  await server.stop();
  server = await Server.start({ token: "new", listen: new URL(server.url).host });
  const scene = await server.scene({ id: "lobby", script: POND });
  await enter(page.getByLabel("Token"), "new");
  await button(page, "Run").click();
  await becomes(async () => (await scene.read()).script, "print(1)");
});
