use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::run::Written;
use super::{accept, apply};
use crate::base::{CellRef, Project, SheetRef};
use crate::journal::{self, Capture, CapturedBlock, Event, Journal, TableCopy};
use crate::sheet::{Edit, Locale, Workbook};

const TABLE: [[&str; 4]; 5] = [
    ["IDX", "Name", "one", "two"],
    ["x", "Till", "GEN", "CHK"],
    ["", "Sum", "", "41"],
    ["", "Note", "", "Save"],
    ["", "Twice", "", "=2*2"],
];

/// A project with one table, and the journal of a run on it.
struct Bench {
    root: tempfile::TempDir,
    events: Vec<Event>,
}

fn open(path: &Path) -> Workbook {
    Workbook::open(path, &Locale::named("en-US").unwrap()).unwrap()
}

fn edit(path: &Path, edits: &[(u32, u16, &str)]) {
    let book = open(path);
    let edit =
        |&(row, column, text): &(u32, u16, &str)| Edit { cell: book.sheets()[0].place(row, column), text: text.into() };
    std::fs::write(path, book.patched(&edits.iter().map(edit).collect::<Vec<_>>()).unwrap()).unwrap();
}

fn rows(path: &Path, columns: std::ops::Range<u16>) -> Vec<String> {
    let book = open(path);
    let sheet = &book.sheets()[0];
    let texts = |row| columns.clone().map(|column| sheet.text(row, column).unwrap()).collect::<Vec<_>>().join("|");
    sheet.rows().skip(1).map(|row| texts(row.index())).collect()
}

impl Bench {
    /// Test `one` has captured `007` and `=1+1`, and test `two` has captured `42` and `Store`.
    fn new() -> Bench {
        let mut bench = Bench { root: tempfile::tempdir().unwrap(), events: Vec::new() };
        std::fs::write(bench.path(Project::FILE), "").unwrap();
        std::fs::create_dir(bench.path("run")).unwrap();
        bench.save_table(0);
        let info = serde_json::json!({
            "format": 1, "version": "", "started": "2026-01-01T00:00:00Z", "project": bench.path(""), "target": "",
            "regenerate": true, "rig": "", "engine": "", "locale": "en-US", "variables": {},
        });
        let cells =
            (0..).zip(TABLE).flat_map(|(row, texts)| (0..).zip(texts).map(move |(at, text)| (row, at, text.into())));
        let table = TableCopy {
            sheet: bench.sheet(),
            corner: (0, 1),
            sideways: false,
            marked: vec![1],
            cells: cells.collect(),
        };
        let read = journal::WorkbookInfo { path: bench.book(), fingerprint: open(&bench.book()).fingerprint().into() };
        bench.events =
            vec![Event::RunStarted(serde_json::from_value(info).unwrap()), Event::Workbook(read), Event::Table(table)];
        bench.capture(2, &[(2, "007"), (3, "=1+1"), (1, "CHK")]);
        bench.capture(3, &[(3, "Store"), (2, "42")]);
        bench
    }

    /// So many rows down and columns to the right.
    fn save_table(&self, shift: u16) {
        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet().set_name("S").unwrap();
        for (row, texts) in (shift.into()..).zip(TABLE) {
            sheet.write_row(row, shift, texts).unwrap();
        }
        sheet
            .write_formula(4 + u32::from(shift), 3 + shift, rust_xlsxwriter::Formula::new("=2*2").set_result("4"))
            .unwrap();
        book.save(self.book()).unwrap();
    }

    fn capture(&mut self, column: u16, captured: &[(usize, &str)]) {
        let cell = |row: usize| CellRef { sheet: self.sheet(), row: row as u32, column };
        let capture = |&(row, new): &(usize, &str)| Capture {
            cell: cell(row),
            object: if row == 1 { "" } else { TABLE[row][1] }.into(),
            old: TABLE[row][usize::from(column)].into(),
            new: new.into(),
            picture: None,
            files: Vec::new(),
        };
        let cells = captured.iter().map(capture).collect();
        self.events.push(Event::Captured(CapturedBlock {
            test: 0,
            block: "Till".into(),
            header: cell(1),
            cells,
            withheld: None,
            reviewable: false,
        }));
    }

    fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.root.path()).unwrap().join(name)
    }

    fn book(&self) -> PathBuf {
        self.path("book.xlsx")
    }

    fn sheet(&self) -> Arc<SheetRef> {
        Arc::new(SheetRef { book: self.book(), name: "S".into() })
    }

    fn apply(&self, review: bool) -> Written {
        let mut journal = Journal::create(&self.path("run")).unwrap();
        self.events.iter().for_each(|event| journal.write(event).unwrap());
        apply(&self.events, &self.path("run"), review)
    }

    fn accept(&self) -> Written {
        accept(&self.path("run")).unwrap()
    }

    fn values(&self) -> Vec<String> {
        rows(&self.book(), 2..4)[..3].to_vec()
    }
}

const BEFORE: [&str; 3] = ["GEN|CHK", "|41", "|Save"];
const AFTER: [&str; 3] = ["CHK|CHK", "007|42", "=1+1|Store"];
const ONLY_ONE: [&str; 3] = ["CHK|CHK", "007|41", "=1+1|Save"];

