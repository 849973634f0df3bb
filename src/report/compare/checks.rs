//! Finds which checks a test has lost or changed between two runs. Cells may have moved, so they are matched by content.

use std::collections::{HashMap, HashSet};

use crate::journal::{StepKind, StepRecord};
use crate::report::run::Run;
use crate::report::test_result::Attempt;
use crate::report::wording::is_a_check;

#[derive(Default)]
pub(super) struct CheckChanges<'a> {
    /// The earlier checks that the test no longer makes.
    pub lost: Vec<&'a StepRecord>,
    /// An earlier check, and what it expects now.
    pub edited: Vec<(&'a StepRecord, &'a str)>,
}

/// `new` must have run to its end.
pub(super) fn check_changes<'a>(before: &Run, old: &Attempt<'a>, new: &Attempt<'a>) -> CheckChanges<'a> {
    let mut unmatched: HashMap<(StepKind, &str), Vec<&StepRecord>> = HashMap::new();
    each_cell_once(new).for_each(|step| unmatched.entry((step.kind, step.subject())).or_default().push(step));
    let mut take = |old: &'a StepRecord, fits: &dyn Fn(&StepRecord) -> bool| {
        let steps = unmatched.get_mut(&(old.kind, old.subject()))?;
        Some(steps.remove(steps.iter().position(|new| new.phase == old.phase && fits(new))?))
    };
    let checks = each_cell_once(old).filter(|step| is_a_check(step) || (!step.passed() && step.object.is_some()));
    let changed: Vec<&StepRecord> = checks.filter(|old| take(old, &|new| new.value == old.value).is_none()).collect();
    let mut changes = CheckChanges::default();
    for check in changed {
        // A check that the earlier run did not reach is no new form of this one.
        let unreached = if check.passed() { HashSet::new() } else { texts_after(before, old, check) };
        match take(check, &|new| new.block == check.block && !unreached.contains(new.value.as_str())) {
            Some(new) => changes.edited.push((check, &new.value)),
            None => changes.lost.push(check),
        }
    }
    changes
}

fn each_cell_once<'a>(attempt: &Attempt<'a>) -> impl Iterator<Item = &'a StepRecord> {
    let mut known = HashSet::new();
    attempt.steps.iter().copied().filter(move |&step| known.insert((&step.cell, step.subject())))
}

/// The texts that follow a step's cell in its test's column, or in its row if the table lies sideways.
fn texts_after<'a>(run: &Run<'a>, attempt: &Attempt, step: &StepRecord) -> HashSet<&'a str> {
    let Some(table) = run.table_of(attempt, &step.cell).map(|table| run.tables[table]) else { return HashSet::new() };
    let follows = |row, column| match table.sideways {
        true => row == step.cell.row && column > step.cell.column,
        false => column == step.cell.column && row > step.cell.row,
    };
    table.cells.iter().filter(|(row, column, _)| follows(*row, *column)).map(|(_, _, text)| text.as_str()).collect()
}
