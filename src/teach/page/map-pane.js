// Draws the Map pane, which lists the objects of the current screen, and the texts that could become objects.

import { changeMap } from "./changes.js";
import { button, card, field, h, input, note, row, segments } from "./dom.js";
import { editing, openEditor } from "./editing.js";
import { KeyboardEditor, PopupEditor } from "./keyboard-editor.js";
import { ObjectEditor } from "./object-editor.js";
import { proposalView, propose, proposeNewScreen } from "./proposal.js";
import {
  addScreen,
  allScreens,
  badge,
  currentScreen,
  hardKeys,
  knownBy,
  nameFrom,
  objectAt,
  objectMarks,
  obstacle,
  screenChooser,
  screens,
  survey,
  title,
  touch,
} from "./screens.js";
import { attempt, refusal, session } from "./session.js";
import { centre, foundTexts, holds, lineAt, pickText, roomy } from "./stage.js";
import { changeOf, freeName, sameName } from "./tables.js";
import { keepUnsaved } from "./unsaved.js";

/** @import { Box, Entry, Line, Named, Point, Screen } from "./session.js" */

export const looksAtScreen = true;

let tool = "map";
/** @type {?{ of: string, name: string }} A screen's new name while it is being typed. */
let renaming = null;

const objects = () => currentScreen()?.objects ?? [];

/** The editor of the chosen device's map, if one is open. @returns {ObjectEditor | KeyboardEditor | PopupEditor | undefined} */
const theEditor = () => editing.byMap[session.state.map?.name ?? ""];

keepUnsaved(
  "editor",
  () => (Object.keys(editing.byMap).length ? editing.byMap : null),
  (stored) => {
    for (const [map, own] of Object.entries(stored)) {
      const { kind, name, entry, was } = own;
      const Kind = kind === "keyboard" ? KeyboardEditor : PopupEditor;
      editing.byMap[map] = Object.assign(
        kind ? new Kind(kind, name, entry, was) : new ObjectEditor(name, entry, was),
        own,
      );
    }
  },
);

export const refresh = async () => theEditor()?.refresh();

/** @param {Named} object */
const editObject = (object) => openEditor(new ObjectEditor(object.name, object.entry, object));

/** @param {Box | undefined} box @param {string} type @param {string} [text] */
const addObject = (box, type, text) =>
  openEditor(new ObjectEditor(freeName(nameFrom(text ?? "") || "Object", objects()), { type, box }, null));

/** A number is most likely a value, which may grow, and a word something to press. @param {Line} line */
const addText = ({ area, room, text }) =>
  /\d/.test(text) ? addObject(room.map(Math.round), "label", text) : addObject(roomy(area), "button", text);

/** @param {Point} at */
function click(at) {
  const [object, line] = [objectAt(objects(), at), lineAt(at)];
  if (object) editObject(object);
  else if (line) addText(line);
}

/** @param {Box} area */
const draw = (area) =>
  addObject(area, "label", session.survey.lines.find((line) => line.sure && holds(area, centre(line.area)))?.text);

/** @param {string} verb @param {Screen} screen @param {string} name @param {?Entry} entry */
function changeScreen(verb, screen, name, entry) {
  return attempt("Saving the map", async () => {
    renaming = null;
    if (!name || allScreens().some((other) => other.name !== screen.name && sameName(other.name, name))) {
      throw refusal("the screen needs a name of its own");
    }
    await changeMap(`${verb} the screen ${screen.name}`, changeOf(["screen"], name, entry, screen));
    screens.onRename.forEach((listen) => listen([screen.name], [name]));
    screens.current = entry ? name : "";
    await survey();
  });
}

/** @param {Screen} screen */
function screenCard(screen) {
  const { shows } = screen.entry;
  const own = screen.inherited ? {} : screen.entry;
  const pickShows = async () => {
    const line = await pickText("Click a text that tells this screen from the others");
    if (line) await changeScreen("Change", screen, screen.name, { ...own, ...knownBy(line) });
  };
  const typed = renaming?.of === screen.name ? renaming.name : undefined;
  const rename = () => typed !== undefined && changeScreen("Rename", screen, typed.trim(), own);
  const remove = () => changeScreen("Remove", screen, screen.name, null);
  const seen = session.survey.showing.includes(screen.name);
  return card(
    null,
    row(
      field(
        "Screen's name",
        input(typed ?? screen.name, (name) => (renaming = { of: screen.name, name }), {
          key: screen.name,
          onchange: rename,
          disabled: screen.inherited,
        }),
      ),
      !screen.inherited && button("Remove", remove, { class: "quiet danger", "aria-label": "Remove the screen" }),
    ),
    h(
      "div.picked",
      { class: seen && "done" },
      h(
        "span",
        {},
        shows
          ? ["Known by ", h("b", {}, `“${shows}”`), !seen && ", which is not showing"]
          : "A test waits for no text when it comes here",
      ),
      button(shows ? "Change" : "Choose a text", pickShows),
    ),
    row(
      screen.objects.length
        ? button("Repair this screen", () => propose(screen.name), { title: "Finds what has moved, gone and come" })
        : button("Map the whole screen", () => propose(screen.name), { class: "primary" }),
    ),
  );
}

