//! Tries every part of a rig without touching the glass, and says what is wrong and how to mend it.

use std::time::Duration;

use super::backend::robot_screen::RobotScreen;
use super::calibration::quality::{self, Stream};
use super::calibration::steady;
use super::config::RigFile;
use super::error::OpenError;
use super::findings::Finding;
use super::hardware::Hardware;
use super::motion::robot_info::RobotInfo;
use super::open::Rig;
use crate::base::{Interrupt, Problem, Size, Stop};

/// Lists on phones begin to fling at some 30 mm/s, and a fling that is worth the name needs more.
const FLING_MM_S: f64 = 60.0;
/// Phones take a touch of 0.4 s for a long press.
const LONGEST_TAP: Duration = Duration::from_millis(300);

/// Examines the devices that are named, each with the size of its GUI map.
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
    for (name, _) in &rig.stills {
        report(Finding::Fine(format!("device {name}: its picture opens")));
    }
    rig.remotes.iter().flat_map(|remote| remote.borrow_mut().examine()).for_each(&mut *report);
    let Some(arm) = &rig.hardware.arm else { return Ok(()) };
    let RobotInfo { name, axis_limits, warnings, .. } = arm.borrow().info.clone();
    let (speed, acceleration) =
        (axis_limits.speed[0].min(axis_limits.speed[1]), axis_limits.acceleration[0].min(axis_limits.acceleration[1]));
    report(Finding::Fine(format!(
        "the robot runs {name}, homes, and moves at {speed:.0} mm/s and {acceleration:.0} mm/s²"
    )));
    warnings.into_iter().map(Finding::Warning).for_each(&mut *report);
    if speed.min((acceleration * 40.0).sqrt()) < FLING_MM_S {
        let slow = Problem::new("the robot is too slow to fling a list");
        report(Finding::Warning(slow.help("raise the speed and the acceleration of X and Y")));
    }
    for robot_screen in &rig.robot_screens {
        let robot_screen = &mut *robot_screen.borrow_mut();
        let tap = axis_limits.rising(robot_screen.mount.taught.press_mm) * 2;
        if tap > LONGEST_TAP {
            let what = format!("a tap lasts {} ms, which it may take for a long press", tap.as_millis());
            report(Finding::Warning(
                robot_screen.mount.problem(what, "lower press_mm, or raise the speed and the acceleration of Z"),
            ));
        }
        match examine_robot_screen(robot_screen) {
            Ok(findings) => findings.into_iter().for_each(&mut *report),
            Err(Stop::Rig(problem) | Stop::Test(problem)) => report(Finding::Fault(problem)),
            Err(Stop::Interrupted) => return Err(Stop::Interrupted),
        }
    }
    Ok(())
}

fn examine_robot_screen(robot_screen: &mut RobotScreen) -> Result<Vec<Finding>, Stop> {
    let help = "runs allow for that; to make it the new normal, teach robot_corners again and calibrate";
    let moved = robot_screen
        .locate_screen()?
        .into_iter()
        .map(|news| Problem::new(format!("{news} since it was calibrated")).help(help));
    let mut findings: Vec<_> = moved.map(Finding::Warning).collect();
    let (mount, view) = (&robot_screen.mount, robot_screen.view());
    if findings.is_empty() {
        findings.push(Finding::Fine(format!("device {}: it is where it was calibrated", mount.name)));
    }
    let taught = view.plane.across.length() / view.plane.down.length();
    if (taught * f64::from(mount.size.height) / f64::from(mount.size.width)).ln().abs() > 0.1 {
        let what = format!("its screen has another shape than its map's {} by {}", mount.size.width, mount.size.height);
        let help = "robot_corners start at the corner that is the map's top left";
        findings.push(Finding::Warning(mount.problem(what, help)));
    }
    let landmarks = &robot_screen.calibration.landmarks;
    findings.extend(quality::judge(
        mount,
        &view,
        &Stream::measure(&mount.camera)?,
        &steady(&mount.camera, 8)?,
        landmarks,
    ));
    Ok(findings)
}
