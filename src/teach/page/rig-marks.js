// Draws the card in which the tester moves the finger, and marks the glass, the corners, the parking place and keys.

import { button, card, checkbox, h, input, note, remover, row } from "./dom.js";
import { checkedPlace, finger, jogPad, touchOff } from "./jog.js";
import { agrees } from "./question.js";
import { CORNERS, theDraft, validateParking } from "./rig-draft.js";
import { attempt, order, session } from "./session.js";

/** @import { Point } from "./session.js" */

/** @param {number} number @param {string} title @param {unknown} done */
export const heading = (number, title, done) => [
  h("i.step", { class: done ? "done" : null }, done ? "✓" : number),
  title,
];

export function isMarked() {
  const { corners, tilted, heights, glass } = theDraft().own;
  return corners.every(Boolean) && (tilted ? heights : [glass]).every((z) => z !== null);
}

/** Keeps the finger's place. @param {boolean} touching @param {(at: Point) => unknown} keep */
const mark = (touching, keep) => attempt("Marking", async () => keep(await (touching ? touchOff() : checkedPlace())));

const canMark = () => Boolean(finger()) && !session.state.link.fault;

async function forgetGlass() {
  const message = "The finger can then go deep enough to break a device that is still there.";
  if (!(await agrees({ title: "Forget the glass?", message, yes: "Forget it" }))) return;
  await attempt("Forgetting the glass", async () => {
    await order("forget-glass");
    Object.assign(theDraft().own, { glass: null, heights: CORNERS.map(() => null) });
  });
}

/** @param {string} name @param {(?number)[] | null} at @param {boolean} touching @param {(at: Point) => unknown} keep */
function place(name, at, touching, keep) {
  const isDone = at?.every((mm) => mm !== null);
  return h(
    "li",
    { class: isDone && "done" },
    h("b", {}, name),
    h("code", {}, at?.flatMap((mm) => mm?.toFixed(1) ?? []).join(", ")),
    button(touching ? "It touches" : "It is here", () => mark(touching, keep), {
      disabled: !canMark(),
      "aria-label": `Mark ${name.toLowerCase()}`,
    }),
  );
}

function advice() {
  const { tilted, glass, homing } = theDraft().own;
  if (isMarked()) {
    return homing === false
      ? "All is marked."
      : "Runs are quicker if the arm parks close by. Raise it, move it until it hides nothing, and mark that place.";
  }
  if (tilted) return "At each corner of the lit screen, lower the finger until it just touches.";
  if (glass === null)
    return "Bring the finger over the screen. Lower it until it just touches the glass. Use steps of 0.1 mm at the end.";
  return "Bring the finger's tip over each corner of the lit screen. Top and left are as you read the screen.";
}

export function marksCard() {
  const draft = theDraft();
  const { own } = draft;
  const corner = (/** @type {string} */ name, /** @type {number} */ i) => {
    const at = own.corners[i];
    return place(name, at && own.tilted ? [...at, own.heights[i]] : at, own.tilted, ([x, y, z]) => {
      [own.corners[i], own.heights[i]] = [[x, y], own.tilted ? z : null];
    });
  };
  const park = (/** @type {Point} */ at) => {
    validateParking(at);
    own.park = at;
  };
  const markKey = () => {
    const name = draft.newKey.trim();
    return mark(true, (at) => ([own.keys[name], draft.newKey] = [at, ""]));
  };
  const key = (/** @type {[string, Point]} */ [name, at]) =>
    h(
      "li.done",
      {},
      h("b", {}, `Key ${name}`),
      h("code", {}, at.join(", ")),
      remover(name, () => delete own.keys[name]),
    );
  return card(
    heading(2, "Show it the device", isMarked()),
    finger()
      ? [jogPad(), h("p.lead", {}, advice())]
      : note("Once the robot is connected, you move its finger from here."),
    h(
      "ul.places",
      {},
      !own.tilted && place("Glass", [own.glass], true, (at) => (own.glass = at[2])),
      CORNERS.map(corner),
      own.homing !== false && place("Parking place", own.park, false, park),
      Object.entries(own.keys).map(key),
      h(
        "li.more",
        {},
        input(draft.newKey, (name) => (draft.newKey = name), { placeholder: "A key beside the screen, such as home" }),
        button("It touches", markKey, { disabled: !canMark() || !draft.newKey.trim(), "aria-label": "Mark the key" }),
      ),
    ),
    checkbox("The device does not lie level", own.tilted, (tilted) => (own.tilted = tilted)),
    finger() && row(button("Forget the glass", forgetGlass, { class: "quiet", title: "For a device that lies lower" })),
  );
}
