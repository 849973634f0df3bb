// Shows the live picture with its marks, and handles clicks and drags on it. All places are in the map's coordinates.

import { button, byId, h, redraw, show } from "./dom.js";
import { session } from "./session.js";

/** @import { Box, Point } from "./session.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{ at: Box | Point, tone: string, label?: string, move?: (area: Box) => void }} Mark */
/**
 * @typedef {object} Staging what a pane wants of the stage
 * @property {boolean} [raw] the camera's whole picture, not the straightened screen
 * @property {Mark[]} [marks]
 * @property {Child} [tools]
 * @property {Child} [cover] in place of the picture
 * @property {{ at: Point, content: Child }} [bubble]
 * @property {string} [hint]
 * @property {(at: Point) => unknown} [click]
 * @property {() => unknown} [repeat] for the second click of a double click
 * @property {(area: Box) => unknown} [box]
 * @property {(from: Point, to: Point) => unknown} [stroke]
 */

/** A shorter drag is a click, in the display's pixels. */
const SLOP = 6;
/** As a share of the screen's shorter side. */
const SAME_PLACE = 0.04;
const CORNERS = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];

const canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
/** @type {Staging} */
let staging = {};
/** @type {?(Staging & { cancel: () => void })} A question that takes the next click or drag. */
let question = null;
/** @type {?{ from: Point, to: Point, far: boolean, held?: Mark, corner?: Point, isRepeat?: boolean }} */
let drag = null;
/** @type {?Point} */
let pointer = null;
/** @type {?{ at: Point, key: number }} */
let ripple = null;
let hasPicture = false;

const size = () => session.state.map?.size ?? [canvas.width, canvas.height];

/** @param {Box} box @param {Point} point */
export const holds = ([left, top, width, height], [x, y]) =>
  x >= left && x <= left + width && y >= top && y <= top + height;

/** @param {Box} box */
export const centre = ([x, y, width = 0, height = 0]) => [Math.round(x + width / 2), Math.round(y + height / 2)];

/** The box round some points, in whole pixels and on the screen. @param {Point[]} points */
export function around(points) {
  const edges = (/** @type {number} */ axis) => {
    const all = points.map((point) => Math.min(Math.max(Math.round(point[axis]), 0), size()[axis]));
    return [Math.min(...all), Math.max(...all)];
  };
  const [[left, right], [top, bottom]] = [edges(0), edges(1)];
  return [left, top, right - left, bottom - top];
}

/** @param {Box} box @param {number} across */
export const grown = ([x, y, width = 0, height = 0], across, down = across) =>
  around([
    [x - across, y - down],
    [x + width + across, y + height + down],
  ]);

/** The text that stands at a point: a sure one if there is any, and else the smallest. @param {Point} point */
export const lineAt = (point) =>
  session.survey.lines
    .filter((line) => holds(grown(line.area, 6), point))
    .sort((a, b) => Number(b.sure) - Number(a.sure) || a.area[2] * a.area[3] - b.area[2] * b.area[3])
    .at(0);

/** A box for a text, with the room that reading it needs. @param {Box} area */
export const roomy = (area) => grown(area, Math.max(6, area[3] * 0.4), Math.max(4, area[3] * 0.25));

/** Whether two places are as good as the same for a finger. @param {Point} a @param {Point} b */
export const isSamePlace = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) <= Math.min(...size()) * SAME_PLACE;

/** @template T @param {string} hint @param {(answer: (value: T) => void) => Staging} ways @returns {Promise<?T>} */
function pick(hint, ways) {
  question?.cancel();
  return new Promise((resolve) => {
    const answer = (/** @type {?T} */ value) => {
      question = null;
      resolve(value);
      redraw();
    };
    question = { hint, cancel: () => answer(null), ...ways(answer) };
    redraw();
  });
}

/** Returns null if the tester cancels. @param {string} hint @returns {Promise<?Point>} */
export const pickPoint = (hint) => pick(hint, (answer) => ({ click: answer }));

/** @param {string} hint @returns {Promise<?Box>} */
export const pickBox = (hint) =>
  pick(hint, (answer) => ({
    box: answer,
    click: (at) => [lineAt(at)].forEach((line) => line && answer(roomy(line.area))),
  }));

