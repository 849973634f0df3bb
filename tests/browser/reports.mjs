// Reads the pages of two runs and their history as Jenkins serves them, at the widths of a desktop and of a phone.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { launchBrowser } from "./tester.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** The default of Jenkins, and the stricter one of its older releases. */
const POLICIES = ["sandbox allow-same-origin", "sandbox"].map(
  (sandbox) => `${sandbox}; default-src 'none'; img-src 'self'; style-src 'self';`,
);
const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 800 };
const TYPES = new Map([
  [".html", "text/html"],
  [".css", "text/css"],
  [".jpg", "image/jpeg"],
]);

const folder = process.argv[2];
let policy = POLICIES[0];
const server = createServer(async (request, response) => {
  const file = path.join(folder, new URL(request.url ?? "", "http://localhost").pathname);
  const bytes = await readFile(file).catch(() => undefined);
  const headers = { "Content-Security-Policy": policy, "Content-Type": TYPES.get(path.extname(file)) ?? "text/plain" };
  response.writeHead(bytes || request.url === "/favicon.ico" ? 200 : 404, headers).end(bytes);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

/** The style is in force, nothing is wider than the window, and no word of a name is broken. @param {Page} page */
async function checkLayout(page) {
  const faults = await page.evaluate(() => {
    const found = [];
    if (document.scripts.length > 0) found.push("the page has a script");
    if (getComputedStyle(document.body).marginTop !== "0px") found.push("the style sheet is not in force");
    if (document.documentElement.scrollWidth > innerWidth) found.push("the page is wider than the window");
    for (const name of document.querySelectorAll("b, h3 > span, .chip, .pill")) {
      const text = name.firstChild;
      if (!(text instanceof Text)) continue;
      for (const word of text.data.matchAll(/\w+/g)) {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        if (range.getClientRects().length > 1) found.push(`"${word[0]}" is broken`);
      }
    }
    return found;
  });
  assert.deepEqual(faults, [], page.url());
}

/** A click enlarges a picture to the window, and another puts it back. @param {Page} page */
async function checkPictures(page) {
  for (const kind of ["crop", "screen"]) {
    const picture = page.locator(`.finding .${kind} img`).first();
    const small = await picture.boundingBox();
    await page.locator(`.finding .${kind} summary`).first().click();
    assert.ok(await picture.evaluate((image) => image instanceof HTMLImageElement && image.naturalWidth > 0));
    assert.ok(((await picture.boundingBox())?.height ?? 0) > 0.8 * PHONE.height, `the ${kind} did not grow`);
    await page.mouse.click(100, 100);
    assert.equal((await picture.boundingBox())?.height, small?.height);
  }
}

const browser = await launchBrowser();
try {
  for (const [index, viewport] of [DESKTOP, PHONE].entries()) {
    policy = POLICIES[index];
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(120_000);
    /** @type {string[]} */
    const complaints = [];
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));

    await page.goto(`http://127.0.0.1:${port}/history.html`);
    await checkLayout(page);
    await page.locator('.failing [data-title="first appeared"] a').click();
    await page.waitForURL("**/second/index.html#t1");
    assert.match(await page.locator(".card:target").innerText(), /wrong/);
    await page.locator(".card summary.more").click();
    await page.locator(".card .steps").waitFor();
    await checkLayout(page);
    await checkPictures(page);

    await page.goto(pathToFileURL(path.join(folder, "mail.html")).href);
    await checkLayout(page);
    await checkPictures(page);
    // The pages have no script, so the one that is blocked is Playwright's own.
    assert.deepEqual(
      complaints.filter((text) => !text.startsWith("Blocked script execution")),
      [],
    );
  }
} finally {
  await browser.close();
  server.close();
}
