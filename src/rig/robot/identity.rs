//! Names a robot in a way that other runs, with other rig files, also arrive at.

use std::path::Path;

use crate::rig::config::{Driver, RobotEntry};

/// The robot's port with links resolved, or its program with the arguments.
pub fn address(entry: &RobotEntry) -> String {
    match &entry.driver {
        Driver::Program(command) => format!("{:?}", (resolved(&command.program), &command.args)),
        Driver::Grbl | Driver::Marlin => resolved(Path::new(&entry.port)),
    }
}

fn resolved(path: &Path) -> String {
    // A bare name, such as COM3, is not a file in the current folder.
    let file = path.is_absolute().then(|| dunce::canonicalize(path).ok()).flatten();
    let file = file.as_deref().unwrap_or(path);
    format!("{}{}", file.display(), pseudo_terminal_birth(file).unwrap_or_default())
}

/// The number of a pseudo-terminal goes to an unrelated program once it is closed. Its creation time tells them apart.
#[cfg(unix)]
fn pseudo_terminal_birth(port: &Path) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let node = port.starts_with("/dev/pts").then(|| port.metadata().ok())??;
    Some(format!(" of {}.{}", node.ctime(), node.ctime_nsec()))
}

#[cfg(not(unix))]
fn pseudo_terminal_birth(_: &Path) -> Option<String> {
    None
}
