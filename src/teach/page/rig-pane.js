// Draws the Rig pane, which leads from a port and a camera to a saved and calibrated rig file.

import { button, card, field, h, input, note, remover, row, select, checkbox } from "./dom.js";
import { finger, jogByKey, jogPad, touchOff } from "./jog.js";
import { addDevice, CLEARANCE_MM, CORNERS, save, saveRobot, theDraft } from "./rig-draft.js";
import { ask, attempt, connect, finding, order, problemsOf, Refusal, session, tell } from "./session.js";

/** @import { Entry, Point, Problem } from "./session.js" */
/** @typedef {{ name: string, label: string }} Plugged */

let chosen = "";
/** @type {{ ports: Plugged[], cameras: Plugged[] } | undefined} */
let plugged;
/** @type {{ is: string, problem: Problem }[]} */
let findings = [];

export const press = jogByKey;

const look = () => attempt("Looking for ports and cameras", async () => (plugged = await ask("plugged")));

function choice() {
  const { rig } = session.state;
  return chosen || (!rig ? "" : rig.simulated ? "sim" : rig.underRobot ? "robot" : "direct");
}

/** @param {string} kind */
function choose(kind) {
  chosen = kind;
  findings = [];
  if (kind === "sim") attempt("Starting the simulated rig", () => order("use-sim").then(() => order("connect")));
  else if (session.state.rig?.simulated) attempt("Disconnecting", () => order("disconnect"));
  if (kind === "robot") look();
}

function kinds() {
  const kind = (/** @type {string} */ own, /** @type {string} */ name, /** @type {string} */ what) =>
    button([h("b", {}, name), h("small", {}, what)], () => choose(own), { "aria-pressed": String(choice() === own) });
  return card(
    "What do you test on?",
    h(
      "div.kinds",
      {},
      kind("robot", "Robot", "A finger presses, a camera reads"),
      kind("direct", "Direct", "VNC, adb, or a screenshot"),
      kind("sim", "Simulated rig", "Try it all with no hardware"),
    ),
  );
}

const onwards = () => h("a.button.primary", { href: "#map" }, "Next: map a screen");

/** @param {number} number @param {string} title @param {unknown} done */
const heading = (number, title, done) => [h("i.step", { class: done ? "done" : null }, done ? "✓" : number), title];

/** Removes the line numbers from an error, because what was typed here is not in a file yet. @param {unknown} error */
function withoutPlaces(error) {
  const problems = problemsOf(error).map(({ message, help }) => ({ message, help }));
  throw new Refusal(problems, { safetyStop: error instanceof Refusal && error.safetyStop });
}

async function home() {
  await order("home");
  theDraft().park ??= finger();
}

function simulated() {
  const jogging = session.state.link.is === "jogging";
  const practise = () => attempt("Homing", () => order("watch").then(() => order("home")));
  return [
    card(
      "The simulated rig is ready",
      note(
        "It has a robot finger, and two phones with a camera each. It works like a real rig, and is already set up.",
      ),
      row(onwards(), !jogging && button("Practise jogging", practise)),
    ),
    jogging &&
      card("Move the finger", note("Phone A lies around X −230, Y −100, and phone B around X −110, Y −105."), jogPad()),
  ];
}

/**
 * @param {string} label
 * @param {Entry} table
 * @param {string} key
 * @param {Plugged[] | undefined} found
 * @param {string} example
 */
function pluggedField(label, table, key, found, example) {
  const offer = (/** @type {Plugged} */ { name, label }) =>
    button([name, label && h("small", {}, label)], () => (table[key] = name), {
      "aria-pressed": String(table[key] === name),
    });
  return [
    field(
      label,
      input(table[key], (text) => (table[key] = text.trim()), { placeholder: example }),
    ),
    found && h("div.chips", {}, found.length ? found.map(offer) : h("small", {}, "None is plugged in by USB.")),
  ];
}

