//! Defines the exit codes.

use crate::base::Problems;
use crate::session::RunOutcome;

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

impl From<RunOutcome> for Exit {
    fn from(outcome: RunOutcome) -> Exit {
        match outcome {
            RunOutcome::Passed => Exit::Passed,
            RunOutcome::Failed => Exit::Failed,
            RunOutcome::Trouble => Exit::Trouble,
            RunOutcome::Interrupted => Exit::Interrupted,
        }
    }
}
