// Takes the manual's picture of the studio: node screenshot.js FILE

import { button, click, launch } from "./harness.js";
import { Server } from "./server.js";

const [server, browser] = [await Server.start(), await launch()];
try {
  await server.clear();
  const scene = await server.scene({ id: "interference", preset: "interference", size: [960, 540] });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(scene.studio);
  await button(page, "Probes").click();
  for (const [index, across] of [0.5, 0.62].entries()) {
    await click(page, across, 0.75);
    await page.locator(".reading:not(:empty)").nth(index).waitFor();
  }
  await scene.call("POST", "/step", { ticks: 280 });
  await page.locator('.frame[data-tick="280"]').waitFor();
  await button(page, "Effects").click();
  await page.getByRole("group", { name: "Placed effects" }).getByRole("button").first().click();
  await page.locator('.markers span[style*="accent"]').waitFor();
  await page.getByRole("slider", { name: "Stiffness" }).hover();
  await page.getByText(/^still · /).waitFor();
  await page.screenshot({ path: process.argv[2], quality: 78, animations: "disabled" });
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
