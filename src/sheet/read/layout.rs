//! Records where things are in an `.xlsx` file, for the patcher.

use std::sync::Arc;

use crate::sheet::format::Format;
use crate::sheet::grid::Area;

/// Where things are in the file, for the patcher.
pub struct Layout {
    pub workbook: String,
    /// For each sheet, its part and the header rows of its Excel tables.
    pub sheets: Vec<(String, Vec<Area>)>,
    /// By style; never empty.
    pub(super) formats: Vec<Arc<Format>>,
    /// Whether the file asks for all its formulas to be recalculated, so that their stored results cannot be trusted.
    pub results_are_stale: bool,
}

impl Layout {
    pub fn format(&self, style: usize) -> &Arc<Format> {
        self.formats.get(style).unwrap_or(&self.formats[0])
    }
}
