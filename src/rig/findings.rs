//! Defines the results that `calibrate` and `doctor` report.

use crate::base::Problem;

#[derive(Clone, Debug)]
pub enum Finding {
    Fine(String),
    /// Tests can run, but some may be unreadable or slow.
    Warning(Problem),
    Fault(Problem),
}

impl Finding {
    pub fn is_fault(&self) -> bool {
        matches!(self, Finding::Fault(_))
    }
}
