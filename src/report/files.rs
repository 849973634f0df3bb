//! Names the report files, and saves one.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Problem, read_text, write_atomically};
use crate::journal::{DEVICE_LOG, PARTS};

pub const WORKBOOK: &str = "results.xlsx";
pub const PAGE: &str = "index.html";
/// The folder of the further pages, such as those that list the steps of a long run.
pub(super) const PAGES: &str = "report-pages";
pub(super) const STYLE: &str = "report.css";
pub(super) const JUNIT: &str = "junit.xml";
/// These two keep what `report` was given for a run, so that it is still there when the reports are made again.
pub(super) const COMPARISON: &str = "report-comparison.json";
pub(super) const REQUIREMENTS: &str = "report-requirements.json";

pub(super) fn save(path: &Path, made: Result<impl AsRef<[u8]>, impl std::fmt::Display>) -> Result<(), Problem> {
    write_atomically(path, made.map_err(|error| Problem::io("write", path, error))?.as_ref())
}

/// The paths within a run's folder of its devices' logs. Each rig, and each run that was merged, has its own.
pub(super) fn device_logs(folder: &Path) -> Vec<String> {
    let parts = std::fs::read_dir(folder.join(PARTS)).into_iter().flatten().flatten();
    let parts = parts.filter(|part| part.file_type().is_ok_and(|kind| kind.is_dir())).flat_map(|part| {
        device_logs(&part.path()).into_iter().map(move |log| format!("{PARTS}/{}/{log}", part.file_name().display()))
    });
    let mut logs: Vec<String> =
        folder.join(DEVICE_LOG).is_file().then(|| DEVICE_LOG.into()).into_iter().chain(parts).collect();
    logs.sort();
    logs
}

pub(super) fn write_kept(path: &Path, value: &impl Serialize) -> Result<(), Problem> {
    save(path, serde_json::to_vec(value))
}

/// None if there is no such file.
pub(super) fn read_kept<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Problem> {
    let damaged = |error| Problem::new(format!("this file is damaged: {error}")).at(path).help("delete it");
    path.exists().then(|| serde_json::from_str(&read_text(path)?).map_err(damaged)).transpose()
}
