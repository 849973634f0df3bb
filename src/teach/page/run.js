// Starts runs, and draws the progress and the result of the latest one.

import { button, card, h, input, onEnter, row } from "./dom.js";
import { ask, attempt, complain, finding, query, Refusal, remedyFor, sentence, session, stop } from "./session.js";

/** @import { Entry, Problem, Refused } from "./session.js" */
/** @typedef {{ id: string, name: string, description?: string }} Test */
/** @typedef {{ book: string, sheet?: string, tests?: Test[] }} Target */
/**
 * @typedef {object} Progress
 * @property {number} number
 * @property {boolean} isRunning
 * @property {number} total
 * @property {Record<string, number>} counts by status
 * @property {?Test} current
 * @property {Entry[]} steps as the journal has them
 * @property {{ test: Test, status: string, reason: ?string }[]} ended
 * @property {?string} cutShort
 * @property {Problem[]} problems
 * @property {?Refused} refusal
 * @property {string[]} reports
 * @property {?[string, string]} question
 */

const GOOD = ["passed", "generated", "flaky"];
const SHOWN_STEPS = 8;
const SHOWN_FAILURES = 5;

export const run = {
  /** @type {Progress} */
  now: {
    number: 0,
    isRunning: false,
    total: 0,
    counts: {},
    current: null,
    steps: [],
    ended: [],
    cutShort: null,
    problems: [],
    refusal: null,
    reports: [],
    question: null,
  },
  /** The project's files as they were when it began. */
  files: "",
};
let typed = "";

/** @param {Progress} progress */
export function follow(progress) {
  if (progress.number < run.now.number) return;
  if (progress.number > run.now.number) run.files = progress.isRunning ? session.state.files : "";
  run.now = progress;
}

/** @param {Target[]} targets @param {string} purpose */
export const startRun = (targets, purpose) =>
  attempt("Starting the run", async () => follow(await ask("run", { targets, purpose })));

/** @param {string} status */
export const toneOf = (status) =>
  ({ passed: "fine", failed: "fault", generated: "navigation", "not-run": "found" })[status] ?? "warning";

/** @param {Entry} step */
function stepRow({ phase, kind, object, block, value, outcome, seen, why }) {
  const passed = outcome === "passed";
  const facts = [seen !== undefined && `saw “${seen}”`, why].filter(Boolean).join("; ");
  return h(
    "li",
    { class: passed ? "fine" : "fault" },
    h("i", {}, passed ? "✓" : "✕"),
    h(
      "b",
      {},
      kind === "screen" ? `Screen ${String(block).split(":")[0]}` : (object ?? sentence(kind)),
      phase !== "test" && h("em", {}, ` in ${phase}`),
    ),
    h("span", {}, kind !== "screen" && (kind === "capture" ? seen : value), !passed && h("small", {}, facts)),
  );
}

/** @param {[string, string]} question */
function asking([text, proposed]) {
  const send = () => query("reply", { text: typed }).then(() => (typed = ""), complain);
  const props = { placeholder: proposed, "aria-label": "Your answer", onkeydown: onEnter(send) };
  return h(
    "div.lead.asking",
    {},
    h("p", {}, text),
    row(proposed && input(typed, (own) => (typed = own), props), button("Go on", send, { class: "primary" })),
  );
}

function verdict() {
  const { counts, cutShort, refusal, problems, total } = run.now;
  const statuses = Object.keys(counts);
  const isWhole =
    !cutShort && !refusal && !problems.length && Object.values(counts).reduce((a, b) => a + b, 0) >= total;
  const isGood = isWhole && statuses.every((status) => GOOD.includes(status));
  const [tone, word] = counts.failed
    ? ["fault", "Failed"]
    : isGood
      ? counts.generated
        ? ["navigation", "Captured"]
        : ["fine", "Passed"]
      : ["warning", statuses.length ? "Not all passed" : "Not run"];
  const isOutdated = run.files !== session.state.files;
  return h(
    "div.reading",
    { class: isOutdated ? "found" : tone, role: "status" },
    h("output", {}, word),
    h("small", {}, tally(), isOutdated && run.files && ". Files have changed since this run"),
  );
}

const tally = () =>
  Object.entries(run.now.counts)
    .map(([status, count]) => `${count} ${status.replace("-", " ")}`)
    .join(", ");

export function runCard() {
  const { number, isRunning, total, counts, current, steps, ended, cutShort, problems, refusal, reports, question } =
    run.now;
  if (!number) return null;
  const done = Object.values(counts).reduce((a, b) => a + b, 0);
  const share = (/** @type {[string, number]} */ [status, count]) =>
    h("i", { class: toneOf(status), style: `width:${(count / Math.max(total, done)) * 100}%` });
  const failures = ended.filter(({ status, reason }) => reason && status !== "not-run").slice(-SHOWN_FAILURES);
  const remedy = refusal && remedyFor(new Refusal(refusal));
  const [report] = reports.slice(-1).map((name) => `#results/${encodeURIComponent(name)}`);
  return card(
    isRunning
      ? [
          total ? `Test ${Math.min(done + 1, total)} of ${total}` : "Checking the workbooks",
          h("small", {}, tally()),
          button("Stop the run", stop, { class: "quiet danger" }),
        ]
      : "The last run",
    isRunning
      ? h(
          "div.progress",
          { role: "progressbar", "aria-valuenow": done, "aria-valuemax": total },
          Object.entries(counts).map(share),
        )
      : verdict(),
    question && asking(question),
    current &&
      (isRunning || total === 1) && [
        h("p", {}, h("b", {}, current.name), " ", h("small", {}, current.description)),
        h("ol.ran", {}, steps.slice(-SHOWN_STEPS).map(stepRow)),
      ],
    failures.map(({ test, status, reason }) =>
      finding({ message: `test ${test.name}: ${status}`, help: reason }, toneOf(status)),
    ),
    cutShort && !problems.length && finding({ message: cutShort }, "warning"),
    [...problems, ...(refusal?.problems ?? [])].slice(0, SHOWN_FAILURES).map((problem) => finding(problem, "fault")),
    !isRunning &&
      (report || remedy) &&
      row(
        remedy && button(...remedy),
        report &&
          counts.generated &&
          h("a.button.primary", { href: `${report}/changes` }, "Review the captured values"),
        report && h("a.button", { href: report }, "Open the report"),
      ),
  );
}
