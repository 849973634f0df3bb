//! Finds a model's tables in a workbook by their titles. They may stand on any sheet, below or beside each other.

use super::tables::{TableKind, TableRow};
use crate::base::{Problem, Problems, did_you_mean, name_key};
use crate::model::Field;
use crate::sheet::{Cell, Row, Sheet, Workbook};

const ALIASES: [(&str, &str); 9] = [
    ("guard", "When"),
    ("set", "Then set"),
    ("requirement", "Req"),
    ("requirements", "Req"),
    ("start value", "Start"),
    ("allowed values", "Values"),
    ("description", ""),
    ("comment", ""),
    ("notes", ""),
];

struct Header {
    kind: TableKind,
    /// Columns of notes have the empty title.
    columns: Vec<(u16, &'static str)>,
}

impl Header {
    fn span(&self) -> std::ops::RangeInclusive<u16> {
        self.columns[0].0..=self.columns[self.columns.len() - 1].0
    }
}

pub fn records(book: &Workbook) -> Result<Vec<TableRow>, Problems> {
    let (mut records, mut problems) = (Vec::new(), Problems::default());
    // A row table may well have objects called From and To.
    let is_data = |sheet: &Sheet| {
        name_key(sheet.name()) == "texts" || sheet.rows().flat_map(|row| row.cells()).any(|cell| key(&cell) == "idx")
    };
    for sheet in book.sheets().iter().filter(|sheet| !is_data(sheet)) {
        let Some(first) = sheet.rows().find(|row| !headers(*row, &mut Problems::default()).is_empty()) else {
            continue;
        };
        // One From cell may be merged down over all the rows that leave its state.
        let Some(sheet) = problems.note(sheet.with_merges_spread(first.index() + 1, 0)) else { continue };
        read_sheet(&sheet, &mut records, &mut problems);
    }
    problems.or(records)
}

fn read_sheet(sheet: &Sheet, records: &mut Vec<TableRow>, problems: &mut Problems) {
    let mut open: Vec<Header> = Vec::new();
    for row in sheet.rows() {
        let new = headers(row, problems);
        let overlap = |a: &Header, b: &Header| a.span().start() <= b.span().end() && b.span().start() <= a.span().end();
        open.retain(|old| !new.iter().any(|new| overlap(old, new)));
        for header in &open {
            let mut field = |column| {
                let text = problems.note(sheet.text(row.index(), column)).unwrap_or_default();
                let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
                Field { text: text.replace('\r', ""), cell: Some(sheet.place(row.index(), column)) }
            };
            let titled = header.columns.iter().filter(|(_, title)| !title.is_empty());
            let fields: Vec<_> = titled.map(|&(column, title)| (title, field(column))).collect();
            let mut filled = fields.iter().filter(|(_, field)| !field.text.is_empty());
            if filled.next().is_some_and(|(_, first)| !first.text.starts_with("# ")) {
                records.push(TableRow { kind: header.kind, fields });
            }
        }
        open.extend(new);
    }
}

fn key(cell: &Cell) -> String {
    cell.label().filter(|text| text.len() < 100).map(name_key).unwrap_or_default()
}

/// Finds the tables that begin in this row. An empty column separates two tables.
fn headers(row: Row, problems: &mut Problems) -> Vec<Header> {
    let cells: Vec<(Cell, String)> =
        row.cells().map(|cell| (cell, key(&cell))).filter(|(_, key)| !key.is_empty()).collect();
    let mut tables: Vec<Vec<(Cell, String)>> = Vec::new();
    for run in cells.chunk_by(|(left, _), (right, _)| left.column() + 1 == right.column()) {
        match tables.last_mut() {
            Some(last) if kind_of(run).is_none() && belongs(last, run) => last.extend_from_slice(run),
            _ => tables.push(run.to_vec()),
        }
    }
    tables.iter().filter_map(|titles| Some(header(kind_of(titles)?, titles, problems))).collect()
}

/// Whether titles beyond an empty column are still those of the table before it.
fn belongs(before: &[(Cell, String)], run: &[(Cell, String)]) -> bool {
    let known = |titles: &[(Cell, String)], kind| titles.iter().any(|(_, key)| title_of(kind, key).is_some());
    TableKind::ALL.into_iter().any(|kind| known(before, kind) && known(run, kind))
}

fn title_of(kind: TableKind, key: &str) -> Option<&'static str> {
    let alias =
        ALIASES.iter().find(|(alias, title)| *alias == key && (title.is_empty() || kind.titles().contains(title)));
    kind.titles().iter().copied().find(|title| title.eq_ignore_ascii_case(key)).or(alias.map(|(_, title)| *title))
}

fn kind_of(titles: &[(Cell, String)]) -> Option<TableKind> {
    TableKind::ALL.into_iter().find(|&kind| {
        let known: Vec<&str> = titles.iter().filter_map(|(_, key)| title_of(kind, key)).collect();
        // Most of the row must be titles: a transition may well lead from App to Device.
        known.contains(&kind.titles()[0]) && known.len() >= 2 && 2 * known.len() >= titles.len()
    })
}

fn header(kind: TableKind, titles: &[(Cell, String)], problems: &mut Problems) -> Header {
    let mut columns: Vec<(u16, &str)> = Vec::new();
    for (cell, key) in titles {
        let title = title_of(kind, key).or(key.starts_with('_').then_some(""));
        // A column of guards under another title would let every walk break them.
        if title.is_none_or(|title| !title.is_empty() && columns.iter().any(|(_, known)| *known == title)) {
            let (text, known) = (cell.label().unwrap_or_default().trim(), kind.titles());
            let help = did_you_mean(key, known.iter().copied()).filter(|_| title.is_none());
            let help =
                help.unwrap_or(format!("it has {}, each once; a title for notes begins with _", known.join(", ")));
            problems
                .0
                .push(Problem::new(format!("this table cannot have a column \"{text}\"")).at(cell.place()).help(help));
        }
        columns.push((cell.column(), title.unwrap_or_default()));
    }
    if kind == TableKind::Transitions && !columns.iter().any(|(_, title)| *title == "To") {
        let problem = Problem::new("this table of transitions has no column To").at(titles[0].0.place());
        problems.0.push(problem.help("it names the state that each transition leads to"));
    }
    Header { kind, columns }
}
