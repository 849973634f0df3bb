//! Writes a model as GraphWalker's JSON. That format has no parallel apps and no ranges, so a model that depends on them
//! gets a vertex for each situation. GraphWalker makes one long walk, so an edge Reset leads out of each dead end.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::names::{distinct_script_names, script_name};
use crate::base::Problem;
use crate::model::expr::{Assignment, Dialect};
use crate::model::moves::BlockReason;
use crate::model::state_space::StateSpace;
use crate::model::{Model, Transition};

const MAX_SITUATIONS: usize = 20_000;

pub fn graphwalker(model: &Model) -> Result<String, Problem> {
    let space = StateSpace::of(model, false, MAX_SITUATIONS);
    let mut graph = match as_it_stands(model, &space) {
        Some(graph) => graph,
        None => written_out(model, &space)?,
    };
    graph["name"] = script_name(&model.name()).into();
    graph["id"] = "m0".into();
    Ok(format!("{:#}\n", json!({ "models": [graph] })))
}

fn generator(per_cent: usize) -> String {
    format!("random(edge_coverage({per_cent}))")
}

/// `actions` give the variables their first values.
fn reset_edge(from: usize, start: usize, actions: &[String]) -> Value {
    json!({
        "id": format!("reset-v{from}"), "name": "Reset", "actions": actions, "properties": { "reset": true },
        "sourceVertexId": format!("v{from}"), "targetVertexId": format!("v{start}"),
    })
}

/// Whether any move is held back only by a variable's range, or by arithmetic that fails.
fn depends_on_ranges(model: &Model, space: &StateSpace) -> bool {
    let is_held_back = |now, made| model.step(now, made).is_err_and(|reason| reason != BlockReason::Guard);
    space.situations.iter().any(|now| model.offered(now).any(|made| is_held_back(now, made)))
}

/// Writes a model's guards and assignments as JavaScript.
struct Script {
    names: Vec<String>,
    /// For each variable, whether it can only be yes or no.
    flags: Vec<bool>,
}

impl Script {
    fn new(model: &Model) -> Script {
        let mut flags: Vec<bool> = model.variables.iter().map(|variable| variable.first.is_flag()).collect();
        let assignments = model.transitions.iter().flat_map(|transition| &transition.set);
        assignments.for_each(|assignment| flags[assignment.variable] &= assignment.value.is_flag());
        Script { names: distinct_script_names(model.variables.iter().map(|variable| variable.name.as_str())), flags }
    }

    fn action(&self, Assignment { variable, value }: &Assignment) -> Option<String> {
        let assignment = Assignment { variable: *variable, value: value.with_conditions(&self.flags) };
        Some(assignment.written(Dialect::JavaScript, &self.names)? + ";")
    }

    /// `total` is the weight of all that leave its state, if the model has weights.
    fn edge(&self, transition: &Transition, total: Option<f64>) -> Option<Value> {
        let Transition { id, action, from, to, when, set, weight, requirements, .. } = transition;
        let mut edge = json!({
            "id": id, "name": script_name(action), "sourceVertexId": format!("v{from}"), "targetVertexId": format!("v{to}"),
            "actions": set.iter().map(|it| self.action(it)).collect::<Option<Vec<_>>>()?, "requirements": requirements,
        });
        if let Some((guard, _)) = when {
            edge["guard"] = guard.as_condition(&self.flags).written(Dialect::JavaScript, &self.names)?.into();
        }
        if let Some(total) = total {
            // Rounded down: they must not add up to more than 1.
            edge["weight"] = ((weight / total * 1e4).floor() / 1e4).into();
        }
        Some(edge)
    }
}

fn as_it_stands(model: &Model, space: &StateSpace) -> Option<Value> {
    let [app] = &model.apps[..] else { return None };
    if depends_on_ranges(model, space) {
        return None;
    }
    let script = Script::new(model);
    let initial =
        model.variables.iter().enumerate().map(|(variable, own)| Assignment { variable, value: own.first.clone() });
    let initial: Vec<String> = initial.map(|assignment| script.action(&assignment)).collect::<Option<_>>()?;
    let vertices = model.states.iter().enumerate().map(|(index, state)| {
        json!({ "id": format!("v{index}"), "name": script_name(&state.name), "requirements": state.requirements })
    });
    let mut totals = vec![0.0; model.states.len()];
    model.transitions.iter().for_each(|transition| totals[transition.from] += transition.weight);
    let is_weighted = model.transitions.iter().any(|transition| transition.weight != 1.0);
    let edge = |it: &Transition| script.edge(it, Some(totals[it.from]).filter(|&total| is_weighted && total > 0.0));
    let mut edges: Vec<Value> = model.transitions.iter().map(edge).collect::<Option<_>>()?;
    let trapped: BTreeSet<usize> = space.traps().into_iter().map(|at| space.situations[at].states[0]).collect();
    edges.extend(trapped.iter().map(|&state| reset_edge(state, app.start, &initial)));
    // GraphWalker would look for ever for an edge that cannot be taken.
    let possible: BTreeSet<usize> = space.links.iter().map(|link| link.made).collect();
    let per_cent = if space.is_whole { 100 * (possible.len() + trapped.len()) / edges.len() } else { 100 };
    Some(json!({
        "startElementId": format!("v{}", app.start), "generator": generator(per_cent), "actions": initial,
        "vertices": vertices.collect::<Vec<_>>(), "edges": edges,
    }))
}

fn written_out(model: &Model, space: &StateSpace) -> Result<Value, Problem> {
    if !space.is_whole {
        let problem = model.problem(format!("this model has more than {MAX_SITUATIONS} situations"), &None);
        let help =
            "export one app at a time, as in book.xlsx#Sheet, and add guards that keep each variable in its range";
        return Err(problem.help(help));
    }
    let vertices = space.situations.iter().enumerate().map(|(index, now)| {
        let states = || now.fronts.iter().map(|&app| now.states[app]);
        let name = states().map(|state| model.state_title(state)).collect::<Vec<_>>().join(" ");
        let requirements: Vec<&String> = states().flat_map(|state| &model.states[state].requirements).collect();
        json!({ "id": format!("v{index}"), "name": script_name(&name), "requirements": requirements })
    });
    let edges = space.links.iter().enumerate().map(|(index, link)| {
        let requirements: Vec<&String> =
            model.moves[link.made].transitions().flat_map(|at| &model.transitions[at].requirements).collect();
        json!({
            "id": format!("e{index}"), "name": script_name(&model.move_title(link.made)), "requirements": requirements,
            "sourceVertexId": format!("v{}", link.from), "targetVertexId": format!("v{}", link.to),
        })
    });
    let edges: Vec<Value> = edges.chain(space.traps().into_iter().map(|at| reset_edge(at, 0, &[]))).collect();
    let vertices: Vec<Value> = vertices.collect();
    Ok(json!({ "startElementId": "v0", "generator": generator(100), "vertices": vertices, "edges": edges }))
}
