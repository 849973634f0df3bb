//! Converts between the text of a cell and what an instrument takes or gives, with a scale and a unit.

use super::named::{one_line, text_in};
use crate::base::{Problem, Value, Verdict, name_key, one_number, yes_or_no};
use crate::gui_map::{Format, SettingsReader};
use crate::rig::Datum;

pub struct Scale {
    /// What one unit of the instrument is in a cell.
    factor: Option<f64>,
    unit: Option<String>,
    format: Option<Format>,
}

/// Removes what binary arithmetic adds, so that 215 times 0.1 is 21.5.
fn rounded(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number) + 0.0
}

/// A zero is added to a number such as 4.998, so that no one can take its point for a separator of thousands.
fn digits(number: f64) -> String {
    let text = number.to_string();
    if number.is_finite() && one_number(&text).is_none() { text + "0" } else { text }
}

impl Scale {
    pub fn read(settings: &mut SettingsReader, format: Option<Format>) -> Result<Scale, Problem> {
        let scale = Scale { factor: settings.get("scale")?, unit: settings.get("unit")?, format };
        if scale.factor.is_some_and(|factor| !factor.is_normal()) {
            return Err(Problem::new("`scale` must be a number other than 0"));
        }
        if matches!(format, Some(Format::Bool | Format::Text)) && (scale.factor.is_some() || scale.unit.is_some()) {
            return Err(Problem::new("only a number has a `scale` or a `unit`"));
        }
        Ok(scale)
    }

    fn is_numeric(&self) -> bool {
        self.format
            .map_or(self.factor.is_some() || self.unit.is_some(), |it| !matches!(it, Format::Bool | Format::Text))
    }

    /// The number in a cell that holds only that, with or without the unit. Nothing for any other text.
    pub fn number_in(&self, text: &str) -> Result<Option<f64>, Problem> {
        let bare = self.unit.as_ref().and_then(|unit| text.trim().strip_suffix(unit)).unwrap_or(text).trim();
        let is_code =
            !self.is_numeric() && bare.starts_with('0') && bare[1..].starts_with(|it: char| it.is_ascii_digit());
        let looks_numeric = bare.chars().all(|letter| letter.is_ascii_digit() || ".,+-−".contains(letter));
        let may_be_number = looks_numeric && !is_code && !matches!(self.format, Some(Format::Bool | Format::Text));
        let number = one_number(bare).filter(|_| may_be_number);
        let is_ambiguous = may_be_number && one_number(&format!("{bare}0")).is_some() && bare.contains(['.', ',']);
        if number.is_some() || !self.is_numeric() && !is_ambiguous {
            return Ok(number);
        }
        let unit = self.unit.as_ref().map(|unit| format!(" in {unit}")).unwrap_or_default();
        Err(Problem::new(format!("\"{text}\" is not one plain number{unit}"))
            .help("write no separator for thousands, and not exactly three decimals: 1250, 1.25 or 1.2510"))
    }

    /// What the instrument is sent for a cell.
    pub fn datum_for(&self, text: &str) -> Result<Datum, Problem> {
        Ok(match (self.number_in(text)?, self.format, name_key(text).as_str()) {
            (Some(number), ..) => Datum::Number(self.unscaled(number)?),
            (_, Some(Format::Bool), _) | (_, None, "true" | "false" | "wahr" | "falsch") => {
                Datum::Flag(yes_or_no(text)?)
            }
            _ => Datum::Text(one_line(text)?.into()),
        })
    }

    pub fn unscaled(&self, number: f64) -> Result<f64, Problem> {
        let factor = self.factor.unwrap_or(1.0);
        let raw = rounded(number / factor);
        match self.format.and_then(Format::whole_numbers) {
            Some([least, most]) if !(least..=most).contains(&raw) || raw.fract() != 0.0 => {
                let [least, most] = [least, most].map(|limit| rounded(limit * factor));
                Err(Problem::new(format!("the instrument cannot hold {number}"))
                    .help(format!("with this `format` and `scale`, it holds {least} to {most} in steps of {factor}")))
            }
            _ if self.format == Some(Format::F32) && !(raw as f32).is_finite() || !raw.is_finite() => {
                Err(Problem::new(format!("the instrument cannot hold {number}")))
            }
            _ => Ok(raw),
        }
    }

