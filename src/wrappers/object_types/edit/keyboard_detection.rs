//! Finds the keys of a keyboard that the map does not describe.
//!
//! Single letters are hard to read, so none is trusted alone. A row counts when most of its letters are evenly spaced
//! in the order of a known layout. That spacing then gives the places of the other letters.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use crate::base::{Point, Problem, Rect, Verdict};
use crate::device::FrameQuery;
use crate::device::step_result::StepResult;
use crate::gui_map::Keystroke;
use crate::vision::{self, FoundText, Picture};

const LAYOUTS: [[&str; 3]; 3] = [
    ["qwertyuiop", "asdfghjkl", "zxcvbnm"],
    ["qwertzuiop", "asdfghjkl", "yxcvbnm"],
    ["azertyuiop", "qsdfghjklm", "wxcvbn"],
];
const DIGITS: &str = "1234567890";
/// The least size of a symbol, as shares of its key. A question mark is narrower, and a hyphen is lower.
const SYMBOL_WIDTH: f32 = 0.25;
const SYMBOL_HEIGHT: f32 = 0.15;
/// A symbol stands out from its key by more grey levels than this.
const SYMBOL_CONTRAST: f32 = 40.0;

/// A row of keys on a straight line.
#[derive(Clone, Copy)]
struct DetectedRow {
    keys: &'static str,
    first: Point,
    pitch: f32,
    /// How many of its keys were read where they should be.
    read: usize,
}

impl DetectedRow {
    fn at(&self, index: f32) -> Point {
        Point::new(self.first.x + self.pitch * index, self.first.y)
    }

    fn places(self) -> impl Iterator<Item = (char, Point)> {
        self.keys.chars().zip(0u8..).map(move |(key, index)| (key, self.at(index.into())))
    }

    /// The label of the key just beyond one of the row's ends.
    fn neighbour(&self, picture: &Picture, after: bool) -> Option<Rect> {
        label_near(picture, self.at(if after { self.keys.len() as f32 + 0.25 } else { -1.25 }), self.pitch)
    }

    /// The line through two of the characters that most of the others agree with, fitted to all of those.
    fn fit(keys: &'static str, seen: &[(char, Point)]) -> Option<DetectedRow> {
        let known: Vec<(f32, Point)> =
            seen.iter().filter_map(|(key, at)| Some((keys.find(*key)? as f32, *at))).collect();
        let through = |&(i, a): &(f32, Point), &(j, b): &(f32, Point)| {
            let pitch = (b.x - a.x) / (j - i);
            let row = DetectedRow { keys, first: Point::new(a.x - pitch * i, (a.y + b.y) / 2.0), pitch, read: 0 };
            let mut agreeing: Vec<_> =
                known.iter().copied().filter(|(index, at)| row.at(*index).distance(*at) < pitch * 0.3).collect();
            agreeing.sort_by(|a, b| a.0.total_cmp(&b.0));
            agreeing.dedup_by(|a, b| a.0 == b.0);
            Some(agreeing).filter(|_| j > i && pitch > 12.0)
        };
        let best = known.iter().flat_map(|a| known.iter().filter_map(|b| through(a, b))).max_by_key(Vec::len)?;
        let ((i, a), (j, b), count) = (*best.first()?, *best.last()?, best.len());
        let pitch = (b.x - a.x) / (j - i);
        let mean = |part: &dyn Fn(&(f32, Point)) -> f32| best.iter().map(part).sum::<f32>() / count as f32;
        let first = Point::new(mean(&|(index, at)| at.x - pitch * index), mean(&|(_, at)| at.y));
        (count * 2 >= keys.len()).then_some(DetectedRow { keys, first, pitch, read: count })
    }
}

#[derive(Clone)]
pub struct DetectedKeyboard {
    pub keys: BTreeMap<char, Point>,
    pub shift: Option<Point>,
    pub backspace: Option<Point>,
}

impl DetectedKeyboard {
    pub fn find(query: &mut FrameQuery) -> StepResult<DetectedKeyboard> {
        if let Some(keyboard) = query.recall() {
            return Ok(keyboard);
        }
        let lines = query.words(query.area);
        let keyboard = DetectedKeyboard::from_lines(&lines, query.picture, query.area)
            .ok_or(Verdict::unreadable("no keyboard was found; if there is one, describe it in the map"))?;
        let keys = keyboard.keys.values().map(|key| Rect::around(*key, 24.0, 24.0)).reduce(Rect::union);
        query.keep(keys.unwrap_or(query.area).clipped(query.area), keyboard.clone());
        Ok(keyboard)
    }

