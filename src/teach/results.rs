//! Lists the runs in the project's folder `reports`, and the latest result of each test.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use serde_json::{Map, Value as Json, json};

use super::checking::test_id;
use super::workbooks::{inside, modified};
use crate::base::{Problem, Project};
use crate::journal::{self, Status};
use crate::report::RunRecord;
use crate::session::RunOutcome;
use crate::writeback::proposals;

/// The latest results are looked for in this many runs, so that a year of runs does not slow the page down.
const RECENT_RUNS: usize = 30;

/// Remembers each journal that it has read, with the journal's length.
#[derive(Default)]
pub struct Results(Mutex<HashMap<PathBuf, (u64, Arc<Summary>)>>);

struct Summary {
    name: String,
    started: SystemTime,
    overview: Json,
    /// By the test's id: its workbook, its worst status and the reason for that.
    tests: HashMap<String, (String, Status, String)>,
}

impl Summary {
    fn read(folder: &Path) -> Result<Summary, Problem> {
        let record = RunRecord::read(folder)?;
        let (run, mut tests) = (record.run()?, HashMap::new());
        for test in run.tests.iter().filter(|test| test.status() != Status::NotRun) {
            let key = run.key(test);
            let (id, result) = (test_id(&key), (key.book, test.status(), test.reason().to_owned()));
            if tests.get(&id).is_none_or(|(_, status, _)| *status < test.status()) {
                tests.insert(id, result);
            }
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let overview = json!({
            "name": name,
            "started": run.info.started,
            "target": run.info.target_in_project.as_ref().unwrap_or(&run.info.target),
            "totals": run.totals(),
            "outcome": format!("{:?}", RunOutcome::of(&run)).to_lowercase(),
            "changes": proposals(&record.events).iter().map(|block| block.cells.len()).sum::<usize>(),
            "hasPage": folder.join(crate::report::PAGE).is_file(),
        });
        Ok(Summary { name, started: run.info.started.into(), overview, tests })
    }
}

/// The folders of the runs, the newest first.
fn folders(project: &Project) -> Vec<PathBuf> {
    let all = std::fs::read_dir(project.reports()).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut runs: Vec<_> = all.filter_map(|folder| Some((modified(&folder.join(journal::FILE))?, folder))).collect();
    runs.sort();
    runs.into_iter().rev().map(|(_, folder)| folder).collect()
}

/// A file or a folder in `reports`. A link there cannot lead out of it.
pub fn path_in_reports(project: &Project, name: &str) -> Result<PathBuf, Problem> {
    let [reports, path] = [project.reports(), project.reports().join(inside(name)?)].map(dunce::canonicalize);
    let found = path.ok().filter(|path| reports.is_ok_and(|reports| path.starts_with(reports)));
    found.ok_or_else(|| Problem::new(format!("the folder reports has no \"{name}\"")))
}

impl Results {
    /// None if the journal is damaged.
    fn summary(&self, folder: &Path) -> Option<Arc<Summary>> {
        let length = folder.join(journal::FILE).metadata().ok()?.len();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.get(folder).is_none_or(|(read, _)| *read != length) {
            known.insert(folder.into(), (length, Summary::read(folder).ok()?.into()));
        }
        known.get(folder).map(|(_, summary)| summary.clone())
    }

    /// The newest runs, and how many there are in all.
    pub fn runs(&self, project: &Project, count: usize) -> Json {
        let folders = folders(project);
        let summaries = folders.iter().take(count).filter_map(|folder| self.summary(folder));
        json!({ "runs": summaries.map(|run| run.overview.clone()).collect::<Vec<_>>(), "count": folders.len() })
    }

    /// By the test's id. A result is outdated if its workbook, or any of these files, was changed after its run began.
    pub fn latest(&self, project: &Project, common_files: &[PathBuf]) -> Json {
        let changed = common_files.iter().filter_map(|file| modified(file)).max();
        let (mut latest, mut books) = (Map::new(), HashMap::new());
        for run in folders(project).iter().take(RECENT_RUNS).filter_map(|folder| self.summary(folder)) {
            for (id, (book, status, reason)) in &run.tests {
                let saved = *books.entry(book.clone()).or_insert_with(|| modified(&project.root.join(book)));
                let is_outdated = changed.max(saved) > Some(run.started);
                let result =
                    || json!({ "status": status, "reason": reason, "run": run.name, "isOutdated": is_outdated });
                latest.entry(id).or_insert_with(result);
            }
        }
        latest.into()
    }
}
