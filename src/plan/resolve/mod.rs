//! Resolves every name in the parsed tables against the GUI maps and the rig, and builds the plan.

mod binding;
mod block;
mod control;
mod draft;
mod oversights;
pub mod parts;
pub mod planner;
mod readable;
mod select;
mod sequence;
mod unread;

use std::path::Path;

use super::{Plan, Request};
use crate::base::{Problems, Project};
use crate::rig::RigFile;

impl Plan {
    pub fn new(project: &Project, rig: &RigFile, workbook: &Path, request: &Request) -> Result<Plan, Problems> {
        let mut planner = planner::Planner::new(project, rig, request)?;
        let tests = planner.select(workbook).iter().filter_map(|choice| planner.whole_test(choice)).collect();
        planner.find_oversights();
        planner.finish(tests)
    }
}
