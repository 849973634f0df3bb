//! Finds the number in a text that a screen shows.
//!
//! A text is read as `label sign currency digits unit words`, where all but the digits are optional. Everything around
//! the digits must be understood, because it may change their meaning: `(5.00)` is negative, `1.2K` is 1200, and
//! `Error 404` is no quantity at all. A text with a part that is not understood gives no number.

use std::sync::LazyLock;

use regex::Regex;

use super::text::glyphs;

/// Besides the currency signs of Unicode.
const CURRENCIES: &str = "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES \
    KRW MXN MYR NGN NOK NZD PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR Fr Ft Kč RM Rp Rs TL kr zł 元 円";
/// These may follow a prefix such as k or m. A lone K, M, B or T is left out, since it may mean thousands or more.
const METRIC_UNITS: &str = "A Ah Hz J N Nm Pa V VA W Wh bar bit bps cal g l L lm lx m mol s Sv Ω";
const OTHER_UNITS: &str = "% ‰ ° °C °F º ºC ºF C F \" ' ″ ′ x × AC DC VAC VDC RH RPM BPM FPS PSI MPH KPH PPM PCS HP hp dB \
    dBA dBm pH px pt d h hr mi ft in yd lb oz kt kn ha t cc kB KB MB GB TB Kb Mb Gb nF pF μF mH μH mT μS mS";
/// A number after one of these words is a quantity, even if it has no unit.
const QUANTITIES: &str = "amount balance battery brightness channel contrast count counter humidity items level max min \
    no page points power pressure price progress qty quantity score set setpoint signal size speed step steps sum \
    target temp temperature total value volume weight anzahl helligkeit lautstärke stufe summe temperatur wert";
/// These words give the number another size or sign, or say that it is only a limit.
const MODIFIERS: &str = "above below over under less more than minus neg negative cr dr credit debit overdrawn owed \
    hundred thousand thousands million millions billion billions trillion mil mill mio mln mld mrd bln tsd tausend \
    millionen milliarde milliarden mille milliard lakh crore тыс млн млрд soll haben unter über";
/// These words say that the number is the code of a fault.
const FAULTS: &str = "alarm alert code err errno error exception failure fault forbidden invalid not status unavailable \
    warning erreur erro errore fehler fehlercode fout störung ошибка";
/// Chinese, Japanese and Korean signs for a hundred and more.
const LARGE_NUMERALS: &str = "百千万萬亿億兆천만억";

/// Why a text gives no number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoNumber {
    #[error("it shows no number")]
    NoDigits,
    #[error("it does not show one single number")]
    Several,
    #[error("it does not show one single time")]
    NoTime,
    #[error("\"{0}\" may change what the number means")]
    NotUnderstood(String),
}

/// The meanings of the one number in a text: two where its separator could be decimal or grouping, as in `1,234`.
pub fn read_number(text: &str) -> Result<Vec<f64>, NoNumber> {
    let Parts { before, magnitudes, after } = split(text)?;
    let unknown = |part: &str| NoNumber::NotUnderstood(part.trim().into());
    // A long dash separates, but `split` has turned it into a minus.
    if text.contains('—') {
        return Err(unknown("—"));
    }
    let prefix = Prefix::read(&before).ok_or_else(|| unknown(&before))?;
    let has_unit = read_suffix(&after, prefix.has_currency).ok_or_else(|| unknown(&after))?;
    if !is_label(prefix.label, has_unit || prefix.has_currency) {
        return Err(unknown(prefix.label));
    }
    Ok(magnitudes.into_iter().map(|magnitude| if prefix.is_negative { -magnitude } else { magnitude }).collect())
}

/// As [`read_number`], without the reason.
pub fn number_in(text: &str) -> Option<Vec<f64>> {
    read_number(text).ok()
}

/// Gives nothing if the number could be read in two ways, as `1,234` can.
pub fn one_number(text: &str) -> Option<f64> {
    number_in(text).filter(|meanings| meanings.len() == 1)?.pop()
}

/// What the digits alone may mean, whatever stands around them. This must not be used for a verdict.
pub fn magnitudes_in(text: &str) -> Vec<f64> {
    split(text).map(|parts| parts.magnitudes).unwrap_or_default()
}

/// The currency before a text's number and all that follows it, without blanks.
pub(super) fn unit_in(text: &str) -> String {
    let Ok(Parts { before, after, .. }) = split(text) else { return String::new() };
    let currency = currency_at_end(before.trim_end_matches([' ', '-', '+']));
    glyphs(&format!("{currency}{}", after.trim_end_matches(['.', '!']))).replace('º', "°")
}

