//! Reads and sets a mark that is on or off: a checkbox, a switch or one radio button.

use super::cell::{compare_state, needs, validate_icon};
use crate::base::{Problem, Rect, Verdict};
use crate::device::step_result::StepResult;
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{IconFile, Object, SettingsReader};
use crate::vision::{self, Icon};

/// A mark must be this much more like one of its taught pictures than like the other.
const CLEAR_LEAD: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub enum MarkStyle {
    /// A box or a circle, just before its label.
    Check,
    /// A sliding switch, at the end of its label's row.
    Switch,
}

pub struct Mark {
    style: MarkStyle,
    on: Option<IconFile>,
    off: Option<IconFile>,
}

#[derive(Clone, Copy)]
pub struct MarkState {
    pub is_on: bool,
    pub place: Rect,
}

impl Mark {
    pub fn read(style: MarkStyle, settings: &mut SettingsReader) -> Result<Mark, Problem> {
        Ok(Mark { style, on: settings.placed("on")?, off: settings.placed("off")? })
    }

    pub fn validate(&self, object: &Object) -> Result<(), Problem> {
        needs(object, self.on.is_some() == self.off.is_some(), "both of its pictures, `on` and `off`, or neither")?;
        self.on.iter().chain(&self.off).try_for_each(validate_icon)
    }

    /// Where the mark of a label is searched for.
    pub fn beside(&self, label: Rect, within: Rect) -> Rect {
        let reach = label.height.max(14.0);
        let (left, right) = match self.style {
            MarkStyle::Switch => (label.right() + 4.0, within.right()),
            MarkStyle::Check => (label.x - 3.0 * reach, label.x - 1.0),
        };
        Rect::from_edges(left, label.centre().y - 1.3 * reach, right, label.centre().y + 1.3 * reach).clipped(within)
    }

    pub fn state_in(&self, query: &mut FrameQuery, area: Rect) -> StepResult<MarkState> {
        query.rests_on(area);
        query.is_about(area);
        let seen = match (&self.on, &self.off, self.style) {
            (Some(on), Some(off), _) => {
                let (on, off) = (query.likeness(on, area)?, query.likeness(off, area)?);
                let clear = on.max(off) >= Icon::ALIKE && (on - off).abs() >= CLEAR_LEAD;
                clear.then(|| (on > off, vision::extent(query.picture, area).unwrap_or(area)))
            }
            (.., MarkStyle::Switch) => vision::switched_on(query.picture, area),
            (.., MarkStyle::Check) => vision::is_checked(query.picture, area),
        };
        let doubt = "it looks neither on nor off; if it is there, give its pictures `on` and `off` in the map";
        Ok(seen.map(|(is_on, place)| MarkState { is_on, place }).ok_or_else(|| Verdict::unreadable(doubt))?)
    }

    pub fn state_of(&self, query: &mut FrameQuery, object: &Object) -> StepResult<MarkState> {
        let place = query.locate(&object.locator)?;
        let area = if object.locator.text.is_some() { self.beside(place, query.area) } else { place.grown(4.0) };
        self.state_in(query, area)
    }
}

/// Presses a mark unless it has the wanted state already, and confirms the state.
pub fn switch_to(
    device: &mut Device,
    look: Observation,
    on: bool,
    state: &dyn Fn(&mut FrameQuery) -> StepResult<MarkState>,
) -> StepResult<Verdict> {
    let mut set = |device: &mut Device| {
        let mark = device.observe(look, state)?;
        if mark.is_on == on { Ok(()) } else { device.tap(mark.place.centre()) }
    };
    device.enter(&mut set, &mut |device| {
        device.observe(look, |query| {
            let mark = state(query)?;
            compare_state(query, Some(on), mark.is_on)
        })
    })
}
