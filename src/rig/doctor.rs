//! Tries every part of a rig without touching the glass, and says what is wrong and how to mend it.

use std::time::Duration;

use super::calibrate::steady;
use super::findings::Finding;
use super::hardware::Hardware;
use super::quality::{self, Stream};
use super::robot::Traits;
use super::station::Station;
use super::{OpenError, Rig, RigFile};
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
    tell: &mut dyn FnMut(Finding),
) -> Result<(), OpenError> {
    let mut rig = Rig::on(Hardware::new(file, interrupt)?, devices)?;
    let result = examine(&rig, tell);
    rig.finish();
    Ok(result?)
}

fn examine(rig: &Rig, tell: &mut dyn FnMut(Finding)) -> Result<(), Stop> {
    for (name, _) in &rig.stills {
        tell(Finding::Fine(format!("device {name}: its picture opens")));
    }
    rig.remotes.iter().flat_map(|remote| remote.borrow_mut().examine()).for_each(&mut *tell);
    let Some(arm) = &rig.hardware.arm else { return Ok(()) };
    let Traits { name, pace, warnings, .. } = arm.borrow().traits.clone();
    let (speed, acceleration) = (pace.speed[0].min(pace.speed[1]), pace.acceleration[0].min(pace.acceleration[1]));
    tell(Finding::Fine(format!(
        "the robot runs {name}, homes, and moves at {speed:.0} mm/s and {acceleration:.0} mm/s²"
    )));
    warnings.into_iter().map(Finding::Warning).for_each(&mut *tell);
    if speed.min((acceleration * 40.0).sqrt()) < FLING_MM_S {
        let slow = Problem::new("the robot is too slow to fling a list");
        tell(Finding::Warning(slow.help("raise the speed and the acceleration of X and Y")));
    }
    for station in &rig.stations {
        let station = &mut *station.borrow_mut();
        let tap = pace.rising(station.post.taught.press_mm) * 2;
        if tap > LONGEST_TAP {
            let what = format!("a tap lasts {} ms, which it may take for a long press", tap.as_millis());
            tell(Finding::Warning(
                station.post.problem(what, "lower press_mm, or raise the speed and the acceleration of Z"),
            ));
        }
        match examine_station(station) {
            Ok(findings) => findings.into_iter().for_each(&mut *tell),
            Err(Stop::Rig(problem) | Stop::Test(problem)) => tell(Finding::Fault(problem)),
            Err(Stop::Interrupted) => return Err(Stop::Interrupted),
        }
    }
    Ok(())
}

fn examine_station(station: &mut Station) -> Result<Vec<Finding>, Stop> {
    let help = "runs allow for that; to make it the new normal, teach robot_corners again and calibrate";
    let moved =
        station.survey()?.into_iter().map(|news| Problem::new(format!("{news} since it was calibrated")).help(help));
    let mut findings: Vec<_> = moved.map(Finding::Warning).collect();
    let (post, view) = (&station.post, station.view());
    if findings.is_empty() {
        findings.push(Finding::Fine(format!("device {}: it is where it was calibrated", post.name)));
    }
    let taught = view.glass.across.length() / view.glass.down.length();
    if (taught * f64::from(post.size.height) / f64::from(post.size.width)).ln().abs() > 0.1 {
        let what = format!("its screen has another shape than its map's {} by {}", post.size.width, post.size.height);
        let help = "robot_corners start at the corner that is the map's top left";
        findings.push(Finding::Warning(post.problem(what, help)));
    }
    let landmarks = &station.calibration.landmarks;
    findings.extend(quality::judge(post, &view, &Stream::measure(&post.eye)?, &steady(&post.eye, 8)?, landmarks));
    Ok(findings)
}
