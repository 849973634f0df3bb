//! Finds the number in a text that a screen shows.

use std::sync::LazyLock;

use regex::Regex;

use super::text::glyphs;

/// The meanings of the one number in a text: two where its separator could be decimal or grouping, as in `1,234`.
/// Nothing if the text holds no number, or several.
pub fn number_in(text: &str) -> Option<Vec<f64>> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[^0-9]*?(?:(-)[$€£¥]?)?((?:[0-9]+|[.,][0-9]+)(?:[.,'][0-9]+)*)[^0-9]*$").expect("a valid pattern")
    });
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:[0-9]*|[1-9][0-9]{0,2}(?:'[0-9]{3})+)(?:\.[0-9]+)?$").expect("a valid pattern")
    });
    static SPACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([0-9])\s([0-9]{3})\b").expect("a valid pattern"));
    let text = SPACED.replace_all(text, "$1'$2");
    let words: Vec<String> = SPACED.replace_all(&text, "$1'$2").split_whitespace().map(glyphs).collect();
    // The full stop of "No.5" or "max.5" is no decimal point.
    static STOP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\pL)[.,]").expect("a valid pattern"));
    let text = STOP.replace_all(&words.join(" "), "$1 ").replace("- ", "-");
    let parts = NUMBER.captures(&text)?;
    let sign = if parts.get(1).is_some() { -1.0 } else { 1.0 };
    let meaning = |(group, point): (char, char)| {
        let plain = parts[2].replace(group, "'").replace(point, ".");
        GROUPED.is_match(&plain).then(|| plain.replace('\'', "").parse::<f64>().ok()).flatten().map(|n| sign * n)
    };
    let mut meanings: Vec<f64> = [(',', '.'), ('.', ',')].into_iter().filter_map(meaning).collect();
    meanings.dedup();
    (!meanings.is_empty()).then_some(meanings)
}

/// Nothing if it could be read in two ways, as `1,234` can.
pub fn one_number(text: &str) -> Option<f64> {
    number_in(text).filter(|meanings| meanings.len() == 1)?.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_found_in_any_common_spelling() {
        let one =
            [("−7.5 °C", -7.5), ("21,5", 21.5), ("1.234,50 €", 1234.5), ("-$3", -3.0), ("12 345 678", 12345678.0)];
        for (text, number) in one.into_iter().chain([("No.5", 5.0), (".5 V", 0.5), ("0.125", 0.125), ("- 4", -4.0)]) {
            assert_eq!(number_in(text), Some(vec![number]), "{text}");
        }
        assert_eq!(number_in("1,234"), Some(vec![1234.0, 1.234]));
        for text in ["", "off", "12:30", "2 of 5", "1.2.3", "2 5"] {
            assert_eq!(number_in(text), None, "{text}");
        }
    }
}
