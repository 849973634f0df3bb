//! Reading and replacing the project's files.

use std::io::Write;
use std::ops::Range;
use std::path::{Component, Path};

use serde::de::DeserializeOwned;

use super::{Place, Problem};

/// A path as messages show it: relative to the current folder, where it lies below that.
pub fn shown_path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).ok().filter(|rest| rest != &Path::new("")).unwrap_or(path).display().to_string()
}

/// Whether a path stays below the folder from which it counts.
pub fn stays_inside(path: impl AsRef<Path>) -> bool {
    path.as_ref().components().all(|step| matches!(step, Component::Normal(_)))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let text = std::fs::read_to_string(path).map_err(|error| Problem::io("read", path, error))?;
    toml::from_str(&text).map_err(|error| toml_problem(path, &text, error.message(), error.span()))
}

pub fn toml_problem(path: &Path, text: &str, message: &str, span: Option<Range<usize>>) -> Problem {
    Problem::new(message.trim()).at(span.map_or(path.into(), |span| Place::in_text(path, text, span.start)))
}

/// Writes beside the destination and renames into place, so that a crash leaves the old file or the new one.
/// A file that is replaced keeps its permissions, and a link to it stays a link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    write_atomically_if(path, bytes, || Ok(()))
}

/// The same, unless a last look just before the renaming finds a reason against it.
pub fn write_atomically_if(
    path: &Path,
    bytes: &[u8],
    last_look: impl Fn() -> std::io::Result<()>,
) -> Result<(), Problem> {
    let write = || -> std::io::Result<()> {
        let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let mut file =
            tempfile::Builder::new().prefix(".tapsheet-").make_in(folder, |new| std::fs::File::create_new(new))?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        // On Windows, a virus scanner or an indexer may hold either file for a moment.
        for _ in (0..10).filter(|_| cfg!(windows)) {
            last_look()?;
            file = match file.persist(&path) {
                Ok(_) => return Ok(()),
                Err(refusal) => refusal.file,
            };
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        last_look()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Problem::io("write", path, error))
}

/// Whole or not at all, and never over another file.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let create = || -> std::io::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |new| std::fs::File::create_new(new))?;
        file.write_all(bytes)?;
        Ok(file.persist_noclobber(&path).map(drop)?)
    };
    create().map_err(|error| match path.exists() {
        true => Problem::new("this file exists already, and is left as it is").at(path).help("choose another name"),
        false => Problem::io("write", path, error),
    })
}
