//! Understands everything before anything moves: tables, suites and GUI maps in, a plan whose every name is resolved
//! out, or else all the problems.
//!
//! A plan is a tree. A column that many tests link is resolved once and shared, and a step only points at its cell.

mod block;
mod cell;
mod deal;
mod entry;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod library;
mod parts;
mod planner;
mod recorded;
mod scope;
mod script;
mod secrets;
mod select;
mod sequence;
mod suite;
mod table;
pub mod template;
mod test_list;
mod tree;
mod usage;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cell::{Form, cell_for};
pub use entry::Manner;
pub use library::split_target;
pub use parts::Part;
pub use recorded::{Recorded, RecordedStep};
pub use scope::{Scope, texts_of};
pub use script::ScriptLine;
pub use secrets::Secrets;
pub use suite::Ask;
pub use tree::{Action, BlockRun, Compiler, Entry, Job, Sequence, Step, Task, Test};
pub use usage::Usage;

use crate::base::{Problem, Problems, Project, Variables};
use crate::gui_map::GuiMap;
use crate::journal;
use crate::rig::RigFile;

/// What is to be planned, beyond the workbook.
#[derive(Default)]
pub struct Request<'a> {
    pub sheet: Option<&'a str>,
    /// A test list.
    pub tests: Option<&'a str>,
    pub tags: &'a [String],
    pub skip_tags: &'a [String],
    pub variables: Variables,
    pub language: Option<&'a str>,
    /// Capture plain expected values anew, as `gen` does.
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
    pub workbooks: Vec<journal::Workbook>,
    /// The workbooks that hold a cell which is to be captured.
    pub generated_workbooks: BTreeSet<PathBuf>,
    /// Every table of those workbooks, and whether a test runs any of it.
    tables: Vec<(Arc<table::Table>, bool)>,
}

pub struct PlannedDevice {
    pub name: String,
    /// Missing if no test uses the device.
    pub map: Option<Arc<GuiMap>>,
}

impl Plan {
    pub fn new(project: &Project, rig: &RigFile, workbook: &Path, request: &Request) -> Result<Plan, Problems> {
        let mut planner = planner::Planner::new(project, rig, request)?;
        let tests = planner.select(workbook).iter().filter_map(|choice| planner.whole_test(choice)).collect();
        planner.finish(tests)
    }

    /// The tables that the tests use, as a journal keeps them.
    pub fn tables(&self) -> impl Iterator<Item = journal::Table> {
        self.tables.iter().filter(|(_, used)| *used).map(|(table, _)| self.secrets.copy_of(table))
    }
}
