//! Says why a rig could not be opened.

use crate::base::{Problem, Problems, Stop};

#[derive(Debug)]
pub enum OpenError {
    /// Nothing has moved.
    BadInput(Problems),
    Stop(Stop),
}

impl From<Problem> for OpenError {
    fn from(problem: Problem) -> OpenError {
        OpenError::BadInput(problem.into())
    }
}

impl From<Problems> for OpenError {
    fn from(problems: Problems) -> OpenError {
        OpenError::BadInput(problems)
    }
}

impl From<Stop> for OpenError {
    fn from(stop: Stop) -> OpenError {
        OpenError::Stop(stop)
    }
}
