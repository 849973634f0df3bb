// Edits one object of the map: its name, type and place. It also shows what the object reads right now.

import { changeMap } from "./changes.js";
import { button, card, field, h, input, note, onEnter, redraw, row, segments, then } from "./dom.js";
import { closeEditor } from "./editing.js";
import * as fields from "./fields.js";
import { keysIn, unnamedKeys } from "./keypads.js";
import { isBoxed, isOffScreen, SETTINGS } from "./object-types.js";
import { agrees } from "./question.js";
import { addition, allScreens, currentScreen, partsOf, screens, survey } from "./screens.js";
import { ask, attempt, counted, finding, problemsOf, refusal, session } from "./session.js";
import { around, centre, grown, holds, pickBox, pickText } from "./stage.js";
import { changeOf, goesBy, sameName } from "./tables.js";

/** @import { Box, Entry, Named, Problem, Verdict } from "./session.js" */

const KINDS = { navigation: "Pressed", input: "Entered", output: "Shown", measure: "Measured" };
/** @type {[string, string][]} */
const WAYS = [
  ["box", "Its box"],
  ["text", "Its text"],
  ["icon", "Its picture"],
  ["right_of", "Right of…"],
  ["below", "Below…"],
];
const SIGNS = new Map([
  ["plus", "+"],
  ["minus", "−"],
]);
const PLACE_KEYS = ["box", "text", "icon", "within", "right_of", "below", "nth"];
const COMMON_KEYS = ["aliases", "timeout_s", "secret"];
/** How far a text or an icon is searched for around its place. */
const SEARCH_MARGIN = 24;

/** Where a text is searched for. The mark of a switch or a checkbox must lie in there too. @param {string} type @param {Box} text */
function searchBox(type, text) {
  const [x, y, width, height] = grown(text, SEARCH_MARGIN);
  const left = ["checkbox", "radio"].includes(type) ? x - 3 * text[3] : x;
  return around([
    [left, y],
    [type === "switch" ? Infinity : x + width, y + height],
  ]);
}

/**
 * Carries the keys and other parts that lay in a box along with it. They stay if the box only gets another size round them.
 * @param {number[][]} parts points and boxes, which are changed @param {Box} from @param {Box} to
 */
function carry(parts, from, to) {
  const inside = parts.filter((at) => holds(from, centre(at)));
  const isResized = from[2] !== to[2] || from[3] !== to[3];
  if (isResized && inside.every((at) => holds(to, centre(at)))) return;
  for (const at of inside) {
    at.forEach((value, i) => {
      const scale = to[2 + (i % 2)] / from[2 + (i % 2)];
      at[i] = Math.round(i < 2 ? to[i] + (value - from[i]) * scale : value * scale);
    });
  }
}

export class ObjectEditor {
  /** @type {{ verdict?: ?Verdict, problem?: Problem } | undefined} */
  #reading;
  #asked = "";
  #isReading = false;

  /** @param {string} name @param {Entry} entry @param {?Named} was */
  constructor(name, entry, was) {
    this.name = name;
    this.entry = structuredClone(entry);
    this.typed = "";
    this.was = was;
    /** An object of the map stays on its screen. A new one goes to the screen that shows when it is saved. */
    this.screen = was ? screens.current : "";
    /** @type {Box | undefined} Where it was drawn, for when it is to be found in another way. */
    this.area = entry.box;
    /** @type {Record<string, Entry>} What it held under each type that it has had in this editor. */
    this.byType = {};
    /** @type {import("./keypads.js").DoubtfulKey[]} */
    this.doubtful = [];
  }

  get way() {
    return ["text", "icon", "right_of", "below"].find((key) => key in this.entry) ?? "box";
  }

  get placeKey() {
    return this.way === "box" && this.entry.type !== "keypad" && !this.entry.options ? "box" : "within";
  }

  /** Its box on the picture. A keypad needs none in the map. @returns {Box | undefined} */
  get place() {
    const keys = typeof this.entry.keys === "object" ? Object.values(this.entry.keys) : [];
    return this.entry[this.placeKey] ?? (keys.length ? grown(around(keys), SEARCH_MARGIN) : undefined);
  }

