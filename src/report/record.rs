//! Reads the journal in a run's folder.

use std::path::{Path, PathBuf};

use super::files::{REQUIREMENTS, read_kept, write_kept};
use super::run::Run;
use crate::base::Problem;
use crate::journal::{self, Event, Requirement};

/// A run's journal, which names only files that are there.
pub struct RunRecord {
    pub folder: PathBuf,
    pub events: Vec<Event>,
}

impl RunRecord {
    /// The path may also be that of a file in the run's folder.
    pub fn read(path: &Path) -> Result<RunRecord, Problem> {
        let unread = |problem: Problem| match problem.help {
            Some(_) => problem,
            None => problem.help("name the folder of a run, as reports/…"),
        };
        let mut folder = dunce::canonicalize(path).map_err(|error| unread(Problem::io("read", path, error)))?;
        if folder.is_file() {
            folder.pop();
        }
        let mut events = journal::read(&folder).map_err(unread)?;
        events.iter_mut().for_each(|event| event.rename_files(|file| folder.join(file).is_file().then(|| file.into())));
        let mut record = RunRecord { folder, events };
        if let Some(list) = read_kept(&record.folder.join(REQUIREMENTS))? {
            record.replace_requirements(list);
        }
        Ok(record)
    }

    pub fn run(&self) -> Result<Run<'_>, Problem> {
        Run::of(&self.events)
            .ok_or_else(|| Problem::new("the journal has lost its first line").at(self.folder.as_path()))
    }

    /// From now on, the run's reports use this list of all requirements. Its journal stays as it is.
    pub fn keep_requirements(&mut self, list: Vec<Requirement>) -> Result<(), Problem> {
        write_kept(&self.folder.join(REQUIREMENTS), &list)?;
        self.replace_requirements(list);
        Ok(())
    }

    fn replace_requirements(&mut self, list: Vec<Requirement>) {
        self.events.retain(|event| !matches!(event, Event::Requirements { .. }));
        self.events.insert(self.events.len().min(1), Event::Requirements { list });
    }
}
