// Draws the Rig pane, which leads from a port and a camera to a saved and calibrated rig file.

import { button, card, checkbox, field, h, input, note, row, select } from "./dom.js";
import { finger, jogByKey, jogPad } from "./jog.js";
import { faultCover } from "./link.js";
import { agrees } from "./question.js";
import * as drafts from "./rig-draft.js";
import { heading, isMarked, marksCard } from "./rig-marks.js";
import {
  ask,
  attempt,
  connect,
  counted,
  finding,
  order,
  problemsOf,
  query,
  Refusal,
  session,
  tell,
} from "./session.js";

/** @import { Problem } from "./session.js" */
/** @typedef {{ name: string, label: string }} Plugged */

const { rigWork, theDraft } = drafts;

/** @type {{ ports: Plugged[], cameras: Plugged[] } | undefined} */
let plugged;
/** @type {{ is: string, problem: Problem }[]} */
let findings = [];
/** It is never stored. */
let password = "";

export const press = jogByKey;

const look = async () => (plugged = await query("plugged"));
export const update = async () => choice() === "robot" && !plugged && look();

function choice() {
  const { rig } = session.state;
  return rigWork.kind || (!rig ? "" : rig.simulated ? "sim" : rig.underRobot ? "robot" : "direct");
}

/** @param {string} kind */
function choose(kind) {
  [rigWork.kind, findings] = [kind, []];
  if (kind === "sim") attempt("Starting the simulated rig", () => order("use-sim").then(() => order("connect")));
  else if (session.state.rig?.simulated) attempt("Disconnecting", () => order("disconnect"));
}

function kinds() {
  const kind = (/** @type {string} */ own, /** @type {string} */ name, /** @type {string} */ what) =>
    button([h("b", {}, name), h("small", {}, what)], () => choose(own), { "aria-pressed": String(choice() === own) });
  return card(
    rigWork.isAdding
      ? ["How is the new device reached?", button("Cancel", discard, { class: "quiet" })]
      : "What do you test on?",
    h(
      "div.kinds",
      {},
      kind("robot", "Robot", "A finger presses, a camera reads"),
      kind("direct", "Direct", "VNC, adb, or a screenshot"),
      !rigWork.isAdding && kind("sim", "Simulated rig", "Try it all with no hardware"),
    ),
  );
}

async function discard() {
  const isWork = drafts.isChanged(theDraft());
  if (isWork && !(await agrees({ title: "Throw away what is not saved?", yes: "Throw it away" }))) return;
  drafts.dropDraft();
  [rigWork.kind, findings] = ["", []];
}

const onwards = () => h("a.button.primary", { href: "#map" }, "Next: map a screen");

/** Removes the line numbers from an error, because what was typed here is not in a file yet. @param {unknown} error */
function withoutPlaces(error) {
  if (!(error instanceof Refusal)) throw error;
  throw new Refusal({
    problems: problemsOf(error).map(({ message, help }) => ({ message, help })),
    safetyStop: error.safetyStop,
  });
}

/** @param {string} label @param {() => Promise<unknown>} work */
const tryDraft = (label, work) => attempt(label, () => work().catch(withoutPlaces));

const watch = async () => order("watch", { tables: drafts.connectionTables() });

