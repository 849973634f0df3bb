// Draws the jog pad, whose buttons and keys move the finger one step at a time.

import { h, note, segments, then } from "./dom.js";
import { isAsking } from "./question.js";
import { ask, attempt, complain, order, session } from "./session.js";

/** The server refuses longer steps downwards. */
const DOWN_MM = 1;
const UP_MM = 10;

/** @type {Record<string, [string, number]>} */
const KEYS = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowUp: ["y", 1],
  ArrowDown: ["y", -1],
  PageUp: ["z", 1],
  PageDown: ["z", -1],
};
let step = 10;

/** Where the finger is, if the robot has homed. */
export const finger = () => session.state.link.at?.map(rounded);

/** @param {number} mm */
const rounded = (mm) => Math.round(mm * 100) / 100;

/** Lifts the finger, and returns where it touched. The server knows that even after a second click. */
export async function touchOff() {
  await order("touch-off");
  return session.state.jog.touched?.map(rounded) ?? [];
}

/** Where the finger is, once tapsheet has made sure that the robot and the camera work. */
export async function checkedPlace() {
  await order("mark");
  return finger() ?? [];
}

const padIsShown = () => document.querySelector(".jog") !== null;

/** Call this after drawing. The server refuses every step while no jog pad is shown. */
export function reportJogPad() {
  const { jog } = session.state;
  if (!finger() || jog.padIsShown === padIsShown()) return;
  jog.padIsShown = padIsShown();
  ask("jog-pad", { shown: jog.padIsShown }).catch(complain);
}

/** @param {string} axis @param {number} sign */
const length = (axis, sign) => (axis === "z" ? Math.min(step, sign < 0 ? DOWN_MM : UP_MM) : step);

/** Steps never queue up, so the finger stops when the tester does. @param {string} axis @param {number} sign */
function nudge(axis, sign) {
  if (!session.doing.length) attempt("Moving", () => order("nudge", { axis, mm: sign * length(axis, sign) }));
}

/** @param {KeyboardEvent} event */
export function jogByKey(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  const isShortcut = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!(event.key in KEYS) || typing || isShortcut || !padIsShown() || !finger() || isAsking()) return;
  event.preventDefault();
  if (!event.repeat || event.key !== "PageDown") nudge(...KEYS[event.key]);
}

export function jogPad() {
  const at = finger();
  const key = (/** @type {string} */ label, /** @type {string} */ name) =>
    h(
      "button",
      { onclick: then(() => nudge(...KEYS[name])), class: name, disabled: !at || session.state.link.fault },
      label,
    );
  const sizes = [0.1, 1, 10, 50].map((mm) => /** @type {[string, string]} */ ([String(mm), `${mm} mm`]));
  return [
    h(
      "div.jog",
      {},
      h("div.pad", {}, key("Y+", "ArrowUp"), key("X−", "ArrowLeft"), key("X+", "ArrowRight"), key("Y−", "ArrowDown")),
      h("div.lift", {}, key(`Up ${length("z", 1)}`, "PageUp"), key(`Down ${length("z", -1)}`, "PageDown")),
      h(
        "dl.position",
        {},
        ["X", "Y", "Z"].map((axis, i) => [h("dt", {}, axis), h("dd", {}, at?.[i].toFixed(2) ?? "–")]),
      ),
    ),
    segments(String(step), sizes, (mm) => (step = Number(mm))),
    note("The arrow keys, Page Up and Page Down do the same. The finger goes down 1 mm at a time at most."),
  ];
}
