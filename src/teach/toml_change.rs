//! Applies a change from the page to a TOML file, and notices an edit that was made elsewhere meanwhile.

use serde::Deserialize;

use super::refusal::{Answer, Concern};
use crate::base::{Patch, Problem, TomlFile};

#[derive(Deserialize)]
pub struct Change {
    /// The path of an entry, and its new name. The renaming is done before the patch.
    rename: Option<(Vec<String>, String)>,
    pub patch: Patch,
    /// What the page believes the file to hold where the patch changes it. Null is nothing.
    #[serde(default)]
    was: Patch,
}

impl Change {
    /// It asks first if the change would replace a value that has been edited since the page read it.
    pub fn apply(&self, file: &mut TomlFile, despite: &[Concern]) -> Answer<()> {
        self.rename.iter().try_for_each(|(path, to)| file.rename(path, to))?;
        Concern::EditedElsewhere.raise(despite, || {
            let problem = |key| Problem::new(format!("{key} has been changed in the file")).at(file.path.as_path());
            file.conflicts(&self.was, &self.patch).into_iter().map(problem).collect()
        })?;
        Ok(file.merge(&self.patch)?)
    }
}
