// Draws the Record pane, with the recorded steps, the workbook for them, and a first run of the test.

import { button, card, field, h, input, note, onEnter, remover, row, segments, select } from "./dom.js";
import { answer, checkBox, choose, click, clickable, drag, pressKey, recording, remember } from "./recorder.js";
import { currentScreen, hardKeys, objectMarks, obstacle, screenChooser, survey, touch } from "./screens.js";
import { ask, attempt, finding, order, sameName, sentence, session } from "./session.js";
import { foundTexts } from "./stage.js";

/** @import { Step } from "./recorder.js" */
/** @import { Entry } from "./session.js" */

let tool = "press";
const form = {
  /** Empty for a new workbook. */
  book: "",
  newBook: "recorded",
  sheet: "",
  /** @type {{ name: string, tests: string[] }[]} */
  sheets: [],
  name: "",
  description: "",
};
/**
 * @type {?{ test: { book: string, sheet: ?string, name: string }, old: ?string, run?: { status: string, reason:
 * ?string, steps: Entry[] } }}
 */
let saved = null;

/** @param {KeyboardEvent} event */
export function press(event) {
  if (event.key === "Escape") recording.prompt = null;
}

const columns = () => form.sheets.find(({ name }) => name === form.sheet)?.tests ?? [];
const freeNumber = () =>
  String(
    columns()
      .map(Number)
      .filter(Number.isInteger)
      .reduce((a, b) => Math.max(a, b), 0) + 1,
  );

/** @param {string} book */
async function chooseBook(book) {
  Object.assign(form, { book, sheet: "", sheets: [] });
  form.sheets = book ? await ask("sheets", { book }) : [];
  form.sheet = form.sheets[0]?.name ?? "";
}

const save = () =>
  attempt("Saving the test", async () => {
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
    [saved, recording.steps, form.name, form.description] = [done, [], "", ""];
    await order("state");
    await chooseBook(done.test.book);
    form.sheet = done.test.sheet ?? form.sheet;
  });

const run = () =>
  attempt("Running the test", async () => {
    if (!saved) return;
    saved.run = undefined;
    saved.run = await ask("run-test", { test: saved.test });
    await order("state").then(survey);
  });

/** @param {Step} step @param {number} index */
function stepRow(step, index) {
  const pressed = step.value === "Y" && ["button", "hardkey", "gesture"].includes(step.type);
  const verb =
    step.mode !== "SET" ? "Check" : pressed || ["keypad", "tabs", "menu"].includes(step.type) ? "Press" : "Enter";
  return [
    recording.steps[index - 1]?.screen !== step.screen && h("li.screen", {}, step.screen),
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
          }),
      remover(`step ${index + 1}`, () => recording.steps.splice(index, 1)),
    ),
  ];
}

function steps() {
  const { length } = recording.steps;
  const clear = () => confirm("Throw away the recorded steps?") && (recording.steps = []);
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
  const pickBook = (/** @type {string} */ book) => attempt("Opening the workbook", () => chooseBook(book));
  return card(
    "Save as a test",
    row(
      field("Workbook", select(form.book, [["", "A new workbook"], ...books], pickBook)),
      form.book
        ? field(
            "Sheet",
            select(
              form.sheet,
              form.sheets.map(({ name }) => name),
              (name) => (form.sheet = name),
            ),
          )
        : field(
            "File name",
            input(form.newBook, (name) => (form.newBook = name)),
          ),
    ),
    form.book && !form.sheet && !session.doing.length && note("No sheet of this workbook has a table of tests."),
    columns().some((name) => sameName(name, "setup")) &&
      finding(
        {
          message: "this sheet's setup runs before each test",
          help: "the steps must begin where it leaves the device",
        },
        "warning",
      ),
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
  );
}

/** @param {Entry} step as the journal has it */
function ranRow({ phase, kind, object, block, value, outcome, seen, why }) {
  const passed = outcome === "passed";
  const facts = [seen !== undefined && `saw “${seen}”`, why].filter(Boolean).join("; ");
  return h(
    "li",
    { class: passed ? "fine" : "fault" },
    h("i", {}, passed ? "✓" : "✕"),
    h(
      "b",
      {},
      kind === "screen" ? `Screen ${String(block).split(":")[0]}` : (object ?? kind),
      phase !== "test" && h("em", {}, ` in ${phase}`),
    ),
    h("span", {}, kind !== "screen" && value, !passed && h("small", {}, facts)),
  );
}

function result() {
  if (!saved) return null;
  const { test, old, run: ran } = saved;
  const quoted = (/** @type {string} */ text) => (/^[\w./-]+$/.test(text) ? text : `"${text}"`);
  const target = quoted(`workbooks/${test.book}${test.sheet ? `#${test.sheet}` : ""}`);
  return card(
    `Test ${test.name} is saved in ${test.book}`,
    ran &&
      h(
        "div.reading",
        { class: ran.status === "passed" ? "fine" : "fault", role: "status" },
        h("small", {}, "Run from the workbook"),
        h("output", {}, sentence(ran.status)),
      ),
    ran?.reason && finding({ message: ran.reason }, "fault"),
    ran && h("ol.ran", {}, ran.steps.map(ranRow)),
    !ran &&
      !session.state.rig?.simulated &&
      note("First bring the device back to where the test begins, with “Move only”."),
    row(button(ran ? "Run it again" : "Run it now", run, { class: !ran && "primary" })),
    note("To run it with reports, end this page and type:"),
    h("pre", {}, `tapsheet run ${target} --tests ${quoted(test.name)}`),
    old && note(`The workbook as it was before is kept as ${old}.`),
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
  const marks = objectMarks(clickable());
  if (tool === "move")
    return { click: touch, stroke: touch, hint: "A click taps the device, and a drag drags. Nothing is recorded." };
  if (tool === "press")
    return {
      marks,
      click: (at) => click(at, false),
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
  remember();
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
      !recording.steps.length && result(),
      steps(),
      recording.steps.length > 0 && saving(),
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
