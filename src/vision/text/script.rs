//! Knows the writing systems: which model a text needs, and in what order its glyphs stand on the screen.

use unicode_normalization::UnicodeNormalization;

use crate::base::glyphs;

/// One of Tesseract's models.
#[derive(Clone, Copy, PartialEq)]
pub struct ScriptModel {
    pub name: &'static str,
    /// The end of its Debian package's name.
    pub package: &'static str,
}

fn script_model(glyph: char) -> Option<ScriptModel> {
    let (name, package) = match glyph {
        '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}' => ("Greek", "grek"),
        '\u{400}'..='\u{52f}' => ("Cyrillic", "cyrl"),
        '\u{590}'..='\u{5ff}' => ("Hebrew", "hebr"),
        '\u{600}'..='\u{6ff}' | '\u{750}'..='\u{77f}' => ("Arabic", "arab"),
        '\u{900}'..='\u{97f}' => ("Devanagari", "deva"),
        '\u{e00}'..='\u{e7f}' => ("Thai", "thai"),
        '\u{1100}'..='\u{11ff}' | '가'..='힣' => ("Hangul", "hang"),
        'Ạ'..='ỹ' | 'Ơ' | 'ơ' | 'Ư' | 'ư' => ("Vietnamese", "viet"),
        _ => return None,
    };
    Some(ScriptModel { name, package })
}

/// The models that may have all the characters of a text, the likeliest first.
pub fn script_models(text: &str) -> Vec<ScriptModel> {
    let mut models: Vec<ScriptModel> = text.nfc().filter_map(script_model).collect();
    models.dedup();
    models.push(ScriptModel { name: "Latin", package: "latn" });
    models
}

/// The glyphs of a text from left to right, as an engine spells them.
pub fn spelling(text: &str) -> Vec<char> {
    let mut spelt = Vec::new();
    for glyph in glyphs(&reordered(text)).chars() {
        match glyph {
            '가'..='힣' => spelt.extend(glyph.nfd()),
            _ => spelt.push(drawn_as(glyph)),
        }
    }
    spelt
}

/// The usual spelling of a glyph that engines have several labels for.
pub fn drawn_as(glyph: char) -> char {
    match glyph {
        'º' | '˚' => '°',
        '‚' => ',',
        '⁄' => '/',
        '•' | '∙' => '·',
        _ => glyph,
    }
}

/// Many fonts draw `l`, `I` and `|` alike, so they count as the same.
pub fn with_bars_alike(text: &str) -> String {
    text.replace(['I', '|'], "l")
}

/// Whether two texts differ at most in blanks, and in glyphs that many fonts draw alike, such as `I` and `l`.
pub fn are_alike(a: &str, b: &str) -> bool {
    with_bars_alike(&crate::base::glyphs(a)) == with_bars_alike(&crate::base::glyphs(b))
}

/// Whether a glyph belongs to a script other than Latin. The Greek letters of units do not.
pub fn is_foreign(glyph: char) -> bool {
    matches!(glyph, 'Ͱ'..'Ḁ' | '\u{3000}'..'\u{fffd}') && !"Ωμπ".contains(glyph)
}

/// Chinese, Japanese and Thai put no blanks between words.
pub fn has_no_blanks(glyph: char) -> bool {
    matches!(glyph, '\u{e00}'..='\u{e7f}' | '\u{3000}'..='\u{9fff}')
}

/// Turns a Hebrew or Arabic line from the order of typing into the order on the screen, or back. Numbers and Latin
/// words keep their own direction.
pub fn reordered(text: &str) -> String {
    let runs_leftward = |glyph: char| matches!(glyph, '\u{590}'..='\u{8ff}') && !glyph.is_numeric();
    if !text.chars().any(runs_leftward) {
        return text.to_owned();
    }
    let mut line: Vec<char> = text.chars().rev().collect();
    let runs_rightward = |glyph: &char| glyph.is_alphanumeric() && !runs_leftward(*glyph);
    let mut start = 0;
    while start < line.len() {
        let mut end = start + 1;
        if runs_rightward(&line[start]) {
            let joins = |at: usize| {
                let is_link = ".,:/-".contains(line[at]) || line[at] == ' ' && line[at - 1].is_alphabetic();
                runs_rightward(&line[at]) || is_link && line.get(at + 1).is_some_and(runs_rightward)
            };
            end = (end..line.len()).find(|&at| !joins(at)).unwrap_or(line.len());
            line[start..end].reverse();
        } else if let Some(at) = "()[]<>".find(line[start]) {
            line[start] = char::from(b")(][><"[at]);
        }
        start = end;
    }
    line.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_runs_leftward_keeps_its_numbers_and_comes_back_unchanged() {
        let typed = "אב (12.5) גד Wi-Fi";
        assert_eq!(reordered(typed).chars().collect::<Vec<_>>()[..8], ['W', 'i', '-', 'F', 'i', ' ', 'ד', 'ג']);
        assert!(reordered(typed).contains("(12.5)"));
        assert_eq!(reordered(&reordered(typed)), typed);
    }
}