/** @param {string} hint @returns {Promise<?import("./session.js").Line>} */
export const pickText = (hint) =>
  pick(hint, (answer) => ({
    marks: foundTexts(),
    click: (at) => [lineAt(at)].forEach((line) => line && answer(line)),
  }));

export const isPicking = () => question !== null;
export const cancelPick = () => question?.cancel();

/** What is not read for sure is mostly an edge or noise, so it gets no mark. @returns {Mark[]} */
export const foundTexts = (lines = session.survey.lines) =>
  lines.filter(({ sure }) => sure).map(({ area, text }) => ({ at: grown(area, 3), tone: "found", label: text }));

/** Shows where the finger is about to press. @param {Point} at */
export function showTouch(at) {
  ripple = { at, key: performance.now() };
  redraw();
}

/** @param {Box | Point} at */
export function placed([x, y, width, height]) {
  const [across, down] = size().map((side) => 100 / side);
  const extent = width === undefined ? "" : `width:${width * across}%;height:${height * down}%`;
  return `left:${x * across}%;top:${y * down}%;${extent}`;
}

/** Where a mark that is being moved or stretched has got to. @param {Mark} mark */
function dragged(mark) {
  if (!drag?.far || !drag.held || !mark.move) return mark.at;
  const { from, to, corner } = drag;
  const [x, y, width, height] = mark.at;
  if (corner) return around([to, [x + width * (1 - corner[0]), y + height * (1 - corner[1])]]);
  const shifted = (/** @type {number} */ i) =>
    Math.min(Math.max(mark.at[i] + to[i] - from[i], 0), size()[i] - mark.at[i + 2]);
  return [shifted(0), shifted(1), width, height];
}

function drawMarks() {
  const mode = question ?? staging;
  const marks = question?.marks ?? staging.marks ?? [];
  const under = marks.filter(({ at }) => pointer && !drag && at.length === 4 && holds(at, pointer));
  const hot = under.sort((a, b) => a.at[2] * a.at[3] - b.at[2] * b.at[3])[0];
  const one = (/** @type {Mark} */ mark) => {
    // The label of a wide box stands on its right, where it seldom hides the line above.
    const kind = mark.at.length === 2 ? "dot" : mark.at[2] > size()[0] / 2 ? "box.wide" : "box";
    const grips = mark.move && CORNERS.map(([x, y]) => h("i", { style: `left:${x * 100}%;top:${y * 100}%` }));
    return h(
      `div.${kind}.${mark.tone}`,
      { style: placed(dragged(mark)), class: mark === hot && "hot" },
      mark.label && h("span", {}, mark.label),
      grips,
    );
  };
  const pulled = drag?.far && !drag.held && drag;
  show(byId("marks"), [
    h(
      "div",
      {},
      ripple && h("div.ripple", { key: ripple.key, style: placed(ripple.at), onanimationend: () => (ripple = null) }),
    ),
    marks.map(one),
    pulled && mode.box && h("div.box.chosen", { style: placed(around([pulled.from, pulled.to])) }),
    pulled && mode.stroke && [pulled.from, pulled.to].map((at) => h("div.dot.chosen", { style: placed(at) })),
  ]);
}

/** @param {Staging} wanted */
export function drawStage(wanted) {
  staging = wanted;
  const { bubble } = staging;
  const cover = staging.cover || (!hasPicture && h("p", {}, "Waiting for a picture…"));
  byId("stage").classList.toggle("empty", Boolean(staging.cover));
  const asking = question && h("div.question", {}, question.hint, button("Cancel", cancelPick));
  const mode = question ?? staging;
  byId("glass").className = cover ? "hidden" : mode.box ? "drawing" : mode.click ? "pointing" : "";
  show(byId("cover"), cover);
  show(byId("tools"), asking || staging.tools);
  show(byId("hint"), question ? "Esc cancels." : staging.hint);
  show(
    byId("bubble"),
    bubble &&
      h(
        "div.bubble",
        {
          key: String(bubble.at),
          style: `--x:${(bubble.at[0] / size()[0]) * 100}%;top:${(bubble.at[1] / size()[1]) * 100}%`,
          class: bubble.at[1] > size()[1] * 0.6 && "above",
        },
        bubble.content,
      ),
  );
  drawMarks();
}

