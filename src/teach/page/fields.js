// Draws the controls for the settings of a map's entry. Each changes the entry directly, and places are picked on the
// picture.

import { button, field, h, input, note, remover, row, select, checkbox } from "./dom.js";
import { ask, attempt, session, tell } from "./session.js";
import { centre, holds, pickBox, pickPoint } from "./stage.js";

/** @import { Entry, Point } from "./session.js" */
/**
 * @typedef {{ name: string, entry: Entry, typed: string }} Draft `typed` is a text that is not yet part of the
 * entry.
 */
/** @typedef {(draft: Draft) => import("./dom.js").Child} Field */

/** @param {Entry} entry @param {string} key @param {unknown} value */
export function put(entry, key, value) {
  if (value === "" || value === false || value === null || value === undefined) delete entry[key];
  else entry[key] = value;
}

/** @param {string} key @param {string} label @returns {Field} */
export const flag =
  (key, label) =>
  ({ entry }) =>
    checkbox(label, entry[key], (on) => put(entry, key, on));

/** @param {string} key @param {string} label @returns {Field} */
export const text =
  (key, label) =>
  ({ entry }) =>
    field(
      label,
      input(entry[key], (typed) => put(entry, key, typed)),
    );

/** @param {Record<string, string>} labels by key @returns {Field} */
export const numbers =
  (labels) =>
  ({ entry }) =>
    row(
      Object.entries(labels).map(([key, label]) =>
        field(
          label,
          input(entry[key], (typed) => put(entry, key, typed && Number(typed)), { type: "number", step: "any" }),
        ),
      ),
    );

/** @param {string} key @param {string} label @param {() => (string | [string, string])[]} options @returns {Field} */
export const oneOf =
  (key, label, options) =>
  ({ entry }) =>
    field(
      label,
      select(entry[key] ?? "", options(), (value) => put(entry, key, value)),
    );

/** @param {string} key @param {string} label @param {() => Promise<unknown>} pick @param {Entry} entry */
function picked(key, label, pick, entry, verb = "Show me") {
  const choose = async () => put(entry, key, (await pick()) ?? entry[key]);
  return h(
    "div.picked",
    { class: entry[key] && "done" },
    h("span", {}, label),
    h("code", {}, [entry[key]].flat().join(", ")),
    button(entry[key] ? "Again" : verb, choose, { "aria-label": label }),
    entry[key] && remover(label, () => delete entry[key]),
  );
}

/** @param {string} key @param {string} label @returns {Field} */
export const point =
  (key, label) =>
  ({ entry }) =>
    picked(key, label, () => pickPoint(`Click: ${label}`), entry, "Point at it");

/** @param {string} key @param {string} label @returns {Field} */
export const box =
  (key, label) =>
  ({ entry }) =>
    picked(key, label, () => pickBox(`Drag a box: ${label}`), entry, "Draw it");

/** @param {string} name @param {number[]} area @returns {Promise<string | undefined>} */
export async function cutIcon(name, area) {
  let path;
  await attempt("Cutting the picture", async () => (path = await ask("cut-icon", { name, area })));
  return path;
}

/** @type {Field} */
export const looks = ({ name, entry }) =>
  entry.box && [
    note(
      "If it is read wrongly, teach how it looks when on and when off. Use “Tap the device” to switch it in between.",
    ),
    ["on", "off"].map((key) =>
      picked(key, `Its look when ${key}`, () => cutIcon(`${name} ${key}`, entry.box), entry, `It is ${key} now`),
    ),
  ];

/** @type {Field} */
export function glyphs(draft) {
  const { name, entry } = draft;
  const teach = () =>
    attempt("Teaching the glyphs", async () => {
      const taught = await ask("teach-glyphs", { folder: entry.glyphs ?? name, area: entry.box, text: draft.typed });
      [entry.glyphs, draft.typed] = [taught.folder, ""];
      tell(`It now knows ${[...taught.alphabet].join(" ")}`);
    });
  return (
    entry.box &&
    h(
      "details",
      entry.glyphs ? { open: true } : {},
      h("summary", {}, "Teach glyphs, for a segment or dot display"),
      note("Type what the box shows now. Repeat this with other values, until each character has been seen."),
      row(
        input(draft.typed, (typed) => (draft.typed = typed), {
          "aria-label": "What it shows now",
          placeholder: "21.5",
        }),
        button("Teach", teach, { disabled: !draft.typed.trim() }),
        entry.glyphs && remover("the glyphs", () => delete entry.glyphs),
      ),
    )
  );
}

/** @param {Entry | undefined} table */
export const chips = (table, label = (/** @type {string} */ key) => (key === " " ? "space" : key)) =>
  h(
    "div.chips",
    {},
    Object.keys(table ?? {}).map((key) =>
      h(
        "span.chip",
        {},
        label(key),
        remover(label(key), () => delete table?.[key]),
      ),
    ),
  );

/** The middles of the first and the last of some keys. @param {string[]} keys */
export async function pickRow(keys) {
  const from = await pickPoint(`Click the middle of the key “${keys[0]}”`);
  const to = from && keys.length > 1 ? await pickPoint(`Now click the middle of the key “${keys.at(-1)}”`) : from;
  return from && to && { from, to };
}

/** @param {string[]} keys @param {{ from: Point, to: Point }} ends @returns {[string, Point][]} */
export const spread = (keys, { from, to }) =>
  keys.map((key, i) => [
    key,
    [0, 1].map((axis) => Math.round(from[axis] + ((to[axis] - from[axis]) * i) / Math.max(keys.length - 1, 1))),
  ]);

/** The short texts in a box, as the keys of a keypad. @param {number[]} area */
export const keysIn = (area) =>
  Object.fromEntries(
    session.survey.lines
      .filter((line) => line.sure && /^\S{1,5}$/.test(line.text) && holds(area, centre(line.area)))
      .map((line) => [line.text.replace("−", "-"), centre(line.area)]),
  );

/** @type {Field} */
export function keypad(draft) {
  const { entry } = draft;
  const typed = draft.typed.trim();
  const add = async (/** @type {string[]} */ keys) => {
    const ends = await pickRow(keys);
    if (ends) [entry.keys, draft.typed] = [{ ...entry.keys, ...Object.fromEntries(spread(keys, ends)) }, ""];
  };
  return [
    checkbox(
      "Its keys are shuffled, so read their labels each time",
      entry.keys === "read",
      (read) => (entry.keys = read ? "read" : {}),
    ),
    entry.keys !== "read" && [
      chips(entry.keys),
      field(
        "Further keys",
        input(draft.typed, (keys) => (draft.typed = keys), { placeholder: "a row such as 789/ or one key such as OK" }),
      ),
      row(
        button("Point at this row", () => add([...typed.replaceAll(" ", "")]), { disabled: typed.length < 2 }),
        button("Point at this one key", () => add([typed]), { disabled: !typed }),
      ),
    ],
  ];
}

/** @type {Field} */
export function options(draft) {
  const add = async () => {
    const area = await pickBox(`Drag a box round the mark of “${draft.typed}”`);
    if (!area) return;
    [draft.entry.options, draft.typed] = [{ ...draft.entry.options, [draft.typed.trim()]: area }, ""];
    delete draft.entry.box;
  };
  return [
    chips(draft.entry.options),
    row(
      input(draft.typed, (name) => (draft.typed = name), { placeholder: "For a group: an option's name" }),
      button("Draw its mark", add, { disabled: !draft.typed.trim() }),
    ),
  ];
}