    pub fn from_lines(lines: &[FoundText], picture: &Picture, area: Rect) -> Option<DetectedKeyboard> {
        let seen: Vec<(char, Point)> = lines.iter().flat_map(characters).collect();
        let lower: Vec<(char, Point)> = seen.iter().map(|(key, at)| (key.to_ascii_lowercase(), *at)).collect();
        let layouts = LAYOUTS.iter().filter_map(|[a, b, c]| {
            Some([DetectedRow::fit(a, &lower)?, DetectedRow::fit(b, &lower)?, DetectedRow::fit(c, &lower)?])
        });
        let Some([top, middle, bottom]) = layouts.max_by_key(|rows| rows.iter().map(|row| row.read).sum::<usize>())
        else {
            return DetectedKeyboard::number_pad(lines, picture);
        };
        let mut keys: BTreeMap<char, Point> = [top, middle, bottom]
            .into_iter()
            .chain(DetectedRow::fit(DIGITS, &seen))
            .flat_map(DetectedRow::places)
            .collect();
        let row_height = bottom.first.y - middle.first.y;
        let signs =
            lone(lines).filter(|(key, at)| key.is_ascii_punctuation() && at.y > bottom.first.y + row_height * 0.5);
        keys.extend(signs);
        let function_key =
            |row: DetectedRow, after: bool| row.neighbour(picture, after).and_then(|label| as_symbol(label, row.pitch));
        let backspace = function_key(bottom, true);
        // The space bar lies under the letters; a keyboard with no room there has it as a blank key after the last.
        let under = Point::new(top.at(4.5).x, bottom.first.y + row_height);
        let space = if area.holds(under) {
            Some(under)
        } else {
            bottom.neighbour(picture, true).is_none().then(|| bottom.at(bottom.keys.len() as f32 + 0.3))
        };
        keys.extend(space.filter(|at| area.holds(*at)).map(|at| (' ', at)));
        Some(DetectedKeyboard {
            keys,
            shift: function_key(bottom, false),
            backspace: backspace.or(function_key(top, true)),
        })
    }

    /// Three rows of three, with 0 below the middle and backspace to the right of that.
    fn number_pad(lines: &[FoundText], picture: &Picture) -> Option<DetectedKeyboard> {
        let seen: Vec<(char, Point)> = lone(lines).collect();
        let rows = [DetectedRow::fit("123", &seen)?, DetectedRow::fit("456", &seen)?, DetectedRow::fit("789", &seen)?];
        let lowest = if rows[0].first.y > rows[2].first.y { rows[0] } else { rows[2] };
        let mut keys: BTreeMap<char, Point> =
            seen.iter().copied().filter(|(key, at)| !key.is_alphabetic() && at.y > lowest.first.y).collect();
        keys.extend(rows.into_iter().flat_map(DetectedRow::places));
        let corner = Point::new(lowest.at(2.0).x, 2.0 * lowest.first.y - rows[1].first.y);
        let is_free = keys.values().all(|key| key.distance(corner) > lowest.pitch * 0.3);
        let row_height = (lowest.first.y - rows[1].first.y).abs();
        let label = label_near(picture, corner, lowest.pitch.min(row_height)).filter(|_| is_free);
        let backspace = label.and_then(|label| as_symbol(label, row_height.min(lowest.pitch) / 2.0));
        Some(DetectedKeyboard { keys, shift: None, backspace })
    }

    pub fn keystrokes(&self, text: &str) -> Result<Vec<Vec<Keystroke>>, Problem> {
        let taps = |character: char| match self.keys.get(&character) {
            Some(key) => Some(vec![*key]),
            None => Some(vec![self.shift?, *self.keys.get(&character.to_ascii_lowercase())?]),
        };
        let mut strokes = Vec::new();
        for character in text.nfc() {
            let keys = taps(character).ok_or_else(|| {
                Problem::new(format!("the keyboard shows no key for {character:?}")).help(
                    "describe the keyboard in the map, with the layer or the long press that gives this character",
                )
            })?;
            strokes.push(keys.into_iter().map(Keystroke::Tap).collect());
        }
        Ok(strokes)
    }
}