  /** Reads it as the map would have it, with no name that could clash. */
  async refresh() {
    if (this.#isReading || session.state.link.is !== "open" || isOffScreen(this.entry.type)) return;
    [this.#isReading, this.#asked] = [true, JSON.stringify(this.entry)];
    const [screen, object] = ["teach draft", "this object"];
    const change = changeOf(["screen", screen, "objects"], object, { ...this.entry, aliases: [] });
    this.#reading = await ask("read", { screen, object, change }).then(
      (verdict) => ({ verdict }),
      (error) => ({ problem: { message: problemsOf(error)[0].message.replace(` "${object}"`, "") } }),
    );
    this.#isReading = false;
    redraw();
  }

  /** @param {Box} area */
  moveTo(area) {
    if (isOffScreen(this.entry.type)) return;
    const { entry, place } = this;
    if (place)
      carry(
        [...partsOf(entry).map(([, at]) => at), ...(entry.ignore ?? []), ...this.doubtful.map(({ at }) => at)],
        place,
        area,
      );
    entry[this.placeKey] = area;
    if (this.way === "box") this.area = area;
    if (entry.type === "keypad" && !Object.keys(entry.keys ?? {}).length) this.findKeys(area);
  }

  /** @param {Box | undefined} area */
  findKeys(area) {
    const { keys, doubtful } = area ? keysIn(area) : { keys: {}, doubtful: [] };
    this.doubtful = doubtful;
    Object.assign(this.entry, { keys, within: area });
  }

  /** @param {string} way */
  async findBy(way) {
    const { entry } = this;
    const area = this.area ?? entry.within;
    /** @type {Entry | undefined} */
    let place = { box: area };
    if (way === "text") {
      const inside = session.survey.lines.filter((it) => area && holds(area, centre(it.area)));
      const line = inside.find(({ text }) => text === entry.text) ?? inside[0] ?? (await pickText("Click its text"));
      place = line
        ? { text: line.text, within: searchBox(entry.type, inside.length && this.area ? this.area : line.area) }
        : undefined;
    } else if (way === "icon") {
      const cut = this.area ?? (await pickBox("Drag a box round the icon"));
      const icon = cut && (await fields.cutIcon(this.name, cut));
      place = cut && icon ? { icon, within: grown(cut, SEARCH_MARGIN) } : undefined;
    } else if (way !== "box") {
      const label = await pickText(`Click the text that it is ${way === "below" ? "below" : "to the right of"}`);
      place = label ? { [way]: label.text } : undefined;
    }
    for (const key of place ? PLACE_KEYS : []) fields.put(entry, key, place?.[key]);
  }

  /** @param {string} type */
  async setType(type) {
    const [old, area] = [this.entry, this.area ?? this.place];
    this.byType[old.type] = old;
    if (Object.hasOwn(this.byType, type)) {
      this.entry = this.byType[type];
      return;
    }
    const kept = [...COMMON_KEYS, ...(isBoxed(type) || isOffScreen(type) ? [] : PLACE_KEYS)];
    this.entry = {
      type,
      ...structuredClone(Object.fromEntries(Object.entries(old).filter(([key]) => kept.includes(key)))),
    };
    this.area = area;
    if (type === "keypad") this.findKeys(area);
    else if (this.way === "box" && !isOffScreen(type)) await this.findBy("box");
    else if (this.way === "text" && old.within) this.entry.within = searchBox(type, grown(old.within, -SEARCH_MARGIN));
    if (type === "edit") fields.put(this.entry, "keyboard", session.state.map?.keyboards[0]?.name);
    if (type === "slider") Object.assign(this.entry, { min: 0, max: 100 });
    if (type === "icon" && this.way !== "icon") await this.findBy("icon");
  }

  async save() {
    const { length } = unnamedKeys(this.entry.keys, this.doubtful);
    const message = `${counted(length, "place")} in its box may have a key that has not been added. To add some, cancel, name them, and press “Add the named keys”.`;
    if (length && !(await agrees({ title: "Save the keypad without some keys?", message, yes: "Save it anyway" })))
      return;
    await attempt("Saving the map", async () => {
      const [name, { was }] = [this.name.trim(), this];
      const own = was ? allScreens().find((screen) => screen.name === this.screen) : currentScreen();
      if (!name) throw refusal("the object needs a name");
      if (own?.objects.some((other) => other.name !== was?.name && goesBy(other, name))) {
        throw refusal(`the screen has an object or an alias “${name}” already`, "choose another name");
      }
      const renamed = was && !was.inherited && !sameName(was.name, name);
      // Workbooks may use the old name.
      const names = [...(this.entry.aliases ?? []), ...(renamed && session.state.workbooks.length ? [was.name] : [])];
      const aliases = names.filter((alias) => !sameName(alias, name));
      const entry = { ...this.entry, aliases: aliases.length ? aliases : undefined };
      const { screen, change } = was
        ? { screen: this.screen, change: changeOf(["screen", this.screen, "objects"], name, entry, was) }
        : addition(name, entry);
      await changeMap(`${was ? "Change" : "Add"} the object ${name} on ${screen}`, change);
      if (renamed) screens.onRename.forEach((listen) => listen([screen, was.name], [screen, name]));
      if (!was) screens.current = screen;
      closeEditor();
      await survey();
    });
  }

  remove() {
    const name = this.was?.name ?? "";
    const change = changeOf(["screen", this.screen, "objects"], name, null, this.was);
    return attempt("Saving the map", () =>
      changeMap(`Remove the object ${name} from ${this.screen}`, change).then(closeEditor),
    );
  }

  readout() {
    const { verdict, problem } = this.#reading ?? {};
    if (problem) return h("div.reading", {}, finding(problem, "warning"));
    if (!verdict) return !this.#reading && h("div.reading", {}, h("small", {}, "Reading…"));
    const [sure, hasValue] = [verdict.outcome === "passed", typeof verdict.seen === "string"];
    const [found, doubted] = [
      hasValue ? "It reads now" : "On the screen now",
      verdict.seen ? "Not sure. The best guess" : "Not read",
    ];
    return h(
      "div.reading",
      { class: sure ? "fine" : "warning", role: "status" },
      h("small", {}, sure ? found : doubted),
      h("output", {}, hasValue ? verdict.seen || (sure ? "(empty)" : "") : sure && "Found"),
      !sure && h("p", {}, verdict.why),
    );
  }

  typeChooser() {
    const option = (/** @type {{ name: string }} */ { name }) => h("option", { value: name }, name);
    const groups = Object.entries(KINDS).map(([kind, label]) =>
      h("optgroup", { label }, session.state.types.filter((type) => type.kind === kind).map(option)),
    );
    return h("select", { value: this.entry.type, onchange: then((event) => this.setType(event.target.value)) }, groups);
  }

  placing() {
    const { entry, way } = this;
    const pick = async () => [await pickBox("Drag a box round it")].forEach((area) => area && this.moveTo(area));
    const label = this.placeKey === "box" || entry.type === "keypad" ? "Its box" : "Where to search for it";
    return [
      this.readout(),
      !isBoxed(entry.type) &&
        h(
          "div.field",
          {},
          h("span", {}, "Found by"),
          segments(way, WAYS, (next) => this.findBy(next)),
        ),
      !["box", "icon"].includes(way) &&
        field(
          "Text",
          input(entry[way], (typed) => (entry[way] = typed)),
        ),
      !entry.options && fields.picked(this.placeKey, label, pick, entry, "Draw it"),
      ["text", "icon"].includes(way) &&
        fields.numbers({ nth: "Which one, if it shows several times. The first is 0" })(this),
    ];
  }

  panel() {
    const { entry } = this;
    if (this.#asked !== JSON.stringify(entry)) this.refresh();
    const screen = this.screen || screens.current;
    return card(
      [this.was ? "Change the object" : "New object", h("small", {}, screen ? `on ${screen}` : "on a new screen")],
      row(
        field(
          "Name",
          input(this.name, (name) => (this.name = name), {
            "data-focus": true,
            onkeydown: onEnter(() => session.doing.length || this.save()),
          }),
        ),
        field("Type", this.typeChooser()),
      ),
      note("A cell holds ", session.state.types.find(({ name }) => name === entry.type)?.hint, "."),
      !isOffScreen(entry.type) && this.placing(),
      (SETTINGS[entry.type] ?? []).map((setting) => setting(this)),
      fields.aliases(this),
      h(
        "div.row.actions",
        {},
        button("Save the object", () => this.save(), { class: "primary" }),
        button("Cancel", closeEditor),
        this.was && !this.was.inherited && button("Remove", () => this.remove(), { class: "quiet danger" }),
      ),
    );
  }

  /** @returns {import("./stage.js").Mark[]} */
  marks() {
    const { entry, place } = this;
    const own = place && !isOffScreen(entry.type) ? [place] : [];
    return [
      ...own.map((at) => ({
        at,
        tone: "chosen",
        label: this.name,
        move: (/** @type {Box} */ area) => this.moveTo(area),
      })),
      ...partsOf(entry).map(([label, at]) => ({ at, tone: "part", label: SIGNS.get(label) ?? label })),
      ...(entry.ignore ?? []).map((/** @type {Box} */ at) => ({ at, tone: "part", label: "ignored" })),
      ...unnamedKeys(entry.keys, this.doubtful).map(({ at, number }) => ({ at, tone: "warning", label: `?${number}` })),
    ];
  }
}
