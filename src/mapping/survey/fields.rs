//! Recognises text fields and dropdowns, by their frame or their underline.

use super::pool::{Pool, is_wording};
use super::prompts::{Faint, faintness};
use crate::base::Rect;
use crate::mapping::element::{Element, Kind, box_json};
use crate::vision::FoundText;
use crate::vision::layout::{capital_height, grounds_apart};

/// A field is at least so many units wide, and at most so many high.
const NARROWEST: f32 = 3.0;
const TALLEST: f32 = 6.0;

/// An underline stands out from the ground below it by so many levels. A divider between rows is fainter.
const UNDERLINE: f32 = 45.0;

pub fn framed(pool: &mut Pool) {
    for frame in pool.frames.clone() {
        if pool.frames.contains(&frame) && frame.width >= NARROWEST * pool.unit && frame.height <= TALLEST * pool.unit {
            add(pool, frame);
        }
    }
}

/// A strong line under a text that begins where the line does, or under a label's empty place.
pub fn underlined(pool: &mut Pool) {
    let unit = pool.unit;
    for line in pool.layout.lines.clone() {
        let field = Rect::from_edges(line.x - 3.0, line.y - 2.3 * unit, line.right() + 3.0, line.y - 2.0);
        let is_of_frame = pool.layout.frames.iter().any(|frame| {
            frame.grown(0.5 * unit).holds(line.centre()) && !frame.grown(-0.5 * unit).holds(line.centre())
        });
        let is_taken =
            pool.elements.iter().any(|element| element.area.overlaps(field.union(line.grown(3.0)).grown(-2.0)));
        let texts = pool.texts_in(field);
        let is_wide = line.width > 0.97 * pool.picture.area.width;
        let fits = |text: &FoundText| {
            (-3.0..1.5 * unit).contains(&(text.area.x - line.x)) && line.width > text.area.width + 2.0 * unit
        };
        if is_of_frame || is_taken || is_wide || line.width < 6.0 * unit || texts.len() > 1 || !texts.iter().all(fits) {
            continue;
        }
        let [above, below] = [-4.0, 5.0].map(|down| Rect { y: line.y + down, ..line });
        let is_stroke = grounds_apart(pool.picture, above, below) < UNDERLINE / 2.0;
        let strength =
            [-1.0, 0.0, 1.0].map(|down| grounds_apart(pool.picture, Rect { y: line.y + down, ..line }, below));
        if is_stroke
            && strength.iter().any(|step| *step >= UNDERLINE)
            && texts.iter().all(|it| capital_height(it) < 1.3 * unit)
        {
            add(pool, field);
        }
    }
}

/// The place of a field's text, and the texts in its frame.
struct Inside {
    area: Rect,
    /// A label that stands in the frame, above the text.
    label: Option<FoundText>,
    text: Option<FoundText>,
}

fn inside(pool: &Pool, frame: Rect) -> Option<Inside> {
    let mut texts = pool.texts_in(frame);
    // A label may be set into the top of the frame.
    texts.retain(|text| text.area.y > frame.y - 1.0);
    let below = |label: &FoundText, top: f32| {
        Rect::from_edges(frame.x, label.area.bottom().midpoint(top), frame.right(), frame.bottom())
    };
    match texts[..] {
        [] => Some(Inside { area: frame, label: None, text: None }),
        [ref only] if only.area.bottom() < frame.centre().y && is_wording(&only.text) => {
            Some(Inside { area: below(only, only.area.bottom() + 4.0), label: texts.pop(), text: None })
        }
        [_] => Some(Inside { area: frame, label: None, text: texts.pop() }),
        [ref label, ref text]
            if label.area.bottom() <= text.area.y + 1.0 && (label.area.x - text.area.x).abs() < pool.unit =>
        {
            Some(Inside { area: below(label, text.area.y), text: texts.pop(), label: texts.pop() })
        }
        // A unit or a counter at the end of the field.
        [ref text, ref end] if pool.is_level(text.area, end.area) && end.area.x > frame.centre().x => Some(Inside {
            area: Rect { width: end.area.x - pool.unit - frame.x, ..frame },
            label: None,
            text: texts.into_iter().next(),
        }),
        _ => None,
    }
}

fn add(pool: &mut Pool, frame: Rect) {
    let Some(Inside { area, label, text }) = inside(pool, frame) else { return };
    let reach =
        Rect::from_edges(frame.centre().x, frame.y, frame.right() + frame.height.min(2.0 * pool.unit), frame.bottom());
    let arrow = pool.layout.arrows_down.iter().copied().find(|arrow| reach.holds(arrow.centre()));
    let label = label.or_else(|| pool.label_of(frame));
    let faint = text.as_ref().map_or(Faint::No, |text| faintness(pool, text, label.as_ref()));
    let is_prompt = faint == Faint::Prompt;
    let is_icon =
        frame.width < 3.0 * frame.height && pool.layout.symbols.iter().any(|it| frame.holds(it.area.centre()));
    if text.is_none()
        && (is_icon || label.is_none() && frame.height < 2.2 * pool.unit || frame.width < 1.5 * frame.height)
    {
        return;
    }
    let name = label.as_ref().or(text.as_ref().filter(|_| is_prompt));
    let kind = if arrow.is_some() { Kind::Dropdown } else { Kind::Edit };
    let whole = arrow.map_or(frame, |arrow| frame.union(arrow));
    let mut field = pool.element(kind, name, whole).with("box", box_json(text_box(pool, area, text.as_ref(), arrow)));
    // A prompt goes when something is typed.
    pool.labels.retain(|label| Some(label) != text.as_ref());
    field = match text {
        Some(prompt) if is_prompt => field.prompting(&prompt),
        Some(text) if faint == Faint::Unclear => {
            field.showing(&text).for_review("if its grey text is a prompt, give that as `placeholder`")
        }
        Some(text) => field.showing(&text),
        None => Element { core: area.grown(-0.3 * area.height), ..field },
    };
    pool.add(field);
}

/// The box of a field's text: clear of its round corners, of its arrow, and of the symbols at its ends.
fn text_box(pool: &Pool, inside: Rect, text: Option<&FoundText>, arrow: Option<Rect>) -> Rect {
    let middle = text.map_or(inside.centre(), |text| text.area.centre());
    let symbols = pool
        .layout
        .symbols
        .iter()
        .map(|symbol| symbol.area)
        .filter(|it| inside.contains(*it) && it.width > 0.5 * pool.unit);
    let (mut left, mut right) = (inside.x + 2.0, inside.right() - 2.0);
    for part in symbols.chain(arrow) {
        if part.x > middle.x {
            right = right.min(part.x - 0.5 * pool.unit);
        } else {
            left = left.max(part.right() + 3.0);
        }
    }
    let area = Rect::from_edges(left, inside.y + 1.0, right, inside.bottom() - 1.0);
    let line = Rect::around(middle, f32::from(u16::MAX), 3.0 * pool.unit);
    text.map_or(area, |text| area.clipped(line).union(text.area))
}
