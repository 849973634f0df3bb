//! Reads the project's text files, and replaces files safely.

use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::path::{Component, Path};

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::problem::{Place, Problem};

/// Whether a relative path stays inside the folder that it is relative to.
pub fn stays_inside(path: impl AsRef<Path>) -> bool {
    path.as_ref().components().all(|step| matches!(step, Component::Normal(_)))
}

/// SHA-256, in hexadecimal.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A hash that is long enough to be unique, and short enough for a file name.
pub fn short_fingerprint(text: &str) -> String {
    fingerprint(text)[..16].into()
}

/// Reads a text file that a person has edited. If it is not UTF-8, the problem says how to save it.
pub fn read_text(path: &Path) -> Result<String, Problem> {
    let bytes = std::fs::read(path).map_err(|error| Problem::io("read", path, error))?;
    // UTF-16 without a byte order mark is often valid UTF-8, but every second byte of it is zero.
    let first_zero = bytes.iter().position(|byte| *byte == 0);
    let offset = match (str::from_utf8(&bytes), first_zero) {
        (Ok(text), None) => return Ok(text.into()),
        (Ok(_), Some(offset)) => offset,
        (Err(error), _) => error.valid_up_to(),
    };
    Err(Problem::new("this file is not saved as UTF-8")
        .at(Place::in_text(path, &String::from_utf8_lossy(&bytes[..offset]), offset))
        .help("open it in an editor and save it as UTF-8; in Notepad, choose File > Save As > Encoding: UTF-8"))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let text = read_text(path)?;
    toml::from_str(&text).map_err(|error| toml_problem(path, &text, error.message(), error.span()))
}

/// Turns an error of the TOML parser into a problem with its line.
pub fn toml_problem(path: &Path, text: &str, message: &str, span: Option<Range<usize>>) -> Problem {
    let Some(span) = span else { return Problem::new(message.trim()).at(path) };
    // Text that is pasted from a web page or a mail can hold characters that only look like spaces or quotes.
    let help = text.get(span.start..).and_then(|rest| match rest.chars().next()? {
        '\u{a0}' | '\u{202f}' | '\u{200b}' => {
            Some("a space in this line is no ordinary one; delete it and type it again")
        }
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

/// Like [`write_atomically`], but `final_check` runs just before the rename and can cancel it.
pub fn write_atomically_if(
    path: &Path,
    bytes: &[u8],
    final_check: impl Fn() -> std::io::Result<()>,
) -> Result<(), Problem> {
    let write = || -> std::io::Result<()> {
        let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let mut file =
            tempfile::Builder::new().prefix(".tapsheet-").make_in(folder, |new| std::fs::File::create_new(new))?;
        if let Ok(old) = path.metadata() {
            // Only root may change the owner. A member of the group may still change the group.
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
            final_check()?;
            file = match file.persist(&path) {
                Ok(_) => return Ok(()),
                Err(refusal) => refusal.file,
            };
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        final_check()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| write_problem(path, error))
}

/// Like [`write_atomically`], and it makes the file's folders. A rename alone would also replace a read-only file.
pub fn write_unless_read_only(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(Problem::new("the file is read-only").at(path).help("allow writing to it, and try again"));
    }
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(|error| Problem::io("make", folder, error))?;
    write_atomically(path, bytes)
}

/// Creates a file completely or not at all. It never replaces an existing file.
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
        false => write_problem(path, error),
    })
}

fn write_problem(path: &Path, error: std::io::Error) -> Problem {
    let help = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some("make room on the disk".into()),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            Some("allow writing to it and its folder".into())
        }
        _ => None,
    };
    Problem { help, ..Problem::io("write", path, error) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_not_utf8_is_refused_with_its_line_and_how_to_save_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.toml");
        let utf16: Vec<u8> = "a = 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (bytes, line) in [(b"a = 1\n# T\xfcr".to_vec(), 2), ([&[0xff, 0xfe], &utf16[..]].concat(), 1), (utf16, 1)] {
            std::fs::write(&path, bytes).unwrap();
            let problem = read_text(&path).unwrap_err();
            assert_eq!(problem.place, Some(Place::Line(path.clone(), line)));
            assert!(problem.help.unwrap().contains("save it as UTF-8"));
        }
    }
}
