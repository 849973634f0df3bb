//! Sums up a run in one word.

use crate::journal::{RunEnd, Status};
use crate::report::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    Passed,
    /// The device was wrong, and nothing else.
    Failed,
    /// A rig fault, an unreadable screen, or any other problem after motion began.
    Trouble,
    Interrupted,
}

impl RunOutcome {
    pub fn of(run: &Run) -> RunOutcome {
        let any = |statuses: &[Status]| statuses.iter().any(|&status| run.count(status) > 0);
        let endings = || run.parts.iter().filter(|part| !part.is_completed_by_rerun).map(|part| part.ending);
        if endings().any(|ending| ending == Some(&RunEnd::Interrupted)) {
            RunOutcome::Interrupted
        } else if endings().any(|ending| matches!(ending, None | Some(RunEnd::Aborted(_))))
            || !run.gaps.is_empty()
            || any(&[Status::Unreadable, Status::Error, Status::Interrupted])
        {
            RunOutcome::Trouble
        } else if any(&[Status::Failed]) || (run.flaky_fails() && any(&[Status::Flaky])) {
            RunOutcome::Failed
        } else if run.withheld || any(&[Status::NotRun]) {
            // Captures of one cell disagree, or tests were left out with no failure to explain it.
            RunOutcome::Trouble
        } else {
            RunOutcome::Passed
        }
    }
}
