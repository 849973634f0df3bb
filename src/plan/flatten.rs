//! Lists a test's steps in the order in which they run, including its setup, teardown and links.

use super::Plan;
use super::parse::cell::Form;
use super::parse::entry::BlockMode;
use super::tree::{BlockRun, Entry, Sequence, Step, StepJob, Task, Test};
use crate::base::{CellRef, Mode, Variables};
use crate::journal::{Phase, SECRET};

pub struct FlatStep<'a> {
    /// The innermost test: a row, where `LINX` runs one.
    pub test: &'a Test,
    pub phase: Phase,
    pub device: &'a str,
    pub cell: CellRef,
    pub block: Option<&'a str>,
    /// The block runs only if its screen shows.
    pub optional: bool,
    pub mode: Option<Mode>,
    /// With what is done to it. Missing for a block with no values, and for an entry such as `WAIT`.
    pub object: Option<(&'a str, StepJob)>,
    /// The cell with its variables expanded, or the entry.
    pub value: String,
}

type Visit<'a, 'v, E> = &'v mut dyn FnMut(FlatStep<'a>) -> Result<(), E>;

impl Plan {
    pub fn script<'a, E>(&'a self, test: &'a Test, visit: Visit<'a, '_, E>) -> Result<(), E> {
        test.phases().try_for_each(|(phase, sequence)| self.script_of(test, phase, sequence, visit))
    }

    fn script_of<'a, E>(
        &'a self,
        test: &'a Test,
        phase: Phase,
        sequence: &'a Sequence,
        visit: Visit<'a, '_, E>,
    ) -> Result<(), E> {
        let line = |device: usize, cell, block: Option<&'a BlockRun>, value| FlatStep {
            test,
            phase,
            device: &self.devices[device].name,
            cell,
            block: block.map(|block| sequence.block_name(block)),
            optional: block.is_some_and(|block| block.block_mode == BlockMode::IfShowing),
            mode: block.map(|block| block.mode),
            object: None,
            value,
        };
        for entry in &sequence.entries {
            match entry {
                Entry::Link(linked) => self.script_of(test, phase, linked, visit)?,
                Entry::Rows(rows) => rows.iter().try_for_each(|row| self.script(row, visit))?,
                Entry::Action(action) => {
                    let expands = matches!(action.task, Task::Call { .. } | Task::Wait(_) | Task::Device);
                    let text = if expands { self.expanded(sequence, &action.line) } else { action.line.clone() };
                    visit(line(action.device, sequence.cell(), None, text))?;
                }
                Entry::Block(block) if block.steps.is_empty() => {
                    visit(line(block.device, sequence.header(block).0, Some(block), String::new()))?;
                }
                Entry::Block(block) => {
                    for step in &block.steps {
                        let (cell, text) = sequence.source(step);
                        let line = line(block.device, cell, Some(block), self.shown(sequence, step, text));
                        visit(FlatStep { object: Some((&step.object.name, step.job)), ..line })?;
                    }
                }
            }
        }
        Ok(())
    }

    fn shown(&self, sequence: &Sequence, step: &Step, text: &str) -> String {
        match Form::of(text) {
            _ if step.object.secret => SECRET.into(),
            Ok(Form::Text(_)) => text.into(),
            _ => self.expanded(sequence, text),
        }
    }

    /// A variable that is stored during the run stays as it is written.
    fn expanded(&self, sequence: &Sequence, text: &str) -> String {
        let mut variables = Variables::default();
        for name in Variables::used_in(text) {
            let value = sequence.scope.get(name).map(|value| self.secrets.shown(name, value));
            variables.set(name, value.map_or(format!("${{{name}}}"), String::from));
        }
        variables.expand(text).map_or(text.into(), String::from)
    }
}
