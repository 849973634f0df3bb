//! Says why a file cannot be read.

use std::path::Path;

use crate::base::Problem;

/// The largest size of a file, zipped or unzipped. A table of 10,000 tests has about 15 MB.
pub(super) const MAX_BYTES: u64 = 500_000_000;

/// Why a file cannot be read: either a [`Problem`] of ours, or the error of a parser.
pub(super) struct ReadError(Box<dyn std::error::Error>);

impl<E: Into<Box<dyn std::error::Error>>> From<E> for ReadError {
    fn from(error: E) -> ReadError {
        ReadError(error.into())
    }
}

impl ReadError {
    pub(super) fn problem(self, path: &Path) -> Problem {
        let damaged = |cause| {
            Problem::new(format!("the workbook is damaged or incomplete ({cause})"))
                .help("copy it again, take it from a backup, or let Excel repair it")
        };
        self.0.downcast().map_or_else(damaged, |known: Box<Problem>| *known).at(path)
    }
}

pub(super) fn too_large() -> Problem {
    Problem::new(format!("the workbook is larger than {} MB when unzipped", MAX_BYTES / 1_000_000))
        .help("move the tests to a workbook of their own")
}
