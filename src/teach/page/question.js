// Asks the tester before something is lost or broken. Stop stays within reach meanwhile.

import { button, h, input, onEnter, redraw } from "./dom.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} [message]
 * @property {() => import("./dom.js").Child} [details] drawn above the message
 * @property {string} yes the label of the button that agrees
 * @property {string} [label] of a field, if the answer is a text
 * @property {string} [text]
 */

/** @type {?(Question & { resolve: (text: ?string) => void })} */
let asked = null;

export const isAsking = () => asked !== null;

/** Null is a no. @param {?string} text */
export function reply(text) {
  asked?.resolve(text);
  asked = null;
  redraw();
}

/** Gives the text of its field, or null for a no. @param {Question} question @returns {Promise<?string>} */
export function askFor(question) {
  reply(null);
  return new Promise((resolve) => (asked = { ...question, resolve }));
}

/** @param {Question} question */
export const agrees = async (question) => (await askFor(question)) !== null;

export function dialog() {
  if (!asked) return null;
  const own = asked;
  const isBlank = () => Boolean(own.label) && !own.text?.trim();
  const agree = () => isBlank() || reply(own.text ?? "");
  const props = { "aria-label": own.label, "data-focus": true, onkeydown: onEnter(agree) };
  return h(
    "div.paper",
    { role: "alertdialog", "aria-label": own.title, key: own.title },
    h("h2", {}, own.title),
    own.details?.(),
    own.message && h("p", {}, own.message),
    own.label && input(own.text, (text) => (own.text = text), props),
    h(
      "div.row.end",
      {},
      button("Cancel", () => reply(null), { "data-focus": !own.label }),
      button(own.yes, agree, { class: "primary", disabled: isBlank() }),
    ),
  );
}
