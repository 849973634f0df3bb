//! Holds what has not been explained yet, and answers what stands beside what.

use crate::base::Rect;
use crate::mapping::element::{Element, HARD_TO_READ, Kind};
use crate::vision::layout::{Layout, capital_height};
use crate::vision::{FoundText, Picture};

/// A label stands at most so many units above its control, and so many before it.
const FARTHEST_ABOVE: f32 = 2.4;
const FARTHEST_BEFORE: f32 = 22.0;
/// A text that is so many units high is a heading, and no label.
const HEADING: f32 = 1.3;

pub struct Pool<'a> {
    pub picture: &'a Picture,
    /// All that was found, whether it has been taken or not.
    pub layout: Layout,
    pub unit: f32,
    /// The free texts, in reading order.
    pub texts: Vec<FoundText>,
    /// The free frames that hold no other frame, except for small ones such as an arrow's.
    pub frames: Vec<Rect>,
    /// The texts that have been taken as names.
    pub labels: Vec<FoundText>,
    pub elements: Vec<Element>,
}

impl<'a> Pool<'a> {
    pub fn new(picture: &'a Picture, layout: Layout) -> Pool<'a> {
        let is_inside = |inner: &Rect, outer: &Rect| inner != outer && outer.grown(2.0).contains(*inner);
        let has_text = |frame: &Rect| layout.texts.iter().any(|text| frame.holds(text.area.centre()));
        let is_control = |frame: &Rect| has_text(frame) || frame.width > 3.0 * frame.height;
        let holds = |frame: &Rect, other: &Rect| other.surface() < frame.surface() && frame.holds(other.centre());
        let is_title_bar =
            |frame: &Rect| frame.y < picture.area.y + 0.7 * layout.unit && frame.width > 0.7 * picture.area.width;
        let is_innermost =
            |frame: &&Rect| !is_title_bar(frame) && !layout.frames.iter().any(|it| holds(frame, it) && is_control(it));
        let mut frames: Vec<Rect> = layout.frames.iter().filter(is_innermost).copied().collect();
        let outer = frames.clone();
        frames.retain(|frame| !outer.iter().any(|outer| is_inside(frame, outer)));
        crate::vision::sort_places(&mut frames);
        let (unit, texts) = (layout.unit, layout.texts.clone());
        Pool { picture, layout, unit, texts, frames, labels: Vec::new(), elements: Vec::new() }
    }

    pub fn texts_where(&self, is_wanted: impl Fn(&FoundText) -> bool) -> Vec<FoundText> {
        self.texts.iter().filter(|text| is_wanted(text)).cloned().collect()
    }

    pub fn texts_in(&self, area: Rect) -> Vec<FoundText> {
        self.texts_where(|text| area.holds(text.area.centre()))
    }

    pub fn is_free(&self, text: &FoundText) -> bool {
        self.texts.contains(text)
    }

    /// The free frame that a place lies in.
    pub fn frame_of(&self, place: Rect) -> Option<Rect> {
        self.frames.iter().copied().find(|frame| frame.holds(place.centre()))
    }

    /// Takes the texts and frames whose middle lies in an area.
    pub fn take_area(&mut self, area: Rect) {
        self.texts.retain(|text| !area.holds(text.area.centre()));
        self.frames.retain(|frame| !area.holds(frame.centre()) || frame.surface() > 1.5 * area.surface());
    }

    pub fn take_label(&mut self, label: &FoundText) -> FoundText {
        self.texts.retain(|text| text != label);
        self.labels.push(label.clone());
        label.clone()
    }

    /// An element with the name of a label, which is taken. Without a label it is named after its type.
    pub fn element(&mut self, kind: Kind, label: Option<&FoundText>, area: Rect) -> Element {
        let area = area.clipped(self.picture.area);
        let Some(label) = label else {
            let name = kind.type_name();
            let element = Element::new(kind, &(name[..1].to_uppercase() + &name[1..]), area);
            return if kind.has_label() { element.for_review("it has no label, so give it a name") } else { element };
        };
        let element = Element {
            is_labelled: true,
            label: Some(label.area),
            ..Element::new(kind, &name_of(&self.take_label(label).text), area)
        };
        if label.sure { element } else { element.for_review(HARD_TO_READ) }
    }

    /// Adds an element, and takes what lies in it.
    pub fn add(&mut self, element: Element) {
        self.take_area(element.area);
        self.elements.push(element);
    }

    /// The places of all that is drawn, free or not.
    pub fn obstacles(&self) -> impl Iterator<Item = Rect> {
        let Layout { texts, marks, frames, knobs, .. } = &self.layout;
        let drawn = texts.iter().map(|text| text.area).chain(marks.iter().map(|mark| mark.place));
        drawn.chain(frames.iter().chain(knobs).copied()).chain(self.elements.iter().map(|element| element.area))
    }

    /// Whether nothing stands between two places of a row, not even the side of a frame.
    pub fn are_neighbours(&self, left: Rect, right: Rect) -> bool {
        let lower = if left.height < right.height { left } else { right };
        let gap = Rect::from_edges(left.right() + 3.0, lower.y + 1.0, right.x - 3.0, lower.bottom() - 1.0);
        let is_in = |other: Rect, own: Rect| own.grown(0.7 * self.unit).contains(other);
        let holds_both = |other: Rect| other.holds(left.centre()) && other.holds(right.centre());
        !self.obstacles().any(|it| it.overlaps(gap) && !holds_both(it) && !is_in(it, left) && !is_in(it, right))
    }

    pub fn is_level(&self, a: Rect, b: Rect) -> bool {
        (a.centre().y - b.centre().y).abs() <= 0.55 * self.unit.max(a.height.min(b.height) * 0.7)
    }

    /// The free text next to a place, on its left.
    pub fn text_before(&self, place: Rect) -> Option<FoundText> {
        let before =
            self.texts.iter().filter(|text| text.area.right() <= place.x + 3.0 && self.is_level(text.area, place));
        before.max_by(|a, b| a.area.x.total_cmp(&b.area.x)).filter(|it| self.are_neighbours(it.area, place)).cloned()
    }

    /// The free text next to a place, on its right.
    pub fn text_after(&self, place: Rect) -> Option<FoundText> {
        let after =
            self.texts.iter().filter(|text| text.area.x >= place.right() - 3.0 && self.is_level(text.area, place));
        after.min_by(|a, b| a.area.x.total_cmp(&b.area.x)).filter(|it| self.are_neighbours(place, it.area)).cloned()
    }

    /// The free text just above a place, that begins where the place does.
    pub fn text_above(&self, place: Rect) -> Option<FoundText> {
        let is_above = |text: &&FoundText| {
            let gap = (place.y - text.area.bottom()) / self.unit;
            (-1.0..FARTHEST_ABOVE).contains(&gap)
                && text.area.y < place.y
                && (text.area.x - place.x).abs() < 2.0 * self.unit
        };
        let nearest = self.layout.texts.iter().filter(is_above).max_by(|a, b| a.area.y.total_cmp(&b.area.y))?;
        let is_in_other_frame = self.frame_of(nearest.area).is_some_and(|frame| !frame.overlaps(place));
        (self.is_free(nearest) && !is_in_other_frame).then(|| nearest.clone())
    }

    /// The label of a control, which stands above it or before it.
    pub fn label_of(&self, control: Rect) -> Option<FoundText> {
        let is_label = |text: &FoundText| is_wording(&text.text) && capital_height(text) < HEADING * self.unit;
        let is_near = |text: &FoundText| control.x - text.area.right() < FARTHEST_BEFORE * self.unit;
        let before = self.text_before(control).filter(is_label).filter(is_near);
        let above = self.text_above(control).filter(is_label);
        match (before, above) {
            (Some(before), Some(above)) => {
                // In a form whose labels stand before the controls, the text above is the value of the row before.
                let is_in_column =
                    |its: FoundText| (its.area.x - before.area.x).abs() < self.unit && !self.has_control_below(&its);
                let is_value = self.text_before(above.area).is_some_and(is_in_column);
                let is_taken = self.text_before(before.area).is_some() || self.has_control_below(&before);
                Some(if before.text.ends_with(':') || is_value && !is_taken { before } else { above })
            }
            (before, above) => above.or(before),
        }
    }

    fn has_control_below(&self, text: &FoundText) -> bool {
        let marks = self.layout.marks.iter().map(|mark| mark.place);
        self.layout.frames.iter().copied().chain(marks).any(|it| self.text_above(it).as_ref() == Some(text))
    }

    /// A box around a value with room for a longer one, as far as its neighbours and the frame around it allow.
    pub fn room_around(&self, value: Rect) -> Rect {
        let size = value.height.max(self.unit);
        let mut room = Rect::around(value.centre(), value.width + 14.0 * size, value.height + 0.8 * size);
        let (mut left, mut top, mut right, mut bottom) = (room.x, room.y, room.right(), room.bottom());
        for line in self.layout.lines.iter().filter(|line| line.x < value.right() && line.right() > value.x) {
            top = if line.y < value.y { top.max(line.y + 2.0).min(value.y) } else { top };
            bottom = if line.y > value.bottom() { bottom.min(line.y - 1.0).max(value.bottom()) } else { bottom };
        }
        let Layout { symbols, arrows_right, arrows_down, .. } = &self.layout;
        let symbols = symbols.iter().map(|it| it.area).chain(arrows_right.iter().chain(arrows_down).copied());
        room = Rect::from_edges(left, top, right, bottom);
        for other in
            self.obstacles().chain(symbols).filter(|other| other.overlaps(room) && !value.grown(2.0).contains(*other))
        {
            if other.holds(value.centre()) {
                (left, right) = (left.max(other.x + 2.0), right.min(other.right() - 2.0));
            } else if other.x >= value.right() - 1.0 {
                right = right.min(other.x - (0.8 * size).min((other.x - value.right()) / 2.0));
            } else if other.right() <= value.x + 1.0 {
                left = left.max(other.right() + (0.8 * size).min((value.x - other.right()) / 2.0));
            } else if other.y > value.y {
                bottom = bottom.min(value.bottom().midpoint(other.y));
            } else {
                top = top.max(value.y.midpoint(other.bottom()));
            }
        }
        Rect::from_edges(left, top, right, bottom).union(value).clipped(self.picture.area.grown(-2.0))
    }
}

/// Whether a text is made of words, as a label is. `Fuel pump 4` is, and `12 kWh` and `SN-8787K82` are not.
pub fn is_wording(text: &str) -> bool {
    let count = |is_counted: fn(char) -> bool| text.chars().filter(|glyph| is_counted(*glyph)).count();
    let first = text.chars().find(|glyph| glyph.is_alphanumeric());
    first.is_some_and(char::is_alphabetic) && count(char::is_alphabetic) > count(char::is_numeric).max(1)
}

/// A label without the signs that only end it.
fn name_of(label: &str) -> String {
    let name = label.trim_end_matches([':', '：', '*', '…', ' ']).trim_end_matches("...").trim();
    if name.is_empty() { label.into() } else { name.into() }
}

/// The box around some texts.
pub fn extent<'t>(texts: impl IntoIterator<Item = &'t FoundText>) -> Rect {
    texts.into_iter().map(|text| text.area).reduce(Rect::union).unwrap_or_default()
}
