//! Provides the separators, names and built-in formats of a locale. The data comes from the GNU C library.

use pure_rust_locales::locale_match;

use crate::base::Problem;

/// All that decides what a value looks like, besides its format.
#[derive(Clone, Copy, Debug)]
pub struct Viewer {
    pub locale: Locale,
    /// Whether the workbook counts its days from 1904, as old ones from a Mac do.
    pub from_1904: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Locale {
    id: pure_rust_locales::Locale,
}

impl Locale {
    /// As in `en-US`. A language alone will do where its country has the same code, as with `de`.
    pub fn named(name: &str) -> Result<Locale, Problem> {
        let mut parts = name.trim().split(['-', '_']);
        let language = parts.next().unwrap_or_default().to_lowercase();
        let country = parts.next_back().unwrap_or(if language == "en" { "US" } else { &language }).to_uppercase();
        format!("{language}_{country}").parse().map(|id| Locale { id }).map_err(|_| {
            Problem::new(format!("\"{name}\" is not a known locale")).help(
                "give a language and a country in tapsheet.toml, as in locale = \"en-US\", \"de-DE\" or \"fr-CH\"",
            )
        })
    }

    /// By Windows' number for it, as in the format `[$-407]`.
    pub(super) fn numbered(number: u32) -> Option<Locale> {
        Locale::named(<&lcid::LanguageId>::try_from(number).ok()?.name).ok()
    }

    /// The decimal separator.
    pub fn point(self) -> &'static str {
        locale_match!(self.id => LC_NUMERIC::DECIMAL_POINT)
    }

    /// What stands between groups of digits, and the groups' lengths from the right; the last repeats.
    pub(in crate::sheet) fn grouping(self) -> (&'static str, &'static [i64]) {
        match locale_match!(self.id => LC_NUMERIC::THOUSANDS_SEP) {
            "" => (locale_match!(self.id => LC_MONETARY::MON_THOUSANDS_SEP), &[3]),
            mark => (mark, locale_match!(self.id => LC_NUMERIC::GROUPING)),
        }
    }

    /// Some languages inflect a month that stands beside its day.
    pub(super) fn month(self, index: usize, full: bool, with_day: bool) -> &'static str {
        let (beside_day, alone) = match full {
            true => (locale_match!(self.id => LC_TIME::MON), locale_match!(self.id => LC_TIME::ALT_MON)),
            false => (locale_match!(self.id => LC_TIME::ABMON), locale_match!(self.id => LC_TIME::AB_ALT_MON)),
        };
        alone.filter(|_| !with_day).unwrap_or(beside_day)[index].trim()
    }

    /// From Sunday.
    pub(super) fn weekday(self, index: usize, full: bool) -> &'static str {
        let names =
            if full { locale_match!(self.id => LC_TIME::DAY) } else { locale_match!(self.id => LC_TIME::ABDAY) };
        names[index].trim()
    }

    pub(in crate::sheet) fn is_german(self) -> bool {
        locale_match!(self.id => LC_ADDRESS::LANG_AB) == Some("de")
    }

    fn is_american(self) -> bool {
        self.id == pure_rust_locales::Locale::en_US
    }

    /// The languages that have yes-words in tapsheet have their own; a truth value must stay a yes-word elsewhere.
    pub(in crate::sheet) fn truth(self, value: bool) -> &'static str {
        (if self.is_german() { ["FALSCH", "WAHR"] } else { ["FALSE", "TRUE"] })[usize::from(value)]
    }

    /// What a `/` in a date format stands for.
    pub(super) fn date_separator(self) -> char {
        let pattern = locale_match!(self.id => LC_TIME::D_FMT).replace("%-", "%").replace("%F", "-");
        pattern.chars().find(|c| matches!(c, '.' | '/' | '-')).unwrap_or('/')
    }

    fn short_date(self) -> String {
        if self.is_american() {
            return "m/d/yyyy".into();
        }
        let pattern = locale_match!(self.id => LC_TIME::D_FMT).replace("%F", "%Y%m%d").replace("%D", "%m%d%y");
        let field = |code: &str| match code.trim_start_matches(['O', 'E']).as_bytes() {
            [b'-', b'd', ..] | [b'-', b'e', ..] | [b'e', ..] => Some("d"),
            [b'd', ..] => Some("dd"),
            [b'-', b'm', ..] => Some("m"),
            [b'm' | b'b' | b'B', ..] => Some("mm"),
            [b'y' | b'Y', ..] => Some("yyyy"),
            _ => None,
        };
        pattern.split('%').skip(1).filter_map(field).collect::<Vec<_>>().join("/")
    }

    /// The system's long date. The library has no data for it.
    pub(super) fn long_date(self) -> Option<&'static str> {
        let german = self.is_german().then_some("dddd, d. mmmm yyyy");
        german.or(self.is_american().then_some("dddd, mmmm d, yyyy"))
    }

    pub(super) fn long_time(self) -> &'static str {
        let pattern = locale_match!(self.id => LC_TIME::T_FMT);
        if pattern.contains("%r") || pattern.contains("%p") { "h:mm:ss AM/PM" } else { "hh:mm:ss" }
    }

    /// The code of a format that a file names only by its number. Excel does not show all of them as they are specified.
    pub(super) fn built_in(self, number: u32) -> Option<String> {
        let hour = if self.is_american() { "h" } else { "hh" };
        let digits = |cents| if cents { "#,##0.00" } else { "#,##0" };
        let priced = |digits: &str, currency: bool| {
            let symbol = locale_match!(self.id => LC_MONETARY::CURRENCY_SYMBOL);
            let gap = if locale_match!(self.id => LC_MONETARY::P_SEP_BY_SPACE) == 1 { " " } else { "" };
            match locale_match!(self.id => LC_MONETARY::P_CS_PRECEDES) {
                _ if !currency => digits.to_string(),
                1 => format!("\"{symbol}{gap}\"{digits}"),
                _ => format!("{digits}\"{gap}{symbol}\""),
            }
        };
        let amount = |cents, currency| match priced(digits(cents), currency) {
            plain if self.is_american() => format!("{plain};({plain})"),
            plain => plain,
        };
        let accounting = |cents, currency| {
            let [plain, owed, nil] =
                [digits(cents), &format!("({})", digits(cents)), "-"].map(|it| priced(it, currency));
            if self.is_american() { format!("{plain};{owed};{nil}") } else { format!("{plain};-{plain};{nil}") }
        };
        Some(match number {
            5..=8 => amount(number >= 7, true),
            37..=40 => amount(number >= 39, false),
            41..=44 => accounting(number >= 43, number.is_multiple_of(2)),
            14 => self.short_date(),
            15..=17 if self.is_german() => ["dd. mmm yy", "dd. mmm", "mmm yy"][number as usize - 15].into(),
            20 => format!("{hour}:mm"),
            21 => format!("{hour}:mm:ss"),
            22 => format!("{} {hour}:mm", self.short_date()),
            47 => "mm:ss.0".into(),
            _ => ssfmt::format_code_from_id(number)?.into(),
        })
    }
}