struct Parts {
    before: String,
    magnitudes: Vec<f64>,
    after: String,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

fn split(text: &str) -> Result<Parts, NoNumber> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^0-9]*?)((?:[0-9]+|[.,][0-9]+)(?:[.,'][0-9]+)*)([^0-9]*)$"));
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[0-9]*|[1-9][0-9]{0,2}(?:'[0-9]{3})+)(?:\.[0-9]+)?$"));
    static SPACED: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9])\s([0-9]{3})\b"));
    // The full stop of "No.5" or "max.5" is no decimal point.
    static STOP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\pL)[.,]"));
    // Twice, because the matches of "12 345 678" overlap.
    let text = SPACED.replace_all(text, "$1'$2");
    let words: Vec<String> = SPACED.replace_all(&text, "$1'$2").split_whitespace().map(glyphs).collect();
    let text = STOP.replace_all(&words.join(" "), "$1 ").into_owned();
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return Err(NoNumber::NoDigits);
    }
    let parts = NUMBER.captures(&text).ok_or(NoNumber::Several)?;
    let meaning = |(group, point): (char, char)| {
        let plain = parts[2].replace(group, "'").replace(point, ".");
        GROUPED.is_match(&plain).then(|| plain.replace('\'', "").parse::<f64>().ok()).flatten()
    };
    let mut magnitudes: Vec<f64> = [(',', '.'), ('.', ',')].into_iter().filter_map(meaning).collect();
    magnitudes.dedup();
    if magnitudes.is_empty() {
        return Err(NoNumber::Several);
    }
    Ok(Parts { before: parts[1].into(), magnitudes, after: parts[3].into() })
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// What stands before the digits.
struct Prefix<'a> {
    label: &'a str,
    is_negative: bool,
    has_currency: bool,
}

impl<'a> Prefix<'a> {
    /// The sign may stand on either side of the currency.
    fn read(before: &'a str) -> Option<Prefix<'a>> {
        let without_sign = |text: &'a str| text.trim_end().strip_suffix(['-', '+']).unwrap_or(text).trim_end();
        let rest = without_sign(before);
        let currency = currency_at_end(rest);
        let label = without_sign(&rest[..rest.len() - currency.len()]);
        let signs = &before[label.len()..];
        // The dash of "Battery - 80 %" or "Battery-80 %" may be a minus or not.
        let follows_word = label.ends_with(char::is_alphabetic);
        let is_dash = follows_word && (signs.starts_with('-') || signs.trim_start().starts_with("- "));
        let is_clear = !is_dash && signs.matches(['-', '+']).count() <= 1;
        is_clear.then(|| Prefix { label, is_negative: signs.contains('-'), has_currency: !currency.is_empty() })
    }
}

/// As `$`, `R$` or `CHF`; or the empty text.
fn currency_at_end(text: &str) -> &str {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\b[A-Z]{1,3})?\p{Sc}$"));
    let word = &text[text.trim_end_matches(char::is_alphabetic).len()..];
    SIGN.find(text).map_or(if is_in(CURRENCIES, word) { word } else { "" }, |sign| sign.as_str())
}

fn changes_meaning(word: &str) -> bool {
    let word = word.to_lowercase();
    is_in(MODIFIERS, &word) || is_in(FAULTS, &word) || word.contains(|c| LARGE_NUMERALS.contains(c))
}

/// Words before a number are its label only if something shows that the number is a quantity: its unit, a colon, or
/// a word such as "Level". Otherwise they may name a code, as in `E04`.
pub(super) fn is_label(label: &str, has_unit: bool) -> bool {
    let name = label.trim_end_matches([':', '=', ' ']);
    let words: Vec<&str> = name.split([' ', ':', '/', '\'']).filter(|word| !word.is_empty()).collect();
    let Some(last) = words.last() else { return label.is_empty() };
    let is_plain = |word: &&str| word.chars().all(char::is_alphabetic) && !changes_meaning(word);
    let signs_of_quantity = [name.chars().count() > 1, has_unit, name.len() < label.len()];
    words.iter().all(is_plain)
        && (is_in(QUANTITIES, &last.to_lowercase()) || signs_of_quantity.iter().filter(|sign| **sign).count() >= 2)
}

fn is_unit(word: &str) -> bool {
    let word = word.trim_end_matches(['²', '³']);
    let unprefixed = word.strip_prefix(['n', 'μ', 'u', 'm', 'c', 'd', 'h', 'k', 'K', 'M', 'G']).unwrap_or(word);
    is_in(OTHER_UNITS, word) || is_in(METRIC_UNITS, word) || is_in(METRIC_UNITS, unprefixed)
}

