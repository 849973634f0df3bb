// Holds what the tester has entered in the Rig pane, and turns it into the smallest change of the rig file.

import { askToChange } from "./changes.js";
import { agrees } from "./question.js";
import { Cancelled, order, refusal, session } from "./session.js";
import { difference, isSame } from "./tables.js";
import { keepUnsaved } from "./unsaved.js";

/** @import { Entry, Point, Problem } from "./session.js" */
/** @typedef {ReturnType<typeof fieldsOf>} Fields */
/**
 * @typedef {object} Draft
 * @property {Fields} base what the file said of each field when the tester changed it
 * @property {Fields} own
 * @property {Partial<Fields>} otherZero the marks that count from the other kind of zero
 * @property {string[]} pixels
 * @property {string} clearance
 * @property {string} newKey
 */

export const CORNERS = ["Top left", "Top right", "Bottom right", "Bottom left"];
/** Travel off the screen keeps this far above the glass, which clears a usual case. */
export const CLEARANCE_MM = 4;
/** What the rig file assumes for `hover_mm`. */
const HOVER_MM = 2;
const LARGEST_SIDE = 8192;
/** The key of the draft of a device that is not in the file yet. */
const NEW = "";

const noMarks = () => ({
  /** @type {?number} */
  glass: null,
  /** @type {(?number)[]} Of a device that does not lie level. */
  heights: CORNERS.map(() => null),
  /** @type {(?Point)[]} */
  corners: CORNERS.map(() => null),
  /** @type {Record<string, Point>} */
  keys: {},
  /** @type {?Point} */
  park: null,
  /** @type {?number} */
  safeZ: null,
});

const devices = () => /** @type {Record<string, Entry>} */ (session.state.rigFile.device ?? {});