function connection() {
  const { robot, camera } = theDraft();
  const watch = () =>
    order("watch", { tables: [{ ...robot, safe_z: robot.homing ? session.state.rigFile.robot?.safe_z : 0 }, camera] });
  const start = () => attempt("Homing", () => watch().then(home).catch(withoutPlaces));
  if (finger()) {
    const leave = button("Disconnect", () => attempt("Going back", () => order("disconnect")), { class: "quiet" });
    return card([heading(1, robot.homing ? "Connected and homed" : "Connected", true), leave]);
  }
  return card(
    heading(1, "Connect", session.state.link.is === "open"),
    pluggedField("Camera", camera, "source", plugged?.cameras, "a USB camera, or http://… of an MJPEG stream"),
    pluggedField("Robot's port", robot, "port", plugged?.ports, "COM3, or /dev/ttyUSB0"),
    row(
      field(
        "Firmware",
        select(
          robot.kind,
          [
            ["grbl", "Grbl, grblHAL or FluidNC"],
            ["marlin", "Marlin"],
          ],
          (kind) => (robot.kind = kind),
        ),
      ),
      field(
        "Baud",
        input(robot.baud, (baud) => (robot.baud = Number(baud)), { type: "number" }),
      ),
    ),
    checkbox("It has no homing switches", !robot.homing, (none) => {
      robot.homing = !none;
      // Places count from elsewhere now.
      Object.assign(theDraft(), { glass: undefined, corners: CORNERS.map(() => undefined), keys: {}, park: undefined });
    }),
    !robot.homing &&
      note(
        "Mark a place on the frame where the finger is high up and the arm hides nothing. " +
          "Put the arm there by hand. Every run starts and parks on that mark.",
      ),
    row(
      button(robot.homing ? "Home the robot" : "The arm is on its mark", start, {
        class: session.state.link.is !== "open" && "primary",
        disabled: !camera.source || !robot.port,
      }),
      button("Show the camera", () => attempt("Opening the camera", () => watch().catch(withoutPlaces)), {
        disabled: !camera.source,
      }),
      button("Look again", look, { class: "quiet" }),
    ),
  );
}

/** Keeps the finger's place. @param {boolean} touching @param {(at: Point) => unknown} keep */
const mark = (touching, keep) => attempt("Marking", async () => keep(touching ? await touchOff() : (finger() ?? [])));

function forgetGlass() {
  const question = "The finger can then go deep enough to break a device that is still there. Forget the glass?";
  if (!confirm(question)) return;
  return attempt("Forgetting the glass", async () => {
    await order("forget-glass");
    const own = theDraft();
    own.glass = undefined;
    if (own.tilted) own.corners = CORNERS.map(() => undefined);
  });
}

function places() {
  const own = theDraft();
  /**
   * @param {string} name
   * @param {number[] | undefined} at
   * @param {boolean} touching
   * @param {(at: Point) => unknown} keep
   */
  const place = (name, at, touching, keep) =>
    h(
      "li",
      { class: at && "done" },
      h("b", {}, name),
      h("code", {}, at?.map((mm) => mm.toFixed(1)).join(", ") ?? ""),
      button(touching ? "It touches" : "It is here", () => mark(touching, keep), {
        disabled: !finger(),
        "aria-label": `Mark ${name.toLowerCase()}`,
      }),
    );
  const markKey = () => {
    const name = own.newKey.trim();
    return mark(true, (at) => ([own.keys[name], own.newKey] = [at, ""]));
  };
  const help = own.tilted
    ? "At each corner of the lit screen, lower the finger until it just touches."
    : own.glass === undefined
      ? "Bring the finger over the screen. Lower it until it just touches the glass. Use steps of 0.1 mm at the end."
      : own.corners.every(Boolean) && own.robot.homing
        ? "Runs are quicker if the arm parks close by. Raise it, move it until it hides nothing, and mark that place."
        : "Bring the finger's tip over each corner of the lit screen. Top and left are as you read the screen.";
  return card(
    heading(2, "Show it the device", own.corners.every(Boolean)),
    finger() ? [jogPad(), h("p.lead", {}, help)] : note("Once the robot is connected, you move its finger from here."),
    h(
      "ul.places",
      {},
      !own.tilted &&
        place("Glass", own.glass === undefined ? undefined : [own.glass], true, (at) => (own.glass = at[2])),
      CORNERS.map((name, i) =>
        place(name, own.corners[i]?.slice(0, own.tilted ? 3 : 2), own.tilted, (at) => (own.corners[i] = at)),
      ),
      own.robot.homing && place("Parking place", own.park, false, (at) => (own.park = at)),
      Object.entries(own.keys).map(([name, at]) =>
        h(
          "li.done",
          {},
          h("b", {}, `Key ${name}`),
          h("code", {}, at.join(", ")),
          remover(name, () => delete own.keys[name]),
        ),
      ),
      h(
        "li.more",
        {},
        input(own.newKey, (name) => (own.newKey = name), { placeholder: "A key beside the screen, such as home" }),
        button("It touches", markKey, {
          disabled: !finger() || !own.newKey.trim(),
          "aria-label": "Mark the key",
        }),
      ),
    ),
    checkbox("The device does not lie level", own.tilted, (tilted) => {
      own.tilted = tilted;
      // Their heights were taken in the air.
      if (tilted) own.corners = CORNERS.map(() => undefined);
    }),
    finger() && row(button("Forget the glass", forgetGlass, { class: "quiet", title: "For a device that lies lower" })),
  );
}

