//! Lists where plans use each object and each column.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::Plan;
use super::tree::{BlockRun, Entry, Sequence, Test};
use crate::base::CellRef;

#[derive(Default)]
pub struct Usage {
    /// By map, screen and object: the rows that use it, each by its Name cell.
    pub objects: BTreeMap<(PathBuf, String, String), BTreeSet<CellRef>>,
    /// By the cell of the column's name.
    pub columns: BTreeMap<CellRef, ColumnUse>,
}

#[derive(Default)]
pub struct ColumnUse {
    pub name: String,
    /// As a test, or as the setup or teardown of one.
    pub runs: bool,
    /// The sequences that link it.
    pub links: BTreeSet<CellRef>,
}

impl Usage {
    pub fn add(&mut self, plan: &Plan) {
        for map in plan.devices.iter().filter_map(|device| device.map.as_ref()) {
            for (screen, object) in
                map.screens.iter().flat_map(|screen| screen.objects.iter().map(move |object| (screen, object)))
            {
                self.objects.entry((map.path.clone(), screen.name.clone(), object.name.clone())).or_default();
            }
        }
        for (table, _) in &plan.tables {
            // A column with no sequence holds notes.
            for column in (0..table.columns.len()).filter(|&column| table.text_in(table.sequence, column) != Ok("")) {
                self.columns.entry(table.title(column)).or_default().name.clone_from(&table.columns[column].name);
            }
        }
        let mut visited = HashSet::new();
        plan.tests.iter().for_each(|test| self.add_test(plan, test, None, &mut visited));
    }

    fn add_test(&mut self, plan: &Plan, test: &Test, link: Option<&Sequence>, visited: &mut HashSet<*const Sequence>) {
        for (_, sequence) in test.phases() {
            self.add_sequence(plan, sequence, link.filter(|_| Arc::ptr_eq(sequence, &test.body)), visited);
        }
    }

    fn add_sequence(
        &mut self,
        plan: &Plan,
        sequence: &Sequence,
        link: Option<&Sequence>,
        visited: &mut HashSet<*const Sequence>,
    ) {
        let column = self.columns.entry(sequence.table.title(sequence.column)).or_default();
        column.runs |= link.is_none();
        column.links.extend(link.map(Sequence::cell));
        if visited.insert(sequence) {
            self.add_entries(plan, sequence, &sequence.entries, visited);
        }
    }

    fn add_entries(
        &mut self,
        plan: &Plan,
        sequence: &Sequence,
        entries: &[Entry],
        visited: &mut HashSet<*const Sequence>,
    ) {
        for entry in entries {
            match entry {
                Entry::Link(linked) => self.add_sequence(plan, linked, Some(sequence), visited),
                Entry::Rows(rows) => rows.iter().for_each(|row| self.add_test(plan, row, Some(sequence), visited)),
                Entry::Action(_) => {}
                Entry::Block(block) => self.add_block(plan, sequence, block),
                Entry::Loop(a_loop) => {
                    a_loop.until.iter().for_each(|until| self.add_block(plan, sequence, until));
                    self.add_entries(plan, sequence, &a_loop.body, visited);
                }
                Entry::Choice(choice) => {
                    self.add_block(plan, sequence, &choice.condition);
                    self.add_entries(plan, sequence, &choice.then, visited);
                    self.add_entries(plan, sequence, &choice.otherwise, visited);
                }
            }
        }
    }

    fn add_block(&mut self, plan: &Plan, sequence: &Sequence, block: &BlockRun) {
        let (Some(map), table) = (&plan.devices[block.device].map, &sequence.table) else { return };
        for step in &block.steps {
            // `Prices[tea;Net]` is a use of `Prices`.
            let is_it = |name: &&String| {
                step.object.name.strip_prefix(*name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
            };
            let name =
                block.screen.objects.iter().map(|object| &object.name).filter(is_it).max_by_key(|name| name.len());
            let key = (map.path.clone(), block.screen.name.clone(), name.unwrap_or(&step.object.name).clone());
            self.objects.entry(key).or_default().insert(table.place(step.row, table.corner.1));
        }
    }
}
