//! Keeps a robot still after a feed hold, an open door, an emergency stop or a limit alarm, until a person allows motion.
//!
//! Opening the port restarts many controllers, and they then forget the stop. So it is also recorded in files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Robot, identity};
use crate::base::{Place, Problem, ProblemKind, RigFault, Stop, read_toml, short_fingerprint, shown_path, write_new};
use crate::rig::config::{RigFile, RobotEntry};
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::CheckedMove;
use crate::rig::motion::robot_info::RobotInfo;

pub fn is_safety_stop(stop: &Stop) -> bool {
    matches!(stop, Stop::Rig(problem) if problem.kind == ProblemKind::Rig(RigFault::SafetyStop))
}

#[derive(Default, Serialize, Deserialize)]
struct Note {
    reason: String,
    /// All names under which the stop is recorded, so that clearing one clears all.
    names: Vec<String>,
}

/// The files that say that one robot is stopped.
pub struct StopRecord {
    /// A port can get another number, and two rig files can name one port. So the robot's address and its rig file
    /// each count as a name.
    names: Vec<String>,
    place: Place,
    help: String,
}

/// The user's own folder survives a restart of the computer. The temporary folder is seen by other users.
fn folders() -> impl Iterator<Item = PathBuf> {
    let own = dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("tapsheet"));
    own.into_iter().chain([std::env::temp_dir()])
}

fn files_for(names: &[String]) -> impl Iterator<Item = PathBuf> {
    let file_name = |name: &String| format!("tapsheet-safety-stop-{}.toml", short_fingerprint(name));
    folders().flat_map(move |folder| names.iter().map(move |name| folder.join(file_name(name))))
}

/// A damaged note still means that the robot is stopped.
fn read_note(path: &Path) -> Note {
    read_toml(path).unwrap_or_else(|_| Note { reason: "the robot was stopped".into(), ..Note::default() })
}

impl StopRecord {
    pub fn of(file: &RigFile, entry: &RobotEntry) -> StopRecord {
        let rig_file = file.path().map(|path| dunce::canonicalize(path).unwrap_or(path.into()).display().to_string());
        let address = (!file.is_simulated()).then(|| identity::address(entry));
        let option = file.path().filter(|path| path.exists()).map(|path| format!(" --rig {}", shown_path(path)));
        let help = format!(
            "remove the cause and make sure that the arm can move safely; then run `tapsheet allow-motion{}`, \
             or press \"Allow motion\" on the teach page",
            option.unwrap_or_default()
        );
        let place = if file.is_simulated() { file.place() } else { entry.place.clone() };
        StopRecord { names: rig_file.into_iter().chain(address).collect(), place, help }
    }

    fn notes(&self) -> impl Iterator<Item = Note> {
        files_for(&self.names).filter(|path| path.exists()).map(|path| read_note(&path))
    }

    /// Why and when the robot was stopped, if it was.
    pub fn reason(&self) -> Option<String> {
        self.notes().next().map(|note| note.reason)
    }

    /// It is enough that one of the folders can be written.
    fn write(&self, reason: &str) -> bool {
        let reason = format!("{reason} on {}", chrono::Local::now().format("%Y-%m-%d at %H:%M"));
        let text = toml::to_string(&Note { reason, names: self.names.clone() }).unwrap_or_default();
        folders().for_each(|folder| _ = std::fs::create_dir_all(folder));
        files_for(&self.names).for_each(|path| _ = write_new(&path, text.as_bytes()));
        self.reason().is_some()
    }

    fn erase(&self) -> Result<(), Problem> {
        let names: Vec<String> = self.notes().flat_map(|note| note.names).chain(self.names.clone()).collect();
        files_for(&names).try_for_each(|path| match std::fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound && path.exists() => {
                Err(Problem::io("remove", &path, error).help("run this command as the user who ran the tests"))
            }
            _ => Ok(()),
        })
    }

    fn stop(&self, message: String) -> Stop {
        Stop::rig(RigFault::SafetyStop, Problem::new(message).at(self.place.clone()).help(&self.help))
    }
}

/// Stands between every robot and its users. After a safety stop it passes nothing on to the robot.
pub struct StopGuard {
    robot: Box<dyn Robot>,
    record: StopRecord,
    stop: Option<Stop>,
}

impl StopGuard {
    pub fn new(robot: Box<dyn Robot>, record: StopRecord) -> StopGuard {
        StopGuard { robot, record, stop: None }
    }

    fn unless_stopped<T>(&mut self, act: impl FnOnce(&mut dyn Robot) -> Result<T, Stop>) -> Result<T, Stop> {
        if let Some(stop) = &self.stop {
            return Err(stop.clone());
        }
        act(&mut *self.robot).map_err(|stop| match &stop {
            Stop::Rig(Problem { message, .. }) if is_safety_stop(&stop) => {
                tracing::debug!("safety stop: {message}");
                let unrecorded = "; this could not be saved to a file, so the next command will move the robot";
                let warning = if self.record.write(message) { "" } else { unrecorded };
                self.stop.insert(self.record.stop(format!("{message}{warning}"))).clone()
            }
            _ => stop,
        })
    }
}

impl Robot for StopGuard {
    fn connect(&mut self) -> Result<RobotInfo, Stop> {
        // The controller may forget a stop when its port is opened again, so it is asked first.
        if let Err(stop) = self.poll_safety_stop()
            && is_safety_stop(&stop)
        {
            return Err(stop);
        }
        match self.record.reason() {
            Some(reason) => Err(self.record.stop(format!("{reason}, and nobody has allowed motion since then"))),
            None => self.unless_stopped(|robot| robot.connect()),
        }
    }

    fn home(&mut self) -> Result<Tip, Stop> {
        self.unless_stopped(|robot| robot.home())
    }

    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
        self.unless_stopped(|robot| robot.perform(stroke))
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.unless_stopped(|robot| robot.finish())
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        self.unless_stopped(|robot| robot.position())
    }

    fn halt(&mut self) -> Result<Tip, Stop> {
        self.unless_stopped(|robot| robot.halt())
    }

    fn poll_safety_stop(&mut self) -> Result<(), Stop> {
        self.unless_stopped(|robot| robot.poll_safety_stop())
    }

    fn clear_safety_stop(&mut self) -> Result<(), Stop> {
        self.stop = None;
        self.unless_stopped(|robot| robot.clear_safety_stop())?;
        self.record.erase().map_err(Stop::Rig)
    }
}

/// A stop that came after the last move must be recorded too.
impl Drop for StopGuard {
    fn drop(&mut self) {
        _ = self.poll_safety_stop();
    }
}
