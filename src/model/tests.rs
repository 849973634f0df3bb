//! Plans, walks and shrinking on seeded random models, against searches that try everything.

use std::collections::BTreeSet;
use std::path::Path;

use pathfinding::prelude::dijkstra;
use serde_json::json;

use super::cover::{Cover, cover};
use super::goal::Goal;
use super::reachability::why_missed;
use super::read::tables::{TableKind, TableRow, Tables};
use super::script::DataMove;
use super::walk::shrink::{Trial, shrink};
use super::walk::{MoveChooser, Strategy};
use super::{Model, export, moves, state_space};

fn read(name: &str, text: &str) -> Model {
    Tables::of_text(Path::new(name), text).and_then(|tables| tables.model(None)).unwrap()
}

/// A chain through all states, so that each is reachable, and further edges at random. Some may have guards.
fn random_model(rng: &mut fastrand::Rng, states: usize, more: usize, guarded: bool) -> Model {
    let mut pairs: Vec<(usize, usize)> = (1..states).map(|state| (state - 1, state)).collect();
    pairs.extend((0..more).map(|_| (rng.usize(..states), rng.usize(..states))));
    let edges = pairs.iter().enumerate().map(|(index, (from, to))| {
        let guard = ["", "", "a", "!a", "n > 0"][if guarded && index >= states { rng.usize(..5) } else { 0 }];
        let action = ["", "a = !a", "n = (n + 1) % 3"][if guarded { rng.usize(..3) } else { 0 }];
        json!({ "id": format!("e{index}"), "sourceVertexId": format!("v{from}"), "targetVertexId": format!("v{to}"), "guard": guard, "actions": [action] })
    });
    let vertices: Vec<_> = (0..states).map(|state| json!({ "id": format!("v{state}") })).collect();
    let graph = json!({ "startElementId": "v0", "vertices": vertices, "edges": edges.collect::<Vec<_>>() });
    read("random.json", &json!({ "models": [graph] }).to_string())
}

/// It also makes sure that each case is legal.
fn planned(model: &Model, goal: &str, longest: Option<usize>) -> Cover {
    let cover = cover(model, Goal::parse(goal, model).unwrap(), longest).unwrap();
    assert!(cover.cases.iter().all(|case| model.after(&model.start(false), case).is_some()));
    cover
}

/// The fewest cases, and then moves, that make all these moves.
fn optimum(model: &Model, wanted: &BTreeSet<usize>) -> (usize, usize) {
    let all = wanted.iter().fold(0u32, |bits, made| bits | 1 << made);
    let onward = |(now, bits): &(moves::Situation, u32)| {
        let next = model.successors(now).map(|(made, after)| ((after, bits | 1 << made), 1));
        next.chain([((model.start(false), *bits), 1000)]).collect::<Vec<_>>()
    };
    let (_, cost) = dijkstra(&(model.start(false), 0), onward, |(_, bits)| bits & all == all).unwrap();
    (1 + cost / 1000, cost % 1000)
}

#[test]
fn without_guards_a_plan_is_exactly_the_shortest() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let model = random_model(&mut rng, 5, 5, false);
        let cover = planned(&model, "transitions", None);
        assert!(cover.is_shortest && cover.missed().next().is_none());
        assert_eq!((cover.cases.len(), cover.moves()), optimum(&model, &(0..model.moves.len()).collect()));
    }
}

#[test]
fn with_guards_a_plan_covers_all_that_can_be_and_is_called_shortest_only_if_it_is() {
    let (mut rng, mut moves, mut least, mut proved) = (fastrand::Rng::with_seed(2), 0, 0, 0);
    for _ in 0..40 {
        let model = random_model(&mut rng, 4, 5, true);
        let (cover, possible) =
            (planned(&model, "transitions", None), state_space::StateSpace::of(&model, false, 1000).links);
        let possible: BTreeSet<usize> = possible.iter().map(|link| link.made).collect();
        assert_eq!(BTreeSet::from_iter(cover.cases.concat()), possible);
        assert_eq!(why_missed(&model, &cover).len(), model.moves.len() - possible.len());
        let best = optimum(&model, &possible);
        assert!(!cover.is_shortest || (cover.cases.len(), cover.moves()) == best);
        (moves, least, proved) = (moves + cover.moves(), least + best.1, proved + usize::from(cover.is_shortest));
    }
    assert!(moves * 100 <= least * 102 && proved > 10, "{moves} moves for {least}, {proved} proved");
}

