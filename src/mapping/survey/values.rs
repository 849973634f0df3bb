//! Recognises values: beside their label, below it, or alone.

use super::pool::{Pool, is_wording};
use super::prompts::{Faint, faintness};
use crate::base::Rect;
use crate::mapping::element::{Element, Kind};
use crate::vision::FoundText;
use crate::vision::layout::{capital_height, grounds_apart};

/// Two cells have the same ground if they differ by less than so many levels.
const SAME_GROUND: f32 = 12.0;
/// The value of a tile is so many times as high as its label.
const TILE_VALUE: f32 = 1.5;

/// A label and its value that share a frame, or that have two cells of a table.
pub fn in_frames(pool: &mut Pool) {
    for frame in pool.frames.clone() {
        let texts = pool.texts_in(frame);
        match &texts[..] {
            [label, value] if is_wording(&label.text) && pool.is_level(label.area, value.area) => {
                let is_field = pool.label_of(frame).is_some()
                    && !has_row_beside(pool, frame)
                    && !value.text.contains(char::is_numeric)
                    && value.text.chars().count() <= 3;
                if !is_field {
                    pool.frames.retain(|other| *other != frame);
                    add_pair(pool, label, value);
                }
            }
            [label, value]
                if is_wording(&label.text) && capital_height(value) >= TILE_VALUE * capital_height(label) =>
            {
                pool.frames.retain(|other| *other != frame);
                add(pool, Some(label), value);
            }
            [label] if is_wording(&label.text) && !has_arrow(pool, label) => add_cells(pool, label, frame),
            // A display, as a calculator has it. The text of a field begins at the left.
            [number] if number.area.x - frame.x > 3.0 * (frame.right() - number.area.right()) => {
                let label = pool.label_of(frame);
                let element = pool.element(Kind::Label, label.as_ref(), frame.grown(-2.0));
                pool.add(element.showing(number));
            }
            // A card with several rows, which are paired later.
            [_, _, _, ..] if texts.iter().any(|text| pool.text_after(text.area).is_some()) => {
                pool.frames.retain(|other| *other != frame);
            }
            _ => {}
        }
    }
}

fn has_row_beside(pool: &Pool, frame: Rect) -> bool {
    let touches = |other: &Rect| {
        *other != frame && (other.x - frame.x).abs() < pool.unit && other.overlaps(frame.grown(0.5 * pool.unit))
    };
    pool.layout.frames.iter().any(touches)
}

fn add_cells(pool: &mut Pool, label: &FoundText, cell: Rect) {
    let starts_left = |text: &FoundText, cell: Rect| 2.0 * (text.area.x - cell.x) < cell.right() - text.area.right();
    let is_next =
        |next: &&Rect| (0.0..0.7 * pool.unit).contains(&(next.x - cell.right())) && pool.is_level(cell, **next);
    let Some(&next) = pool.frames.iter().find(is_next).filter(|_| starts_left(label, cell)) else { return };
    if let [value] = &pool.texts_in(next)[..]
        && grounds_apart(pool.picture, cell, next) < SAME_GROUND
        && pool.text_above(next).is_none()
    {
        pool.frames.retain(|frame| ![cell, next].contains(frame));
        add(pool, Some(label), value);
    }
}

/// Numbers are paired first. A word is then a value only if its row looks like a pair.
pub fn beside_labels(pool: &mut Pool) {
    let mut pairs: Vec<(Rect, Rect)> = Vec::new();
    for wants_words in [false, true] {
        for value in pool.texts_where(|text| is_wording(&text.text) == wants_words) {
            let label = pool.text_before(value.area).filter(|label| is_wording(&label.text) && pool.is_free(&value));
            let Some(label) = label.filter(|_| value.text.contains(char::is_alphanumeric) || value.text.contains("--"))
            else {
                continue;
            };
            if !wants_words || looks_like_pair(pool, &label, &value, &pairs) {
                pairs.push((label.area, value.area));
                add_pair(pool, &label, &value);
            }
        }
    }
}

fn looks_like_pair(pool: &Pool, label: &FoundText, value: &FoundText, pairs: &[(Rect, Rect)]) -> bool {
    let is_near = |a: f32, b: f32| (a - b).abs() < 0.6 * pool.unit;
    let is_aligned = |(other_label, other_value): &(Rect, Rect)| {
        is_near(other_label.x, label.area.x)
            && (is_near(other_value.x, value.area.x) || is_near(other_value.right(), value.area.right()))
    };
    // Two columns of words are lists or menus if nothing but their places speaks for a pair.
    let is_alone = pool.text_after(value.area).is_none()
        && value.text.split(' ').count() <= 3
        && value.area.x - label.area.right() > 2.0 * pool.unit;
    label.text.ends_with(':')
        || has_arrow(pool, value)
        || pairs.iter().any(is_aligned)
        || divider_of(pool, label.area.union(value.area)).is_some()
        || is_alone
}

