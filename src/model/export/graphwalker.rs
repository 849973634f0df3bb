//! Writes a model as GraphWalker's JSON. That format has no parallel apps, so a model of several apps gets a vertex for
//! each situation.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::base::Problem;
use crate::model::expr::Dialect;
use crate::model::state_space::StateSpace;
use crate::model::{Model, Transition, unique};

const MAX_SITUATIONS: usize = 20_000;

pub fn graphwalker(model: &Model) -> Result<String, Problem> {
    let mut graph = match as_it_stands(model) {
        Some(graph) => graph,
        None => written_out(model)?,
    };
    graph["name"] = identifier(&model.name()).into();
    graph["id"] = "m0".into();
    graph["generator"] = "random(edge_coverage(100))".into();
    Ok(format!("{:#}\n", json!({ "models": [graph] })))
}

/// Makes a valid identifier, because GraphWalker uses names as method names.
pub fn identifier(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("x{name}") }
}

fn as_it_stands(model: &Model) -> Option<Value> {
    let [app] = &model.apps[..] else { return None };
    let mut taken = HashMap::new();
    let names: Vec<String> =
        model.variables.iter().map(|variable| identifier(&unique(identifier(&variable.name), &mut taken))).collect();
    let initial = model
        .variables
        .iter()
        .zip(&names)
        .map(|(variable, name)| Some(format!("{name} = {};", variable.first.written(Dialect::JavaScript, &[])?)));
    let vertices = model.states.iter().enumerate().map(|(index, state)| {
        json!({ "id": format!("v{index}"), "name": identifier(&state.name), "requirements": state.requirements })
    });
    let mut totals = vec![0.0; model.states.len()];
    model.transitions.iter().for_each(|transition| totals[transition.from] += transition.weight);
    let is_weighted = model.transitions.iter().any(|transition| transition.weight != 1.0);
    let edge = |Transition { id, action, from, to, when, set, weight, requirements, .. }: &Transition| {
        let actions = set.iter().map(|assignment| Some(assignment.written(Dialect::JavaScript, &names)? + ";"));
        let mut edge = json!({
            "id": id, "name": identifier(action), "sourceVertexId": format!("v{from}"), "targetVertexId": format!("v{to}"),
            "actions": actions.collect::<Option<Vec<_>>>()?, "requirements": requirements,
        });
        if let Some((guard, _)) = when {
            edge["guard"] = guard.written(Dialect::JavaScript, &names)?.into();
        }
        if is_weighted && totals[*from] > 0.0 {
            // Rounded down: they must not add up to more than 1.
            edge["weight"] = ((weight / totals[*from] * 1e4).floor() / 1e4).into();
        }
        Some(edge)
    };
    Some(json!({
        "startElementId": format!("v{}", app.start),
        "actions": initial.collect::<Option<Vec<_>>>()?,
        "vertices": vertices.collect::<Vec<_>>(),
        "edges": model.transitions.iter().map(edge).collect::<Option<Vec<_>>>()?,
    }))
}

fn written_out(model: &Model) -> Result<Value, Problem> {
    let space = StateSpace::of(model, false, MAX_SITUATIONS);
    if !space.is_whole {
        let problem = model.problem(format!("together, these apps have more than {MAX_SITUATIONS} situations"), &None);
        return Err(problem.help("export one app at a time, as in book.xlsx#Sheet"));
    }
    let vertices = space.situations.iter().enumerate().map(|(index, now)| {
        let states = || now.fronts.iter().map(|&app| now.states[app]);
        let name = states().map(|state| model.state_title(state)).collect::<Vec<_>>().join(" ");
        let requirements: Vec<&String> = states().flat_map(|state| &model.states[state].requirements).collect();
        json!({ "id": format!("v{index}"), "name": identifier(&name), "requirements": requirements })
    });
    let edges = space.links.iter().enumerate().map(|(index, link)| {
        let requirements: Vec<&String> =
            model.moves[link.made].transitions().flat_map(|at| &model.transitions[at].requirements).collect();
        json!({
            "id": format!("e{index}"), "name": identifier(&model.move_title(link.made)), "requirements": requirements,
            "sourceVertexId": format!("v{}", link.from), "targetVertexId": format!("v{}", link.to),
        })
    });
    Ok(json!({ "startElementId": "v0", "vertices": vertices.collect::<Vec<_>>(), "edges": edges.collect::<Vec<_>>() }))
}