/** @param {PointerEvent} event */
function pointOf(event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return around([[((event.clientX - left) / width) * size()[0], ((event.clientY - top) / height) * size()[1]]]).slice(
    0,
    2,
  );
}

/** @param {Point} a @param {Point} b @param {number} pixels of the display */
const isNear = (a, b, pixels) => (Math.hypot(a[0] - b[0], a[1] - b[1]) * canvas.clientWidth) / size()[0] <= pixels;

const surface = byId("marks");
surface.onpointerdown = (/** @type {PointerEvent} */ event) => {
  if (event.button !== 0) return;
  const from = pointOf(event);
  const movable = question ? undefined : staging.marks?.find((mark) => mark.move);
  const [x, y, width, height] = movable?.at ?? [];
  const corner = CORNERS.find(([across, down]) => isNear(from, [x + width * across, y + height * down], 10));
  drag = {
    from,
    to: from,
    far: false,
    corner,
    held: movable && (corner || holds(movable.at, from)) ? movable : undefined,
  };
  surface.setPointerCapture(event.pointerId);
};
// Only a mouse event has the count of clicks.
surface.onmousedown = (/** @type {MouseEvent} */ { detail }) => {
  if (drag) drag.isRepeat = detail > 1;
};
surface.onpointermove = (/** @type {PointerEvent} */ event) => {
  pointer = pointOf(event);
  if (drag) Object.assign(drag, { to: pointer, far: drag.far || !isNear(drag.from, pointer, SLOP) });
  drawMarks();
};
surface.onpointerleave = surface.onpointercancel = () => {
  [pointer, drag] = [null, null];
  drawMarks();
};
surface.onpointerup = () => {
  if (!drag) return;
  const [{ from, to, far, held, isRepeat }, mode] = [drag, question ?? staging];
  const area = held && far ? dragged(held) : around([from, to]);
  drag = null;
  if (!far) (isRepeat ? mode.repeat : mode.click)?.(from);
  else if (!held && mode.stroke) mode.stroke(from, to);
  else if (Math.min(area[2], area[3]) >= 4) (held?.move ?? mode.box)?.(area);
  redraw();
};

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @type {number[]} When the last frames were drawn. */
let drawn = [];

/** @param {?Blob} jpeg null if no frame has come in time */
async function drawFrame(jpeg) {
  const frame = jpeg && (await createImageBitmap(jpeg).catch(() => null));
  if (frame) {
    if (canvas.width !== frame.width || canvas.height !== frame.height) {
      [canvas.width, canvas.height] = [frame.width, frame.height];
    }
    byId("glass").style.setProperty("--shape", String(frame.width / frame.height));
    canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(frame);
    drawn.push(performance.now());
  }
  drawn = drawn.filter((time) => time > performance.now() - 2000);
  const seconds = (performance.now() - drawn[0]) / 1000;
  show(byId("rate"), frame && seconds > 1 && `${Math.round((drawn.length - 1) / seconds)} frames/s`);
  // A picture that has stopped must not pass for a live one. One that only waits for the robot may stay.
  const shows = Boolean(frame) || (hasPicture && session.doing.length > 0);
  if (hasPicture !== shows) redraw();
  hasPicture = shows;
}

/** Fetches each frame while the one before is drawn. */
export async function showLivePicture() {
  let [last, view, drawing] = ["0", "", Promise.resolve()];
  for (;;) {
    const wanted = staging.raw ? "raw" : "screen";
    const response =
      document.hidden || byId("stage").hidden
        ? null
        : await fetch(`frame/${wanted}/${wanted === view ? last : 0}`).catch(() => null);
    const jpeg = response?.status === 200 ? await response.blob().catch(() => null) : null;
    if (jpeg) [last, view] = [response?.headers.get("X-Frame") ?? "0", wanted];
    await drawing;
    drawing = drawFrame(jpeg);
    if (!jpeg && response?.status !== 204) await pause(500);
  }
}
