//! Matches texts against Excel's wildcards: `*` is any text, `?` is any character, and `~` escapes either.

use super::convert::lower_case;

/// The parts between the `*`s. In a part, `None` is any character. Case does not count.
pub struct Wildcards(Vec<Vec<Option<char>>>);

impl Wildcards {
    pub fn new(pattern: &str) -> Wildcards {
        let (mut parts, mut part) = (Vec::new(), Vec::new());
        let mut characters = lower_case(pattern).peekable();
        while let Some(c) = characters.next() {
            match c {
                '*' => parts.push(std::mem::take(&mut part)),
                '?' => part.push(None),
                '~' => part.push(characters.next_if(|next| "*?~".contains(*next)).or(Some('~'))),
                c => part.push(Some(c)),
            }
        }
        parts.push(part);
        Wildcards(parts)
    }

    /// Whether it matches the whole text.
    pub fn covers(&self, text: &str) -> bool {
        let text: Vec<char> = lower_case(text).collect();
        match &self.0[..] {
            [first, middle @ .., last] => {
                text.len() >= first.len() + last.len() && {
                    let (start, end) = text.split_at(text.len() - last.len());
                    fits(first, start) && fits(last, end) && occur_in_order(middle, &start[first.len()..])
                }
            }
            parts => parts.iter().all(|only| only.len() == text.len() && fits(only, &text)),
        }
    }

    /// The index of the first character at which it matches, from the index `from` on.
    pub fn find(&self, text: &str, from: usize) -> Option<usize> {
        let text: Vec<char> = lower_case(text).skip(from).collect();
        let at = position(&self.0[0], &text)?;
        occur_in_order(&self.0, &text[at..]).then_some(from + at)
    }
}

/// Whether the text begins with the part.
fn fits(part: &[Option<char>], text: &[char]) -> bool {
    part.len() <= text.len() && part.iter().zip(text).all(|(wanted, c)| wanted.is_none_or(|wanted| wanted == *c))
}

fn position(part: &[Option<char>], text: &[char]) -> Option<usize> {
    (0..=text.len()).find(|&at| fits(part, &text[at..]))
}

fn occur_in_order(parts: &[Vec<Option<char>>], text: &[char]) -> bool {
    parts.iter().try_fold(text, |rest, part| Some(&rest[position(part, rest)? + part.len()..])).is_some()
}
