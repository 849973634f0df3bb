//! Any bytes as a guard, assignments or a goal, and as a model of GraphWalker's.

use std::path::Path;
use std::sync::LazyLock;

use super::Model;
use super::cover::cover;
use super::expr::{Assignment, Dialect, Expr, FIRST_WORD, Names};
use super::goal::Goal;
use super::read::tables::Tables;
use crate::base::{Problem, Problems};

const JSON: &str = r#"{"models": [{"name": "m", "startElementId": "v0", "actions": ["n = 0; a = false"],
    "vertices": [{"id": "v0", "name": "Shut", "sharedState": "S", "requirements": ["R1"]}, {"id": "v1", "name": "Open"}],
    "edges": [{"id": "e0", "name": "Push", "sourceVertexId": "v0", "targetVertexId": "v1", "guard": "n < 2", "weight": 0.5},
    {"id": "e1", "name": "Pull", "sourceVertexId": "v1", "targetVertexId": "v0", "actions": ["n = (n + 1) % 3; a = !a"]}]}]}"#;

const GRAPHML: &str = r#"<graphml><graph><node id="s"><y:NodeLabel>Start</y:NodeLabel></node>
    <node id="a"><y:NodeLabel>v_A SHARED:S INIT:n=0; REQTAG:R1,R2</y:NodeLabel></node>
    <node id="b"><y:NodeLabel>v_B BLOCKED</y:NodeLabel></node><edge id="e" source="s" target="a"/>
    <edge id="f" source="a" target="a"><y:EdgeLabel>e_Go [n &lt; 2] / n++; weight=0.3</y:EdgeLabel></edge></graph></graphml>"#;

fn read(text: &str) -> Result<Model, Problems> {
    Tables::of_text(Path::new(if text.starts_with('<') { "a.graphml" } else { "a.json" }), text)?.model(None)
}

struct Letters;

impl Names for Letters {
    fn name(&mut self, name: &str) -> Result<Expr, Problem> {
        ["a", "b"].iter().position(|known| *known == name).map(Expr::Variable).ok_or(Problem::new(name))
    }
}

pub fn guard_or_goal(input: &[u8]) {
    static MODEL: LazyLock<Model> = LazyLock::new(|| read(JSON).expect("a sound model"));
    let (text, names) = (String::from_utf8_lossy(input), ["a", "b"].map(String::from));
    // A word is spelt in each dialect's way, and counts only as the same as another or not.
    let value = |expr: &Expr| expr.value(&[0, 3], &[]).map(|value| value.min(FIRST_WORD));
    for (expr, dialect) in [Dialect::Sheet, Dialect::JavaScript]
        .into_iter()
        .flat_map(|dialect| Expr::parse(&text, &mut Letters).map(|expr| (expr, dialect)))
    {
        // An export must mean the same. With its brackets, it may be too long to be read again.
        let written = expr.written(dialect, &names).filter(|written| written.len() < 400);
        if let Some(written) = written {
            assert_eq!(Expr::parse(&written, &mut Letters).map(|again| value(&again)), Ok(value(&expr)), "{written}");
        }
    }
    for assignment in Assignment::parse_all(&text, &mut Letters).into_iter().flatten() {
        _ = (value(&assignment.value), assignment.written(Dialect::Sheet, &names));
    }
    if let Ok(goals) = Goal::parse(&text, &MODEL)
        && goals.iter().map(|goal| goal.items.len()).sum::<usize>() < 12
    {
        cover(&MODEL, goals, None);
    }
}

pub fn guards_and_goals() -> Vec<Vec<u8>> {
    let guards =
        ["NOT a and b <> 3 or no", "!a&&(b%2!==-3*1/b)||'x'==\"y\"", "a is not b", "var a = b ≥ 1; b++, a -= 2"];
    let goals = ["states and (transition \"P.*\" then state Open or pairs)", "requirements or switches or actions e0"];
    guards.into_iter().chain(goals).map(Vec::from).collect()
}

pub fn graph(input: &[u8]) {
    if let Ok(model) = read(&String::from_utf8_lossy(input)) {
        model.successors(&model.start(false)).for_each(drop);
    }
}

pub fn graphs() -> Vec<Vec<u8>> {
    vec![JSON.into(), GRAPHML.into()]
}
