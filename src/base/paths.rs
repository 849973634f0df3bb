//! Writes the way from one folder to a file.

use std::path::{Component, Path};

/// Both paths must be absolute. The result uses `/`, which works on every system.
pub fn relative_path(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared));
    steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
