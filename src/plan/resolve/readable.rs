//! Checks that the OCR can read every character of the texts that a test expects on the screen.

use super::planner::Planner;
use crate::base::{Problem, Value};
use crate::gui_map::Object;
use crate::plan::parse::variables::Scope;

impl Planner<'_> {
    /// Checks a text of the GUI map. One that uses a stored variable is known only during the run.
    pub(super) fn validate_map_text(&self, text: &str, scope: &Scope) -> Result<(), Problem> {
        self.alphabets.check(&scope.used_in(text).expand(text).unwrap_or(text.into()))
    }

    /// Checks the text that a cell enters, expects or forbids. A forbidden text that cannot be read would never fail.
    pub(super) fn validate_cell_text(&self, object: &Object, value: &Value) -> Result<(), Problem> {
        if !needs_ocr(object) {
            return Ok(());
        }
        match value.innermost() {
            Value::Plain(text) | Value::Literal(text) | Value::Contains(text) | Value::Not(text) => {
                self.alphabets.check(text)
            }
            // A pattern may name characters that need not show, as in a range or an alternative.
            _ => Ok(()),
        }
    }
}

fn needs_ocr(object: &Object) -> bool {
    let has_text = object.shows_free_text() || ["list", "dropdown", "tabs", "menu"].contains(&object.kind.as_str());
    has_text && !object.capabilities.bypasses_ocr
}
