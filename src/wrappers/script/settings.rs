//! Holds the settings of an object whose type is a script.

use std::sync::Arc;

use crate::base::Problem;
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::wrappers::built_in::Control;
use crate::wrappers::object_types::edit::Field;

#[derive(Clone, Default)]
pub struct ScriptSettings {
    /// The table `settings`, which the script gets as it is.
    pub table: toml::Table,
    /// The settings that `type_into` uses.
    pub field: Field,
}

impl ScriptSettings {
    pub fn read_into(object: &mut Object, settings: &mut SettingsReader) -> Result<(), Problem> {
        let own =
            ScriptSettings { table: settings.get("settings")?.unwrap_or_default(), field: Field::read(settings)? };
        let Capabilities { keyboard, texts, .. } = own.field.capabilities(object);
        object.capabilities = Capabilities { keyboard, texts, may_use_keys: true, ..Capabilities::default() };
        object.own_settings = Some(Arc::new(own));
        Ok(())
    }

    /// A function that `EVAL` calls has no object, and so has the default settings.
    pub fn of(object: &Object) -> ScriptSettings {
        object.own_settings().cloned().unwrap_or_default()
    }
}
