//! Times `history`, and `report`, which writes the result workbook, the web page and JUnit as a run does at its end.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::Value;

use crate::inputs::failed_run;
use crate::meter::cost;
use crate::support::{Project, json_lines};
use crate::table::Table;

pub fn rows(table: &Table) {
    for (name, runs, arguments) in [
        ("`report`", &["a"][..], "report a"),
        ("`report --single-file`", &["a"], "report a --single-file all.html"),
        ("`report --compare`", &["a", "b"], "report a --compare b"),
        ("`report`, merging two such runs", &["a", "b"], "report a b --out merged"),
    ] {
        table.tenfold(name, 1000, "test", |example, tests| {
            runs.iter().for_each(|folder| long_run(&example.0, folder, tests));
            cost(&example.0, arguments, 1)
        });
    }
    table.tenfold("`history`, 1,000 tests a run", 37, "run", |example, runs| {
        nightly_runs(&example.0, runs);
        cost(&example.0, "history", 0)
    });
}

/// A run for each night, with a new version each week. Their journals differ only in the first line.
fn nightly_runs(project: &Project, runs: usize) {
    long_run(project, "night", 1000);
    let journal = project.read("night/journal.jsonl");
    let (first, rest) = journal.split_once('\n').unwrap();
    let mut start: Value = serde_json::from_str(first).unwrap();
    for night in 0..runs {
        start["started"] = (chrono::Local::now() + chrono::Days::new(night as u64)).to_rfc3339().into();
        start["variables"]["firmware"] = format!("1.{}", night / 7).into();
        project.write(&format!("reports/{night}/journal.jsonl"), format!("{start}\n{rest}"));
    }
}

/// A run's folder in which the tests of a real run come again and again, under new names and with the same pictures.
fn long_run(project: &Project, folder: &str, tests: usize) {
    let run = failed_run();
    for picture in std::fs::read_dir(run.path("out/pictures")).unwrap().flatten() {
        let name = format!("{folder}/pictures/{}", picture.file_name().display());
        project.write(&name, std::fs::read(picture.path()).unwrap());
    }
    let (of_tests, mut others): (Vec<Value>, Vec<Value>) =
        json_lines(&run.read("out/journal.jsonl")).into_iter().partition(|event| event["test"].is_u64());
    let (end, real) = (others.pop().unwrap(), run.events("out", "test-selected").len());
    others[0]["rig"] = folder.into();
    let copies = (0..tests / real).flat_map(|round| {
        of_tests.iter().cloned().map(move |mut event| {
            event["test"] = (event["test"].as_u64().unwrap() + (round * real) as u64).into();
            if event["event"] == "test-selected" {
                event["name"] = format!("t{}", event["test"]).into();
            }
            event
        })
    });
    let mut journal = BufWriter::new(File::create(project.path(&format!("{folder}/journal.jsonl"))).unwrap());
    for mut event in others.into_iter().chain(copies).chain([end]) {
        // As in a real journal, the kind of event leads its line.
        let kind = event.as_object_mut().unwrap().remove("event").unwrap();
        writeln!(journal, "{{\"event\":{kind},{}", &event.to_string()[1..]).unwrap();
    }
}
