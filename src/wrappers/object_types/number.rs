//! Holds what the types `slider` and `stepper` share: a range of numbers, and how a number is read and compared.

use crate::base::{Problem, Value, Verdict, one_number};
use crate::device::step_result::StepResult;
use crate::gui_map::{Object, SettingsReader};
use crate::wrappers::cell::{CellInput, needs};

pub struct NumberRange {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
}

impl NumberRange {
    pub fn read(settings: &mut SettingsReader) -> Result<NumberRange, Problem> {
        Ok(NumberRange { min: settings.get("min")?, max: settings.get("max")?, step: settings.get("step")? })
    }

    pub fn in_words(&self) -> Option<String> {
        Some(format!("{} to {}", self.min?, self.max?))
    }

    pub fn validate(&self, object: &Object) -> Result<(), Problem> {
        needs(object, self.step.is_none_or(|step| step > 0.0 && step.is_finite()), "a step above 0")
    }

    /// The number that a SET cell asks for, as it is or in `<<near …>>`.
    pub fn target(&self, cell: CellInput) -> Result<f64, Problem> {
        if let Some((target, _)) = cell.value.near() {
            return self.require(target, cell.object).map(|_| target);
        }
        let text = cell.text()?;
        let number = one_number(text).ok_or_else(|| {
            Problem::new(format!("\"{text}\" is not one plain number"))
                .help("write it without a separator for thousands, as in 1250 or 1.25")
        })?;
        self.require(number, cell.object).map(|()| number)
    }

    pub fn require(&self, number: f64, object: &Object) -> Result<(), Problem> {
        let (min, max) = (self.min.unwrap_or(f64::NEG_INFINITY), self.max.unwrap_or(f64::INFINITY));
        if (min..=max).contains(&number) {
            return Ok(());
        }
        Err(Problem::new(format!("\"{}\" goes from {min} to {max}, so it cannot be {number}", object.name)))
    }
}

/// A bare number is compared as a number, so that `21.5` meets `21.50 °C`. Anything else is compared as text.
pub fn expectation(value: &Value) -> Value {
    let bare = value.text().filter(|text| text.chars().all(|c| c.is_ascii_digit() || " .,-−".contains(c)));
    bare.and_then(one_number).map_or_else(|| value.clone(), |number| Value::Between(number, number))
}

/// The number in what a verdict saw.
pub fn number_seen(verdict: Verdict) -> StepResult<f64> {
    let seen = verdict.seen.unwrap_or_default();
    let no_number = || match Value::Between(f64::NEG_INFINITY, f64::INFINITY).why_not_compared(&seen) {
        Some(why) => Verdict::unreadable(why).seeing(&seen),
        None => Verdict::failed("it shows no number").seeing(&seen),
    };
    Ok(one_number(&seen).ok_or_else(no_number)?)
}
