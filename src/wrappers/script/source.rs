//! Holds a compiled Rhai file.

use std::path::{Path, PathBuf};

use rhai::{AST, Position};

use crate::base::{Place, name_key};

pub struct Script {
    pub path: PathBuf,
    pub(super) ast: AST,
}

impl Script {
    /// The object type that it defines, if it defines one.
    pub fn name(&self) -> String {
        name_key(&self.path.file_stem().unwrap_or_default().to_string_lossy())
    }

    pub(super) fn has(&self, function: &str) -> bool {
        self.ast.iter_functions().any(|known| known.name == function)
    }
}

pub(super) fn line(path: &Path, at: Position) -> Place {
    at.line().map_or(path.into(), |line| Place::Line(path.into(), line))
}
