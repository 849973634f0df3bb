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
use crate::vision::{self, FoundText};

const LAYOUTS: [[&str; 3]; 3] = [
    ["qwertyuiop", "asdfghjkl", "zxcvbnm"],
    ["qwertzuiop", "asdfghjkl", "yxcvbnm"],
    ["azertyuiop", "qsdfghjklm", "wxcvbn"],
];
const DIGITS: &str = "1234567890";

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

    /// The place of a key that is not a letter, just beyond one of the row's ends.
    fn neighbour(&self, marks: &[Rect], after: bool) -> Option<Point> {
        let expected = self.at(if after { self.keys.len() as f32 + 0.25 } else { -1.25 });
        let near = |mark: &Point| {
            (mark.x - expected.x).abs() < self.pitch * 0.7 && (mark.y - expected.y).abs() < self.pitch * 0.4
        };
        marks.iter().map(|mark| mark.centre()).find(near)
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
    keys: BTreeMap<char, Point>,
    shift: Option<Point>,
    pub backspace: Option<Point>,
}

impl DetectedKeyboard {
    pub fn find(query: &mut FrameQuery) -> StepResult<DetectedKeyboard> {
        if let Some(keyboard) = query.recall() {
            return Ok(keyboard);
        }
        let lines = query.words(query.area);
        let marks: Vec<Rect> = vision::text_boxes(query.picture, query.area);
        let keyboard = DetectedKeyboard::from_lines(&lines, &marks, query.area)
            .ok_or(Verdict::unreadable("no keyboard was found; if there is one, describe it in the map"))?;
        let keys = keyboard.keys.values().map(|key| Rect::around(*key, 24.0, 24.0)).reduce(Rect::union);
        query.keep(keys.unwrap_or(query.area).clipped(query.area), keyboard.clone());
        Ok(keyboard)
    }

    fn from_lines(lines: &[FoundText], marks: &[Rect], area: Rect) -> Option<DetectedKeyboard> {
        let seen: Vec<(char, Point)> = lines.iter().flat_map(characters).collect();
        let lower: Vec<(char, Point)> = seen.iter().map(|(key, at)| (key.to_ascii_lowercase(), *at)).collect();
        let layouts = LAYOUTS.iter().filter_map(|[a, b, c]| {
            Some([DetectedRow::fit(a, &lower)?, DetectedRow::fit(b, &lower)?, DetectedRow::fit(c, &lower)?])
        });
        let Some([top, middle, bottom]) = layouts.max_by_key(|rows| rows.iter().map(|row| row.read).sum::<usize>())
        else {
            return DetectedKeyboard::number_pad(lines, marks);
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
        // A key that shows a punctuation mark types that mark, so it is neither backspace nor shift.
        let is_sign = |key: &Point| {
            seen.iter().any(|(sign, at)| ",.;:/?!-'".contains(*sign) && at.distance(*key) < bottom.pitch * 0.4)
        };
        let function_key = |row: DetectedRow, after: bool| row.neighbour(marks, after).filter(|key| !is_sign(key));
        let backspace = function_key(bottom, true);
        // The space bar lies under the letters; a keyboard with no room there has it as a blank key after the last.
        let under = Point::new(top.at(4.5).x, bottom.first.y + row_height);
        let space = if area.holds(under) {
            Some(under)
        } else {
            bottom.neighbour(marks, true).is_none().then(|| bottom.at(bottom.keys.len() as f32 + 0.3))
        };
        keys.extend(space.filter(|at| area.holds(*at)).map(|at| (' ', at)));
        Some(DetectedKeyboard {
            keys,
            shift: function_key(bottom, false),
            backspace: backspace.or(function_key(top, true)),
        })
    }

    /// Three rows of three, with 0 below the middle and backspace to the right of that.
    fn number_pad(lines: &[FoundText], marks: &[Rect]) -> Option<DetectedKeyboard> {
        let seen: Vec<(char, Point)> = lone(lines).collect();
        let rows = [DetectedRow::fit("123", &seen)?, DetectedRow::fit("456", &seen)?, DetectedRow::fit("789", &seen)?];
        let lowest = if rows[0].first.y > rows[2].first.y { rows[0] } else { rows[2] };
        let mut keys: BTreeMap<char, Point> =
            seen.iter().copied().filter(|(key, at)| !key.is_alphabetic() && at.y > lowest.first.y).collect();
        keys.extend(rows.into_iter().flat_map(DetectedRow::places));
        let corner = Point::new(lowest.at(2.0).x, 2.0 * lowest.first.y - rows[1].first.y);
        let is_free = keys.values().all(|key| key.distance(corner) > lowest.pitch * 0.3);
        let backspace =
            marks.iter().map(|mark| mark.centre()).find(|mark| is_free && mark.distance(corner) < lowest.pitch * 0.3);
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
    fn keys_that_were_misread_or_missed_are_placed_by_their_neighbours() {
        let mut rng = fastrand::Rng::with_seed(5);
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
            let keyboard = DetectedKeyboard::from_lines(&lines, &[], Rect::new(0.0, 0.0, 480.0, 800.0)).unwrap();
            assert!(truth.iter().all(|(key, at)| keyboard.keys[key].distance(*at) < 5.0), "{layout:?}");
            assert!(keyboard.keystrokes("A").is_err(), "no shift key was in sight");
        }
    }
}
