//! Keeps a copy of a file that is about to be replaced.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::{Problem, write_atomically};

/// Saves a copy in `old/` under the file's name. If another file has that name, it uses `old-2/`, and so on.
pub fn keep_old(keep_in: &Path, file: &Path, bytes: &[u8]) -> Result<PathBuf, Problem> {
    let mut folder = keep_in.join("old");
    for number in 2.. {
        let path = folder.join(file.file_name().unwrap_or_default());
        match std::fs::read(&path) {
            Ok(kept) if kept == bytes => return Ok(path),
            Err(error) if error.kind() == ErrorKind::NotFound => break,
            Err(error) => return Err(Problem::io("read", &path, error)),
            Ok(_) => folder.set_file_name(format!("old-{number}")),
        }
    }
    std::fs::create_dir_all(&folder).map_err(|error| Problem::io("make", &folder, error))?;
    let path = folder.join(file.file_name().unwrap_or_default());
    write_atomically(&path, bytes)?;
    // The copy may hold passwords, so it gets the file's permissions. Not every file system supports that.
    _ = file.metadata().and_then(|original| std::fs::set_permissions(&path, original.permissions()));
    Ok(path)
}
