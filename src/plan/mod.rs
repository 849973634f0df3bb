//! Builds a plan from tables, suites and GUI maps before anything moves. Either every name in the plan is resolved, or
//! the caller gets all the problems.
//!
//! A plan is a tree. A column that many tests link is resolved once and shared, and a step only points at its cell.

pub mod authoring;
mod flatten;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod parse;
mod resolve;
mod secrets;
mod sharding;
mod tree;
mod usage;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use authoring::recorded::{Recorded, RecordedStep};
pub use authoring::template;
pub use flatten::{FlatStep, Role};
pub use parse::cell::{Form, cell_for};
pub use parse::entry::BlockMode;
pub use parse::suite::Ask;
pub use parse::target::split_target;
pub use parse::variables::{ROUND, Scope, texts_of};
pub use resolve::parts::Part;
pub use secrets::Secrets;
pub use tree::{BlockRun, Choice, Compiler, Entry, Loop, Sequence, SequenceAction, Step, StepJob, Task, Test};
pub use usage::Usage;

use crate::base::{Problem, Variables};
use crate::gui_map::GuiMap;
use crate::journal;
use parse::data_table;

/// What is to be planned, beyond the workbook.
#[derive(Default)]
pub struct Request<'a> {
    pub sheet: Option<&'a str>,
    /// A test list.
    pub tests: Option<&'a str>,
    pub tags: &'a [String],
    pub skip_tags: &'a [String],
    pub variables: Variables,
    /// The names of the variables whose values came from the environment. Those values are secret.
    pub from_environment: Vec<String>,
    pub language: Option<&'a str>,
    /// Capture plain expected values again, as `gen` does.
    pub regenerate: bool,
    /// Refuse GEN headers.
    pub frozen: bool,
    /// The operator, if there is one.
    pub ask: Option<Ask<'a>>,
}

pub struct Plan {
    pub tests: Vec<Test>,
    /// The rig's devices, in its order. Entries of the plan count in this list.
    pub devices: Vec<PlannedDevice>,
    pub compiler: Compiler,
    pub secrets: Secrets,
    /// Worth knowing, but no reason not to run.
    pub warnings: Vec<Problem>,
    /// Every workbook that was read.
    pub workbooks: Vec<journal::WorkbookInfo>,
    /// The workbooks that hold a cell which is to be captured.
    pub generated_workbooks: BTreeSet<PathBuf>,
    /// Every table of those workbooks, and whether a test runs any of it.
    tables: Vec<(Arc<data_table::DataTable>, bool)>,
}

pub struct PlannedDevice {
    pub name: String,
    /// Missing if no test uses the device.
    pub map: Option<Arc<GuiMap>>,
}

impl Plan {
    /// The tables that the tests use, as a journal keeps them.
    pub fn tables(&self) -> impl Iterator<Item = journal::TableCopy> {
        self.tables.iter().filter(|(_, used)| *used).map(|(table, _)| self.secrets.copy_of(table))
    }
}
