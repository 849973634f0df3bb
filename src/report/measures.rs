//! Collects the measures of a run: every check against a limit, such as a time, with all its readings.

use std::collections::HashMap;

use super::overview::urgency;
use super::run::{Attempt, Run};
use super::wording::{status_of, title_of_all_rounds};
use crate::base::{name_key, one_number};
use crate::journal::{Status, StepRecord, TestKey};

pub(super) struct Measure<'a> {
    /// Names it from run to run: the test, the object, and which of that object's checks in the test it is.
    pub key: (TestKey, String, usize),
    pub test: String,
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

fn has_limit(step: &StepRecord) -> bool {
    let keyword = step.value.trim_start().strip_prefix("<<").and_then(|rest| rest.split_whitespace().next());
    step.seen.is_some()
        && keyword.is_some_and(|keyword| ["min", "max", "between"].contains(&name_key(keyword).as_str()))
}

/// Without its uncertainty.
fn figure(seen: &str) -> Option<f64> {
    one_number(seen.split('±').next()?)
}

pub(super) fn measures<'a>(run: &'a Run<'a>) -> Vec<Measure<'a>> {
    let (mut measures, mut places) = (Vec::new(), HashMap::new());
    for (test, attempt) in run.tests.iter().flat_map(|test| test.attempts().map(move |attempt| (test, attempt))) {
        let mut cells: HashMap<&str, Vec<_>> = HashMap::new();
        for &step in attempt.steps.iter().filter(|step| has_limit(step)) {
            let cells = cells.entry(step.subject()).or_default();
            let nth = cells.iter().position(|cell| *cell == &step.cell).unwrap_or(cells.len());
            cells.extend((nth == cells.len()).then_some(&step.cell));
            let place = *places.entry((run.key(test), step.subject().to_string(), nth)).or_insert_with_key(|key| {
                let test = title_of_all_rounds(test.info);
                measures.push(Measure { key: key.clone(), test, step, attempt, readings: Vec::new() });
                measures.len() - 1
            });
            let measure = &mut measures[place];
            if urgency(status_of(step)) <= urgency(measure.status()) {
                (measure.step, measure.attempt) = (step, attempt);
            }
            measure.readings.extend(step.seen.as_deref().and_then(figure));
        }
    }
    measures
}
