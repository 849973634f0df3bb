use super::locale::{Locale, Viewer};
use super::{Content, Format};
use crate::sheet::grid::CellError;

fn viewer(locale: &str) -> Viewer {
    Viewer { locale: Locale::named(locale).unwrap(), from_1904: false }
}

fn shown(locale: &str, code: &str, content: Content) -> Result<String, CellError> {
    let viewer = viewer(locale);
    let format = match code.strip_prefix("no. ") {
        Some(number) => Format::numbered(number.parse().unwrap(), None, viewer.locale),
        None => Format::new(code, viewer.locale),
    };
    let shown = format.show(content, viewer);
    shown.flaw.map_or(Ok(shown.text.into()), Err)
}

fn all_show(locale: &str, cases: &[(f64, &str, &str)]) {
    for &(value, code, wanted) in cases {
        assert_eq!(shown(locale, code, Content::Number(value)).as_deref(), Ok(wanted), "{value} as {code}");
    }
}

#[test]
fn numbers_are_shown_with_the_digits_that_their_format_asks_for() {
    all_show(
        "en-US",
        &[
            (42.0, "00000", "00042"),
            (0.1 + 0.7, "General", "0.8"),
            (2.0 / 3.0, "General", "0.666666667"),
            (-0.000_000_123_456_789, "General", "-1.23457E-07"),
            (8.345, "0.00", "8.35"),
            (0.00035, "0.00%", "0.04%"),
            (-0.04, "0.0", "0.0"),
            (9_876_543.0, "0.0,,\" M\"", "9.9 M"),
            (0.123_456_789_012_3, "0.0000000000000", "0.1234567890123"),
            (99_999.0, "0.00E+00\" Hz\"", "1.00E+05 Hz"),
            (0.047, "##0.0E+0", "47.0E-3"),
            (-2.75, "# ?/?\" in\"", "-2 3/4 in"),
            (-12.5, "_(\"$\"* #,##0.00_);_(\"$\"* \\(#,##0.00\\)", "$(12.50)"),
            (0.0, "\"on\";\"on\";\"off\"", "off"),
            (2_025_550_147.0, "[<=9999999]###-####;(###) ###-####", "(202) 555-0147"),
            (21.5, "General\" °C\"", "21.5 °C"),
        ],
    );
}

#[test]
fn dates_tell_minutes_from_months_and_round_into_the_next_day() {
    all_show(
        "en-US",
        &[
            (45_000.378_472_222_22, "hh:mm dd.mm.yyyy", "09:05 15.03.2023"),
            (45_000.999_999_9, "d mmm h:mm:ss AM/PM", "16 Mar 12:00:00 AM"),
            (2.25, "[h]:mm", "54:00"),
            (61.25 / 86_400.0, "mm:ss.00", "01:01.25"),
            (60.0, "yyyy-mm-dd", "1900-02-29"),
            (45_000.0, "[$-40C]dddd d mmmm", "mercredi 15 mars"),
            (45_000.0, "no. 14", "3/15/2023"),
        ],
    );
    let mac = Viewer { from_1904: true, ..viewer("en-US") };
    assert_eq!(Format::new("yyyy-mm-dd", mac.locale).show(Content::Number(1.0), mac).text, "1904-01-02");
}

#[test]
fn the_locale_chooses_separators_names_and_built_in_formats() {
    all_show("de-DE", &[(-9876.5, "no. 7", "-9.876,50 €"), (45_000.25, "no. 22", "15.03.2023 06:00")]);
    all_show("de", &[(0.25, "General", "0,25"), (45_000.0, "d.m.yy, mmmm", "15.3.23, März")]);
    all_show("en_GB", &[(45_000.0, "no. 14", "15/03/2023")]);
    all_show("sv-SE", &[(45_000.0, "no. 14", "2023-03-15")]);
    all_show("en-US", &[(-3.0, "no. 44", "$(3.00)"), (0.0, "no. 42", "$-"), (-3.0, "no. 5", "($3)")]);
    all_show("en-IN", &[(12_345_678.0, "#,##0", "1,23,45,678")]);
    assert_eq!(shown("de-AT", "General", Content::Truth(true)).unwrap(), "WAHR");
    assert!(Locale::named("klingon").unwrap_err().message.contains("not a known locale"));
}

#[test]
fn what_cannot_be_seen_or_has_lost_digits_is_refused() {
    for (value, code, flaw) in [
        (491_701_234_567.0, "General", CellError::Scientific),
        (5_500_005_555_555_559.0, "0.00E+00", CellError::Scientific),
        (5.0, ";;;", CellError::Hidden),
        (-1.0, "hh:mm", CellError::NoDate),
        (45_000.0, "[$-411]ggge", CellError::Format),
        (12.0, "[DBNum1]0", CellError::Format),
    ] {
        assert_eq!(shown("en-US", code, Content::Number(value)), Err(flaw), "{code}");
    }
    all_show("en-US", &[(6.022e23, "0.00E+00", "6.02E+23"), (99_999_999_999.0, "General", "99999999999")]);
}

#[test]
fn a_text_keeps_its_blanks_and_gains_what_its_format_adds() {
    assert_eq!(shown("en-US", "_(0_);_(-0_);_(0_);_(@_)", Content::Text(" a ")).unwrap(), " a ");
    assert_eq!(shown("en-US", "\"No. \"@", Content::Text("7")).unwrap(), "No. 7");
    assert_eq!(shown("en-US", ";;;", Content::Text("Y")), Err(CellError::Hidden));
}

#[test]
fn every_decimal_tie_rounds_away_from_zero() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let cents = random.u64(..100_000_000);
        let tie: f64 = format!("{}.{:02}5", cents / 100, cents % 100).parse().unwrap();
        all_show("en-US", &[(tie, "0.00", &format!("{}.{:02}", (cents + 1) / 100, (cents + 1) % 100))]);
    }
}

#[test]
fn no_code_or_value_makes_a_format_panic() {
    let pieces: Vec<&str> =
        "0 # ? . , % / E+ e- @ ; \" \\ _ * [ ] [h] [$-407] [<1] General AM/PM a/p y mm mmm d h s € ä 16 -"
            .split(' ')
            .collect();
    let values = [0.0, -0.0, 0.5, -7.25, 999_999_999.9, 1e300, -1e-300, 2_958_465.999_999_9, f64::NAN, f64::INFINITY];
    let mut random = fastrand::Rng::with_seed(2);
    let mut understood = 0;
    for _ in 0..20_000 {
        let code: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        understood += usize::from(shown("fr-FR", &code, Content::Number(values[random.usize(..values.len())])).is_ok());
    }
    assert!(understood > 5000);
}
