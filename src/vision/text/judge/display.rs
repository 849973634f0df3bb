//! Gives the verdict on a segment or dot-matrix display, from the display model and the general engine together.

use std::ops::Range;

use image::RgbImage;
use image::imageops::crop_imm;

use super::hypotheses::{Hypothesis, named_text};
use crate::base::{Outcome, Rect, Value, Verdict, glyphs, is_same_text};
use crate::vision::display::{self, DisplayReading, Kind};
use crate::vision::line_model::UNKNOWN;
use crate::vision::pixels::gray::{Bounds, mean};
use crate::vision::pixels::picture::{Picture, margin};
use crate::vision::text::engine::alphabets::Engine;
use crate::vision::text::field::{Field, clipped};
use crate::vision::text::lattice::{Lattice, Step};
use crate::vision::text::line::{Line, LineBox};
use crate::vision::text::quality::{LocalContrast, clearest_grey};
use crate::vision::text::reader::Reader;
use crate::vision::text::reading::Reading;
use crate::vision::text::script::{are_alike, spelling, with_bars_alike};
use crate::vision::text::thresholds::{ILLEGIBLE, LEAD_TO_CAPTURE, LEAD_TO_FAIL};

/// The lead that a reading needs to meet an expectation. With less, real photographs pass with a point missing.
const LEAD_TO_PASS: f32 = 1.45;
/// The score for each glyph from which the general engine is believed to read ordinary words.
const PLAIN_WORDS: f32 = -0.1;
/// The score for each glyph from which a line is legible enough for its start to show its font.
const LEGIBLE_LINE: f32 = -0.25;
/// So much of a line shows its font, in heights of the line.
const SAMPLE_LENGTH: u32 = 2;
/// Lower glyphs, in pixels, show neither segments nor dots.
const LOWEST_GLYPH: i32 = 10;
/// So many texts are taken from each view.
const BEAM: usize = 6;
/// The model was trained on lines that fill at least this share of their box's height.
const LEAST_FILL: f32 = 0.5;
/// A row of ink counts as a line of its own from this share of the highest row.
const OTHER_LINE: f32 = 0.4;
/// Character LCDs have up to this many lines.
const MOST_LINES: u8 = 4;
/// The margin that the model gets around a line's ink, as a share of the line's height.
const LINE_MARGIN: f32 = 0.08;
/// The least score of the leader in the model, for each root of its length. Below it, the model only guesses.
const LEGIBLE: f32 = -1.6;
/// Tesseract reads dots poorly, so it can count at most this much against a text.
const TESSERACT_ON_DOTS: f32 = 3.0;
/// The probability from which a blank is written, and from which it counts if the expected text has it.
const SURE_BLANK: f32 = 0.5;
const POSSIBLE_BLANK: f32 = 0.02;

pub struct DisplayVerdict {
    pub verdict: Verdict,
    pub lead: Option<f32>,
    pub rivals: Vec<Hypothesis>,
}

/// What both recognisers see in the lines of a display, joined by line breaks.
struct Evidence {
    /// Of the first line. It knows the kind of display.
    reading: DisplayReading,
    views: Vec<Lattice>,
    general: Lattice,
    engine: Engine,
}