function naming() {
  const own = theDraft();
  const side = (/** @type {number} */ i) =>
    field(
      i ? "Height" : "Width in pixels",
      input(own.pixels[i], (text) => (own.pixels[i] = text), { type: "number", placeholder: "if known" }),
    );
  return row(
    field(
      "Device",
      input(own.name, (name) => (own.name = name.trim())),
    ),
    field(
      "GUI map",
      input(own.map, (name) => (own.map = name.trim())),
    ),
    !session.state.maps.includes(own.map) && [side(0), side(1)],
  );
}

async function calibrate() {
  findings = [];
  findings = await ask("calibrate");
  await order("state");
  if (findings.every(({ is }) => is !== "fault")) await order("connect");
}

function finish() {
  const { corners, glass, tilted, clearance } = theDraft();
  const { rig, link } = session.state;
  const saved = rig && rig.underRobot && !rig.simulated && rig.devices.includes(theDraft().name);
  const ready = corners.every(Boolean) && (tilted || glass !== undefined);
  const usable = saved && rig.calibrated && link.is !== "jogging";
  return card(
    heading(3, "Save and calibrate", usable),
    naming(),
    field(
      "Clearance above the glass for travel, in mm",
      input(clearance, (mm) => (theDraft().clearance = mm), {
        type: "number",
        placeholder: `at least ${CLEARANCE_MM}`,
      }),
    ),
    note(
      "Show a still, light picture on the device. The finger then moves over it for half a minute, and never touches it.",
    ),
    row(
      usable && onwards(),
      button(
        "Save and calibrate",
        () => [attempt("Saving", () => saveRobot().catch(withoutPlaces)), attempt("Calibrating", calibrate)],
        { class: !usable && "primary", disabled: !ready },
      ),
      usable && button("Add a device", addDevice, { class: "quiet" }),
    ),
    findings.map(({ is, problem }) => finding(problem, is)),
  );
}

function direct() {
  const own = theDraft();
  const use = () =>
    attempt("Connecting", async () => {
      await save({ connect: own.connect, robot_corners: null, glass_z: null, calibration: null }, {});
      await order("connect");
      tell("The rig file is saved.");
    });
  const open = session.state.link.is === "open";
  return card(
    "Connect to the device",
    field(
      "Address, or a picture's file",
      input(own.connect, (text) => (own.connect = text.trim()), {
        placeholder: "vnc://host:5900, adb://SERIAL or screenshot.png",
      }),
    ),
    naming(),
    row(open && onwards(), button("Save and connect", use, { class: !open && "primary", disabled: !own.connect })),
  );
}

export function view() {
  const { link, problems, rig } = session.state;
  if (choice() === "robot" && !plugged) {
    plugged = { ports: [], cameras: [] };
    look();
  }
  const steps = { sim: simulated, direct, robot: () => [connection(), places(), finish()] }[choice()];
  const idle = link.is === "closed" && !session.doing.length;
  const welcome = [
    h("img", { src: "icon.svg", alt: "" }),
    h("h1", {}, "Teach the robot your device"),
    h(
      "p",
      {},
      "Set up the rig, point at what is on the screen, and record a test into Excel. The live picture will show here.",
    ),
  ];
  return {
    panel: [problems.map((problem) => finding(problem, "fault")), kinds(), steps?.()],
    stage: {
      raw: true,
      cover: idle && [welcome, rig?.simulated && choice() === "sim" && button("Connect", connect)],
      hint: idle
        ? ""
        : "The camera's whole picture. It should show the screen, a centimetre around it, and the finger.",
    },
  };
}
