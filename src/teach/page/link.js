// Shows whether the rig is connected and works, and what to do if it does not.

import { button, h } from "./dom.js";
import { isAsking } from "./question.js";
import { run } from "./run.js";
import { attempt, finding, order, Refusal, remedyFor, session } from "./session.js";

export function status() {
  const { link } = session.state;
  const connection = { closed: "Not connected", jogging: link.at ? "Jogging" : "Camera only", open: "Connected" }[
    link.is
  ];
  const one = (/** @type {string} */ tone, /** @type {string} */ text) =>
    h("span.status", { class: tone, role: "status" }, h("span", {}, text));
  if (isAsking() || run.now.question) return one("waiting", "Waiting for you");
  if (session.doing.length) return one("busy", `${session.doing[0]}…`);
  if (run.now.isRunning) return one("busy", "Running tests…");
  return link.fault ? one("fault", "Rig fault") : one(link.is, connection);
}

/** What is shown in place of the picture after a fault. */
export function faultCover() {
  const { fault } = session.state.link;
  if (!fault) return undefined;
  const disconnect = () => attempt("Disconnecting", () => order("disconnect"));
  const [label, act] = remedyFor(new Refusal(fault)) ?? ["Disconnect", disconnect];
  return h(
    "div.paper",
    {},
    fault.problems.map((problem) => finding(problem, "fault")),
    h("div.row", {}, button(label, act, { class: "primary" })),
  );
}
