//! Names the picture file of an icon.

use std::path::PathBuf;

use serde::Deserialize;

/// A picture cut from the screen.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "PathBuf")]
pub struct IconFile {
    pub path: PathBuf,
    /// Screen units for each of its pixels. This is 1, unless the icon comes from an extended map of another size.
    pub scale: f32,
}

impl From<PathBuf> for IconFile {
    fn from(path: PathBuf) -> IconFile {
        IconFile { path, scale: 1.0 }
    }
}
