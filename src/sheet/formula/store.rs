//! Holds a workbook's formulas, its defined names and the results computed so far.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "formulas")]
use super::value::{Outcome, Scalar};
use crate::base::SheetRef;
use crate::sheet::format::Format;
use crate::sheet::format::locale::Viewer;
use crate::sheet::grid::{Area, CellError, Grid, Stored};

pub struct Formula {
    pub sheet: usize,
    pub at: (u32, u16),
    pub(super) text: String,
    pub stale: bool,
    #[cfg_attr(not(feature = "formulas"), expect(dead_code))]
    pub(super) format: Arc<Format>,
    /// The new result, or why there can be none.
    pub(super) result: OnceLock<Result<Computed, String>>,
}

impl Formula {
    pub fn new(sheet: usize, at: (u32, u16), text: String, format: Arc<Format>, stale: bool) -> Formula {
        Formula { sheet, at, text, stale, format, result: OnceLock::new() }
    }
}

pub struct Computed {
    pub text: String,
    pub stored: Stored,
    pub flaw: Option<CellError>,
    #[cfg(feature = "formulas")]
    pub(super) value: Scalar,
}

/// What a name in a formula stands for.
pub enum Name {
    /// With the sheet that it belongs to, unless it is the whole workbook's.
    Formula {
        sheet: Option<String>,
        formula: String,
    },
    Table {
        sheet: usize,
        area: Area,
    },
}

pub struct Formulas {
    pub all: Vec<Formula>,
    pub viewer: Viewer,
    pub(super) sheets: Vec<(Arc<SheetRef>, Arc<Grid>)>,
    pub(super) names: HashMap<String, Vec<Name>>,
    /// The ranges that formulas have read lately, by sheet and area.
    #[cfg(feature = "formulas")]
    pub(super) ranges: std::sync::Mutex<HashMap<(usize, Area), Outcome>>,
}
