//! The one verdict on a text. It passes only if every likely reading that the ink allows meets the expectation.

mod decision;
mod hypotheses;

pub use hypotheses::{Hypothesis, spelling};

use super::field::Field;
use super::reader::Reader;
use super::reading::Reading;
use crate::base::{Rect, Value, Verdict};
use crate::vision::pixels::picture::Picture;
use decision::decide;
use hypotheses::{named_text, rivals};

/// A verdict with its evidence.
pub struct Explanation {
    pub verdict: Verdict,
    /// Each line as the engine saw it, dark on white.
    pub prepared: Vec<image::GrayImage>,
    /// Those that the ink allows first, the likeliest first.
    pub rivals: Vec<Hypothesis>,
}

impl Reader {
    /// The picture should reach beyond `area` by [`margin`](super::margin), to show ink that crosses the box.
    pub fn judge(&mut self, picture: &Picture, area: Rect, value: &Value) -> Verdict {
        self.explain(picture, area, value).verdict
    }

    pub fn explain(&mut self, picture: &Picture, area: Rect, value: &Value) -> Explanation {
        let Field { lines, flaw } = Field::of(picture, area, !named_text(value).is_some_and(|text| text.contains('|')));
        let readings: Result<Vec<Reading>, String> = lines.into_iter().map(|line| self.read(line)).collect();
        let weighed = readings.and_then(|mut readings| Ok((self.weigh(&mut readings, value)?, readings)));
        let ((mut verdict, rivals), readings) =
            weighed.unwrap_or_else(|why| ((Verdict::unreadable(why), vec![]), vec![]));
        if let Some(flaw) = flaw {
            verdict = Verdict { seen: verdict.seen, ..Verdict::unreadable(flaw) };
        }
        let prepared = readings.iter().map(|reading| reading.views[0].0.image()).collect();
        Explanation { verdict, prepared, rivals }
    }

    /// Looks at the lines in further ways for as long as the call is close.
    pub(in crate::vision) fn weigh(
        &mut self,
        lines: &mut [Reading],
        value: &Value,
    ) -> Result<(Verdict, Vec<Hypothesis>), String> {
        loop {
            let rivals = rivals(lines, value);
            let (verdict, is_close) = decide(lines, &rivals, value);
            let mut looked = false;
            for line in lines.iter_mut().filter(|_| is_close) {
                looked |= self.look_again(line)?;
            }
            if !looked {
                return Ok((verdict, rivals));
            }
        }
    }
}
