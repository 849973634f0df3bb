// Draws the Record pane, with the recorded steps, the workbook for them, and a first run of the test.

import { button, card, field, h, input, note, onEnter, remover, row, segments, select } from "./dom.js";
import { agrees } from "./question.js";
import { answer, checkBox, choose, click, clickable, drag, pressKey, recording } from "./recorder.js";
import { run, runCard, startRun } from "./run.js";
import { currentScreen, hardKeys, objectMarks, obstacle, screenChooser, touch } from "./screens.js";
import { ask, attempt, finding, order, query, sentence, session, tell } from "./session.js";
import { foundTexts } from "./stage.js";
import { isSame, sameName } from "./tables.js";
import { keepUnsaved } from "./unsaved.js";

/** @import { Step } from "./recorder.js" */

export const looksAtScreen = true;

let tool = "press";
/** `book` is empty for a new workbook. */
const form = { book: "", newBook: "recorded", sheet: "", name: "", description: "" };
const EMPTY_FORM = { ...form };
/** @type {{ name: string, tests: string[] }[]} */
let sheets = [];
/** What the sheets were read for. */
let listed = "";
/** @type {?{ test: { book: string, path: string, sheet: string, name: string, id: string }, secrets: string[] }} */
let saved = null;
/** The number of the run that was started here. */
let ownRun = 0;

keepUnsaved(
  "recording",
  () => {
    // A secret is not stored, and must be typed again after a reload.
    const steps = recording.steps.map((step) => (step.secret ? { ...step, value: "" } : step));
    return steps.length || !isSame(form, EMPTY_FORM) ? { steps, form } : null;
  },
  (stored) => {
    recording.steps = stored.steps;
    Object.assign(form, stored.form);
  },
);

/** @param {KeyboardEvent} event */
export function press(event) {
  if (event.key === "Escape") recording.prompt = null;
}

const columns = () => sheets.find(({ name }) => name === form.sheet)?.tests ?? [];
const freeNumber = () =>
  String(
    columns()
      .map(Number)
      .filter(Number.isInteger)
      .reduce((a, b) => Math.max(a, b), 0) + 1,
  );

/** Reads the chosen workbook's sheets again, if it or any file has changed. */
export async function update() {
  const { books, files } = session.state;
  if (!books.includes(form.book)) form.book = "";
  if (listed === form.book + files) return;
  listed = form.book + files;
  sheets = form.book ? await query("sheets", { book: form.book }).catch(() => []) : [];
  if (!sheets.some(({ name }) => name === form.sheet)) form.sheet = sheets[0]?.name ?? "";
}

const save = () =>
  attempt("Saving the test", async () => {
    await update();
    const test = {
      name: form.name.trim() || freeNumber(),
      description: form.description.trim(),
      steps: recording.steps,
    };
    const done = await ask("save-test", {
      book: form.book || form.newBook,
      sheet: form.book ? form.sheet : null,
      test,
    });
    [saved, recording.steps, ownRun] = [done, [], 0];
    await order("state");
    Object.assign(form, { book: done.test.book, sheet: done.test.sheet, name: "", description: "" });
    await update();
  });

/** @param {import("./run.js").Target} target @param {string} purpose */
async function start(target, purpose) {
  await startRun([target], purpose);
  ownRun = run.now.number;
}

/** @param {Step} step @param {number} index */
function stepRow(step, index) {
  const pressed = step.value === "Y" && ["button", "hardkey", "gesture"].includes(step.type);
  const setting = pressed || ["keypad", "tabs", "menu"].includes(step.type) ? "Press" : "Enter";
  const verb = { SET: setting, GEN: "Capture" }[step.mode] ?? "Check";
  const [before, hasDevices] = [recording.steps[index - 1], (session.state.rig?.devices.length ?? 0) > 1];
  const isElsewhere = before?.screen !== step.screen || before.device !== step.device;
  return [
    isElsewhere && h("li.screen", {}, hasDevices ? `${step.screen}, on device ${step.device}` : step.screen),
    h(
      "li",
      {},
      h("span.verb", { class: verb.toLowerCase() }, verb),
      h("b", {}, step.object),
      pressed
        ? h("span")
        : input(step.value, (value) => (step.value = value), {
            "aria-label": `Value of ${step.object}`,
            type: step.secret && "password",
            placeholder: step.secret && "Type the secret again",
          }),
      remover(`step ${index + 1}`, () => recording.steps.splice(index, 1)),
    ),
  ];
}

function steps() {
  const { length } = recording.steps;
  const clear = async () =>
    (await agrees({ title: "Throw away the recorded steps?", yes: "Throw them away" })) && (recording.steps = []);
  return card(
    [`Steps${length ? ` (${length})` : ""}`, length > 0 && button("Clear", clear, { class: "quiet" })],
    length
      ? h("ol.steps", {}, recording.steps.map(stepRow))
      : h(
          "ol.how",
          {},
          h("li", {}, h("b", {}, "Press: "), "click the picture, and the robot does the same on the device."),
          h("li", {}, h("b", {}, "Check: "), "switch to Check, and click what the screen must show."),
          h("li", {}, h("b", {}, "Save: "), "the steps become a column of a workbook."),
        ),
    !length &&
      note(
        "What you click is added to the map if it is not there yet. A test starts wherever the device is, " +
          "so end it where it began.",
      ),
  );
}

