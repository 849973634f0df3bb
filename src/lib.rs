//! Tests written in Excel, pressed by a robot finger and verified by camera.
//!
//! Workbook → plan → runner → events → reports. A module imports only from those listed before it.

pub mod base;

pub mod gui_map;

pub mod journal;

pub mod sheet;

pub mod vision;

pub mod sim;

pub mod rig;

pub mod device;

pub mod wrappers;

pub mod plan;

pub mod runner;

pub mod model;

pub mod report;

pub mod writeback;

pub mod teach;

pub mod cli;
