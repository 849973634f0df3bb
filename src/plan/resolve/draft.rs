//! Holds a sequence while it is being resolved.

use std::collections::BTreeSet;

use super::planner::{ColumnRef, Context};
use crate::base::{CellRef, Problem, Variables, name_key};
use crate::plan::tree::{Entry, Outline, Sequence};

/// A sequence while it is resolved.
pub struct SequenceDraft<'a> {
    pub source: &'a ColumnRef,
    /// Its device is the one that the next entry runs on.
    pub context: Context,
    pub outline: Outline,
    /// The blocks whose inputs this sequence enters.
    pub entered: Vec<usize>,
    /// The blocks that an `IF` or `UNTIL` of this sequence looks at.
    pub conditions: Vec<usize>,
    /// The variables that it uses, by [`name_key`].
    pub used_variables: BTreeSet<String>,
    pub(super) cell: CellRef,
    pub(super) entries: Vec<Entry>,
}

impl SequenceDraft<'_> {
    /// Records the variables that a text uses. Returns whether all of them have their values before the run.
    pub fn uses(&mut self, text: &str, cell: impl Fn() -> CellRef) -> bool {
        let mut settled = true;
        for name in Variables::used_in(text) {
            self.used_variables.insert(name_key(name));
            if self.outline.stores.contains(&name_key(name)) {
                settled = false;
            } else if self.context.scope.get(name).is_none() {
                self.need(name.trim(), cell());
                settled = false;
            }
        }
        settled
    }

    pub(super) fn count_steps(&mut self, steps: u64) {
        self.outline.steps = self.outline.steps.saturating_add(steps);
    }

    fn need(&mut self, name: &str, cell: CellRef) {
        // Each link copies this list to its caller, so it must stay short.
        const MOST: usize = 200;
        let needs = &mut self.outline.needs;
        if needs.len() < MOST && !needs.iter().any(|(known, _)| known == name) {
            needs.push((name.into(), cell));
        }
    }

    pub(super) fn include(&mut self, linked: &Sequence) {
        for (name, cell) in &linked.outline.needs {
            if !self.outline.stores.contains(&name_key(name)) {
                self.need(name, cell.clone());
            }
        }
        self.count_steps(linked.outline.steps.max(1));
        let outline = &mut self.outline;
        outline.stores.extend(linked.outline.stores.iter().cloned());
        outline.rows = outline.rows.saturating_add(linked.outline.rows);
        outline.does_something |= linked.outline.does_something;
        outline.depth = outline.depth.max(linked.outline.depth + 1);
    }

    /// For an argument that must be known before the run.
    pub(super) fn expand(&mut self, text: &str) -> Result<String, Problem> {
        self.used_variables.extend(Variables::used_in(text).map(name_key));
        match Variables::used_in(text).find(|name| self.context.scope.get(name).is_none()) {
            Some(name) => Err(Problem::new(format!("the variable \"{name}\" has no value before the run"))
                .help("WAIT, DEVICE and a number of rounds take variables from --var, a suite or the sheet Texts")),
            None => Ok(self.context.scope.used_in(text).expand(text)?.into()),
        }
    }
}
