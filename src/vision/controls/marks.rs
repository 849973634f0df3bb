//! Finds the checkbox, radio button or switch in a box or beside a label, and the knob of a slider.

use super::detector::PartKind::{self, *};
use super::detector::{Part, parts};
use crate::base::{Point, Problem, Rect};
use crate::vision::pixels::picture::Picture;
use crate::vision::text::boxes::{is_same_row, text_boxes};

/// The probability from which a part counts as a mark or a knob.
const PRESENT: f32 = 0.5;
/// The share of that probability which its state needs.
const CERTAIN: f32 = 0.95;
/// The usual side of a checkbox, in screen units. It is tried last.
const USUAL_SIZE: f32 = 22.0;
/// A mark before its label stands at most so many heights of the label away.
const FARTHEST_BEFORE: f32 = 4.5;
/// Within the first of these distances, it is the label's whatever stands before it. Beyond the second, it is not.
const CLOSE_BEFORE: [f32; 2] = [1.1, 2.6];
/// Of two things on both sides, one is the nearer if its gap is at most this share of the other's.
const CLEARLY_NEARER: f32 = 0.75;
/// Marks within so many of their heights are lit alike.
const NEAR: f32 = 4.0;

const STATES: [(State, &[PartKind]); 3] = [
    (State::Off, &[BoxOff, RadioOff, SwitchOff]),
    (State::On, &[BoxOn, RadioOn, SwitchOn]),
    (State::Mixed, &[BoxMixed]),
];
const STYLES: [(Style, &[PartKind]); 3] = [
    (Style::Checkbox, &[BoxOff, BoxOn, BoxMixed]),
    (Style::Radio, &[RadioOff, RadioOn]),
    (Style::Switch, &[SwitchOff, SwitchOn]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Off,
    On,
    /// A checkbox that stands for several things, of which only some are on.
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Checkbox,
    Radio,
    Switch,
}

#[derive(Clone, Copy, Debug)]
pub struct SeenMark {
    pub place: Rect,
    pub style: Style,
    /// Nothing if the picture cannot tell.
    pub state: Option<State>,
}

impl SeenMark {
    /// Nothing if a close look shows that the part is no mark.
    pub(in crate::vision) fn of(proposed: Part, picture: &Picture) -> Result<Option<SeenMark>, Problem> {
        let presence = |part: &Part| STATES.iter().map(|(_, kinds)| part.chance(kinds)).sum::<f32>();
        if presence(&proposed) < 0.2 * PRESENT {
            return Ok(None);
        }
        let part = proposed.examined(picture)?;
        let state = STATES.iter().find(|(_, kinds)| part.chance(kinds) >= CERTAIN * presence(&part)).map(|it| it.0);
        let style = STYLES.iter().max_by(|a, b| part.chance(a.1).total_cmp(&part.chance(b.1))).map(|it| it.0);
        Ok(style.filter(|_| presence(&part) >= PRESENT).map(|style| SeenMark { place: part.area, style, state }))
    }
}

fn marks(picture: &Picture, parts: impl Iterator<Item = Part>) -> Result<Vec<SeenMark>, Problem> {
    parts.filter_map(|part| SeenMark::of(part, picture).transpose()).collect()
}

/// The sizes to try for what stands in a box, which may be drawn tightly or loosely.
fn sizes_in(area: Rect) -> Vec<f32> {
    let side = area.width.min(area.height);
    let mut sizes = vec![0.75 * side, 0.45 * side, USUAL_SIZE.min(0.45 * side)];
    sizes.dedup();
    sizes
}

/// The marks that have their middle in a box.
pub fn marks_in(picture: &Picture, area: Rect) -> Result<Vec<SeenMark>, Problem> {
    let mut found = Vec::new();
    for size in sizes_in(area) {
        if found.is_empty() {
            found = marks(picture, parts(picture, area, size)?.into_iter())?;
        }
    }
    Ok(found)
}

/// The other marks near a mark that have its style, its state and its size.
pub fn marks_like(picture: &Picture, own: SeenMark) -> Result<Vec<Rect>, Problem> {
    let Rect { width, height, .. } = own.place;
    let near = parts(picture, own.place.grown(NEAR * height), height.max(width / 2.0))?;
    let is_like = |other: &SeenMark| {
        let has_size = (other.place.width - width).abs().max((other.place.height - height).abs()) < 0.2 * height;
        (other.style, other.state) == (own.style, own.state) && has_size && !other.place.holds(own.place.centre())
    };
    Ok(marks(picture, near.into_iter())?.iter().filter(|other| is_like(other)).map(|other| other.place).collect())
}

/// The marks that can belong to a label: the nearest one in its row, or one on each side if neither is clearly nearer.
pub fn marks_beside(picture: &Picture, label: Rect, within: Rect) -> Result<Vec<SeenMark>, Problem> {
    // The mark of a label with a second line under it stands lower.
    let row = Rect { y: label.y - 0.3 * label.height, height: 2.2 * label.height, ..within }.clipped(within);
    let proposed = parts(picture, row, 1.35 * label.height)?;
    let found = marks(picture, proposed.into_iter().filter(|part| !label.holds(part.area.centre())))?;
    let mut texts = text_boxes(picture, row);
    texts.retain(|text| !text.overlaps(label) && !found.iter().any(|mark| mark.place.grown(3.0).holds(text.centre())));
    Ok(owned_by(label, found, &texts))
}

/// Of the marks near a label, those that no other text has a better claim to.
pub(in crate::vision) fn owned_by(label: Rect, mut marks: Vec<SeenMark>, other_texts: &[Rect]) -> Vec<SeenMark> {
    let gap = |a: Rect, b: Rect| (a.x - b.right()).max(b.x - a.right()).max(0.0) + 0.2 * label.height;
    let is_before = |mark: &SeenMark| mark.place.centre().x < label.x;
    let is_level =
        |mark: &SeenMark| is_same_row(mark.place, label) || !is_before(mark) && mark.place.y < label.bottom();
    let distance = |mark: &SeenMark| gap(mark.place, label);
    marks.retain(is_level);
    marks.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let words_beside = |mark: &SeenMark| {
        // A switch often has its state beside it, in a short word.
        let is_state = |text: &Rect| mark.style == Style::Switch && !is_before(mark) && text.width < 2.5 * text.height;
        let is_word =
            |text: &&Rect| text.width > 1.5 * text.height && is_same_row(**text, mark.place) && !is_state(text);
        other_texts.iter().filter(is_word).copied().collect::<Vec<_>>()
    };
    let is_taken = |mark: &SeenMark| {
        words_beside(mark).into_iter().any(|text| {
            let is_between = (text.x < mark.place.x) != is_before(mark) && (text.x < label.x) == is_before(mark);
            is_between || gap(text, mark.place) < gap(label, mark.place).min(2.0 * label.height)
        })
    };
    // The text before a mark may be the mark's label, unless it has a mark before it too.
    let rival = |mark: &SeenMark| {
        let text =
            words_beside(mark).into_iter().filter(|text| text.x < mark.place.x).max_by(|a, b| a.x.total_cmp(&b.x))?;
        let has_own =
            marks.iter().any(|own| own.place.x < text.x && gap(own.place, text) < CLOSE_BEFORE[1] * label.height);
        (is_before(mark) && !has_own && gap(mark.place, label) > (CLOSE_BEFORE[0] + 0.2) * label.height).then_some(text)
    };
    let is_too_far = |mark: &SeenMark| is_before(mark) && gap(mark.place, label) > FARTHEST_BEFORE * label.height;
    let mut nearest: Vec<SeenMark> =
        [true, false].iter().filter_map(|&side| marks.iter().find(|mark| is_before(mark) == side)).copied().collect();
    nearest.retain(|mark| !is_taken(mark) && !is_too_far(mark));
    if let Some((first, rival)) = nearest.first().and_then(|first| Some((*first, rival(first)?))) {
        // Columns repeat: the mark lies as far from its text as the next one does from the label.
        let repeats =
            |next: &SeenMark| ((first.place.right() - rival.x) - (next.place.right() - label.x)).abs() < label.height;
        let is_rivals = nearest.get(1).map_or(distance(&first) > CLOSE_BEFORE[1] * label.height, repeats);
        return nearest.split_off(usize::from(is_rivals));
    }
    let least = nearest.iter().map(distance).fold(f32::MAX, f32::min);
    nearest.retain(|mark| CLEARLY_NEARER * distance(mark) <= least);
    nearest
}

/// The middle of the knob of the slider in a box.
pub fn knob(picture: &Picture, track: Rect) -> Result<Option<Point>, Problem> {
    for size in sizes_in(track) {
        let mut knobs = Vec::new();
        for part in parts(picture, track, size)? {
            knobs.extend(Some(part.examined(picture)?).filter(|part| part.chance(&[Knob]) >= PRESENT));
        }
        if let [knob] = knobs[..] {
            return Ok(Some(knob.area.centre()));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(label: f32, marks: &[f32], others: &[f32]) -> Vec<f32> {
        let text = |x: f32| Rect::new(x, 100.0, 60.0, 14.0);
        let mark = |&x: &f32| SeenMark { place: Rect::new(x, 98.0, 18.0, 18.0), style: Style::Checkbox, state: None };
        let others: Vec<Rect> = others.iter().map(|&x| text(x)).collect();
        owned_by(text(label), marks.iter().map(mark).collect(), &others).iter().map(|mark| mark.place.x).collect()
    }

    #[test]
    fn a_mark_belongs_to_the_nearer_label_on_either_side() {
        assert_eq!(owners(125.0, &[0.0, 100.0, 200.0], &[25.0, 225.0]), [100.0]);
        assert_eq!(owners(100.0, &[66.0, 166.0], &[0.0]), [166.0]);
        assert_eq!(owners(20.0, &[440.0], &[]), [440.0]);
    }

    #[test]
    fn a_label_whose_mark_is_missing_does_not_get_its_neighbours() {
        assert_eq!(owners(125.0, &[200.0], &[225.0]).len(), 0);
        assert_eq!(owners(100.0, &[74.0, 168.0], &[]).len(), 2);
        assert_eq!(owners(20.0, &[440.0], &[260.0]).len(), 0);
    }

    #[test]
    fn in_columns_of_labels_with_marks_behind_them_the_nearer_mark_is_not_believed() {
        assert_eq!(owners(260.0, &[200.0, 440.0], &[20.0]), [440.0]);
        assert_eq!(owners(260.0, &[200.0], &[20.0]).len(), 0);
        assert_eq!(owners(260.0, &[220.0, 600.0], &[20.0]).len(), 2);
        assert_eq!(owners(260.0, &[236.0, 476.0], &[20.0]), [236.0]);
    }
}