async function home() {
  await watch();
  await order("home");
  const { own } = theDraft();
  if (own.homing !== false) own.park ??= finger() ?? null;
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

/** @param {string} label @param {"source" | "port"} key @param {Plugged[] | undefined} found @param {string} example */
function pluggedField(label, key, found, example) {
  const { own } = theDraft();
  const offer = (/** @type {Plugged} */ { name, label }) =>
    button([name, label && h("small", {}, label)], () => (own[key] = name), {
      "aria-pressed": String(own[key] === name),
    });
  return [
    field(
      label,
      input(own[key] ?? "", (text) => (own[key] = text.trim() || null), { placeholder: example }),
    ),
    h("div.chips", {}, found && (found.length ? found.map(offer) : h("small", {}, "None is plugged in by USB."))),
  ];
}

function serialFields() {
  const { own } = theDraft();
  /** @type {[string, string][]} */
  const firmwares = [
    ["grbl", "Grbl, grblHAL or FluidNC"],
    ["marlin", "Marlin"],
  ];
  return [
    pluggedField("Robot's port", "port", plugged?.ports, "COM3, or /dev/ttyUSB0"),
    row(
      field(
        "Firmware",
        select(own.kind === "marlin" ? "marlin" : "grbl", firmwares, (kind) => (own.kind = kind)),
      ),
      field(
        "Baud",
        input(own.baud ?? "", (baud) => (own.baud = baud ? Number(baud) : null), {
          type: "number",
          placeholder: 115200,
        }),
      ),
    ),
    checkbox("It has no homing switches", own.homing === false, (none) => drafts.setHoming(!none)),
    own.homing === false &&
      note(
        "Mark a place on the frame where the finger is high up and the arm hides nothing. Put the arm there by hand. Every run starts and parks on that mark.",
      ),
  ];
}

function connection() {
  const [{ own }, { link }] = [theDraft(), session.state];
  const [hasSwitches, isProgram, isOpen] = [
    own.homing !== false,
    own.kind === "program",
    link.is === "open" && !link.fault,
  ];
  if (finger()) {
    const leave = button("Disconnect", () => attempt("Going back", () => order("disconnect")), { class: "quiet" });
    return card([heading(1, hasSwitches ? "Connected and homed" : "Connected", !link.fault), leave]);
  }
  return card(
    heading(1, "Connect", isOpen),
    pluggedField("Camera", "source", plugged?.cameras, "a USB camera, or http://… of an MJPEG stream"),
    !isProgram && serialFields(),
    row(
      button(hasSwitches ? "Home the robot" : "The arm is on its mark", () => tryDraft("Homing", home), {
        class: !isOpen && "primary",
        disabled: !own.source || !(own.port || isProgram),
      }),
      button("Show the camera", () => tryDraft("Opening the camera", watch), { disabled: !own.source }),
      button("Look again", look, { class: "quiet" }),
    ),
  );
}

function naming() {
  const { own, pixels } = theDraft();
  const side = (/** @type {string} */ label, /** @type {number} */ i) =>
    field(
      label,
      input(pixels[i], (text) => (pixels[i] = text), { type: "number", placeholder: "if known" }),
    );
  return [
    row(
      field(
        "Device's name",
        input(own.name, (name) => (own.name = name.trim())),
      ),
      field(
        "GUI map",
        input(own.map, (name) => (own.map = name.trim())),
      ),
    ),
    !session.state.maps.includes(own.map) && row(["Screen's width in pixels", "Screen's height in pixels"].map(side)),
  ];
}

/** Whether the rig file has this device, as it is shown and in working order. */
function isSaved() {
  const { rig } = session.state;
  const isChosenKind = rig?.underRobot === (choice() === "robot");
  return Boolean(
    rig?.calibrated && !rig.simulated && isChosenKind && drafts.savedName() && !drafts.isChanged(theDraft()),
  );
}

/** What is fine is folded away. */
function findingList() {
  const shown = (/** @type {boolean} */ isFine) =>
    findings.filter(({ is }) => isFine === (is === "fine")).map(({ is, problem }) => finding(problem, is));
  const fine = shown(true);
  const summary = h("summary", {}, `${counted(fine.length, "check")} passed`);
  return [shown(false), fine.length > 0 && h("details", {}, summary, fine)];
}

/** What can be done with a device that the rig file has. */
function furtherActions() {
  const examine = () => attempt("Examining the rig", async () => (findings = await ask("examine")));
  const add = () => ([rigWork.isAdding, findings] = [true, []]);
  const hasOthers = Object.keys(session.state.rigFile.device ?? {}).length > 1;
  const remove = () => attempt("Removing the device", drafts.removeDevice);
  return [
    findingList(),
    drafts.savedName() &&
      h(
        "div.chips.actions",
        {},
        isSaved()
          ? button("Examine the rig", examine, { class: "quiet", title: "As tapsheet doctor. A robot homes and moves" })
          : button("Discard the changes", discard, { class: "quiet" }),
        button("Add a device", add, { class: "quiet" }),
        hasOthers && button("Remove this device", remove, { class: "quiet danger" }),
      ),
  ];
}

async function saveAndCalibrate() {
  findings = [];
  // A calibration takes a while, so its fault must stay until the tester is back.
  findings = await drafts.saveRobot().catch((error) => {
    if (!(error instanceof Refusal && error.rigFault) || error.safetyStop) throw error;
    return error.problems.map((problem) => ({ is: "fault", problem }));
  });
  if (findings.every(({ is }) => is !== "fault")) return order("connect");
  const help = "the rig file is as it was, and your marks are kept";
  findings.push({ is: "warning", problem: { message: "nothing is saved", help } });
}

function finish() {
  const [draft, usable] = [theDraft(), isSaved() && session.state.link.is !== "jogging"];
  const clearance = input(draft.clearance, (mm) => (draft.clearance = mm), {
    type: "number",
    placeholder: draft.own.safeZ === null ? drafts.CLEARANCE_MM : "as it is",
  });
  return card(
    heading(3, "Save and calibrate", usable),
    naming(),
    field("Clearance above the glass for travel, in mm", clearance),
    note(
      "Show a still, light picture on the device. The finger then moves over it for half a minute, and never touches it.",
    ),
    row(
      usable && onwards(),
      button("Save and calibrate", () => tryDraft("Calibrating", saveAndCalibrate), {
        class: !usable && "primary",
        disabled: !isMarked(),
      }),
    ),
    furtherActions(),
  );
}

function direct() {
  const [{ own }, { link }] = [theDraft(), session.state];
  if (own.kind === "manual" && !own.connect && drafts.savedName()) {
    return card("A person presses this device", note("It is set up in the rig file."), furtherActions());
  }
  const use = () =>
    tryDraft("Connecting", () => drafts.saveDirect(password).then(() => tell("The rig file is saved.")));
  const usable = isSaved() && link.is === "open" && !link.fault;
  const address = input(own.connect ?? "", (text) => (own.connect = text.trim() || null), {
    placeholder: "vnc://host:5900, adb://SERIAL or screenshot.png",
  });
  return card(
    "Connect to the device",
    field("Address, or a picture's file", address),
    /^vnc:/i.test(own.connect ?? "") && [
      field(
        "Password, if it has one",
        input(password, (text) => (password = text), { type: "password" }),
      ),
      note(
        "It is kept until this page ends, and never written to a file. Other runs take it from TAPSHEET_VNC_PASSWORD.",
      ),
    ],
    naming(),
    row(usable && onwards(), button("Save and connect", use, { class: !usable && "primary", disabled: !own.connect })),
    furtherActions(),
  );
}

function welcome() {
  const { rig } = session.state;
  const canConnect = choice() === "sim" ? rig?.simulated : isSaved();
  return [
    h("img", { src: "icon.svg", alt: "" }),
    h("h1", {}, "Teach the robot your device"),
    h(
      "p",
      {},
      "Set up the rig, point at what is on the screen, and record a test into Excel. The live picture will show here.",
    ),
    canConnect && button(choice() === "robot" ? "Home and connect" : "Connect", connect),
  ];
}

export function view() {
  const { link, problems } = session.state;
  const steps = { sim: simulated, direct, robot: () => [connection(), marksCard(), finish()] }[choice()];
  const idle = link.is === "closed" && !session.doing.length;
  const hint =
    choice() === "direct"
      ? ""
      : "The camera's whole picture. It should show the screen, a centimetre around it, and the finger.";
  return {
    panel: [problems.map((problem) => finding(problem, "fault")), kinds(), steps?.()],
    stage: { raw: true, cover: faultCover() ?? (idle && welcome()), hint: idle ? "" : hint },
  };
}
