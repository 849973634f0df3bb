//! Remembers which screen and objects the names of a block mean.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::gui_map::{Object, ScreenMap};
use crate::plan::parse::data_table::DataTable;
use crate::wrappers::ObjectKind;

/// For each table, block and device: what its names mean. Thousands of columns share one look-up, and one message.
pub type Bindings = HashMap<(*const DataTable, usize, usize), Option<Rc<Binding>>>;

/// A row's object, looked up when a test first needs it. It is `None` if the look-up failed.
pub type Lookup = OnceCell<Option<(Arc<Object>, ObjectKind)>>;

pub struct Binding {
    pub(super) screen: Arc<ScreenMap>,
    /// One for each row of the block.
    pub(super) objects: Vec<Lookup>,
}
