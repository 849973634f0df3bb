//! Gives checkboxes, switches and radio buttons their labels, and joins radio buttons into groups.

use serde_json::Map;

use super::pool::Pool;
use crate::base::{Rect, name_key};
use crate::mapping::element::{Element, Kind, box_json};
use crate::vision::layout::capital_height;
use crate::vision::{FoundText, SeenMark, State, Style};

/// A label that follows its mark stands at most so many units away.
const FARTHEST_AFTER: f32 = 4.0;
/// The radio buttons of a group stand at most so many units below each other, or so many beside each other.
const GROUP_PITCH: [f32; 2] = [6.0, 18.0];
/// The room around a mark in its box, in units.
const ROOM: f32 = 0.3;

/// A mark, with the texts before it and after it.
struct Choice {
    mark: SeenMark,
    sides: [Option<FoundText>; 2],
}

impl Choice {
    /// The side whose text is clearly more level with the mark. The other belongs to the next column.
    fn level_side(&self, pool: &Pool) -> Option<usize> {
        let offset = |text: &FoundText| (text.area.y + capital_height(text) / 2.0 - self.mark.place.centre().y).abs();
        let lead = offset(self.sides[0].as_ref()?) - offset(self.sides[1].as_ref()?);
        (lead.abs() > 0.25 * pool.unit).then_some(usize::from(lead > 0.0))
    }

    /// A switch stands at the end of its row, unless a text follows it closely.
    fn usual_side(&self, pool: &Pool) -> usize {
        let is_close =
            self.sides[1].as_ref().is_some_and(|text| text.area.x - self.mark.place.right() < 1.6 * pool.unit);
        usize::from(is_close || self.mark.style != Style::Switch)
    }

    /// The side of its label, if only one text is left.
    fn only_side(&self, pool: &Pool) -> Option<usize> {
        match self.sides.each_ref().map(|side| side.as_ref().is_some_and(|text| pool.is_free(text))) {
            [true, false] => Some(0),
            [false, true] => Some(1),
            _ => None,
        }
    }
}

/// Marks with one possible label get it first, which may leave others with one. The rest follow their
/// alignment, or else the side that those have.
pub fn toggles(pool: &mut Pool) {
    let mut open: Vec<Choice> =
        pool.layout.marks.iter().map(|&mark| Choice { mark, sides: sides(pool, mark) }).collect();
    let mut decided: Vec<(Style, usize)> = Vec::new();
    while !open.is_empty() {
        // A text close behind a mark is better evidence than one far before it.
        let with_side = |side| open.iter().position(|choice| choice.only_side(pool) == Some(side));
        let choice = open.remove(with_side(1).or(with_side(0)).unwrap_or(0));
        let votes = |side| decided.iter().filter(|vote| **vote == (choice.mark.style, side)).count();
        let by_votes = (votes(0) != votes(1)).then(|| usize::from(votes(1) > votes(0)));
        let side = choice.only_side(pool).or(choice.level_side(pool)).or(by_votes).unwrap_or(choice.usual_side(pool));
        let label = choice.sides[side].as_ref().filter(|text| pool.is_free(text));
        decided.extend(label.map(|_| (choice.mark.style, side)));
        add(pool, choice.mark, label);
    }
}

fn sides(pool: &Pool, mark: SeenMark) -> [Option<FoundText>; 2] {
    // The mark of a label with a second line under it stands lower than the label.
    let raised = Rect { y: mark.place.y - 0.8 * pool.unit, ..mark.place };
    let before = pool.text_before(mark.place).or_else(|| pool.text_before(raised));
    let is_state = |text: &FoundText| before.is_some() && ["on", "off", "ein", "aus"].contains(&&*name_key(&text.text));
    let is_near = |text: &FoundText| text.area.x - mark.place.right() <= FARTHEST_AFTER * pool.unit;
    let after = pool.text_after(mark.place).or_else(|| pool.text_after(raised));
    let after = after.filter(is_near).filter(|text| !is_state(text));
    [before, after]
}

fn add(pool: &mut Pool, mark: SeenMark, label: Option<&FoundText>) {
    // Many icons are a square or a ring.
    if label.is_none() && mark.style != Style::Switch {
        return;
    }
    let kind = match mark.style {
        Style::Checkbox => Kind::Checkbox,
        Style::Radio => Kind::Radio,
        Style::Switch => Kind::Switch,
    };
    let element = pool.element(kind, label, mark.place.grown(ROOM * pool.unit));
    let element = Element { core: mark.place.grown(-0.2 * mark.place.height), ..element };
    // A frame around the mark and its label is their row, and no field.
    pool.frames.retain(|frame| !frame.holds(mark.place.centre()));
    pool.add(match mark.state {
        Some(State::On) => Element { value: Some("Y".into()), ..element },
        Some(State::Off) => Element { value: Some("N".into()), ..element },
        Some(State::Mixed) => Element { value: Some("mixed".into()), ..element },
        None => element.for_review("its state is not clear, so it may need the pictures `on` and `off`"),
    });
}

/// Each group becomes an element, in addition to its buttons.
pub fn radio_groups(pool: &mut Pool) {
    let mut groups: Vec<Vec<Element>> = Vec::new();
    let mut radios: Vec<Element> = pool.elements.iter().filter(|it| it.kind == Kind::Radio).cloned().collect();
    radios.sort_by(|a, b| (a.area.y + a.area.x / 50.0).total_cmp(&(b.area.y + b.area.x / 50.0)));
    for radio in radios {
        let is_chosen = |option: &Element| option.value.as_deref() == Some("Y");
        let fits = |group: &&mut Vec<Element>| {
            group.iter().any(|other| follows(pool, other.area, radio.area))
                && !(is_chosen(&radio) && group.iter().any(is_chosen))
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(radio),
            None => groups.push(vec![radio]),
        }
    }
    groups.iter().filter(|group| group.len() > 1).for_each(|group| add_group(pool, group));
}

fn follows(pool: &Pool, first: Rect, next: Rect) -> bool {
    let (across, down) = ((next.x - first.x) / pool.unit, (next.y - first.y) / pool.unit);
    let between = Rect::from_edges(first.x - pool.unit, first.bottom(), first.right() + pool.unit, next.y);
    let has_heading = pool.texts.iter().any(|text| text.area.overlaps(between));
    let is_in_column = |place: Rect| {
        pool.layout.marks.iter().any(|it| {
            (it.place.centre().x - place.centre().x).abs() < 3.0
                && it.style == Style::Radio
                && !place.holds(it.place.centre())
        })
    };
    across.abs() < 0.5 && down < GROUP_PITCH[0] && !has_heading
        || down.abs() < 0.5 && across < GROUP_PITCH[1] && !is_in_column(next)
}

fn add_group(pool: &mut Pool, options: &[Element]) {
    let all = options.iter().map(|option| option.area).reduce(Rect::union).unwrap_or_default();
    let first = options[0].label.filter(|label| label.x < options[0].area.x);
    let heading = pool.label_of(first.unwrap_or(options[0].area));
    let boxes: Map<_, _> = options.iter().map(|option| (option.name.clone(), box_json(option.area))).collect();
    if boxes.len() == options.len() {
        let mut group = pool.element(Kind::Radio, heading.as_ref(), all).without_box().with("options", boxes);
        group.items = options.iter().map(|option| option.name.clone()).collect();
        group.value = options.iter().find(|it| it.value.as_deref() == Some("Y")).map(|it| it.name.clone());
        pool.elements.push(group);
    }
}
