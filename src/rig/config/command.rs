//! Describes a program that the rig file names, and checks before anything moves that it can be started.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::{Problem, shown_path};

/// The first argument of these programs is a script, unless it is an option.
const INTERPRETERS: [&str; 8] = ["sh", "bash", "python", "python3", "py", "node", "perl", "ruby"];

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Where it runs: beside the rig file.
    pub folder: PathBuf,
}

impl Command {
    /// `what` names it in a message.
    pub(super) fn new(what: &str, words: &[String], folder: &Path) -> Result<Command, Problem> {
        let Some((program, args)) = words.split_first().filter(|(program, _)| !program.is_empty()) else {
            return Err(Problem::new(format!("{what} is empty")).help("write [\"program\", \"argument\"]"));
        };
        if program.contains(char::is_control) {
            let problem = Problem::new(format!("the program of {what} has a control character in its name"));
            return Err(problem.help(Problem::BACKSLASH));
        }
        // A bare name is looked for on the PATH.
        let program = if program.contains(['/', '\\']) { folder.join(program) } else { program.into() };
        Ok(Command { program, args: args.into(), folder: folder.into() })
    }

    pub fn validate(&self, name: &str) -> Result<(), Problem> {
        let refused = |cause: String, help: &str| {
            Err(Problem::new(format!("the command \"{name}\" cannot run: {cause}")).help(help))
        };
        let see_rig_file = "a plain name is looked up on the PATH, and ./NAME beside the rig file";
        let files: Vec<PathBuf> = candidates(self).into_iter().filter(|path| path.is_file()).collect();
        let Some(program) = files.iter().find(|file| is_executable(file)) else {
            return match files.first() {
                Some(file) => refused(format!("{} is not executable", shown_path(file)), "allow it with `chmod +x`"),
                None => refused(format!("there is no program {}", shown_path(&self.program)), see_rig_file),
            };
        };
        if let Some(interpreter) = interpreter_of(program).filter(|interpreter| !Path::new(interpreter).is_file()) {
            let cause =
                format!("the first line of {} names {interpreter:?}, which does not exist", shown_path(program));
            return refused(cause, "correct that line, and save the script with Unix line ends");
        }
        let runs_script = program.file_stem().is_some_and(|stem| INTERPRETERS.iter().any(|known| stem == *known));
        let script = self.args.first().filter(|first| runs_script && !first.starts_with('-'));
        match script.filter(|script| !self.folder.join(script).exists()) {
            Some(script) => {
                refused(format!("there is no script {script}"), "its path is relative to the rig file's folder")
            }
            None => Ok(()),
        }
    }
}

/// The places where the system looks for the program.
fn candidates(command: &Command) -> Vec<PathBuf> {
    let mut paths = vec![command.program.clone()];
    if command.program.components().count() == 1 {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        paths =
            std::env::split_paths(&folders).map(|folder| command.folder.join(folder).join(&command.program)).collect();
    }
    let with_suffix = paths.iter().filter(|_| cfg!(windows)).map(|path| path.with_added_extension("exe"));
    with_suffix.chain(paths.clone()).collect()
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

/// The program that a script names after `#!`. A carriage return counts as part of its name, as it does for the system.
fn interpreter_of(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(script).ok().filter(|_| cfg!(unix))?.take(256).read_to_end(&mut start).ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    line.trim_start_matches([' ', '\t']).split([' ', '\t', '\n']).next().map(String::from)
}