impl Reader {
    /// Gives nothing if the box shows no display, or one that the model cannot read.
    pub(super) fn judge_display(
        &mut self,
        picture: &Picture,
        area: Rect,
        field: &Field,
        engine: &Engine,
        value: &Value,
    ) -> Result<Option<DisplayVerdict>, String> {
        if area.is_empty() || !picture.area.grown(2.0).contains(area) {
            return Ok(None);
        }
        // Plain words need no second recogniser. Digits do, since the general engine loses the points of segments.
        if let [line] = &field.lines[..] {
            if line.ink.text.height() < LOWEST_GLYPH && area.height < 2.0 * LOWEST_GLYPH as f32 {
                return Ok(None);
            }
            let general = self.scan(line, engine)?;
            let (glyphs, confidence) = general.best();
            if is_ordinary_text(&general.lattice, PLAIN_WORDS) && !glyphs.iter().any(char::is_ascii_digit) {
                return Ok(None);
            }
            // The first few glyphs of a legible line show its font.
            if glyphs.len() > 1 && confidence > LEGIBLE_LINE && is_ordinary_font(line)? {
                return Ok(None);
            }
        }
        let heights = || field.lines.iter().map(|line| line.ink.text.height() as f32);
        let highest = heights().fold(0.0, f32::max);
        // Dots, and the two halves of a row of segments, can also look like several lines.
        let has_rows = heights().filter(|height| *height > OTHER_LINE * highest).count() > 1;
        let ink = ink_area(picture, area, field);
        if let Some(ink) = ink.filter(|_| has_rows) {
            let is_line = |line: &DisplayReading| line.kind == Kind::Dots || field.as_one_line.is_none();
            for count in 2..=MOST_LINES {
                if let Some(evidence) = self.read_lines(picture, ink, count, engine, is_line)? {
                    return Ok(evidence.judge(value));
                }
            }
        }
        // The model gets the whole box, since the search for lines often loses parts of a dark or reflecting display.
        let pixels = picture.crop(area).image;
        let may_be_several = has_rows && field.as_one_line.is_none();
        let mut judged = None;
        if let Some(reading) = read(&pixels)?.filter(|reading| !may_be_several || reading.certain_text().is_some()) {
            judged = Evidence::new(reading, self.scan(&whole_line(&pixels), engine)?.lattice, engine).judge(value);
        }
        let is_unsettled = judged.as_ref().is_none_or(|judged| judged.verdict.outcome == Outcome::Unreadable);
        if let Some(ink) = ink.filter(|ink| is_unsettled && ink.height < LEAST_FILL * area.height)
            && let Some(evidence) = self.read_lines(picture, ink, 1, engine, |_| true)?
        {
            judged = evidence.judge(value).or(judged);
        }
        if let Some(judged) = &mut judged
            && let Some(side) = side_crossed(picture, area, &judged.rivals[0].text)?
        {
            judged.verdict = Verdict { seen: judged.verdict.seen.take(), ..Verdict::unreadable(clipped(side)) };
        }
        Ok(judged)
    }

    /// Divides an area into lines of equal height. Gives nothing unless the model is certain of each one.
    fn read_lines(
        &mut self,
        picture: &Picture,
        ink: Rect,
        count: u8,
        engine: &Engine,
        is_line: impl Fn(&DisplayReading) -> bool,
    ) -> Result<Option<Evidence>, String> {
        let height = ink.height / f32::from(count);
        let mut lines = Vec::new();
        for index in 0..count {
            let line = Rect { y: ink.y + f32::from(index) * height, height, ..ink };
            let pixels = picture.crop(line.grown(LINE_MARGIN * height).clipped(picture.area)).image;
            let Some(reading) = read(&pixels)?.filter(|it| is_line(it) && it.certain_text().is_some()) else {
                return Ok(None);
            };
            lines.push(Evidence::new(reading, self.scan(&whole_line(&pixels), engine)?.lattice, engine));
        }
        Ok(lines.into_iter().reduce(Evidence::followed_by))
    }
}

/// The part of the screen that holds all the ink of a box, unless some of it may be hidden or outside.
fn ink_area(picture: &Picture, area: Rect, field: &Field) -> Option<Rect> {
    let ink = field.lines.iter().map(|line| line.in_picture(line.ink.text)).reduce(Bounds::union)?;
    let is_whole = field.flaw.is_none() && field.overhangs.is_empty();
    is_whole.then(|| picture.crop(area.grown(margin(area))).to_screen(ink.rect()))
}

/// The verdict on some words of a line that a search found, if they are on a display.
pub fn judge_found_display(found: &Reading, value: &Value) -> Result<Option<Verdict>, String> {
    let (pixels, ink) = (&found.line.pixels, found.part.ink);
    let around = ink.grown(ink.height() / 5, 0).columns();
    let [left, right] = [around.start, around.end].map(|x| x.clamp(0, pixels.width() as i32) as u32);
    let words = crop_imm(pixels, left, 0, right.saturating_sub(left), pixels.height()).to_image();
    let evidence =
        read(&words)?.map(|reading| Evidence::new(reading, found.opinions.engine[0].lattice.clone(), &found.engine));
    Ok(evidence.and_then(|evidence| evidence.judge(value)).map(|judged| judged.verdict))
}

/// Whether the general engine reads letters that seven segments cannot show, with at least this score for each glyph.
fn is_ordinary_text(general: &Lattice, least: f32) -> bool {
    let glyphs: Vec<char> = general.best_path().into_iter().map(|(glyph, _)| glyph).collect();
    let has_words = glyphs.iter().filter(|glyph| "afgkmpsvwxzeiKMNRTVWX".contains(**glyph)).count() >= 2;
    has_words && general.score(&glyphs) > least * glyphs.len() as f32
}

