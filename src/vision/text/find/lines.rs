//! Reading every text on a screen.

use super::pieces::{Piece, pieces};
use crate::base::{Rect, Value};
use crate::vision::pixels::gray::Bounds;
use crate::vision::pixels::picture::Picture;
use crate::vision::text::layout::Layout;
use crate::vision::text::line::TextLine;
use crate::vision::text::reader::Reader;

/// A text that stands by itself on the screen: a list row, a menu title, a table cell, a key.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundText {
    pub area: Rect,
    pub text: String,
    pub sure: bool,
}

impl Reader {
    /// Every text on a part of the screen, in reading order.
    pub fn words(&mut self, picture: &Picture, within: Rect) -> Vec<FoundText> {
        let layout = Layout::of_screen(picture, within);
        let mut lines: Vec<(FoundText, usize)> = Vec::new();
        for Piece { strip, row, .. } in pieces(&layout) {
            let unread = FoundText { area: layout.to_screen(strip.place()), text: String::new(), sure: false };
            for line in self.lines_of(&layout, strip).unwrap_or(vec![unread]) {
                match lines.last_mut() {
                    Some((last, last_row)) if *last_row == row && is_fixed_width_blank(last, &line) => {
                        last.area = last.area.union(line.area);
                        last.text = format!("{} {}", last.text, line.text);
                        last.sure &= line.sure;
                    }
                    _ => lines.push((line, row)),
                }
            }
        }
        lines.into_iter().map(|(line, _)| line).collect()
    }

    /// A piece is one text, unless it is a row of keys that stand close together.
    fn lines_of(&mut self, layout: &Layout, strip: TextLine) -> Result<Vec<FoundText>, String> {
        let mut readings = [self.read(strip)?];
        let (verdict, _) = self.weigh(&mut readings, &Value::Capture)?;
        let [reading] = readings;
        let whole = reading.strip.place();
        let line =
            |place: Bounds, text: String| FoundText { area: layout.to_screen(place), text, sure: verdict.is_pass() };
        let text = verdict.seen.clone().unwrap_or_default();
        if text.contains(' ') && text.split(' ').all(|word| word.chars().count() == 1) {
            let best = reading.candidates(&[]).swap_remove(0);
            let keys: Vec<_> =
                best.words().into_iter().map(|key| (reading.place(&best, key.clone()), best.spell(key))).collect();
            if keys.windows(2).all(|pair| 2 * (pair[1].0.left - pair[0].0.right) >= whole.height()) {
                return Ok(keys.into_iter().map(|(place, text)| line(place, text)).collect());
            }
        }
        Ok(vec![line(whole, text)])
    }
}

/// Where all glyphs get the same room, a blank is as wide as the gap between two menu titles elsewhere.
fn is_fixed_width_blank(before: &FoundText, after: &FoundText) -> bool {
    let counts = [before, after].map(|line| line.text.chars().count() as f32);
    let pitches = [before.area.width / counts[0], after.area.width / counts[1]];
    let pitch = (before.area.width + after.area.width) / (counts[0] + counts[1]);
    let even = counts[0].min(counts[1]) < 3.0 || (pitches[0] / pitches[1] - 1.0).abs() < 0.12;
    counts[0].max(counts[1]) >= 3.0
        && even
        && pitch >= 0.74 * before.area.height.min(after.area.height)
        && after.area.x - before.area.right() < 1.45 * pitch
}
