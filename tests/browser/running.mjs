// Finds tests in the Tests pane, runs them, and reads their results.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";

import { inProject, play, read, write } from "./tester.mjs";

const [BOOK, MAP] = ["workbooks/sums.xlsx", "gui-maps/phone.toml"];

await play({
  async "check and run"({ page, open, press, field, sees }) {
    const badges = () => page.locator(".tests .badge").allInnerTexts();
    await open("");
    await sees("no problems");
    copyFileSync(inProject("versions/mistaken.xlsx"), inProject(BOOK));
    await sees(/has no object "Dispaly"/);
    copyFileSync(inProject("versions/failing.xlsx"), inProject(BOOK));
    await sees("no problems");

    await field("Select test sum").check();
    await press("Run 1 test");
    await page.locator(".tests").getByText("failed").waitFor();
    assert.deepEqual(await badges(), ["failed"]);
    await press("Run these");
    await page.locator(".tests").getByText("passed").waitFor();
    const runs = readdirSync(inProject("reports"))
      .filter((name) => /^\d/.test(name))
      .sort();
    const started = read(`reports/${runs.at(-1)}/journal.jsonl`).match(/"test-started".*?"at":([\d.]+)/);
    assert.ok(Number(started?.[1]) < 1, "the times of a run count from its own start");
    await open("tests");
    write(MAP, `${read(MAP)}\n`);
    await sees("passed earlier");

    await press("failed earlier");
    await page.frameLocator("iframe").getByText("Display").first().waitFor();
    assert.equal(await page.locator(".runs li").count(), 2);
  },

  async review({ page, open, press, type, field, sees }) {
    copyFileSync(inProject("versions/failing.xlsx"), inProject(BOOK));
    const old = readFileSync(inProject(BOOK));
    await open("tests");
    await field("Select test sum").check();
    await press("Capture values again");
    await press("Review the captured values");
    assert.equal(await field("New value of Display").inputValue(), "42");
    await page.getByAltText("What Display showed").evaluate((/** @type {HTMLImageElement} */ image) => image.decode());
    assert.deepEqual(readFileSync(inProject(BOOK)), old);

    await press("Write 1 value");
    assert.notDeepEqual(readFileSync(inProject(BOOK)), old);
    await press("Undo");
    assert.deepEqual(readFileSync(inProject(BOOK)), old);
    await type("New value of Display", "<<min 42>>");
    await press("Write 1 value");
    await sees("Is now");
  },
});
