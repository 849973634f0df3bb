//! A run's folder: a new one under `reports/`, or the one that `--out` names, cleared of any earlier run.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::{JUNIT, PAGE, STYLE, WORKBOOK};
use crate::base::{Problem, shown_path};
use crate::journal;

/// Where a folder's earlier runs go.
const EARLIER: &str = "earlier";
const LOCK: &str = ".tapsheet-lock";

pub struct RunFolder {
    pub path: PathBuf,
    /// Held while the run lasts.
    _lock: Option<File>,
}

impl RunFolder {
    /// `reports/DATE-TIME`.
    pub fn fresh(reports: &Path) -> Result<RunFolder, Problem> {
        Ok(RunFolder { path: dated(reports, chrono::Local::now())?, _lock: None })
    }

    /// `others` are the names of what else a run may leave in its folder.
    pub fn at(path: &Path, others: &[&str]) -> Result<RunFolder, Problem> {
        let unwritable = |error| Problem::io("write", path, error);
        std::fs::create_dir_all(path).map_err(unwritable)?;
        let path = std::path::absolute(path).map_err(unwritable)?;
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).map_err(unwritable)?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Problem::new("another run is writing into this folder")
                .at(path.as_path())
                .help("give each run an --out of its own"));
        }
        // The journal comes last: as long as it is here, the rest is known to be a run's.
        let ours = [WORKBOOK, JUNIT, PAGE, STYLE, journal::PICTURES]
            .into_iter()
            .chain(others.iter().copied())
            .chain([journal::FILE]);
        let found: Vec<&str> = ours.filter(|name| path.join(name).symlink_metadata().is_ok()).collect();
        match found.last() {
            None => {}
            Some(&journal::FILE) => set_aside(&path, &found)?,
            Some(name) => {
                let problem =
                    Problem::new(format!("{} is in the way, and no run wrote it", shown_path(&path.join(name))));
                return Err(problem.at(path.as_path()).help("give --out a folder of its own"));
            }
        }
        Ok(RunFolder { path, _lock: Some(lock) })
    }
}

/// A new folder that is named after a time.
fn dated(parent: &Path, time: chrono::DateTime<chrono::Local>) -> Result<PathBuf, Problem> {
    std::fs::create_dir_all(parent).map_err(|error| Problem::io("write", parent, error))?;
    let name = time.format("%Y-%m-%d-%H%M%S").to_string();
    let (mut path, mut number) = (parent.join(&name), 1);
    while let Err(error) = std::fs::create_dir(&path) {
        if error.kind() != std::io::ErrorKind::AlreadyExists {
            return Err(Problem::io("write", &path, error));
        }
        number += 1;
        path = parent.join(format!("{name}-{number}"));
    }
    Ok(path)
}

/// Nothing is deleted: an earlier run may hold the only copy of a workbook as it was before GEN.
fn set_aside(folder: &Path, names: &[&str]) -> Result<(), Problem> {
    let ended = folder.join(journal::FILE).metadata().and_then(|journal| journal.modified());
    let aside = dated(&folder.join(EARLIER), ended.map_or_else(|_| chrono::Local::now(), Into::into))?;
    for &name in names {
        // A CI server that collects every XML file below the folder must not count the old results.
        let new = if name == JUNIT { format!("{name}.old") } else { name.into() };
        let path = folder.join(name);
        std::fs::rename(&path, aside.join(new))
            .map_err(|error| Problem::io("move", &path, error).help("if it is open in Excel, close it"))?;
    }
    Ok(())
}
