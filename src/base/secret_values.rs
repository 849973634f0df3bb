//! Finds known secret values in texts, so that one which a device or a program repeats can be hidden.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// Stands in for a secret value.
pub const SECRET: &str = "(secret)";

/// A shorter value, such as the `Y` of a checkbox, occurs in most texts by chance.
const SHORTEST: usize = 3;
/// One misread character is allowed for each so many, since a nearly right password is as good as the right one.
const CHARACTERS_PER_ERROR: usize = 6;

/// Blanks and case do not count. Cheap to clone.
#[derive(Clone, Default)]
pub struct SecretValues(Arc<BTreeSet<Vec<char>>>);

impl SecretValues {
    pub fn add(&mut self, value: &str) {
        let letters: Vec<char> = letters(value).map(|(_, letter)| letter).collect();
        if letters.len() >= SHORTEST && !self.0.contains(&letters) {
            Arc::make_mut(&mut self.0).insert(letters);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn occur_in(&self, text: &str) -> bool {
        !self.places_in(text, true).is_empty()
    }

    /// Whether the whole text is a part of a value, as it is when something covers the rest.
    pub fn have_part(&self, text: &str) -> bool {
        let part: Vec<char> = letters(text).map(|(_, letter)| letter).collect();
        part.len() >= SHORTEST && self.0.iter().any(|value| value.windows(part.len()).any(|window| window == part))
    }

    /// Replaces each value in a text that was read from a screen or a program. Returns whether there was one.
    pub fn mask_read(&self, text: &mut String) -> bool {
        replace(text, self.places_in(text, true))
    }

    /// As [`SecretValues::mask_read`], for a typed text, which has no misread characters. This is much quicker.
    pub fn mask_typed(&self, text: &mut String) -> bool {
        replace(text, self.places_in(text, false))
    }

    /// Byte ranges, which may overlap.
    fn places_in(&self, text: &str, may_be_misread: bool) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        let (bytes, letters): (Vec<Range<usize>>, Vec<char>) = letters(text).unzip();
        let found: Vec<Range<usize>> = if may_be_misread {
            self.0.iter().flat_map(|value| near_matches(value, &letters)).collect()
        } else {
            (0..letters.len()).flat_map(|start| self.exact_matches_at(&letters, start)).collect()
        };
        found.into_iter().map(|found| bytes[found.start].start..bytes[found.end - 1].end).collect()
    }

    fn exact_matches_at(&self, letters: &[char], start: usize) -> impl Iterator<Item = Range<usize>> {
        let rest = &letters[start..];
        let first = rest.get(..SHORTEST).map(|head| (head, self.0.range(head.to_vec()..)));
        let alike = first.into_iter().flat_map(|(head, values)| values.take_while(move |it| it.starts_with(head)));
        alike.filter(move |value| rest.starts_with(value)).map(move |value| start..start + value.len())
    }
}

/// The characters that count, in lower case, each with its bytes in the text.
fn letters(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let counted = text.char_indices().filter(|(_, letter)| !letter.is_whitespace());
    counted.map(|(at, letter)| (at..at + letter.len_utf8(), letter.to_lowercase().next().unwrap_or(letter)))
}

/// The parts of a text that are within a few edits of a value, by Sellers' algorithm.
fn near_matches(value: &[char], text: &[char]) -> Vec<Range<usize>> {
    // For each prefix of the value: the fewest edits for a part of the text that ends here, and where that part starts.
    let mut column: Vec<(usize, usize)> = (0..=value.len()).map(|edits| (edits, 0)).collect();
    let mut ends = Vec::with_capacity(text.len());
    for (at, letter) in text.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut column[0], (0, at + 1));
        for (row, wanted) in (1..).zip(value) {
            let cost = |(edits, start): (usize, usize), more: usize| (edits + more, start);
            let best = cost(diagonal, usize::from(wanted != letter)).min(cost(column[row], 1));
            diagonal = column[row];
            column[row] = best.min(cost(column[row - 1], 1));
        }
        ends.push(column[value.len()]);
    }
    // The characters beside a match are no part of it, though they too end a part that is within the limit.
    let is_best = |at: usize| ends[at.saturating_sub(1)..ends.len().min(at + 2)].iter().all(|it| it.0 >= ends[at].0);
    let matches = (0..ends.len()).filter(|&at| ends[at].0 <= value.len() / CHARACTERS_PER_ERROR && is_best(at));
    matches.map(|at| ends[at].1..at + 1).collect()
}

fn replace(text: &mut String, mut places: Vec<Range<usize>>) -> bool {
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, joined| {
        let touches = next.start <= joined.end;
        if touches {
            joined.end = joined.end.max(next.end);
        }
        touches
    });
    places.iter().rev().for_each(|place| text.replace_range(place.clone(), SECRET));
    !places.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(values: &[&str], text: &str) -> String {
        let (mut secrets, mut text) = (SecretValues::default(), text.to_string());
        values.iter().for_each(|value| secrets.add(value));
        secrets.mask_read(&mut text);
        text
    }

    #[test]
    fn a_value_is_hidden_with_other_blanks_another_case_or_a_misread_character() {
        assert_eq!(masked(&["7377337"], "Bad PIN 737 7337, try again"), "Bad PIN (secret), try again");
        assert_eq!(masked(&["hunter22"], "Hello HUNTER22!"), "Hello (secret)!");
        assert_eq!(masked(&["hunter22"], "is hunler22 right?"), "is (secret) right?");
        assert_eq!(masked(&["1234", "3456"], "é123456é"), "é(secret)é");
    }

    #[test]
    fn other_texts_stay_as_they_are() {
        assert_eq!(masked(&["1234", "Y", "on"], "1235 Y on"), "1235 Y on");
        assert_eq!(masked(&["hunter22"], "hunting"), "hunting");
    }

    #[test]
    fn no_value_survives_in_any_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |lengths: Range<usize>| -> String {
            (0..rng.usize(lengths)).map(|_| rng.choice(['1', '2', 'ä', '7']).unwrap()).collect()
        };
        for _ in 0..2000 {
            let (mut secrets, value) = (SecretValues::default(), random(3..14));
            secrets.add(&value);
            secrets.add(&random(3..6));
            let text = format!("{}{value} {}{value}", random(0..9), random(0..9));
            for mask in [SecretValues::mask_read, SecretValues::mask_typed] {
                let mut text = text.clone();
                assert!(mask(&secrets, &mut text) && !text.contains(&value), "{value} in {text}");
            }
        }
    }
}
