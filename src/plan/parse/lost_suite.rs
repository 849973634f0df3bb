//! Recognises a sheet that was meant to be a suite, but whose titles are misspelt.
//!
//! If such a sheet were ignored, every table of the workbook would run, also those that it switches off.

use super::data_table::is_title;
use super::suite::{DRIVER, RUN, TABLE, TESTS};
use super::target::{is_workbook, split_target};
use crate::base::{Problem, did_you_mean, name_key, yes_or_no};
use crate::sheet::{Cell, Row, Sheet, Workbook};

/// A suite's titles and first set stand near the top. Sheets of data can be long.
const ROWS_SEARCHED: usize = 100;

/// The problem of a sheet that is neither a table nor a suite, if it looks like a suite.
pub fn lost_suite(sheet: &Sheet, workbook: &Workbook) -> Option<Problem> {
    let rows = || sheet.rows().take(ROWS_SEARCHED);
    let has = |row: &Row, is_it: &dyn Fn(&Cell) -> bool| row.cells().any(|cell| is_it(&cell));
    let is_flag = |cell: &Cell| cell.text().is_ok_and(|word| yes_or_no(word.trim_start_matches('?')).is_ok());
    let is_role = |cell: &Cell| [RUN, TABLE, TESTS, DRIVER].iter().any(|titles| resembles(cell, titles));
    let names_table = |cell: &Cell| cell.label().is_some_and(|text| exists(text, workbook));

    let misspelt_title = rows()
        .filter(|row| has(row, &|cell| is_title(cell, &["run?", "bearbeiten?"]) || is_title(cell, TESTS)))
        .find_map(|row| row.cells().find(|cell| resembles(cell, TABLE)));
    let listed_table = || {
        let row = rows().find(|row| has(row, &names_table))?;
        let has_titles = rows().take_while(|above| above.index() < row.index()).any(|above| has(&above, &is_role));
        let is_suite = has_titles || has(&row, &is_flag) || name_key(sheet.name()).contains("suite");
        row.cells().find(names_table).filter(|_| is_suite)
    };
    let cell = misspelt_title.or_else(listed_table).filter(|_| !sheet.name().starts_with('_'))?;
    let problem = Problem::new("this sheet looks like a suite, but it has no title \"table\"").at(cell.place());
    Some(problem.help("give the column of tables the title table; if the sheet is no suite, begin its name with _"))
}

fn resembles(cell: &Cell, titles: &[&str]) -> bool {
    cell.label().is_some_and(|text| did_you_mean(text, titles.iter().copied()).is_some())
}

/// Whether a text is `#Sheet` for a sheet of this workbook, or names a workbook that exists.
fn exists(text: &str, workbook: &Workbook) -> bool {
    match split_target(text) {
        ("", sheet) => sheet.is_some_and(|sheet| workbook.sheet(sheet).is_ok()),
        (path, _) => {
            let is_there =
                || workbook.path().parent().is_some_and(|folder| folder.join(path.replace('\\', "/")).is_file());
            is_workbook(path) && is_there()
        }
    }
}