/// The line just above or below a row, that spans it.
fn divider_of(pool: &Pool, row: Rect) -> Option<Rect> {
    let spans = |line: &&Rect| line.x <= row.x + pool.unit && line.right() >= row.right() - pool.unit;
    pool.layout.lines.iter().filter(spans).find(|line| line.overlaps(row.grown(2.2 * pool.unit))).copied()
}

fn has_arrow(pool: &Pool, value: &FoundText) -> bool {
    let mut arrows = pool.layout.arrows_down.iter().chain(&pool.layout.arrows_right);
    let is_behind = |arrow: &Rect| arrow.x > value.area.right() && pool.is_level(*arrow, value.area);
    arrows.any(|arrow| is_behind(arrow) && pool.are_neighbours(value.area, *arrow))
}

/// A row between dividers may also be a field with no frame, or open a choice.
fn add_pair(pool: &mut Pool, label: &FoundText, value: &FoundText) {
    let is_early =
        |line: &Rect| value.area.x < line.at(0.5, 0.0).x && line.right() - value.area.right() > 3.0 * pool.unit;
    let starts_early = divider_of(pool, label.area.union(value.area)).filter(is_early).is_some();
    let is_prompt = starts_early && faintness(pool, value, Some(label)) == Faint::Prompt;
    let kind = match has_arrow(pool, value) {
        true => Kind::Dropdown,
        false if is_prompt || starts_early && has_values_at_row_ends(pool) => Kind::Edit,
        false => Kind::Label,
    };
    let element = pool.element(kind, Some(label), pool.room_around(value.area));
    pool.add(if kind == Kind::Edit && is_prompt { element.prompting(value) } else { element.showing(value) });
}

/// Where values stand at the ends of their rows, a text that stands close to its label is typed in.
fn has_values_at_row_ends(pool: &Pool) -> bool {
    let is_at_end = |text: &FoundText| {
        divider_of(pool, text.area).is_some_and(|line| {
            line.width > 4.0 * text.area.width && line.right() - text.area.right() < 2.0 * pool.unit
        })
    };
    pool.layout.texts.iter().filter(|text| !is_wording(&text.text) && pool.frame_of(text.area).is_none()).any(is_at_end)
}

/// The numbers that are left have their label above them, in the same text, or none.
pub fn alone(pool: &mut Pool) {
    for value in pool.texts_where(|text| text.text.contains(char::is_numeric) || text.text.contains(": ")) {
        let prefix = value
            .text
            .split_once(": ")
            .map(|(prefix, _)| prefix)
            .filter(|it| is_wording(it) && it.split(' ').count() <= 3);
        if let Some(prefix) = prefix {
            add(pool, Some(&FoundText { text: prefix.into(), ..value.clone() }), &value);
        } else if !is_wording(&value.text) && value.sure && pool.is_free(&value) {
            let label = pool.text_above(value.area).or_else(|| centred_above(pool, value.area));
            add(pool, label.filter(|label| is_wording(&label.text)).as_ref(), &value);
        }
    }
}

/// A word in smaller letters, close below a label, is a value too if numbers on this screen stand so.
pub fn words_below_labels(pool: &mut Pool) {
    let is_stacked = |it: &Element| it.kind == Kind::Label && it.label.is_some_and(|label| label.bottom() <= it.core.y);
    let Some(column) = pool.elements.iter().find(|it| is_stacked(it)).map(|it| it.core.x) else { return };
    let unit = pool.unit;
    for value in pool.texts_where(|text| text.sure && (text.area.x - column).abs() < unit && !text.text.contains(' ')) {
        let is_label = |label: &FoundText| {
            value.area.y - label.area.bottom() < 1.3 * unit && capital_height(label) > capital_height(&value)
        };
        if let Some(label) = pool.text_above(value.area).filter(is_label) {
            add(pool, Some(&label), &value);
        }
    }
}

fn centred_above(pool: &Pool, value: Rect) -> Option<FoundText> {
    let place = Rect::from_edges(
        value.centre().x - pool.unit,
        value.y - 2.5 * pool.unit,
        value.centre().x + pool.unit,
        value.y,
    );
    pool.texts_in(place).pop()
}

fn add(pool: &mut Pool, label: Option<&FoundText>, value: &FoundText) {
    let element = pool.element(Kind::Label, label, pool.room_around(value.area));
    pool.add(element.showing(value));
}
