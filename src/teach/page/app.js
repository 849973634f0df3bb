// Joins the panes, the stage and the bar above them.

import { button, byId, drawWith, h, redraw, remover, select, show } from "./dom.js";
import { reportJogPad } from "./jog.js";
import * as mapPane from "./map-pane.js";
import * as recordPane from "./record-pane.js";
import * as rigPane from "./rig-pane.js";
import { screens, survey } from "./screens.js";
import { attempt, complain, connect, finding, order, session, stop } from "./session.js";
import { cancelPick, drawStage, pause, showLivePicture } from "./stage.js";

/**
 * @typedef {object} Pane
 * @property {() => { panel: import("./dom.js").Child, stage: import("./stage.js").Staging }} view
 * @property {(event: KeyboardEvent) => unknown} press
 * @property {() => Promise<unknown>} [refresh] after each look at the screen
 */

/** @type {Record<string, Pane>} */
const PANES = { Rig: rigPane, Map: mapPane, Record: recordPane };
const SURVEY_MS = 900;

const paneName = () => Object.keys(PANES).find((name) => location.hash === `#${name.toLowerCase()}`) ?? "Rig";

function bar() {
  const { project, rig, link } = session.state;
  const tab = (/** @type {string} */ name, /** @type {number} */ index) =>
    h(
      "a",
      { href: `#${name.toLowerCase()}`, "aria-current": name === paneName() && "page" },
      h("i", {}, index + 1),
      name,
    );
  const useDevice = (/** @type {string} */ name) =>
    attempt("Changing device", async () => {
      screens.current = "";
      await order("use-device", { name });
    }).then(enterPane);
  const connection = { closed: "Not connected", jogging: link.at ? "Jogging" : "Camera only", open: "Connected" }[
    link.is
  ];
  return [
    h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), h("b", {}, "tapsheet"), h("span", {}, project)),
    h("nav", {}, Object.keys(PANES).map(tab)),
    h(
      "div.row.end",
      {},
      h(
        "span.status",
        { class: session.doing.length ? "busy" : link.is, role: "status" },
        session.doing.length ? `${session.doing[0]}…` : connection,
      ),
      rig &&
        rig.devices.length > 1 &&
        select(
          rig.device,
          rig.devices.map((name) => [name, `Device ${name}`]),
          useDevice,
          { "aria-label": "Device" },
        ),
      button("Stop", stop, { class: "stop", title: "Brakes the robot and lifts the finger" }),
    ),
  ];
}

function notice() {
  if (!session.notice) return null;
  const { problems, tone, action } = session.notice;
  const close = () => (session.notice = null);
  return h(
    "div.notice",
    {},
    h(
      "div",
      {},
      problems.slice(0, 4).map((problem) => finding(problem, tone)),
    ),
    action && button(action[0], () => [close(), action[1]()]),
    remover("this message", close),
  );
}

drawWith(() => {
  const { panel, stage } = PANES[paneName()].view();
  show(byId("bar"), bar());
  show(byId("panel"), h("div", { key: paneName() }, panel));
  show(byId("notices"), notice());
  drawStage(stage);
  reportJogPad();
});

function enterPane() {
  const { rig, link, problems } = session.state;
  cancelPick();
  mapPane.close();
  // A real robot moves only when the tester asks for it.
  const isHarmless = rig && (rig.simulated || !rig.underRobot) && !problems.length;
  if (isHarmless && link.is !== "open" && !session.doing.length) connect();
  redraw();
}

async function keepSurveying() {
  for (let faulty = false; ; await pause(SURVEY_MS)) {
    if (paneName() === "Rig" || session.state.link.is !== "open" || session.doing.length || document.hidden) continue;
    try {
      await survey();
      await PANES[paneName()].refresh?.();
      // A hand in the picture is a fault that goes away by itself.
      if (faulty) session.notice = null;
      faulty = false;
    } catch (error) {
      if (!faulty && !session.doing.length && session.state.link.is === "open") complain(error);
      faulty = true;
    }
  }
}

onhashchange = enterPane;
onfocus = () => session.doing.length || order("state").catch(complain);
onkeydown = (event) => {
  if (event.key === "Escape") cancelPick();
  PANES[paneName()].press(event);
  redraw();
};

await attempt("Reading the project", () => order("state"));
if (!location.hash && session.state.rig?.calibrated) history.replaceState(null, "", "#map");
enterPane();
showLivePicture();
keepSurveying();
