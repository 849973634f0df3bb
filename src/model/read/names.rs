//! Resolves the names that a model's cells may use: its apps, states, variables and their values.

use std::collections::HashMap;

use crate::base::{Problem, choices, did_you_mean, name_key};
use crate::model::expr::{Expr, Names};
use crate::model::{Model, Values};

#[derive(Default)]
pub struct Index {
    /// By app and name.
    pub states: HashMap<(usize, String), usize>,
    /// By name, and by the app if it is that app's own.
    pub variables: HashMap<(Option<usize>, String), usize>,
}

/// The names as one app sees them.
pub struct Scope<'a> {
    pub model: &'a Model,
    pub index: &'a Index,
    pub app: usize,
}

impl Scope<'_> {
    pub fn app(&self, name: &str) -> Result<usize, Problem> {
        let names = || self.model.apps.iter().map(|app| app.name.as_str());
        names()
            .position(|known| name_key(known) == name_key(name))
            .ok_or_else(|| Problem::new(format!("the model has no app \"{name}\"")).help(choices(name, names())))
    }

    pub fn state(&self, app: usize, name: &str) -> Result<usize, Problem> {
        self.index.states.get(&(app, name_key(name))).copied().ok_or_else(|| {
            let known = self.model.states.iter().filter(|state| state.app == app).map(|state| state.name.as_str());
            Problem::new(format!("{} has no state \"{name}\"", self.model.apps[app].name))
                .help(did_you_mean(name, known).unwrap_or("add it to the table of states".into()))
        })
    }
}

impl Names for Scope<'_> {
    fn name(&mut self, name: &str) -> Result<Expr, Problem> {
        let key = name_key(name);
        let find = |app, key: &str| self.index.variables.get(&(app, key.to_string()));
        let of_another = || key.split_once('.').and_then(|(app, key)| find(Some(self.app(app).ok()?), key));
        if let Some(&variable) = find(Some(self.app), &key).or_else(|| find(None, &key)).or_else(of_another) {
            return Ok(Expr::Variable(variable));
        }
        let lists = self.model.variables.iter().filter_map(|variable| match &variable.values {
            Values::Listed(listed) => Some(listed),
            _ => None,
        });
        let words = lists.flatten().map(|(word, _)| word.as_str());
        if words.clone().any(|word| name_key(word) == key) {
            return Ok(Expr::word(name));
        }
        let known = self.model.variables.iter().map(|variable| variable.name.as_str()).chain(words);
        let help =
            did_you_mean(name, known).unwrap_or("list it in a table with the titles Variable, Start and Values".into());
        Err(Problem::new(format!("\"{name}\" is neither a variable nor one of their values")).help(help))
    }

    fn is_in(&mut self, app: &str, state: &str) -> Result<Expr, Problem> {
        let app = self.app(app)?;
        Ok(Expr::Is(app, self.state(app, state)?))
    }
}
