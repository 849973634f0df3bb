//! Defines how a part of a step ends: with a value, with a verdict that did not pass, or with a stop.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::{Problem, Stop, Verdict};
use crate::rig::InstrumentError;

/// Why a step goes no further: it has not passed, or the rig or the operator has stopped it.
#[derive(Clone, Debug)]
pub enum StepError {
    Verdict(Verdict),
    Stop(Stop),
}

impl StepError {
    /// If `hide` is true, a verdict gives only this reason, and not what was searched for or seen.
    pub fn hiding(self, hide: bool, why: &str) -> StepError {
        match self {
            StepError::Verdict(verdict) if hide => Verdict { seen: None, why: Some(why.into()), ..verdict }.into(),
            other => other,
        }
    }
}

impl From<Verdict> for StepError {
    fn from(verdict: Verdict) -> StepError {
        StepError::Verdict(verdict)
    }
}

impl From<Stop> for StepError {
    fn from(stop: Stop) -> StepError {
        StepError::Stop(stop)
    }
}

impl From<Problem> for StepError {
    fn from(problem: Problem) -> StepError {
        StepError::Stop(Stop::Test(problem))
    }
}

impl From<InstrumentError> for StepError {
    fn from(error: InstrumentError) -> StepError {
        match error {
            InstrumentError::Refused(what) => Verdict::failed(what).into(),
            InstrumentError::Down(stop) | InstrumentError::Stop(stop) => stop.into(),
        }
    }
}

/// The result of a part of a step. The `?` operator ends the step at the first part that does not pass.
pub type StepResult<T> = Result<T, StepError>;

/// Lets a step go on only if the verdict is a pass.
pub fn passing(verdict: Verdict) -> StepResult<Verdict> {
    if verdict.is_pass() { Ok(verdict) } else { Err(verdict.into()) }
}

/// Separates a verdict, which the caller can handle, from a stop, which it must pass on.
pub fn caught<T>(attempt: StepResult<T>) -> Result<Result<T, Verdict>, Stop> {
    match attempt {
        Ok(value) => Ok(Ok(value)),
        Err(StepError::Verdict(verdict)) => Ok(Err(verdict)),
        Err(StepError::Stop(stop)) => Err(stop),
    }
}

/// As [`caught`], for the judgement of a picture. A defect that one odd frame brings out must not end an unattended
/// run, so a panic stops only the test.
pub(super) fn guarded<T>(judge: impl FnOnce() -> StepResult<T>) -> Result<Result<T, Verdict>, Stop> {
    let defect = |_| {
        let problem = Problem::new("tapsheet has failed while it judged a picture");
        Stop::Test(problem.help("please report this as a bug, with the message on the console"))
    };
    caught(catch_unwind(AssertUnwindSafe(judge)).map_err(defect)?)
}