/// Whether what follows the digits begins with a unit or a currency. Gives nothing if it is not understood.
fn read_suffix(after: &str, has_currency: bool) -> Option<bool> {
    let mut words = after.trim_end_matches(['.', '!']).split_whitespace();
    let Some(first) = words.next() else { return Some(false) };
    // Of "km/h" or "€/kg", only the first part can change the number.
    let (first, per) = first.split_once('/').unwrap_or((first, ""));
    let is_currency = |word: &str| !word.is_empty() && currency_at_end(word) == word;
    // The m of "$5m" is no metre.
    let is_measure = is_currency(first) || !has_currency && (is_unit(first) || first == "%RH");
    let is_word = |word: &str| word.chars().all(char::is_alphabetic) && !changes_meaning(word);
    // A short Latin word is an abbreviation, such as the K of "1.2K" or the CR of "5.00 CR".
    let is_noun = |word: &str| is_word(word) && (word.chars().count() > 2 || word.contains(|c| c >= '\u{3000}'));
    let is_remark = |word: &str| {
        let word = word.trim_matches(['(', ')', ',']);
        let is_spelt_out = is_word(word) && word.chars().all(char::is_lowercase) && word.len() > 1;
        is_noun(word) || is_spelt_out || is_currency(word) || word.len() > 1 && is_unit(word) || is_in("C F", word)
    };
    let is_understood = (is_measure || is_noun(first) || first.is_empty() && !per.is_empty())
        && per.chars().all(char::is_alphanumeric)
        && words.all(is_remark);
    is_understood.then_some(is_measure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_found_in_any_common_spelling() {
        let spellings = "−7.5 °C|-7.5; 21,5|21.5; 1.234,50 €|1234.5; -$3|-3; $-3|-3; 12 345 678|12345678; No.5|5; \
            .5 V|0.5; 0.125|0.125; - 4|-4; -R$ 45,90|-45.9; -CHF 12.50|-12.5; CHF-12.50|-12.5; 3 items|3; +2 dB|2; \
            Battery 80%|80; Cups: 3|3; Volume 40|40; T: -5 ° C|-5; 50 km/h|50; 12 V DC|12; 5 min left|5; 1.5 µA|1.5; \
            $3.10/month|3.1; Total -$3.10|-3.1; 25 m²|25; 0 errors|0; 4.7 kΩ|4.7; 21.5℃|21.5; 3 件|3; 64 GB free|64";
        for (text, number) in spellings.split("; ").filter_map(|case| case.split_once('|')) {
            assert_eq!(read_number(text), Ok(vec![number.parse().unwrap()]), "{text}");
        }
        assert_eq!(number_in("1,234"), Some(vec![1234.0, 1.234]));
        assert_eq!(read_number("off"), Err(NoNumber::NoDigits));
        for text in ["12:30", "2 of 5", "1.2.3", "2 5", "1e5"] {
            assert_eq!(read_number(text), Err(NoNumber::Several), "{text}");
        }
    }

    #[test]
    fn a_number_beside_something_that_is_not_understood_is_not_read() {
        let texts = "5,00-|(5.00)|($12.50)|5.00 CR|$5.00 DR|5,00 € S|Error 404|Error: 404|404 Not Found|E04|E-04|E:04|\
            Virhe 12|1.2K|1.2 M|$5m|3 million|5万|<5|99+|~5|▼ 5 %|10³|1½|--5|Battery - 80 %|minus 5 °C|5 ° below zero";
        for text in texts.split('|') {
            assert!(matches!(read_number(text), Err(NoNumber::NotUnderstood(_))), "{text}: {:?}", read_number(text));
        }
    }

    #[test]
    fn any_reading_gives_its_own_value_or_none() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let label = pick(&["", "Total: ", "Balance ", "Saldo = "]);
            let (currency, unit) = match pick(&["$", "R$ ", "CHF ", "", "", ""]) {
                "" => ("", pick(&["", " €", " kg", "%", " °C", " points"])),
                currency => (currency, ""),
            };
            let digits = pick(&["1234.5", "1,234.50", "1.234,50", "1 234,5", "1'234.50"]);
            let minus = pick(&["-", "−", "–"]);
            let read = |before: &str, inside: &str, behind: &str, after: &str| {
                one_number(&format!("{label}{before}{currency}{inside}{digits}{behind}{unit}{after}"))
            };
            assert_eq!(read("", "", "", ""), Some(1234.5), "{label}{currency}{digits}{unit}");
            assert_eq!([read(minus, "", "", ""), read("", minus, "", "")], [Some(-1234.5); 2], "{label}{currency}");
            let mark = pick(&["-", " -", "—", "K", " k", "M", " bn", " Mio.", " CR", " Dr", "+", "*", "▼"]);
            let sign = pick(&["—", "<", "≥", "±", "▼", "minus ", "Fault "]);
            let doubtful =
                [read("", "", mark, ""), read("(", "", "", ")"), read(sign, "", "", ""), read("", "", "", "-")];
            assert_eq!(doubtful, [None; 4], "{label}|{sign}|{currency}{digits}|{mark}|{unit}");
        }
    }
}
