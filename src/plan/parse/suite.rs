//! Reads the test sets of a suite from its sheet.

use std::collections::BTreeMap;

use super::data_table::{is_blank, is_filled, is_title};
use super::target::names_table;
use super::{requirements, test_list};
use crate::base::{CellRef, Problem, Problems, bare_name, did_you_mean, yes_or_no};
use crate::sheet::{Cell, Row, Sheet};

pub const RUN: &[&str] = &["run?", "run", "bearbeiten?", "bearbeiten"];
pub const TABLE: &[&str] = &["table", "testtabelle"];
pub const TESTS: &[&str] = &["testset", "test set"];
const DEVICE: &[&str] = &["device"];
const LANGUAGE: &[&str] = &["lang"];
const VARS: &[&str] = &["vars"];
pub const DRIVER: &[&str] = &["driver", "testscript"];
const OTHERS: &[&str] = &["description", "kommentar", "idx", "name"];

/// Asks the operator a question. The second argument is the default answer.
pub type Ask<'a> = &'a (dyn Fn(&str, &str) -> String + Sync);

pub struct Suite {
    pub sheet: Sheet,
    header: u32,
}

/// A text of the suite, and its cell.
pub struct Field {
    pub text: String,
    pub cell: CellRef,
}

pub struct TestSet {
    pub table: Field,
    pub tests: Option<Field>,
    pub device: Option<Field>,
    pub language: Option<Field>,
    pub variables: Vec<(String, String)>,
    /// The cell of `variables`.
    pub variables_cell: CellRef,
    pub requirements: Vec<String>,
}

fn column(header: Row, titles: &[&str]) -> Option<u16> {
    header.cells().find(|cell| is_title(cell, titles)).map(|cell| cell.column())
}

impl Suite {
    /// Nothing if the sheet is no suite.
    pub fn find(sheet: &Sheet) -> Option<Suite> {
        let is_header = |row: &Row| {
            let has = |titles| column(*row, titles).is_some();
            // The word "table" alone may be anything, so workbooks must stand below it.
            let lists_tables = |at: u16| {
                let mut below = sheet.rows().filter(|below| below.index() > row.index()).take(100);
                below.any(|below| below.cell(at).and_then(|cell| cell.label()).is_some_and(names_table))
            };
            match column(*row, TABLE) {
                Some(at) => has(RUN) || has(TESTS) || has(DRIVER) || lists_tables(at),
                None => has(TESTS) && (has(RUN) || has(DRIVER)),
            }
        };
        sheet.rows().find(is_header).map(|row| Suite { sheet: sheet.clone(), header: row.index() })
    }

    /// The sets that are switched on.
    pub fn sets(&self, ask: Option<Ask>, problems: &mut Problems) -> Vec<TestSet> {
        let Some(sheet) = problems.note(self.sheet.with_merges_spread(self.header + 1, 0)) else { return Vec::new() };
        let header = sheet.row(self.header);
        problems.note(validate_titles(header));
        let columns = [RUN, TABLE, TESTS, DEVICE, LANGUAGE, VARS].map(|titles| column(header, titles));
        let [run, Some(table), tests, device, language, vars] = columns else {
            let problem = Problem::new("this suite has no column \"table\"").at(sheet.place(self.header, 0));
            problems.0.push(problem.help("one title must be table, or Testtabelle"));
            return Vec::new();
        };
        if run.is_none() {
            problems.0.extend(lost_run_column(&sheet, header));
        }
        let read = |row: Row| -> Result<Option<TestSet>, Problem> {
            let cell = |column: Option<u16>| row.cell(column?).filter(is_filled);
            let field = |column| {
                let field = cell(column).map(|cell| Ok(Field { text: cell.text()?.trim().into(), cell: cell.place() }));
                field.transpose().map(|field| field.filter(|field| !is_blank(&field.text)))
            };
            let name = cell(Some(table)).and_then(|cell| cell.text().ok()).unwrap_or_default().trim();
            if run.is_some() {
                let Some(flag) = field(run)? else { return Ok(None) };
                let word = answered(&flag.text, &format!("Run {name} ({})?", flag.cell), ask);
                if is_blank(&word) || !yes_or_no(&word).map_err(|problem| problem.at(flag.cell))? {
                    return Ok(None);
                }
            }
            let Some(table) = field(Some(table))? else {
                let problem = Problem::new("this test set names no table").at(sheet.place(row.index(), table));
                let help = "name a workbook, as in login.xlsx or login.xlsx#Sheet, or #Sheet for one of this workbook";
                return if cell(run).or(cell(tests)).is_some() { Err(problem.help(help)) } else { Ok(None) };
            };
            cell(tests).map(|cell| test_list::in_cell(&cell)).transpose()?;
            let tests = field(tests)?
                .map(|list| Field { text: answered(&list.text, &format!("Which tests of {name}?"), ask), ..list })
                .filter(|list| !is_blank(&list.text));
            let variables = field(vars)?.map_or(Ok(Vec::new()), |vars| assignments(&vars))?;
            let (device, language) = (field(device)?, field(language)?);
            let variables_cell = sheet.place(row.index(), vars.unwrap_or_default());
            let listed = field(column(header, requirements::TITLES))?.map(|field| field.text).unwrap_or_default();
            let requirements = requirements::listed_in(&listed).map(String::from).collect();
            Ok(Some(TestSet { table, tests, device, language, variables, variables_cell, requirements }))
        };
        sheet.rows().filter(|row| row.index() > self.header).filter_map(|row| problems.note(read(row))?).collect()
    }
}

