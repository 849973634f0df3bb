//! Defines what a journal keeps of the walks through a state model, apart from their steps.

use serde::{Deserialize, Serialize};

use super::step::{StepRecord, TestId};
use crate::base::counted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// As in `9 of 12 transitions, 5 of 5 states in 40 moves`.
    pub summary: String,
    /// The model as an SVG picture, coloured by coverage. Each coloured element has its rank in [`DIAGRAM_RANK`].
    pub diagram: String,
    /// Every requirement that the model names, covered or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// A fingerprint of the model's states and transitions. Only runs that agree in it add up.
    #[serde(default)]
    pub model: Option<String>,
    #[serde(default)]
    pub moves: usize,
    #[serde(default)]
    pub goal: Vec<GoalPart>,
}

/// The attribute that ranks the colour of a diagram's element. Where several runs are joined, the highest rank counts.
pub const DIAGRAM_RANK: &str = "data-rank";

/// The items of one kind that a goal asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalPart {
    /// As in `transitions`.
    pub noun: String,
    /// A fingerprint of the items' names.
    pub items: String,
    /// A `1` for each item that is covered, and a `0` for each other.
    pub covered: String,
}

impl GoalPart {
    /// As in `9 of 12 transitions, 5 of 5 states in 40 moves`.
    pub fn summary(goal: &[GoalPart], moves: usize) -> String {
        let share = |GoalPart { noun, covered, .. }: &GoalPart| {
            format!("{} of {} {noun}", covered.matches('1').count(), covered.len())
        };
        format!("{} in {}", goal.iter().map(share).collect::<Vec<_>>().join(", "), counted(moves as u64, "move"))
    }
}

/// The shortest walk that was found to fail as a longer one did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShrunkWalk {
    /// The walk that failed.
    pub test: TestId,
    /// As in `shrank from 40 to 6 moves in 12 trials`.
    pub outcome: String,
    pub moves: Vec<String>,
    /// The workbook that holds it as a test.
    pub workbook: Option<String>,
    /// Those of one more walk with these moves. It is no test of its own. Empty if the walk did not get shorter.
    pub steps: Vec<StepRecord>,
}
