//! Defines what a built-in object type provides: its entry in the table of types, and its behaviour.

use std::sync::Arc;

use super::cell::{CellInput, Compiled};
use super::mark::Mark;
use super::wrapper::{ObjectKind, Wrapper};
use crate::base::{Mode, Problem, Value};
use crate::gui_map::{Capabilities, Object, SettingsReader};

/// An object's own settings, and what it does with a cell.
pub trait Control: Send + Sync {
    fn capabilities(&self, _object: &Object) -> Capabilities {
        Capabilities::default()
    }

    /// Whether the map says everything that this type needs.
    fn validate(&self, object: &Object) -> Result<(), Problem>;

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled;

    /// Its on-or-off mark, if it has exactly one.
    fn mark(&self) -> Option<&Mark> {
        None
    }
}

pub type ControlResult = Result<Arc<dyn Control>, Problem>;

#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub name: &'static str,
    pub kind: ObjectKind,
    /// What a cell of this type accepts, in a few words.
    pub hint: &'static str,
    /// Reads the type's own settings from the map. The object has the settings that all types share.
    pub read: fn(&Object, &mut SettingsReader) -> ControlResult,
}

/// A type with no settings of its own.
pub fn without_settings(
    validate: fn(&Object) -> Result<(), Problem>,
    compile: fn(CellInput) -> Compiled,
) -> ControlResult {
    Ok(Arc::new(WithoutSettings { validate, compile }))
}

struct WithoutSettings {
    validate: fn(&Object) -> Result<(), Problem>,
    compile: fn(CellInput) -> Compiled,
}

impl Control for WithoutSettings {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        (self.validate)(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        (self.compile)(cell)
    }
}

impl BuiltIn {
    pub fn read_into(&self, object: &mut Object, settings: &mut SettingsReader) -> Result<(), Problem> {
        let control = (self.read)(object, settings)?;
        object.capabilities = control.capabilities(object);
        object.own_settings = Some(Arc::new(control));
        Ok(())
    }
}

pub fn control_of(object: &Object) -> Result<&Arc<dyn Control>, Problem> {
    object.own_settings().ok_or_else(|| Problem::new(format!("\"{}\" does not have a built-in type", object.name)))
}

impl Wrapper for BuiltIn {
    fn kind(&self) -> ObjectKind {
        self.kind
    }

    fn hint(&self) -> &str {
        self.hint
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        control_of(object)?.validate(object)
    }

    fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Compiled {
        control_of(object)?.clone().compile(CellInput { object, mode, value })
    }
}