function unknownScreen() {
  const line = title();
  return card(
    "This screen is not in the map yet",
    note(
      line
        ? `It can be recognised by its title, “${line.text}”.`
        : "Add it, or choose one of the map's screens above the picture.",
    ),
    row(
      button("Map the whole screen", proposeNewScreen, { class: "primary" }),
      button("Add it with no objects", () => attempt("Adding the screen", () => survey().then(addScreen))),
    ),
  );
}

/** @param {Line} line */
const isFree = (line) => !objectAt(objects(), centre(line.area));

function overview() {
  const [screen, { keyboards = [], popups = [], name = "" }] = [currentScreen(), session.state.map ?? {}];
  const offered = session.survey.lines.filter((line) => line.sure && /\S\S|\d/.test(line.text) && isFree(line));
  /** @param {string} own @param {Entry} entry @param {?Named} was */
  const keyboard = (own, entry, was) => openEditor(new KeyboardEditor("keyboard", own, entry, was));
  /** @param {string} own @param {Entry} entry @param {?Named} was */
  const popup = (own, entry, was) => openEditor(new PopupEditor("popup", own, entry, was));
  return [
    screen ? screenCard(screen) : unknownScreen(),
    screen &&
      card(
        [
          "Objects",
          button("+ Add", () => addObject(undefined, "button"), { class: "quiet", "aria-label": "Add an object" }),
        ],
        screen.objects.length
          ? h(
              "ul.objects",
              {},
              screen.objects.map((object) =>
                h(
                  "li",
                  {},
                  button([h("b", {}, object.name), badge(object)], () => editObject(object)),
                ),
              ),
            )
          : note("None yet. Click a text on the picture, or drag a box round anything."),
      ),
    offered.length > 0 &&
      card(
        "Texts found on the screen",
        h(
          "div.chips",
          {},
          offered.map((line) => button(line.text, () => addText(line), { title: "Make it an object" })),
        ),
      ),
    card(
      "On every screen",
      h(
        "div.chips",
        {},
        keyboards.map((it) => button([it.name, h("small", {}, "keyboard")], () => keyboard(it.name, it.entry, it))),
        popups.map((it) => button([it.name, h("small", {}, "pop-up")], () => popup(it.name, it.entry, it))),
        button("+ Keyboard", () => keyboard(freeName("main", keyboards), { layer: { letters: {} } }, null), {
          class: "quiet",
        }),
        button("+ Pop-up", () => popup("", {}, null), { class: "quiet" }),
      ),
    ),
    h(
      "div.row.end",
      {},
      h("small", {}, `Saved in gui-maps/${name}.toml`),
      h("a.button", { href: "#record" }, "Next: record a test"),
    ),
  ];
}

export function view() {
  const [proposed, cover, editor] = [proposalView(), obstacle(), theEditor()];
  if (proposed) return proposed;
  if (cover) {
    return {
      stage: { cover },
      panel: card(
        "Map a screen",
        note("A map gives names to the things on a screen, so that a test holds only names and values."),
        editor && note(`Your unsaved work on “${editor.name}” is kept, and shows here once the rig is connected.`),
      ),
    };
  }
  const unmapped = foundTexts(session.survey.lines.filter(isFree));
  const marks = editor?.marks() ?? [...unmapped, ...objectMarks(objects())];
  const tools = [
    segments(
      tool,
      [
        ["map", "Mark objects"],
        ["tap", "Tap the device"],
      ],
      (own) => (tool = own),
    ),
    tool === "tap" && hardKeys(),
    screenChooser(),
  ];
  const ways =
    tool === "tap"
      ? {
          click: touch,
          stroke: touch,
          marks: marks.map((mark) => ({ ...mark, move: undefined })),
          hint: "A click taps the device, and a drag drags. Nothing is recorded.",
        }
      : editor
        ? {
            marks,
            box: editor instanceof ObjectEditor ? (/** @type {Box} */ area) => editor.moveTo(area) : undefined,
            hint:
              editor instanceof ObjectEditor && editor.place
                ? "Drag the box or its corners. Leave a little room round a text."
                : "",
          }
        : { marks, click, box: draw, hint: "Click a text to make it an object, or drag a box round anything." };
  return { stage: { tools, ...ways }, panel: editor ? h("div", { key: editing.count }, editor.panel()) : overview() };
}
