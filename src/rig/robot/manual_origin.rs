//! Lets a robot with no homing switches count its positions from a mark, on which a person has put the arm.
//!
//! A run that was killed leaves the arm anywhere, and counting from there would drive the finger into the glass. So a
//! file says that the arm is on its mark. It is removed before the arm leaves, and made again when the arm is back.

use std::path::PathBuf;

use super::Robot;
use crate::base::{Place, Problem, RigFault, Stop, short_fingerprint};
use crate::rig::config::RobotEntry;
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::CheckedMove;
use crate::rig::motion::robot_info::RobotInfo;

/// Less than any motor's step.
const ON_MARK_MM: f64 = 0.001;

struct ManualOrigin {
    robot: Box<dyn Robot>,
    note: PathBuf,
    place: Place,
    /// The mark, as the controller counts.
    origin: Tip,
    /// Whether the queued strokes end on the mark.
    returning: bool,
}

fn note_for(entry: &RobotEntry) -> PathBuf {
    let key = short_fingerprint(&entry.port);
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("tapsheet").join(format!("on-its-mark-{key}"))
}

fn make(note: &std::path::Path) -> Result<(), Problem> {
    let made = std::fs::create_dir_all(note.parent().unwrap_or(note)).and_then(|()| std::fs::write(note, ""));
    made.map_err(|error| Problem::io("write", note, error))
}

/// Records that a person has put the arm on its mark.
pub fn confirm_on_mark(entry: &RobotEntry) -> Result<(), Problem> {
    if entry.homing { Ok(()) } else { make(&note_for(entry)) }
}

/// Returns the robot unchanged if it has homing switches.
pub fn counting_from_mark(entry: &RobotEntry, robot: Box<dyn Robot>) -> Box<dyn Robot> {
    if entry.homing {
        return robot;
    }
    let (note, place) = (note_for(entry), entry.place.clone());
    Box::new(ManualOrigin { robot, note, place, origin: Tip::default(), returning: false })
}

impl ManualOrigin {
    fn on_bed(&self, counted: Tip) -> Tip {
        (counted.at - self.origin.at).at_height(counted.z - self.origin.z)
    }
}

impl Robot for ManualOrigin {
    fn connect(&mut self) -> Result<RobotInfo, Stop> {
        self.returning = false;
        Ok(RobotInfo { travel: None, ..self.robot.connect()? })
    }

    fn home(&mut self) -> Result<Tip, Stop> {
        if !self.note.exists() {
            let problem = Problem::new("the robot has no homing switches, and its arm may be off its mark");
            let help = "put the arm on its mark, and say so in the Rig pane of `tapsheet teach`";
            return Err(Stop::rig(RigFault::Position, problem.at(self.place.clone()).help(help)));
        }
        self.origin = self.robot.home()?;
        Ok(Tip::default())
    }

    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
        if self.note.exists() {
            std::fs::remove_file(&self.note).map_err(|error| Stop::Rig(Problem::io("remove", &self.note, error)))?;
        }
        self.returning = false;
        self.robot.perform(&stroke.counted_from(self.origin))?;
        self.returning = stroke.end().distance(Tip::default()) < ON_MARK_MM;
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Stop> {
        let returning = std::mem::take(&mut self.returning);
        self.robot.finish()?;
        if returning { make(&self.note).map_err(Stop::Rig) } else { Ok(()) }
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        self.robot.position().map(|counted| self.on_bed(counted))
    }

    fn halt(&mut self) -> Result<Tip, Stop> {
        self.returning = false;
        self.robot.halt().map(|counted| self.on_bed(counted))
    }

    fn poll_safety_stop(&mut self) -> Result<(), Stop> {
        self.robot.poll_safety_stop()
    }

    fn clear_safety_stop(&mut self) -> Result<(), Stop> {
        self.robot.clear_safety_stop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rig::motion::jog_limits::{Axis, JogLimits};
    use crate::rig::motion::known_surfaces::KnownSurfaces;

    /// Goes where it is sent, and counts from wherever it was switched on.
    struct Gantry(Tip);

    impl Robot for Gantry {
        fn connect(&mut self) -> Result<RobotInfo, Stop> {
            Ok(RobotInfo::default())
        }
        fn home(&mut self) -> Result<Tip, Stop> {
            Ok(self.0)
        }
        fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
            assert!(stroke.steps().take(1).all(|(from, _)| from.distance(self.0) < 1e-9));
            self.0 = stroke.end();
            Ok(())
        }
        fn finish(&mut self) -> Result<(), Stop> {
            Ok(())
        }
        fn position(&mut self) -> Result<Tip, Stop> {
            Ok(self.0)
        }
        fn halt(&mut self) -> Result<Tip, Stop> {
            Ok(self.0)
        }
        fn poll_safety_stop(&mut self) -> Result<(), Stop> {
            Ok(())
        }
    }

    #[test]
    fn an_arm_that_was_left_off_its_mark_is_not_trusted_until_it_is_back() {
        let folder = tempfile::tempdir().unwrap();
        let (note, place, zero) = (folder.path().join("note"), Place::File("rig.toml".into()), Tip::default());
        let robot = Box::new(Gantry([7.0, -3.0, 2.0].into()));
        let mut robot = ManualOrigin { robot, note: note.clone(), place, origin: zero, returning: false };
        assert!(robot.home().is_err());
        make(&note).unwrap();
        assert_eq!(robot.home(), Ok(zero));

        let mut limits = JogLimits::new(zero, None);
        robot
            .perform(&limits.nudge(zero, Axis::X, 20.0, &KnownSurfaces::default()).unwrap())
            .and_then(|()| robot.finish())
            .unwrap();
        let at = robot.position().unwrap();
        assert_eq!(at.axes(), [20.0, 0.0, 0.0]);
        assert!(robot.home().is_err());

        robot.perform(&limits.back_to(at, zero)).and_then(|()| robot.finish()).unwrap();
        assert_eq!(robot.home(), Ok(zero));
    }
}
