//! Defines what an object type must do.

use std::sync::Arc;

use crate::base::{Mode, Problem, Stop, Value, Verdict};
use crate::device::Device;
use crate::gui_map::Object;

/// What the modes mean for an object type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    /// SET enters, CHK compares, GEN captures.
    Input,
    /// SET and CHK compare, GEN captures.
    Output,
    /// SET and CHK compare, GEN leaves it alone.
    Measure,
    /// Acts in SET, CHK and GEN.
    Navigation,
}

pub trait Wrapper: Send + Sync {
    fn kind(&self) -> ObjectKind;

    /// What a cell of this type accepts, in a few words.
    fn hint(&self) -> &str;

    /// Whether the map says everything that this type needs.
    fn validate(&self, object: &Object) -> Result<(), Problem>;

    /// This uses no device, so `check` can call it. If the value is [`Value::Capture`], the verdict's `seen` is
    /// the text that CHK would accept.
    fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Result<Box<dyn Action>, Problem>;
}

pub trait Action: Send + Sync {
    /// Whether it may touch the device.
    fn presses(&self) -> bool;

    fn run(&self, device: &mut Device) -> Result<Verdict, Stop>;
}
