//! Says why a request of the page was not carried out.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::base::{Problem, ProblemKind, Problems, RigFault, Stop};
use crate::rig::OpenError;

pub type Answer<T = Json> = Result<T, Refusal>;

/// A reason to ask the tester before a change is made. The page repeats the request if the tester agrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concern {
    EditedElsewhere,
    BreaksTests,
}

#[derive(Debug)]
pub struct Refusal {
    problems: Problems,
    /// The rig must be connected again.
    rig_fault: bool,
    concern: Option<Concern>,
}

impl Concern {
    /// Refuses with the problems that `find` gives, unless the tester has agreed to go on despite this concern.
    pub fn raise(self, despite: &[Concern], find: impl FnOnce() -> Vec<Problem>) -> Answer<()> {
        let problems = Problems(if despite.contains(&self) { Vec::new() } else { find() });
        problems.or(()).map_err(|problems| Refusal { concern: Some(self), ..problems.into() })
    }
}

impl Refusal {
    pub fn json(&self) -> Json {
        let is_stopped = self.problems.0.iter().any(|it| it.kind == ProblemKind::Rig(RigFault::SafetyStop));
        json!({
            "problems": all_shown(&self.problems.0),
            "rigFault": self.rig_fault,
            "safetyStop": is_stopped,
            "concern": self.concern,
        })
    }
}

impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Refusal {
        Refusal { problems, rig_fault: false, concern: None }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Refusal {
        Problems::from(problem).into()
    }
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Refusal {
        match stop {
            Stop::Rig(problem) => Refusal { rig_fault: true, ..problem.into() },
            Stop::Test(problem) => problem.into(),
            Stop::Interrupted => Problem::new("stopped").into(),
        }
    }
}

impl From<OpenError> for Refusal {
    fn from(error: OpenError) -> Refusal {
        match error {
            OpenError::BadInput(problems) => problems.into(),
            OpenError::Stop(stop) => stop.into(),
        }
    }
}

/// A problem in the form that the page shows.
pub fn shown(problem: &Problem) -> Json {
    json!({ "message": problem.message, "place": problem.place.as_ref().map(ToString::to_string), "help": problem.help })
}

pub fn all_shown(problems: &[Problem]) -> Json {
    problems.iter().map(shown).collect()
}
