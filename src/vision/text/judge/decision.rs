//! From the rival readings of a field to a verdict: each kind of doubt, and how large a lead dispels it.

use super::hypotheses::{Hypothesis, is_grainy, named_text, spelling};
use crate::base::{Value, Verdict};
use crate::vision::text::field::weakness;
use crate::vision::text::reading::{Reading, drawn_alike};
use crate::vision::text::shape::{differs_only_in_size, plain};

/// By how much, as logarithms of chances, a reading must lead: to be the expected text, to meet a looser expectation,
/// to fail, and to do without another view.
const TO_PASS: f32 = 1.1;
const TO_MATCH: f32 = 1.4;
const TO_FAIL: f32 = 3.0;
const TO_SKIP_VIEWS: f32 = 3.0;
/// The same, to pass over a reading with a minus, a separator or an accent more. Blur takes those from a picture first.
const TO_RULE_OUT_MARK: f32 = 3.5;
/// The same, to be captured from a good picture and from a poor one. Any misreading spoils a capture, while a check
/// passes wrongly only by the one misreading that gives its text.
const TO_CAPTURE: [f32; 2] = [2.2, 4.0];
/// How far the ink may overrule the engine.
const MAX_OVERRULED: f32 = 3.0;

/// The verdict, and whether the call is so close that another view may change it.
pub fn decide(lines: &[Reading], rivals: &[Hypothesis], value: &Value) -> (Verdict, bool) {
    let leader = &rivals[0];
    let case = Case {
        lines,
        rivals,
        value,
        leader,
        favourite: rivals.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(leader),
        poor: lines.iter().find_map(|line| weakness(&line.strip)),
    };
    let unreadable = |why: String| {
        let why = case.poor.as_ref().map_or(why.clone(), |cause| format!("{cause}; {why}"));
        Verdict::unreadable(why).seeing(&leader.text)
    };
    if let Some(why) = case.unexplained_ink().or_else(|| case.contested()).or_else(|| case.illegible()) {
        return (unreadable(why), true);
    }
    if let Some(why) = case.lone_letter() {
        return (unreadable(why), case.lead() < TO_SKIP_VIEWS);
    }
    let mut verdict = Verdict::compared(case.holds(), &leader.text);
    // Of spellings that are drawn alike, the report shows the tester's own.
    let own = value.text().filter(|text| case.holds() && !Value::Plain(leader.text.clone()).accepts(text));
    verdict.seen = own.map(str::to_owned).or(verdict.seen);
    let lead = case.lead().min(TO_SKIP_VIEWS + 0.5 + case.confidence()) - if case.holds() { 0.0 } else { 0.2 };
    (verdict, case.overruled() > 0.0 || lead < TO_SKIP_VIEWS)
}

struct Case<'a> {
    lines: &'a [Reading],
    rivals: &'a [Hypothesis],
    value: &'a Value,
    /// The likeliest reading that the ink allows, and the engine's likeliest of all.
    leader: &'a Hypothesis,
    favourite: &'a Hypothesis,
    /// What is wrong with the picture.
    poor: Option<String>,
}

