//! Reading and replacing the project's files.

use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::path::{Component, Path};

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::problem::{Place, Problem};

/// Whether a path stays below the folder from which it counts.
pub fn stays_inside(path: impl AsRef<Path>) -> bool {
    path.as_ref().components().all(|step| matches!(step, Component::Normal(_)))
}

/// SHA-256, in hexadecimal.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Long enough to tell things apart, and short enough for a file's name.
pub fn short_fingerprint(text: &str) -> String {
    fingerprint(text)[..16].into()
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let text = std::fs::read_to_string(path).map_err(|error| Problem::io("read", path, error))?;
    toml::from_str(&text).map_err(|error| toml_problem(path, &text, error.message(), error.span()))
}

pub fn toml_problem(path: &Path, text: &str, message: &str, span: Option<Range<usize>>) -> Problem {
    let Some(span) = span else { return Problem::new(message.trim()).at(path) };
    // What is pasted from a web page or a mail looks right, and is not.
    let help = text.get(span.start..).and_then(|rest| match rest.chars().next()? {
        '\u{a0}' | '\u{202f}' | '\u{200b}' => Some("a blank in this line is no ordinary one; type it again"),
        '“' | '”' | '„' | '‘' | '’' => Some("write straight quotes"),
        _ if message.contains("escape") || message.contains("unicode value") => Some(Problem::BACKSLASH),
        _ => None,
    });
    Problem { help: help.map(Into::into), ..Problem::new(message.trim()).at(Place::in_text(path, text, span.start)) }
}

/// Writes beside the destination and renames into place, so that a crash leaves the old file or the new one.
/// A file that is replaced keeps its permissions and, where that is allowed, its owner; and a link to it stays a link.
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
            // Only root may give a file away; a member may give it to the group.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().write_all(bytes)?;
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
    write().map_err(|error| unwritten(path, error))
}

/// Whole or not at all, and never over another file.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let create = || -> std::io::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let file = tempfile::Builder::new().make_in(folder, |new| std::fs::File::create_new(new))?;
        file.as_file().write_all(bytes)?;
        Ok(file.persist_noclobber(&path).map(drop)?)
    };
    create().map_err(|error| match path.exists() {
        true => Problem::new("this file exists already, and is left as it is").at(path).help("choose another name"),
        false => unwritten(path, error),
    })
}

fn unwritten(path: &Path, error: std::io::Error) -> Problem {
    let help = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some("make room on the disk".into()),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            Some("allow writing to it and its folder".into())
        }
        _ => None,
    };
    Problem { help, ..Problem::io("write", path, error) }
}
