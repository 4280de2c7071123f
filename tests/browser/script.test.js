// The script's editor and log.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, click, POND, setUp } from "./harness.js";

const rig = setUp();

async function openScript(scene) {
  const page = await rig.open(scene.studio);
  await page.getByRole("tab", { name: "Script" }).click();
  return { page, editor: page.getByRole("textbox", { name: "Lua script" }) };
}

test("Ctrl-Enter runs the script, whose words reach the log as text", async () => {
  const scene = await rig.server.scene({ script: POND });
  const { page, editor } = await openScript(scene);
  assert.equal(await editor.inputValue(), POND);
  const source = `${POND}scene.on_load(function() print("<b>hello</b>") end)`;
  await editor.fill(source);
  await editor.press("Control+Enter");
  await page.getByRole("log").getByText("<b>hello</b>").waitFor();
  assert.equal((await scene.read()).script, source);
  await page.reload();
  await becomes(() => page.locator("[role=log] p").allTextContents(), ["0<b>hello</b>"]);
});

test("a script that does not load is marked at its line, and the old one runs on", async () => {
  const scene = await rig.server.scene({ script: POND });
  const { page, editor } = await openScript(scene);
  await editor.fill('local fine = 1\n\nscene.add("ripple")\nreturn fine');
  await editor.press("Control+Enter");
  assert.equal(await page.locator(".wrong").textContent(), 'scene.add("ripple")');
  assert.match(await page.locator(".script > .problem").textContent(), /:3:.*ripples/);
  assert.equal((await scene.read()).script, POND);
  await button(page, "Revert").click();
  assert.equal(await editor.inputValue(), POND);
  assert.equal(await page.locator(".wrong").count(), 0);
  await button(page, "Bring my edit back").click();
  assert.match(await editor.inputValue(), /^local fine/);
});

test("a handler that fails is marked at its line", async () => {
  const scene = await rig.server.scene({ script: 'scene.on("pointer", function()\n  error("no")\nend)' });
  const { page } = await openScript(scene);
  await click(page, 0.5, 0.5);
  assert.equal(await page.locator(".wrong").textContent(), '  error("no")');
});

test("an error in a module is told, and marks no line of the script", async () => {
  const scene = await rig.server.scene({ script: `${"--\n".repeat(40)}require("touch").water(nil, {}, {})` });
  const { page, editor } = await openScript(scene);
  const problem = page.locator(".script > .problem");
  await click(page, 0.5, 0.5);
  await problem.getByText(/^lib\/touch\.lua:\d+:/).waitFor();
  assert.equal(await page.locator(".wrong").count(), 0);
  await editor.fill(`${"--\n".repeat(140)}require("lesson").tank(nil, nil)`);
  await editor.press("Control+Enter");
  await problem.getByText(/^lib\/lesson\.lua:\d+:/).waitFor();
  assert.equal(await page.locator(".wrong").count(), 0);
});

test("the editor follows a change from elsewhere, unless that would lose an edit", async () => {
  const scene = await rig.server.scene({ script: POND });
  const { page, editor } = await openScript(scene);
  await scene.call("PUT", "/script", "print(1)\r\n");
  await becomes(() => editor.inputValue(), "print(1)\n");
  await editor.fill("print(2)");
  await scene.call("PUT", "/script", "print(3)");
  await page.getByText("changed elsewhere").waitFor();
  assert.equal(await editor.inputValue(), "print(2)");
});

test("it colours Luau", async () => {
  const { page, editor } = await openScript(await rig.server.scene());
  await editor.fill('local ending = "a -- \\" b" .. 1.5e3 --[==[ x ]]\ny ]==] scene.add(`z`) -- if');
  const pieces = await page.locator(".lines span").evaluateAll((all) => all.map((s) => [s.className, s.textContent]));
  assert.deepEqual(pieces, [
    ["keyword", "local"],
    ["string", '"a -- \\" b"'],
    ["constant", "1.5e3"],
    ["comment", "--[==[ x ]]"],
    ["comment", "y ]==]"],
    ["library", "scene"],
    ["call", "add"],
    ["string", "`z`"],
    ["comment", "-- if"],
  ]);
});

test("it indents, and Escape lets Tab leave", async () => {
  const { page, editor } = await openScript(await rig.server.scene());
  await editor.fill("if true then");
  for (const key of ["Enter", "a", "Enter", "Tab", "b", "Enter", "Shift+Tab", "c", "Escape", "Tab"]) {
    await page.keyboard.press(key);
  }
  assert.equal(await editor.inputValue(), "if true then\n  a\n    b\n  c");
  assert.equal(await page.locator("textarea:focus").count(), 0);
});
