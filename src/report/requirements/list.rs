//! Reads the list of all requirements from a workbook, a CSV file or a text file.

use std::collections::HashSet;
use std::path::Path;

use crate::base::{Problem, Settings, name_key, read_text};
use crate::journal::Requirement;
use crate::sheet::{Locale, Sheet, Workbook};

/// The titles of the column that names a requirement, and of the one that describes it, the likeliest first.
const ID_TITLES: [&str; 7] = ["requirement id", "req id", "id", "key", "req", "requirement", "requirements"];
const TEXT_TITLES: [&str; 6] = ["title", "summary", "name", "requirement", "description", "text"];
/// The titles are looked for in so many rows, since a heading may stand above them.
const TITLE_ROWS: usize = 20;

type Rows = Vec<Vec<String>>;

/// The list that the settings name, if they name one.
pub fn listed_requirements(project: &Path, settings: &Settings) -> Result<Option<Vec<Requirement>>, Problem> {
    settings.requirements.as_ref().map(|file| read_requirements(&project.join(file), &settings.locale)).transpose()
}

/// Takes every sheet that has a column title such as `ID`. If none has, the first column of the first sheet is the list.
pub fn read_requirements(path: &Path, locale: &str) -> Result<Vec<Requirement>, Problem> {
    let is_text =
        path.extension().is_some_and(|own| ["csv", "tsv", "txt"].iter().any(|it| own.eq_ignore_ascii_case(it)));
    let tables: Vec<Rows> = match is_text {
        true => vec![text_rows(&read_text(path)?).map_err(|error| Problem::io("read", path, error))?],
        false => Workbook::open(path, &Locale::named(locale)?)?.sheets().iter().map(sheet_rows).collect(),
    };
    let mut list = match tables.iter().filter_map(|rows| under_titles(rows)).collect::<Vec<_>>() {
        titled if titled.is_empty() => tables.first().map(|rows| without_titles(rows)).unwrap_or_default(),
        titled => titled.concat(),
    };
    let mut known = HashSet::new();
    list.retain(|entry| known.insert(name_key(&entry.id)));
    if list.is_empty() {
        let help = "write one requirement in each row, under the titles ID and Title";
        return Err(Problem::new("this file lists no requirement").at(path).help(help));
    }
    Ok(list)
}

/// Excel separates by semicolons where the comma is the decimal sign, so the first line decides.
fn text_rows(text: &str) -> Result<Rows, csv::Error> {
    let first_line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = first_line.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut table = csv::ReaderBuilder::new();
    table.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes()).deserialize().collect()
}

/// A cell that cannot be read as a value, such as one that is struck out, is taken as empty.
fn sheet_rows(sheet: &Sheet) -> Rows {
    /// A stray cell far to the right must not cost memory in every row.
    const MAX_COLUMNS: u16 = 200;
    let texts = sheet.rows().map(|row| {
        let mut texts = Vec::new();
        for cell in row.cells().take_while(|cell| cell.column() < MAX_COLUMNS) {
            texts.resize(cell.column().into(), String::new());
            texts.push(cell.text().unwrap_or_default().into());
        }
        texts
    });
    texts.collect()
}

fn under_titles(rows: &[Vec<String>]) -> Option<Vec<Requirement>> {
    rows.iter()
        .take(TITLE_ROWS)
        .enumerate()
        .filter_map(|(index, row)| {
            let titles: Vec<String> = row.iter().map(|title| name_key(title)).collect();
            let column = |wanted: &&str| titles.iter().position(|title| title == wanted);
            let (rank, id) = ID_TITLES.iter().enumerate().find_map(|(rank, title)| Some((rank, column(title)?)))?;
            Some((rank, index, id, TEXT_TITLES.iter().filter_map(column).find(|&text| text != id)))
        })
        // A heading such as "Requirements" may stand above the row with "ID".
        .min()
        .map(|(_, index, id, text)| entries(&rows[index + 1..], id, text.unwrap_or(id + 1)))
}

fn without_titles(rows: &[Vec<String>]) -> Vec<Requirement> {
    let first_filled = rows.iter().filter_map(|row| row.iter().position(|text| !text.trim().is_empty())).min();
    first_filled.map(|id| entries(rows, id, id + 1)).unwrap_or_default()
}

fn entries(rows: &[Vec<String>], id: usize, text: usize) -> Vec<Requirement> {
    let cell = |row: &[String], column: usize| row.get(column).map_or("", |text| text.trim()).to_string();
    let entries = rows.iter().map(|row| Requirement { id: cell(row, id), title: cell(row, text) });
    entries.filter(|entry| !entry.id.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("list.csv"), text).unwrap();
        let list = read_requirements(&folder.path().join("list.csv"), "en-US").unwrap_or_default();
        list.iter().map(|entry| format!("{}={}", entry.id, entry.title)).collect()
    }

    #[test]
    fn a_list_is_found_with_or_without_titles_and_with_any_separator() {
        assert_eq!(read("R1\n\nR2\nr1\n"), ["R1=", "R2="]);
        assert_eq!(read("R1;Starts, and stops\nR2"), ["R1=Starts, and stops", "R2="]);
        assert_eq!(read("\u{feff}Owner\tRequirement\tID\nAnn\tIt boots\t R1 \nAnn\tA heading\t"), ["R1=It boots"]);
        assert_eq!(read("Requirements,\nKey,Summary\nR1,\"two\nlines\""), ["R1=two\nlines"]);
        assert_eq!(read("ID,Title\n"), [""; 0]);
    }
}
