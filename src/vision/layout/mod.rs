//! Finds what a whole screen is made of: its texts, marks, frames, lines and symbols. It does not say what they mean.

mod edges;
mod frames;
mod overlay;
mod symbols;

pub use overlay::overlay;
pub use symbols::{Shape, Symbol};

use super::controls::detector::{Part, PartKind, parts};
use super::controls::ink::{apart, ground, ink_tone};
use super::controls::marks::SeenMark;
use super::pixels::gray::quantile;
use super::pixels::picture::Picture;
use super::text::boxes::is_same_row;
use super::text::find::FoundText;
use super::text::reader::Reader;
use crate::base::{Problem, Rect};
use edges::Slopes;

/// The height of a capital on a screen that has no text, in screen units.
const USUAL_UNIT: f32 = 14.0;
/// A checkbox is about so many capitals high.
const MARK_SIZE: f32 = 1.5;
/// The probability from which a part counts as a knob or an arrow.
const PRESENT: f32 = 0.5;

/// All places are in screen units.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The usual height of a capital. Distances on a screen are measured in it.
    pub unit: f32,
    /// In reading order.
    pub texts: Vec<FoundText>,
    pub marks: Vec<SeenMark>,
    pub knobs: Vec<Rect>,
    pub arrows_down: Vec<Rect>,
    pub arrows_right: Vec<Rect>,
    /// The insides of outlines and of filled boxes.
    pub frames: Vec<Rect>,
    /// Level edges, each one pixel high: dividers, underlines, tracks, and the tops and bottoms of frames.
    pub lines: Vec<Rect>,
    pub symbols: Vec<Symbol>,
}

impl Layout {
    pub fn of(picture: &Picture, reader: &mut Reader) -> Result<Layout, Problem> {
        let mut texts = reader.words(picture, picture.area);
        if texts.iter().any(|text| text.text.is_empty() && text.area == picture.area) {
            return Err(Problem::new("the screen's texts cannot be read").help("`tapsheet doctor` checks the engine"));
        }
        texts.retain(is_legible);
        let mut texts: Vec<FoundText> = texts.iter().flat_map(without_frames).collect();
        texts.dedup_by(join_unit);
        Layout::around(picture, texts)
    }

    /// Finds all that is no text.
    pub fn around(picture: &Picture, texts: Vec<FoundText>) -> Result<Layout, Problem> {
        let sizes: Vec<f32> = texts.iter().filter(|text| is_word(text)).map(capital_height).collect();
        let unit = if sizes.is_empty() { USUAL_UNIT } else { quantile(sizes, 0.5).max(6.0) };
        let mut layout = Layout { unit, texts, ..Layout::default() };
        // A dot of an icon is read as a zero.
        layout.texts.retain(|text| {
            is_word(text) || !text.text.contains(char::is_alphanumeric) || text.area.height > 0.6 * unit
        });
        for part in parts(picture, picture.area, MARK_SIZE * unit)? {
            layout.add_part(part, picture)?;
        }
        let words: Vec<Rect> = layout.texts.iter().filter(|text| is_word(text)).map(|text| text.area).collect();
        // A mark with no text in its row is an icon.
        let is_level = |word: Rect, mark: Rect| {
            (word.centre().y - mark.centre().y).abs() < 1.5 * unit && !mark.holds(word.centre())
        };
        layout.marks.retain(|mark| layout.texts.iter().any(|text| is_level(text.area, mark.place)));
        let drawn: Vec<Rect> = words.iter().copied().chain(layout.marks.iter().map(|mark| mark.place)).collect();
        let slopes = Slopes::of(picture, unit, &drawn);
        let edges = slopes.level_edges();
        layout.frames = frames::between(&edges, &slopes).into_iter().map(|frame| slopes.to_screen(frame)).collect();
        layout.lines = edges.iter().map(|edge| slopes.to_screen(edge.bounds)).collect();
        layout.symbols = symbols::find(picture, &slopes);
        layout.settle_lone_glyphs();
        Ok(layout)
    }

    fn add_part(&mut self, proposed: Part, picture: &Picture) -> Result<(), Problem> {
        // Round letters look like radio buttons.
        let covers = |text: &FoundText| is_word(text) && text.area.grown(-1.0).holds(proposed.area.centre());
        let is_first_word =
            |text: &FoundText| text.text.chars().nth(1) == Some(' ') && proposed.area.x < text.area.x + 2.0;
        let is_letter = |text: &FoundText| covers(text) && !is_first_word(text);
        if self.texts.iter().any(is_letter) {
            return Ok(());
        }
        let place = if let Some(mark) = SeenMark::of(proposed, picture)? {
            self.marks.push(mark);
            mark.place
        } else {
            let part = proposed.examined(picture)?;
            let lists = [
                (PartKind::Knob, &mut self.knobs),
                (PartKind::ArrowDown, &mut self.arrows_down),
                (PartKind::ArrowRight, &mut self.arrows_right),
            ];
            let Some((_, list)) = lists.into_iter().find(|(kind, _)| part.chance(&[*kind]) >= PRESENT) else {
                return Ok(());
            };
            list.push(part.area);
            part.area
        };
        for label in self.texts.iter_mut().filter(|text| covers(text)) {
            label.text = label.text.chars().skip(2).collect();
            label.area = Rect::from_edges(
                place.right() + 0.4 * self.unit,
                label.area.y,
                label.area.right(),
                label.area.bottom(),
            );
        }
        self.texts.retain(|text| !place.grown(2.0).holds(text.area.centre()));
        Ok(())
    }

