//! Exports models and their cases as ordinary workbooks, as GraphWalker's JSON, and as TTCN-3.

mod cases;
mod graphwalker;
mod names;
mod sheets;
mod ttcn;

pub use cases::Cases;
pub use graphwalker::graphwalker;
pub use sheets::{add_sheet, model_workbook};
pub use ttcn::ttcn3;
