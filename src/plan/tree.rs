//! Defines the parts of a plan: tests, their sequences, blocks and steps.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::parse::cell::Form;
use super::parse::data_table::DataTable;
use super::parse::entry::BlockMode;
use super::parse::variables::Scope;
use crate::base::{CellRef, Mode, Problem, Value, Variables, each_name_once};
use crate::gui_map::{Object, ScreenMap};
use crate::journal::Phase;
use crate::rig::Command;
use crate::wrappers::{self, Wrappers};

#[derive(Clone)]
pub struct Test {
    /// Tests of one row of a suite, or of one table, have the same number.
    pub set: usize,
    /// From 1, where the tests are repeated.
    pub round: Option<u32>,
    pub setup: Option<Arc<Sequence>>,
    pub body: Arc<Sequence>,
    pub teardown: Option<Arc<Sequence>>,
    pub(super) of_set: Arc<SetFacts>,
}

/// What a test inherits from the rows of the suites that run it.
#[derive(Clone, Default)]
pub struct SetFacts {
    /// Their `device`, `lang` and `vars`.
    pub conditions: Vec<(String, String)>,
    pub requirements: Vec<String>,
}

/// One column, as it runs on one device with one set of variables.
pub struct Sequence {
    pub entries: Vec<Entry>,
    pub scope: Scope,
    /// The device that it starts on.
    pub device: usize,
    pub(super) table: Arc<DataTable>,
    pub(super) column: usize,
    pub(super) outline: Outline,
}

/// What the callers of a sequence must know of it.
#[derive(Default)]
pub(super) struct Outline {
    /// Variables that it uses before they have a value, each with the cell of its first use.
    pub needs: Vec<(String, CellRef)>,
    /// Variables that it is sure to store.
    pub stores: BTreeSet<String>,
    /// With its links expanded. Each loop counts with all its rounds, and each `IF` with its longer branch.
    pub steps: u64,
    /// Rows of row tables, each of which is a test.
    pub rows: u64,
    /// The length of its longest chain of links.
    pub depth: usize,
    /// Whether it has any step, action or screen to wait for.
    pub does_something: bool,
}

pub enum Entry {
    Block(BlockRun),
    Link(Arc<Sequence>),
    /// The rows that `LINX` runs.
    Rows(Vec<Test>),
    Action(Box<SequenceAction>),
    Loop(Box<Loop>),
    Choice(Box<Choice>),
}

/// `REPEAT` or `UNTIL`. Like a [`Choice`], it runs no rows, and ends on the device that it began on.
pub struct Loop {
    /// As the sequence has it.
    pub line: String,
    pub device: usize,
    /// For an `UNTIL`, the most that may run.
    pub rounds: u32,
    pub until: Option<BlockRun>,
    pub body: Vec<Entry>,
}

/// `IF`.
pub struct Choice {
    /// As the sequence has it.
    pub line: String,
    pub condition: BlockRun,
    pub then: Vec<Entry>,
    pub otherwise: Vec<Entry>,
}

/// An entry that is one step by itself.
pub struct SequenceAction {
    /// As the sequence has it.
    pub line: String,
    pub device: usize,
    pub task: Task,
}

pub enum Task {
    /// The arguments may use variables.
    Call {
        command: Command,
        arguments: Vec<String>,
    },
    Eval(Box<dyn wrappers::Action>),
    /// Changes to the action's device.
    Device,
    Wait(Duration),
    Pause,
}

pub struct BlockRun {
    pub device: usize,
    pub screen: Arc<ScreenMap>,
    pub block_mode: BlockMode,
    pub mode: Mode,
    pub steps: Box<[Step]>,
    pub(super) block: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepJob {
    /// Press, or enter a value.
    Act,
    Check,
    /// Read a value for the cell.
    Generate,
    /// Read a value for a variable.
    Store,
}

/// A run may hold millions, so a step keeps neither its text nor its compiled action.
pub struct Step {
    pub object: Arc<Object>,
    pub job: StepJob,
    /// What its wrapper is asked to do, which is CHK for a cell that a GEN block leaves as it is.
    pub(super) mode: Mode,
    pub(super) row: u32,
}

impl Test {
    pub fn name(&self) -> &str {
        self.body.name()
    }

    /// Where its name stands.
    pub fn title(&self) -> CellRef {
        self.body.table.title(self.body.column)
    }

