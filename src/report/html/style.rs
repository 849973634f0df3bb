//! Holds the style sheet of all pages, and names its classes.

use crate::journal::Status;

pub(in crate::report) const CSS: &str = include_str!("../templates/report.css");

pub(in crate::report) trait Styled {
    /// The class that gives an element its colours.
    fn class(&self) -> &'static str;
}

impl Styled for Status {
    fn class(&self) -> &'static str {
        if *self == Status::NotRun { "not-run" } else { self.word() }
    }
}
