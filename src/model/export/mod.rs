//! Models and their cases for others to read: ordinary workbooks, GraphWalker's JSON, and TTCN-3.

mod cases;
mod graphwalker;
mod sheets;
mod ttcn;

pub use cases::Cases;
pub use graphwalker::graphwalker;
pub use sheets::model_workbook;
pub use ttcn::ttcn3;
