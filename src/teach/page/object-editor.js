// Edits one object of the map: its name, type and place. It also shows what the object reads right now.

import { button, card, field, h, input, note, onEnter, redraw, row, segments, select } from "./dom.js";
import * as fields from "./fields.js";
import { allScreens, currentScreen, partsOf, screenAtHand, screens, survey } from "./screens.js";
import { ask, attempt, changeOf, finding, order, problemsOf, refusal, sameName, session } from "./session.js";
import { centre, grown, holds, pickBox, pickText } from "./stage.js";

/** @import { Box, Entry, Named, Problem, Verdict } from "./session.js" */

const { box, flag, numbers, oneOf, point, text } = fields;
const secret = flag("secret", "Secret: keep its value out of reports");
const names = (/** @type {Named[] | undefined} */ list) => list?.map(({ name }) => name) ?? [];

/** @type {Record<string, fields.Field[]>} */
const SETTINGS = {
  label: [flag("transient", "It comes and goes, like a toast"), secret, fields.glyphs],
  table: [text("row", "A text in the row"), text("column", "The column's title")],
  edit: [
    oneOf("keyboard", "Keyboard", () => [
      ["", "Find the keys by their labels"],
      ...names(session.state.map?.keyboards),
    ]),
    point("done", "The key that ends typing"),
    text("placeholder", "The grey prompt that it shows when empty"),
    flag("masked", "It shows dots for characters"),
    secret,
  ],
  checkbox: [fields.looks],
  switch: [fields.looks],
  radio: [fields.options, fields.looks],
  list: [
    flag("selects", "It highlights the chosen item"),
    point("up", "A button that scrolls up"),
    point("down", "A button that scrolls down"),
  ],
  dropdown: [box("opens", "Where its items appear")],
  slider: [
    numbers({ min: "Least", max: "Most", step: "Step" }),
    box("value", "Its number"),
    point("from", "The knob at the minimum"),
    point("to", "The knob at the maximum"),
  ],
  stepper: [
    point("minus", "The minus button"),
    point("plus", "The plus button"),
    numbers({ min: "Least", max: "Most", step: "Step" }),
  ],
  keypad: [fields.keypad, secret],
  hardkey: [oneOf("key", "Key of the rig", () => [["", "The key of this name"], ...(session.state.rig?.keys ?? [])])],
  gesture: [
    oneOf("gesture", "Gesture", () => [["", "As the cell says"], "tap", "double-tap", "long-press", "swipe", "drag"]),
    point("from", "Where it begins"),
    point("to", "Where it ends"),
  ],
  fps: [
    oneOf("measure", "Measures", () => [
      ["", "Frames a second"],
      ["stall", "The longest pause"],
    ]),
  ],
};
const KINDS = { navigation: "Pressed", input: "Entered", output: "Shown", measure: "Measured" };
const SIGNS = new Map([
  ["plus", "+"],
  ["minus", "−"],
]);
const PLACE_KEYS = ["box", "text", "icon", "within", "right_of", "below"];
const KEPT_KEYS = [...PLACE_KEYS, "aliases", "timeout_s", "secret"];
/** These types are found by a box or by their parts alone. */
const BOXED = ["table", "list", "tabs", "slider", "keypad", "hardkey"];

export class ObjectEditor {
  /** @param {string} name @param {Entry} entry @param {?Named} was @param {() => void} close */
  constructor(name, entry, was, close) {
    this.name = name;
    this.entry = structuredClone(entry);
    this.typed = "";
    this.was = was;
    this.close = close;
    /** @type {Box | undefined} Where it was drawn, for when it is to be found in another way. */
    this.area = entry.box;
    /** @type {{ verdict?: ?Verdict, problem?: Problem } | undefined} */
    this.reading = undefined;
    this.asked = "";
    this.isReading = false;
  }

  get way() {
    return ["text", "icon", "right_of", "below"].find((key) => key in this.entry) ?? "box";
  }

  /** Reads it as the map would have it, with no name that could clash. */
  async refresh() {
    if (this.isReading || session.state.link.is !== "open") return;
    [this.isReading, this.asked] = [true, JSON.stringify(this.entry)];
    const [screen, object] = ["teach draft", "this object"];
    const change = changeOf(["screen", screen, "objects"], object, { ...this.entry, aliases: [] });
    this.reading = await ask("read", { screen, object, change }).then(
      (verdict) => ({ verdict }),
      (error) => ({ problem: { message: problemsOf(error)[0].message.replace(` "${object}"`, "") } }),
    );
    this.isReading = false;
    redraw();
  }

  /** @param {string} way */
  async findBy(way) {
    const { entry } = this;
    const area = this.area ?? entry.within;
    /** @type {Entry | undefined} */
    let place = { box: area };
    if (way === "text") {
      const line =
        session.survey.lines.find((it) => area && holds(area, centre(it.area))) ?? (await pickText("Click its text"));
      place = line ? { text: line.text, within: grown(area ?? line.area, 24) } : undefined;
    } else if (way === "icon") {
      const cut = this.area ?? (await pickBox("Drag a box round the icon"));
      const icon = cut && (await fields.cutIcon(this.name, cut));
      place = cut && icon ? { icon, within: grown(cut, 24) } : undefined;
    } else if (way !== "box") {
      const label = await pickText(`Click the text that it is ${way === "below" ? "below" : "to the right of"}`);
      place = label ? { [way]: label.text } : undefined;
    }
    for (const key of place ? PLACE_KEYS : []) fields.put(entry, key, place?.[key]);
  }

