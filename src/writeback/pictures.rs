//! Puts the captured pictures of accepted cells among the approved ones, and keeps those that they replace.

use super::old_files::keep_old;
use super::run::{CapturedRun, Written};
use crate::base::{Problem, shown_path, stays_inside, write_atomically};
use crate::journal::{Capture, CapturedFile};

pub(super) fn approve(run: &CapturedRun, capture: &Capture, written: &mut Written) {
    for file in &capture.files {
        match copy(run, file, capture.new.trim()) {
            Ok(line) => written.lines.extend(line),
            Err(problem) => written.failed.push(run.kept(problem)),
        }
    }
}

/// Gives a line that says what was done. Nothing if the picture was approved already.
fn copy(run: &CapturedRun, file: &CapturedFile, name: &str) -> Result<Option<String>, Problem> {
    CapturedFile::validate_name(name)?;
    let (source, target) = (run.folder.join(&file.source), run.in_project(&file.target(name)));
    // A journal may come from elsewhere, and must neither fetch nor place a file of its own choice.
    if !stays_inside(&file.source) || file.suffix.contains(['/', '\\']) || !file.suffix.ends_with(".png") {
        return Err(Problem::new("the journal names a picture outside the run's folder").at(run.folder));
    }
    let new = std::fs::read(&source).map_err(|error| Problem::io("read", &source, error))?;
    let old = match std::fs::read(&target) {
        Ok(old) if old == new => return Ok(None),
        Ok(old) => format!("; the old one is {}", shown_path(&keep_old(run.folder, &target, &old)?)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        Err(error) => return Err(Problem::io("read", &target, error)),
    };
    target.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| Problem::io("write", &target, error))?;
    write_atomically(&target, &new)?;
    Ok(Some(format!("Approved {}{old}", shown_path(&target))))
}
