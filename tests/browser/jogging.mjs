// Checks the safety of jogging on the page: the arrow keys, a double click on a mark, and a safety stop.

import assert from "node:assert/strict";

import { play, write } from "./tester.mjs";

/** @param {string[]} faults */
const simulate = (faults) => write("sim.toml", `[sim]\nfaults = ${JSON.stringify(faults)}`);
simulate([]);
write("tapsheet.toml", 'rig = "sim.toml"');

await play({
  async jogging({ page, open, press, idle }) {
    let steps = 0;
    page.on("request", (request) => (steps += Number(request.postData()?.includes('"nudge"') ?? false)));
    /** @param {string} key */
    async function stepsAfter(key) {
      await page.keyboard.press(key);
      await idle();
      return steps;
    }

    await open("rig");
    await press("Practise jogging");
    assert.equal(await stepsAfter("ArrowLeft"), 1);
    assert.equal(await stepsAfter("Control+ArrowLeft"), 1, "a browser's shortcut is no step");

    // Choosing Robot disconnects a simulated rig, so the test connects it again behind the page's back.
    await page.getByRole("button", { name: "Robot" }).click();
    await idle();
    await page.evaluate(async () => {
      for (const what of ["watch", "home"])
        await fetch("order", { method: "POST", body: JSON.stringify({ do: what }) });
    });
    await press("Down 1");
    await page.getByRole("button", { name: "Mark glass" }).dblclick();
    await idle();
    assert.equal(await page.locator(".places li.done code").first().innerText(), "-2.0");

    // The robot is still connected when the pad goes away, because the rig file no longer says that it is simulated.
    write("sim.toml", '[device.A]\nmap = "none"\nconnect = "none.png"');
    await page.getByRole("combobox", { name: "Device" }).waitFor({ state: "detached" });
    const padReported = page.waitForResponse((response) => response.request().postData()?.includes("jog-pad") ?? false);
    await page.getByRole("button", { name: "Direct" }).click();
    await padReported;
    assert.equal(await page.locator(".status").innerText(), "Jogging");
    assert.equal(await stepsAfter("ArrowLeft"), 2, "with no jog pad, a key is no step");
  },

  async "safety stop"({ page, open, press }) {
    simulate(["limit-switch@1.2"]);
    await assert.rejects(open("rig"), /limit/);
    simulate([]);
    await press("Allow motion");
    await press("Practise jogging");
    await page.locator(".status.jogging").waitFor();
  },
});
