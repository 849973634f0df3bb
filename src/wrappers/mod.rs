//! Defines what each object type does in each mode. No type waits or retries by itself: the device does that.

mod attributes;
mod built_in;
mod cell;
mod mark;
mod object_types;
mod script;
#[cfg(test)]
mod tests;
mod text_source;
mod watching;
mod wrapper;

use std::path::PathBuf;
use std::sync::Arc;

pub use object_types::edit::{DetectedKeyboard, type_text};
pub use object_types::gesture::LONG_PRESS;
pub use wrapper::{Action, ObjectKind, Wrapper};

use crate::base::{Mode, Problem, Problems, Project, Value, did_you_mean};
use crate::gui_map::{GuiMap, Object, SettingsReader};
use script::ObjectType;
use script::source::Script;

// These are here because `gui_map` knows no object types, and each type reads its own settings.
impl GuiMap {
    /// Loads `gui-maps/NAME.toml`.
    pub fn load(project: &Project, name: &str) -> Result<GuiMap, Problems> {
        GuiMap::load_with(project, name, read_type)
    }

    /// Loads a map from a text that is not yet saved at this path.
    pub fn draft(project: &Project, path: PathBuf, text: String) -> Result<GuiMap, Problems> {
        GuiMap::draft_with(project, path, text, read_type)
    }
}

/// A type that is not built in must be a script. [`Wrappers::of`] reports it if there is no such script.
fn read_type(object: &mut Object, settings: &mut SettingsReader) -> Result<(), Problem> {
    match object_types::all().find(|built_in| built_in.name == object.kind) {
        Some(built_in) => built_in.read_into(object, settings),
        None => script::ScriptSettings::read_into(object, settings),
    }
}

/// The built-in object types and the project's own.
pub struct Wrappers {
    types: Vec<(String, Box<dyn Wrapper>)>,
    scripts: Vec<Arc<Script>>,
}

impl Wrappers {
    pub fn load(project: &Project) -> Result<Wrappers, Problems> {
        let built_in = object_types::all().map(|entry| (entry.name.to_string(), Box::new(*entry) as Box<dyn Wrapper>));
        let (mut types, scripts): (Vec<_>, _) = (built_in.collect(), Script::load_all(project)?);
        let mut problems = Problems::default();
        for script in &scripts {
            let Some(own) = problems.note(ObjectType::of(script)).flatten() else { continue };
            if types.iter().any(|(name, _)| *name == script.name()) {
                let problem = Problem::new(format!("there is a type \"{}\" already", script.name()));
                problems.0.push(
                    problem
                        .at(script.path.as_path())
                        .help("a script's type has the name of its file, so rename the file and the type in the map"),
                );
            }
            types.push((script.name(), Box::new(own)));
        }
        problems.or(Wrappers { types, scripts })
    }

    /// Every type, by its name.
    pub fn types(&self) -> impl Iterator<Item = (&str, &dyn Wrapper)> {
        self.types.iter().map(|(name, wrapper)| (name.as_str(), wrapper.as_ref()))
    }

    pub fn of(&self, object: &Object) -> Result<&dyn Wrapper, Problem> {
        let found = self.types.iter().find(|(name, _)| *name == object.kind);
        found.map(|(_, wrapper)| wrapper.as_ref()).ok_or_else(|| {
            let known: Vec<&str> = self.types.iter().map(|(name, _)| name.as_str()).collect();
            let help = did_you_mean(&object.kind, known.clone());
            let help = help.unwrap_or_else(|| format!("the types are {}", known.join(", ")));
            Problem {
                place: object.place.clone(),
                ..Problem::new(format!("\"{}\" is no type", object.kind)).help(help)
            }
        })
    }

    /// Whether every object of a map has a type, and everything that its type needs.
    pub fn validate(&self, map: &GuiMap) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for object in map.screens.iter().flat_map(|screen| &screen.objects) {
            let valid = self.of(object).and_then(|wrapper| wrapper.validate(object));
            let valid = valid.and_then(|()| object.locator.icons.iter().try_for_each(cell::validate_icon));
            problems.note(valid.map_err(|problem| Problem { place: object.place.clone(), ..problem }));
        }
        problems.or(())
    }

    /// The action for one cell, in any of the four modes.
    pub fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Result<Box<dyn Action>, Problem> {
        let wrapper = self.of(object)?;
        if matches!(value.innermost(), Value::Whole) {
            object_types::label::validate_whole(object)?;
        }
        watching::compile(object, wrapper.kind(), mode, value, &|object, mode, value| match mode {
            Mode::Atr => attributes::compile(object, value),
            _ => wrapper.compile(object, mode, value),
        })
    }

    /// The action for what follows `EVAL~`.
    pub fn compile_eval(&self, call: &str) -> Result<Box<dyn Action>, Problem> {
        script::compile_eval(&self.scripts, call)
    }
}
