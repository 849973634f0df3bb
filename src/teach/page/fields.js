// Draws the controls for the settings of a map's entry. Each changes the entry directly, and places are picked on the
// picture.

import { button, field, h, input, note, remover, row, select, checkbox } from "./dom.js";
import { unnamedKeys } from "./keypads.js";
import { ask, attempt, counted, finding, tell } from "./session.js";
import { pickBox, pickPoint } from "./stage.js";

/** @import { Entry, Point } from "./session.js" */
/**
 * @typedef {object} Draft
 * @property {string} name
 * @property {Entry} entry
 * @property {string} typed a text that is not yet part of the entry
 * @property {import("./keypads.js").DoubtfulKey[]} [doubtful]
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

/** Two numbers in one list. @param {string} key @param {string[]} labels @returns {Field} */
export const range =
  (key, labels) =>
  ({ entry }) => {
    const set = (/** @type {number} */ end, /** @type {string} */ typed) => {
      const ends = Object.assign([0, 0], entry[key], { [end]: Number(typed) });
      put(entry, key, ends.some(Boolean) && ends);
    };
    const one = (/** @type {string} */ label, /** @type {number} */ end) =>
      field(
        label,
        input(entry[key]?.[end] || "", (typed) => set(end, typed), { type: "number" }),
      );
    return row(labels.map(one));
  };

/** @param {string} key @param {string} label @param {() => (string | [string, string])[]} options @returns {Field} */
export const oneOf =
  (key, label, options) =>
  ({ entry }) =>
    field(
      label,
      select(entry[key] ?? "", options(), (value) => put(entry, key, value)),
    );

/** A picture is shown by its file's name. @param {unknown} value */
const lastPart = (value) => String(value ?? "").replace(/.*[/\\]/, "");

/** @param {string} key @param {string} label @param {() => Promise<unknown>} pick @param {Entry} entry */
export function picked(key, label, pick, entry, verb = "Show me") {
  const choose = async () => [await pick()].forEach((value) => value && put(entry, key, value));
  return h(
    "div.picked",
    { class: entry[key] && "done" },
    h("span", {}, label),
    h("code", {}, [entry[key]].flat().map(lastPart).join(", ")),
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
      const taught = await ask("teach-glyphs", { name, folder: entry.glyphs, area: entry.box, text: draft.typed });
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
        entry.glyphs && button("Forget them", () => delete entry.glyphs, { class: "quiet" }),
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

/** @type {Field} */
function doubtfulKeys(draft) {
  const places = unnamedKeys(draft.entry.keys, draft.doubtful);
  const named = places.filter(({ guess }) => guess.trim());
  const add = () => named.forEach(({ guess, at }) => (draft.entry.keys[guess.trim()] ??= at));
  const one = (/** @type {import("./keypads.js").DoubtfulKey} */ place) =>
    field(
      `Place ${place.number}`,
      input(place.guess, (guess) => (place.guess = guess)),
    );
  const message = `${counted(places.length, "place")} may have a key that was not read for sure`;
  return (
    places.length > 0 && [
      finding({ message, help: "they are numbered on the picture. Name the keys that tests need" }, "warning"),
      h("div.cells", {}, places.map(one)),
      row(button("Add the named keys", add, { disabled: !named.length })),
    ]
  );
}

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
      doubtfulKeys(draft),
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

/**
 * A list in the entry, with a chip for each item.
 * @param {string} key @param {string} label @param {string} verb
 * @param {(draft: Draft) => Promise<unknown>} pick gives a further item, or nothing
 * @param {(value: any) => any[]} itemsOf
 * @returns {Field}
 */
const list =
  (key, label, verb, pick, itemsOf = (value) => value ?? []) =>
  (draft) => {
    const items = itemsOf(draft.entry[key]);
    const set = (/** @type {unknown[]} */ all) => put(draft.entry, key, all.length > 0 && all);
    const add = async () => [await pick(draft)].forEach((item) => item && set([...items, item]));
    const chip = (/** @type {unknown} */ item, /** @type {number} */ index) => {
      const shown = [item].flat().map(lastPart).join(", ");
      return h(
        "span.chip",
        {},
        shown,
        remover(shown, () => set(items.filter((_, other) => other !== index))),
      );
    };
    return h(
      "div.field",
      {},
      h("span", {}, label),
      h("div.chips", {}, items.map(chip), button(verb, add, { class: "quiet" })),
    );
  };

export const ignored = list("ignore", "Parts that are not compared, such as a clock", "+ Draw a part", () =>
  pickBox("Drag a box round what may change"),
);

export const iconLooks = list(
  "icon",
  "Its pictures. Any of them counts",
  "+ Another picture",
  ({ name }) => pickBox("Drag a box round the icon").then((area) => area && cutIcon(name, area)),
  (icon) => [icon ?? []].flat(),
);

/** @type {Field} */
export function aliases({ entry }) {
  const all = /** @type {string[]} */ (entry.aliases ?? []);
  const remove = (/** @type {string} */ alias) =>
    put(entry, "aliases", all.length > 1 && all.filter((it) => it !== alias));
  const chip = (/** @type {string} */ alias) =>
    h(
      "span.chip",
      {},
      alias,
      remover(`the alias ${alias}`, () => remove(alias)),
    );
  return (
    all.length > 0 && h("div.field", {}, h("span", {}, "Tests may also call it"), h("div.chips", {}, all.map(chip)))
  );
}

/** Fields that only some objects need, folded under a title. @param {string} title @param {Field[]} all @returns {Field} */
export const group =
  (title, ...all) =>
  (draft) =>
    h(
      "details",
      { key: title },
      h("summary", {}, title),
      all.map((one) => one(draft)),
    );
