// Shows the changes that tapsheet proposes for a whole screen, old beside new, and saves those that the tester accepts.

import { askToChange } from "./changes.js";
import { button, card, h, note, row, then } from "./dom.js";
import { askFor } from "./question.js";
import { newScreen, screens, survey } from "./screens.js";
import { adopt, ask, attempt, counted, session, tell } from "./session.js";
import { placed } from "./stage.js";

/** @import { Box, Entry } from "./session.js" */
/**
 * @typedef {object} Change
 * @property {"object" | "shows" | "keyboard"} subject
 * @property {"new" | "moved" | "gone" | "unseen"} kind
 * @property {string} name
 * @property {?Box} old
 * @property {?Box} new
 * @property {?Entry} entry
 * @property {?string} review
 * @property {string[]} tests
 */
/** @typedef {{ id: number, screen: string, changes: Change[], unchanged: number, old: ?string, new: string }} Proposal */

const KINDS = {
  new: { word: "new", tone: "fine" },
  moved: { word: "moved", tone: "navigation" },
  gone: { word: "gone", tone: "fault" },
  unseen: { word: "not recognised", tone: "warning" },
};
const MOST_TESTS = 6;

/** @type {?Proposal} */
let proposal = null;
/** @type {boolean[]} */
let accepted = [];
/** @type {?Change} The one under the pointer. */
let pointed = null;

/** A doubtful object, and the loss of one that a test uses, are accepted only on purpose. @param {Change} change */
const isSafe = ({ subject, kind, review, tests }) =>
  ({ new: !review || subject !== "object", moved: true, gone: !tests.length, unseen: false })[kind];

/** @param {string} screen */
export const propose = (screen) =>
  attempt("Looking at the screen", async () => {
    /** @type {Proposal} */
    const found = await ask("propose", { screen });
    if (found.changes.length) [proposal, accepted] = [found, found.changes.map(isSafe)];
    else if (found.unchanged) tell("Everything is where the map has it.");
    else tell("Nothing was recognised on this screen. Drag a box round each object.", "warning");
  });

export async function proposeNewScreen() {
  const question = { title: "What is this screen called?", label: "Its name", text: newScreen().name, yes: "Map it" };
  const name = (await askFor(question))?.trim();
  if (name) await propose(name);
}

/** @param {Proposal} own */
const accept = ({ id, screen }) =>
  attempt("Saving the map", async () => {
    adopt(await askToChange("accept-proposal", { id, accepted }));
    [proposal, screens.current] = [null, screen];
    if (session.state.link.is === "open") await survey();
  });

/** @param {string} caption @param {string} src @param {"old" | "new"} side @param {Change[]} changes */
function figure(caption, src, side, changes) {
  const mark = (/** @type {Change} */ change, /** @type {number} */ index) => {
    const [at, tone] = [change[side], accepted[index] ? KINDS[change.kind].tone : "found"];
    const props = { class: `${tone} ${change === pointed ? "hot" : ""}`, style: at && placed(at) };
    return at && h("div.box", props, h("span", {}, change.name));
  };
  return h(
    "figure",
    {},
    h("figcaption", {}, caption),
    h("div", {}, h("img", { src, alt: caption }), changes.map(mark)),
  );
}

/** @param {Change} change @param {number} index */
function changeRow(change, index) {
  const { subject, kind, name, entry, review, tests } = change;
  const onchange = then(({ target }) => (accepted[index] = target.checked));
  const what = { object: entry?.type, shows: "the screen is known by it", keyboard: "keyboard" }[subject];
  const named = tests.slice(0, MOST_TESTS).map((test) => test.replace(/^.*[/\\](?=[^#]*#)/, ""));
  const more = tests.length > MOST_TESTS && ` and ${tests.length - MOST_TESTS} more`;
  return h(
    "li",
    { onpointerenter: then(() => (pointed = change)), onpointerleave: then(() => (pointed = null)) },
    h(
      "label.checkbox",
      {},
      h("input", {
        type: "checkbox",
        checked: accepted[index],
        onchange,
        "aria-label": `Accept ${name}, ${what ?? kind}`,
      }),
      h("b", {}, name),
      h("small", {}, what),
      h("span.badge", { class: KINDS[kind].tone }, KINDS[kind].word),
    ),
    review && h("small.warning", {}, `To review: ${review}`),
    tests.length > 0 && h("small", {}, `Used by ${named.join(", ")}`, more),
  );
}

/** What the Map pane shows while a proposal is open. */
export function proposalView() {
  if (!proposal) return undefined;
  const [own, count] = [proposal, accepted.filter(Boolean).length];
  const { screen, changes, unchanged, old } = own;
  const [before, picture] = old ? ["When it was mapped", old] : ["Where the map has them", own.new];
  return {
    document: h(
      "div.comparison",
      { style: `--shape:${session.state.map?.size.reduce((width, height) => width / height)}` },
      changes.some((change) => change.old) && figure(before, picture, "old", changes),
      figure("Now", own.new, "new", changes),
    ),
    panel: [
      card(
        [
          `Changes to the screen ${screen}`,
          unchanged > 0 && h("small", {}, `${counted(unchanged, "object")} unchanged`),
        ],
        note("Nothing is saved until you accept it. Afterwards you can change each object, or undo all of it."),
        h("ul.proposal", {}, changes.map(changeRow)),
      ),
      h(
        "div.card.footer",
        {},
        row(
          button(`Accept ${counted(count, "change")}`, () => accept(own), { class: "primary", disabled: !count }),
          button("Cancel", () => (proposal = null)),
        ),
      ),
    ],
  };
}
