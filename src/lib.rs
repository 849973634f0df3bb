//! Runs tests that are written in Excel: a robot finger presses the device, and a camera verifies its screen.
//!
//! Workbook → plan → runner → events → reports. A module imports only from those listed before it.
//! Only the modules that the tests call are public, so that the compiler finds dead code in the others.

pub mod base;

mod gui_map;

pub mod journal;

pub mod sheet;

pub mod vision;

mod sim;

mod rig;

mod device;

mod wrappers;

mod mapping;

mod plan;

mod runner;

mod model;

mod report;

pub mod writeback;

mod session;

mod explore;

mod teach;

pub mod cli;

/// The ways into the parsers, for the program in `fuzz/`.
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz {
    pub use crate::{model::fuzz as model, plan::fuzz as plan, rig::fuzz as rig, sheet::fuzz as sheet};
}
