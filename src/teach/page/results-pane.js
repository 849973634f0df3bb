// Draws the Results pane, which lists the past runs, and shows the report or the captured values of one.

import { button, card, h, note, row } from "./dom.js";
import { reportFile, review, updateReview } from "./review.js";
import { run } from "./run.js";
import { counted, query, shownTime } from "./session.js";

/** @typedef {{ name: string, started: string, target: string, totals: string, outcome: string, changes: number, hasPage: boolean }} Past */

const PAGE = 20;

/** @type {{ runs: Past[], count: number } | undefined} */
let listing;
let [listedFor, wanted] = ["", PAGE];

/** The run and the part of it that the address names, as in #results/RUN/changes. */
function shown() {
  const [, name, part] = location.hash.split("/").map(decodeURIComponent);
  const ended = (listing?.runs ?? []).filter((past) => past.hasPage);
  return { name: name ?? ended[0]?.name, isReview: part === "changes" };
}

/** @param {boolean} isEntered */
export async function update(isEntered) {
  const now = `${wanted} ${run.now.number} ${run.now.isRunning}`;
  if (isEntered || listedFor !== now) [listedFor, listing] = [now, await query("runs", { count: wanted })];
  const { name, isReview } = shown();
  if (name && isReview) await updateReview(name);
}

/** @param {string} name */
const address = (name) => `#results/${encodeURIComponent(name)}`;

/** @param {Past} past */
function runRow({ name, started, target, totals, outcome, changes, hasPage }) {
  const tone = { passed: "fine", failed: "fault" }[outcome] ?? "warning";
  return h(
    "li",
    {},
    h(
      "a",
      { href: address(name), "aria-current": name === shown().name && "true" },
      h("b", {}, target.replace(/^workbooks\//, "")),
      h("span.badge", { class: hasPage ? tone : "found" }, hasPage ? totals : "not finished"),
      h("small", {}, shownTime(started)),
      changes > 0 && h("small", {}, counted(changes, "captured change")),
    ),
  );
}

/** @param {string} name @param {boolean} isReview */
function viewer(name, isReview) {
  const past = listing?.runs.find((own) => own.name === name);
  const page = reportFile(name, "index.html");
  const tab = (/** @type {string} */ label, /** @type {string} */ href, /** @type {boolean} */ isCurrent) =>
    h("a", { href, "aria-current": isCurrent && "page" }, label);
  const unfinished = h("div.review", {}, note("This run has no report: it has not ended, or it was killed."));
  return [
    h(
      "div.toolbar",
      {},
      h(
        "nav",
        {},
        tab("Report", address(name), !isReview),
        (isReview || Boolean(past?.changes)) && tab("Captured values", `${address(name)}/changes`, isReview),
      ),
      h("a.button.quiet", { href: page, target: "_blank" }, "New tab"),
      h("a.button.quiet", { href: reportFile(name, "results.xlsx"), download: `results-${name}.xlsx` }, "Excel file"),
    ),
    isReview
      ? review()
      : past?.hasPage === false
        ? unfinished
        : h("iframe", { src: page, key: page, title: "The report" }),
  ];
}

export function view() {
  const [{ name, isReview }, { runs = [], count = 0 }] = [shown(), listing ?? {}];
  const none = [
    note("Each run is kept here, with its pictures."),
    row(h("a.button.primary", { href: "#tests" }, "Run tests")),
  ];
  return {
    document: name ? viewer(name, isReview) : h("div.blank", {}, listing && "The report of a run shows here."),
    panel: card(
      count || !listing ? "Runs" : "No runs yet",
      count ? h("ul.runs", {}, runs.map(runRow)) : listing && none,
      count > wanted && button("Show older runs", () => (wanted += PAGE), { class: "quiet" }),
    ),
  };
}