#[test]
fn captures_are_written_listed_with_changed_digits_first_and_the_old_file_is_kept() {
    let bench = Bench::new();
    let old = std::fs::read(bench.book()).unwrap();
    let written = bench.apply(false);
    assert!(written.held.is_empty() && written.failed.is_empty(), "{written:?}");
    assert_eq!(bench.values(), AFTER);
    assert_eq!(std::fs::read(bench.path("run/old/book.xlsx")).unwrap(), old);
    let listed = ["S!D3|41|42", "S!D4|Save|Store", "S!C3||007", "S!C4||=1+1", "S!C2|GEN|CHK"];
    assert_eq!(rows(&bench.path("run/changes.xlsx"), 0..3), listed);
    assert!(bench.accept().lines[0].ends_with("holds the accepted values already."));
}

#[test]
fn a_block_with_a_cell_that_cannot_be_written_is_left_whole() {
    let mut bench = Bench::new();
    bench.capture(3, &[(4, "5")]);
    let written = bench.apply(false);
    assert!(written.failed[0].message.starts_with("the block \"Till\" is not written: the cell holds a formula"));
    assert_eq!(bench.values(), ONLY_ONE);
}

#[test]
fn a_withheld_block_is_neither_written_nor_offered() {
    let mut bench = Bench::new();
    bench.capture(3, &[(2, "43")]);
    assert!(bench.apply(false).held[0].message.contains("was read as \"42\" and as \"43\""));
    bench.accept();
    assert_eq!(bench.values(), ONLY_ONE);
}

#[test]
fn an_open_workbook_is_left_alone_until_it_is_closed() {
    for lock in ["~$book.xlsx", ".~lock.book.xlsx#"] {
        let bench = Bench::new();
        std::fs::write(bench.path(lock), "").unwrap();
        assert!(bench.apply(false).held[0].message.contains("is open in"));
        assert_eq!(bench.accept().failed.len(), 1);
        assert_eq!(bench.values(), BEFORE);
        std::fs::remove_file(bench.path(lock)).unwrap();
        bench.accept();
        assert_eq!(bench.values(), AFTER);
    }
}

#[test]
fn a_read_only_workbook_is_left_alone() {
    let bench = Bench::new();
    let mut permissions = bench.book().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(bench.book(), permissions).unwrap();
    assert!(bench.apply(false).held[0].message.contains("read-only"));
    assert_eq!(bench.values(), BEFORE);
}

#[test]
fn a_cell_that_was_edited_during_the_run_keeps_the_edit() {
    let bench = Bench::new();
    edit(&bench.book(), &[(3, 3, "Keep")]);
    assert!(bench.apply(false).held[0].message.contains("edited during the run"));
    assert!(bench.accept().failed[0].message.contains("held \"Save\", and now holds \"Keep\""));
    assert_eq!(bench.values(), ["CHK|CHK", "007|41", "=1+1|Keep"]);
}

#[test]
fn accepted_changes_follow_their_table_when_it_moves_but_never_land_in_another_row() {
    let bench = Bench::new();
    bench.apply(true);
    edit(&bench.book(), &[(2, 1, "Tip")]);
    assert_eq!(bench.accept().failed.len(), 2);
    assert_eq!(bench.values(), BEFORE);
    bench.save_table(2);
    bench.accept();
    assert_eq!(rows(&bench.book(), 4..6)[..3], AFTER);
}

#[test]
fn a_rejected_row_holds_back_its_block_and_a_corrected_one_is_written_as_corrected() {
    let bench = Bench::new();
    bench.apply(true);
    assert_eq!(bench.values(), BEFORE);
    let list = bench.path("run/changes.xlsx");
    edit(&list, &[(1, 4, "maybe")]);
    assert!(accept(&bench.path("run")).unwrap_err().0[0].message.contains("neither yes nor no"));
    edit(&list, &[(1, 4, "N")]);
    assert!(bench.accept().held[0].message.contains("not accepted"));
    assert_eq!(bench.values(), ONLY_ONE);
    edit(&list, &[(1, 4, "Y"), (1, 2, "40")]);
    bench.accept();
    assert_eq!(bench.values(), ["CHK|CHK", "007|40", "=1+1|Store"]);
    assert_eq!(rows(&bench.path("run/old/book.xlsx"), 2..4)[..3], BEFORE);
    assert_eq!(rows(&bench.path("run/old-2/book.xlsx"), 2..4)[..3], ONLY_ONE);
}

#[test]
fn the_list_in_a_copy_of_the_project_writes_to_that_copy() {
    let (bench, copy) = (Bench::new(), Bench::new());
    bench.apply(true);
    for file in ["run/journal.jsonl", "run/changes.xlsx"] {
        std::fs::copy(bench.path(file), copy.path(file)).unwrap();
    }
    copy.accept();
    assert_eq!((bench.values(), copy.values()), (BEFORE.map(String::from).into(), AFTER.map(String::from).into()));
}

#[test]
fn the_captures_of_a_killed_run_are_listed_before_they_can_be_accepted() {
    let bench = Bench::new();
    bench.apply(true);
    std::fs::remove_file(bench.path("run/changes.xlsx")).unwrap();
    assert!(accept(&bench.path("run")).unwrap_err().0[0].message.contains("now they are"));
    bench.accept();
    assert_eq!(bench.values(), AFTER);
}
