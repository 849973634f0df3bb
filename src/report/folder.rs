//! Makes a run's folder: a new one in `reports/`, or the one that `--out` names, with any earlier run moved away.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::files::{COMPARISON, JUNIT, PAGE, PAGES, REQUIREMENTS, STYLE, WORKBOOK};
use crate::base::{Problem, shown_path};
use crate::journal::{self, captured_blocks};

/// Where a folder's earlier runs go.
const EARLIER: &str = "earlier";
/// How many of them are kept whole.
const MAX_EARLIER: usize = 5;
const OLD_JUNIT: &str = "junit.xml.old";
const DATED: &str = "%Y-%m-%d-%H%M%S";
const LOCK: &str = ".tapsheet-lock";

/// What a run writes, but for its journal and what GEN leaves.
pub(super) const OURS: &[&str] = &[
    COMPARISON,
    REQUIREMENTS,
    journal::DEVICE_LOG,
    WORKBOOK,
    JUNIT,
    PAGE,
    PAGES,
    STYLE,
    journal::PICTURES,
    journal::WALKS,
    journal::VIDEO,
    journal::PARTS,
    journal::ROBOT_LOG,
];

pub struct RunFolder {
    pub path: PathBuf,
    /// Where the run that was here has gone.
    pub earlier: Option<PathBuf>,
    /// Held while the run lasts.
    _lock: File,
}

impl RunFolder {
    /// `reports/DATE-TIME`.
    pub fn fresh(reports: &Path) -> Result<RunFolder, Problem> {
        RunFolder::again(&dated(reports, chrono::Local::now())?)
    }

    /// A folder as it is, unless a run is still writing into it.
    pub fn again(path: &Path) -> Result<RunFolder, Problem> {
        let unwritable = |error| Problem::io("write", path, error);
        // Windows cannot lock a file that is open only for appending.
        let lock = File::options().create(true).read(true).append(true).open(path.join(LOCK)).map_err(unwritable)?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            let problem = Problem::new("another run is writing into this folder");
            return Err(problem.at(path).help("wait for its end, or give --out a folder of its own"));
        }
        Ok(RunFolder { path: std::path::absolute(path).map_err(unwritable)?, earlier: None, _lock: lock })
    }

    /// `is_gens` tells the names of what GEN leaves in a run's folder.
    pub fn at(path: &Path, is_gens: fn(&str) -> bool) -> Result<RunFolder, Problem> {
        let unwritable = |error| Problem::io("write", path, error);
        std::fs::create_dir_all(path).map_err(unwritable)?;
        let RunFolder { path, _lock, .. } = RunFolder::again(path)?;
        let names = names_in(&path).map_err(unwritable)?;
        let is_ours = |name: &String| OURS.contains(&name.as_str()) || name == journal::FILE || is_gens(name);
        let mut found: Vec<String> = names.filter(is_ours).collect();
        // The journal moves last: as long as it is here, the rest is known to be a run's.
        found.sort_by_key(|name| name == journal::FILE);
        let earlier = match found.last().map(String::as_str) {
            None => None,
            Some(journal::FILE) => Some(set_aside(&path, &found)?),
            Some(name) => {
                let problem =
                    Problem::new(format!("{} exists already, and no run wrote it", shown_path(&path.join(name))));
                return Err(problem.at(path.as_path()).help("give --out a folder of its own"));
            }
        };
        prune(&path.join(EARLIER), is_gens);
        Ok(RunFolder { path, earlier, _lock })
    }
}

/// A new folder that is named after a time.
fn dated(parent: &Path, time: chrono::DateTime<chrono::Local>) -> Result<PathBuf, Problem> {
    std::fs::create_dir_all(parent).map_err(|error| Problem::io("write", parent, error))?;
    let name = time.format(DATED).to_string();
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

fn set_aside(folder: &Path, names: &[String]) -> Result<PathBuf, Problem> {
    let ended = folder.join(journal::FILE).metadata().and_then(|journal| journal.modified());
    let aside = dated(&folder.join(EARLIER), ended.map_or_else(|_| chrono::Local::now(), Into::into))?;
    for name in names {
        // A CI server that collects every XML file below the folder must not count the old results.
        let new = if name == JUNIT { OLD_JUNIT.into() } else { name.clone() };
        let path = folder.join(name);
        std::fs::rename(&path, aside.join(new))
            .map_err(|error| Problem::io("move", &path, error).help("if it is open in Excel, close it"))?;
    }
    Ok(aside)
}

fn names_in(folder: &Path) -> std::io::Result<impl Iterator<Item = String> + use<>> {
    Ok(std::fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok()))
}

