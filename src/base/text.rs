//! Compares a text from a cell with a text from a screen.

use unicode_normalization::UnicodeNormalization;

/// Whether a screen that shows `seen` shows the expected text.
pub fn is_same_text(expected: &str, seen: &str) -> bool {
    glyphs(expected) == glyphs(seen)
}

pub fn contains_text(seen: &str, part: &str) -> bool {
    glyphs(seen).contains(&glyphs(part))
}

/// A text as a screen shows it: without blanks, and with one spelling for characters that are drawn alike.
pub fn glyphs(text: &str) -> String {
    let mut glyphs = String::with_capacity(text.len());
    for c in text.nfc() {
        match c {
            _ if c.is_whitespace() => {}
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {}
            '−' | '‐' | '‑' | '‒' | '–' => glyphs.push('-'),
            '’' | '‘' => glyphs.push('\''),
            '…' | '℃' | '℉' | 'µ' | '\u{fb00}'..='\u{fb04}' | '\u{ff01}'..='\u{ff5e}' => glyphs.extend(c.nfkc()),
            _ => glyphs.push(c),
        }
    }
    glyphs
}
