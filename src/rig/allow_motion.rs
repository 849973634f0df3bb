//! Carries out a person's decision that a robot may move again after a safety stop.

use super::config::RigFile;
use super::error::OpenError;
use super::hardware::Hardware;
use super::robot::safety_stop::StopRecord;
use crate::base::{Interrupt, Problem};

/// Takes the controller out of its stop, and removes the record of the stop. Nothing moves.
/// Returns why the robot had stopped, if that was recorded.
pub fn allow_motion(file: &RigFile, interrupt: Interrupt) -> Result<Option<String>, OpenError> {
    let entry = file.robot.as_ref().ok_or_else(|| Problem::new("this rig has no robot").at(file.place()))?;
    let reason = StopRecord::of(file, entry).reason();
    let mut hardware = Hardware::new(file, interrupt)?;
    hardware.robot(entry)?.clear_safety_stop()?;
    Ok(reason)
}
