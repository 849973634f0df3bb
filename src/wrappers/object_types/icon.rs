//! The type `icon` checks whether a picture is on the screen, or how many times.

use std::sync::Arc;

use super::number::expectation;
use crate::base::Problem;
use crate::gui_map::Object;
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, compare_state, needs};
use crate::wrappers::wrapper::ObjectKind;

pub const ICON: BuiltIn = BuiltIn {
    name: "icon",
    kind: ObjectKind::Output,
    hint: "Y if it shows, N if it does not; with `counts`, how many times it shows",
    read: |_, settings| Ok(Arc::new(IconCheck { counts: settings.flag("counts")? })),
};

struct IconCheck {
    counts: bool,
}

impl Control for IconCheck {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        needs(object, !object.locator.icons.is_empty(), "its picture, as icon = \"icons/NAME.png\"")
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        if !self.counts {
            let wanted = cell.state()?;
            return cell.check(move |query, object| {
                let there = query.is_there(&object.locator)?;
                compare_state(query, wanted, there)
            });
        }
        if let Some(text) = cell.value.text().filter(|text| text.trim().parse::<u32>().is_err()) {
            return Err(Problem::new(format!("\"{}\" is counted, so it cannot be \"{text}\"", cell.object.name))
                .help("write a whole number, or a limit such as <<min 2>>"));
        }
        let expected = expectation(cell.value);
        cell.check(move |query, object| {
            let count = query.count(&object.locator)?;
            query.compare(&expected, &count.to_string())
        })
    }
}
