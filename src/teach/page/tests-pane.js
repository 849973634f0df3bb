// Draws the Tests pane, which lists the workbooks with their tests and problems, and runs the selected tests.

import { button, card, field, h, input, note, onEnter, redraw, row, then } from "./dom.js";
import { faultCover } from "./link.js";
import { run, runCard, startRun, toneOf } from "./run.js";
import { attempt, complain, counted, finding, order, problemsOf, query, session } from "./session.js";
import { keepUnsaved } from "./unsaved.js";

/** @import { Problem } from "./session.js" */
/** @typedef {{ id: string, name: string, book: string, sheet: string, description: string, tags: string[] }} Listed */
/** @typedef {{ tests: Listed[], problems: Problem[], warnings: Problem[], variables: string[] }} Checked */
/** @typedef {{ status: string, reason: string, run: string, isOutdated: boolean }} Result */

/** More would make the page slow. The search finds the others. */
const MOST_TESTS = 150;
const MOST_PROBLEMS = 8;

/** @type {Map<string, Checked & { files: string }>} */
const checks = new Map();
/** @type {Record<string, Result>} */
let latest = {};
let latestFor = "";
/** @type {Map<string, Set<string>>} The ids of the selected tests, by workbook. */
let selected = new Map();
/** @type {Map<string, boolean>} */
const unfolded = new Map();
/** @type {Record<string, string>} The values of variables while they are typed. */
const typed = Object.create(null);
let search = "";

keepUnsaved(
  "tests",
  () => ([...selected.values()].some((ids) => ids.size) ? [...selected].map(([book, ids]) => [book, [...ids]]) : null),
  (stored) => (selected = new Map(stored.map((/** @type {[string, string[]]} */ [book, ids]) => [book, new Set(ids)]))),
);

/** Checks each workbook again after any file has been saved. @param {boolean} isEntered */
export async function update(isEntered) {
  const { files, workbooks, rig } = session.state;
  const wanted = `${files} ${run.now.number} ${run.now.isRunning}`;
  if (isEntered || latestFor !== wanted) [latestFor, latest] = [wanted, await query("latest-results")];
  for (const book of workbooks.filter((own) => rig && checks.get(own)?.files !== files)) {
    const failed = (/** @type {unknown} */ error) => ({
      tests: [],
      problems: problemsOf(error),
      warnings: [],
      variables: [],
    });
    checks.set(book, { ...(await query("check", { book }).catch(failed)), files });
    redraw();
  }
}

/** @param {Listed} test @returns {Result | undefined} */
function resultOf({ id }) {
  const live = run.now.isRunning && run.now.ended.filter(({ test }) => test.id === id).at(-1);
  return live ? { status: live.status, reason: live.reason ?? "", run: "", isOutdated: false } : latest[id];
}

/** The tests of a workbook in which each word of the search is found. @param {string} book */
function found(book) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const facts = (/** @type {Listed} */ test) =>
    [book, test.sheet, test.name, test.description, ...test.tags, resultOf(test)?.status].join(" ").toLowerCase();
  return (checks.get(book)?.tests ?? []).filter((test) => words.every((word) => facts(test).includes(word)));
}

/** Tests that the search hides do not run. @param {string} book */
const chosen = (book) => found(book).filter(({ id }) => selected.get(book)?.has(id));

/** @param {string} label @param {string} book @param {Listed[]} tests */
function selector(label, book, tests) {
  const ids = selected.get(book) ?? new Set();
  const count = tests.filter(({ id }) => ids.has(id)).length;
  const onchange = then(({ target }) => {
    tests.forEach(({ id }) => (target.checked ? ids.add(id) : ids.delete(id)));
    selected.set(book, ids);
  });
  const state = { checked: count > 0 && count === tests.length, indeterminate: count > 0 && count < tests.length };
  return h("input.selector", {
    type: "checkbox",
    "aria-label": `Select ${label}`,
    disabled: !tests.length,
    onchange,
    ...state,
  });
}

/** @param {[string, Listed[]][]} lists @param {string} purpose */
function start(lists, purpose) {
  const target = (/** @type {[string, Listed[]]} */ [book, tests]) => ({
    book,
    tests: tests.length === checks.get(book)?.tests.length ? undefined : tests.map(({ id, name }) => ({ id, name })),
  });
  document.querySelector("aside")?.scrollTo(0, 0);
  scrollTo(0, 0);
  return startRun(lists.filter(([, tests]) => tests.length).map(target), purpose);
}

/** @param {Listed} test */
function resultBadge(test) {
  if (run.now.isRunning && run.now.current?.id === test.id && !run.now.ended.some((it) => it.test.id === test.id)) {
    return h("span.badge.navigation", {}, "running");
  }
  const result = resultOf(test);
  if (!result) return h("span");
  const { status, reason, isOutdated } = result;
  const title = isOutdated ? "The workbook, the map or the rig has changed since that run" : reason;
  const href = result.run ? `#results/${encodeURIComponent(result.run)}` : null;
  return h(
    "a.badge",
    { class: isOutdated ? "found" : toneOf(status), href, title },
    status.replace("-", " "),
    isOutdated && " earlier",
  );
}

