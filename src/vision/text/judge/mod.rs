//! Gives the one verdict on a text. It passes only if every likely reading that the ink allows meets the expectation.

mod decision;
pub(super) mod display;
mod hypotheses;

use std::rc::Rc;

pub use hypotheses::Hypothesis;
use image::RgbImage;

use super::engine::alphabets::Engine;
use super::field::{Field, UncutLine, clipped};
use super::line::Line;
use super::moire::remove_moire;
use super::reader::Reader;
use super::reading::{Part, Reading};
use super::thresholds::{ILLEGIBLE, LEAD_TO_CLIP, LEAD_TO_SKIP_VIEWS, LEGIBLE, USUAL_BOX};
use crate::base::{Rect, Size, Value, Verdict};
use crate::vision::pixels::picture::{Picture, margin};
use crate::vision::pixels::raster::resized;
use decision::decide;
use display::DisplayVerdict;
use hypotheses::{named_text, rivals};

/// A verdict with its evidence.
pub struct Explanation {
    pub verdict: Verdict,
    pub engine: &'static str,
    /// By how much the best reading leads the best one that would give the other verdict, as a natural logarithm.
    pub lead: Option<f32>,
    /// Each line as the engine saw it.
    pub prepared: Vec<RgbImage>,
    /// Those that the ink allows come first, the likeliest first.
    pub rivals: Vec<Hypothesis>,
}

impl Explanation {
    pub fn bare(verdict: Verdict, engine: &'static str) -> Explanation {
        Explanation { verdict, engine, lead: None, prepared: Vec::new(), rivals: Vec::new() }
    }
}

/// A high box at a size at which a thick sign in it counts as a glyph, and not as a bar or a shape.
fn shrunk(picture: &Picture, area: Rect) -> Option<Picture> {
    let scale = Some(USUAL_BOX / picture.to_pixels(area).height).filter(|scale| *scale < 0.6)?;
    let [width, height] = [picture.image.width(), picture.image.height()].map(|side| (side as f32 * scale) as u32);
    Some(Picture { image: resized(picture.image.clone(), Size::new(width, height))?, area: picture.area })
}

impl Reader {
    /// The picture should reach beyond `area` by [`margin`](crate::vision::margin), to show ink that crosses the box.
    pub fn judge(&mut self, picture: &Picture, area: Rect, value: &Value) -> Verdict {
        self.judge_field(picture, area, value).map_or_else(Verdict::unreadable, |(explanation, _)| explanation.verdict)
    }

    pub fn explain(&mut self, picture: &Picture, area: Rect, value: &Value) -> Explanation {
        match self.judge_field(picture, area, value) {
            Ok((explanation, readings)) => {
                let views = readings.iter().filter_map(|reading| self.view(&reading.line, &reading.engine, 0).ok()?);
                Explanation { prepared: views.map(|view| view.image).collect(), ..explanation }
            }
            Err(why) => Explanation::bare(Verdict::unreadable(why), self.name()),
        }
    }

    fn judge_field(
        &mut self,
        picture: &Picture,
        area: Rect,
        value: &Value,
    ) -> Result<(Explanation, Vec<Reading>), String> {
        let foreign_glyphs = || value.to_string().replace(|glyph: char| glyph.is_ascii(), "");
        let engine = self.engine_for(&named_text(value).map_or_else(foreign_glyphs, str::to_owned))?;
        let mut picture = picture.crop(area.grown(margin(area) + 1.0));
        remove_moire(&mut picture.image);
        let may_have_caret = !named_text(value).is_some_and(|text| text.contains('|'));
        let mut field = Field::of(&picture, area, may_have_caret);
        if field.lines.is_empty()
            && field.flaw.is_some()
            && let Some(smaller) = shrunk(&picture, area)
            && let Some(found) = Some(Field::of(&smaller, area, false)).filter(|found| found.lines.len() == 1)
        {
            (picture, field) = (smaller, found);
        }
        let picture = &picture;
        if let Some(DisplayVerdict { verdict, lead, rivals }) =
            self.judge_display(picture, area, &field, &engine, value)?
        {
            return Ok((Explanation { lead, rivals, ..Explanation::bare(verdict, "display model") }, Vec::new()));
        }
        let (mut readings, flaw) = self.read_field(field, &engine)?;
        let mut explanation = Explanation { engine: engine.name(), ..self.weigh(&mut readings, value)? };
        if let Some(flaw) = flaw {
            explanation.verdict = Verdict { seen: explanation.verdict.seen, ..Verdict::unreadable(flaw) };
        }
        Ok((explanation, readings))
    }