impl Case<'_> {
    fn is_named(&self, rival: &Hypothesis) -> bool {
        named_text(self.value).is_some_and(|named| drawn_alike(&spelling(named), &spelling(&rival.text)))
    }

    fn accepts(&self, rival: &Hypothesis) -> bool {
        match self.value {
            Value::Plain(_) | Value::Literal(_) => self.is_named(rival),
            Value::Not(_) => !self.is_named(rival),
            Value::Capture => drawn_alike(&spelling(&self.leader.text), &spelling(&rival.text)),
            _ => self.value.accepts(&rival.text),
        }
    }

    fn holds(&self) -> bool {
        self.accepts(self.leader)
    }

    /// The likeliest reading that the ink allows and that would give the other verdict.
    fn opponent(&self) -> Option<&Hypothesis> {
        self.rivals.iter().find(|rival| rival.objection.is_none() && self.accepts(rival) != self.holds())
    }

    fn lead(&self) -> f32 {
        self.opponent().map_or(f32::INFINITY, |opponent| self.leader.score - opponent.score)
    }

    fn overruled(&self) -> f32 {
        self.favourite.score - self.leader.score
    }

    /// The leader's score, with allowance for its length.
    fn confidence(&self) -> f32 {
        self.leader.score / (spelling(&self.leader.text).len() as f32 + 2.0).sqrt()
    }

    fn is_risky_capture(&self) -> bool {
        let is_poor = self.poor.is_some() || self.lines.iter().any(|line| line.strip.noise > 0.03);
        is_poor && matches!(self.value, Value::Capture)
    }

    /// A text in a good picture that is plainly not the expected one fails, even if it is not clear what it is.
    fn is_plainly_other(&self) -> bool {
        let is_far = |rival: &Hypothesis| !self.is_named(rival) || rival.score < self.favourite.score - 3.0 * TO_FAIL;
        self.value.text().is_some() && self.poor.is_none() && self.rivals.iter().all(is_far)
    }

    fn unexplained_ink(&self) -> Option<String> {
        let Hypothesis { text, objection, .. } = self.favourite;
        let most = if self.is_risky_capture() { 0.0 } else { MAX_OVERRULED };
        let unexplained = self.leader.objection.is_some() || self.overruled() > most;
        let why = objection.as_ref().filter(|_| unexplained && (text.is_empty() || !self.is_plainly_other()))?;
        Some(format!("it reads \"{text}\", but {why}"))
    }

    fn contested(&self) -> Option<String> {
        // The ink has a say only about Latin letters.
        let is_foreign = |glyph: char| matches!(glyph, 'Ͱ'..'Ḁ' | '\u{3000}'..) && !"Ωμπ".contains(glyph);
        let needed = match self.value {
            _ if self.is_risky_capture() => TO_CAPTURE[1],
            _ if !self.holds() => TO_FAIL,
            _ if self.leader.text.chars().any(is_foreign) => TO_RULE_OUT_MARK,
            Value::Plain(_) | Value::Literal(_) => TO_PASS,
            Value::Capture => TO_CAPTURE[0],
            _ => TO_MATCH,
        };
        let other = match self.opponent().filter(|_| self.lead() < needed) {
            Some(opponent) => opponent.clone(),
            None if self.holds() => with_lost_mark(self.lines, self.rivals).into_iter().find(|it| !self.accepts(it))?,
            // A poor picture blames the device only if the expected text is far behind, whatever the ink says of it.
            None => {
                let is_near =
                    |rival: &&Hypothesis| self.is_named(rival) && rival.score > self.leader.score - 2.0 * TO_FAIL;
                self.rivals.iter().find(is_near).filter(|_| self.poor.is_some() && self.value.text().is_some())?.clone()
            }
        };
        Some(format!("it could be \"{}\" or \"{}\"", self.leader.text, other.text))
    }

    fn illegible(&self) -> Option<String> {
        let least = match self.holds() {
            true if self.is_risky_capture() => -0.25,
            true if is_grainy(self.lines) => -1.25,
            true => -1.6,
            false if self.is_plainly_other() => -2.5,
            false => -0.7,
        };
        // Grain takes the decimal point from small digits, and leaves the engine no less sure.
        let is_tiny = self.lines.iter().any(|line| line.strip.line.len() < 15 && line.strip.noise > 0.03);
        let has_digits = self.leader.text.chars().filter(char::is_ascii_digit).count() > 1;
        (self.confidence() < least || self.is_risky_capture() && is_tiny && has_digits)
            .then(|| "the engine cannot make out the text".into())
    }

    fn lone_letter(&self) -> Option<String> {
        let [letter] = spelling(&self.leader.text)[..] else { return None };
        let recased = if letter.is_lowercase() { letter.to_ascii_uppercase() } else { letter.to_ascii_lowercase() };
        let matters = self.accepts(&Hypothesis { text: recased.into(), ..self.leader.clone() }) != self.holds();
        (matters && differs_only_in_size(letter))
            .then(|| format!("a lone \"{letter}\" has nothing beside it to tell it from \"{recased}\""))
    }
}

/// The readings that have a faint mark more than the leader, and are not far enough behind it. The ink's objections
/// do not count against them, since it is the ink that would be lacking.
fn with_lost_mark(lines: &[Reading], rivals: &[Hypothesis]) -> Vec<Hypothesis> {
    let leader = &rivals[0];
    let is_point = |glyph: &char| ".,:-".contains(*glyph);
    let bare = |rival: &Hypothesis| {
        spelling(&rival.text).into_iter().filter(|glyph| !is_point(glyph)).map(plain).collect::<Vec<_>>()
    };
    let marks = |rival: &Hypothesis| {
        let glyphs = spelling(&rival.text);
        let in_word = |three: &&[char]| three[0].is_alphanumeric() && is_point(&three[1]) && three[2].is_alphanumeric();
        glyphs.windows(3).filter(in_word).count() + glyphs.iter().filter(|glyph| plain(**glyph) != **glyph).count()
    };
    let has_more =
        |rival: &&Hypothesis| is_grainy(lines) && marks(rival) > marks(leader) && bare(rival) == bare(leader);
    let mut marked: Vec<Hypothesis> = rivals.iter().filter(has_more).cloned().collect();
    if let ([line], true) = (lines, leader.text.starts_with(|glyph: char| glyph.is_ascii_digit())) {
        let negative = format!("-{}", leader.text);
        let behind = line.score(&spelling(&leader.text)) - line.score(&spelling(&negative));
        marked.push(Hypothesis { text: negative, score: leader.score - behind, objection: None });
    }
    marked.retain(|rival| leader.score - rival.score < TO_RULE_OUT_MARK);
    marked
}
