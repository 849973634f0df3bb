//! Expands `${NAME}` in cells and in a map's texts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::names::{did_you_mean, name_key};
use super::problem::Problem;

static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^{}]*)\}").expect("a valid pattern"));

/// Names match as all names do. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variables(Arc<BTreeMap<String, Variable>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Variable {
    text: String,
    was_stored: bool,
}

impl Variables {
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        Arc::make_mut(&mut self.0).insert(name_key(name), Variable { text: value.into(), was_stored: false });
    }

    /// Sets a variable to a text that was read from the device.
    pub fn store(&mut self, name: &str, value: impl Into<String>) {
        Arc::make_mut(&mut self.0).insert(name_key(name), Variable { text: value.into(), was_stored: true });
    }

    pub fn was_stored(&self, name: &str) -> bool {
        self.0.get(&name_key(name)).is_some_and(|variable| variable.was_stored)
    }

    pub fn find(&self, name: &str) -> Option<&str> {
        self.0.get(&name_key(name)).map(|variable| variable.text.as_str())
    }

    pub fn get(&self, name: &str) -> Result<&str, Problem> {
        self.find(name).ok_or_else(|| {
            let help = did_you_mean(name, self.0.keys().map(String::as_str)).unwrap_or_else(|| {
                format!(
                    "give --var {name}=VALUE, add a row to the sheet Texts, or <<store {name}>> it in an earlier step"
                )
            });
            Problem::new(format!("the variable \"{name}\" has no value")).help(help)
        })
    }

    /// Names, as they are compared, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.text.as_str()))
    }

    /// The names that a text uses.
    pub fn used_in(text: &str) -> impl Iterator<Item = &str> {
        // Few cells have one, and this search is much quicker than the pattern's.
        let uses = text.contains("${").then(|| USE.find_iter(text)).into_iter().flatten();
        uses.map(|found| &text[found.start() + 2..found.end() - 1])
    }

    /// Refuses a `${` that begins no variable. Such a mistake would be typed or compared as it stands.
    pub fn validate(text: &str) -> Result<(), Problem> {
        if text.matches("${").count() > Variables::used_in(text).count() {
            let help = "write ${NAME} for a variable; in a cell, <<text …>> gives a text that really contains ${";
            return Err(Problem::new("a ${ is not closed by }").help(help));
        }
        Ok(())
    }

    /// Expands once: a value that holds `${…}` itself stays as it is.
    pub fn expand<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Problem> {
        if !text.contains("${") {
            return Ok(text.into());
        }
        Variables::used_in(text).try_for_each(|name| self.get(name).map(drop))?;
        Ok(USE.replace_all(text, |found: &Captures| self.get(&found[1]).unwrap_or_default().to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_expanded_once_and_an_unknown_name_is_a_problem() {
        let mut variables = Variables::default();
        variables.set("Price", "$1 ${price}");
        assert_eq!(variables.expand("a ${ PRICE } b").unwrap(), "a $1 ${price} b");
        assert_eq!(variables.expand("${prize}").unwrap_err().help.unwrap(), "did you mean \"price\"?");
    }
}