/// The box of the ink on a key of about this size. OCR is not asked, because it skips or misreads symbols.
fn label_near(picture: &Picture, middle: Point, size: f32) -> Option<Rect> {
    let area = Rect::around(middle, 1.1 * size, 0.7 * size).clipped(picture.area);
    (!area.is_empty() && vision::contrast(picture, area) > SYMBOL_CONTRAST).then(|| vision::extent(picture, area))?
}

/// The middle of a label that is large enough for the symbol of backspace or shift. A punctuation mark is smaller.
fn as_symbol(label: Rect, key_size: f32) -> Option<Point> {
    (label.width >= SYMBOL_WIDTH * key_size && label.height >= SYMBOL_HEIGHT * key_size).then(|| label.centre())
}

/// Keys that stand close are read as one text. Its characters are then taken to be evenly spread.
fn characters(line: &FoundText) -> Vec<(char, Point)> {
    let keys: Vec<char> = line.text.chars().filter(|key| !key.is_whitespace()).collect();
    let inset = (line.area.height * 0.3).min(line.area.width / 2.0);
    let [first, last] = [line.area.x + inset, line.area.right() - inset].map(|x| Point::new(x, line.area.centre().y));
    let share = |index: usize| if keys.len() > 1 { index as f32 / (keys.len() - 1) as f32 } else { 0.5 };
    keys.iter().enumerate().map(|(index, key)| (*key, first.toward(last, share(index)))).collect()
}

/// The characters that stand alone and were read for certain.
fn lone(lines: &[FoundText]) -> impl Iterator<Item = (char, Point)> {
    lines.iter().filter(|line| line.sure).filter_map(|line| Some((line.text.parse().ok()?, line.area.centre())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_after_the_last_letter_is_backspace_and_a_comma_is_not() {
        let at = |row: usize, index: usize| {
            Point::new(24.0 + 48.0 * index as f32 + [0.0, 24.0, 72.0][row], 50.0 + 54.0 * row as f32)
        };
        let keys =
            LAYOUTS[0].iter().enumerate().flat_map(|(row, keys)| keys.chars().enumerate().map(move |key| (row, key)));
        let lines: Vec<FoundText> = keys
            .map(|(row, (index, key))| FoundText {
                area: Rect::around(at(row, index), 12.0, 16.0),
                text: key.into(),
                sure: true,
            })
            .collect();
        for (width, height, is_backspace) in [(26.0, 18.0, true), (4.0, 7.0, false), (9.0, 17.0, false)] {
            let label = Rect::around(at(2, 7), width, height);
            let grey = |x: u32, y: u32| if label.holds(Point::new(x as f32, y as f32)) { 30 } else { 220 };
            let picture = Picture::whole(image::RgbImage::from_fn(480, 260, |x, y| [grey(x, y); 3].into()));
            let backspace = DetectedKeyboard::from_lines(&lines, &picture, picture.area).unwrap().backspace;
            assert_eq!(backspace.is_some_and(|key| label.holds(key)), is_backspace, "{label}");
        }
    }

    #[test]
    fn keys_that_were_misread_or_missed_are_placed_by_their_neighbours() {
        let (mut rng, blank) = (fastrand::Rng::with_seed(5), Picture::whole(image::RgbImage::new(480, 800)));
        for layout in LAYOUTS.iter().cycle().take(60) {
            let (pitch, mut truth, mut lines) = (30.0 + rng.f32() * 18.0, Vec::new(), Vec::new());
            for (row, keys) in layout.iter().enumerate() {
                let misread = [4, 5, 6].map(|index| index + rng.usize(0..2));
                for (index, key) in keys.chars().enumerate() {
                    let at = Point::new(20.0 + pitch * (index as f32 + row as f32 * 0.5), 550.0 + 60.0 * row as f32);
                    let text = if misread[1..].contains(&index) && key != 'y' && key != 'z' {
                        "1".into()
                    } else {
                        key.to_string()
                    };
                    let seen = Point::new(at.x + rng.f32() * 2.0 - 1.0, at.y + rng.f32() * 6.0 - 3.0);
                    lines.push(FoundText { area: Rect::around(seen, 12.0, 16.0), text, sure: false });
                    truth.push((key, at));
                }
            }
            let keyboard = DetectedKeyboard::from_lines(&lines, &blank, blank.area).unwrap();
            assert!(truth.iter().all(|(key, at)| keyboard.keys[key].distance(*at) < 5.0), "{layout:?}");
            assert!(keyboard.keystrokes("A").is_err(), "there is no shift key");
        }
    }
}
