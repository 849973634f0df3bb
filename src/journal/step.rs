//! Defines what a journal keeps of one step.

use serde::{Deserialize, Serialize};

use crate::base::{CellRef, Mode, Outcome, Point, Rect, Size};

/// Identifies a test within one journal.
pub type TestId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Setup,
    Test,
    Teardown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    /// Presses or enters something.
    Act,
    Check,
    /// Reads a value for GEN or `<<store>>`.
    Capture,
    /// Awaits the text by which a screen is known.
    Screen,
    Call,
    Eval,
    Wait,
    Pause,
    Device,
    /// One row that `LINX` ran. Its own steps belong to its own test.
    Row,
    /// One move of a walk through a state model. It follows the steps that it was made of.
    Transition,
    /// A whole `REPEAT` or `UNTIL`. It follows the steps of its rounds, and `seen` says how many rounds ran.
    Loop,
    /// The choice of an `IF`, or one look of an `UNTIL`. It passes whenever the answer, which is in `seen`, is certain.
    Condition,
    #[serde(other)]
    Unknown,
}

impl StepKind {
    /// Empty where the step's own text begins with one.
    pub fn verb(self) -> &'static str {
        match self {
            StepKind::Act => "set",
            StepKind::Check => "check",
            StepKind::Capture => "capture",
            StepKind::Screen => "await",
            StepKind::Transition => "transition",
            _ => "",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    pub test: TestId,
    pub phase: Phase,
    pub kind: StepKind,
    /// When it began.
    pub at: f64,
    pub seconds: f64,
    pub device: String,
    /// The value's cell, or else the block's header or the sequence.
    pub cell: CellRef,
    pub mode: Option<Mode>,
    pub block: Option<String>,
    pub object: Option<String>,
    /// What was entered or expected, or the entry of the sequence.
    pub value: String,
    /// Missing if the step could not be carried out; `why` then has the cause.
    pub outcome: Option<Outcome>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// Where the object was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area: Option<Rect>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touches: Vec<Point>,
    /// A picture of the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crop: Option<String>,
    /// The part of the screen that `crop` shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crop_area: Option<Rect>,
    /// Of the screen, in the units of `area` and `touches`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// A picture of the whole screen, for a step that did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// An animated GIF of the last seconds, for the first step of a test that did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clip: Option<String>,
    /// Where the step begins in its device's video, if the run was recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub video: Option<VideoPosition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The names of the pop-ups that were dismissed during the step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub popups: Vec<String>,
    /// The round, from 1, of each loop that it is in. The outermost comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<u32>,
    /// The last lines of the device's consoles, for a step that did not pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<LogLine>,
    /// Only for a transition of a model: the requirements that its outcome counts for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
}

/// A line of a device's console or log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogLine {
    pub at: f64,
    pub instrument: String,
    /// Whether the test sent it.
    pub sent: bool,
    pub text: String,
}

/// A place in a video.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VideoPosition {
    /// An MP4 file within the run's folder.
    pub file: String,
    /// From its start.
    pub seconds: f64,
}

impl StepRecord {
    pub fn passed(&self) -> bool {
        self.outcome == Some(Outcome::Passed)
    }

    /// What it is about.
    pub fn subject(&self) -> &str {
        let block = self.block.as_ref().filter(|_| !matches!(self.kind, StepKind::Loop | StepKind::Condition));
        self.object.as_ref().or(block).unwrap_or(&self.value)
    }

    /// The words that go before what it has `seen`.
    pub fn saw(&self) -> &'static str {
        if self.outcome == Some(Outcome::Unreadable) { "best guess" } else { "saw" }
    }

    /// Where it is in its loops: `round 7`, or `round 7.2` in the second round of an inner loop.
    pub fn round(&self) -> Option<String> {
        let numbers: Vec<String> = self.rounds.iter().map(u32::to_string).collect();
        (!numbers.is_empty()).then(|| format!("round {}", numbers.join(".")))
    }

    /// What happened, in one line: `Sums!C8 Display: expected "42", saw "41"`.
    pub fn finding(&self) -> String {
        let expected =
            (self.object.is_some() && self.kind == StepKind::Check).then(|| format!("expected \"{}\"", self.value));
        let seen =
            self.seen.as_ref().filter(|_| self.kind != StepKind::Loop).map(|seen| format!("{} \"{seen}\"", self.saw()));
        let facts: Vec<String> = [expected, seen, self.why.clone()].into_iter().flatten().collect();
        let round = self.round().map(|round| format!(" in {round}")).unwrap_or_default();
        format!("{} {}{round}: {}", self.cell, self.subject(), facts.join(", "))
    }
}
