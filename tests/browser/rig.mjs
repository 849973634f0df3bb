// Changes rigs in the Rig pane, and makes the mistakes that a tester would.

import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";

import { cableTo } from "./cable.mjs";
import { inProject, play, read, write } from "./tester.mjs";

await play({
  async "wrong entries"({ page, open, press, pick, type, field, answer, refuses }) {
    const [file, marks] = [read("rig.toml"), page.locator(".places li.done")];
    await open("rig");
    await type("Clearance above the glass for travel, in mm", "1");
    await refuses(press("Save and calibrate"), /clearance of 1 mm is too small/);
    await type("Clearance above the glass for travel, in mm", "");
    await type("Camera", "192.168.0.9:8080/stream");
    await refuses(press("Show the camera"), /Write http:\/\/192/);
    await press("Discard the changes");
    await answer("Throw it away");

    for (const label of ["It has no homing switches", "The device does not lie level"]) {
      await field(label).check();
      await field(label).uncheck();
      assert.equal(await marks.count(), 6, label);
    }

    await pick("Direct");
    await type("Address, or a picture's file", "panel:5900");
    await refuses(press("Save and connect"), /vnc:\/\/HOST/);
    await type("Address, or a picture's file", "shoot.png");
    await press("Save and connect");
    await refuses(answer("Take it off"), /shoot\.png/);
    await pick("Robot");
    assert.equal(await marks.count(), 6);

    await press("Add a device");
    await pick("Direct");
    await type("Address, or a picture's file", "shot.png");
    await type("Screen's width in pixels", "-5");
    await refuses(press("Save and connect"), /whole numbers from 1/);
    await type("Device's name", "");
    await refuses(press("Save and connect"), /device needs a name/);
    await press("Cancel");
    await answer("Throw it away");
    assert.equal(await field("Device's name").inputValue(), "A");
    assert.equal(read("rig.toml"), file);
  },

  async "small saves"({ open, restart, press, type, question, answer }) {
    const file = read("rig.toml");
    await open("rig");
    await type("Device's name", "Oven");
    const edited = `${file}# Written while the page was open.\r\n`;
    write("rig.toml", edited);
    await press("Save and connect");
    const renamed = edited.replace("device.A", "device.Oven");
    assert.equal(read("rig.toml"), renamed);

    await type("Address, or a picture's file", "second.png");
    write("rig.toml", renamed.replace("shot.png", "third.png"));
    await press("Save and connect");
    assert.match(await question(), /device\.Oven\.connect has been changed/i);
    await answer("Cancel");
    assert.match(read("rig.toml"), /third\.png/);

    write("rig.toml", renamed);
    await restart("history");
    await press("Undo");
    assert.equal(read("rig.toml"), edited);
  },

  async "marks and faults"({ page, open, restart, press, pick, type, control, refuses, sees }, cameraPort) {
    const [camera, file, marks] = [
      await cableTo(Number(cameraPort)),
      read("rig.toml"),
      page.locator(".places li.done"),
    ];
    await open("rig");
    await pick("Robot");
    await type("Camera", `http://${camera.address}/`);
    await press("Home the robot");
    for (let step = 0; step < 8; step++) await press("Down 1");
    await press("Mark glass");
    await press("50 mm");
    const corners = { "X−": "top right", "Y−": "bottom right", "X−2": "bottom left", "Y+": "top left" };
    for (const [way, corner] of Object.entries(corners)) {
      await press(way.slice(0, 2));
      await press(`Mark ${corner}`);
    }
    await press("10 mm");
    await press("X+");
    await press("Y−");
    await refuses(press("Mark parking place"), /lies over the screen/);

    camera.pull();
    await page.locator(".status.fault").waitFor();
    await sees(/camera/);
    assert.ok(await control("Mark glass").isDisabled());
    await camera.plug();
    await page.locator(".status.jogging").waitFor();
    write("unplugged", "");
    await page.locator(".status.fault").waitFor();
    assert.ok(await control("Mark glass").isDisabled());
    rmSync(inProject("unplugged"));

    await restart("rig", ["rig", "[-100,0]"]);
    assert.equal(await marks.count(), 6);
    assert.equal(await marks.last().locator("code").innerText(), "0.0, 0.0, 0.0");

    // This camera shows no finger, so the calibration fails.
    let saves = 0;
    page.on("request", (request) => (saves += Number(request.postData()?.includes("save-rig") ?? false)));
    await control("Save and calibrate").dblclick();
    await sees("your marks are kept");
    assert.deepEqual([saves, read("rig.toml"), await marks.count()], [1, file, 6]);
    assert.ok(!existsSync(inProject("gui-maps/device.toml")));
  },

  async VNC({ page, open, press, pick, type, refuses }, vncPort) {
    const server = await cableTo(Number(vncPort));
    await open("rig");
    await pick("Direct");
    await type("Address, or a picture's file", `vnc://${server.address}`);
    await refuses(press("Save and connect"), /password/);
    await type("Password, if it has one", "open sesame");
    await press("Save and connect");
    await page.locator(".status.open").waitFor();
    assert.doesNotMatch(read("rig.toml"), /sesame/);

    server.pull();
    await page.locator(".status.fault").waitFor();
    await server.plug();
    await press("Connect again");
    await page.locator(".status.open").waitFor();
  },

  async "phone width"({ page, open, press, control }) {
    await page.setViewportSize({ width: 360, height: 700 });
    await open("rig");
    for (const pane of ["Rig", "Map", "Record", "Tests", "Results", "History"]) {
      await press(pane);
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      const { x = -1, y = -1, width = 0 } = (await control("Stop").boundingBox()) ?? {};
      assert.ok(x >= 0 && x + width <= 360 && y >= 0 && y < 100, `Stop is out of reach in ${pane}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, pane);
    }
  },
});
