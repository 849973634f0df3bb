// Turns clicks on the picture into steps. Each is carried out as a run would, and kept only if it passes. An object
// that the map lacks is added only together with a step that is kept.

import { changeMap } from "./changes.js";
import { keyAt, keyName } from "./keypads.js";
import { isOffScreen } from "./object-types.js";
import { askFor } from "./question.js";
import { addition, currentScreen, isWord, kindOf, nameFrom, objectAt, placeOf, screens, survey } from "./screens.js";
import { ask, attempt, Cancelled, refusal, session, tell } from "./session.js";
import { centre, grown, holds, isSamePlace, lineAt, showTouch } from "./stage.js";
import { changeOf, freeName } from "./tables.js";

/** @import { Box, Entry, Named, Point, Verdict } from "./session.js" */
/** @typedef {{ device: string, screen: string, object: string, mode: string, value: string, type: string, secret?: boolean }} Step */
/** @typedef {Named & { screen?: string, change?: object }} Target with a `change`, it is not in the map yet */
/** @typedef {{ object: Target, at: Point, value: string, enters: boolean, checks: boolean, doubt?: string }} Prompt */

const TOGGLES = ["checkbox", "switch"];
/** Half the side of the box that is made for a tap on something with no text. */
const SPOT = 14;

export const recording = {
  /** @type {Step[]} */
  steps: [],
  /** @type {?Prompt} The question for a value. */
  prompt: null,
};

screens.onRename.push((was, now) => {
  const isMeant = (/** @type {Step} */ { device, screen, object }) =>
    device === session.state.rig?.device && screen === was[0] && (was[1] ?? object) === object;
  for (const step of recording.steps.filter(isMeant)) [step.screen, step.object] = [now[0], now[1] ?? step.object];
});

/** Those that a click on the picture can mean. What only shows something is not pressed. @param {boolean} checking */
export const clickable = (checking) =>
  (currentScreen()?.objects ?? []).filter(
    (it) =>
      kindOf(it) !== "measure" &&
      (checking || kindOf(it) !== "output") &&
      it.entry.type !== "gesture" &&
      !it.entry.transient,
  );

/** Whether a step would belong to the same block as the last one. @param {Step} step */
function goesOn({ device, screen, mode }) {
  const last = recording.steps.at(-1);
  return last?.device === device && last.screen === screen && last.mode === mode;
}

/** @param {Target} target @param {Step} step */
async function keep({ name, entry, change }, step) {
  if (change) {
    await changeMap(`Add the object ${name} on ${step.screen}`, change);
    screens.current = step.screen;
  }
  const last = recording.steps.at(-1);
  if (step.type !== "keypad" || !goesOn(step) || last?.object !== name) recording.steps.push(step);
  else {
    // A blank keeps 0 and 0 from becoming the key 00.
    const joins = Object.keys(entry.keys ?? {}).some(
      (key) => key.length > 1 && key.includes(`${last.value.at(-1)}${step.value[0]}`),
    );
    last.value += (joins ? " " : "") + step.value;
  }
}

/** @param {Target} target @param {string} mode @param {string} value @returns {Step} */
function stepFor({ name, entry, screen = screens.current }, mode, value) {
  return {
    device: session.state.rig?.device ?? "",
    screen,
    object: name,
    mode,
    value,
    type: entry.type,
    secret: entry.secret,
  };
}

/** @param {Target} target @param {string} mode @param {string} value */
async function perform(target, mode, value) {
  const [{ name, entry, change }, step] = [target, stepFor(target, mode, value)];
  /** @type {Verdict} */
  const verdict = await ask("step", { step, change, arriving: !goesOn(step) });
  if (verdict.outcome === "passed") await keep(target, step);
  else {
    const facts = [verdict.seen && !entry.secret && `it shows “${verdict.seen}”`, verdict.why]
      .filter(Boolean)
      .join("; ");
    const anyway = () => attempt("Recording", () => keep(target, step).then(survey));
    tell(`“${name}” did not pass, so it is not recorded: ${facts || "it is empty"}`, "warning", [
      "Record it anyway",
      anyway,
    ]);
  }
  await survey();
}

/** @param {string} text @param {Entry} entry @returns {Target} */
function proposed(text, entry) {
  const name = freeName(nameFrom(text) || "Object", currentScreen()?.objects ?? []);
  return { name, entry, inherited: false, ...addition(name, entry) };
}

/** @param {Point} at */
function newButton(at) {
  const line = lineAt(at);
  if (line?.sure && isWord(line.text)) {
    return proposed(line.text, { type: "button", text: line.text, within: grown(line.area, 16, 12) });
  }
  return proposed(line?.sure ? `Key ${line.text}` : "Button", {
    type: "button",
    box: grown(line ? centre(line.area) : at, SPOT),
  });
}

/** Named after the label on its left, since its own text will change. @param {Box} box */
function newLabel(box) {
  const level = session.survey.lines.filter(
    ({ area, text, sure }) =>
      sure && isWord(text) && area[0] + area[2] <= box[0] + 4 && holds([0, box[1], Infinity, box[3]], centre(area)),
  );
  return proposed(level.at(-1)?.text ?? "Text", { type: "label", box: box.map(Math.round) });
}

/** @param {Target} target @returns {Promise<?Verdict>} */
const read = ({ name, change, screen = screens.current }) => ask("read", { screen, object: name, change });

