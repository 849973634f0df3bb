//! Defines the exit codes.

use crate::base::Problems;
use crate::journal::{self, Status};
use crate::report::Run;

/// How a command ends. Its number is the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Passed = 0,
    Failed = 1,
    /// Nothing has moved.
    BadInput = 2,
    /// A rig fault, an unreadable screen, or any other trouble after motion began.
    Trouble = 3,
    NoTests = 4,
    Interrupted = 130,
}

/// What every command gives. Problems are bad input: they are printed, and the exit code is 2.
pub(super) type CommandResult = Result<Exit, Problems>;

pub(super) fn exit_of(run: &Run) -> Exit {
    let any = |statuses: &[Status]| statuses.iter().any(|&status| run.count(status) > 0);
    let endings = || run.parts.iter().filter(|part| !part.is_made_good).map(|part| part.ending);
    if endings().any(|ending| ending == Some(&journal::RunEnd::Interrupted)) {
        Exit::Interrupted
    } else if endings().any(|ending| matches!(ending, None | Some(journal::RunEnd::Aborted(_))))
        || !run.gaps.is_empty()
        || any(&[Status::Unreadable, Status::Error, Status::Interrupted])
    {
        Exit::Trouble
    } else if any(&[Status::Failed]) || (run.flaky_fails() && any(&[Status::Flaky])) {
        Exit::Failed
    } else if run.withheld || any(&[Status::NotRun]) {
        // Captures of one cell disagree, or tests were left out with no failure to account for it.
        Exit::Trouble
    } else {
        Exit::Passed
    }
}
