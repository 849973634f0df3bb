//! Holds the settings of a text field, and finds, focuses and reads the field.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::base::{Point, Problem, Rect, Value, Verdict, glyphs, is_same_text};
use crate::device::step_result::{StepResult, caught};
use crate::device::{Device, FrameQuery};
use crate::gui_map::{Keyboard, Locator, Object, SettingsReader};
use crate::vision;
use crate::wrappers::text_source::TextSource;

const DOT: &str = "•";
/// A field is full if its text takes this share of its width.
const FULL: f32 = 0.85;
/// From this many glyphs, a reading is long enough to be recognised without its ends.
const LONG: usize = 6;

#[derive(Clone, Default)]
pub struct Field {
    pub(super) text: TextSource,
    /// It shows a dot for each character.
    pub(super) masked: bool,
    pub(super) keyboard: Option<Arc<Keyboard>>,
    /// The text is sent as key events, and no key on the screen is pressed.
    pub(super) direct: bool,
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
            direct: settings.flag("direct")?,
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
            let verdict = caught(self.text.judge(query, locator, value))?;
            return Ok(verdict.map_err(|verdict| unless_full(query, locator, value, verdict))?);
        }
        let area = query.locate(locator)?;
        let dots = vision::dots(query.picture, area);
        let dots = dots.ok_or(Verdict::unreadable("it shows something other than a row of dots"))?;
        let dotted = value.text().map_or(Value::Capture, |text| Value::Literal(DOT.repeat(text.chars().count())));
        query.compare(&dotted, &DOT.repeat(dots))
    }
}

/// A full field shows only a part of its text, and so it cannot be blamed for the rest.
fn unless_full(query: &FrameQuery, locator: &Locator, value: &Value, verdict: Verdict) -> Verdict {
    let (Some(text), Some(seen), Some(area)) = (value.text(), &verdict.seen, locator.fixed()) else { return verdict };
    let ink = vision::text_boxes(query.picture, area).into_iter().reduce(Rect::union);
    let is_full = ink.is_some_and(|ink| ink.width > FULL * area.width || ink.width > area.width - 2.5 * ink.height);
    let is_part = shown_part(text, seen).is_some_and(|part| part.len() < glyphs(text).chars().count());
    if is_full && is_part && !is_same_text(text, seen) {
        Verdict::unreadable("the field is full, and shows only a part of the text; check that part with <<contains>>")
            .seeing(seen)
    } else {
        verdict
    }
}

/// Which glyphs of a text a field shows. At each end there may be one that the field's edge has cut and spoilt.
pub fn shown_part(text: &str, seen: &str) -> Option<Range<usize>> {
    let [text, seen] = [text, seen].map(|text| glyphs(text).chars().collect::<Vec<_>>());
    let ends: &[(usize, usize)] = if seen.len() >= LONG { &[(0, 0), (1, 0), (0, 1), (1, 1)] } else { &[(0, 0)] };
    ends.iter().filter(|_| !seen.is_empty()).find_map(|&(left, right)| {
        let whole = &seen[left..seen.len() - right];
        let start = text.windows(whole.len()).position(|part| part == whole)?;
        // A wrong glyph at the text's own beginning or end is no cut one.
        let is_cut = (left == 0 || start > 1) && (right == 0 || start + whole.len() + 1 < text.len());
        is_cut.then_some(start..start + whole.len())
    })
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
