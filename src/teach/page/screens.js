// Tracks which of the map's screens the device shows, and where its objects are, for the Map and Record panes.

import { button, h, redraw, select } from "./dom.js";
import { changeMap } from "./changes.js";
import { keyPitch } from "./keypads.js";
import { faultCover } from "./link.js";
import { ask, attempt, connect, finding, order, refusal, session } from "./session.js";
import { around, grown, holds, showTouch } from "./stage.js";
import { changeOf, freeName } from "./tables.js";

/** @import { Box, Entry, Line, Named, Point, Screen } from "./session.js" */

export const screens = {
  /** The name of the current screen; empty for one that the map does not have. */
  current: "",
  /**
   * @type {((was: string[], now: string[]) => void)[]} Each is told of a new name for a screen, or a screen and
   * object.
   */
  onRename: [],
};
/** @type {string | undefined} The screens that showed at the last look. */
let lastShowing;

export const allScreens = () => session.state.map?.screens ?? [];
export const currentScreen = () => allScreens().find((screen) => screen.name === screens.current);

/** @param {Named} object */
export const kindOf = (object) =>
  session.state.types.find((type) => type.name === object.entry.type?.toLowerCase())?.kind;

/** Reads the screen, and follows the device from one screen of the map to the next. */
export async function survey() {
  session.survey = await ask("survey", { screen: screens.current });
  // A screen that has no text to be known by is still recognised if its title is its name.
  const titled = allScreens().filter(({ name, entry }) => !entry.shows && name === title()?.text);
  const showing = session.survey.showing.length ? session.survey.showing : titled.map(({ name }) => name);
  // A screen that the tester has chosen before the first look stays chosen.
  if (screens.current) lastShowing ??= showing.join("~");
  if (showing.join("~") !== lastShowing) {
    const wasKnown = currentScreen()?.entry.shows || lastShowing === screens.current;
    lastShowing = showing.join("~");
    const stays = showing.length ? showing.includes(screens.current) : !wasKnown;
    if (!stays) screens.current = showing[0] ?? "";
    // The objects of such a screen are looked for only once it is asked for.
    if (!stays && titled.length) session.survey = await ask("survey", { screen: screens.current });
  }
  redraw();
}

/** @param {string} text */
export const isWord = (text) => /\p{L}.*\p{L}/u.test(text) && !text.includes("${");

