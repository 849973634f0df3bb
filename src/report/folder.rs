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
    /// Where the run that was here has gone.
    pub earlier: Option<PathBuf>,
    /// Held while the run lasts.
    _lock: Option<File>,
}

impl RunFolder {
    /// `reports/DATE-TIME`.
    pub fn fresh(reports: &Path) -> Result<RunFolder, Problem> {
        Ok(RunFolder { path: dated(reports, chrono::Local::now())?, earlier: None, _lock: None })
    }

    /// `is_gens` tells the names of what GEN leaves in a run's folder.
    pub fn at(path: &Path, is_gens: fn(&str) -> bool) -> Result<RunFolder, Problem> {
        let unwritable = |error| Problem::io("write", path, error);
        std::fs::create_dir_all(path).map_err(unwritable)?;
        let path = std::path::absolute(path).map_err(unwritable)?;
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).map_err(unwritable)?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Problem::new("another run is writing into this folder")
                .at(path.as_path())
                .help("give each run an --out of its own"));
        }
        let names = std::fs::read_dir(&path)
            .map_err(unwritable)?
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        let is_ours = |name: &String| {
            [WORKBOOK, JUNIT, PAGE, STYLE, journal::PICTURES, journal::WALKS, journal::VIDEO, journal::FILE]
                .contains(&name.as_str())
                || is_gens(name)
        };
        let mut found: Vec<String> = names.filter(is_ours).collect();
        // The journal moves last: as long as it is here, the rest is known to be a run's.
        found.sort_by_key(|name| name == journal::FILE);
        let earlier = match found.last().map(String::as_str) {
            None => None,
            Some(journal::FILE) => Some(set_aside(&path, &found)?),
            Some(name) => {
                let problem =
                    Problem::new(format!("{} is in the way, and no run wrote it", shown_path(&path.join(name))));
                return Err(problem.at(path.as_path()).help("give --out a folder of its own"));
            }
        };
        Ok(RunFolder { path, earlier, _lock: Some(lock) })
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
fn set_aside(folder: &Path, names: &[String]) -> Result<PathBuf, Problem> {
    let ended = folder.join(journal::FILE).metadata().and_then(|journal| journal.modified());
    let aside = dated(&folder.join(EARLIER), ended.map_or_else(|_| chrono::Local::now(), Into::into))?;
    for name in names {
        // A CI server that collects every XML file below the folder must not count the old results.
        let new = if name == JUNIT { format!("{name}.old") } else { name.clone() };
        let path = folder.join(name);
        std::fs::rename(&path, aside.join(new))
            .map_err(|error| Problem::io("move", &path, error).help("if it is open in Excel, close it"))?;
    }
    Ok(aside)
}
