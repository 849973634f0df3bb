//! The types `checkbox` and `switch` are on or off. SET looks first, and presses only if the state differs.

use std::sync::Arc;

use crate::base::Problem;
use crate::gui_map::Object;
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, compare_state, placed};
use crate::wrappers::mark::{Mark, MarkStyle, switch_to};
use crate::wrappers::wrapper::ObjectKind;

pub const CHECKBOX: BuiltIn = BuiltIn {
    name: "checkbox",
    kind: ObjectKind::Input,
    hint: "Y for checked, N for not checked",
    read: |_, settings| Ok(Arc::new(Toggle { mark: Mark::read(MarkStyle::Check, settings)?, can_clear: true })),
};

pub const SWITCH: BuiltIn = BuiltIn {
    name: "switch",
    kind: ObjectKind::Input,
    hint: "Y for on, N for off",
    read: |_, settings| Ok(Arc::new(Toggle { mark: Mark::read(MarkStyle::Switch, settings)?, can_clear: true })),
};

pub struct Toggle {
    pub mark: Mark,
    /// A press turns it off. A radio button goes off only when another one goes on.
    pub can_clear: bool,
}

impl Control for Toggle {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        self.mark.validate(object).and(placed(object))
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let wanted = cell.state()?;
        if let Some(on) = wanted.filter(|on| cell.enters() && (*on || self.can_clear)) {
            return cell.act(true, move |device, object| {
                switch_to(device, device.look_at(object), on, &|query| self.mark.state_of(query, object))
            });
        }
        cell.check(move |query, object| {
            let state = self.mark.state_of(query, object)?;
            compare_state(query, wanted, state.is_on)
        })
    }

    fn mark(&self) -> Option<&Mark> {
        Some(&self.mark)
    }
}
