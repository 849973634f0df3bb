//! Splits a number format's code, such as `#,##0.00;[Red]-0.00`, into sections and tokens.

use std::cmp::Ordering;

use super::locale::Locale;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Literal(char),
    /// `0`, `#` or `?`.
    Digit(char),
    Point,
    Comma,
    Percent,
    Slash,
    /// Its letter, and whether a plus is shown.
    Exponent(char, bool),
    /// One of `ymdhs` in lower case, and how often it stands.
    Date(char, usize),
    /// The same, in brackets.
    Elapsed(char, usize),
    /// What is shown before noon, and after.
    Noon([String; 2]),
    Text,
    General,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// How a value must compare with a limit for this section to apply.
    pub condition: Option<(&'static [Ordering], f64)>,
    /// Of months and weekdays, where it is not the viewer's.
    pub language: Option<Locale>,
    pub tokens: Vec<Token>,
}

impl Section {
    pub fn has(&self, test: impl Fn(&Token) -> bool) -> bool {
        self.tokens.iter().any(test)
    }
}

/// Nothing if the code holds something that is not understood, such as another calendar.
pub fn sections(code: &str, locale: Locale) -> Option<Vec<Section>> {
    let mut sections = vec![Section::default()];
    let mut system = None;
    // Excel takes no more than 255 characters.
    let mut rest = Some(code).filter(|code| code.len() <= 1024)?;
    while let Some(first) = rest.chars().next() {
        let section = sections.last_mut()?;
        let here = rest;
        let starts = |word: &str| here.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        rest = &rest[first.len_utf8()..];
        let token = match first.to_ascii_lowercase() {
            ';' => {
                sections.push(Section::default());
                continue;
            }
            '"' | '[' => {
                let inside;
                (inside, rest) = rest.split_once(if first == '"' { '"' } else { ']' })?;
                match first {
                    '"' => section.tokens.extend(inside.chars().map(Token::Literal)),
                    _ => bracket(inside, section, locale, &mut system)?,
                }
                continue;
            }
            '\\' | '_' | '*' => {
                let next = rest.chars().next()?;
                rest = &rest[next.len_utf8()..];
                // The other two only pad, so that columns line up.
                section.tokens.extend((first == '\\').then_some(Token::Literal(next)));
                continue;
            }
            '0' | '#' | '?' => Token::Digit(first),
            '.' => Token::Point,
            ',' => Token::Comma,
            '%' => Token::Percent,
            '/' => Token::Slash,
            '@' => Token::Text,
            'e' if rest.starts_with(['+', '-']) => {
                rest = &rest[1..];
                Token::Exponent(first, here[1..].starts_with('+'))
            }
            'g' if starts("General") => {
                rest = &here["General".len()..];
                Token::General
            }
            'a' if starts("AM/PM") => {
                rest = &here["AM/PM".len()..];
                Token::Noon(["AM".into(), "PM".into()])
            }
            'a' if starts("A/P") => {
                rest = &here["A/P".len()..];
                Token::Noon([here[..1].into(), here[2..3].into()])
            }
            letter @ ('y' | 'm' | 'd' | 'h' | 's') => {
                rest = here.trim_start_matches([letter, letter.to_ascii_uppercase()]);
                Token::Date(letter, here.len() - rest.len())
            }
            // These ask for eras and other calendars, or are date letters of another language.
            'a' | 'b' | 'e' | 'g' | 'j' | 'n' | 'q' | 'r' => return None,
            _ => Token::Literal(first),
        };
        section.tokens.push(token);
    }
    system.map_or(Some(sections), |code| self::sections(code, locale))
}

/// `system` is set where the bracket says that the viewer's system chooses the whole format.
fn bracket(inside: &str, section: &mut Section, locale: Locale, system: &mut Option<&str>) -> Option<()> {
    use Ordering::{Equal, Greater, Less};
    const SIGNS: [(&str, &[Ordering]); 6] = [
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("<>", &[Less, Greater]),
        ("<", &[Less]),
        (">", &[Greater]),
        ("=", &[Equal]),
    ];
    let lower = inside.to_ascii_lowercase();
    if let Some(money) = inside.strip_prefix('$') {
        let (symbol, language) = money.split_once('-').unwrap_or((money, ""));
        section.tokens.extend(symbol.chars().map(Token::Literal));
        match (language.to_ascii_lowercase().as_str(), u32::from_str_radix(language, 16)) {
            ("f800" | "x-sysdate", _) => *system = Some(locale.long_date()?),
            ("f400" | "x-systime", _) => *system = Some(locale.long_time()),
            // The upper bytes choose digits and a calendar: 0 and 1 are ours.
            (_, Ok(number)) if number & 0xfefe_0000 != 0 => return None,
            (_, Ok(number)) => section.language = Locale::numbered(number & 0xffff),
            (name, _) if name.contains(',') => return None,
            (name, _) => section.language = Locale::named(name.split("-x-").next()?).ok(),
        }
    } else if let Some((sign, orders)) = SIGNS.iter().find(|(sign, _)| inside.starts_with(sign)) {
        section.condition = Some((orders, inside[sign.len()..].trim().parse().ok()?));
    } else if let Some(letter) = ['h', 'm', 's'].into_iter().find(|&letter| lower.chars().all(|c| c == letter)) {
        section.tokens.push(Token::Elapsed(letter, inside.len()));
    } else if !lower.starts_with("color") {
        lower.parse::<ssfmt::ast::NamedColor>().ok()?;
    }
    Some(())
}
