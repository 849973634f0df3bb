// Talks to tapsheet, and holds what it last said: the project, the rig, the map, and what the screen shows.

import { h, redraw } from "./dom.js";

/** @typedef {number[]} Point */
/** @typedef {number[]} Box */
/** @typedef {Record<string, any>} Entry a table of a TOML file */
/** @typedef {{ message: string, place?: string | null, help?: string | null }} Problem */
/** @typedef {{ area: Box, text: string, sure: boolean }} Line */
/** @typedef {{ name: string, entry: Entry, inherited: boolean }} Named */
/** @typedef {Named & { objects: Named[] }} Screen */
/** @typedef {{ name: string, size: Point, screens: Screen[], keyboards: Named[], popups: Named[] }} GuiMap */
/** @typedef {{ lines: Line[], showing: string[], places: [string, string, Box][] }} Survey */
/** @typedef {{ outcome: string, seen?: string, why?: string, cell?: string }} Verdict */
/** @typedef {{ problems: Problem[], tone: string, action?: [string, () => unknown] }} Notice */
/**
 * @typedef {object} State
 * @property {string} project
 * @property {?{ name: string, simulated: boolean, devices: string[], device: string, underRobot: boolean,
 *   calibrated: boolean, keys: string[] }} rig
 * @property {Entry} rigFile
 * @property {?GuiMap} map
 * @property {string[]} maps
 * @property {{ name: string, kind: string, hint: string }[]} types
 * @property {string[]} books
 * @property {Problem[]} problems
 * @property {{ is: "closed" | "jogging" | "open", at?: number[] | null }} link
 * @property {{ padIsShown: boolean, touched: ?Point }} jog
 */

export const session = {
  /** @type {State} */
  state: {
    project: "",
    rig: null,
    rigFile: {},
    map: null,
    maps: [],
    types: [],
    books: [],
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
  /** @param {Problem[]} problems @param {{ rigFault?: boolean, safetyStop?: boolean }} kind */
  constructor(problems, { rigFault = false, safetyStop = false } = {}) {
    super(problems[0]?.message);
    this.problems = problems;
    this.rigFault = rigFault;
    this.safetyStop = safetyStop;
  }
}

/** @param {string} message @param {string} [help] */
export const refusal = (message, help) => new Refusal([{ message, help }]);

/** @param {string} path @param {object} body @returns {Promise<any>} */
async function post(path, body) {
  const gone = refusal("tapsheet does not answer", "start `tapsheet teach` again, and open the address that it prints");
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (answer === undefined) throw gone;
  if (!response?.ok) throw new Refusal(answer.problems, answer);
  return answer;
}

/** @param {string} what @param {object} details */
export const ask = (what, details = {}) => post("order", { do: what, ...details });

/** A request that is answered with the new state. @param {string} what @param {object} details */
export async function order(what, details = {}) {
  const state = await ask(what, details);
  session.state = { ...state, rigFile: plain(state.rigFile) ?? {}, map: state.map && mapOf(state.map) };
  redraw();
}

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
      if (stops === stopsBefore) complain(error);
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
function remedyFor(error) {
  if (!(error instanceof Refusal)) return undefined;
  if (error.safetyStop) return ["Allow motion", allowMotion];
  return error.rigFault && session.state.link.is === "open" ? ["Connect again", connect] : undefined;
}

/** @param {unknown} error */
export function complain(error) {
  session.notice = { problems: problemsOf(error), tone: "fault", action: remedyFor(error) };
  redraw();
}

/** @param {string} message @param {string} tone @param {[string, () => unknown]} [action] */
export function tell(message, tone = "fine", action) {
  const notice = (session.notice = { problems: [{ message }], tone, action });
  redraw();
  if (action) return;
  setTimeout(() => {
    if (session.notice === notice) session.notice = null;
    redraw();
  }, 4000);
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Problem} problem @param {string} tone */
export const finding = ({ message, place, help }, tone) =>
  h(
    `div.finding.${tone}`,
    {},
    h("div", {}, h("b", {}, sentence(message)), help && h("p", {}, sentence(help)), place && h("small", {}, place)),
  );

/** @param {string} a @param {string} b */
export const sameName = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();

/** The name, or else the first free one with a number. @param {string} name @param {Named[]} taken */
export function freeName(name, taken) {
  let free = name;
  for (let number = 2; taken.some((other) => sameName(other.name, free)); number++) free = `${name} ${number}`;
  return free;
}

/** @param {any} value @returns {any} */
function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  if (!value?.pairs) return value;
  return Object.fromEntries(value.pairs.map((/** @type {[string, any]} */ [key, inner]) => [key, plain(inner)]));
}

/** @param {unknown} value */
const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Carries points and boxes to a map of another size. @param {any} value @param {Point} factors @returns {any} */
function scaled(value, factors) {
  if (Array.isArray(value)) {
    return value.map((item, i) =>
      typeof item === "number" ? Math.round(item * factors[i % 2]) : scaled(item, factors),
    );
  }
  if (!isTable(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) => [key, key === "settings" ? it : scaled(it, factors)]),
  );
}

/** Merges a map with the maps that it is based on. @param {{ name: string, size: Point, files: unknown[] }} described */
function mapOf({ name, size, files }) {
  /** @type {GuiMap} */
  const map = { name, size, screens: [], keyboards: [], popups: [] };
  let own = size;
  files
    .map(plain)
    .reverse()
    .forEach((written, index) => {
      own = written.size ?? own;
      const inherited = index < files.length - 1;
      const file = inherited ? scaled(written, [size[0] / own[0], size[1] / own[1]]) : written;
      const lay = (/** @type {Named[]} */ list, /** @type {Entry | undefined} */ entries) => {
        for (const [name, entry] of Object.entries(entries ?? {})) {
          const old = list.find((known) => sameName(known.name, name));
          if (old)
            Object.assign(old, { name, inherited, entry: list === map.screens ? { ...old.entry, ...entry } : entry });
          else list.push({ name, entry, inherited });
        }
      };
      lay(map.keyboards, file.keyboard);
      lay(map.popups, file.popup);
      lay(map.screens, file.screen);
      for (const screen of map.screens) lay((screen.objects ??= []), file.screen?.[screen.name]?.objects);
    });
  return map;
}

/** The merge patch that makes one table into another. @param {Entry} old @param {Entry} fresh @returns {Entry} */
export function difference(old, fresh) {
  const keys = Object.keys({ ...old, ...fresh }).filter(
    (key) => JSON.stringify(old[key]) !== JSON.stringify(fresh[key]),
  );
  const change = (/** @type {string} */ key) =>
    isTable(old[key]) && isTable(fresh[key]) ? difference(old[key], fresh[key]) : (fresh[key] ?? null);
  return Object.fromEntries(keys.map((key) => [key, change(key)]));
}

/**
 * The change of the map that puts an entry under a path, or with null removes it.
 * @param {string[]} path @param {string} name @param {?Entry} entry @param {?Named} was
 */
export function changeOf(path, name, entry, was = null) {
  const own = was?.inherited ? null : was;
  const leaf = { [name]: entry && difference(own?.entry ?? {}, entry) };
  const patch = path.reduceRight((/** @type {Entry} */ inner, key) => ({ [key]: inner }), leaf);
  return { patch, rename: own && own.name !== name ? [[...path, own.name], name] : null };
}
