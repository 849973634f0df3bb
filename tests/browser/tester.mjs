// Starts `tapsheet teach` and Chromium, and clicks and drags on the page as a person would.
// A script of stories is started as: node SCRIPT TAPSHEET FOLDER STORY [DETAIL...]

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

import { chromium } from "playwright-core";

const [TAPSHEET, FOLDER, STORY, ...DETAILS] = process.argv.slice(2);

/** What the page says in a notice. */
class Complaint extends Error {}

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

/** `tapsheet teach` in the project's folder. */
class Server {
  address = "";
  stop = async () => {};

  async start() {
    const child = spawn(TAPSHEET, ["teach", "--no-browser"], { cwd: FOLDER, stdio: ["ignore", "pipe", "inherit"] });
    const ended = once(child, "exit");
    this.stop = async () => void (child.kill(), await ended);
    const [said] = await Promise.race([once(child.stdout, "data"), ended]);
    this.address = String(said).match(/http\S+/)?.[0] ?? "";
  }
}

/** @param {string} file of the project */
export const read = (file) => readFileSync(path.join(FOLDER, file), "utf8");

/** @param {string} file of the project @param {string} text */
export const write = (file, text) => writeFileSync(path.join(FOLDER, file), text);

/** @param {string} file of the project */
export const inProject = (file) => path.join(FOLDER, file);

/**
 * Plays the story that the command line names.
 * @param {Record<string, (tester: ReturnType<typeof testerAt>, ...details: string[]) => Promise<void>>} stories
 */
export async function play(stories) {
  const browser = await launchBrowser();
  const [server, page] = [new Server(), await browser.newPage({ viewport: { width: 1360, height: 860 } })];
  /** @type {string[]} */
  const errors = [];
  page.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_S ?? 180) * 1000);
  page.on("pageerror", (error) => errors.push(String(error.stack)));
  try {
    await server.start();
    await stories[STORY](testerAt(page, server), ...DETAILS);
  } catch (error) {
    console.error(`The page showed:\n${await page.locator("body").innerText()}`);
    throw error;
  } finally {
    errors.forEach((error) => console.error(error));
    await browser.close();
    await server.stop();
  }
  if (errors.length) throw new Error("the page's script failed");
}

/** @param {import("playwright-core").Page} page @param {Server} server */
function testerAt(page, server) {
  const complaints = page.locator(".notice :is(.fault, .warning)");

  /** Waits until the page has nothing left to do. What it then complains of is an error. */
  async function idle() {
    await page.locator(".status:not(.busy)").waitFor();
    const said = await complaints.allInnerTexts();
    if (said.length) throw new Complaint(said.join("; "));
  }

  /** @param {string} name of a button or a link */
  const control = (name) =>
    page
      .getByRole("button", { name, exact: true })
      .or(page.getByRole("link", { name, exact: true }))
      .first();

  /** @param {string} label */
  const field = (label) => page.getByLabel(label, { exact: true });

  /** Loads the page anew. @param {string} pane */
  async function open(pane) {
    await page.goto("about:blank");
    await page.goto(`${server.address}#${pane}`);
    await idle();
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
    open,
    control,
    field,
    onPicture,
    /** Ends tapsheet once it has stored this much of the unsaved work, and starts it again. @param {string} pane @param {[string, string]} [stored] a part and a text in it */
    async restart(pane, stored) {
      const file = `.tapsheet/unsaved/${stored?.[0]}.json`;
      while (stored && !(existsSync(inProject(file)) && read(file).includes(stored[1]))) await setTimeout(50);
      await page.goto("about:blank");
      await server.stop();
      await server.start();
      await open(pane);
    },
    /** @param {string} name of a button or a link */
    async press(name) {
      await control(name).click();
      await idle();
    },
    /** @param {string} words with which the label of a button begins */
    async pick(words) {
      await page
        .getByRole("button", { name: new RegExp(`^${words}`) })
        .first()
        .click();
      await idle();
    },
    /** @param {Promise<unknown>} action that the page must refuse @param {RegExp} why */
    async refuses(action, why) {
      await assert.rejects(action, (error) => error instanceof Complaint && (assert.match(error.message, why), true));
      await control("Remove this message").click();
    },
    /** @param {string | RegExp} text that must come to show */
    sees: (text) => page.getByText(text).first().waitFor(),
    /** The text of the question that the page asks, after a key has made it draw that again. */
    question: () => page.keyboard.press("Shift").then(() => page.getByRole("alertdialog").innerText()),
    /** @param {string} name of a button of that question */
    async answer(name) {
      await page.getByRole("alertdialog").getByRole("button", { name }).click();
      await idle();
    },
    /** @param {string} label @param {string} text */
    type: (label, text) => field(label).fill(text),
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
