//! Times the commands for state models, on random models in which every state can be reached and left.

use serde_json::json;

use crate::meter::cost;
use crate::table::Table;

pub fn rows(table: &Table) {
    for (name, count, guarded, arguments) in [
        ("`model check`", 150, false, "check m.xlsx"),
        ("`model plan`", 1500, false, "plan m.xlsx --json"),
        ("`model plan`, a tenth guarded", 150, true, "plan m.xlsx --json"),
        ("`model plan --goal pairs`", 150, false, "plan m.xlsx --json --goal pairs"),
        ("`model export`", 1500, false, "export m.xlsx --out m.json"),
        ("`model export --format ttcn3`", 1500, false, "export m.xlsx --format ttcn3 --out m"),
    ] {
        table.tenfold(name, count, "transition", |example, count| {
            let row = |(at, (from, to)): (usize, (usize, usize))| {
                let logic = match at % 10 {
                    0 if guarded && at >= count / 3 => "armed|",
                    5 if guarded => "|armed = not armed",
                    _ => "|",
                };
                format!("S{from}|t{at}|S{to}|go {at}|in {to}|{logic}\n")
            };
            let rows: String = transitions(count).enumerate().map(row).collect();
            let variables = if guarded { "\nVariable|Start\narmed|no" } else { "" };
            example.0.book("m.xlsx", &[("M", &format!("From|Action|To|Send|Expect|When|Then set\n{rows}{variables}"))]);
            cost(&example.0, &format!("model {arguments}"), 0)
        });
    }
    table.tenfold("`model import`", 1500, "transition", |example, count| {
        let vertex = |at| json!({ "id": format!("v{at}"), "name": format!("v_{at}") });
        let edge = |(at, (from, to))| {
            let [from, to] = [from, to].map(|state| format!("v{state}"));
            json!({ "id": format!("e{at}"), "name": format!("e_{at}"), "sourceVertexId": from, "targetVertexId": to })
        };
        let vertices: Vec<_> = (0..count / 3).map(vertex).collect();
        let edges: Vec<_> = transitions(count).enumerate().map(edge).collect();
        let model = json!({ "name": "M", "startElementId": "v0", "vertices": vertices, "edges": edges });
        example.0.write("m.json", json!({ "models": [model] }).to_string());
        cost(&example.0, "model import m.json", 0)
    });
    table.tenfold("`model run`", 4, "move", |example, moves| {
        cost(&example.0, &format!("model run workbooks/model-apps.xlsx --seed 1 --steps {moves}"), 0)
    });
}

/// From and to. The first third of them are a ring through all the states.
fn transitions(count: usize) -> impl Iterator<Item = (usize, usize)> {
    let (states, mut rng) = (count / 3, fastrand::Rng::with_seed(1));
    (0..count)
        .map(move |at| if at < states { (at, (at + 1) % states) } else { (rng.usize(..states), rng.usize(..states)) })
}
