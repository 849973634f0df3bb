// Walks models by the rules of GraphWalker 4, which runs guards and actions as JavaScript. Prints, for each file, the
// edges that can be taken. It fails if a guard is no boolean, or if a walk can get stuck short of its generator's goal.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createContext, runInContext } from "node:vm";

/** @typedef {{id: string, name: string, sourceVertexId: string, targetVertexId: string, guard?: string, actions?: string[]}} Edge */
/** @typedef {{startElementId: string, generator: string, actions?: string[], edges: Edge[]}} Model */
/** @typedef {[vertex: string, variables: Record<string, unknown>]} Situation */

const context = createContext({});

/** The variables after these scripts, and the value of the last. @param {Situation[1]} variables @param {string[]} scripts */
function run(variables, scripts) {
  Object.keys(context).forEach((name) => delete context[name]);
  Object.assign(context, variables);
  const value = scripts.map((script) => runInContext(script, context)).pop();
  return { variables: { ...context }, value };
}

/** @param {Model} model @param {Situation} situation @returns {[Edge, Situation][]} */
function onward(model, [vertex, variables]) {
  const leaving = model.edges.filter((edge) => edge.sourceVertexId === vertex);
  const open = leaving.filter(({ guard }) => {
    const { value } = run(variables, [guard ?? "true"]);
    assert.equal(typeof value, "boolean", guard);
    return value;
  });
  return open.map((edge) => [edge, [edge.targetVertexId, run(variables, edge.actions ?? []).variables]]);
}

/** @param {Model} model */
function walk(model) {
  /** @type {Situation} */
  const start = [model.startElementId, run({}, model.actions ?? []).variables];
  const key = (/** @type {Situation} */ it) =>
    JSON.stringify(it, (_, value) => (typeof value === "boolean" ? +value : value));
  const situations = new Map([[key(start), start]]);
  const links = [];
  for (const [from, situation] of situations) {
    for (const [edge, next] of onward(model, situation)) {
      links.push({ from, edge, to: key(next) });
      situations.set(key(next), next);
    }
  }
  const returning = new Set([key(start)]);
  for (const to of returning) links.filter((link) => link.to === to).forEach((link) => returning.add(link.from));
  assert.equal(returning.size, situations.size, "a walk can get stuck");
  const taken = new Set(links.map((link) => link.edge));
  assert.ok(100 * taken.size >= Number(model.generator.match(/\d+/)) * model.edges.length, "a walk would never end");
  return links.map((link) => link.edge.id);
}

for (const file of process.argv.slice(2)) {
  console.log(JSON.stringify(walk(JSON.parse(readFileSync(file, "utf8")).models[0])));
}
