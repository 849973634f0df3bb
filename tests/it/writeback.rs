//! `new` and `accept`. The journals are written here, so that no rig is needed.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use tapsheet::base::{CellRef, SheetRef};
use tapsheet::journal::{Capture, CapturedBlock, Event, Journal};
use tapsheet::sheet::{Locale, Workbook};

use crate::support::{Project, json_lines};

fn thermostat() -> Project {
    let project = Project::new("rig = \"rig.toml\"");
    project.write("rig.toml", "[device.A]\nmap = \"panel\"\nconnect = \"screen.png\"\n");
    project.write(
        "gui-maps/other.toml",
        "size = [480, 800]\n[screen.Clock.objects]\nTime = { type = \"label\", box = [0, 0, 90, 40] }",
    );
    project.write(
        "gui-maps/panel.toml",
        r#"size = [480, 800]
        [screen.Setup.objects]
        Room = { type = "edit", box = [0, 0, 400, 40] }
        Save = { type = "button", box = [0, 50, 400, 40] }
        [screen.Status.objects]
        "=Target" = { type = "label", box = [0, 0, 400, 40] }"#,
    );
    project
}

#[test]
fn a_new_table_lacks_only_its_values_and_runs_what_is_typed_into_it() {
    let project = thermostat();
    project.tapsheet("new workbooks/night --screens setup:first,Status").exits(0);
    let path = "workbooks/night.xlsx";
    let unfilled = project.tapsheet("check workbooks/night.xlsx").exits(2).says("no value to check");
    assert_eq!(unfilled.stderr.matches("error:").count(), 1);
    assert_eq!(project.cell(path, "Tests!D4"), "Setup:first\nStatus");
    assert!(project.cell(path, "Tests!C7").starts_with("button: "));

    let book = Workbook::open(&project.path(path), &Locale::named("en-US").unwrap()).unwrap();
    let typed = [(5, "7"), (8, "21")]
        .map(|(row, text)| tapsheet::sheet::Edit { cell: book.sheets()[0].place(row, 3), text: text.into() });
    project.write(path, book.patched(&typed).unwrap());
    let steps = json_lines(&project.tapsheet("steps workbooks/night.xlsx --json").exits(0).stdout);
    let steps: Vec<_> = steps.iter().map(|step| json!([step["mode"], step["object"], step["value"]])).collect();
    assert_eq!(steps, [json!(["SET", "Room", "7"]), json!(["CHK", "=Target", "21"])]);
    let book = Workbook::open(&project.path(path), &Locale::named("en-US").unwrap()).unwrap();
    assert_eq!(book.sheets()[0].cell(5, 3).unwrap().stored(), tapsheet::sheet::Stored::Text);
}

#[test]
fn new_replaces_no_file_and_names_what_it_does_not_know() {
    let project = thermostat();
    project.write("mine.xlsx", "precious");
    project.tapsheet("new mine.xlsx").exits(2).says("exists already");
    assert_eq!(project.read("mine.xlsx"), "precious");
    project
        .tapsheet("new a.xlsx --screens Statsu,Setup,setup")
        .exits(2)
        .says("did you mean \"Status\"")
        .says("two blocks");
    project.tapsheet("new a.ods").exits(2).says("must end in .xlsx");
    assert!(!project.path("a.xlsx").exists());
    project.tapsheet("new a.xlsx --map other").exits(0);
    assert_eq!(project.cell("a.xlsx", "Tests!B6"), "Time");
}

/// A workbook of some size, and in `run` a listed capture for it.
fn reviewed() -> Project {
    let project = Project::new("");
    let filler: String = (0..3000).map(|row| format!("{row}|{}|{}\n", row * 7919, row * 104_729)).collect();
    project.book("book.xlsx", &[("S", "IDX|Name|one\nx|Till|CHK\n|Sum|41"), ("Filler", &filler)]);
    let root = dunce::canonicalize(project.path("")).unwrap();
    let sheet = Arc::new(SheetRef { book: root.join("book.xlsx"), name: "S".into() });
    let fingerprint = Workbook::open(&sheet.book, &Locale::named("en-US").unwrap()).unwrap().fingerprint().to_string();
    let cell = |row| CellRef { sheet: sheet.clone(), row, column: 2 };
    let cells = vec![Capture {
        cell: cell(2),
        object: "Sum".into(),
        old: "41".into(),
        new: "42".into(),
        picture: None,
        files: Vec::new(),
    }];
    let started = json!({
        "event": "run-started", "format": 1, "version": "", "started": "2026-01-01T00:00:00Z", "project": root,
        "target": "", "regenerate": true, "rig": "", "engine": "", "locale": "en-US", "variables": {},
    });
    let events = [
        serde_json::from_value(started).unwrap(),
        Event::Workbook(tapsheet::journal::WorkbookInfo { path: sheet.book.clone(), fingerprint }),
        Event::Captured(CapturedBlock {
            test: 0,
            block: "Till".into(),
            header: cell(1),
            cells,
            withheld: None,
            reviewable: false,
        }),
    ];
    std::fs::create_dir(project.path("run")).unwrap();
    let mut journal = Journal::create(&project.path("run")).unwrap();
    events.iter().for_each(|event| journal.write(event).unwrap());
    assert!(tapsheet::writeback::apply(&events, &project.path("run"), true).failed.is_empty());
    project
}

#[test]
fn accept_says_what_it_wrote_and_what_keeps_it_from_writing() {
    let project = reviewed();
    project.tapsheet("accept nowhere").exits(2).says("name the folder of a run");
    for (lock, cause) in
        [("run/~$changes.xlsx", "may not have saved your answers"), ("~$book.xlsx", "is open in Excel")]
    {
        project.write(lock, "");
        project.tapsheet("accept run").exits(2).says(cause);
        std::fs::remove_file(project.path(lock)).unwrap();
    }
    assert_eq!(project.cell("book.xlsx", "S!C3"), "41");
    project.tapsheet("accept run/changes.xlsx").exits(0).says("Wrote 1 cell to book.xlsx");
    assert_eq!(project.cell("book.xlsx", "S!C3"), "42");
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_workbook_or_the_new_one() {
    let project = reviewed();
    let read = |path| std::fs::read(project.path(path)).unwrap();
    let (old, start) = (read("book.xlsx"), Instant::now());
    project.tapsheet("accept run").exits(0);
    let (new, whole_time) = (read("book.xlsx"), start.elapsed());
    assert_ne!(old, new);
    let files = || std::fs::read_dir(project.path("")).unwrap().count();
    for round in 0..40 {
        project.write("book.xlsx", &old);
        _ = std::fs::remove_dir_all(project.path("run/old"));
        let files_before = files();
        let mut child = project.command("accept run").stdout(Stdio::null()).spawn().unwrap();
        // Half the kills are spread over the command's time. The others strike as soon as it begins to write.
        if round % 2 == 0 {
            std::thread::sleep(whole_time * round / 36);
        } else {
            let is_untouched = || files() == files_before && read("book.xlsx") == old;
            while is_untouched() && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let left = read("book.xlsx");
        assert!(left == old || (left == new && read("run/old/book.xlsx") == old), "round {round}");
    }
    // Whatever the kills left lying about is not in the way.
    project.write("book.xlsx", &old);
    project.tapsheet("accept run").exits(0);
    assert_eq!(read("book.xlsx"), new);
}
