//! Compares names and keywords as testers type them, and words them for messages.

use unicode_normalization::UnicodeNormalization;

use super::problem::Problem;

/// The form in which names are compared: case, outer blanks and the kind of blank do not count.
pub fn name_key(name: &str) -> String {
    let mut key = String::with_capacity(name.len());
    for word in name.split(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')) {
        if !word.is_empty() && !key.is_empty() {
            key.push(' ');
        }
        key.push_str(word);
    }
    if key.is_ascii() {
        key.make_ascii_lowercase();
        return key;
    }
    // Through upper case, so that "GRÖSSE" and "Größe" meet.
    key.to_uppercase().to_lowercase().nfc().collect()
}

/// `did you mean "…"?`, if one of the known names is close to the typed one.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed = name_key(typed.get(..typed.floor_char_boundary(100))?);
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name_key(name));
    let (score, name) = known.into_iter().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.55).then(|| format!("did you mean \"{name}\"?"))
}

/// A name without its case, blanks and punctuation.
pub fn bare_name(name: &str) -> String {
    name_key(name).replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether two different names are very likely meant to be the same. This is strict enough to refuse a workbook:
/// they differ only in punctuation, or by one typing mistake. `phase1` and `phase2`, or `slow` and `low`, do not.
pub fn is_typo(one: &str, other: &str) -> bool {
    /// Among shorter words, one letter more or less often makes another word.
    const SHORTEST: usize = 4;
    /// The same, for one letter in place of another.
    const SHORTEST_WITH_WRONG_LETTER: usize = 5;
    let (a, b): (Vec<char>, Vec<char>) = (bare_name(one).chars().collect(), bare_name(other).chars().collect());
    let digits = |name: &str| name.replace(|c: char| !c.is_numeric() && c != '.', "");
    if name_key(one) == name_key(other) || digits(one).trim_matches('.') != digits(other).trim_matches('.') {
        return false;
    }
    let wrong: Vec<usize> = (0..a.len().min(b.len())).filter(|&at| a[at] != b[at]).collect();
    // Variants are often told apart by their last letter, as in "deviceA" and "deviceB".
    let is_variant =
        matches!(wrong[..], [at] if a.len() == b.len() && (at + 1 == a.len() || a.len() < SHORTEST_WITH_WRONG_LETTER));
    let is_slip = a.len().max(b.len()) >= SHORTEST && a.first() == b.first() && !is_variant;
    a == b || is_slip && a.len().abs_diff(b.len()) <= 1 && strsim::generic_damerau_levenshtein(&a, &b) == 1
}

/// Suggests the closest of the known names, or else lists the first of them.
pub fn choices<'a>(typed: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    const LISTED: usize = 24;
    did_you_mean(typed, known.clone()).unwrap_or_else(|| {
        let mut known = known.into_iter();
        match (known.by_ref().take(LISTED).collect::<Vec<_>>().join(", "), known.count()) {
            (first, _) if first.is_empty() => "it has none at all".into(),
            (all, 0) => format!("it has {all}"),
            (first, more) => format!("it has {first} and {more} more"),
        }
    })
}

/// Reads a yes-word or a no-word. Any other word is a mistake, since taking it for "no" would skip a step unseen.
pub fn yes_or_no(word: &str) -> Result<bool, Problem> {
    match name_key(word).as_str() {
        "y" | "yes" | "j" | "ja" | "on" | "x" | "true" | "wahr" | "1" => Ok(true),
        "n" | "no" | "nein" | "off" | "false" | "falsch" | "0" => Ok(false),
        _ => Err(Problem::new(format!("\"{word}\" is neither yes nor no"))
            .help("write Y, YES, J, JA, ON, X, TRUE or 1; or N, NO, NEIN, OFF, FALSE or 0")),
    }
}

/// As in `1 test` and `2 tests`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Texts from cells and screens must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "")
}

pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', " ⏎ ")
}

/// The names in their order, without those that repeat an earlier one.
pub fn each_name_once(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().filter(|name| seen.insert(name_key(name.as_ref()))).map(|name| name.as_ref().into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whatever_their_case_and_blanks() {
        assert_eq!(name_key(" Room\u{a0} NAME\u{200b}"), "room name");
        assert_eq!(name_key("GRÖSSE"), name_key("Gro\u{308}ße"));
    }

    #[test]
    fn a_typo_is_told_from_another_name() {
        for (typed, name) in
            [("Tear-down", "teardown"), ("slwo", "slow"), ("Tag", "tags"), ("destruktive", "destructive")]
        {
            assert!(is_typo(typed, name), "{typed}");
        }
        for (one, other) in [("Slow", "slow"), ("low", "slow"), ("show", "slow"), ("v1.1", "v11"), ("rig-a", "rig-b")] {
            assert!(!is_typo(one, other), "{one}");
        }
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(did_you_mean("Setpiont", ["Mode", "Setpoint"]).unwrap(), "did you mean \"Setpoint\"?");
        assert_eq!(did_you_mean("Fan", ["Mode", "Setpoint"]), None);
        assert_eq!(choices("Fan", ["Mode", "Setpoint"]), "it has Mode, Setpoint");
        assert!(choices("Fan", ["Mode"; 30]).ends_with("Mode and 6 more"));
    }
}