  /** @param {string} type */
  async setType(type) {
    const area = this.area ?? this.entry.within;
    const kept = Object.entries(this.entry).filter(
      ([key]) => KEPT_KEYS.includes(key) && !(BOXED.includes(type) && PLACE_KEYS.includes(key)),
    );
    this.entry = { type, ...Object.fromEntries(kept) };
    if (type === "keypad") Object.assign(this.entry, { keys: area ? fields.keysIn(area) : {}, within: area });
    else if (type !== "hardkey" && this.way === "box") await this.findBy("box");
    if (type === "edit") fields.put(this.entry, "keyboard", session.state.map?.keyboards[0]?.name);
    if (type === "slider") Object.assign(this.entry, { min: 0, max: 100 });
    if (type === "icon" && this.way !== "icon") await this.findBy("icon");
  }

  save() {
    return attempt("Saving the map", async () => {
      const [name, { was }] = [this.name.trim(), this];
      const screen = await screenAtHand();
      if (!name) throw refusal("the object needs a name");
      if (screen.objects.some((other) => other.name !== was?.name && sameName(other.name, name))) {
        throw refusal(`the screen has an object “${name}” already`, "choose another name");
      }
      const renamed = was && !was.inherited && !sameName(was.name, name);
      // Workbooks may use the old name.
      const aliases = [...(this.entry.aliases ?? []), ...(renamed && session.state.books.length ? [was.name] : [])];
      const entry = { ...this.entry, aliases: aliases.length ? aliases : undefined };
      await order("change-map", { change: changeOf(["screen", screen.name, "objects"], name, entry, was) });
      if (renamed) screens.onRename.forEach((listen) => listen([screen.name, was.name], [screen.name, name]));
      this.close();
      await survey();
    });
  }

  remove() {
    const change = changeOf(["screen", screens.current, "objects"], this.was?.name ?? "", null);
    const sure = confirm(`Remove “${this.was?.name}” from the map? Tests that use it will no longer run.`);
    if (sure) attempt("Saving the map", () => order("change-map", { change }).then(this.close));
  }

  readout() {
    const { verdict, problem } = this.reading ?? {};
    if (problem) return finding(problem, "warning");
    if (!verdict)
      return h("div.reading", {}, h("small", {}, this.reading ? "Nothing is read from this type" : "Reading…"));
    const [sure, hasValue] = [verdict.outcome === "passed", typeof verdict.seen === "string"];
    const what = sure
      ? hasValue
        ? "It reads now"
        : "On the screen now"
      : verdict.seen
        ? "Not sure. The best guess"
        : "Not read";
    return h(
      "div.reading",
      { class: sure ? "fine" : "warning", role: "status" },
      h("small", {}, what),
      h("output", {}, hasValue ? verdict.seen || (sure ? "(empty)" : "") : sure && "Found"),
      !sure && h("p", {}, verdict.why),
    );
  }

  panel() {
    const { entry } = this;
    if (this.asked !== JSON.stringify(entry)) this.refresh();
    const groups = Object.entries(KINDS).map(([kind, label]) =>
      h(
        "optgroup",
        { label },
        session.state.types.filter((type) => type.kind === kind).map(({ name }) => h("option", { value: name }, name)),
      ),
    );
    const types = select(entry.type, [], (type) => this.setType(type));
    types.append(...groups);
    Object.assign(types, { value: entry.type });
    /** @type {[string, string][]} */
    const ways = [
      ["box", "Its box"],
      ["text", "Its text"],
      ["icon", "Its picture"],
      ["right_of", "Right of…"],
      ["below", "Below…"],
    ];
    const boxed = BOXED.includes(entry.type);
    const fresh = !currentScreen() && !allScreens().some((screen) => !screen.entry.shows);
    return card(
      this.was ? "Change the object" : "New object",
      row(
        field(
          "Name",
          input(this.name, (name) => (this.name = name), { "data-focus": true, onkeydown: onEnter(() => this.save()) }),
        ),
        field("Type", types),
      ),
      note("A cell holds ", session.state.types.find(({ name }) => name === entry.type)?.hint, "."),
      this.readout(),
      !boxed &&
        h(
          "div.field",
          {},
          h("span", {}, "Found by"),
          segments(this.way, ways, (way) => this.findBy(way)),
        ),
      !["box", "icon"].includes(this.way) &&
        field(
          "Text",
          input(entry[this.way], (typed) => (entry[this.way] = typed)),
        ),
      entry.type !== "hardkey" &&
        !entry.options &&
        (this.way === "box" && entry.type !== "keypad"
          ? box("box", "Its box")
          : box("within", "Where to search for it"))(this),
      (SETTINGS[entry.type] ?? []).map((setting) => setting(this)),
      fresh && note("This screen is added to the map along with it."),
      h(
        "div.row.actions",
        {},
        button("Save the object", () => this.save(), { class: "primary" }),
        button("Cancel", this.close),
        this.was && !this.was.inherited && button("Remove", () => this.remove(), { class: "quiet danger" }),
      ),
    );
  }

  /** @returns {import("./stage.js").Mark[]} */
  marks() {
    const key = this.entry.box ? "box" : "within";
    if (key === "box") this.area = this.entry.box;
    const move = (/** @type {Box} */ area) => (this.entry[key] = area);
    return [
      ...(this.entry[key] ? [{ at: this.entry[key], tone: "chosen", label: this.name, move }] : []),
      ...partsOf(this.entry).map(([label, at]) => ({ at, tone: "part", label: SIGNS.get(label) ?? label })),
    ];
  }
}
