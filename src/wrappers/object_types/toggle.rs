//! The types `checkbox` and `switch` are on or off. SET looks first, and presses only if the state differs.

use std::sync::Arc;

use crate::base::{Problem, Value};
use crate::gui_map::Object;
use crate::vision::{State, Style};
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, placed};
use crate::wrappers::mark::{Mark, compare, state_named, switch_to};
use crate::wrappers::wrapper::ObjectKind;

pub const CHECKBOX: BuiltIn = BuiltIn {
    name: "checkbox",
    kind: ObjectKind::Input,
    hint: "Y for checked, N for not checked, mixed for half checked",
    read: |_, settings| Ok(Arc::new(Toggle { mark: Mark::read(Style::Checkbox, settings)? })),
};

pub const SWITCH: BuiltIn = BuiltIn {
    name: "switch",
    kind: ObjectKind::Input,
    hint: "Y for on, N for off",
    read: |_, settings| Ok(Arc::new(Toggle { mark: Mark::read(Style::Switch, settings)? })),
};

pub struct Toggle {
    pub mark: Mark,
}

impl Control for Toggle {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        self.mark.validate(object).and(placed(object))
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let wanted = if matches!(cell.value, Value::Capture) { None } else { Some(state_named(cell.text()?)?) };
        let style = self.mark.style();
        if wanted == Some(State::Mixed) && style != Style::Checkbox {
            return Err(Problem::new(format!("only a checkbox can be mixed, and \"{}\" is none", cell.object.name))
                .help("write Y or N"));
        }
        // A radio button goes off only when another one goes on.
        if let Some(wanted) = wanted.filter(|wanted| cell.enters() && (*wanted, style) != (State::Off, Style::Radio)) {
            return cell.act(true, move |device, object| {
                switch_to(device, device.look_at(object), wanted, &|query| self.mark.state_of(query, object))
            });
        }
        cell.check(move |query, object| {
            let seen = self.mark.state_of(query, object)?;
            compare(query, wanted, seen.state)
        })
    }

    fn mark(&self) -> Option<&Mark> {
        Some(&self.mark)
    }
}
