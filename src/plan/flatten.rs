//! Lists a test's steps in the order in which they run, including its setup, teardown and links. The steps of a loop
//! are listed once.

use super::Plan;
use super::parse::cell::Form;
use super::parse::entry::BlockMode;
use super::tree::{BlockRun, Entry, Sequence, Step, StepJob, Task, Test};
use crate::base::{CellRef, Mode, Variables};
use crate::journal::{Phase, SECRET};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Step,
    /// Its block runs only if its screen shows.
    Optional,
    /// An `IF` or `UNTIL` looks at its block.
    Condition,
    /// `REPEAT`, `UNTIL`, `IF`, `<<ELSE>>` or `<<END>>`.
    Control,
}

pub struct FlatStep<'a> {
    /// The innermost test: a row, where `LINX` runs one.
    pub test: &'a Test,
    pub phase: Phase,
    pub device: &'a str,
    pub cell: CellRef,
    pub block: Option<&'a str>,
    pub role: Role,
    /// How many loops and `IF`s it is in.
    pub depth: usize,
    pub mode: Option<Mode>,
    /// With what is done to it. Missing for a block with no values, and for an entry such as `WAIT`.
    pub object: Option<(&'a str, StepJob)>,
    /// The cell with its variables expanded, or the entry.
    pub value: String,
}

type Visit<'a, 'v, E> = &'v mut dyn FnMut(FlatStep<'a>) -> Result<(), E>;

/// Where the entries stand that are being listed.
#[derive(Clone, Copy)]
struct Listing<'a> {
    plan: &'a Plan,
    test: &'a Test,
    phase: Phase,
    sequence: &'a Sequence,
    depth: usize,
}

impl Plan {
    pub fn script<'a, E>(&'a self, test: &'a Test, visit: Visit<'a, '_, E>) -> Result<(), E> {
        test.phases().try_for_each(|(phase, sequence)| {
            Listing { plan: self, test, phase, sequence, depth: 0 }.entries(&sequence.entries, visit)
        })
    }
}

impl<'a> Listing<'a> {
    fn entries<E>(self, entries: &'a [Entry], visit: Visit<'a, '_, E>) -> Result<(), E> {
        entries.iter().try_for_each(|entry| match entry {
            Entry::Link(linked) => Listing { sequence: linked, ..self }.entries(&linked.entries, visit),
            Entry::Rows(rows) => rows.iter().try_for_each(|row| self.plan.script(row, visit)),
            Entry::Action(action) => {
                let expands = matches!(action.task, Task::Call { .. } | Task::Wait(_) | Task::Device);
                visit(self.line(action.device, if expands { self.expanded(&action.line) } else { action.line.clone() }))
            }
            Entry::Block(block) => self.block(block, visit),
            Entry::Loop(a_loop) => {
                self.control(a_loop.device, self.expanded(&a_loop.line), a_loop.until.as_ref(), &a_loop.body, visit)?;
                self.control(a_loop.device, "<<END>>".into(), None, &[], visit)
            }
            Entry::Choice(choice) => {
                let device = choice.condition.device;
                self.control(device, choice.line.clone(), Some(&choice.condition), &choice.then, visit)?;
                if !choice.otherwise.is_empty() {
                    self.control(device, "<<ELSE>>".into(), None, &choice.otherwise, visit)?;
                }
                self.control(device, "<<END>>".into(), None, &[], visit)
            }
        })
    }

    fn control<E>(
        self,
        device: usize,
        line: String,
        condition: Option<&'a BlockRun>,
        body: &'a [Entry],
        visit: Visit<'a, '_, E>,
    ) -> Result<(), E> {
        visit(FlatStep { role: Role::Control, ..self.line(device, line) })?;
        let inner = Listing { depth: self.depth + 1, ..self };
        condition.into_iter().try_for_each(|block| inner.block(block, visit))?;
        inner.entries(body, visit)
    }

    fn block<E>(self, block: &'a BlockRun, visit: Visit<'a, '_, E>) -> Result<(), E> {
        let line = |cell, value| FlatStep {
            cell,
            block: Some(self.sequence.block_name(block)),
            role: match block.block_mode {
                BlockMode::AsWritten | BlockMode::Verify => Role::Step,
                BlockMode::IfShowing => Role::Optional,
                BlockMode::Condition => Role::Condition,
            },
            mode: Some(block.mode),
            ..self.line(block.device, value)
        };
        if block.steps.is_empty() {
            return visit(line(self.sequence.header(block).0, String::new()));
        }
        block.steps.iter().try_for_each(|step| {
            let (cell, text) = self.sequence.source(step);
            visit(FlatStep { object: Some((&step.object.name, step.job)), ..line(cell, self.shown(step, text)) })
        })
    }

    /// A line of the sequence itself.
    fn line(self, device: usize, value: String) -> FlatStep<'a> {
        let Listing { plan, test, phase, sequence, depth } = self;
        let (device, cell) = (plan.devices[device].name.as_str(), sequence.cell());
        FlatStep { test, phase, device, cell, block: None, role: Role::Step, depth, mode: None, object: None, value }
    }

    fn shown(self, step: &Step, text: &str) -> String {
        match Form::of(text).map(Form::untimed) {
            _ if step.object.secret => SECRET.into(),
            Ok(Form::Text(_)) => text.into(),
            _ => self.expanded(text),
        }
    }

    /// A variable that is stored during the run stays as it is written.
    fn expanded(self, text: &str) -> String {
        let mut variables = Variables::default();
        for name in Variables::used_in(text) {
            let value = self.sequence.scope.get(name).map(|value| self.plan.secrets.shown(name, value));
            variables.set(name, value.map_or(format!("${{{name}}}"), String::from));
        }
        variables.expand(text).map_or(text.into(), String::from)
    }
}
