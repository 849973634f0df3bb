//! Names the ways in which a result can change from one run to another.

use serde::{Deserialize, Serialize};

use crate::journal::Status;

/// The most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::report) enum Kind {
    Broken,
    BrokenFurther,
    BrokenOtherwise,
    FailedCheckRemoved,
    ChecksNothing,
    ChecksLess,
    Flaky,
    NotRun,
    Generated,
    Fixed,
    NoLongerFlaky,
    BrokenLess,
    StillBroken,
    Slower,
    Figure,
    RunAgain,
    Added,
    Missing,
    Condition,
}

impl Kind {
    pub fn word(self) -> &'static str {
        self.word_and_tone().0
    }

    /// Whose colour it takes.
    pub fn tone(self) -> Status {
        self.word_and_tone().1
    }

    fn word_and_tone(self) -> (&'static str, Status) {
        match self {
            Kind::Broken => ("newly broken", Status::Failed),
            Kind::BrokenFurther => ("broken in more places", Status::Failed),
            Kind::BrokenOtherwise => ("broken in another way", Status::Failed),
            Kind::FailedCheckRemoved => ("failing check removed", Status::Error),
            Kind::ChecksNothing => ("now checking nothing", Status::Error),
            Kind::ChecksLess => ("now checking less", Status::Error),
            Kind::Flaky => ("newly flaky", Status::Flaky),
            Kind::NotRun => ("not run this time", Status::Error),
            Kind::Generated => ("generated, not checked", Status::Generated),
            Kind::Fixed => ("fixed", Status::Passed),
            Kind::NoLongerFlaky => ("no longer flaky", Status::Passed),
            Kind::BrokenLess => ("broken in fewer places", Status::Error),
            Kind::StillBroken => ("still broken", Status::Error),
            Kind::Slower => ("slower", Status::Error),
            Kind::Figure => ("measure changed", Status::Generated),
            Kind::RunAgain => ("not run last time", Status::Generated),
            Kind::Added => ("new", Status::Generated),
            Kind::Missing => ("not in this run", Status::NotRun),
            Kind::Condition => ("condition changed", Status::NotRun),
        }
    }
}
