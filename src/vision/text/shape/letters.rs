//! Lists what is true of a glyph's outline in nearly every font.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// As high as `x`.
    Short,
    /// As high as a capital or a digit.
    Tall,
    /// A short letter under an accent.
    Accented,
    /// A capital under an accent.
    AccentedCapital,
    /// Low on the line, like a point or a comma.
    Point,
    Dash,
    /// Fonts differ, or the script is not Latin.
    Other,
}

pub fn kind_of(glyph: char) -> Kind {
    const ABOVE: u8 = 230;
    let accented = glyph.nfd().any(|part| canonical_combining_class(part) == ABOVE);
    match plain(glyph) {
        'a' | 'c' | 'e' | 'g' | 'm'..='s' | 'u'..='z' if accented => Kind::Accented,
        'a' | 'c' | 'e' | 'g' | 'm'..='s' | 'u'..='z' => Kind::Short,
        'A'..='Z' if accented => Kind::AccentedCapital,
        'A'..='Z' | '0'..='9' | 'b' | 'd' | 'f' | 'h' | 'k' | 'l' | '%' | '?' | '£' | '€' => Kind::Tall,
        '.' | ',' | '_' => Kind::Point,
        '-' => Kind::Dash,
        _ => Kind::Other,
    }
}

/// Without its accent.
pub fn plain(glyph: char) -> char {
    glyph.nfd().next().unwrap_or(glyph)
}

/// Whether its foot is on the baseline.
pub fn sits(glyph: char) -> bool {
    glyph.is_ascii_alphanumeric() && !"fgjpqyJQ".contains(glyph) || "äöüéèàáâêô.:%?!€£".contains(glyph)
}

/// How far its ink usually reaches down and up from the baseline, in heights of a capital.
pub fn usual_reach(glyph: char) -> (f32, f32) {
    match kind_of(glyph) {
        Kind::Short => (if "gpqy".contains(glyph) { -0.27 } else { 0.0 }, 0.75),
        Kind::Point => (0.0, 0.15),
        Kind::Dash => (0.3, 0.42),
        _ => (0.0, 1.0),
    }
}

/// Whether the letter's capital is the same shape, only larger.
pub fn differs_only_in_size(glyph: char) -> bool {
    "cosuvwxz".contains(glyph.to_ascii_lowercase())
}

/// The usual width of its ink, as a share of a capital's height.
pub fn width_of(glyph: char) -> f32 {
    match plain(glyph) {
        'i' | 'l' | 'I' | '.' | ',' | ':' | ';' | '!' | '|' | '\'' => 0.25,
        'j' | '(' | ')' | '[' | ']' => 0.33,
        'f' | 'r' | 't' | '1' | '-' | '/' | '°' | 'J' | '"' => 0.45,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{3000}'.. => 1.1,
        'A'..='Z' => 0.8,
        _ => 0.65,
    }
}

/// The width of a text in an ordinary font, in heights of a capital.
pub fn usual_length(text: &[char]) -> f32 {
    let advance = |&glyph: &char| match glyph {
        _ if is_combining_mark(glyph) => 0.0,
        // The three letters of a Korean syllable share one square. Arabic, Indian and Thai lines are high for their letters.
        '\u{600}'..='\u{11ff}' => 0.42,
        _ => width_of(glyph) + 0.13,
    };
    text.iter().map(advance).sum()
}

/// The width of a glyph in a font that gives all glyphs the same room, and fills it with serifs.
pub fn fixed_width_of(glyph: char) -> f32 {
    if glyph.is_alphanumeric() { width_of('n') } else { width_of(glyph).min(width_of('n')) }
}
