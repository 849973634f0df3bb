// Draws the list of the changes that the page has made to the project's files. Each can be undone and redone.

import { reverse } from "./changes.js";
import { button, card, h, note } from "./dom.js";
import { query, session, shownTime } from "./session.js";

/** @import { Change } from "./session.js" */

/** @type {Change[] | undefined} */
let changes;
let listedFor = "";

/** @param {boolean} isEntered */
export async function update(isEntered) {
  const now = `${session.state.files} ${session.state.lastChange?.number}`;
  if (isEntered || listedFor !== now) [listedFor, changes] = [now, await query("history")];
}

/** @param {Change} change */
function changeRow(change) {
  const verb = change.isUndone ? "Redo" : "Undo";
  return h(
    "li",
    { class: change.isUndone && "undone", key: change.number },
    h("div", {}, h("b", {}, change.label), h("small", {}, `${shownTime(change.time)} · ${change.files[0]}`)),
    button(verb, () => reverse(change).then(() => update(true)), { "aria-label": `${verb}: ${change.label}` }),
  );
}

export const view = () => ({
  document: h(
    "div.review",
    {},
    card(
      "Changes made on this page",
      changes?.length ? h("ul.changes", {}, changes.map(changeRow)) : changes && note("None yet."),
    ),
  ),
  panel: card(
    "How undo works",
    note(
      "Each change keeps the files as they were, also after a restart. Undoing it puts them back, and can itself be undone.",
    ),
    note(
      "A change is not undone if its file has been edited since, because that edit would be lost. Undo the later changes of that file first.",
    ),
  ),
});
