//! What each object type does in each mode. None has a wait or a retry of its own: those are the device's.

mod attributes;
mod cell;
mod script;
mod types;
mod wrapper;

use std::sync::Arc;

pub use types::edit::type_text;
pub use types::press::LONG_PRESS;
pub use wrapper::{Action, ObjectKind, Wrapper};

use crate::base::{Mode, Problem, Problems, Project, Value, did_you_mean};
use crate::gui_map::{GuiMap, Object};
use crate::vision::{Glyphs, Icon};
use script::ObjectType;
use script::source::Script;

/// The built-in object types and the project's own.
pub struct Wrappers {
    types: Vec<(String, Box<dyn Wrapper>)>,
    scripts: Vec<Arc<Script>>,
}

impl Wrappers {
    pub fn load(project: &Project) -> Result<Wrappers, Problems> {
        let (mut types, scripts) = (types::types(), Script::load_all(project)?);
        let mut problems = Problems::default();
        for script in &scripts {
            let Some(own) = problems.note(ObjectType::of(script)).flatten() else { continue };
            if types.iter().any(|(name, _)| *name == script.name()) {
                let problem = Problem::new(format!("there is a type \"{}\" already", script.name()));
                problems.0.push(
                    problem.at(script.path.as_path()).help("a script's type has the name of its file; rename that"),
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

    /// Whether every object of a map has a type, and all that its type needs.
    pub fn validate(&self, map: &GuiMap) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for object in map.screens.iter().flat_map(|screen| &screen.objects) {
            let vetted =
                self.of(object).and_then(|wrapper| wrapper.validate(object)).and_then(|()| validate_pictures(object));
            problems.note(vetted.map_err(|problem| Problem { place: object.place.clone(), ..problem }));
        }
        problems.or(())
    }

    /// The action for one cell, in any of the four modes.
    pub fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Result<Box<dyn Action>, Problem> {
        let wrapper = self.of(object)?;
        if mode == Mode::Atr { attributes::compile(object, value) } else { wrapper.compile(object, mode, value) }
    }

    /// The action for what follows `EVAL~`.
    pub fn compile_eval(&self, call: &str) -> Result<Box<dyn Action>, Problem> {
        script::compile_eval(&self.scripts, call)
    }
}

/// A damaged icon would otherwise show only when a test comes to it.
fn validate_pictures(object: &Object) -> Result<(), Problem> {
    for icon in [&object.locator.icon, &object.on, &object.off].into_iter().flatten() {
        Icon::load(&icon.path, icon.scale)?;
    }
    object.glyphs.iter().try_for_each(|folder| Glyphs::load(folder).map(drop))
}
