// Records tests on the simulated phone, with the slips of a real tester.

import assert from "node:assert/strict";

import { play, read } from "./tester.mjs";

const MAP = "gui-maps/phone.toml";
const [CALCULATOR, DISPLAY, ONE, SEVEN, PLUS] = [
  [128, 455],
  [440, 160],
  [69, 580],
  [69, 372],
  [411, 684],
];

await play({
  async slips({
    page,
    open,
    restart,
    press,
    choose,
    type,
    field,
    control,
    click,
    onPicture,
    question,
    answer,
    refuses,
    idle,
    sees,
  }) {
    await open("record");
    await choose("Workbook", "sums.xlsx");
    await press("Run the setup");
    await sees("Passed");
    await page.locator("#marks").getByText("Keys").waitFor();

    await click(PLUS);
    assert.match(await question(), /has no key here/);
    await answer("Cancel");
    await page.mouse.dblclick(...(await onPicture(SEVEN)));
    await idle();
    assert.equal(await field("Value of Keys").inputValue(), "7");

    await type("Test's name", "Setup");
    await refuses(press("Save the test"), /runs with every test/);
    await type("Test's name", "seven");
    await type("Value of Keys", "7?");
    await refuses(press("Save the test"), /Step 1: .* no key for/);
    const [notice, picture] = [
      await page.locator("#notices").boundingBox(),
      await page.locator("#picture").boundingBox(),
    ];
    assert.ok(notice && picture && notice.x >= picture.x + picture.width, "a notice never covers the picture");

    await type("Value of Keys", "77");
    await restart("record", ["recording", '"77"']);
    await choose("Device", "B");
    await control("Save the test").dblclick();
    await idle();
    await sees("Test seven is saved in sums.xlsx");
  },

  async "a secret"({ open, press, click, sees, reads }) {
    await open("record");
    await click(CALCULATOR);
    for (const key of [SEVEN, ONE, SEVEN, ONE]) await click(key);
    await press("Save the test");
    await sees("holds ${keys} in place of the secret");
    await press("Run it now");
    await reads("Passed");
  },

  async "instruments and pictures"({ open, press, pick, choose, type, drag, reads }) {
    await open("map");
    await choose("Screen", "Oven");
    for (const [name, kind, instrument] of [
      ["Power", "relay", "power"],
      ["Reply", "reply", "console"],
    ]) {
      await press("Add an object");
      await type("Name", name);
      await choose("Type", kind);
      await choose("Instrument of the rig file", instrument);
      await press("Save the object");
    }
    await drag([20, 40], [460, 300]);
    await type("Name", "Panel");
    await choose("Type", "picture");
    await press("Save the object");

    await press("Record");
    await pick("Power");
    await type("Value", "on");
    await press("Enter it");
    await press("Check");
    await pick("Reply");
    await type("Value", "<<contains ready>>");
    await press("Check it");
    await pick("Panel");
    await press("Save the test");
    await press("Run it now");
    await press("Review the captured values");
    await press("Write 1 value");
    await press("Tests");
    await press("Run these");
    await reads("Passed");
  },

  async "new objects"({ page, open, press, pick, type, field, click, drag }) {
    await open("record");
    await press("Move only");
    await click(CALCULATOR);
    const place = await page.locator("#picture").boundingBox();
    await press("Press");
    await click(ONE);
    await press("Check");
    assert.deepEqual(await page.locator("#picture").boundingBox(), place);
    const map = read(MAP);
    await click([69, 272]);
    await press("Cancel");
    assert.equal(read(MAP), map);

    await click(DISPLAY);
    await press("Check it");
    await press("Press");
    await click(ONE);
    await click(ONE);
    await press("Check");
    await click(DISPLAY);
    assert.equal(await field("Value").inputValue(), "111");
    await press("Check it");

    await press("Press");
    await click([330, 70]);
    await press("Map");
    await pick("Button");
    await type("Name", "Spot");
    await press("Save the object");
    await press("Record");
    await click([420, 70]);
    await drag([300, 80], [200, 80]);
    await drag([302, 81], [199, 80]);
    const names = await page.locator(".steps b").allInnerTexts();
    assert.deepEqual(names.slice(-4), ["Spot", "Button 2", "Drag left", "Drag left"]);
  },
});
