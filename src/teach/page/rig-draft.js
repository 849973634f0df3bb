// Holds what the tester has entered in the Rig pane, and turns it into a change of the rig file.

import { order, refusal, session } from "./session.js";

/** @import { Entry, Point } from "./session.js" */

export const CORNERS = ["Top left", "Top right", "Bottom right", "Bottom left"];
/** Travel off the screen keeps this far above the glass, which clears a usual case. */
export const CLEARANCE_MM = 4;

/** What the rig file says of a device, or would. @param {string} [name] */
function draftOf(name) {
  const { robot = {}, camera = {}, device = {} } = session.state.rigFile;
  const own = name ?? Object.keys(device).find((known) => known === session.state.rig?.device) ?? "A";
  const entry = device[own] ?? {};
  const heights = [entry.glass_z].flat();
  return {
    name: own,
    map: String(entry.map ?? "device"),
    pixels: ["", ""],
    connect: String(entry.connect ?? ""),
    /** @type {Entry} */
    robot: {
      kind: robot.kind ?? "grbl",
      port: robot.port ?? "",
      baud: robot.baud ?? 115200,
      homing: robot.homing ?? true,
    },
    /** @type {Entry} */
    camera: { source: "", ...(entry.camera ?? camera) },
    /** @type {number | undefined} */
    glass: heights[0],
    tilted: heights.length === 4,
    /** @type {(Point | undefined)[]} With the height of the glass there. */
    corners: CORNERS.map((_, i) => entry.robot_corners && [...entry.robot_corners[i], heights[i] ?? heights[0]]),
    /** @type {Record<string, Point>} */
    keys: { ...entry.keys },
    newKey: "",
    /** @type {Point | undefined} */
    park: robot.park,
    clearance: "",
  };
}

/** @type {?ReturnType<typeof draftOf>} */
let draft = null;
/** @type {string | undefined} The device that was selected when the draft began. */
let draftFor;

export function theDraft() {
  const device = session.state.rig?.device;
  if (device !== draftFor) [draft, draftFor] = [null, device];
  return (draft ??= draftOf());
}

export function addDevice() {
  const taken = Object.keys(session.state.rigFile.device ?? {});
  draft = draftOf([..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((name) => !taken.includes(name)));
}

/** @param {Entry} entry @param {Entry} rest */
export async function save(entry, rest) {
  const { name, map, pixels } = theDraft();
  const patch = { ...rest, device: { [name]: { map, ...entry } } };
  await order("save-rig", { patch, device: name, size: pixels.every(Number) ? pixels.map(Number) : null });
  draft = null;
}

export async function saveRobot() {
  const { name, robot, camera, glass, tilted, corners, keys, park, clearance } = theDraft();
  const old = session.state.rigFile;
  const heights = tilted ? corners.map((at) => at?.[2] ?? NaN) : [glass ?? NaN];
  const top = Math.max(...heights, ...Object.values(keys).map((at) => at[2]));
  // Another device may need the height that the file has.
  const safe = clearance ? top + Number(clearance) : Math.max(top + CLEARANCE_MM, old.robot?.safe_z ?? -Infinity);
  const [safe_z, others] = [
    Math.round(safe * 100) / 100,
    Object.keys(old.device ?? {}).filter((other) => other !== name),
  ];
  if (!robot.homing && safe_z > 0) {
    throw refusal("the arm's mark is too close above the glass", "choose a higher mark, and show it the device again");
  }
  const ownCamera = old.device?.[name]?.camera || (others.length && old.camera && old.camera.source !== camera.source);
  const gone = Object.fromEntries(Object.keys(old.device?.[name]?.keys ?? {}).map((key) => [key, null]));
  const glass_z = tilted ? heights : glass;
  const before = old.device?.[name] ?? {};
  // Heights that were marked by touch are no typing mistakes, so the old calibration need not guard against them.
  const isNew = (/** @type {unknown} */ now, /** @type {unknown} */ then) =>
    then !== undefined && JSON.stringify(now) !== JSON.stringify(then);
  const isMarkedAgain =
    isNew(glass_z, before.glass_z) || Object.entries(keys).some(([key, at]) => isNew(at, before.keys?.[key]));
  return save(
    {
      connect: null,
      calibration: isMarkedAgain ? null : undefined,
      glass_z,
      robot_corners: corners.map((at) => at?.slice(0, 2)),
      keys: Object.keys(keys).length ? { ...gone, ...keys } : null,
      camera: ownCamera ? camera : undefined,
    },
    {
      robot: {
        ...robot,
        homing: robot.homing ? null : false,
        safe_z,
        park: robot.homing && park ? [park[0], park[1], Math.max(park[2], safe_z)] : [0, 0, 0],
      },
      camera: ownCamera ? undefined : camera,
    },
  );
}
