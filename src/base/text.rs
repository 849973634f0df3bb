//! Compares a text from a cell with a text from a screen.

use unicode_normalization::UnicodeNormalization;

/// Whether a screen that shows `seen` shows the expected text. A blank that is expected between two letters or digits
/// must be on the screen. Other blanks do not count.
pub fn is_same_text(expected: &str, seen: &str) -> bool {
    let (expected, seen) = (spaced(expected), spaced(seen));
    expected.len() == seen.len() && shows(&seen, &expected)
}

/// Whether a text on a screen holds a part. Blanks count as in [`is_same_text`].
pub fn contains_text(seen: &str, part: &str) -> bool {
    let (seen, part) = (spaced(seen), spaced(part));
    part.is_empty() || seen.windows(part.len()).any(|window| shows(window, &part))
}

/// A text as a screen shows it: without blanks, and with one spelling for characters that are drawn alike.
pub fn glyphs(text: &str) -> String {
    spaced(text).into_iter().map(|spaced| spaced.glyph).collect()
}

struct Spaced {
    glyph: char,
    follows_blank: bool,
}

fn shows(seen: &[Spaced], expected: &[Spaced]) -> bool {
    let needs_blank = |at: usize| {
        expected[at].follows_blank && expected[at - 1..=at].iter().all(|spaced| spaced.glyph.is_alphanumeric())
    };
    seen.iter().zip(expected).all(|(seen, expected)| seen.glyph == expected.glyph)
        && (1..expected.len()).all(|at| seen[at].follows_blank || !needs_blank(at))
}

fn spaced(text: &str) -> Vec<Spaced> {
    let (mut glyphs, mut follows_blank) = (Vec::with_capacity(text.len()), false);
    for c in text.chars().filter(|c| !is_invisible(*c)).nfc() {
        if c.is_whitespace() {
            follows_blank = true;
            continue;
        }
        let mut push = |glyph: char| glyphs.push(Spaced { glyph, follows_blank: std::mem::take(&mut follows_blank) });
        match c {
            '−' | '‐' | '‑' | '‒' | '–' | '—' => push('-'),
            '’' | '‘' | 'ʼ' => push('\''),
            '“' | '”' => push('"'),
            '…' | '℃' | '℉' | 'µ' | '\u{fb00}'..='\u{fb04}' | '\u{ff01}'..='\u{ff5e}' => c.nfkc().for_each(push),
            _ => push(c),
        }
    }
    glyphs
}

/// Soft hyphens, joiners, direction marks, isolates and variation selectors come along when a text is pasted.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn direction_marks_and_curly_quotes_do_not_count() {
        assert!(is_same_text("Call \u{2068}Anna\u{2069}\u{200e}", "Call Anna"));
        assert!(contains_text("Delete \"Notes\"?", "“Notes”") && contains_text("Don’t save", "Don't"));
    }

    #[test]
    fn only_an_expected_blank_between_letters_or_digits_must_be_seen() {
        assert!(!is_same_text("1 1/2", "11/2") && !is_same_text("11 5", "1 15") && !contains_text("Signin", "n i"));
        assert!(is_same_text("Sign in", "Sign\nin") && is_same_text("12kg", "12 kg") && is_same_text("5 %", "5%"));
    }
}
