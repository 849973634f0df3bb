//! Combines the possible readings of a field's lines into readings of the whole field.

use crate::base::{Value, is_same_text};
use crate::vision::text::lattice::Lattice;
use crate::vision::text::reading::{Blank, Candidate, Reading};
use crate::vision::text::script::{drawn_as, spelling, with_bars_alike};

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
    lines.iter().any(Reading::is_grainy)
}

/// The whole text that an expectation speaks of.
pub fn named_text(value: &Value) -> Option<&str> {
    if let Value::Not(text) = value { Some(text) } else { value.text() }
}

/// A reading counts as the expected text if a camera cannot tell the two apart, and then takes its spelling.
fn respelt(text: String, with_all_blanks: &str, named: Option<&str>) -> String {
    let as_drawn = |text: &str| with_bars_alike(text).chars().map(drawn_as).collect::<String>();
    let is_alike =
        |named: &&str| !is_same_text(named, &text) && is_same_text(&as_drawn(named), &as_drawn(with_all_blanks));
    named.filter(is_alike).map_or(text.clone(), str::to_owned)
}

/// The text of one reading of each line. A line break stands between lines that are not in one row.
fn joined(lines: &[Reading], choice: &[&Candidate], least: Blank) -> String {
    let place = |line: usize| lines[line].line.in_picture(lines[line].part.ink);
    let mut text = String::new();
    for (index, candidate) in choice.iter().enumerate() {
        if index > 0 {
            text.push(if place(index).is_same_row(place(index - 1)) { ' ' } else { '\n' });
        }
        text += &candidate.text(least);
    }
    text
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
        let [text, with_all_blanks] = [Blank::Sure, Blank::Possible].map(|least| joined(lines, &choice, least));
        let text = respelt(text, &with_all_blanks, named_text(value));
        let objection = choice.iter().find_map(|candidate| Some(candidate.objection.as_ref()?.why.clone()));
        // Blur makes `ā` and `ă` of `ä`. A device is far likelier to show the letter that its tester expects.
        let is_foreign = |glyph: char| {
            let is_asian = |glyph: char| glyph >= '\u{2e80}';
            named_text(value).is_some_and(|named| match glyph {
                'ð' | 'Ā'..='ɏ' | 'ἀ'..='ῼ' | '{' | '}' | '×' | '¼'..='¾' => !named.contains(glyph),
                _ => is_asian(glyph) && !named.contains(is_asian),
            })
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
    let mut whole = Lattice { steps: Vec::new(), ..lines.first()?.opinions.engine[0].lattice };
    let mut ends = Vec::new();
    for line in lines {
        whole.append(&line.opinions.engine[0].lattice);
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
