// Starts `tapsheet teach` and Chromium, and clicks and drags on the page as a person would.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function browserPath() {
  const onPath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, "chromium"))
    .find(existsSync);
  const found = process.env.CHROMIUM ?? onPath;
  if (!found) throw new Error("Chromium is not on the PATH; `make test` installs it, or set CHROMIUM to its path");
  return found;
}

export function launchBrowser() {
  return chromium.launch({ executablePath: browserPath(), args: FLAGS, chromiumSandbox: process.getuid?.() !== 0 });
}

/**
 * @param {string} tapsheet the program @param {string} folder the project
 * @param {(tester: ReturnType<typeof testerAt>, address: string) => Promise<void>} story
 */
export async function openTeachPage(tapsheet, folder, story) {
  const browser = await launchBrowser();
  const server = spawn(tapsheet, ["teach", "--no-browser"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  /** @type {string[]} */
  const errors = [];
  try {
    const [said] = await Promise.race([once(server.stdout, "data"), ended]);
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    page.setDefaultTimeout(180_000);
    page.on("pageerror", (error) => errors.push(String(error.stack)));
    page.on("dialog", (dialog) => dialog.accept());
    await story(testerAt(page), String(said).match(/http\S+/)?.[0] ?? "");
  } finally {
    errors.forEach((error) => console.error(error));
    await browser.close();
    server.kill();
    await ended;
  }
  if (errors.length) throw new Error("the page's script failed");
}

/** @param {import("playwright-core").Page} page */
function testerAt(page) {
  /** Waits until the page has nothing left to do. What it then complains of is an error. */
  async function idle() {
    await page.locator(".status:not(.busy)").waitFor();
    const complaints = await page.locator(".notice .fault, .notice .warning").allInnerTexts();
    if (complaints.length) throw new Error(`the page says: ${complaints.join("; ")}`);
  }

  /** From the pixels of a map of 480 by 800 to those of the window. @param {number[]} point */
  async function onPicture([x, y]) {
    await page.locator("#glass:not(.hidden)").waitFor();
    const box = await page.locator("#picture").boundingBox();
    if (!box) throw new Error("there is no picture");
    return /** @type {[number, number]} */ ([box.x + (x / 480) * box.width, box.y + (y / 800) * box.height]);
  }

  return {
    page,
    idle,
    /** @param {string} name of a button or a link */
    async press(name) {
      await page
        .getByRole("button", { name, exact: true })
        .or(page.getByRole("link", { name, exact: true }))
        .first()
        .click();
      await idle();
    },
    /** @param {string} label @param {string} text */
    type: (label, text) => page.getByRole("textbox", { name: label, exact: true }).fill(text),
    /** @param {string} label @param {string} value */
    async choose(label, value) {
      await page.getByRole("combobox", { name: label }).selectOption(value);
      await idle();
    },
    /** @param {number[]} point */
    async click(point) {
      await page.mouse.click(...(await onPicture(point)));
      await idle();
    },
    /** @param {number[]} from @param {number[]} to */
    async drag(from, to) {
      await page.mouse.move(...(await onPicture(from)));
      await page.mouse.down();
      await page.mouse.move(...(await onPicture(to)), { steps: 4 });
      await page.mouse.up();
      await idle();
    },
    /** @param {string} text that the readout must come to show */
    reads: (text) => page.locator(".reading.fine output").getByText(text, { exact: true }).waitFor(),
  };
}
