//! Describes the changes to make in a workbook.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::CellRef;

/// A cell, which need not exist yet, and the text that it is to show. The empty text empties it.
#[derive(Clone, Debug)]
pub struct Edit {
    pub cell: CellRef,
    pub text: String,
}

/// What is to change in one sheet, by row and column.
#[derive(Default)]
pub(super) struct Changes<'a> {
    pub(super) edits: BTreeMap<(u32, u16), &'a Edit>,
    /// Edited cells, each with the cell whose format it takes.
    pub(super) formats: BTreeMap<(u32, u16), (u32, u16)>,
    /// Formulas whose stored result must go.
    pub(super) stale: BTreeSet<(u32, u16)>,
}
