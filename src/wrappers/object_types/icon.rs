//! The type `icon` checks whether a picture is on the screen.

use crate::base::Problem;
use crate::gui_map::Object;
use crate::wrappers::built_in::{BuiltIn, without_settings};
use crate::wrappers::cell::{CellInput, Compiled, compare_state, needs};
use crate::wrappers::wrapper::ObjectKind;

pub const ICON: BuiltIn = BuiltIn {
    name: "icon",
    kind: ObjectKind::Output,
    hint: "Y if it shows, N if it does not",
    read: |_, _| without_settings(validate, compile),
};

fn validate(object: &Object) -> Result<(), Problem> {
    needs(object, object.locator.icon.is_some(), "its picture, as icon = \"icons/NAME.png\"")
}

fn compile(cell: CellInput) -> Compiled {
    let wanted = cell.state()?;
    cell.check(move |query, object| {
        let there = query.is_there(&object.locator)?;
        compare_state(query, wanted, there)
    })
}