/** What the rig file says of a device. Null stands for what it leaves out. @param {string} saved */
function fieldsOf(saved) {
  const { robot = {}, camera = {} } = session.state.rigFile;
  const [entry, none] = [devices()[saved] ?? {}, noMarks()];
  const tilted = Array.isArray(entry.glass_z);
  const name = saved || ([..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((letter) => !(letter in devices())) ?? "");
  return structuredClone({
    name,
    map: /** @type {string} */ (entry.map ?? (name === "A" ? "device" : `device-${name.toLowerCase()}`)),
    connect: /** @type {?string} */ (entry.connect ?? null),
    source: /** @type {?string} */ ((entry.camera ?? camera).source ?? null),
    kind: /** @type {?string} */ (robot.kind ?? null),
    port: /** @type {?string} */ (robot.port ?? null),
    baud: /** @type {?number} */ (robot.baud ?? null),
    homing: /** @type {?boolean} */ (robot.homing ?? null),
    tilted,
    glass: /** @type {?number} */ (tilted ? null : (entry.glass_z ?? null)),
    heights: /** @type {(?number)[]} */ (tilted ? entry.glass_z : none.heights),
    corners: /** @type {(?Point)[]} */ (entry.robot_corners ?? none.corners),
    keys: /** @type {Record<string, Point>} */ (entry.keys ?? {}),
    park: /** @type {?Point} */ (robot.park ?? null),
    safeZ: /** @type {?number} */ (robot.safe_z ?? null),
  });
}

export const rigWork = {
  /** The kind of rig that the tester has clicked. */
  kind: "",
  isAdding: false,
  /** @type {Record<string, Draft>} By the device's name in the file. */
  drafts: {},
};

/** @param {Draft} draft */
export const isChanged = ({ base, own, otherZero, pixels, clearance }) =>
  !isSame(base, own) || Object.keys(otherZero).length > 0 || Boolean(clearance + pixels.join(""));

keepUnsaved(
  "rig",
  () => (rigWork.isAdding || Object.values(rigWork.drafts).some(isChanged) ? rigWork : null),
  (stored) => Object.assign(rigWork, stored),
);

/** The name in the file of the device that is being set up. It is empty for a new one. */
export function savedName() {
  const names = rigWork.isAdding ? [] : Object.keys(devices());
  return names.find((name) => name === session.state.rig?.device) ?? names[0] ?? NEW;
}

/** Each field that the tester has not changed follows the file. */
export function theDraft() {
  const [name, fresh] = [savedName(), fieldsOf(savedName())];
  const draft = (rigWork.drafts[name] ??= {
    base: fresh,
    own: structuredClone(fresh),
    otherZero: {},
    pixels: ["", ""],
    clearance: "",
    newKey: "",
  });
  const [base, own] = /** @type {Entry[]} */ ([draft.base, draft.own]);
  for (const [key, value] of Object.entries(fresh).filter(([key, value]) => !isSame(base[key], value))) {
    if (isSame(own[key], base[key]) || isSame(own[key], value)) [base[key], own[key]] = [value, structuredClone(value)];
  }
  return draft;
}

export function dropDraft() {
  delete rigWork.drafts[savedName()];
  rigWork.isAdding = false;
}

/** Places count from elsewhere then, so the marks are put aside until it is switched back. @param {boolean} homing */
export function setHoming(homing) {
  const draft = theDraft();
  const marks = Object.fromEntries(Object.entries(draft.own).filter(([key]) => key in noMarks()));
  const written = homing === (draft.base.homing ?? true) ? draft.base.homing : homing && null;
  Object.assign(draft.own, noMarks(), draft.otherZero, { homing: written });
  draft.otherZero = isSame(marks, noMarks()) ? {} : marks;
}

/** The tables of the rig file that hold these fields. @param {Fields} fields @param {string} name @returns {Entry} */
function tablesOf(fields, name) {
  const { map, connect, source, kind, port, baud, homing, tilted, glass, heights, corners, keys, park, safeZ } = fields;
  const { base, own } = theDraft();
  // A camera that other devices share stays theirs.
  const isShared = Object.entries(devices()).some(
    ([other, entry]) => other !== savedName() && !entry.connect && !entry.camera,
  );
  const hasOwnCamera = devices()[savedName()]?.camera || (isShared && fields !== base && own.source !== base.source);
  const entry = {
    map: fields === base && !savedName() ? null : map,
    connect,
    glass_z: tilted ? heights : glass,
    robot_corners: corners.every(Boolean) ? corners : null,
    keys: Object.keys(keys).length ? keys : null,
    camera: hasOwnCamera ? { source } : null,
  };
  const tables = {
    robot: { kind, port, baud, homing, safe_z: safeZ, park },
    camera: { source: hasOwnCamera ? session.state.rigFile.camera?.source : source },
    device: { [name]: entry },
  };
  return JSON.parse(JSON.stringify(tables, (_, value) => value ?? undefined));
}

/** The robot's and the camera's tables, for jogging. */
export function connectionTables() {
  const { own } = theDraft();
  if (/^([\w.-]+:\d+|\d+\.\d+\.|localhost\b)/.test(own.source ?? "")) {
    throw refusal(
      "the camera's address lacks its beginning",
      `write http://${own.source}, or rtsp:// for such a camera`,
    );
  }
  if (own.baud !== null && !(Number.isInteger(own.baud) && own.baud > 0)) {
    throw refusal("the baud rate must be a whole number above 0", "most controllers use 115200");
  }
  const { robot, camera } = session.state.rigFile;
  const typed = {
    kind: own.kind ?? "grbl",
    port: robot?.command ? undefined : (own.port ?? "none"),
    baud: own.baud ?? undefined,
    homing: own.homing ?? undefined,
  };
  const safe_z = own.homing === false ? 0 : (own.safeZ ?? undefined);
  return [
    { ...robot, ...typed, safe_z },
    { ...(devices()[savedName()]?.camera ?? camera), source: own.source },
  ];
}

function mapSize() {
  const { pixels, own } = theDraft();
  if (!pixels.join("") || session.state.maps.includes(own.map)) return null;
  if (pixels.map(Number).every((side) => Number.isInteger(side) && side >= 1 && side <= LARGEST_SIDE))
    return pixels.map(Number);
  throw refusal(
    `the width and the height must be whole numbers from 1 to ${LARGEST_SIDE}`,
    "give both, or leave both empty",
  );
}

/**
 * @param {Fields} fields @param {boolean} dropsCalibration @param {string} [password]
 * @returns {Promise<{ is: string, problem: Problem }[]>} what the calibration has found
 */
async function save(fields, dropsCalibration, password) {
  const [saved, { base }, { name, map }] = [savedName(), theDraft(), fields];
  if (!name || !map) throw refusal(`the ${name ? "GUI map" : "device"} needs a name`);
  if (name !== saved && name in devices()) throw refusal(`there is a device ${name} already`, "choose another name");
  const [old, fresh] = [tablesOf(base, name), tablesOf(fields, name)];
  const patch = difference(old, fresh);
  if (dropsCalibration) patch.device = { [name]: { ...patch.device?.[name], calibration: null } };
  const rename = saved && saved !== name ? [["device", saved], name] : null;
  const details = {
    rename,
    patch,
    was: difference(fresh, old),
    device: name,
    size: mapSize(),
    password: password || null,
  };
  const findings = await askToChange("save-rig", details);
  if (findings.every((/** @type {{ is: string }} */ { is }) => is !== "fault")) dropDraft();
  await order("state");
  return findings;
}

/** @param {string} password */
export async function saveDirect(password) {
  const { base, own } = theDraft();
  if (!/:\/\/|\.(png|jpe?g)$/i.test(own.connect ?? "")) {
    throw refusal(
      "this is neither an address nor a picture's file",
      "write vnc://HOST:5900 or adb://SERIAL, or name a .png or .jpg file",
    );
  }
  const isTaught = base.corners.some(Boolean);
  const message =
    "Its glass, corners and calibration are then taken out of the rig file. To keep them, use “Add a device”.";
  if (isTaught && !(await agrees({ title: `Take device ${base.name} off the robot?`, message, yes: "Take it off" })))
    throw new Cancelled();
  const { park, safeZ } = base;
  await save(
    { ...base, ...noMarks(), park, safeZ, tilted: false, name: own.name, map: own.map, connect: own.connect },
    isTaught,
    password,
  );
}

/** Refuses a place from which the arm is sure to hide the screen. @param {Point} place */
export function validateParking([x, y]) {
  const { corners } = theDraft().own;
  const side = (/** @type {?Point} */ a, /** @type {number} */ i) => {
    const b = corners[(i + 1) % 4];
    return a && b ? Math.sign((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) : NaN;
  };
  if (Math.abs(corners.map(side).reduce((a, b) => a + b)) === 4) {
    throw refusal("the parking place lies over the screen", "move the arm until it hides nothing, and mark that place");
  }
}

/** The heights at which the finger touches a device. @param {Entry} entry @returns {number[]} */
const heightsOf = ({ glass_z = [], keys = {} }) => [glass_z, Object.values(keys).map((at) => at[2])].flat();

/** `safe_z` changes only if the tester asks for that, or if a new mark needs it. @param {Entry} entry the device's new table */
function travelHeight(entry) {
  const { own, clearance } = theDraft();
  const others = Object.entries(devices()).filter(([name]) => name !== savedName());
  const top = Math.max(...[entry, ...others.map(([, other]) => other)].flatMap(heightsOf));
  const least = devices()[savedName()]?.hover_mm ?? HOVER_MM;
  if (clearance && !(Number(clearance) >= least)) {
    throw refusal(
      `a clearance of ${clearance} mm is too small`,
      `give at least ${least} mm, and more than the device's case rises above its glass`,
    );
  }
  const isHigher = Math.max(...heightsOf(entry)) > Math.max(...heightsOf(devices()[savedName()] ?? {}));
  if (!clearance && own.safeZ !== null && (!isHigher || own.safeZ >= top + CLEARANCE_MM)) return own.safeZ;
  return Math.round((top + Number(clearance || CLEARANCE_MM)) * 100) / 100;
}

export async function saveRobot() {
  const { base, own } = theDraft();
  connectionTables();
  const hasOthers = Object.entries(devices()).some(([name, entry]) => name !== savedName() && entry.robot_corners);
  if (hasOthers && (own.homing ?? true) !== (base.homing ?? true)) {
    throw refusal("the other devices were taught from the old zero", "remove them first, and then teach them again");
  }
  const [old, fresh] = [base, own].map((fields) => tablesOf(fields, own.name).device[own.name]);
  const safeZ = travelHeight(fresh);
  if (own.homing === false && safeZ > 0) {
    throw refusal("the arm's mark is too close above the glass", "choose a higher mark, and show it the device again");
  }
  const park = own.homing === false ? [0, 0, 0] : own.park && [own.park[0], own.park[1], Math.max(own.park[2], safeZ)];
  if (!park)
    throw refusal(
      "the parking place is not marked",
      "raise the arm, move it until it hides nothing, and mark that place",
    );
  validateParking(park);
  // Heights that were marked by touch are no typing mistakes, so the old calibration need not guard against them.
  const isMarkedAgain = !isSame(heightsOf(old), heightsOf(fresh));
  return save({ ...own, kind: own.kind ?? "grbl", connect: null, park, safeZ }, isMarkedAgain);
}

export async function removeDevice() {
  await askToChange("save-rig", { patch: { device: { [savedName()]: null } } });
  dropDraft();
  await order("state");
}
