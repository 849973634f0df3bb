//! What GEN captured, from the journal into the tester's workbooks.

use std::path::Path;

use crate::base::Problem;
use crate::journal::{Event, captured_blocks};

/// What became of the captures. All three are empty if there were none.
#[derive(Debug, Default)]
pub struct Written {
    /// What was done, a line each.
    pub lines: Vec<String>,
    /// What was only listed, and why. These are warnings: nothing is lost.
    pub held: Vec<Problem>,
    /// What went wrong. With any of these, a run ends as trouble.
    pub failed: Vec<Problem>,
}

/// Lists a run's captures in its folder and, unless they are to be reviewed first, writes them.
pub fn apply(events: &[Event], _folder: &Path, _review: bool) -> Written {
    let unwritten = |block: &crate::journal::CapturedBlock| Problem::new("not written").at(block.header.clone());
    Written { failed: captured_blocks(events).iter().map(unwritten).collect(), ..Written::default() }
}

/// Why captures could only be listed for this workbook, were the run to end now. Worth a warning before it starts.
pub fn obstacle(_book: &Path) -> Option<Problem> {
    None
}
