// Turns clicks on the picture into steps. Each is carried out as a run would, and kept only if it passes.

import {
  currentScreen,
  isWord,
  kindOf,
  nameFrom,
  objectAt,
  placeOf,
  screenAtHand,
  screens,
  survey,
} from "./screens.js";
import { ask, attempt, changeOf, freeName, order, refusal, session, tell } from "./session.js";
import { centre, grown, holds, lineAt, roomy, showTouch } from "./stage.js";

/** @import { Box, Entry, Named, Point, Verdict } from "./session.js" */
/** @typedef {{ screen: string, object: string, mode: string, value: string, type: string, secret?: boolean }} Step */
/** @typedef {{ object: Named, at: Point, value: string, enters: boolean, checks: boolean, doubt?: string }} Prompt */

const STORED = `steps ${location.pathname}`;
const TOGGLES = ["checkbox", "switch"];
/** Half the side of the box that is made for a tap on something with no text. */
const SPOT = 14;

export const recording = {
  /** @type {Step[]} They outlive a reload of the page. */
  steps: JSON.parse(sessionStorage.getItem(STORED) ?? "[]"),
  /** @type {?Prompt} The question for a value. */
  prompt: null,
};

/** A secret is not stored, and must be typed again after a reload. */
export const remember = () =>
  sessionStorage.setItem(
    STORED,
    JSON.stringify(recording.steps.map((step) => (step.secret ? { ...step, value: "" } : step))),
  );

screens.onRename.push((was, now) => {
  for (const step of recording.steps.filter(
    ({ screen, object }) => screen === was[0] && (was[1] ?? object) === object,
  )) {
    [step.screen, step.object] = [now[0], now[1] ?? step.object];
  }
});

/** Those that a click on the picture can mean. */
export const clickable = () =>
  (currentScreen()?.objects ?? []).filter(
    (it) => kindOf(it) !== "measure" && it.entry.type !== "gesture" && !it.entry.transient,
  );

/** @param {Step} step */
function keep(step) {
  const last = recording.steps.at(-1);
  const goesOn =
    step.type === "keypad" && last?.screen === step.screen && last.object === step.object && last.mode === step.mode;
  const keys = Object.keys(currentScreen()?.objects.find(({ name }) => name === step.object)?.entry.keys ?? {});
  // A blank keeps 0 and 0 from becoming the key 00.
  const blank = keys.some((key) => key.length > 1 && key.includes(`${last?.value.at(-1)}${step.value[0]}`)) ? " " : "";
  if (goesOn) last.value += blank + step.value;
  else recording.steps.push(step);
}

/** @param {Named} object @param {string} mode @param {string} value */
async function perform({ name, entry }, mode, value) {
  const step = { screen: screens.current, object: name, mode, value, type: entry.type, secret: entry.secret };
  const last = recording.steps.at(-1);
  /** @type {Verdict} */
  const verdict = await ask("step", { step, arriving: last?.screen !== step.screen || last.mode !== mode });
  if (verdict.outcome === "passed") keep(step);
  else {
    const facts = [verdict.seen && !entry.secret && `it shows “${verdict.seen}”`, verdict.why]
      .filter(Boolean)
      .join("; ");
    tell(`“${name}” did not pass, so it is not recorded: ${facts || "it is empty"}`, "warning", [
      "Record it anyway",
      () => keep(step),
    ]);
  }
  await survey();
}

/** @param {string} name @param {Entry} entry */
async function create(name, entry) {
  const screen = await screenAtHand();
  const object = { name: freeName(nameFrom(name) || "Object", screen.objects), entry, inherited: false };
  await order("change-map", { change: changeOf(["screen", screen.name, "objects"], object.name, entry) });
  return object;
}

/** @param {Point} at */
function createButton(at) {
  const line = lineAt(at);
  if (line?.sure && isWord(line.text))
    return create(line.text, { type: "button", text: line.text, within: grown(line.area, 16, 12) });
  return create(line?.sure ? `Key ${line.text}` : "Button", {
    type: "button",
    box: grown(line ? centre(line.area) : at, SPOT),
  });
}

/** Named after the label on its left, since its own text will change. @param {Box} box */
function createLabel(box) {
  const level = session.survey.lines.filter(
    ({ area, text, sure }) =>
      sure && isWord(text) && area[0] + area[2] <= box[0] + 4 && holds([0, box[1], Infinity, box[3]], centre(area)),
  );
  return create(level.at(-1)?.text ?? "Text", { type: "label", box });
}