/// A misspelt `testset` would run every test, and a misspelt `run?` every set. Other titles are the team's own.
fn validate_titles(header: Row) -> Result<(), Problems> {
    let mut problems = Problems::default();
    let roles = [RUN, TABLE, TESTS, DEVICE, LANGUAGE, VARS];
    let missing = || roles.into_iter().filter(|titles| column(header, titles).is_none()).flatten().copied();
    for cell in header.cells().filter(|cell| !is_title(cell, DRIVER) && !is_title(cell, OTHERS)) {
        let title = cell.label().unwrap_or_default().trim();
        let problem = match roles.into_iter().find(|titles| is_title(&cell, titles)) {
            Some(titles) if column(header, titles) == Some(cell.column()) => None,
            Some(_) => Some(Problem::new(format!("this suite has two columns \"{title}\"")).help("remove one")),
            None if title.starts_with('_') => None,
            None => did_you_mean(title, missing()).or_else(|| other_word_for_tests(&cell, header)).map(|help| {
                Problem::new(format!("a suite has no column \"{title}\""))
                    .help(format!("{help} If the column is your own, begin its title with _"))
            }),
        };
        problems.0.extend(problem.map(|problem| problem.at(cell.place())));
    }
    problems.or(())
}

fn other_word_for_tests(title: &Cell, header: Row) -> Option<String> {
    const OTHER_WORDS: [&str; 6] = ["cases", "testcases", "testlist", "testfälle", "testliste", "selection"];
    let is_one = OTHER_WORDS.contains(&bare_name(title.label()?).as_str());
    (is_one && column(header, TESTS).is_none()).then(|| "did you mean \"testset\"?".into())
}

/// Reads a yes-word or a no-word, or another word that a tester may use to switch a set on or off.
fn as_switch(word: &str) -> Option<bool> {
    match bare_name(word).as_str() {
        "run" | "active" | "enabled" => Some(true),
        "skip" | "skipped" | "inactive" | "disabled" => Some(false),
        word => yes_or_no(word).ok(),
    }
}

/// Without a column `run?` every set runs, so a column of Y and N under another title must not be ignored.
fn lost_run_column(sheet: &Sheet, header: Row) -> Option<Problem> {
    let is_known = |title: Cell| {
        let is_role = [TABLE, TESTS, DEVICE, LANGUAGE, VARS, DRIVER].iter().any(|titles| is_title(&title, titles));
        let text = title.label().unwrap_or_default().trim();
        // A misspelling of run? is reported as such.
        is_role || text.starts_with('_') || did_you_mean(text, RUN.iter().copied()).is_some()
    };
    let mut columns: BTreeMap<u16, Vec<&str>> = BTreeMap::new();
    for cell in sheet.rows().filter(|row| row.index() > header.index()).flat_map(|row| row.cells()).filter(is_filled) {
        columns.entry(cell.column()).or_default().push(cell.text().unwrap_or_default());
    }
    let (at, _) = columns.iter().find(|&(&at, words)| {
        let flags: Option<Vec<bool>> = words.iter().map(|word| as_switch(word)).collect();
        // A column of zeros alone is more likely a count.
        let switches_off =
            flags.is_some_and(|flags| flags.contains(&false)) && words.iter().any(|word| word.trim() != "0");
        switches_off && !header.cell(at).is_some_and(is_known)
    })?;
    let problem =
        Problem::new("this column says yes or no, but the suite has no column \"run?\", so every set would run");
    Some(
        problem
            .at(sheet.place(header.index(), *at))
            .help("give it the title run?; if it is your own, begin its title with _"),
    )
}

/// A leading `?` lets the operator change the rest of the cell.
fn answered(text: &str, question: &str, ask: Option<Ask>) -> String {
    match text.strip_prefix('?').map(str::trim) {
        Some(proposed) => ask.map_or(proposed.into(), |ask| ask(question, proposed)),
        None => text.into(),
    }
}

/// Reads `a=1; b=2`, or one assignment a line. A `;` or `,` that no `name=` follows belongs to the value.
fn assignments(field: &Field) -> Result<Vec<(String, String)>, Problem> {
    let is_name = |name: &str| !is_blank(name) && name.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c));
    let mut pairs: Vec<(String, String)> = Vec::new();
    for line in field.text.lines().filter(|line| !is_blank(line)) {
        let begun = pairs.len();
        for part in line.split_inclusive([';', ',']) {
            match (part.split_once('=').filter(|(name, _)| is_name(name)), pairs[begun..].last_mut()) {
                (Some((name, value)), last) => {
                    last.map(|(_, value)| value.pop());
                    pairs.push((name.trim().into(), value.into()));
                }
                (None, Some((_, value))) => value.push_str(part),
                // The text is not quoted, since it may hold a secret.
                (None, None) => {
                    let problem = Problem::new("a line of these variables does not begin with NAME=");
                    return Err(problem.at(field.cell.clone()).help("write them like user=anna; city=Bern"));
                }
            }
        }
    }
    Ok(pairs.into_iter().map(|(name, value)| (name, value.trim().trim_end_matches(';').into())).collect())
}
