//! Turns a field's competing readings into a verdict. For each kind of doubt, one reading must lead by a set margin.

use super::hypotheses::{Hypothesis, is_grainy, named_text};
use crate::base::{Value, Verdict, glyphs};
use crate::vision::text::quality::weakness;
use crate::vision::text::reading::Reading;
use crate::vision::text::script::{are_alike, is_foreign, spelling};
use crate::vision::text::shape::{differs_only_in_size, plain};
use crate::vision::text::thresholds::{
    LEAD_IN_OTHER_SCRIPTS, LEAD_OVER_LOST_MARK, LEAD_OVER_LOST_TINY_MARK, LEAD_TO_CAPTURE, LEAD_TO_FAIL, LEAD_TO_MATCH,
    LEAD_TO_PASS, MOST_OVERRULED, UNSURE,
};

pub struct Decision {
    pub verdict: Verdict,
    /// The lead over the likeliest reading that would give the other verdict, if there is one.
    pub lead: Option<f32>,
    /// The lead, less whatever else speaks for a second look.
    pub certainty: f32,
}

pub fn decide(lines: &[Reading], rivals: &[Hypothesis], value: &Value) -> Decision {
    let leader = &rivals[0];
    let case = Case {
        lines,
        rivals,
        value,
        leader,
        favourite: rivals.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(leader),
        poor: lines.iter().find_map(|line| weakness(&line.line.ink)),
    };
    let lead = case.opponent().map(|_| case.lead());
    let unreadable = |why: String, certainty: f32| {
        let why = case.poor.as_ref().map_or(why.clone(), |cause| format!("{cause}; {why}"));
        Decision { verdict: Verdict::unreadable(why).seeing(&leader.text), lead, certainty }
    };
    if let Some(why) = case.unexplained_ink().or_else(|| case.contested()).or_else(|| case.illegible()) {
        return unreadable(why, 0.0);
    }
    if let Some(why) =
        case.lone_letter().or_else(|| case.gap_in_number()).or_else(|| value.why_not_compared(&leader.text))
    {
        return unreadable(why, case.lead());
    }
    let lacks_blank = !case.holds() && value.text().is_some() && case.is_named(leader);
    let certainty = if case.overruled() > 0.0 || lacks_blank { 0.0 } else { case.lead().min(3.5 + case.confidence()) };
    Decision { verdict: Verdict::compared(case.holds(), &leader.text), lead, certainty }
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
        named_text(self.value).is_some_and(|named| are_alike(named, &rival.text))
    }

    fn accepts(&self, rival: &Hypothesis) -> bool {
        match self.value {
            Value::Capture => are_alike(&self.leader.text, &rival.text),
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
        let is_poor = self.poor.is_some() || self.lines.iter().any(|line| line.line.ink.noise > 0.03);
        is_poor && matches!(self.value, Value::Capture)
    }

    /// A text in a good picture that is plainly not the expected one fails, even if it is not clear what it is.
    fn is_plainly_other(&self) -> bool {
        let is_far =
            |rival: &Hypothesis| !self.is_named(rival) || rival.score < self.favourite.score - 3.0 * LEAD_TO_FAIL;
        self.value.text().is_some() && self.poor.is_none() && self.rivals.iter().all(is_far)
    }

    fn unexplained_ink(&self) -> Option<String> {
        let Hypothesis { text, objection, .. } = self.favourite;
        // A mark that the engine did not read may be one that it has no label for, so which mark it is remains a guess.
        let captures_more =
            matches!(self.value, Value::Capture) && spelling(&self.leader.text).len() > spelling(text).len();
        let most = if self.is_risky_capture() || captures_more { 0.0 } else { MOST_OVERRULED };
        let unexplained = self.leader.objection.is_some() || self.overruled() > most;
        let why = objection.as_ref().filter(|_| unexplained && (text.is_empty() || !self.is_plainly_other()))?;
        Some(format!("it reads \"{text}\", but {why}: keep other marks out of the box"))
    }

    fn contested(&self) -> Option<String> {
        let needed = match self.value {
            _ if self.is_risky_capture() => LEAD_TO_CAPTURE[1],
            _ if !self.holds() => LEAD_TO_FAIL,
            _ if self.leader.text.chars().any(is_foreign) => LEAD_IN_OTHER_SCRIPTS,
            Value::Plain(_) | Value::Literal(_) => LEAD_TO_PASS,
            Value::Capture => LEAD_TO_CAPTURE[0],
            _ => LEAD_TO_MATCH,
        };
        let other = match self.opponent().filter(|_| self.lead() < needed) {
            Some(opponent) => opponent.clone(),
            None if self.holds() => with_lost_mark(self.lines, self.rivals).into_iter().find(|it| !self.accepts(it))?,
            // Tesseract confuses the small marks of other scripts, and shows that only by a low chance.
            None if self.leader.text.chars().any(is_foreign) && self.leader.score < UNSURE => {
                let is_similar = |rival: &&Hypothesis| {
                    self.is_named(rival) && strsim::levenshtein(&rival.text, &self.leader.text) <= 1
                };
                self.rivals.iter().find(is_similar)?.clone()
            }
            // A poor picture blames the device only if the expected text is far behind, whatever the ink says of it.
            None => {
                let is_near =
                    |rival: &&Hypothesis| self.is_named(rival) && rival.score > self.leader.score - 2.0 * LEAD_TO_FAIL;
                self.rivals.iter().find(is_near).filter(|_| self.poor.is_some() && self.value.text().is_some())?.clone()
            }
        };
        let (text, lead) = (&self.leader.text, self.leader.score - other.score);
        if glyphs(text) == glyphs(&other.text) {
            return Some(format!(
                "it reads \"{text}\", and a blank of the expected text is not clear: improve the picture"
            ));
        }
        Some(format!(
            "it could be \"{text}\" or \"{}\" (lead {lead:.1}): improve the picture, or allow both with <<match>>",
            other.text
        ))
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
        let is_tiny = self.lines.iter().any(|line| line.part.ink.height() < 15 && line.line.ink.noise > 0.03);
        let has_digits = self.leader.text.chars().filter(char::is_ascii_digit).count() > 1;
        // A scratch or a seam may read as a lone glyph.
        let is_scratch =
            self.lines.iter().any(|line| line.line.ink.contrast < 20.0) && self.leader.text.chars().count() == 1;
        (self.confidence() < least || is_scratch || self.is_risky_capture() && is_tiny && has_digits)
            .then(|| format!("the engine cannot make out the text (score {:.1})", self.confidence()))
    }

    /// In a poor picture, all that is left of a point or a colon may be its gap.
    fn gap_in_number(&self) -> Option<String> {
        let gaps = |text: &str| {
            let glyphs: Vec<char> = text.chars().collect();
            glyphs
                .windows(3)
                .filter(|three| three[1] == ' ' && three[0].is_ascii_digit() && three[2].is_ascii_digit())
                .count()
        };
        let has_more = gaps(&self.leader.text) > gaps(self.value.text()?);
        (has_more && self.holds() && self.poor.is_some())
            .then(|| "a gap between two digits may be a point or a colon".into())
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
        let in_row = glyphs.windows(2).filter(|two| two.iter().all(is_point)).count();
        let accents = glyphs.iter().filter(|glyph| plain(**glyph) != **glyph).count();
        glyphs.windows(3).filter(in_word).count() + in_row + accents
    };
    let has_more =
        |rival: &&Hypothesis| is_grainy(lines) && marks(rival) > marks(leader) && bare(rival) == bare(leader);
    let mut marked: Vec<Hypothesis> = rivals.iter().filter(has_more).cloned().collect();
    marked.retain(|rival| leader.score - rival.score < LEAD_OVER_LOST_MARK);
    if let [line] = lines {
        marked.extend(numbers_with_lost_mark(line, leader));
        marked.extend(numbers_with_comma(line, leader));
    }
    marked
}