/** @param {string} book @param {Listed[]} tests */
function testList(book, tests) {
  const group = (/** @type {Listed | undefined} */ test) =>
    test && (test.book === book ? test.sheet : `${test.book.replace(/^workbooks\//, "")}, ${test.sheet}`);
  const one = (/** @type {Listed} */ test, /** @type {number} */ index) => [
    group(test) !== group(tests[index - 1]) && h("li.screen", {}, group(test)),
    h(
      "li",
      {},
      h(
        "label",
        {},
        selector(`test ${test.name}`, book, [test]),
        h("b", {}, test.name),
        h(
          "span",
          {},
          test.description,
          test.tags.map((tag) => h("em", {}, tag)),
        ),
      ),
      resultBadge(test),
    ),
  ];
  const more = tests.length - MOST_TESTS;
  return [
    h("ul.tests", {}, tests.slice(0, MOST_TESTS).map(one)),
    more > 0 && note(`And ${more} more. Search to see them.`),
  ];
}

/** @param {string} name */
function variableField(name) {
  const give = () =>
    attempt("Setting the variable", async () => {
      await order("set-variable", { name, value: typed[name] ?? "" });
      delete typed[name];
      checks.forEach((checked) => (checked.files = ""));
    });
  const isGiven = session.state.variables.includes(name.toLowerCase());
  const props = {
    type: "password",
    onkeydown: onEnter(give),
    placeholder: isGiven ? "Given" : "It is never written to a file",
  };
  return row(
    field(
      `Value of \${${name}}`,
      input(typed[name], (value) => (typed[name] = value), props),
    ),
    button("Use it", give, { disabled: !typed[name] }),
  );
}

/** @param {Checked | undefined} checked */
function checkBadge(checked) {
  if (!checked) return h("small", {}, "Checking…");
  const { problems, warnings, tests } = checked;
  if (problems.length)
    return h(
      "span.badge",
      { class: tests.length ? "fault" : "found" },
      tests.length ? counted(problems.length, "problem") : "no tests",
    );
  return h(
    "span.badge",
    { class: warnings.length ? "warning" : "fine" },
    warnings.length ? counted(warnings.length, "warning") : "no problems",
  );
}

/** @param {string} book */
function bookCard(book) {
  const [checked, tests] = [checks.get(book), found(book)];
  if (search.trim() && !tests.length) return null;
  const { problems = [], warnings = [], variables = [] } = checked ?? {};
  const isOpen =
    unfolded.get(book) ??
    (session.state.workbooks.length === 1 || Boolean(search.trim()) || (problems.length > 0 && tests.length > 0));
  const findings = [...problems.map((it) => finding(it, "fault")), ...warnings.map((it) => finding(it, "warning"))];
  const name = book.replace(/^workbooks\//, "");
  return h(
    "section.card.book",
    { key: book },
    h(
      "div.title",
      {},
      selector(name, book, tests),
      button(
        [h("b", {}, name), tests.length > 0 && h("small", {}, counted(tests.length, "test"))],
        () => unfolded.set(book, !isOpen),
        { class: "fold", "aria-expanded": String(isOpen) },
      ),
      checkBadge(checked),
    ),
    isOpen && [
      findings.slice(0, MOST_PROBLEMS),
      findings.length > MOST_PROBLEMS && note(`And ${findings.length - MOST_PROBLEMS} more.`),
      variables.map(variableField),
      testList(book, tests),
      row(
        button("Run these", () => start([[book, tests]], "run"), { disabled: run.now.isRunning || !tests.length }),
        button("Open the workbook", () => query("open-workbook", { book }).catch(complain), { class: "quiet" }),
      ),
    ],
  );
}

function actions() {
  /** @type {[string, Listed[]][]} */
  const lists = session.state.workbooks.map((book) => [book, chosen(book)]);
  const count = lists.reduce((sum, [, tests]) => sum + tests.length, 0);
  const disabled = !count || run.now.isRunning;
  return h(
    "div.card.footer",
    {},
    row(
      button(count ? `Run ${counted(count, "test")}` : "Select tests to run", () => start(lists, "run"), {
        class: "primary",
        disabled,
      }),
      button("Capture values again", () => start(lists, "generate"), {
        disabled,
        title: "As tapsheet gen. You review each value before it is written",
      }),
    ),
  );
}

function cover() {
  const { link, rig } = session.state;
  if (run.now.isRunning) return undefined;
  if (link.fault || link.is === "open") return faultCover();
  const moves = rig?.underRobot && !rig.simulated;
  return h(
    "p",
    {},
    "The live picture shows here during a run.",
    moves && " The robot will home and move, so keep its way clear.",
  );
}

export function view() {
  const { workbooks, problems, rig } = session.state;
  const first = rig ? ["#record", "Record a test"] : ["#rig", "Set up the rig"];
  const list =
    rig && workbooks.length
      ? [
          input(search, (text) => (search = text), {
            type: "search",
            placeholder: "Search by name, tag or result, such as: smoke failed",
            "aria-label": "Search the tests",
          }),
          workbooks.map(bookCard),
          note("Each workbook is checked again whenever you save it."),
          actions(),
        ]
      : card(
          rig ? "No tests yet" : "No rig yet",
          note("The workbooks of the project are listed here, each with its tests."),
          row(h("a.button.primary", { href: first[0] }, first[1])),
        );
  return {
    stage: { cover: cover() },
    panel: [
      h(
        "div.stack",
        {},
        problems.map((problem) => finding(problem, "fault")),
        runCard(),
      ),
      list,
    ],
  };
}
