// Maps the simulated phone in the Map pane, and changes a map that tests use.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { inProject, play, read, write } from "./tester.mjs";

const MAP = "gui-maps/phone.toml";
const [CALCULATOR, SETTINGS] = [
  [128, 455],
  [352, 455],
];

await play({
  async "changes that break tests"({
    page,
    open,
    restart,
    press,
    pick,
    choose,
    type,
    field,
    question,
    answer,
    refuses,
    idle,
  }) {
    const map = read(MAP);
    await open("map");
    await choose("Screen", "Calculator");
    await pick("Display");
    await press("Remove");
    assert.match(await question(), /Test sum: it uses the object "Display"/);
    assert.doesNotMatch(await question(), /Test title/);
    await answer("Cancel");
    await choose("Type", "button");
    await press("Save the object");
    assert.match(await question(), /Test sum: it uses "Display" as the type label/);
    await answer("Cancel");
    await press("Cancel");

    /** @param {string} name */
    const renameScreen = (name) =>
      type("Screen's name", name)
        .then(() => field("Screen's name").blur())
        .then(idle);
    await refuses(renameScreen("#1 Sums"), /begins a comment/);
    await renameScreen("Sums");
    assert.match(await question(), /Test sum: it uses the screen "Calculator"/);
    await answer("Cancel");
    await pick("main");
    await refuses(press("Remove"), /used by “Address”/);
    await press("Cancel");
    assert.equal(read(MAP), map);

    await pick("Clear");
    await press("Remove the alias AC");
    await press("Save the object");
    assert.match(await question(), /Test sum: it uses the object "AC"/);
    await answer("Change it anyway");
    assert.equal(read(MAP), map.replace(', aliases = ["AC"]', ""));
    await restart("history");
    await press("Undo: Change the object Clear on Calculator");
    assert.equal(read(MAP), map);

    await press("Map");
    await choose("Screen", "Calculator");
    await pick("Clear");
    write(MAP, map.replace("[15, 227, 108, 90]", "[15, 227, 100, 80]"));
    await press("Its text");
    await page.keyboard.press("Escape");
    await press("Remove");
    assert.match(await question(), /edited elsewhere/);
  },

  async keypads({ page, open, press, pick, choose, type, click, drag, question, answer }) {
    await open("map");
    await press("Tap the device");
    await click(CALCULATOR);
    await press("Mark objects");
    await pick("Keys");
    await choose("Type", "label");
    await choose("Type", "keypad");
    await drag([200, 420], [200, 400]);
    await press("Save the object");
    assert.match(read(MAP), /7 = \[69, 35[123]\]/);

    await pick("Keys");
    await press("Remove");
    await answer("Change it anyway");
    await drag([12, 322], [468, 736]);
    await type("Name", "Keys");
    await choose("Type", "keypad");
    const [sure, doubtful] = [page.locator("#marks .dot.part"), page.locator("#marks .dot.warning")];
    assert.equal((await sure.count()) + (await doubtful.count()), 16);
    assert.match((await sure.allInnerTexts()).join(""), /^\d+$/, "no sign is taken without a question");
    await press("Save the object");
    assert.match(await question(), /may have a key that has not been added/);
  },

  async "whole screens"({ page, open, press, choose, field, click }) {
    await open("map");
    await press("Tap the device");
    await click(SETTINGS);
    await choose("Screen", "Settings");
    await press("Map the whole screen");
    await field("Accept Flight mode, switch").uncheck();
    await page.getByRole("button", { name: /^Accept \d+ changes/ }).click();
    await page.locator(".objects").getByText("Wi-Fi").waitFor();
    assert.doesNotMatch(read(MAP), /Flight mode/);

    await press("home");
    await click(CALCULATOR);
    const moved = read(MAP).replace("[15, 227, 108, 90]", "[250, 227, 108, 90]");
    write(MAP, moved);
    await press("Repair this screen");
    const change = page.locator(".proposal li").filter({ hasText: "Clear" });
    assert.match(await change.innerText(), /moved\s+Used by sums\.xlsx#Tests~sum/);
    assert.equal(await page.locator(".comparison img").count(), 2);
    for (const other of await page.locator(".proposal input").all()) await other.uncheck();
    await change.locator("input").check();
    await press("Accept 1 change");
    const changed = read(MAP)
      .split("\n")
      .filter((line) => !moved.includes(line));
    assert.match(changed.join("\n"), /^Clear = .*box = \[\d\d?, 2\d\d, .*# top left$/);
    await press("Undo");
    assert.equal(read(MAP), moved);
  },

  async "unsaved work"({ page, open, restart, press, choose, type, field, click, drag, reads, sees }) {
    const map = read(MAP);
    await open("map");
    await press("Tap the device");
    await click(CALCULATOR);
    await press("Mark objects");
    await drag([400, 126], [462, 198]);
    await page.getByText("Teach glyphs").click();
    await type("What it shows now", "8");
    await press("Teach");
    await press("Cancel");
    assert.deepEqual([read(MAP), existsSync(inProject("gui-maps/glyphs"))], [map, false]);

    await press("+ Keyboard");
    await type("A row of keys", "qwe");
    await press("Point at this row");
    await click([30, 600]);
    await click([130, 600]);
    await press("Record");
    await restart("map", ["editor", '"rows"']);
    await press("Remove qwe");
    await press("Cancel");

    await drag([300, 60], [400, 100]);
    await type("Name", "Corner");
    await press("Tap the device");
    await click(SETTINGS);
    await sees("on Settings");
    await press("Mark objects");
    await press("Save the object");
    assert.match(read(MAP), /\[screen\.Settings\.objects\]\nCorner/);

    await press("Wi-Fi");
    await choose("Type", "switch");
    await press("Its text");
    assert.equal(await field("Text").inputValue(), "Wi-Fi");
    await reads("N");
  },
});