    /// Refuses an expectation that no answer could meet.
    pub fn validate(&self, expected: &Value) -> Result<(), Problem> {
        let Some(text) = text_in(expected) else { return Ok(()) };
        if self.format == Some(Format::Bool) { yes_or_no(text).map(drop) } else { self.number_in(text).map(drop) }
    }

    /// A JSON document may hold a number or a state as a text.
    fn typed(&self, answer: Datum) -> Datum {
        let text = answer.to_string();
        match self.format {
            Some(Format::Text) => Datum::Text(text),
            Some(Format::Bool) => yes_or_no(&text).map_or(answer, Datum::Flag),
            _ if self.is_numeric() => text.trim().parse().map_or(answer, Datum::Number),
            _ => answer,
        }
    }

    /// A unit such as K is left out, because limits and sums could take it for a factor.
    fn shown(&self, number: f64) -> String {
        let with_unit = self.unit.as_ref().map(|unit| format!("{} {unit}", digits(number)));
        with_unit.filter(|text| one_number(text) == Some(number)).unwrap_or_else(|| digits(number))
    }

    pub fn verdict(&self, expected: &Value, answer: Datum) -> Verdict {
        let equal = |is_equal: bool, seen: String| Verdict::compared(is_equal == expected.unwanted().is_none(), seen);
        let text = text_in(expected);
        match self.typed(answer) {
            Datum::Number(raw) if raw.is_finite() => {
                let number = rounded(raw * self.factor.unwrap_or(1.0));
                match text.and_then(|text| self.number_in(text).ok().flatten()) {
                    Some(wanted) => equal(wanted == number, self.shown(number)),
                    None => expected.verdict(&self.shown(number)),
                }
            }
            answer if self.is_numeric() => Verdict::failed("that is no number").seeing(answer.to_string()),
            Datum::Flag(on) => match text.and_then(|text| yes_or_no(text).ok()) {
                Some(wanted) => equal(wanted == on, on.to_string()),
                None => expected.verdict(&on.to_string()),
            },
            answer if self.format == Some(Format::Bool) => {
                Verdict::failed("that is neither on nor off").seeing(answer.to_string())
            }
            answer => expected.verdict(&answer.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scale(factor: f64, unit: &str, format: Option<Format>) -> Scale {
        Scale { factor: Some(factor), unit: Some(unit.into()), format }
    }

    #[test]
    fn what_gen_writes_for_any_register_sets_that_register_and_passes_only_for_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let scale = scale(
                [0.001, 0.01, 0.1, 0.25, 1.0, 10.0][rng.usize(..6)],
                ["V", "K", "°C"][rng.usize(..3)],
                Some(Format::I16),
            );
            let raw = f64::from(rng.i16(..));
            let cell = scale.verdict(&Value::Capture, Datum::Number(raw)).seen.unwrap();
            assert_eq!(scale.datum_for(&cell), Ok(Datum::Number(raw)), "{cell}");
            let passes = |raw| scale.verdict(&Value::Plain(cell.clone()), Datum::Number(raw)).is_pass();
            assert!(passes(raw) && !passes(raw + 1.0), "{cell}");
        }
    }

    #[test]
    fn a_number_that_could_mean_something_else_is_never_sent() {
        let volts = scale(0.1, "V", Some(Format::U16));
        for wrong in ["5 mV", "1,200", "-1", "0.25", "7000", "five", "5;OUTP ON"] {
            assert!(volts.datum_for(wrong).is_err(), "{wrong}");
        }
        let any = Scale { factor: None, unit: None, format: None };
        assert!(any.datum_for("1.200").is_err());
        assert_eq!(["007", "2.4.1"].map(|text| any.datum_for(text).unwrap().to_string()), ["007", "2.4.1"]);
    }

    #[test]
    fn a_limit_holds_for_three_decimals_and_any_unit_and_no_text_meets_it_or_its_opposite() {
        let (kelvin, limit) = (scale(1.0, "K", None), Value::Between(4.9, 5.1));
        assert!(kelvin.verdict(&limit, Datum::Number(4.998)).is_pass());
        for expected in [limit.clone(), limit.opposite(), Value::Not("5".into())] {
            assert!(!kelvin.verdict(&expected, Datum::Text("ERR".into())).is_pass());
        }
    }
}