#[test]
fn every_pair_is_walked_and_long_cases_are_split() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let model = random_model(&mut rng, 6, 10, false);
        let cover = planned(&model, "pairs", Some(12));
        let walked: BTreeSet<&[usize]> = cover.cases.iter().flat_map(|case| case.windows(2)).collect();
        let all = &model.transitions;
        assert_eq!(
            walked.len(),
            all.iter().map(|first| all.iter().filter(|second| first.to == second.from).count()).sum::<usize>()
        );
        assert!(cover.cases.iter().all(|case| case.len() <= 12));
    }
}

const RING: &str = r#"{"models": [{"startElementId": "a", "actions": ["n = 0"],
    "vertices": [{"id": "a"}, {"id": "b"}, {"id": "c", "requirements": ["R1"]}],
    "edges": [{"id": "ab", "sourceVertexId": "a", "targetVertexId": "b", "actions": ["n++"]},
              {"id": "bc", "sourceVertexId": "b", "targetVertexId": "c"},
              {"id": "ca", "sourceVertexId": "c", "targetVertexId": "a"},
              {"id": "far", "sourceVertexId": "c", "targetVertexId": "c", "guard": "n == 3", "requirements": ["R2"]}]}]}"#;

#[test]
fn goals_are_joined_by_and_or_and_then() {
    let model = read("ring.json", RING);
    let ids = |goal| {
        planned(&model, goal, None).cases.concat().iter().map(|&made| model.move_id(made)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(ids("states"), "ab bc");
    assert_eq!(ids("transition bc and transition ab"), "ab bc");
    assert_eq!(ids("transition bc then action ab"), "ab bc ca ab");
    assert_eq!(ids("transition ab then transition ab"), "ab bc ca ab");
    assert_eq!(ids("transition far or (state c and state b)"), "ab bc");
    assert_eq!(ids("transition .*c.*"), "ab bc");
    assert_eq!(ids("requirements"), "ab bc ca ab bc ca ab bc far");
    for wrong in ["", "edges", "state z", "(states", "states states b", "switches"] {
        assert!(Goal::parse(wrong, &model).is_err(), "{wrong}");
    }
}

#[test]
fn an_endless_counter_ends_in_not_found_rather_than_impossible() {
    let model = read("ring.json", &RING.replace("n == 3", "n < 0"));
    let missed = why_missed(&model, &planned(&model, "transitions", None));
    assert!(missed[0].message.contains("as far as the search went"), "{missed:?}");
}

#[test]
fn a_model_is_the_same_after_export_and_import() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..10 {
        let model = random_model(&mut rng, 5, 8, true);
        let again = read("again.json", &export::graphwalker(&model).unwrap());
        let links = |model: &Model| {
            state_space::StateSpace::of(model, false, 1000)
                .links
                .iter()
                .map(|link| (link.from, model.move_id(link.made), link.to))
                .collect::<Vec<_>>()
        };
        assert_eq!(links(&again), links(&model));
    }
}

/// For each export, the IDs of the edges that JavaScript finds open, from each situation in turn.
fn walked_in_javascript(models: &[Model]) -> Vec<Vec<String>> {
    let (folder, mut node) = (tempfile::tempdir().unwrap(), std::process::Command::new("node"));
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/graphwalker.mjs"));
    for (index, model) in models.iter().enumerate() {
        let path = folder.path().join(index.to_string());
        std::fs::write(&path, export::graphwalker(model).unwrap()).unwrap();
        node.arg(path);
    }
    let ran = node.output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn random_expression(rng: &mut fastrand::Rng, depth: u32) -> String {
    let mut pick = |words: &'static str| rng.choice(words.split('|').collect::<Vec<_>>()).unwrap();
    let (plain, form, sign) =
        (pick("new|Math|a b|a_b|on|0|3|-2|yes"), pick("not|/|%|sign|sign"), pick("and|or|=|<>|<|>=|+|-|*"));
    match form {
        _ if depth == 0 => plain.into(),
        "not" => format!("(not {})", random_expression(rng, depth - 1)),
        "sign" => format!("({} {sign} {})", random_expression(rng, depth - 1), random_expression(rng, depth - 1)),
        _ => format!("({} {form} 2)", random_expression(rng, depth - 1)),
    }
}

/// Its variables have awkward names, and may run out of a narrow range.
fn model_with_arithmetic(rng: &mut fastrand::Rng, range: &str) -> Model {
    let variables = [("new", "1", range), ("Math", "0", range), ("a b", "-1", range), ("a_b", "yes", range)];
    let variables = variables.into_iter().chain([("on", "no", "yes,no"), ("size", "1.0", "1.0,big")]);
    let variables = variables.map(|(name, start, values)| {
        TableRow::new(
            TableKind::Variables,
            [("Variable", name.into()), ("Start", start.into()), ("Values", values.into())],
        )
    });
    let transitions = (0..7).map(|index| {
        let when = ["".into(), "size = 1".into(), random_expression(rng, 0), random_expression(rng, 2)];
        let set = [
            format!("new = {} % 4", random_expression(rng, 2)),
            "a_b = new or 2".into(),
            "on = not on".into(),
            "Math = 2".into(),
        ];
        let (from, to) = (rng.usize(..=index.min(2)).to_string(), rng.usize(..4).to_string());
        let (when, set) = (when[rng.usize(..4)].clone(), set[rng.usize(..4)].clone());
        TableRow::new(TableKind::Transitions, [("From", from), ("To", to), ("When", when), ("Then set", set)])
    });
    Tables::of_rows(Path::new("m.json"), variables.chain(transitions).collect()).model(None).unwrap()
}

#[test]
fn a_javascript_engine_walks_an_export_as_we_walk_the_model_and_never_gets_stuck() {
    let mut rng = fastrand::Rng::with_seed(6);
    let models: Vec<Model> =
        ["-3..3", "-1..1"].repeat(60).iter().map(|it| model_with_arithmetic(&mut rng, it)).collect();
    let (mut with_resets, mut written_out) = (0, 0);
    for (model, mut edges) in models.iter().zip(walked_in_javascript(&models)) {
        with_resets += usize::from(edges.extract_if(.., |id| id.starts_with("reset-")).count() > 0);
        let links = state_space::StateSpace::of(model, false, 1000).links;
        let is_written_out = edges.first().is_some_and(|id| id == "e0");
        let id = |index: usize| if is_written_out { format!("e{index}") } else { model.move_id(links[index].made) };
        assert_eq!(edges, (0..links.len()).map(id).collect::<Vec<_>>(), "{}", export::graphwalker(model).unwrap());
        written_out += usize::from(is_written_out);
    }
    assert!(with_resets > 20 && (1..=60).contains(&written_out), "{with_resets} {written_out}");
}

#[test]
fn only_a_trap_gets_a_reset_and_not_the_way_to_it() {
    let edge = |ends: &str| json!({ "id": ends, "sourceVertexId": ends[..1], "targetVertexId": ends[1..] });
    let vertices = ["a", "b", "c", "d", "e"].map(|id| json!({ "id": id }));
    let graph = json!({ "vertices": vertices, "edges": (["ab", "bc", "cd", "dc", "be"].map(edge)) });
    let edges = walked_in_javascript(&[read("m.json", &json!({ "models": [graph] }).to_string())]).concat();
    assert_eq!(edges.iter().filter(|id| id.starts_with("reset")).collect::<Vec<_>>(), ["reset-v2", "reset-v4"]);
}

#[test]
fn a_start_edge_is_taken_first_whatever_its_source_and_comments_are_skipped() {
    let first_moves = |start: &str, text: &str| {
        let model =
            read("m.json", &text.replace(r#""startElementId": "a""#, &format!(r#""startElementId": "{start}""#)));
        let cover = planned(&model, "transitions", None);
        assert!(cover.is_shortest && cover.missed().next().is_none());
        cover.cases.concat().iter().map(|&made| model.move_id(made)).collect::<Vec<_>>().join(" ")
    };
    let ring = RING.replace(r#""guard": "n == 3", "#, r#""name": "http://x/*", /* "a" */"#);
    let ring = format!("/* A licence.\n */ {ring} // The end.");
    assert_eq!(first_moves("ca", &ring), "ca ab bc far");
    assert_eq!(first_moves("far", &ring), "far ca ab bc");
    assert_eq!(
        first_moves("ab", &ring.replace(r#""sourceVertexId": "a""#, r#""sourceVertexId": "gone""#)),
        "ab bc far ca"
    );
    let guarded = read("m.json", &RING.replace(r#""startElementId": "a""#, r#""startElementId": "far""#));
    assert_eq!(
        guarded.successors(&guarded.start(false)).map(|(made, _)| guarded.move_id(made)).collect::<Vec<_>>(),
        ["far"]
    );
}

#[test]
fn the_labels_of_a_yed_drawing_are_read() {
    let node = |id, label| {
        format!(
            "<node id='{id}'><data><y:ShapeNode><y:NodeLabel>{label}<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>"
        )
    };
    let edge =
        |from, to, label| format!("<edge source='{from}' target='{to}'><y:EdgeLabel>{label}</y:EdgeLabel></edge>");
    let group = format!(
        "<node id='g'><y:NodeLabel>Group</y:NodeLabel><graph>{}</graph></node>",
        node("g::b", "v.B // note\nREQTAG:R1, R2")
    );
    let shapes = [
        node("s", "START"),
        node("a", "v_A\nINIT: n=1; on=true;"),
        group,
        node("x", "v_X BLOCKED"),
        edge("s", "a", "e_Go"),
        edge("a", "g::b", "e_Up [n &lt; 3 &amp;&amp; on]\n/ n++; on = !on;\nweight=0.3"),
        edge("a", "x", "e_Hidden"),
    ];
    let text = format!("<graphml><graph>{}</graph></graphml>", shapes.concat());
    let model = read("drawn.graphml", &text);
    let walk = &planned(&model, "transitions", None).cases[0];
    assert_eq!(walk.iter().map(|&made| model.move_title(made)).collect::<Vec<_>>(), ["Start > e_Go", "v_A > e_Up"]);
    assert_eq!(model.after(&model.start(false), walk).unwrap().values, [2, 0]);
    assert_eq!(
        (&model.states[1].name[..], &model.states[1].requirements[..]),
        ("v.B", &["R1", "R2"].map(String::from)[..])
    );
    for length in (0..text.len()).step_by(7) {
        _ = Tables::of_text(Path::new("cut.graphml"), &text[..length]).and_then(|tables| tables.model(None));
    }
}

#[test]
fn weights_decide_how_often_a_move_is_drawn() {
    let edges = r#"{"id": "a", "weight": 0.8, "sourceVertexId": "v", "targetVertexId": "v"}, {"id": "b", "sourceVertexId": "v", "targetVertexId": "v"}"#;
    let model = read("coin.json", &format!(r#"{{"models": [{{"vertices": [{{"id": "v"}}], "edges": [{edges}]}}]}}"#));
    let goal = Goal::every(&["transitions"], &model);
    let mut chooser = MoveChooser::new(&model, &goal, Strategy::Weights, true, 1);
    let heads = (0..2000).filter(|_| chooser.next(&model.start(false), false) == Some(0)).count();
    assert!((1500..1700).contains(&heads), "{heads}");
}

#[test]
fn a_long_walk_shrinks_to_the_two_moves_that_matter_and_the_way_between_them() {
    let (mut rng, mut shrunk) = (fastrand::Rng::with_seed(5), 0);
    for seed in 0..30 {
        let model = random_model(&mut rng, 12, 50, true);
        let goal = Goal::every(&["transitions"], &model);
        let (mut chooser, mut now) =
            (MoveChooser::new(&model, &goal, Strategy::Weights, true, seed), model.start(false));
        let moves =
            std::iter::from_fn(|| chooser.next(&now, false).inspect(|&made| now = model.step(&now, made).unwrap()));
        let walk: Vec<DataMove> = moves.take(300).map(|made| DataMove { made, row: 0 }).collect();
        let (cause, effect) = (walk[walk.len() / 2], walk[walk.len() - 1]);
        let fails_after = |walk: &[DataMove]| {
            let caused = walk.iter().position(|data_move| *data_move == cause)? + 1;
            Some(caused + walk[caused..].iter().position(|data_move| *data_move == effect)? + 1)
        };
        let Some(length) = fails_after(&walk).filter(|&length| length > 30) else { continue };
        let short = shrink(&model, &walk[..length], |tried| {
            assert_eq!(model.follow(tried.iter().map(|data_move| data_move.made)).count(), tried.len());
            fails_after(tried).map_or(Trial::Otherwise, Trial::Fails)
        });
        assert!(
            short.as_ref().is_some_and(|short| fails_after(short) == Some(short.len()) && short.len() <= 14),
            "{short:?}"
        );
        assert!(shrink(&model, &walk[..length], |_| Trial::Otherwise).is_none());
        shrunk += 1;
    }
    assert!(shrunk >= 10, "{shrunk}");
}
