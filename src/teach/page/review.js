// Shows the values that GEN has captured in a run beside their pictures, and writes those that the tester accepts.

import { button, h, input, note, then } from "./dom.js";
import { ask, attempt, counted, finding, order, query, session, tell } from "./session.js";
import { keepUnsaved } from "./unsaved.js";

/** @import { Problem } from "./session.js" */
/** @typedef {{ number: number, cell: string, object: string, old: string, new: string, now: ?string, picture: ?string, isWritten: boolean }} Cell */
/** @typedef {{ book: string, sheet: string, test: ?string, name: string, withheld: ?string, cells: Cell[] }} Block */

/** Blocks are shown this many at a time. Only those that are shown are written. */
const PAGE = 40;

/** @type {Block[]} */
let blocks = [];
let [readFor, shownCount] = ["", PAGE];
/** @type {{ run: string, accepted: Record<number, boolean>, values: Record<number, string> }} By the numbers of the cells. */
let answers = { run: "", accepted: {}, values: {} };
/** @type {[Problem, string][]} */
let findings = [];

keepUnsaved(
  "review",
  () => (Object.keys({ ...answers.accepted, ...answers.values }).length ? answers : null),
  (stored) => (answers = stored),
);

/** @param {string} run */
export async function updateReview(run) {
  if (readFor === run + session.state.files) return;
  if (answers.run !== run) [answers, blocks, findings, shownCount] = [{ run, accepted: {}, values: {} }, [], [], PAGE];
  readFor = run + session.state.files;
  blocks = await query("captures", { run });
}

/** @param {Block} block */
const isWritten = (block) => block.cells.some((cell) => cell.isWritten);

/** A block with a doubtful reading is accepted only on purpose. @param {Block} block */
const isAccepted = (block) => !isWritten(block) && (answers.accepted[block.cells[0].number] ?? !block.withheld);

const accepted = () => blocks.slice(0, shownCount).filter(isAccepted);

const write = () =>
  attempt("Writing the values", async () => {
    const cells = accepted().flatMap((block) =>
      block.cells.map((cell) => [cell.number, answers.values[cell.number] ?? cell.new]),
    );
    const { lines, held, failed } = await ask("accept", { run: answers.run, cells });
    const toned = (/** @type {Problem[]} */ all, /** @type {string} */ tone) =>
      all.map((it) => /** @type {[Problem, string]} */ ([it, tone]));
    findings = [...toned(failed, "fault"), ...toned(held, "warning")];
    await order("state");
    await updateReview(answers.run);
    if (lines.length) tell(lines.join(" ").replace(/; the old file is .*/, "."));
  });

/** @param {string} run @param {string} file */
export const reportFile = (run, file) => ["reports", run, ...file.split("/")].map(encodeURIComponent).join("/");

/** @param {Block} block @param {Cell} cell */
function cellRow(block, cell) {
  const value = answers.values[cell.number] ?? cell.new;
  const set = (/** @type {string} */ text) => (answers.values[cell.number] = text);
  const props = { "aria-label": `New value of ${cell.object}` };
  const editor = cell.new.includes("\n")
    ? h("textarea", {
        ...props,
        value,
        rows: cell.new.split("\n").length,
        oninput: then((event) => set(event.target.value)),
      })
    : input(value, set, props);
  const src = cell.picture && reportFile(answers.run, cell.picture);
  return h(
    "li",
    {},
    h("div", {}, h("b", {}, cell.object), h("small", {}, ` ${cell.cell}`)),
    src
      ? h("a", { href: src, target: "_blank" }, h("img", { src, alt: `What ${cell.object} showed` }))
      : h("small", {}, "No picture"),
    h("div.field", {}, h("span", {}, "Was"), cell.old ? h("del", {}, cell.old) : h("small", {}, "empty")),
    h(
      "div.field",
      {},
      h("span", {}, isWritten(block) ? "Is now" : "Becomes"),
      isWritten(block) ? h("ins", {}, cell.now) : editor,
    ),
  );
}

/** @param {Block} block */
function blockCard(block) {
  const onchange = then(({ target }) => (answers.accepted[block.cells[0].number] = target.checked));
  return h(
    "section.card",
    {},
    h(
      "h2",
      {},
      `Test ${block.test}, ${block.name}`,
      h("small", {}, `${block.book.replace(/^workbooks\//, "")}, ${block.sheet}`),
      isWritten(block)
        ? h("span.badge.fine", {}, "written or edited")
        : h("label.checkbox", {}, h("input", { type: "checkbox", checked: isAccepted(block), onchange }), "Accept"),
    ),
    block.withheld &&
      finding({ message: "look closely before you accept this block", help: block.withheld }, "warning"),
    h(
      "ul.captures",
      {},
      block.cells.filter(({ object }) => object).map((cell) => cellRow(block, cell)),
    ),
    block.cells.some(({ object }) => !object) && note("The block turns from GEN into CHK."),
  );
}

export function review() {
  const count = accepted().reduce((sum, block) => sum + block.cells.filter(({ object }) => object).length, 0);
  if (!blocks.length) return h("div.review", {}, note("This run has no values to review."));
  return h(
    "div.review",
    {},
    note("Accept a value only if the device is right to show it. You may correct a value. A block is written whole."),
    blocks.slice(0, shownCount).map(blockCard),
    blocks.length > shownCount && button("Show more", () => (shownCount += PAGE)),
    h(
      "div.card.footer",
      {},
      findings.map(([problem, tone]) => finding(problem, tone)),
      h(
        "div.row",
        {},
        button(count ? `Write ${counted(count, "value")}` : "Write", write, {
          class: "primary",
          disabled: !accepted().length,
        }),
      ),
    ),
  );
}
