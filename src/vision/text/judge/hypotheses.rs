//! The ways to read a whole field, made up of those of its lines.

use crate::base::{Value, glyphs};
use crate::vision::text::lattice::{Lattice, Step, drawn_as};
use crate::vision::text::reading::{Candidate, Reading};

/// How much less likely a grainy picture is to show a rare glyph that the expected text lacks; a good one, half.
const FOREIGN: f32 = 2.0;

/// One way to read a whole field.
#[derive(Clone, Debug)]
pub struct Hypothesis {
    pub text: String,
    /// The logarithm of its chance.
    pub score: f32,
    /// What the ink has against it.
    pub objection: Option<String>,
}

pub fn is_grainy(lines: &[Reading]) -> bool {
    lines.iter().any(|line| line.strip.noise > 0.02)
}

/// The whole text that an expectation speaks of.
pub fn named_text(value: &Value) -> Option<&str> {
    if let Value::Not(text) = value { Some(text) } else { value.text() }
}

pub fn spelling(text: &str) -> Vec<char> {
    glyphs(text).chars().map(drawn_as).collect()
}

/// The best reading of every line, then that with one line read otherwise, and the text that is expected.
pub fn rivals(lines: &[Reading], value: &Value) -> Vec<Hypothesis> {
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
        Hypothesis { text, score: choice.iter().map(|candidate| candidate.score).sum::<f32>() - odd, objection }
    };
    let mut rivals: Vec<Hypothesis> = choices.into_iter().map(rival).collect();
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
