//! Keeps the page's own files in the project's folder `.tapsheet`: the old versions of files, and unsaved work.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Problem, Project, write_atomically};

const FOLDER: &str = ".tapsheet";

pub struct Store(PathBuf);

impl Store {
    pub fn of(project: &Project) -> Store {
        Store(project.root.join(FOLDER))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Creates a folder in the store. Git ignores the store, and only its owner can enter it: an old workbook may hold
    /// a password.
    pub fn make_folder(&self, name: &str) -> Result<PathBuf, Problem> {
        let (folder, ignore) = (self.path(name), self.path(".gitignore"));
        std::fs::create_dir_all(&folder).map_err(|error| Problem::io("make", &folder, error))?;
        if !ignore.exists() {
            // Not every file system has permissions.
            #[cfg(unix)]
            std::fs::set_permissions(&self.0, std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok();
            write_atomically(&ignore, b"*\n")?;
        }
        Ok(folder)
    }

    /// None if the file is missing or damaged.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.path(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<(), Problem> {
        let path = self.path(name);
        self.make_folder(name.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        write_atomically(&path, &serde_json::to_vec(value).map_err(|error| Problem::io("write", &path, error))?)
    }

    /// Removes a file or a folder, if it is there.
    pub fn remove(&self, name: &str) {
        _ = std::fs::remove_file(self.path(name)).or_else(|_| std::fs::remove_dir_all(self.path(name)));
    }
}
