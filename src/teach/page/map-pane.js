// Draws the Map pane, which lists the objects of the current screen, and the texts that could become objects.

import { button, card, field, h, input, note, row, segments } from "./dom.js";
import { KeyboardEditor, PopupEditor } from "./keyboard-editor.js";
import { ObjectEditor } from "./object-editor.js";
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
import { attempt, changeOf, freeName, order, refusal, sameName, session } from "./session.js";
import { centre, foundTexts, holds, lineAt, pickText, roomy } from "./stage.js";

/** @import { Box, Entry, Line, Named, Point, Screen } from "./session.js" */

/** @type {ObjectEditor | KeyboardEditor | PopupEditor | null} */
let editor = null;
let editions = 0;
let tool = "map";
/** @type {?string} The screen's name while it is being typed. */
let newName = null;

const objects = () => currentScreen()?.objects ?? [];

/** @param {ObjectEditor | KeyboardEditor | PopupEditor | null} next */
function edit(next) {
  [editor, screens.held] = [next, Boolean(next)];
  editions += 1;
}

export const close = () => edit(null);
export const refresh = async () => editor?.refresh();

/** @param {KeyboardEvent} event */
export function press(event) {
  if (event.key === "Escape" && editor instanceof ObjectEditor && !document.querySelector(".question")) close();
}

/** @param {Named} object */
const editObject = (object) => edit(new ObjectEditor(object.name, object.entry, object, close));

/** @param {Box | undefined} box @param {string} type @param {string} [text] */
const addObject = (box, type, text) =>
  edit(new ObjectEditor(freeName(nameFrom(text ?? "") || "Object", objects()), { type, box }, null, close));

/** A number is most likely a value, and a word something to press. @param {Line} line */
const addText = ({ area, text }) => addObject(roomy(area), /\d/.test(text) ? "label" : "button", text);

/** @param {Point} at */
function click(at) {
  const [object, line] = [objectAt(objects(), at), lineAt(at)];
  if (object) editObject(object);
  else if (line) addText(line);
}

/** @param {Box} area */
function draw(area) {
  if (editor instanceof ObjectEditor)
    editor.entry[editor.way === "box" && editor.entry.type !== "keypad" ? "box" : "within"] = area;
  else addObject(area, "label", session.survey.lines.find((line) => line.sure && holds(area, centre(line.area)))?.text);
}

/** @param {Screen} screen @param {string} name @param {?Entry} entry */
function changeScreen(screen, name, entry) {
  return attempt("Saving the map", async () => {
    newName = null;
    if (
      !name ||
      allScreens().some((other) => other !== screen && other.name !== screen.name && sameName(other.name, name))
    ) {
      throw refusal("the screen needs a name of its own");
    }
    await order("change-map", { change: changeOf(["screen"], name, entry, { ...screen, entry: { ...screen.entry } }) });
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
    if (line) changeScreen(screen, screen.name, { ...own, ...knownBy(line) });
  };
  const rename = () => {
    const safe =
      !session.state.books.length || confirm("Tests that use this screen must then be changed too. Rename it?");
    if (newName !== null && safe) changeScreen(screen, newName.trim(), own);
    else newName = null;
  };
  const remove = () =>
    confirm(`Remove “${screen.name}” and its objects from the map?`) && changeScreen(screen, screen.name, null);
  const seen = session.survey.showing.includes(screen.name);
  return card(
    null,
    row(
      field(
        "Screen's name",
        input(newName ?? screen.name, (name) => (newName = name), { onchange: rename, disabled: screen.inherited }),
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
      button("Add this screen", () => attempt("Adding the screen", () => survey().then(addScreen)), {
        class: "primary",
      }),
    ),
  );
}

/** @param {Line} line */
const isFree = (line) => !objectAt(objects(), centre(line.area));

function overview() {
  const [screen, { keyboards = [], popups = [], name = "" }] = [currentScreen(), session.state.map ?? {}];
  const offered = session.survey.lines.filter((line) => line.sure && /\S\S|\d/.test(line.text) && isFree(line));
  const keyboard = (/** @type {Named} */ start) => edit(new KeyboardEditor("keyboard", start, keyboards, close));
  const popup = (/** @type {Named} */ start) => edit(new PopupEditor("popup", start, popups, close));
  const blank = (/** @type {string} */ name, /** @type {Entry} */ entry) => ({ name, entry, inherited: false });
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
        keyboards.map((it) => button([it.name, h("small", {}, "keyboard")], () => keyboard(it))),
        popups.map((it) => button([it.name, h("small", {}, "pop-up")], () => popup(it))),
        button("+ Keyboard", () => keyboard(blank(freeName("main", keyboards), { layer: { letters: {} } })), {
          class: "quiet",
        }),
        button("+ Pop-up", () => popup(blank("", {})), { class: "quiet" }),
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
  const cover = obstacle();
  if (cover) {
    return {
      stage: { cover },
      panel: card(
        "Map a screen",
        note("A map gives names to the things on a screen, so that a test holds only names and values."),
      ),
    };
  }
  const unmapped = foundTexts().filter((_, i) => isFree(session.survey.lines[i]));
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
            box: editor instanceof ObjectEditor ? draw : undefined,
            hint:
              editor instanceof ObjectEditor ? "Drag the box or its corners. Leave a little room round a text." : "",
          }
        : { marks, click, box: draw, hint: "Click a text to make it an object, or drag a box round anything." };
  return { stage: { tools, ...ways }, panel: editor ? h("div", { key: editions }, editor.panel()) : overview() };
}
