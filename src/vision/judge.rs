//! The one verdict on a text. It passes only if every likely reading that the ink allows meets the expectation.

use super::field::{Field, weakness};
use super::lattice::{Lattice, Step, drawn_as};
use super::reading::{Candidate, Reading, drawn_alike};
use super::shape::{differs_only_in_size, plain};
use super::{Picture, Reader};
use crate::base::{Outcome, Rect, Value, Verdict, glyphs};

/// By how much, as logarithms of chances, a reading must lead: to pass, to be captured, to fail the expected text,
/// and to do without another view.
const TO_PASS: f32 = 1.1;
const TO_CAPTURE: f32 = 1.4;
const TO_FAIL: f32 = 3.0;
const TO_SKIP_VIEWS: f32 = 3.0;
/// The same, to pass over a reading with a minus, a decimal point or an accent more. Blur takes those from a picture first.
const TO_RULE_OUT_MARK: f32 = 3.5;
/// How far the ink may overrule the engine.
const MOST_OVERRULED: f32 = 3.0;

/// How much less likely a grainy picture is to show a rare glyph that the expected text lacks; a good one, half.
const FOREIGN: f32 = 2.0;

/// A verdict with its evidence.
pub struct Explanation {
    pub verdict: Verdict,
    /// Each line as the engine saw it, dark on white.
    pub prepared: Vec<image::GrayImage>,
    /// Those that the ink allows first, the likeliest first.
    pub rivals: Vec<Rival>,
}

/// One way to read a whole field.
#[derive(Clone, Debug)]
pub struct Rival {
    pub text: String,
    /// The logarithm of its chance.
    pub score: f32,
    /// What the ink has against it.
    pub objection: Option<String>,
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
    pub(super) fn weigh(&mut self, lines: &mut [Reading], value: &Value) -> Result<(Verdict, Vec<Rival>), String> {
        loop {
            let rivals = rivals(lines, value);
            let (verdict, lead) = decide(lines, &rivals, value);
            let mut looked = false;
            for line in lines.iter_mut().filter(|_| lead < TO_SKIP_VIEWS) {
                looked |= self.look_again(line)?;
            }
            if !looked {
                return Ok((verdict, rivals));
            }
        }
    }
}

fn is_grainy(lines: &[Reading]) -> bool {
    lines.iter().any(|line| line.strip.noise > 0.02)
}

/// The whole text that an expectation speaks of.
fn named_text(value: &Value) -> Option<&str> {
    if let Value::Not(text) = value { Some(text) } else { value.text() }
}

pub(super) fn spelling(text: &str) -> Vec<char> {
    glyphs(text).chars().map(drawn_as).collect()
}

/// The best reading of every line, then that with one line read otherwise, and the text that is expected.
fn rivals(lines: &[Reading], value: &Value) -> Vec<Rival> {
    let expected = named_text(value).and_then(|text| share_out(lines, spelling(text)));
    let proposed = |line: usize| expected.as_ref().map_or(&[][..], |shares| &shares[line..=line]);
    let candidates: Vec<Vec<Candidate>> =
        lines.iter().enumerate().map(|(index, line)| line.candidates(proposed(index))).collect();
    let leaders: Vec<&Candidate> = candidates.iter().map(|line| &line[0]).collect();
    let mut choices = vec![leaders.clone()];
    for (index, line) in candidates.iter().enumerate() {
        choices.extend(line[1..].iter().map(|other| [&leaders[..index], &[other], &leaders[index + 1..]].concat()));
    }
    if let Some(shares) = &expected {
        choices.extend(
            candidates
                .iter()
                .zip(shares)
                .map(|(line, share)| line.iter().find(|it| it.glyphs == *share))
                .collect::<Option<_>>(),
        );
    }
    let rival = |choice: Vec<&Candidate>| {
        let mut text = String::new();
        for (index, candidate) in choice.iter().enumerate() {
            if index > 0 {
                let below = lines[index].strip.place().shared(lines[index - 1].strip.place()).height() <= 0;
                text.push(if below { '\n' } else { ' ' });
            }
            text += &candidate.text();
        }
        let objection = choice.iter().find_map(|candidate| Some(candidate.objection.as_ref()?.why.clone()));
        // Blur makes `ā` and `ă` of `ä`. A device is far likelier to show the letter that its tester expects.
        let is_foreign = |glyph: char| {
            matches!(glyph, 'ð' | 'Ā'..='ɏ' | '{' | '}')
                && named_text(value).is_some_and(|named| !named.contains(glyph))
        };
        let odd = if text.chars().any(is_foreign) { FOREIGN * if is_grainy(lines) { 1.0 } else { 0.5 } } else { 0.0 };
        Rival { text, score: choice.iter().map(|candidate| candidate.score).sum::<f32>() - odd, objection }
    };
    let mut rivals: Vec<Rival> = choices.into_iter().map(rival).collect();
    rivals.sort_by(|a, b| a.objection.is_some().cmp(&b.objection.is_some()).then(b.score.total_cmp(&a.score)));
    rivals.dedup_by(|a, b| a.text == b.text);
    rivals
}