/** Presses the key under a click. If the keypad has none there, it offers to add one. @param {Named} keypad @param {Point} at */
async function pressKeyAt(keypad, at) {
  const known = keyAt(keypad.entry.keys, at);
  if (known !== undefined) return perform(keypad, "SET", known);
  const line = lineAt(at);
  const typed = await askFor({
    title: `The keypad “${keypad.name}” has no key here`,
    message: "Nothing has been pressed. If there is a key, name it.",
    label: "The key's name",
    text: line?.sure ? keyName(line.text) : "",
    yes: "Add it and press it",
  });
  const key = typed?.trim();
  if (!key) throw new Cancelled();
  if (Object.hasOwn(keypad.entry.keys, key))
    throw refusal(`the keypad has its key “${key}” elsewhere`, "click that key's middle, or move it in the Map pane");
  const entry = { ...keypad.entry, keys: { ...keypad.entry.keys, [key]: line ? centre(line.area) : at } };
  await changeMap(
    `Add the key ${key} to ${keypad.name}`,
    changeOf(["screen", screens.current, "objects"], keypad.name, entry, keypad),
  );
  return perform({ ...keypad, entry }, "SET", key);
}

/** The option whose mark or label is under a click. @param {Record<string, Box>} options @param {Point} at */
const optionAt = (options, at) =>
  Object.keys(options).find((name) => holds(grown(options[name], 6), at) || name === lineAt(at)?.text);

/**
 * Does what a click on an object means, or asks for the value.
 * @param {Target} object
 * @param {boolean} checking
 * @param {Point} [at]
 */
async function use(object, checking, at) {
  const [{ type, keys, options, gesture }, kind] = [object.entry, kindOf(object)];
  // The first run captures the picture, and the tester approves it then.
  if (type === "picture")
    return keep(object, stepFor(object, "GEN", object.name.replace(/[^\p{L}\p{N}]+/gu, " ").trim()));
  if (kind === "navigation" && checking) {
    if (!placeOf(object) || keys) throw refusal(`there is nothing to check about “${object.name}”`);
    return perform(object, "ATR", "visible:1");
  }
  if (["button", "hardkey"].includes(type) || gesture) return perform(object, "SET", "Y");
  if (at && type === "keypad" && typeof keys === "object") return pressKeyAt(object, at);
  const line = at && lineAt(at);
  const pointed = at && options ? optionAt(options, at) : line?.sure ? line.text : undefined;
  if (
    !checking &&
    pointed &&
    ["keypad", "tabs", "radio", "list"].includes(type) &&
    !(type === "radio" && object.entry.box)
  ) {
    return perform(object, "SET", pointed);
  }
  const reading = kind === "navigation" || kind === "measure" || isOffScreen(type) ? null : await read(object);
  const sure = reading?.outcome === "passed";
  if (!checking && sure && (TOGGLES.includes(type) || (type === "radio" && !options))) {
    return perform(object, "SET", reading.cell === "Y" && type !== "radio" ? "N" : "Y");
  }
  const enters = !checking && (kind === "input" || kind === "navigation");
  const value = reading?.cell ?? (object.entry.secret ? "" : pointed) ?? "";
  recording.prompt = {
    object,
    at: at ?? centre(placeOf(object) ?? [0, 0, ...(session.state.map?.size ?? [])]),
    value: enters && value === "<<clear>>" ? "" : value,
    enters,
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

/** The current screen's object of this type that fits. @param {string} type @param {(entry: Entry, name: string) => unknown} fits */
const existing = (type, fits) =>
  currentScreen()?.objects.find(({ name, entry }) => entry.type === type && fits(entry, name));

/** @param {Point} at @param {boolean} checking */
export function click(at, checking) {
  if (!checking) showTouch(at);
  return afterLook(checking ? "Reading" : "Pressing", async () => {
    const [known, line] = [objectAt(clickable(checking), at), lineAt(at)];
    if (known) return use(known, checking, at);
    if (!checking) return use(newButton(at), false, at);
    if (!line) throw refusal("no text was found there", "drag a box round what is to be checked");
    return use(newLabel(line.room), true, at);
  });
}

/** @param {Box} area */
export function checkBox(area) {
  const ends = (/** @type {Box} */ [x, y, width, height]) => [
    [x, y],
    [x + width, y + height],
  ];
  const fits = (/** @type {Entry} */ { box, text }) =>
    box && !text && ends(box).every((end, i) => isSamePlace(end, ends(area)[i]));
  return afterLook("Reading", () => use(existing("label", fits) ?? newLabel(area), true, centre(area)));
}

/** @param {Named} object @param {boolean} checking */
export const choose = (object, checking) => afterLook("Working", () => use(object, checking));

/** @param {string} key */
export const pressKey = (key) =>
  afterLook("Pressing", () => {
    const known = existing("hardkey", (entry, name) => (entry.key ?? name).toLowerCase() === key.toLowerCase());
    return perform(known ?? proposed(`${key} key`, { type: "hardkey", key }), "SET", "Y");
  });

/** A drag rests before it lifts, so it scrolls as far in each run. @param {Point} from @param {Point} to */
export function drag(from, to) {
  const [across, down] = [to[0] - from[0], to[1] - from[1]];
  const way = Math.abs(across) > Math.abs(down) ? (across > 0 ? "right" : "left") : down > 0 ? "down" : "up";
  const fits = (/** @type {Entry} */ own) =>
    own.gesture === "drag" && own.from && own.to && isSamePlace(own.from, from) && isSamePlace(own.to, to);
  showTouch(from);
  return afterLook("Dragging", () =>
    perform(
      existing("gesture", fits) ?? proposed(`Drag ${way}`, { type: "gesture", gesture: "drag", from, to }),
      "SET",
      "Y",
    ),
  );
}

/** @param {string} mode */
export function answer(mode) {
  const { prompt } = recording;
  recording.prompt = null;
  if (!prompt) return;
  attempt(mode === "SET" ? "Entering" : "Checking", () =>
    perform(prompt.object, mode, prompt.value.trim() ? prompt.value : "<<clear>>"),
  );
}
