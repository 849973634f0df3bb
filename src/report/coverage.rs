//! Adds up what the runs of one state model have covered.

use std::path::Path;

use indexmap::IndexMap;

use super::run::Run;
use crate::journal::{Coverage, DIAGRAM_RANK, GoalPart};

pub(super) struct JointCoverage<'a> {
    /// The model, as its first run named it.
    pub target: &'a str,
    /// At least one.
    runs: Vec<&'a Coverage>,
}

impl<'a> Run<'a> {
    /// One for each model. A model whose states or transitions changed between two runs counts as another.
    pub(super) fn coverages(&self) -> Vec<JointCoverage<'a>> {
        let mut models = IndexMap::new();
        for (number, part) in self.parts.iter().enumerate() {
            let Some(coverage) = part.coverage else { continue };
            let fresh = || JointCoverage { target: part.target(), runs: Vec::new() };
            models.entry(coverage.model.as_ref().ok_or(number)).or_insert_with(fresh).runs.push(coverage);
        }
        models.into_values().collect()
    }

    /// Empty if no model was walked.
    pub(super) fn covered(&self) -> String {
        let describe = |joint: &JointCoverage| format!("{}: {}", joint.target, joint.summary());
        match &self.coverages()[..] {
            [only] => only.summary(),
            several => several.iter().map(describe).collect::<Vec<_>>().join("; "),
        }
    }
}

impl<'a> JointCoverage<'a> {
    pub fn summary(&self) -> String {
        if let [only] = self.runs[..] {
            return only.summary.clone();
        }
        let mut joint: IndexMap<&str, GoalPart> = IndexMap::new();
        for part in self.runs.iter().flat_map(|run| &run.goal) {
            let known = joint.entry(&part.items).or_insert_with(|| part.clone());
            known.covered =
                known.covered.chars().zip(part.covered.chars()).map(|(one, other)| one.max(other)).collect();
        }
        GoalPart::summary(&joint.into_values().collect::<Vec<_>>(), self.runs.iter().map(|run| run.moves).sum())
    }

    /// The diagram's file, if there is only one run.
    pub fn only_diagram(&self) -> Option<&'a str> {
        Some(self.runs[0].diagram.as_str()).filter(|_| self.runs.len() == 1)
    }

    /// As SVG. None if the runs' diagrams are gone, or are not drawn alike.
    pub fn diagram(&self, folder: &Path) -> Option<String> {
        let mut diagrams = self.runs.iter().map(|run| std::fs::read_to_string(folder.join(&run.diagram)).ok());
        let first = diagrams.next()??;
        diagrams.try_fold(first, |joint, next| overlay(&joint, &next?))
    }
}

/// Takes each element from the diagram that ranks it higher.
fn overlay(one: &str, other: &str) -> Option<String> {
    let rank =
        |element: &str| element.split('>').next()?.split_once(DIAGRAM_RANK)?.1.chars().find(char::is_ascii_digit);
    let [one, other] = [one, other].map(|diagram| diagram.split_inclusive('<').collect::<Vec<_>>());
    let higher = one.iter().zip(&other).map(|(&one, &other)| if rank(other) > rank(one) { other } else { one });
    (one.len() == other.len()).then(|| higher.collect())
}