/// Each line's part of a text; nothing if the lines have too few steps to spell it.
fn share_out(lines: &[Reading], text: Vec<char>) -> Option<Vec<Vec<char>>> {
    let mut whole = Lattice { steps: Vec::new(), ..lines.first()?.views[0].1 };
    let mut ends = Vec::new();
    for line in lines {
        whole.steps.extend(line.views[0].1.steps.iter().cloned().chain([Step { nothing: 1.0, ..Step::default() }]));
        ends.push(whole.steps.len());
    }
    if text.len() > whole.steps.len() {
        return None;
    }
    let mut shares = vec![Vec::new(); lines.len()];
    for (span, glyph) in whole.align(&text).into_iter().zip(&text) {
        shares[ends.partition_point(|&end| end <= span.start)].push(*glyph);
    }
    Some(shares)
}

/// The readings that have a faint mark more than the leader, and are not far enough behind it. The ink's objections
/// do not count against them, since it is the ink that would be lacking.
fn with_lost_mark(lines: &[Reading], rivals: &[Rival]) -> Vec<Rival> {
    let leader = &rivals[0];
    let is_point = |glyph: &char| ".,".contains(*glyph);
    let bare = |rival: &Rival| {
        spelling(&rival.text).into_iter().filter(|glyph| !is_point(glyph)).map(plain).collect::<Vec<_>>()
    };
    let marks = |rival: &Rival| {
        let glyphs = spelling(&rival.text);
        let decimal = |three: &&[char]| three[0].is_ascii_digit() && is_point(&three[1]) && three[2].is_ascii_digit();
        glyphs.windows(3).filter(decimal).count() + glyphs.iter().filter(|glyph| plain(**glyph) != **glyph).count()
    };
    let has_more = |rival: &&Rival| is_grainy(lines) && marks(rival) > marks(leader) && bare(rival) == bare(leader);
    let mut marked: Vec<Rival> = rivals.iter().filter(has_more).cloned().collect();
    if let ([line], true) = (lines, leader.text.starts_with(|glyph: char| glyph.is_ascii_digit())) {
        let negative = format!("-{}", leader.text);
        let behind = line.score(&spelling(&leader.text)) - line.score(&spelling(&negative));
        marked.push(Rival { text: negative, score: leader.score - behind, objection: None });
    }
    marked.retain(|rival| leader.score - rival.score < TO_RULE_OUT_MARK);
    marked
}

