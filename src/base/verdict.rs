//! Defines how a step ends. A [`Verdict`] is a finding about the device. A [`Stop`] means that the step could not be done.

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use super::problem_kind::{ProblemKind, RigFault};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    /// The picture shows neither that it passed nor that it failed.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Outcome,
    /// What the object showed, as a cell would hold it. If it is unreadable, this is only a best guess.
    pub seen: Option<String>,
    /// Why it did not pass, if `seen` does not explain that.
    pub why: Option<String>,
}

impl Verdict {
    pub fn passed() -> Verdict {
        Verdict { outcome: Outcome::Passed, seen: None, why: None }
    }

    pub fn failed(why: impl Into<String>) -> Verdict {
        Verdict { outcome: Outcome::Failed, seen: None, why: Some(why.into()) }
    }

    pub fn unreadable(why: impl Into<String>) -> Verdict {
        Verdict { outcome: Outcome::Unreadable, seen: None, why: Some(why.into()) }
    }

    /// The verdict on something that was seen for certain.
    pub fn compared(holds: bool, seen: impl Into<String>) -> Verdict {
        Verdict { outcome: if holds { Outcome::Passed } else { Outcome::Failed }, seen: Some(seen.into()), why: None }
    }

    pub fn seeing(self, seen: impl Into<String>) -> Verdict {
        Verdict { seen: Some(seen.into()), ..self }
    }

    pub fn is_pass(&self) -> bool {
        self.outcome == Outcome::Passed
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stop {
    /// The robot, the camera or the connection failed, or the device has moved. The rig must recover.
    #[error("{0}")]
    Rig(Problem),
    /// The test asks for something that cannot be done, and `check` could not know that. The rig works.
    #[error("{0}")]
    Test(Problem),
    #[error("interrupted")]
    Interrupted,
}

impl Stop {
    pub fn rig(fault: RigFault, problem: Problem) -> Stop {
        Stop::Rig(problem.of_kind(ProblemKind::Rig(fault)))
    }
}
