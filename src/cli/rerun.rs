//! Reads an earlier run for `--failed`, to find which tests to run again.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::output::print_warning;
use super::target::{Planned, RigArgs};
use crate::base::{Problem, Project, name_key, shown_path};
use crate::journal::{RunInfo, TestKey};
use crate::report::RunRecord;

pub struct EarlierRun {
    folder: PathBuf,
    info: RunInfo,
    unpassed: BTreeSet<TestKey>,
    /// Those that have a column of their own, as opposed to rows that another test runs.
    columns: BTreeSet<TestKey>,
}

impl EarlierRun {
    pub fn read(folder: &Path) -> Result<EarlierRun, Problem> {
        let record = RunRecord::read(folder)?;
        let run = record.run()?;
        let tests = || run.tests.iter().filter(|test| !test.status().is_good());
        let unpassed: BTreeSet<TestKey> = tests().map(|test| run.key(test)).collect();
        let is_row = |key: &TestKey| key.variant.as_ref().is_some_and(|variant| variant.starts_with("in "));
        let columns = unpassed.iter().filter(|key| !is_row(key)).cloned().collect();
        if unpassed.is_empty() {
            _ = writeln!(anstream::stdout(), "Nothing to run again: {} has {}.", shown_path(folder), run.totals());
        }
        Ok(EarlierRun { folder: record.folder.clone(), info: run.info.clone(), unpassed, columns })
    }

    pub fn passed(&self) -> bool {
        self.unpassed.is_empty()
    }

    pub fn did_not_pass(&self, test: &TestKey) -> bool {
        self.unpassed.contains(test)
    }

    /// Fills in the target and the language, where none is given. Variables are not copied: the one that names
    /// the firmware would label the new run with the old version.
    pub fn fill_in(&self, target: &mut String, rig_args: &mut RigArgs) -> Result<(), Problem> {
        if target.is_empty() {
            // The folder may have come from another host.
            let here = Project::around(&self.folder).or_else(|_| Project::around(Path::new(".")));
            let root = here.map_or(self.info.project.clone(), |project| project.root);
            let within = self.info.target_in_project.as_ref();
            *target = within.map_or(self.info.target.clone(), |within| shown_path(&root.join(within)));
        }
        rig_args.language = rig_args.language.take().or(self.info.language.clone());
        let given: Vec<String> = rig_args.variables()?.iter().map(|(name, _)| name_key(name)).collect();
        for name in self.info.variables.keys().filter(|name| !given.contains(&name_key(name))) {
            let warning = Problem::new(format!("the earlier run had a --var {name}, and this one has not"));
            print_warning(&warning.help("give it again if it still applies"));
        }
        Ok(())
    }

    /// A test that has been renamed since must not look as if it had been fixed.
    pub fn warn_of_lost(&self, Planned { project, plan, .. }: &Planned) {
        let planned: BTreeSet<TestKey> = plan.tests.iter().map(|test| plan.key(&project.root, test)).collect();
        for TestKey { book, sheet, name, .. } in self.columns.difference(&planned) {
            let warning = Problem::new(format!("the test {name} of {book}#{sheet} did not pass, and is not run again"));
            print_warning(
                &warning.help("it is no longer among the target's tests; name it with --tests if it was renamed"),
            );
        }
    }
}
