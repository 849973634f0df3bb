//! Collects the measures of a run: every check against a limit, such as a time, with all its readings.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::run::Run;
use super::test_result::{Attempt, TestResult};
use super::wording::{status_of, urgency};
use crate::base::{Quantity, name_key};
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
    bounds_in(&step.value)
}

fn bounds_in(cell: &str) -> Option<Vec<f64>> {
    let mut forms = cell.trim_start().strip_prefix("<<")?.split("<<");
    let is_wrapper = |form: &&str| {
        form.split_whitespace().next().is_some_and(|word| matches!(&*name_key(word), "wait" | "stays" | "not"))
    };
    let form = forms.find(|form| !is_wrapper(form))?.trim_end_matches(['>', ' ']);
    let mut words = form.split_whitespace();
    let keyword = name_key(words.next()?);
    let figures: Vec<Option<f64>> = words.filter(|word| word.contains(char::is_numeric)).map(figure).collect();
    Some(match (keyword.as_str(), &figures[..]) {
        ("min" | "max" | "above" | "below", &[Some(limit)]) => vec![limit],
        ("between", &[Some(least), Some(most)]) => vec![least, most],
        ("near", &[Some(middle), Some(tolerance)]) => {
            let tolerance = if form.ends_with('%') { middle.abs() * tolerance / 100.0 } else { tolerance };
            vec![middle - tolerance, middle + tolerance]
        }
        ("min" | "max" | "above" | "below" | "between" | "near", _) => Vec::new(),
        _ => return None,
    })
}

/// The number in a text, without its uncertainty. A duration such as `4:30` gives its seconds.
fn figure(text: &str) -> Option<f64> {
    Quantity::read(text).ok()?.value().filter(|figure| figure.is_finite())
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

    #[test]
    fn only_plain_figures_are_drawn_as_limits() {
        let cells = ["<<wait 9 <<max 4:30>>>>", "<<near 200 5%>>", "<<near now 0:02>>", "<<max 20 + 1>>", "<<rising>>"];
        let bounds = [Some(vec![270.0]), Some(vec![190.0, 210.0]), Some(vec![]), Some(vec![]), None];
        assert_eq!(cells.map(super::bounds_in), bounds);
    }
}