fn is_ordinary_font(line: &Line) -> Result<bool, String> {
    let (width, height) = line.pixels.dimensions();
    let start = crop_imm(&line.pixels, 0, 0, width.min(SAMPLE_LENGTH * height), height).to_image();
    display::is_ordinary_font(&start).map_err(|problem| problem.in_one_line())
}

fn read(pixels: &RgbImage) -> Result<Option<DisplayReading>, String> {
    display::read(pixels).map_err(|problem| problem.in_one_line())
}

fn whole_line(pixels: &RgbImage) -> Line {
    let view = Bounds::new(0..pixels.width() as i32, 0..pixels.height() as i32);
    let noise = LocalContrast::of(&clearest_grey(pixels)).noise;
    Line::cut(pixels, LineBox::level(view.grown(-1, -1), view), noise)
}

/// The side of the box beyond which the model reads more of the text, with no blank between.
///
/// Ink that is no whole character does not count, because the bezel often follows the digits as closely.
fn side_crossed(picture: &Picture, area: Rect, text: &str) -> Result<Option<&'static str>, String> {
    let wider = Rect::around(area.centre(), area.width + 2.0 * margin(area), area.height).clipped(picture.area);
    let longer = read(&picture.crop(wider).image)?.and_then(|reading| reading.certain_text()).unwrap_or_default();
    let Some((before, after)) = longer.split_once(text) else { return Ok(None) };
    let goes_on = |glyph: char| glyph.is_alphanumeric() || glyph == '-';
    Ok(before.ends_with(goes_on).then_some("left").or(after.starts_with(goes_on).then_some("right")))
}

impl Evidence {
    fn new(reading: DisplayReading, general: Lattice, engine: &Engine) -> Evidence {
        let views = reading.views.iter().map(|steps| Lattice::of_model(steps)).collect();
        Evidence { reading, views, general, engine: engine.clone() }
    }

    /// The most that the general engine can count against a text.
    fn general_limit(&self) -> f32 {
        match (&self.engine, self.reading.kind) {
            (Engine::Ppocr, _) => f32::INFINITY,
            (Engine::Tesseract(_), Kind::Dots) => TESSERACT_ON_DOTS,
            (Engine::Tesseract(_), Kind::Segments) => 0.0,
        }
    }

    fn followed_by(mut self, next: Evidence) -> Evidence {
        let own = self.views.iter_mut().chain([&mut self.general]);
        for (lattice, more) in own.zip(next.views.iter().chain([&next.general])) {
            lattice.steps.push(Step { glyphs: vec![('\n', 1.0)], ..Step::default() });
            lattice.append(more);
        }
        self
    }

    fn own_score(&self, text: &[char]) -> f32 {
        mean(self.views.iter().map(|view| view.score(text)))
    }

