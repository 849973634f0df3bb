//! Tries every part of a rig without touching the glass, and says what is wrong and how to fix it.

use super::config::RigFile;
use super::error::OpenError;
use super::findings::Finding;
use super::hardware::Hardware;
use super::motion::robot_info::RobotInfo;
use super::open::Rig;
use super::robot::safety_stop::is_safety_stop;
use crate::base::{Interrupt, Problem, Size, Stop};

/// Lists on phones begin to fling at about 30 mm/s. A fling that scrolls far needs twice that.
const FLING_MM_S: f64 = 60.0;

/// Examines the named devices, each with the size of its GUI map.
pub fn doctor(
    file: &RigFile,
    devices: &[(&str, Size)],
    interrupt: Interrupt,
    report: &mut dyn FnMut(Finding),
) -> Result<(), OpenError> {
    let mut rig = Rig::on(Hardware::new(file, interrupt)?, devices)?;
    let result = examine(&rig, report);
    rig.finish();
    Ok(result?)
}

fn examine(rig: &Rig, report: &mut dyn FnMut(Finding)) -> Result<(), Stop> {
    rig.hardware.arm.iter().for_each(|arm| examine_robot(&arm.borrow().info, report));
    for (_, backend) in &rig.backends {
        match backend.0.borrow_mut().examine() {
            Ok(findings) => findings.into_iter().for_each(&mut *report),
            Err(stop) if is_safety_stop(&stop) => return Err(stop),
            Err(Stop::Rig(problem) | Stop::Test(problem)) => report(Finding::Fault(problem)),
            Err(Stop::Interrupted) => return Err(Stop::Interrupted),
        }
    }
    rig.instruments.examine(report)
}

fn examine_robot(RobotInfo { name, axis_limits, warnings, .. }: &RobotInfo, report: &mut dyn FnMut(Finding)) {
    let (speed, acceleration) =
        (axis_limits.speed[0].min(axis_limits.speed[1]), axis_limits.acceleration[0].min(axis_limits.acceleration[1]));
    report(Finding::Fine(format!(
        "the robot runs {name}, homes, and moves at {speed:.0} mm/s and {acceleration:.0} mm/s²"
    )));
    warnings.iter().cloned().map(Finding::Warning).for_each(&mut *report);
    if speed.min((acceleration * 40.0).sqrt()) < FLING_MM_S {
        let slow = Problem::new("the robot is too slow to fling a list");
        report(Finding::Warning(slow.help("raise the speed and the acceleration of X and Y")));
    }
}