    pub fn description(&self) -> &str {
        let table = &self.body.table;
        let cell = table.description.and_then(|row| table.cell(row, table.columns[self.body.column].at));
        // A raised or struck-out word does no harm here.
        cell.and_then(|cell| cell.text().ok().or(cell.label())).unwrap_or_default().trim()
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.body.table.tags_of(self.body.column).into_iter().flatten()
    }

    /// Its own, then those of its suites.
    pub fn requirements(&self) -> Vec<String> {
        let own = self.body.table.requirements_of(self.body.column).into_iter().flatten();
        each_name_once(own.chain(self.of_set.requirements.iter().map(String::as_str)))
    }

    pub fn phases(&self) -> impl Iterator<Item = (Phase, &Arc<Sequence>)> {
        let phases = [
            (Phase::Setup, self.setup.as_ref()),
            (Phase::Test, Some(&self.body)),
            (Phase::Teardown, self.teardown.as_ref()),
        ];
        phases.into_iter().filter_map(|(phase, sequence)| Some((phase, sequence?)))
    }

    /// How many steps it has, with its setup, teardown and links.
    pub fn steps(&self) -> u64 {
        self.phases().map(|(_, sequence)| sequence.outline.steps).fold(0, u64::saturating_add)
    }

    /// How many verdicts it gives: its own, and one for each row that it runs.
    pub fn verdicts(&self) -> u64 {
        self.phases().map(|(_, sequence)| sequence.outline.rows).fold(1, u64::saturating_add)
    }

    /// The rows that it runs itself, in order.
    pub fn rows(&self) -> Vec<&Test> {
        self.phases().flat_map(|(_, sequence)| sequence.rows()).collect()
    }
}

impl Sequence {
    pub fn name(&self) -> &str {
        &self.table.columns[self.column].name
    }

    /// The cell that lists its entries.
    pub fn cell(&self) -> CellRef {
        self.table.sequence_cell(self.column)
    }

    pub fn block_name(&self, block: &BlockRun) -> &str {
        &self.table.blocks[block.block].name
    }

    /// The cell that holds a block's mode, and its text.
    pub fn header(&self, block: &BlockRun) -> (CellRef, &str) {
        self.cell_in(self.table.header_row(block.block))
    }

    /// The cell of a step, and its text.
    pub fn source(&self, step: &Step) -> (CellRef, &str) {
        self.cell_in(step.row)
    }

    fn cell_in(&self, row: u32) -> (CellRef, &str) {
        let column = self.table.columns[self.column].at;
        (self.table.place(row, column), self.table.text(row, column).unwrap_or_default())
    }

    /// How many verdicts its rows give.
    pub fn verdicts(&self) -> u64 {
        self.outline.rows
    }

    /// The rows that it runs, in order.
    pub fn rows(&self) -> Vec<&Test> {
        let mut rows = Vec::new();
        self.gather_rows(&mut rows);
        rows
    }

    fn gather_rows<'a>(&'a self, rows: &mut Vec<&'a Test>) {
        for entry in self.entries.iter().filter(|_| self.outline.rows > 0) {
            match entry {
                Entry::Link(linked) => linked.gather_rows(rows),
                Entry::Rows(tests) => rows.extend(tests),
                Entry::Block(_) | Entry::Action(_) | Entry::Loop(_) | Entry::Choice(_) => {}
            }
        }
    }
}

impl Step {
    /// The step that would compare the cell which this one captures.
    pub fn as_check(&self) -> Step {
        Step { object: self.object.clone(), job: StepJob::Check, mode: Mode::Chk, row: self.row }
    }
}

/// Turns steps into actions: once while planning, to find what is wrong with them, and again when they run.
pub struct Compiler {
    pub wrappers: Wrappers,
    /// The locale's decimal separator.
    pub(super) point: &'static str,
}

impl Compiler {
    pub fn compile(
        &self,
        step: &Step,
        text: &str,
        variables: &Variables,
    ) -> Result<Box<dyn wrappers::Action>, Problem> {
        self.wrappers.compile(&step.object, step.mode, &self.value(step, text, variables)?)
    }

    pub(super) fn value(&self, step: &Step, text: &str, variables: &Variables) -> Result<Value, Problem> {
        match step.job {
            StepJob::Generate => Ok(Value::Capture),
            StepJob::Act | StepJob::Check | StepJob::Store => Form::of(text)?.value(variables, self.point),
        }
    }
}
