//! Decides which stored results of a workbook's formulas can be used, and computes the others.
//!
//! A stored result is stale if it is missing, if the file asks for a recalculation, or if it depends on the day, on
//! chance, or on a result that is stale. Such a formula is computed when its cell is first asked for.
//!
//! To add a function, put it in the list `ALL` of its family in `functions/`, and give it a case in `tests.rs`.

#[cfg(feature = "formulas")]
mod call;
#[cfg(feature = "formulas")]
mod convert;
#[cfg(feature = "formulas")]
mod engine;
#[cfg(feature = "formulas")]
mod evaluate;
#[cfg(feature = "formulas")]
pub mod functions;
mod reads;
pub mod store;
#[cfg(all(test, feature = "formulas"))]
mod tests;
#[cfg(feature = "formulas")]
mod value;
#[cfg(feature = "formulas")]
mod wildcards;

use std::collections::HashMap;
use std::sync::Arc;

use super::format::locale::Viewer;
use super::grid::{Area, Grid};
use crate::base::SheetRef;
use store::{Computed, Formula, Formulas, Name};

impl Formulas {
    pub fn new(
        all: Vec<Formula>,
        viewer: Viewer,
        sheets: Vec<(Arc<SheetRef>, Arc<Grid>)>,
        names: HashMap<String, Vec<Name>>,
    ) -> Formulas {
        let mut formulas = Formulas {
            all,
            viewer,
            sheets,
            names,
            #[cfg(feature = "formulas")]
            ranges: Default::default(),
        };
        formulas.find_stale();
        formulas
    }

    fn find_stale(&mut self) {
        // A plain search of the text saves most workbooks the cost of scanning every formula.
        let may_vary = |text: &str| {
            let text = text.to_ascii_uppercase();
            reads::VOLATILE.iter().any(|function| text.contains(function))
        };
        let varies = |name: &Name| matches!(name, Name::Formula { formula, .. } if may_vary(formula));
        let a_name_may_vary = self.names.values().flatten().any(varies);
        for number in 0..self.all.len() {
            let formula = &self.all[number];
            if !formula.stale && (a_name_may_vary || may_vary(&formula.text)) {
                let functions = self.reads(formula).functions;
                self.all[number].stale = functions.iter().any(|function| reads::VOLATILE.contains(&function.as_str()));
            }
        }
        let stale =
            self.all.iter().filter(|formula| formula.stale).map(|formula| (formula.sheet, formula.at)).collect();
        for number in self.dependents(stale, |formula| !formula.stale) {
            self.all[number].stale = true;
        }
    }

    /// The numbers of the formulas, among those chosen, that read these cells, or read a formula that does.
    pub fn dependents(&self, mut changed: Vec<(usize, (u32, u16))>, among: impl Fn(&Formula) -> bool) -> Vec<usize> {
        if changed.is_empty() {
            return Vec::new();
        }
        let mut readers: HashMap<(usize, Area), Vec<usize>> = HashMap::new();
        let mut reached = Vec::new();
        for (number, formula) in self.all.iter().enumerate().filter(|(_, formula)| among(formula)) {
            let reads = self.reads(formula);
            reached.extend(reads.anything.then_some(number));
            reads.areas.into_iter().for_each(|area| readers.entry(area).or_default().push(number));
        }
        let mut ranges: Vec<(usize, Area)> = readers.keys().copied().filter(|(_, area)| area.size() > 1).collect();
        let mut found = vec![false; self.all.len()];
        loop {
            for number in reached.drain(..) {
                if !std::mem::replace(&mut found[number], true) {
                    changed.push((self.all[number].sheet, self.all[number].at));
                }
            }
            let Some((sheet, (row, column))) = changed.pop() else { break };
            let hit = ranges.extract_if(.., |(its, area)| *its == sheet && area.contains(row, column));
            for area in hit.chain([(sheet, Area::cell(row, column))]) {
                reached.extend(readers.remove(&area).unwrap_or_default());
            }
        }
        (0..found.len()).filter(|&number| found[number]).collect()
    }

    fn sheet_named(&self, name: &str) -> Option<usize> {
        let exact = self.sheets.iter().position(|(sheet, _)| sheet.name == name);
        exact.or_else(|| self.sheets.iter().position(|(sheet, _)| sheet.name.to_lowercase() == name.to_lowercase()))
    }

    /// Gives a formula's new result, or `None` if its stored result is valid.
    pub fn fresh(&self, number: usize) -> Option<&Result<Computed, String>> {
        let formula = Some(&self.all[number]).filter(|formula| formula.stale)?;
        #[cfg(feature = "formulas")]
        self.compute(number);
        Some(formula.result.get_or_init(|| Err("this build of tapsheet computes no formulas".into())))
    }
}
