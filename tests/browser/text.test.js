// Typing into a text layer, and choosing its font.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { becomes, button, picture, setUp } from "./harness.js";

const rig = setUp();

/** A font from the crate that the server was built with. */
function serifFont() {
  const sources = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src");
  const within = "dejavu-2.37.0/assets/dejavu-fonts-ttf-2.37/ttf/DejaVuSerif.ttf";
  const paths = readdirSync(sources).map((registry) => join(sources, registry, within));
  return paths.find(existsSync) ?? assert.fail(`no ${within} in ${sources}; run cargo fetch`);
}

test("the scene follows several lines as they are typed, and a refused text stays in its box", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "text" }] });
  const page = await rig.open(scene.studio);
  await picture(page);
  const box = page.getByRole("textbox", { name: "Text", exact: true });
  await box.pressSequentially("Grüße <b>\nk.");
  await becomes(async () => (await scene.layer("text")).text, "Grüße <b>\nk.");
  await box.fill("a".repeat(5000));
  await page.getByRole("alert").getByText("the limit is 4096").waitFor();
  assert.equal((await box.inputValue()).length, 5000);
  assert.equal((await scene.layer("text")).text, "Grüße <b>\nk.");
});

test("a font is uploaded beside its chooser, and is not offered as a picture", async () => {
  const scene = await rig.server.scene({ layers: [{ kind: "text", text: "Tarn" }] });
  const page = await rig.open(scene.studio);
  await picture(page);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Upload a font").click()]);
  await chooser.setFiles(serifFont());
  await becomes(async () => (await scene.layer("text")).font, "DejaVuSerif.ttf");
  const offered = (page, name) => page.getByRole("combobox", { name, exact: true }).locator("option").allTextContents();
  await becomes(() => offered(page, "Font"), ["none", "DejaVuSerif.ttf"]);

  const other = await rig.open((await rig.server.scene({ layers: [{ kind: "image" }] })).studio);
  await becomes(async () => (await offered(other, "Source")).includes("pebbles"), true);
  assert.ok(!(await offered(other, "Source")).includes("DejaVuSerif.ttf"));
});
