//! Names the sheets of the result workbook, and makes links to them.

use std::collections::HashSet;

use rust_xlsxwriter::utility::quote_sheet_name;

use super::cells::{ReportCell, cut};
use crate::base::CellRef;
use crate::report::run::Run;
use crate::report::test_result::Attempt;

pub(super) const SUMMARY: &str = "Summary";
pub(super) const CHANGES: &str = "Changes since";
pub(super) const TESTS: &str = "All tests";
pub(super) const REQUIREMENTS: &str = "Requirements";
pub(super) const MEASURES: &str = "All measures";

/// A run, with the names that its tables have in this workbook.
pub(super) struct ResultSheets<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) names: Vec<String>,
}

impl<'a> ResultSheets<'a> {
    /// Two workbooks may have sheets of one name, and other programs allow names that Excel does not.
    pub(super) fn new(run: &'a Run<'a>) -> ResultSheets<'a> {
        let mut taken =
            HashSet::from([SUMMARY, CHANGES, TESTS, REQUIREMENTS, MEASURES, "History"].map(str::to_lowercase));
        let names = run.tables.iter().map(|table| {
            let own = table.sheet.name.replace(|c: char| c.is_control() || "[]:*?/\\'".contains(c), "_");
            let numbered = |number: u32| {
                let suffix = if number == 1 && !own.is_empty() { String::new() } else { format!(" ({number})") };
                cut(&own, 31 - suffix.len()).to_string() + suffix.as_str()
            };
            (1..).map(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
        });
        ResultSheets { run, names: names.collect() }
    }

    /// Leads to the cell in the copy of its table.
    pub(super) fn link(&self, attempt: &Attempt, cell: &CellRef) -> ReportCell {
        let tab = self.run.table_of(attempt, cell).map(|table| quote_sheet_name(&self.names[table]));
        ReportCell::Link(cell.to_string(), tab.map(|tab| format!("internal:{tab}!{}", cell.address())))
    }
}
