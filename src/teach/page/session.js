// Talks to tapsheet, and holds what it last said: the project, the rig, the map, and what the screen shows.

import { h, redraw } from "./dom.js";
import { reply } from "./question.js";
import { mapOf, plain } from "./tables.js";

/** @typedef {number[]} Point */
/** @typedef {number[]} Box */
/** @typedef {Record<string, any>} Entry a table of a TOML file */
/** @typedef {{ message: string, place?: string | null, help?: string | null }} Problem */
/** @typedef {{ area: Box, room: Box, text: string, sure: boolean }} Line `room` is the box that it could fill */
/** @typedef {{ name: string, entry: Entry, inherited: boolean }} Named */
/** @typedef {Named & { objects: Named[] }} Screen */
/** @typedef {{ name: string, size: Point, screens: Screen[], keyboards: Named[], popups: Named[] }} GuiMap */
/** @typedef {{ lines: Line[], showing: string[], places: [string, string, Box][] }} Survey */
/** @typedef {{ outcome: string, seen?: string, why?: string, cell?: string }} Verdict */
/** @typedef {{ problems: Problem[], tone: string, action?: [string, () => unknown] }} Notice */
/** @typedef {{ problems: Problem[], rigFault?: boolean, safetyStop?: boolean, concern?: ?string }} Refused */
/** @typedef {{ number: number, label: string, time: string, files: string[], isUndone: boolean }} Change */
/**
 * @typedef {object} State
 * @property {string} project
 * @property {string} files differs whenever a file of the project has been saved
 * @property {?{ name: string, simulated: boolean, devices: string[], device: string, underRobot: boolean,
 *   calibrated: boolean, keys: string[] }} rig
 * @property {Entry} rigFile
 * @property {?GuiMap} map
 * @property {string[]} maps
 * @property {{ name: string, kind: string, hint: string }[]} types
 * @property {string[]} books those that can take a test, by their paths in the folder `workbooks`
 * @property {string[]} workbooks all, by their paths in the project
 * @property {string[]} variables those that have been given a value on the page
 * @property {string[]} instruments
 * @property {?Change} lastChange
 * @property {Problem[]} problems
 * @property {{ is: "closed" | "jogging" | "open", at?: number[] | null, fault?: ?Refused }} link
 * @property {{ padIsShown: boolean, touched: ?Point }} jog
 */

export const session = {
  /** @type {State} */
  state: {
    project: "",
    files: "",
    rig: null,
    rigFile: {},
    map: null,
    maps: [],
    types: [],
    books: [],
    workbooks: [],
    variables: [],
    instruments: [],
    lastChange: null,
    problems: [],
    link: { is: "closed" },
    jog: { padIsShown: false, touched: null },
  },
  /** @type {Survey} */
  survey: { lines: [], showing: [], places: [] },
  /** @type {string[]} What is being done, the oldest first. */
  doing: [],
  /** @type {?Notice} */
  notice: null,
};

export class Refusal extends Error {
  /** @param {Refused} refused */
  constructor({ problems, rigFault = false, safetyStop = false, concern = null }) {
    super(problems[0]?.message);
    this.problems = problems;
    this.rigFault = rigFault;
    this.safetyStop = safetyStop;
    this.concern = concern;
  }
}

/** @param {string} message @param {string} [help] */
export const refusal = (message, help) => new Refusal({ problems: [{ message, help }] });

/** The tester has answered a question with no. That is no error. */
export class Cancelled extends Error {}

/** @param {string} path @param {object} body @param {RequestInit} options @returns {Promise<any>} */
async function post(path, body, options = {}) {
  const gone = refusal("tapsheet does not answer", "start `tapsheet teach` again, and open the address that it prints");
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body), ...options }).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (answer === undefined) throw gone;
  if (!response?.ok) throw new Refusal(answer);
  return answer;
}

/** @param {string} what @param {object} details */
export const ask = (what, details = {}) => post("order", { do: what, ...details });

/** A request that does not wait for the rig. @param {string} what @param {object} details @param {RequestInit} [options] */
export const query = (what, details = {}, options) => post("query", { do: what, ...details }, options);

/** A request that is answered with the new state. @param {string} what @param {object} details */
export const order = async (what, details = {}) => adopt(await ask(what, details));

/** @param {any} state */
export function adopt(state) {
  session.state = { ...state, rigFile: plain(state.rigFile) ?? {}, map: state.map && mapOf(state.map) };
  redraw();
}

/** How long a notice stays. An error takes longer to read. */
const NOTICE_MS = { fine: 6000, other: 20_000 };

let turn = Promise.resolve();
let stops = 0;

/**
 * Runs some work after all earlier work. It shows the label meanwhile, and any error afterwards.
 * @param {string} label @param {() => Promise<unknown>} work
 */
export function attempt(label, work) {
  const stopsBefore = stops;
  session.doing.push(label);
  session.notice = null;
  redraw();
  turn = turn.then(async () => {
    try {
      if (stops === stopsBefore) await work();
    } catch (error) {
      if (stops === stopsBefore && !(error instanceof Cancelled)) complain(error);
      // The clicks that came meanwhile relied on this work, so they are dropped.
      stops += 1;
      await order("state").catch(() => {});
    }
    session.doing.shift();
    redraw();
  });
  return turn;
}

export async function stop() {
  stops += 1;
  reply(null);
  const stopped = post("stop", {}).then(() => order("state"));
  await stopped.then(() => tell("Stopped. The rig is disconnected.", "warning"), complain);
}

export const connect = () => attempt("Connecting", () => order("connect"));

/** @param {unknown} error @returns {Problem[]} */
export const problemsOf = (error) => (error instanceof Refusal ? error.problems : [{ message: String(error) }]);

const allowMotion = () =>
  attempt("Allowing motion", async () => {
    await order("allow-motion");
    tell("The robot may move again. It will home when you connect it.");
  });

/** The button that fixes an error, if there is one. @param {unknown} error @returns {Notice["action"]} */
export function remedyFor(error) {
  if (!(error instanceof Refusal)) return undefined;
  if (error.safetyStop) return ["Allow motion", allowMotion];
  return error.rigFault && session.state.link.is === "open" ? ["Connect again", connect] : undefined;
}

/** A notice goes by itself, unless it offers the remedy for an error. @param {Notice} notice */
function notify(notice) {
  session.notice = notice;
  redraw();
  if (notice.action && notice.tone === "fault") return;
  const expire = () => {
    if (session.notice === notice) session.notice = null;
    redraw();
  };
  setTimeout(expire, notice.tone === "fine" ? NOTICE_MS.fine : NOTICE_MS.other);
}

/** @param {unknown} error */
export const complain = (error) => notify({ problems: problemsOf(error), tone: "fault", action: remedyFor(error) });

/** @param {string} message @param {string} tone @param {[string, () => unknown]} [action] */
export const tell = (message, tone = "fine", action) => notify({ problems: [{ message }], tone, action });

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Problem} problem @param {string} tone */
export const finding = ({ message, place, help }, tone) =>
  h(
    `div.finding.${tone}`,
    {},
    h("div", {}, h("b", {}, sentence(message)), help && h("p", {}, sentence(help)), place && h("small", {}, place)),
  );

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} time */
export const shownTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