/// Clears all but the latest of the earlier runs. A folder that the tester has renamed is theirs.
fn prune(earlier: &Path, is_gens: fn(&str) -> bool) {
    let is_dated = |name: &String| {
        chrono::NaiveDateTime::parse_and_remainder(name, DATED).is_ok_and(|(_, rest)| {
            rest.is_empty() || rest.strip_prefix('-').is_some_and(|number| number.parse::<u32>().is_ok())
        })
    };
    let ended = |run: PathBuf| Some((run.join(journal::FILE).metadata().ok()?.modified().ok()?, run));
    let runs = names_in(earlier).into_iter().flatten().filter(is_dated).map(|name| earlier.join(name));
    let mut runs: Vec<_> = runs.filter(|run| !run.is_symlink()).filter_map(ended).collect();
    runs.sort();
    runs.iter().rev().skip(MAX_EARLIER).for_each(|(_, run)| clear(run, is_gens));
}

/// GEN's files stay, with the journal that `accept` needs: they may be the only copy of a workbook as it was, or
/// captures that nobody has accepted yet. So do files that no run wrote. What cannot be deleted is tried next time.
fn clear(run: &Path, is_gens: fn(&str) -> bool) {
    let has_gens_files = names_in(run).map_or(true, |mut names| names.any(|name| is_gens(&name)));
    if !has_gens_files && has_unlisted_captures(run) {
        return;
    }
    for name in OURS.iter().copied().chain([OLD_JUNIT, LOCK]).chain((!has_gens_files).then_some(journal::FILE)) {
        _ = std::fs::remove_file(run.join(name)).or_else(|_| std::fs::remove_dir_all(run.join(name)));
    }
    _ = std::fs::remove_dir(run);
}

/// Whether a run was killed before it could list its captures.
fn has_unlisted_captures(run: &Path) -> bool {
    journal::read(run).map_or(true, |events| {
        captured_blocks(&events).iter().flat_map(|block| &block.cells).any(|capture| capture.new != capture.old)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAPTURE: &str = r#"{"event":"captured","test":0,"block":"B","header":CELL,"withheld":null,
        "cells":[{"cell":CELL,"object":"Sum","old":"1","new":"2","picture":null}]}"#;

    #[test]
    fn only_the_latest_runs_stay_but_no_kept_workbook_or_capture_is_lost() {
        let out = tempfile::tempdir().unwrap();
        let cell = r#"{"sheet":{"book":"a.xlsx","name":"S"},"row":1,"column":2}"#;
        let mut asides = Vec::new();
        for night in 0..20 {
            let folder = RunFolder::at(out.path(), |name| name == "old").unwrap();
            asides.extend(folder.earlier.clone());
            let write = |name: &str, text: &str| {
                std::fs::create_dir_all(folder.path.join(name).parent().unwrap()).unwrap();
                std::fs::write(folder.path.join(name), text).unwrap();
            };
            write("pictures/1.jpg", "");
            write(JUNIT, "");
            write(
                journal::FILE,
                &if night == 1 { CAPTURE.replace("CELL", cell).replace('\n', "") } else { String::new() },
            );
            match night {
                0 => write("old/a.xlsx", "precious"),
                3 => std::fs::write(asides[2].join("my notes.txt"), "").unwrap(),
                _ => {}
            }
        }
        let left = |run: &Path| names_in(run).unwrap().collect::<std::collections::BTreeSet<_>>();
        assert_eq!(left(&out.path().join(EARLIER)).len(), MAX_EARLIER + 3);
        assert_eq!(left(&asides[0]), [journal::FILE, "old"].map(String::from).into());
        assert_eq!(std::fs::read(asides[0].join("old/a.xlsx")).unwrap(), b"precious");
        assert!(asides[1].join("pictures/1.jpg").exists() && asides[1].join(journal::FILE).exists());
        assert_eq!(left(&asides[2]), ["my notes.txt".to_string()].into());
    }
}
