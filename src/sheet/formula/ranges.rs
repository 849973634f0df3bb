//! Keeps ranges in the form that the interpreter takes.

use std::collections::HashMap;
use std::sync::Mutex;

use formualizer_eval::engine::range_view::RangeView;

use crate::sheet::grid::Area;

/// Ranges as the interpreter takes them. Many formulas look things up in the same few.
#[derive(Default)]
pub struct Ranges(pub(super) Mutex<HashMap<(usize, Area), RangeView<'static>>>);