/// The verdict, and the lead on which it rests.
fn decide(lines: &[Reading], rivals: &[Rival], value: &Value) -> (Verdict, f32) {
    let leader = &rivals[0];
    let poor = || lines.iter().find_map(|line| weakness(&line.strip));
    let doubt = |why: String| {
        let why = poor().map_or(why.clone(), |cause| format!("{cause}; {why}"));
        (Verdict::unreadable(why).seeing(&leader.text), 0.0)
    };
    let named = named_text(value).map(spelling);
    let is_named = |rival: &Rival| named.as_ref().is_some_and(|named| drawn_alike(named, &spelling(&rival.text)));
    let accepts = |rival: &Rival| match value {
        Value::Plain(_) | Value::Literal(_) => is_named(rival),
        Value::Not(_) => !is_named(rival),
        Value::Capture => drawn_alike(&spelling(&leader.text), &spelling(&rival.text)),
        _ => value.accepts(&rival.text),
    };
    let holds = accepts(leader);
    let favourite = rivals.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(leader);
    let overruled = favourite.score - leader.score;
    let unexplained = leader.objection.is_some() || overruled > MOST_OVERRULED;
    // A text that is plainly not the expected one fails, even if it is not clear what it is.
    let plainly_other = value.text().is_some()
        && rivals.iter().filter(|rival| is_named(rival)).all(|it| it.score < favourite.score - 3.0 * TO_FAIL);
    if let Some(why) = favourite
        .objection
        .as_ref()
        .filter(|_| unexplained && (!plainly_other || poor().is_some() || favourite.text.is_empty()))
    {
        return doubt(format!("it reads \"{}\", but {why}", favourite.text));
    }
    let opponent = rivals.iter().find(|rival| accepts(rival) != holds && rival.objection.is_none());
    let lead = opponent.map_or(f32::INFINITY, |opponent| leader.score - opponent.score);
    let needed = match value {
        _ if !holds => TO_FAIL,
        // The ink has a say only about Latin letters.
        _ if leader.text.chars().any(|glyph| matches!(glyph, 'Ͱ'..'Ḁ' | '\u{3000}'..) && !"Ωμπ".contains(glyph)) => {
            TO_RULE_OUT_MARK
        }
        Value::Plain(_) | Value::Literal(_) => TO_PASS,
        _ => TO_CAPTURE,
    };
    if let Some(opponent) = opponent.filter(|_| lead < needed) {
        return doubt(format!("it could be \"{}\" or \"{}\"", leader.text, opponent.text));
    }
    let is_close = |rival: &&Rival| is_named(rival) && rival.score > leader.score - 2.0 * TO_FAIL;
    if let Some(expected) =
        rivals.iter().find(is_close).filter(|_| !holds && value.text().is_some() && poor().is_some())
    {
        return doubt(format!("it could be \"{}\" or \"{}\"", leader.text, expected.text));
    }
    let spelt = spelling(&leader.text);
    if let Some(marked) = with_lost_mark(lines, rivals).into_iter().find(|marked| holds && !accepts(marked)) {
        return doubt(format!("it could be \"{}\" or \"{}\"", leader.text, marked.text));
    }
    let confidence = leader.score / (spelt.len() as f32 + 2.0).sqrt();
    let least = match holds {
        true if is_grainy(lines) => -1.25,
        true => -1.6,
        false => -0.7,
    };
    if confidence < least && (holds || !plainly_other || poor().is_some() || confidence < -2.5) {
        return doubt("the engine cannot make out the text".into());
    }
    if let [letter] = spelt[..] {
        let other = Rival {
            text: if letter.is_lowercase() { letter.to_uppercase().collect() } else { letter.to_lowercase().collect() },
            ..leader.clone()
        };
        if differs_only_in_size(letter) && accepts(&other) != holds {
            return (
                doubt(format!("a lone \"{letter}\" has nothing beside it to tell it from \"{}\"", other.text)).0,
                lead,
            );
        }
    }
    let mut verdict = Verdict::compared(holds, &leader.text);
    if verdict.outcome == Outcome::Passed {
        // Of spellings that are drawn alike, the report shows the tester's own.
        verdict.seen = value
            .text()
            .filter(|text| !Value::Plain(leader.text.clone()).accepts(text))
            .map(str::to_owned)
            .or(verdict.seen);
    }
    (
        verdict,
        if overruled > 0.0 { 0.0 } else { lead.min(TO_SKIP_VIEWS + 0.5 + confidence) - if holds { 0.0 } else { 0.2 } },
    )
}
