// Edits the map's keyboards and pop-ups.

import { changeMap } from "./changes.js";
import { button, card, field, h, input, note, remover, row, segments } from "./dom.js";
import { closeEditor } from "./editing.js";
import { chips, flag, pickRow, point, spread } from "./fields.js";
import { allScreens, knownBy, nameFrom } from "./screens.js";
import { attempt, refusal, session } from "./session.js";
import { pickBox, pickPoint, pickText } from "./stage.js";
import { changeOf, sameName } from "./tables.js";

/** @import { Entry, Named, Point } from "./session.js" */
/** @import { Mark } from "./stage.js" */

/** An entry of the map that belongs to no screen. */
class Editor {
  /** @param {"keyboard" | "popup"} kind @param {string} name @param {Entry} entry @param {?Named} was */
  constructor(kind, name, entry, was) {
    this.kind = kind;
    this.name = name;
    this.entry = structuredClone(entry);
    this.typed = "";
    this.was = was;
  }

  async refresh() {}

  /** @param {string} what */
  save(what) {
    return attempt("Saving the map", async () => {
      const [name, all] = [this.name.trim(), session.state.map?.[`${this.kind}s`] ?? []];
      if (!name || all.some((other) => other.name !== this.was?.name && sameName(other.name, name))) {
        throw refusal(`the ${what} needs a name of its own`);
      }
      await changeMap(
        `${this.was ? "Change" : "Add"} the ${what} ${name}`,
        changeOf([this.kind], name, this.entry, this.was),
      );
      closeEditor();
    });
  }

  /** @param {string} what */
  remove(what) {
    return attempt("Saving the map", async () => {
      const name = this.was?.name ?? "";
      const users = allScreens()
        .flatMap((screen) => screen.objects)
        .filter(({ entry }) => sameName(entry[this.kind] ?? "", name));
      if (users.length) {
        const names = users.map((user) => `“${user.name}”`).join(", ");
        throw refusal(`this ${what} is used by ${names}`, `first choose another ${what} for each of those`);
      }
      await changeMap(`Remove the ${what} ${name}`, changeOf([this.kind], name, null, this.was));
      closeEditor();
    });
  }

  /** @param {string} what @param {unknown} ready */
  actions(what, ready) {
    return h(
      "div.row.actions",
      {},
      button(`Save the ${what}`, () => this.save(what), { class: "primary", disabled: !ready }),
      button("Cancel", closeEditor),
      this.was && !this.was.inherited && button("Remove", () => this.remove(what), { class: "quiet danger" }),
    );
  }
}

export class KeyboardEditor extends Editor {
  /** @type {string} */
  showing = this.entry.start ?? Object.keys(this.entry.layer)[0];
  target = "";

  get layer() {
    return this.entry.layer[this.showing];
  }

  async addRow() {
    const keys = this.typed.replaceAll(" ", "");
    const ends = await pickRow([...keys]);
    if (ends) [this.layer.rows, this.typed] = [[...(this.layer.rows ?? []), { keys, ...ends }], ""];
  }

  async addSpace() {
    const at = await pickPoint("Click the space bar");
    if (at) this.layer.keys = { ...this.layer.keys, " ": at };
  }

  async addSwitch() {
    const [{ layer }, target] = [this, this.target.trim()];
    const at = await pickPoint(`Click the key that brings up “${target}”`);
    if (!at) return;
    [layer.to, this.target] = [{ ...layer.to, [target]: at }, ""];
    this.entry.start ??= this.showing;
    // Shift leaves the keys where they are.
    const rows = layer.rows?.map((/** @type {Entry} */ own) => ({ ...own, keys: [...own.keys].map(capital).join("") }));
    this.entry.layer[target] ??= target === "capitals" ? { once: true, rows } : {};
  }

