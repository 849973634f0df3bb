//! Holds the settings of a text field, and finds, focuses and reads the field.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::{Point, Problem, Rect, Value, Verdict};
use crate::device::step_result::StepResult;
use crate::device::{Device, FrameQuery};
use crate::gui_map::{Keyboard, Locator, Object, SettingsReader};
use crate::vision;
use crate::wrappers::text_source::TextSource;

const DOT: &str = "•";

#[derive(Clone, Default)]
pub struct Field {
    pub(super) text: TextSource,
    /// It shows a dot for each character.
    pub(super) masked: bool,
    pub(super) keyboard: Option<Arc<Keyboard>>,
    /// Where a keyboard appears that the map does not describe.
    pub(super) opens: Option<Rect>,
    /// Pressed after typing, to confirm the entry or to close the keyboard.
    pub(super) done: Option<Point>,
}

impl Field {
    pub fn read(settings: &mut SettingsReader) -> Result<Field, Problem> {
        Ok(Field {
            text: TextSource::read(settings)?,
            masked: settings.flag("masked")?,
            keyboard: settings.keyboard()?,
            opens: settings.placed("opens")?,
            done: settings.placed("done")?,
        })
    }

    pub(super) fn check(&self, device: &mut Device, object: &Object, value: &Value) -> StepResult<Verdict> {
        let object = framed(device, object)?;
        device.observe(device.look_at(&object), |query| self.judge(query, &object.locator, value))
    }

    /// A masked field shows only the length of its text.
    pub(super) fn judge(&self, query: &mut FrameQuery, locator: &Locator, value: &Value) -> StepResult<Verdict> {
        if !self.masked {
            return self.text.judge(query, locator, value);
        }
        let area = query.locate(locator)?;
        let dots = vision::dots(query.picture, area);
        let dots = dots.ok_or(Verdict::unreadable("it shows something other than a row of dots"))?;
        let dotted = value.text().map_or(Value::Capture, |text| Value::Literal(DOT.repeat(text.chars().count())));
        query.compare(&dotted, &DOT.repeat(dots))
    }
}

/// A field that is found by its label gets the box of its frame, if it has one. Its text covers only a part of it.
pub fn framed<'a>(device: &mut Device, object: &'a Object) -> StepResult<Cow<'a, Object>> {
    let locator = &object.locator;
    let Some(label) = locator.right_of.as_ref().or(locator.below.as_ref()).filter(|_| locator.text.is_none()) else {
        return Ok(Cow::Borrowed(object));
    };
    let frame = device.observe(device.look_for(locator).to_aim_at_once(), |query| {
        let (label, area) = (query.locate_text(&query.expand(label)?, query.area)?, query.area);
        let height = label.height.min(24.0);
        Ok(if locator.right_of.is_some() {
            let beside = Rect::from_edges(label.right(), area.y, area.right(), area.bottom());
            let inside = |step: f32| Point::new(label.right() + step * height, label.centre().y);
            [2.0, 5.0, 9.0]
                .into_iter()
                .find_map(|step| vision::field_frame(query.picture, inside(step), height, beside))
        } else {
            let below = Rect::from_edges(area.x, label.bottom(), area.right(), area.bottom());
            let inside = |step: f32| Point::new(label.x + height, label.bottom() + step * height);
            [1.2, 1.7, 2.2].into_iter().find_map(|step| vision::field_frame(query.picture, inside(step), height, below))
        })
    })?;
    let mut field = Cow::Borrowed(object);
    if let Some(frame) = frame {
        field.to_mut().locator = Locator::by_box(frame);
    }
    Ok(field)
}

/// Taps at the right end of the field, so that the text cursor stands after its text.
pub fn focus(device: &mut Device, field: &Object) -> StepResult<()> {
    let area = device.find(&field.locator)?;
    let reach = area.height.min(area.width);
    // With no box, what was found is the text itself.
    let x = area.right() + if field.locator.fixed().is_some() { -0.3 * reach } else { 0.5 * reach };
    device.tap(Point::new(x.min(field.locator.bounds(device.whole_screen()).right() - 0.3 * reach), area.centre().y))
}
