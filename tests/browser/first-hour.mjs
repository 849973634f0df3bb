// Goes from an empty folder to a recorded test that passes, on the simulated rig, with only clicks and drags.

import assert from "node:assert/strict";

import { play } from "./tester.mjs";

const CALCULATOR = [128, 455];

await play({
  async "first hour"({ page, open, press, type, choose, click, drag, reads, idle }) {
    await open("");
    await page.getByRole("button", { name: "Simulated rig" }).click();
    await idle();
    await press("Next: map a screen");

    // A text that was found becomes a button, and its screen is added along with it.
    await press("Calculator");
    await reads("Found");
    await press("Save the object");
    await press("Tap the device");
    await click(CALCULATOR);
    await press("Mark objects");
    await page.getByText("its title, “Calculator”").waitFor();

    await drag([18, 118], [462, 206]);
    await type("Name", "<b>Display</b>");
    await reads("0");
    await press("Save the object");
    await page.locator(".objects").getByText("<b>Display</b>").waitFor();

    await drag([12, 322], [468, 736]);
    await type("Name", "Keys");
    await choose("Type", "keypad");
    for (const [keys, y] of Object.entries({ "789/": 372, "456*": 476, "123-": 580, "0.=+": 684 })) {
      await type("Further keys", keys);
      await press("Point at this row");
      await click([69, y]);
      await click([411, y]);
    }
    await press("Save the object");
    await press("Tap the device");
    await press("home");

    await press("Next: record a test");
    await click(CALCULATOR);
    // AC is not in the map yet; then 7 * 6 =
    for (const key of [
      [69, 272],
      [69, 372],
      [411, 476],
      [297, 476],
      [297, 684],
    ])
      await click(key);
    await press("Check");
    await click([300, 160]);
    assert.equal(await page.getByRole("textbox", { name: "Value", exact: true }).inputValue(), "42");
    await press("Check it");
    await type("Description", "multiply");
    await press("Save the test");
    await press("Run it now");
    await reads("Passed");
  },
});
