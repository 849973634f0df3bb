// Joins the panes, the stage and the bar above them, and follows what happens outside the page.

import { reverse } from "./changes.js";
import { button, byId, drawWith, h, redraw, remover, select, show } from "./dom.js";
import * as historyPane from "./history-pane.js";
import { reportJogPad } from "./jog.js";
import { status } from "./link.js";
import * as mapPane from "./map-pane.js";
import { dialog, isAsking, reply } from "./question.js";
import * as recordPane from "./record-pane.js";
import * as resultsPane from "./results-pane.js";
import * as rigPane from "./rig-pane.js";
import { follow, run } from "./run.js";
import { screens, survey } from "./screens.js";
import { attempt, complain, connect, finding, order, problemsOf, query, session, stop } from "./session.js";
import { cancelPick, drawStage, isPicking, pause, showLivePicture } from "./stage.js";
import { isSame } from "./tables.js";
import * as testsPane from "./tests-pane.js";
import { restoreUnsaved, storeUnsaved } from "./unsaved.js";

/** @import { Child } from "./dom.js" */
/**
 * @typedef {object} Pane
 * @property {() => { panel: Child, stage?: import("./stage.js").Staging, document?: Child }} view
 * @property {boolean} [looksAtScreen] whether it needs the texts on the device's screen
 * @property {(event: KeyboardEvent) => unknown} [press]
 * @property {() => Promise<unknown>} [refresh] after each look at the screen
 * @property {(isEntered: boolean) => Promise<unknown>} [update] fetches what it lists, if that may have changed
 */

/** @type {Record<string, Pane>} */
const PANES = {
  Rig: rigPane,
  Map: mapPane,
  Record: recordPane,
  Tests: testsPane,
  Results: resultsPane,
  History: historyPane,
};
const SURVEY_MS = 900;
const STATUS_MS = 500;

const paneName = () =>
  Object.keys(PANES).find((name) => location.hash.split("/")[0] === `#${name.toLowerCase()}`) ?? "Rig";
const isBusy = () => session.doing.length > 0 || run.now.isRunning;

function bar() {
  const { project, rig, lastChange } = session.state;
  const tab = (/** @type {string} */ name) =>
    h("a", { href: `#${name.toLowerCase()}`, "aria-current": name === paneName() && "page" }, name);
  const useDevice = (/** @type {string} */ name) =>
    attempt("Changing device", async () => {
      screens.current = "";
      await order("use-device", { name });
    }).then(enterPane);
  const devices = rig?.devices.map((name) => /** @type {[string, string]} */ ([name, `Device ${name}`])) ?? [];
  return [
    h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), h("b", {}, "tapsheet"), h("span", {}, project)),
    h("nav", {}, Object.keys(PANES).map(tab)),
    h(
      "div.row.end",
      {},
      status(),
      rig &&
        devices.length > 1 &&
        select(rig.device, devices, useDevice, { "aria-label": "Device", disabled: run.now.isRunning }),
      button("Undo", () => lastChange && reverse(lastChange), {
        disabled: !lastChange || isBusy(),
        title: lastChange?.label,
      }),
      // Every click on Stop counts.
      h("button.stop", { onclick: stop, title: "Brakes the robot and lifts the finger" }, "Stop"),
    ),
  ];
}

function notice() {
  if (!session.notice) return null;
  const { problems, tone, action } = session.notice;
  const close = () => (session.notice = null);
  const act = () => {
    close();
    return action?.[1]();
  };
  return h(
    "div.notice",
    { class: tone },
    h(
      "div",
      {},
      problems.slice(0, 4).map((problem) => finding(problem, tone)),
    ),
    action && button(action[0], act),
    remover("this message", close),
  );
}

drawWith(() => {
  const { panel, stage, document } = PANES[paneName()].view();
  show(byId("bar"), bar());
  show(byId("panel"), h("div", { key: paneName() }, panel));
  show(byId("notices"), notice());
  show(byId("dialog"), dialog());
  show(byId("document"), document);
  [byId("stage").hidden, byId("document").hidden] = [!stage, Boolean(stage)];
  // Whatever a run does, the tester only watches.
  drawStage(run.now.isRunning ? { hint: "Tests are running. Stop ends the run." } : (stage ?? {}));
  reportJogPad();
  storeUnsaved();
});

let isEntered = true;

function enterPane() {
  const { rig, link, problems } = session.state;
  cancelPick();
  isEntered = true;
  // A real robot moves only when the tester asks for it.
  const isHarmless = rig && (rig.simulated || !rig.underRobot) && !problems.length;
  const needsRig = PANES[paneName()].looksAtScreen || paneName() === "Rig";
  if (isHarmless && needsRig && link.is !== "open" && !isBusy()) connect();
  updatePane();
  redraw();
}

let isUpdating = false;

async function updatePane() {
  if (isUpdating) return;
  const wasEntered = isEntered;
  [isUpdating, isEntered] = [true, false];
  await PANES[paneName()].update?.(wasEntered).catch(complain);
  isUpdating = false;
  redraw();
}

async function keepSurveying() {
  for (let faulty = false; ; await pause(SURVEY_MS)) {
    const canLook = () => session.state.link.is === "open" && !session.state.link.fault && !isBusy();
    if (!PANES[paneName()].looksAtScreen || !canLook() || document.hidden) continue;
    try {
      await survey();
      await PANES[paneName()].refresh?.();
      // A hand in the picture is a fault that goes away by itself.
      if (faulty) session.notice = null;
      faulty = false;
    } catch (error) {
      if (!faulty && canLook()) complain(error);
      faulty = true;
    }
  }
}

/** Notices saved files, faults of the rig and the progress of a run. */
async function followStatus() {
  const now = await query("status");
  const isStale = now.files !== session.state.files || !isSame(now.link, session.state.link);
  if (isStale && !session.doing.length) await order("state");
  follow(now.run);
}

async function keepFollowing() {
  for (; ; await pause(STATUS_MS)) {
    if (document.hidden) continue;
    await followStatus().then(updatePane, (error) => {
      session.state.link = { is: "closed", fault: { problems: problemsOf(error) } };
      run.now.isRunning = false;
      redraw();
    });
  }
}

onhashchange = enterPane;
onfocus = () => (isEntered = true);
onkeydown = (event) => {
  if (event.key === "Escape" && isAsking()) reply(null);
  else if (event.key === "Escape" && isPicking()) cancelPick();
  else PANES[paneName()].press?.(event);
  redraw();
};

await attempt("Reading the project", () => order("state").then(restoreUnsaved).then(followStatus));
const { rig, workbooks } = session.state;
if (!location.hash && rig?.calibrated) history.replaceState(null, "", workbooks.length ? "#tests" : "#map");
enterPane();
showLivePicture();
keepSurveying();
keepFollowing();