    /// The readings of a field's lines, and why they may not be all. What is expected has no part in this.
    fn read_field(&mut self, field: Field, engine: &Engine) -> Result<(Vec<Reading>, Option<String>), String> {
        let Field { lines, as_one_line, overhangs, mut flaw } = field;
        let mut read = |line: Line| self.read(Rc::new(line.clone()), Part::all_of(&line), engine);
        let best = |reading: &Reading| reading.opinions.best();
        let readings: Vec<Reading> = lines.into_iter().map(&mut read).collect::<Result<_, _>>()?;
        let letters_and_signs = |reading: &Reading| {
            best(reading).0.into_iter().filter(|glyph| glyph.is_alphanumeric() || "-+".contains(*glyph)).count()
        };
        for overhang in overhangs {
            // What lies outside the box spoils it only if it is more of the text.
            let (inside, all) = (&readings[overhang.index], read(overhang.line)?);
            let (longer, shorter) = (best(&all).0, best(inside).0);
            let is_more = overhang.cuts_glyph || letters_and_signs(&all) > letters_and_signs(inside);
            if is_more && all.score(&longer) - all.score(&shorter) > LEAD_TO_CLIP && best(&all).1 > ILLEGIBLE {
                flaw.get_or_insert(clipped(overhang.side));
            }
        }
        let has_letters = |reading: &Reading| best(reading).0.iter().any(|glyph| glyph.is_alphanumeric());
        let is_legible = |reading: &Reading| has_letters(reading) && best(reading).1 > LEGIBLE;
        let is_worth_trying = |line: &UncutLine| match &readings[..] {
            [] => true,
            // In a box that is much higher than its text, the text would be shown too small.
            [one] if has_letters(one) && 5 * one.part.ink.height() < 2 * line.place.view.height() => false,
            readings => !readings.iter().all(is_legible),
        };
        if let Some(line) = as_one_line.filter(is_worth_trying) {
            let whole = read(line.cut())?;
            let (glyphs, confidence) = best(&whole);
            // A caret or the side of a frame reads as a bar.
            let is_text = glyphs.iter().any(|glyph| glyph.is_alphanumeric() && !"1lI".contains(*glyph));
            let most = readings.iter().filter(|it| is_legible(it) || readings.len() == 1).map(letters_and_signs).sum();
            // Tesseract reads a letter in the edge of anything that covers the box.
            let dispels_flaw = flaw.is_none() || glyphs.len() > 1 || *engine == Engine::Ppocr;
            let is_number = glyphs.len() > 1 && glyphs.iter().all(|glyph| *glyph == '1');
            if (is_text || is_number) && dispels_flaw && is_legible(&whole) && letters_and_signs(&whole) >= most {
                return Ok((vec![whole], flaw.filter(|_| !readings.is_empty())));
            }
            let is_faint = whole.line.ink.contrast < 80.0;
            let is_read = (is_text || is_faint && glyphs.len() > 1) && has_letters(&whole) && confidence > ILLEGIBLE;
            if readings.is_empty() && (is_read || whole.opinions.builtin_sees_word()) {
                flaw.get_or_insert("glare or dim text: there may be a faint text; make the screen brighter".into());
            }
        }
        Ok((readings, flaw))
    }

    /// Decides, and looks at the lines in further views for as long as the lead is small.
    pub(in crate::vision) fn weigh(&mut self, lines: &mut [Reading], value: &Value) -> Result<Explanation, String> {
        loop {
            let rivals = rivals(lines, value);
            let decision = decide(lines, &rivals, value);
            let mut looked = false;
            for line in lines.iter_mut().filter(|_| decision.certainty < LEAD_TO_SKIP_VIEWS) {
                looked |= self.look_again(line)?;
            }
            if !looked {
                return Ok(Explanation {
                    lead: decision.lead,
                    rivals,
                    ..Explanation::bare(decision.verdict, self.name())
                });
            }
        }
    }
}
