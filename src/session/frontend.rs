//! Defines how a session speaks to the user.

use std::path::Path;
use std::sync::Arc;

use crate::base::Problem;
use crate::journal::Event;
use crate::report::Run;
use crate::writeback::Written;

/// Takes a question and a proposed answer, and returns the operator's answer.
pub type Operator = Arc<dyn Fn(&str, &str) -> String + Send + Sync>;

/// Several rigs may call it at the same time.
pub trait Frontend: Sync {
    /// Called for each event, after it has been written to the journal.
    fn event(&self, event: &Event);

    /// Something went wrong after the rig began to move.
    fn error(&self, problem: &Problem);

    fn warning(&self, _problem: &Problem) {}

    /// The folder that was asked for held an earlier run, which has been moved to this path.
    fn earlier_run_moved(&self, _path: &Path) {}

    /// Called at the end, unless nothing has moved. `reports` is their folder, if they could be written.
    fn results(&self, _run: &Run, _written: &Written, _reports: Option<&Path>) {}

    /// None if nobody can answer questions.
    fn operator(&self) -> Option<Operator> {
        None
    }
}
