//! The type `label` compares the text that an object shows.

use std::sync::Arc;

use crate::base::{Problem, Value};
use crate::gui_map::{Capabilities, Object};
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, placed};
use crate::wrappers::text_source::TextSource;
use crate::wrappers::wrapper::ObjectKind;

pub const LABEL: BuiltIn = BuiltIn {
    name: "label",
    kind: ObjectKind::Output,
    hint: "the text that it shows, or a pattern such as <<contains TEXT>>",
    read: |_, settings| Ok(Arc::new(Label(TextSource::read(settings)?))),
};

struct Label(TextSource);

impl Control for Label {
    fn capabilities(&self, _: &Object) -> Capabilities {
        Capabilities { shows_free_text: true, ..self.0.capabilities() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        placed(object).and(self.0.validate())
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let value = match cell.value {
            // The place of a toast is empty before it comes, which must not be captured.
            Value::Capture if cell.object.transient => Value::matching(r"(?s).*\S.*")?,
            value => value.clone(),
        };
        cell.check(move |query, object| self.0.judge(query, &object.locator, &value))
    }
}