function saving() {
  const books = session.state.books.map((book) => /** @type {[string, string]} */ ([book, book]));
  const pickBook = (/** @type {string} */ book) => {
    form.book = book;
    return attempt("Opening the workbook", update);
  };
  const hasSteps = recording.steps.length > 0;
  const runSetup = () => start({ book: `workbooks/${form.book}`, sheet: form.sheet }, "set-up");
  return card(
    hasSteps ? "Save as a test" : "Where the next test goes",
    row(
      field("Workbook", select(form.book, [["", "A new workbook"], ...books], pickBook)),
      form.book
        ? field(
            "Sheet",
            select(
              form.sheet,
              sheets.map(({ name }) => name),
              (name) => (form.sheet = name),
            ),
          )
        : field(
            "File name",
            input(form.newBook, (name) => (form.newBook = name)),
          ),
    ),
    form.book &&
      !form.sheet &&
      listed.startsWith(form.book) &&
      !session.doing.length &&
      note("No sheet of this workbook has a table of tests."),
    columns().some((name) => sameName(name, "setup")) &&
      h(
        "div.lead.row.end",
        {},
        h("span", {}, "This sheet's setup runs before each test, so record from where it leaves the device."),
        button("Run the setup", runSetup, { disabled: run.now.isRunning }),
      ),
    hasSteps && [
      row(
        h(
          "div.narrow",
          {},
          field(
            "Test's name",
            input(form.name, (name) => (form.name = name), { placeholder: freeNumber() }),
          ),
        ),
        field(
          "Description",
          input(form.description, (text) => (form.description = text), { placeholder: "What it is about" }),
        ),
      ),
      row(button("Save the test", save, { class: "primary", disabled: Boolean(form.book) && !form.sheet })),
    ],
  );
}

function savedCard() {
  if (!saved || recording.steps.length || !session.state.books.includes(saved.test.book)) return null;
  const { test, secrets } = saved;
  const secret = (/** @type {string} */ name) => {
    const help = `this page remembers its value until it ends. Elsewhere, give it with --var ${name}`;
    return finding({ message: `the workbook holds \${${name}} in place of the secret`, help }, "fine");
  };
  return card(
    `Test ${test.name} is saved in ${test.book}`,
    secrets.map(secret),
    !session.state.rig?.simulated && note("First bring the device back to where the test begins, with “Move only”."),
    row(
      button("Run it now", () => start({ book: test.path, sheet: test.sheet, tests: [test] }, "run"), {
        class: "primary",
        disabled: run.now.isRunning,
      }),
      h("a.button", { href: "#tests" }, "All tests"),
    ),
  );
}

function bubble() {
  const { prompt } = recording;
  if (!prompt) return undefined;
  const { object, enters, checks, doubt } = prompt;
  const usual = () => answer(enters ? "SET" : "CHK");
  const typed = (/** @type {KeyboardEvent} */ event) => (event.altKey || event.shiftKey ? null : onEnter(usual)(event));
  const props = {
    "aria-label": "Value",
    "data-focus": true,
    onkeydown: typed,
    type: object.entry.secret && "password",
  };
  const lines =
    prompt.value.includes("\n") &&
    h("textarea", {
      ...props,
      value: prompt.value,
      oninput: (/** @type {any} */ event) => (prompt.value = event.target.value),
    });
  return {
    at: prompt.at,
    content: [
      h("b", {}, enters ? `Enter into ${object.name}` : `${object.name} must show`),
      lines || input(prompt.value, (value) => (prompt.value = value), props),
      h(
        "small",
        { class: doubt && "warning" },
        sentence(doubt ?? session.state.types.find(({ name }) => name === object.entry.type)?.hint ?? ""),
      ),
      row(
        button(enters ? "Enter it" : "Check it", usual, { class: "primary" }),
        enters && checks && button("Check it", () => answer("CHK")),
        button("Cancel", () => (recording.prompt = null), { class: "quiet" }),
      ),
    ],
  };
}

/** @returns {import("./stage.js").Staging} */
function staging() {
  const marks = objectMarks(clickable(tool === "check"));
  if (tool === "move")
    return { click: touch, stroke: touch, hint: "A click taps the device, and a drag drags. Nothing is recorded." };
  if (tool === "press")
    return {
      marks,
      click: (at) => click(at, false),
      repeat: () => tell("A double click counts as one press. To press a key twice, pause between the clicks."),
      stroke: drag,
      hint: "A click presses a button or asks for a value. Clicks and drags are recorded.",
    };
  return {
    marks: [...foundTexts(), ...marks],
    click: (at) => click(at, true),
    box: checkBox,
    hint: "Click what the test must see, or drag a box round it.",
  };
}

export function view() {
  const [cover, objects] = [obstacle(), currentScreen()?.objects ?? []];
  const keys = tool === "move" ? hardKeys() : tool === "press" && hardKeys(pressKey);
  const tools = [
    segments(
      tool,
      [
        ["press", "Press"],
        ["check", "Check"],
        ["move", "Move only"],
      ],
      (own) => (tool = own),
    ),
    keys,
    screenChooser(),
  ];
  return {
    stage: cover ? { cover } : { tools, bubble: bubble(), ...staging() },
    panel: [
      savedCard(),
      ownRun === run.now.number && !recording.steps.length && runCard(),
      steps(),
      (recording.steps.length > 0 || session.state.books.length > 0) && saving(),
      !cover &&
        tool !== "move" &&
        objects.length > 0 &&
        card(
          "Objects of this screen",
          h(
            "div.chips",
            {},
            objects.map((it) => button([it.name, h("small", {}, it.entry.type)], () => choose(it, tool === "check"))),
          ),
        ),
    ],
  };
}