  panel() {
    const { layer } = this;
    /** @type {Entry[]} */
    const rows = layer.rows ?? [];
    const layers = Object.keys(this.entry.layer).map((name) => /** @type {[string, string]} */ ([name, name]));
    return card(
      this.was ? "Change the keyboard" : "New keyboard",
      note("Bring the keyboard up with “Tap the device”. Then type each row of keys, and point at its two ends."),
      field(
        "Name",
        input(this.name, (name) => (this.name = name), { disabled: Boolean(this.was) }),
      ),
      point("backspace", "Backspace")(this),
      layers.length > 1 &&
        h(
          "div.field",
          {},
          h("span", {}, "Layer"),
          segments(this.showing, layers, (name) => (this.showing = name)),
        ),
      h(
        "div.chips",
        {},
        rows.map(({ keys }, i) =>
          h(
            "span.chip",
            {},
            keys,
            remover(keys, () => rows.splice(i, 1)),
          ),
        ),
      ),
      chips(layer.keys),
      row(
        input(this.typed, (keys) => (this.typed = keys), { placeholder: "qwertyuiop", "aria-label": "A row of keys" }),
        button("Point at this row", () => this.addRow(), { disabled: !this.typed.trim() }),
        button("Space bar", () => this.addSpace()),
      ),
      chips(layer.to, (name) => `→ ${name}`),
      row(
        input(this.target, (name) => (this.target = name), {
          placeholder: "Another layer: capitals, digits…",
          "aria-label": "Another layer",
        }),
        button("Point at its key", () => this.addSwitch(), { disabled: !this.target.trim() }),
      ),
      layers.length > 1 &&
        this.showing !== this.entry.start &&
        flag("once", "This layer closes after one character, as shift does")({ ...this, entry: layer }),
      this.actions("keyboard", this.entry.backspace),
    );
  }

  /** @returns {Mark[]} */
  marks() {
    const { rows = [], keys = {}, to = {} } = this.layer;
    /** @type {[string, Point][]} */
    const all = [
      ...rows.flatMap((/** @type {any} */ own) => spread([...own.keys], own)),
      ...Object.entries(keys),
      ...Object.entries(to),
    ];
    return [...all, ["⌫", this.entry.backspace]]
      .filter(([, at]) => at)
      .map(([label, at]) => ({ at, label, tone: "part" }));
  }
}

/** @param {string} key */
const capital = (key) => (key.toUpperCase().length === key.length ? key.toUpperCase() : key);

export class PopupEditor extends Editor {
  async pickShows() {
    const line = await pickText("Click a text that only this pop-up shows");
    if (line) [this.entry, this.name] = [{ ...this.entry, ...knownBy(line) }, this.name || nameFrom(line.text)];
  }

  async pickDismiss() {
    const area = await pickBox("Click the text of the button that closes it, or drag a box round it");
    if (area) this.entry.dismiss = { box: area };
  }

  panel() {
    const { shows, dismiss } = this.entry;
    /** @param {string} label @param {string | undefined} value @param {() => unknown} pick */
    const part = (label, value, pick) =>
      h(
        "div.picked",
        { class: value && "done" },
        h("span", {}, label),
        h("code", {}, value),
        button(value ? "Again" : "Point at it", pick, { "aria-label": label }),
      );
    return card(
      this.was ? "Change the pop-up" : "New pop-up",
      note("A pop-up may come at any time. A run dismisses it when it is in the way, and reports that."),
      part("Its text", shows, () => this.pickShows()),
      part("The button that closes it", dismiss && Object.values(dismiss).flat().join(", "), () => this.pickDismiss()),
      field(
        "Name",
        input(this.name, (name) => (this.name = name)),
      ),
      this.actions("pop-up", shows && dismiss),
    );
  }

  /** @returns {Mark[]} */
  marks() {
    const parts = [
      ["its text", this.entry.within],
      ["closes it", this.entry.dismiss?.box],
    ];
    return parts.filter(([, at]) => at).map(([label, at]) => ({ at, label, tone: "chosen" }));
  }
}