/** @param {Named} object @returns {Promise<?Verdict>} */
const read = (object) => ask("read", { screen: screens.current, object: object.name });

/** @param {Entry} places by name @param {Point} at */
function nearest(places, [x, y]) {
  const away = (/** @type {string} */ name) => Math.hypot(centre(places[name])[0] - x, centre(places[name])[1] - y);
  return Object.keys(places).sort((a, b) => away(a) - away(b))[0];
}

/**
 * Does what a click on an object means, or asks for the value.
 * @param {Named} object
 * @param {boolean} checking
 * @param {Point} [at]
 */
async function use(object, checking, at) {
  const [{ type, keys, options, gesture }, kind] = [object.entry, kindOf(object)];
  if (kind === "navigation" && checking) {
    if (!placeOf(object) || keys) throw refusal(`there is nothing to check about “${object.name}”`);
    return perform(object, "ATR", "visible:1");
  }
  const pointed = at && (typeof keys === "object" || options ? nearest(keys ?? options, at) : lineAt(at)?.text);
  if (["button", "hardkey"].includes(type) || gesture) return perform(object, "SET", "Y");
  if (
    !checking &&
    pointed &&
    ["keypad", "tabs", "radio", "list"].includes(type) &&
    !(type === "radio" && object.entry.box)
  ) {
    return perform(object, "SET", pointed);
  }
  const reading = kind === "navigation" || kind === "measure" ? null : await read(object);
  const sure = reading?.outcome === "passed";
  if (!checking && sure && (TOGGLES.includes(type) || (type === "radio" && !options))) {
    return perform(object, "SET", reading.cell === "Y" && type !== "radio" ? "N" : "Y");
  }
  recording.prompt = {
    object,
    at: at ?? centre(placeOf(object) ?? [0, 0, ...(session.state.map?.size ?? [])]),
    value: (reading?.cell ?? (object.entry.secret ? "" : pointed) ?? "").replace(
      !checking && kind === "input" ? /^<<clear>>$/ : /^$/,
      "",
    ),
    enters: !checking && (kind === "input" || kind === "navigation"),
    checks: kind !== "navigation",
    doubt: reading && !sure ? (reading.why ?? "it cannot be read for sure") : undefined,
  };
}

/**
 * Each piece of work begins with a look, as the screen may have changed since the click.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
function afterLook(label, work) {
  recording.prompt = null;
  return attempt(label, () => survey().then(work));
}

/** @param {Point} at @param {boolean} checking */
export function click(at, checking) {
  if (!checking) showTouch(at);
  return afterLook(checking ? "Reading" : "Pressing", async () => {
    const [known, line] = [objectAt(clickable(), at), lineAt(at)];
    if (known) return use(known, checking, at);
    if (!checking) return use(await createButton(at), false, at);
    if (!line) throw refusal("no text was found there", "drag a box round what is to be checked");
    return use(await createLabel(roomy(line.area)), true, at);
  });
}

/** @param {Box} box */
export const checkBox = (box) => afterLook("Reading", async () => use(await createLabel(box), true, centre(box)));

/** @param {Named} object @param {boolean} checking */
export const choose = (object, checking) => afterLook("Working", () => use(object, checking));

/** @param {string} key */
export const pressKey = (key) =>
  afterLook("Pressing", async () => {
    const known = currentScreen()?.objects.find(
      ({ name, entry }) => entry.type === "hardkey" && (entry.key ?? name).toLowerCase() === key.toLowerCase(),
    );
    return perform(known ?? (await create(`${key} key`, { type: "hardkey", key })), "SET", "Y");
  });

/** A drag rests before it lifts, so it scrolls as far in each run. @param {Point} from @param {Point} to */
export function drag(from, to) {
  const [across, down] = [to[0] - from[0], to[1] - from[1]];
  const way = Math.abs(across) > Math.abs(down) ? (across > 0 ? "right" : "left") : down > 0 ? "down" : "up";
  showTouch(from);
  return afterLook("Dragging", async () =>
    perform(await create(`Drag ${way}`, { type: "gesture", gesture: "drag", from, to }), "SET", "Y"),
  );
}

/** @param {string} mode */
export function answer(mode) {
  const { prompt } = recording;
  recording.prompt = null;
  if (prompt)
    attempt(mode === "SET" ? "Entering" : "Checking", () =>
      perform(prompt.object, mode, prompt.value.trim() ? prompt.value : "<<clear>>"),
    );
}
