//! Recognises buttons: a text in the middle of a frame, a coloured text, a row with an arrow, and a known symbol.

use super::pool::{Pool, extent, is_wording};
use crate::base::Rect;
use crate::mapping::element::{Element, Kind, box_json};
use crate::mapping::vocabulary::is_answer;
use crate::vision::FoundText;
use crate::vision::layout::{Shape, capital_height, ink_chroma};

/// The room on one side of a centred text is at most this share of the room on both sides.
const CENTRED: f32 = 0.6;
/// The strokes of a coloured text are so many levels more colourful than those of the usual text.
const COLOURED: f32 = 35.0;
/// A longer text is a sentence, and no button.
const MOST_WORDS: usize = 3;
/// The bars with the symbols for navigation take this share of the screen's height, at its top and its bottom.
const BAR: f32 = 0.15;

pub fn framed(pool: &mut Pool) {
    for frame in pool.frames.clone() {
        let texts = pool.texts_in(frame);
        let has_arrow = pool.layout.arrows_down.iter().any(|arrow| frame.holds(arrow.centre()));
        if (1..=3).contains(&texts.len()) && !has_arrow && is_centred(pool, &texts, frame) {
            let words: Vec<&str> = texts.iter().map(|text| text.text.as_str()).collect();
            let label = FoundText { area: extent(&texts), text: words.join(" "), sure: texts.iter().all(|it| it.sure) };
            add(pool, if texts.len() == 1 { &texts[0] } else { &label }, frame);
        }
    }
}

/// Whether each line stands in the middle of a frame, alone or together with an icon.
fn is_centred(pool: &Pool, texts: &[FoundText], frame: Rect) -> bool {
    let is_middle = |ink: Rect| {
        let (before, after) = (ink.x - frame.x, frame.right() - ink.right());
        before.max(after) <= CENTRED * (before + after) || (before - after).abs() <= 0.4 * pool.unit
    };
    let symbols = pool.layout.symbols.iter().map(|symbol| symbol.area).filter(|symbol| frame.contains(*symbol));
    let with_icon = |text: Rect| {
        let is_close = |icon: &Rect| icon.x < text.x && icon.overlaps(text.grown(1.5 * pool.unit));
        symbols.clone().filter(is_close).fold(text, Rect::union)
    };
    texts.iter().all(|text| is_middle(text.area) || is_middle(with_icon(text.area)))
}

/// A button is found by its text where that is possible, so that nothing else is pressed if it moves.
fn add(pool: &mut Pool, label: &FoundText, area: Rect) {
    let is_one_text = pool.is_free(label) && label.sure && is_wording(&label.text) && !label.text.contains("${");
    let mut button = Element { core: label.area, ..pool.element(Kind::Button, Some(label), area) };
    if is_one_text {
        let within = box_json(button.area);
        button = button.without_box().with("text", label.text.as_str()).with("within", within);
    }
    pool.add(button);
}

/// Texts with no frame: answers such as Cancel, short texts in a colour, and those in a row with such a button.
pub fn flat(pool: &mut Pool) {
    let chroma = |text: &FoundText| ink_chroma(pool.picture, text.area);
    let usual = crate::vision::quantile(pool.layout.texts.iter().map(chroma), 0.25);
    let is_short = |text: &FoundText| is_wording(&text.text) && text.text.split(' ').count() <= MOST_WORDS;
    let is_clear = |text: &FoundText| {
        let is_value = || {
            pool.text_before(text.area).is_some_and(|label| {
                !is_answer(&label.text)
                    && chroma(&label) < usual + COLOURED
                    && text.area.x - label.area.right() > 1.5 * pool.unit
            })
        };
        is_short(text) && (is_answer(&text.text) || chroma(text) > usual + COLOURED) && !is_value()
    };
    let mut next = pool.texts_where(is_clear);
    next.extend(pool.texts_where(|text| is_short(text) && has_button_beside(pool, text)));
    while let Some(text) = next.pop() {
        if pool.is_free(&text) {
            add(pool, &text, Rect::around(text.area.centre(), text.area.width + pool.unit, 2.4 * pool.unit));
            next.extend(pool.texts_where(|text| is_short(text) && has_button_beside(pool, text)));
        }
    }
}

/// Whether a button of the same height of text stands just beside a text, as in the footer of a dialog.
fn has_button_beside(pool: &Pool, text: &FoundText) -> bool {
    let is_beside = |button: &&Element| {
        let gap = (button.area.x - text.area.right()).max(text.area.x - button.area.right());
        button.kind == Kind::Button && pool.is_level(button.area, text.area) && gap < 3.5 * pool.unit
    };
    let is_low = text.area.y > 0.3 * pool.picture.area.height;
    is_low
        && !text.text.ends_with(':')
        && capital_height(text) < 1.2 * pool.unit
        && pool.elements.iter().any(|it| is_beside(&it))
}

/// A text with an arrow at the end of its row leads to another screen.
pub fn rows_with_arrows(pool: &mut Pool) {
    for arrow in pool.layout.arrows_right.clone() {
        if let Some(label) = pool.text_before(arrow).filter(|text| is_wording(&text.text)) {
            add(pool, &label, label.area.union(arrow).grown(0.5 * pool.unit));
        }
    }
}

/// Symbols whose shape and place say what they do, and the others that have a frame.
pub fn symbols(pool: &mut Pool) {
    let screen = pool.picture.area;
    for symbol in pool.layout.symbols.clone() {
        let middle = symbol.area.centre();
        let (across, down) = ((middle.x - screen.x) / screen.width, (middle.y - screen.y) / screen.height);
        let (is_at_top, is_at_bottom) = (down < BAR, down > 1.0 - BAR);
        let name = match symbol.shape {
            Shape::PointsLeft if is_at_top && across < 0.15 || is_at_bottom && across < 0.35 => Some("Back"),
            Shape::House if is_at_top && across < 0.15 || is_at_bottom && (0.35..0.65).contains(&across) => {
                Some("Home")
            }
            Shape::Bars if is_at_top => Some("Menu"),
            Shape::Dots if is_at_top => Some("More"),
            _ => None,
        };
        let frame = pool.frame_of(symbol.area).filter(|frame| frame.width < 3.0 * frame.height);
        if name.is_none() && frame.is_none() || pool.elements.iter().any(|it| it.area.holds(middle)) {
            continue;
        }
        let area = frame.unwrap_or(symbol.area.grown(0.5 * pool.unit)).clipped(screen);
        let button = match name {
            Some(name) => Element { is_labelled: true, ..Element::new(Kind::Button, name, area) },
            None => pool.element(Kind::Button, None, area),
        };
        pool.add(button);
    }
}