    /// The texts that either recogniser proposes, and the expected one, with their scores. The likeliest is first.
    fn ranked(&self, expected: Option<Vec<char>>) -> Vec<(Vec<char>, f32)> {
        let points = expected.iter().flatten().filter(|glyph| ".,".contains(**glyph)).count().max(1);
        let lattices = self.views.iter().chain([&self.general]);
        let mut texts: Vec<Vec<char>> = lattices.flat_map(|lattice| lattice.likeliest(BEAM)).chain(expected).collect();
        texts.sort();
        texts.dedup();
        let general: Vec<f32> = texts.iter().map(|text| self.general.score(text)).collect();
        let best = general.iter().copied().fold(f32::MIN, f32::max);
        let scored = |(text, general): (Vec<char>, f32)| {
            let score =
                self.reading.score(&text, self.own_score(&text), (general - best).max(-self.general_limit()), points);
            (text, score)
        };
        let mut ranked: Vec<_> = texts.into_iter().zip(general).map(scored).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// Writes a text with its blanks. If the display draws it like the expected text, it takes that spelling.
    fn spelled(&self, text: &[char], expected: Option<&str>) -> String {
        let view = &self.views[0];
        let spans = view.align(text);
        let gaps: Vec<Range<usize>> = spans.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
        let with_blanks = |least: f32| {
            let blanks = gaps.iter().map(|gap| (view.blank_chance(gap.clone()) >= least).then_some(' ')).chain([None]);
            text.iter().zip(blanks).flat_map(|(&glyph, blank)| [Some(glyph), blank]).flatten().collect::<String>()
        };
        let drawn = |text: &str| with_bars_alike(&text.chars().map(|it| self.reading.drawn_as(it)).collect::<String>());
        let is_alike = |expected: &&str| is_same_text(&drawn(expected), &drawn(&with_blanks(POSSIBLE_BLANK)));
        expected.filter(is_alike).map_or_else(|| with_blanks(SURE_BLANK), str::to_owned)
    }

    /// Gives nothing where the general engine is the better judge.
    fn judge(&self, value: &Value) -> Option<DisplayVerdict> {
        let named = named_text(value);
        let is_new = |glyph: char| !glyph.is_ascii() && glyph != '°';
        // Tesseract sees accents in any dots, so only the other engine can say that a line has letters like `ü`.
        let has_other_letters = self.engine == Engine::Ppocr
            && self.reading.kind == Kind::Dots
            && self.general.best_path().iter().any(|&(glyph, _)| is_new(glyph) && glyph.is_alphabetic());
        if has_other_letters || named.is_some_and(|text| glyphs(text).contains(is_new)) {
            return None;
        }
        let as_drawn = |line: &str| spelling(line).into_iter().map(|it| self.reading.drawn_as(it)).collect::<Vec<_>>();
        let ranked = self.ranked(named.map(|text| text.lines().map(as_drawn).collect::<Vec<_>>().join(&'\n')));
        let (best, _) = ranked.first().filter(|(best, _)| !best.is_empty())?;
        let is_known = !best.contains(&UNKNOWN);
        let is_legible = self.own_score(best) / (best.len() as f32 + 2.0).sqrt() > LEGIBLE;
        // The general engine reads most dots, but it would lose the points of segments.
        if !(is_known && is_legible) && (self.reading.kind == Kind::Dots || is_ordinary_text(&self.general, ILLEGIBLE))
        {
            return None;
        }
        // Glyphs that this model can hardly make out, and the general engine can, are an ordinary small font.
        let is_plain_to_general = self.general.score(best) > PLAIN_WORDS * best.len() as f32;
        if !is_legible && is_plain_to_general {
            return None;
        }
        let hypothesis = |(text, score): &(Vec<char>, f32)| Hypothesis {
            text: self.spelled(text, named).replace(UNKNOWN, "?"),
            score: *score,
            objection: text.contains(&UNKNOWN).then(|| "a glyph is cut, hidden or no character".into()),
        };
        let rivals: Vec<Hypothesis> = ranked.iter().map(hypothesis).collect();
        let (verdict, lead) = decide(&rivals, value);
        let doubt = |why: &str| Verdict::unreadable(why).seeing(&rivals[0].text);
        let verdict = match (is_known, is_legible) {
            (false, _) => doubt("a digit is cut, hidden or has a wrong segment: check the box, or teach the glyphs"),
            (_, false) => doubt("the display is hard to read: improve the light or the focus, or teach the glyphs"),
            _ => verdict,
        };
        Some(DisplayVerdict { verdict, lead, rivals })
    }
}

/// Gives the verdict, and the lead of the best reading over the best one that would give another.
fn decide(rivals: &[Hypothesis], value: &Value) -> (Verdict, Option<f32>) {
    let leader = &rivals[0];
    let accepts = |rival: &Hypothesis| match value {
        Value::Capture => are_alike(&rival.text, &leader.text),
        _ => rival.objection.is_none() && value.accepts(&rival.text),
    };
    let needed = match value {
        _ if !accepts(leader) => LEAD_TO_FAIL,
        Value::Capture => LEAD_TO_CAPTURE[0],
        _ => LEAD_TO_PASS,
    };
    let opponent = rivals.iter().find(|rival| accepts(rival) != accepts(leader));
    let verdict = match opponent.filter(|opponent| leader.score - opponent.score < needed) {
        Some(Hypothesis { text, .. }) => {
            let why =
                format!("it could be \"{}\" or \"{text}\": improve the picture, or teach the glyphs", leader.text);
            Verdict::unreadable(why).seeing(&leader.text)
        }
        None => value.verdict(&leader.text),
    };
    (verdict, opponent.map(|opponent| leader.score - opponent.score))
}