/** A name that a sheet can hold. @param {string} text */
export const nameFrom = (text) =>
  text
    .replace(/[:~[\]]/g, " ")
    .replace(/\s+/g, " ")
    .replace(/^[#\s]+/, "")
    .slice(0, 40)
    .trim();

/** How a screen is known by a text. @param {Line} line */
export const knownBy = (line) => ({ shows: line.text, within: grown(line.area, 16, 10) });

/** The text that looks most like a title: large, near the top, and with no number that may change. */
export function title() {
  const top = (session.state.map?.size[1] ?? 0) * 0.25;
  const lines = session.survey.lines.filter(
    ({ text, sure, area }) => sure && isWord(text) && !/\d/.test(text) && area[1] < top,
  );
  const worth = (/** @type {Line} */ { area }) => area[3] + Math.min(area[2], 5 * area[3]) * 0.15 - area[1] * 0.04;
  return lines.sort((a, b) => worth(b) - worth(a)).at(0);
}

/** The screen that shows, as it would be added to the map. */
export function newScreen() {
  const line = title();
  return { name: freeName(nameFrom(line?.text ?? "") || "Screen", allScreens()), entry: line ? knownBy(line) : {} };
}

export async function addScreen() {
  const { name, entry } = newScreen();
  await changeMap(`Add the screen ${name}`, changeOf(["screen"], name, entry));
  screens.current = name;
  await survey();
}

/**
 * The change that adds an object to the current screen. It also adds a screen that is new, unless that could be one of
 * the map's that has no text to be known by.
 * @param {string} name @param {Entry} entry
 */
export function addition(name, entry) {
  if (currentScreen()) {
    return { screen: screens.current, change: changeOf(["screen", screens.current, "objects"], name, entry) };
  }
  if (allScreens().some((screen) => !screen.entry.shows)) {
    throw refusal("which screen is this?", "choose it above the picture, or add it to the map there");
  }
  const screen = newScreen();
  const change = changeOf(["screen"], screen.name, { ...screen.entry, objects: { [name]: entry } });
  return { screen: screen.name, change };
}

/** The points and boxes that an entry gives beside its own place. @param {Entry} entry @returns {[string, Box][]} */
export function partsOf(entry) {
  const own = ["done", "opens", "up", "down", "value", "plus", "minus", "from", "to"].map((key) => [key, entry[key]]);
  const parts = [...Object.entries(entry.keys ?? {}), ...Object.entries(entry.options ?? {}), ...own];
  return /** @type {[string, Box][]} */ (parts.filter(([, at]) => Array.isArray(at)));
}

/** Where an object of the current screen is now, if it is anywhere. @param {Named} object @returns {Box | undefined} */
export function placeOf({ name, entry }) {
  const found = session.survey.places.find(([screen, object]) => screen === screens.current && object === name);
  if (found) return grown(found[2], 8);
  if (entry.text || entry.icon || entry.right_of || entry.below) return undefined;
  if (entry.keys === "read") return entry.within;
  const parts = [
    entry.box,
    ...Object.values(entry.keys ?? {}),
    ...Object.values(entry.options ?? {}),
    entry.plus,
    entry.minus,
  ];
  const reach = entry.keys ? Math.min(...keyPitch(entry.keys)) / 2 : 16;
  const corners = parts.filter(Array.isArray).flatMap((at) => {
    const [x, y, width, height] = at.length === 4 ? at : grown(at, reach);
    return [
      [x, y],
      [x + width, y + height],
    ];
  });
  return corners.length ? around(corners) : entry.within;
}

/** The smallest of some objects that lies under a point. @param {Named[]} objects @param {Point} point */
export function objectAt(objects, point) {
  const under = objects.map((object) => ({ object, at: placeOf(object) ?? [] })).filter(({ at }) => holds(at, point));
  return under.sort((a, b) => a.at[2] * a.at[3] - b.at[2] * b.at[3]).at(0)?.object;
}

/** @param {Named[]} objects @returns {import("./stage.js").Mark[]} */
export const objectMarks = (objects) =>
  objects.flatMap((object) => {
    const at = placeOf(object);
    return at ? [{ at, tone: kindOf(object) ?? "output", label: object.name }] : [];
  });

/** @param {Named} object */
export const badge = (object) => h("span.badge", { class: kindOf(object) }, object.entry.type);

/** Touches the device, and records nothing. @param {Point} from @param {Point} [to] */
export function touch(from, to) {
  showTouch(from);
  return attempt("Touching", () => ask("touch", { from, to }).then(survey));
}

/** @param {string} name */
const touchKey = (name) => attempt("Pressing", () => ask("press-key", { name }).then(survey));

/** The keys beside the screen. @param {(name: string) => unknown} press */
export function hardKeys(press = touchKey) {
  const keys = session.state.rig?.keys ?? [];
  const title = "A key beside the screen";
  if (keys.length <= 3) return keys.map((name) => button(name, () => press(name), { title }));
  return select("", [["", "Press a key"], ...keys], press, { title, key: session.doing.length });
}

export function screenChooser() {
  /** @type {[string, string][]} */
  const names = allScreens().map(({ name }) => [name, name]);
  if (!currentScreen()) names.unshift(["", "Not in the map yet"]);
  const choose = (/** @type {string} */ name) => (screens.current = name);
  return h(
    "div.row.chooser",
    {},
    h("label", {}, "Screen", select(screens.current, names, choose)),
    button("+ Add screen", () => attempt("Adding the screen", () => survey().then(addScreen))),
  );
}

/** What is shown in place of the picture while there is none. */
export function obstacle() {
  const { rig, link, problems } = session.state;
  if (problems.length) {
    const again = button("I have fixed it", () => attempt("Reading the project", () => order("state")));
    return h(
      "div.paper",
      {},
      problems.slice(0, 5).map((problem) => finding(problem, "fault")),
      again,
    );
  }
  if (link.fault) return faultCover();
  if (link.is === "open") return undefined;
  if (session.doing.length) return h("p", {}, `${session.doing[0]}…`);
  if (!rig?.calibrated) {
    const why = rig ? "The rig is not calibrated yet." : "No rig is set up yet.";
    return [h("p", {}, why), h("a.button.primary", { href: "#rig" }, "Go to the Rig pane")];
  }
  const moves = rig.underRobot && !rig.simulated;
  return [
    h(
      "p",
      {},
      moves ? "The robot will home, and then move over the device. Keep its way clear." : "The rig is not connected.",
    ),
    button("Connect", connect, { class: "primary" }),
  ];
}
