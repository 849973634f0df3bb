//! Resolves sequences that stand in cells outside any data table, as those of a state model do.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::planner::{ColumnRef, Context, Planner};
use crate::base::{CellRef, Problems, Project, name_key};
use crate::plan::parse::data_table::DataTable;
use crate::plan::parse::variables::Scope;
use crate::plan::tree::Sequence;
use crate::plan::{Plan, Request};
use crate::rig::RigFile;

pub struct Part<'a> {
    pub cell: &'a CellRef,
    /// Write one entry on each line. There are no blocks here, so a link that names no table means the cell's own workbook.
    pub text: String,
    /// Its name, and where that stands. Without one, the rig's first.
    pub device: Option<(&'a str, &'a CellRef)>,
}

impl Plan {
    /// Gives a sequence for each part. They may run in any order, so a variable that any of them stores counts as set.
    pub fn of_parts(
        project: &Project,
        rig: &RigFile,
        request: &Request,
        parts: &[Part],
    ) -> Result<(Plan, Vec<Arc<Sequence>>), Problems> {
        let mut planner = Planner::new(project, rig, request)?;
        let sequences: Vec<_> = parts.iter().filter_map(|part| planner.part(part)).collect();
        let stored: BTreeSet<&String> = sequences.iter().flat_map(|sequence| &sequence.outline.stores).collect();
        for sequence in &sequences {
            for (name, cell) in sequence.outline.needs.iter().filter(|(name, _)| !stored.contains(&name_key(name))) {
                let problem = sequence.scope.lacks(name, stored.iter().map(|name| name.as_str()));
                planner.problems.0.push(problem.at(cell.clone()));
            }
        }
        Ok((planner.finish(Vec::new())?, sequences))
    }

    /// A plan with no tests, for a caller that uses every device of the rig by itself.
    pub fn without_tests(project: &Project, rig: &RigFile, request: &Request) -> Result<Plan, Problems> {
        let mut planner = Planner::new(project, rig, request)?;
        (0..rig.devices().len()).for_each(|device| _ = planner.map(device));
        planner.finish(Vec::new())
    }
}

impl Planner<'_> {
    fn part(&mut self, part: &Part) -> Option<Arc<Sequence>> {
        let book = self.library.open(&part.cell.sheet.book);
        let book = self.note(book, part.cell)?;
        let sheet = self.note(book.workbook.sheet(&part.cell.sheet.name), part.cell)?;
        let table = Arc::new(DataTable::of_part(sheet, part.cell, &part.text));
        let device = part.device.map_or(Some(0), |(name, cell)| self.note(self.device(name), cell))?;
        let scope = Scope::new(self.request.variables.clone(), self.request.language);
        self.sequence(&ColumnRef { book, table, column: 0 }, &Context { device, scope })
    }
}
