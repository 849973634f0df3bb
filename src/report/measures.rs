//! Collects the measures of a run: every check against a limit, such as a time, with all its readings.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::run::Run;
use super::test_result::{Attempt, TestResult};
use super::wording::{status_of, urgency};
use crate::base::{name_key, one_number};
use crate::journal::{Status, StepKind, StepRecord, TestKey};

/// Names a measure from run to run.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MeasureKey {
    pub test: TestKey,
    pub object: String,
    /// Which of that object's measures in the test it is, from 0.
    pub place: usize,
}

pub(super) struct Measure<'a> {
    pub key: MeasureKey,
    pub test: &'a TestResult<'a>,
    /// Its worst reading, or else its last.
    pub step: &'a StepRecord,
    pub attempt: &'a Attempt<'a>,
    pub readings: Vec<f64>,
}

impl Measure<'_> {
    pub fn status(&self) -> Status {
        status_of(self.step)
    }

    pub fn seen(&self) -> &str {
        self.step.seen.as_deref().unwrap_or_default()
    }

    /// The least, the mean and the greatest.
    pub fn spread(&self) -> Option<[f64; 3]> {
        let readings = || self.readings.iter().copied();
        let mean = readings().sum::<f64>() / self.readings.len() as f64;
        Some([readings().reduce(f64::min)?, (mean * 1e6).round() / 1e6, readings().reduce(f64::max)?])
    }
}

/// The bounds that a step compared with, as far as they are plain figures. None if it is no check against a limit.
/// The limit may stand within another form, as in `<<wait 60 <<max 30>>>>`.
pub(super) fn limit_of(step: &StepRecord) -> Option<Vec<f64>> {
    step.seen.as_ref().filter(|_| step.kind != StepKind::Act)?;
    let mut forms = step.value.trim_start().strip_prefix("<<")?.split("<<");
    let is_wrapper = |form: &&str| {
        form.split_whitespace().next().is_some_and(|word| matches!(&*name_key(word), "wait" | "stays" | "not"))
    };
    let mut words = forms.find(|form| !is_wrapper(form))?.trim_end_matches(['>', ' ']).split_whitespace();
    let (keyword, figures) = (name_key(words.next()?), words.filter_map(figure).collect::<Vec<f64>>());
    match (keyword.as_str(), &figures[..]) {
        ("near", [middle, tolerance]) => Some(vec![middle - tolerance, middle + tolerance]),
        ("min" | "max" | "between" | "above" | "below" | "near", _) => Some(figures),
        _ => None,
    }
}

/// The number in a text, without its uncertainty. A time such as `4:30` gives its seconds.
fn figure(text: &str) -> Option<f64> {
    let mut places = text.split('±').next()?.rsplitn(3, ':').zip([1.0, 60.0, 3600.0]);
    let is_time =
        text.contains(':') && text.split(':').all(|part| part.trim().starts_with(|c: char| c.is_ascii_digit()));
    let figure = match is_time {
        true => places.try_fold(0.0, |sum, (part, seconds)| Some(sum + seconds * one_number(part)?)),
        false => one_number(text.split('±').next()?),
    };
    figure.filter(|figure| figure.is_finite())
}

/// Only the attempt that counts has a say: what an earlier one measured is on the test's card.
pub(super) fn measures<'a>(run: &'a Run<'a>) -> Vec<Measure<'a>> {
    let mut measures: IndexMap<MeasureKey, Measure> = IndexMap::new();
    for test in &run.tests {
        let (attempt, mut cells) = (test.counted(), HashMap::<&str, IndexSet<_>>::new());
        for &step in attempt.steps.iter().filter(|step| limit_of(step).is_some()) {
            let (place, _) = cells.entry(step.subject()).or_default().insert_full(&step.cell);
            let key = MeasureKey { test: run.key(test), object: step.subject().into(), place };
            let fresh = |key: &MeasureKey| Measure { key: key.clone(), test, step, attempt, readings: Vec::new() };
            let measure = measures.entry(key).or_insert_with_key(fresh);
            if urgency(status_of(step)) <= urgency(measure.status()) {
                (measure.step, measure.attempt) = (step, attempt);
            }
            // A best guess is no reading.
            let seen = step.seen.as_deref().filter(|_| status_of(step) != Status::Unreadable);
            measure.readings.extend(seen.and_then(figure));
        }
    }
    measures.into_values().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_figure_is_a_number_or_a_time_without_its_uncertainty() {
        let figures = ["1.25 s ± 0.05", "4:30", "1:00:02.5", "Level: 7", "soon"].map(super::figure);
        assert_eq!(figures, [Some(1.25), Some(270.0), Some(3602.5), Some(7.0), None]);
    }
}