    /// A lone glyph has been found both as a text and as a symbol. It is a text if it was read for certain.
    fn settle_lone_glyphs(&mut self) {
        let is_plain = |text: &FoundText| text.sure && text.text.chars().all(|glyph| glyph.is_ascii_graphic());
        let symbol_at = |text: &FoundText| self.symbols.iter().find(|it| it.area.grown(2.0).holds(text.area.centre()));
        let stays = |text: &FoundText| {
            let is_sign = !text.text.chars().any(char::is_alphanumeric);
            is_word(text) || symbol_at(text).is_none_or(|it| is_plain(text) && (!is_sign || it.shape == Shape::Other))
        };
        self.texts.retain(stays);
        let parts = [&self.knobs, &self.arrows_down, &self.arrows_right].into_iter().flatten().copied();
        let known: Vec<Rect> = parts.chain(self.texts.iter().map(|text| text.area)).collect();
        self.symbols.retain(|symbol| !known.iter().any(|area| area.grown(2.0).holds(symbol.area.centre())));
    }
}

/// Engines read icons as short texts, and are then not sure.
fn is_legible(text: &FoundText) -> bool {
    let letters = text.text.chars().filter(|glyph| glyph.is_alphanumeric()).count();
    let has_digit = text.text.chars().any(|glyph| glyph.is_ascii_digit());
    let is_line = text.area.width > 2.0 * text.area.height * text.text.chars().count() as f32 && letters > 0;
    let is_column = text.area.height > 1.8 * text.area.width && letters > 1;
    !is_line && !is_column && (text.sure && !text.text.is_empty() || letters >= 3 || letters == 2 && has_digit)
}

/// The parts of a text between the lines that were read with it: the sides of frames, and the top of a group's frame.
fn without_frames(text: &FoundText) -> Vec<FoundText> {
    let glyphs: Vec<char> = text.text.chars().collect();
    let is_frame = |at: &usize| match glyphs[*at] {
        '|' => true,
        '[' => *at == 0 && !glyphs.contains(&']'),
        '-' | '—' => {
            *at == 0 && glyphs.get(1).is_some_and(|next| next.is_uppercase()) && !text.text.contains(char::is_numeric)
        }
        _ => false,
    };
    let pitch = text.area.width / glyphs.len() as f32;
    let all: Vec<usize> = (0..glyphs.len()).collect();
    let part = |run: &[usize]| {
        let (first, end) = (*run.first()?, run.last()? + 1);
        let words = String::from_iter(&glyphs[first..end]).trim().to_owned();
        let left = if first == 1 { 0.6 * pitch } else { first as f32 * pitch };
        let area = Rect { x: text.area.x + left, width: end as f32 * pitch - left, ..text.area };
        (!words.is_empty()).then_some(FoundText { area, text: words, sure: text.sure })
    };
    all.split(is_frame).filter_map(part).collect()
}

/// Adds a unit to the number before it, and returns whether it has. The reader may take the two for separate labels.
fn join_unit(unit: &mut FoundText, number: &mut FoundText) -> bool {
    let is_close = is_same_row(number.area, unit.area)
        && (0.0..0.9 * number.area.height).contains(&(unit.area.x - number.area.right()));
    let is_unit = unit.text.chars().count() <= 4 && !unit.text.contains(char::is_numeric);
    let joins = is_close && is_unit && number.text.ends_with(char::is_numeric);
    if joins {
        *number = FoundText {
            area: number.area.union(unit.area),
            text: format!("{} {}", number.text, unit.text),
            sure: number.sure && unit.sure,
        };
    }
    joins
}

fn is_word(text: &FoundText) -> bool {
    let is_quantity =
        text.sure && text.text.contains(char::is_numeric) && text.text.contains(['%', '°', '€', '$', '£', '-', '+']);
    is_quantity || text.text.chars().filter(|glyph| glyph.is_alphanumeric()).count() >= 2
}

/// The height that a capital has in a text, whichever letters the text has.
pub fn capital_height(text: &FoundText) -> f32 {
    let is_short = text.text.chars().all(|glyph| "acegmnopqrsuvwxyz.,- ".contains(glyph));
    let descends = text.text.contains(|glyph| "gjpqyç()[]@".contains(glyph));
    text.area.height / (if is_short { 0.75 } else { 1.0 } + if descends { 0.27 } else { 0.0 })
}

/// How far the backgrounds of two places differ, in levels.
pub fn grounds_apart(picture: &Picture, a: Rect, b: Rect) -> f32 {
    apart(ground(picture, a), ground(picture, b))
}

/// How colourful the strokes of a text are, in levels, against its background. It is 0 for black, white and grey.
pub fn ink_chroma(picture: &Picture, text: Rect) -> f32 {
    let chroma = super::controls::ink::chroma;
    (chroma(ink_tone(picture, text)) - chroma(ground(picture, text.grown(3.0)))).max(0.0)
}
