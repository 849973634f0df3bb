//! Names the picture file of an icon.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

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

/// The setting `icon`, which names one picture or several.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the path of a picture, or a list of such paths")]
pub(super) enum IconFiles {
    One(IconFile),
    Several(Vec<IconFile>),
}

impl From<IconFiles> for Vec<IconFile> {
    fn from(files: IconFiles) -> Vec<IconFile> {
        match files {
            IconFiles::One(file) => vec![file],
            IconFiles::Several(files) => files,
        }
    }
}

impl IconFile {
    pub(super) fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<IconFile>, D::Error> {
        IconFiles::deserialize(from).map(Vec::from)
    }
}
