// Saves changes to the project's files, asks first where tapsheet has a concern, and undoes changes.

import { h } from "./dom.js";
import { agrees } from "./question.js";
import { adopt, ask, attempt, Cancelled, finding, Refusal, tell } from "./session.js";

/** @import { Change, Problem } from "./session.js" */

/** @type {Record<string, { title: string, then: string, yes: string }>} */
const CONCERNS = {
  "edited-elsewhere": {
    title: "The file has been edited elsewhere",
    then: "Your change would replace that edit. The rest of the file stays as it is.",
    yes: "Replace it",
  },
  "breaks-tests": {
    title: "This change affects tests",
    then: "They must then be changed too. You can undo this change.",
    yes: "Change it anyway",
  },
};
/** The rest is only counted. */
const MOST_NAMED = 200;

/** @param {Problem[]} problems */
function listOf(problems) {
  const more = problems.length - MOST_NAMED;
  const named = problems.slice(0, MOST_NAMED).map((problem) => finding(problem, "warning"));
  return h("div.findings", {}, named, more > 0 && h("p", {}, `And ${more} more.`));
}

/** Sends a change, and sends it again for each concern that the tester accepts. @param {string} what @param {object} details */
export async function askToChange(what, details) {
  /** @type {string[]} */
  const despite = [];
  for (;;) {
    try {
      return await ask(what, { ...details, despite });
    } catch (error) {
      if (!(error instanceof Refusal && error.concern)) throw error;
      const { title, then, yes } = CONCERNS[error.concern];
      const { problems } = error;
      if (!(await agrees({ title, details: () => listOf(problems), message: then, yes }))) throw new Cancelled();
      despite.push(error.concern);
    }
  }
}

/** @param {string} label names it in the history @param {object} change */
export const changeMap = async (label, change) => adopt(await askToChange("change-map", { label, change }));

/** Undoes a change, or redoes one that is undone. @param {Change} change */
export const reverse = (change) =>
  attempt(change.isUndone ? "Redoing" : "Undoing", async () => {
    adopt(await askToChange("reverse", { number: change.number, undo: !change.isUndone }));
    const again = () => reverse({ ...change, isUndone: !change.isUndone });
    tell(`${change.isUndone ? "Redone" : "Undone"}: ${change.label}`, "fine", [
      change.isUndone ? "Undo it" : "Redo it",
      again,
    ]);
  });