/// The same for a minus before a number and a separator within it, whether or not the engine proposed them.
fn numbers_with_lost_mark(line: &Reading, leader: &Hypothesis) -> Vec<Hypothesis> {
    let text: Vec<char> = leader.text.chars().collect();
    let digits = || (0..text.len()).filter(|&at| text[at].is_ascii_digit());
    let inner = digits().filter(|&at| at > 0 && text[at - 1].is_ascii_digit());
    let marks =
        digits().take_while(|&at| at == 0).map(|at| (at, '-')).chain(inner.flat_map(|at| [(at, '.'), (at, ':')]));
    let needed = if line.part.ink.height() < 10 { LEAD_OVER_LOST_TINY_MARK } else { LEAD_OVER_LOST_MARK };
    let marked = |(at, mark): (usize, char)| {
        let text = String::from_iter([&text[..at], &[mark], &text[at..]].concat());
        let behind = line.opinions.least_behind(&spelling(&text), &spelling(&leader.text));
        (behind < needed).then_some(Hypothesis { text, score: leader.score - behind, objection: None })
    };
    marks.filter_map(marked).collect()
}

/// Blur takes the tail from a decimal comma, and the built-in model is then sure of a point. So the engine must agree.
fn numbers_with_comma(line: &Reading, leader: &Hypothesis) -> Vec<Hypothesis> {
    let text: Vec<char> = leader.text.chars().collect();
    let is_point = |at: &usize| text[*at] == '.' && text[at - 1].is_ascii_digit() && text[at + 1].is_ascii_digit();
    let needed = if line.is_grainy() { LEAD_OVER_LOST_MARK } else { LEAD_TO_PASS };
    let with_comma = |at: usize| {
        let text = String::from_iter([&text[..at], &[','], &text[at + 1..]].concat());
        let behind = line.opinions.behind_for_engine(&spelling(&text), &spelling(&leader.text));
        (behind < needed).then_some(Hypothesis { text, score: leader.score - behind.max(0.0), objection: None })
    };
    (1..text.len().saturating_sub(1)).filter(is_point).filter_map(with_comma).collect()
}
