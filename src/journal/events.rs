//! Defines the events of a journal. Times are seconds on the rig's clock, and pictures are paths within the run's
//! folder.
//!
//! Journals are kept for years: add fields with `#[serde(default)]`, and never rename or reuse one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};

pub(super) use super::step::{StepRecord, TestId};
use super::walks::{Coverage, ShrunkWalk};
use crate::base::{CellRef, Problem, SheetRef};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    pub cell: CellRef,
    /// The object's name; empty for the block's header, which turns from GEN into CHK.
    pub object: String,
    /// What the cell showed; empty for an empty one.
    pub old: String,
    /// What the cell is to hold, as text: `<<clear>>` and `<<text …>>` are in place. Equal to `old` if that still holds.
    pub new: String,
    pub picture: Option<String>,
    /// The approved pictures that the cell is to name, one for each language.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<CapturedFile>,
}

/// A picture that becomes an approved picture when its cell is accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapturedFile {
    /// Within the run's folder.
    pub source: String,
    /// Where approved pictures are kept.
    pub folder: PathBuf,
    /// What follows the picture's name, such as `@de.png`.
    pub suffix: String,
}

/// One block of one column. It is written whole or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapturedBlock {
    pub test: TestId,
    pub block: String,
    /// The cell that holds its mode.
    pub header: CellRef,
    pub cells: Vec<Capture>,
    /// Why it must not be written: a doubtful reading, a failure, or captures that disagree.
    pub withheld: Option<String>,
    /// It is withheld only because another reading was doubtful, so a tester may accept it.
    #[serde(default)]
    pub reviewable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// Always the first. A merged journal has one before the events of each of its runs.
    RunStarted(Box<RunInfo>),
    /// The list of all requirements, if the project has one.
    Requirements {
        list: Vec<Requirement>,
    },
    Workbook(WorkbookInfo),
    Table(TableCopy),
    /// Comes before the test starts. A test that never starts was not run.
    TestSelected(TestInfo),
    /// A test that starts again is being retried.
    TestStarted {
        test: TestId,
        at: f64,
        /// Only where several rigs share the tests.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rig: Option<String>,
    },
    Step(Box<StepRecord>),
    /// Comes once for each screen and language on a rig, if the tests have a sheet `Texts`.
    ScreenPicture(ScreenPicture),
    /// Comes just before its test ends. [`super::captured_blocks`] gathers them.
    Captured(CapturedBlock),
    /// `reason` is there for every status but `passed` and `generated`.
    TestEnded {
        test: TestId,
        at: f64,
        status: Status,
        reason: Option<String>,
    },
    /// The rig was brought back after a fault.
    Recovered {
        at: f64,
        fault: Problem,
        action: String,
    },
    /// One of several rigs dropped out, and left the remaining tests to the others.
    RigLost {
        rig: String,
        reason: String,
    },
    /// A merged journal lacks the run of this shard.
    ShardMissing(Shard),
    Note {
        test: Option<TestId>,
        at: f64,
        text: String,
    },
    /// What the walks of a state model have covered. A later one of the same run replaces it.
    Coverage(Coverage),
    /// Comes after its walk has ended.
    Shrunk(ShrunkWalk),
    /// Missing if the program was killed.
    RunEnded {
        at: f64,
        ending: RunEnd,
    },
    /// An event of a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunInfo {
    pub format: u32,
    /// Of tapsheet.
    pub version: String,
    pub started: DateTime<FixedOffset>,
    /// The project's folder. Workbooks have absolute paths below it, so a project that has moved can be followed.
    pub project: PathBuf,
    pub target: String,
    /// Whether the command was `gen`.
    pub regenerate: bool,
    pub rig: String,
    pub engine: String,
    pub locale: String,
    pub language: Option<String>,
    /// From `--var`.
    pub variables: BTreeMap<String, String>,
    /// The target as it is named from the project's folder.
    #[serde(default)]
    pub target_in_project: Option<String>,
    /// Whether a workbook fills in a secret object. A copy of it must then stay out of the run's folder.
    #[serde(default)]
    pub workbooks_hold_secrets: bool,
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What a run's options mean for its results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    pub shard: Option<Shard>,
    /// Whether it ran only what an earlier run had not passed.
    pub rerun: bool,
    pub flaky_fails: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
    /// The shards after this one have no tests.
    pub last_filled: u32,
    /// A fingerprint of the tests and how they were divided. Shards add up only if theirs are equal.
    pub deal: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkbookInfo {
    pub path: PathBuf,
    /// Of the bytes that the plan was made from.
    pub fingerprint: String,
}

/// An entry of the project's list of all requirements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: String,
    pub title: String,
}

/// A whole screen as a test found it, for the contact sheet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreenPicture {
    pub test: TestId,
    pub device: String,
    /// Its name in the GUI map.
    pub screen: String,
    /// The title of a column of the sheet `Texts`.
    pub language: String,
    pub picture: Option<String>,
}

/// One of the tester's tables, as it was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableCopy {
    pub sheet: Arc<SheetRef>,
    /// Row and column of the title `Name`: names stand in line with it.
    pub corner: (u32, u16),
    /// Whether its tests are rows.
    pub sideways: bool,
    /// The rows (columns, if sideways) that have a mark in IDX.
    pub marked: Vec<u32>,
    /// Row, column and text of each filled cell, row by row.
    pub cells: Vec<(u32, u16, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestInfo {
    pub test: TestId,
    pub name: String,
    /// Distinguishes it from other runs of the same column: the device and variables of its set, or the test that links it.
    pub variant: Option<String>,
    /// From 1, where the tests are repeated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    pub description: String,
    pub tags: Vec<String>,
    /// Those of its own row `Requirements`, then those of its suites. Each is there once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// Where its name stands.
    pub cell: CellRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    /// Nothing failed, but expected values were captured instead of compared.
    Generated,
    /// It passed, but only when it was tried again.
    Flaky,
    Failed,
    Unreadable,
    /// A rig fault, a failed setup, or a step that could not be carried out: nothing is known about the device.
    Error,
    /// Begun, and cut short.
    Interrupted,
    NotRun,
}

impl Status {
    pub const ALL: [Status; 8] = {
        use Status::*;
        [Passed, Generated, Flaky, Failed, Unreadable, Error, Interrupted, NotRun]
    };

    pub fn word(self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Generated => "generated",
            Status::Flaky => "flaky",
            Status::Failed => "failed",
            Status::Unreadable => "unreadable",
            Status::Error => "error",
            Status::Interrupted => "interrupted",
            Status::NotRun => "not run",
        }
    }

    /// Whether the test ran to its end, and nothing went wrong in its last attempt.
    pub fn is_good(self) -> bool {
        matches!(self, Status::Passed | Status::Generated | Status::Flaky)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunEnd {
    Completed,
    /// `on_fail` or the operator chose to stop, for this reason.
    Stopped(String),
    /// The run could not go on, for this reason.
    Aborted(String),
    Interrupted,
}
