//! Makes the requirements matrix: each requirement with the tests that verify it, and their result.

mod list;

use indexmap::IndexMap;
pub use list::{listed_requirements, read_requirements};

use super::run::Run;
use super::test_result::TestResult;
use super::wording::{status_of, urgency};
use crate::base::{CellRef, counted, each_name_once, name_key};
use crate::journal::{Status, StepKind, StepRecord};

pub(super) struct Matrix<'a> {
    /// In the order of the list, and then by name.
    pub rows: Vec<Row<'a>>,
    has_list: bool,
}

pub(super) struct Row<'a> {
    pub id: &'a str,
    pub title: &'a str,
    /// Whether there is a list of all requirements, and it lacks this one. The name may be misspelt.
    pub is_unlisted: bool,
    /// The most urgent first.
    pub verifications: Vec<Verification<'a>>,
    is_in_model: bool,
}

/// A written test, or a move of a model, that stands for a requirement.
pub(super) struct Verification<'a> {
    pub title: String,
    pub verdict: &'static str,
    /// Whose colour it takes.
    pub tone: Status,
    pub cell: &'a CellRef,
    /// For a move, the walk in which it had its worst result.
    pub test: &'a TestResult<'a>,
}

impl<'a> Row<'a> {
    fn new(id: &'a str, title: &'a str, is_unlisted: bool) -> Row<'a> {
        Row { id, title, is_unlisted, verifications: Vec::new(), is_in_model: false }
    }

    /// A requirement is only as good as the worst of its tests.
    pub fn verdict(&self) -> &'static str {
        let untested = if self.is_in_model { "not reached" } else { "no test" };
        self.verifications.first().map_or(untested, |worst| worst.verdict)
    }

    pub fn tone(&self) -> Status {
        self.verifications.first().map_or(Status::Error, |worst| worst.tone)
    }

    /// Adds a verification. Of those with one title, such as the moves of many walks, only the worst is kept.
    fn verify(&mut self, new: Verification<'a>, is_move: bool) {
        let known = is_move.then(|| self.verifications.iter_mut().find(|known| known.title == new.title)).flatten();
        match known {
            Some(known) if urgency(new.tone) < urgency(known.tone) => *known = new,
            Some(_) => {}
            None => self.verifications.push(new),
        }
    }
}

impl<'a> Matrix<'a> {
    pub fn of(run: &'a Run<'a>) -> Matrix<'a> {
        let listed = run.listed_requirements.unwrap_or_default().iter();
        let mut rows: IndexMap<String, Row> =
            listed.map(|entry| (name_key(&entry.id), Row::new(&entry.id, &entry.title, false))).collect();
        let (has_list, listed) = (run.listed_requirements.is_some(), rows.len());
        let mut with_row = |id: &'a str, change: &mut dyn FnMut(&mut Row<'a>)| {
            change(rows.entry(name_key(id)).or_insert_with(|| Row::new(id, "", has_list)));
        };
        for id in run.parts.iter().filter_map(|part| part.coverage).flat_map(|coverage| &coverage.requirements) {
            with_row(id, &mut |row| row.is_in_model = true);
        }
        for test in &run.tests {
            for id in &test.info.requirements {
                with_row(id, &mut |row| row.verify(Verification::by_test(run, test), false));
            }
            let is_in_doubt = !test.status().is_good() && moves(test).all(StepRecord::passed);
            for (step, id) in moves(test).flat_map(|step| step.requirements.iter().map(move |id| (step, id))) {
                with_row(id, &mut |row| row.verify(Verification::by_move(test, step, is_in_doubt), true));
            }
        }
        let mut rows: Vec<Row> = rows.into_values().collect();
        rows[listed..].sort_by_cached_key(|row| natural_order(row.id));
        rows.iter_mut().for_each(|row| row.verifications.sort_by_key(|verification| urgency(verification.tone)));
        Matrix { rows, has_list }
    }

    /// Each verdict with its colour and its count, the most urgent first.
    pub fn counts(&self) -> Vec<(&'static str, Status, usize)> {
        let mut counts: IndexMap<&'static str, (Status, usize)> = IndexMap::new();
        self.rows.iter().for_each(|row| counts.entry(row.verdict()).or_insert((row.tone(), 0)).1 += 1);
        counts.sort_by_cached_key(|_, (tone, _)| urgency(*tone));
        counts.into_iter().map(|(verdict, (tone, count))| (verdict, tone, count)).collect()
    }

    /// As in `1 failed, 2 with no test, 12 passed`. Empty if the run knows no requirement.
    pub fn totals(&self) -> String {
        let total = |(verdict, _, count): (&str, Status, usize)| match verdict {
            "no test" => format!("{count} with no test"),
            "error" => counted(count as u64, "error"),
            _ => format!("{count} {verdict}"),
        };
        let unlisted = self.rows.iter().filter(|row| row.is_unlisted).count();
        let unlisted = if unlisted > 0 { format!("; {unlisted} not on the list") } else { String::new() };
        self.counts().into_iter().map(total).collect::<Vec<_>>().join(", ") + unlisted.as_str()
    }

    /// What a reader must know about the requirements that are not shown, or have no test.
    pub fn scope(&self) -> &'static str {
        match self.has_list {
            true => {
                "Only the tests of this run count. A requirement with no test here may have one that was not selected."
            }
            false => {
                "These are the requirements that the tests name. To see those with no test, give --requirements FILE."
            }
        }
    }
}

impl<'a> Verification<'a> {
    fn by_test(run: &Run, test: &'a TestResult<'a>) -> Verification<'a> {
        let cell = &test.info.cell;
        Verification { title: run.title(test.info), verdict: test.verdict(), tone: test.tone(), cell, test }
    }

    /// A walk is in doubt if it went wrong after its last move, as when its taps cannot be proved.
    fn by_move(walk: &'a TestResult<'a>, step: &'a StepRecord, is_in_doubt: bool) -> Verification<'a> {
        let tone = if is_in_doubt { walk.status() } else { status_of(step) };
        Verification { title: step.value.clone(), verdict: tone.word(), tone, cell: &step.cell, test: walk }
    }
}

fn moves<'a>(test: &TestResult<'a>) -> impl Iterator<Item = &'a StepRecord> {
    test.counted().steps.iter().copied().filter(|step| step.kind == StepKind::Transition)
}

/// Those of a written test, or of the moves that a walk has made.
pub(super) fn requirements_of(test: &TestResult) -> Vec<String> {
    each_name_once(test.info.requirements.iter().chain(moves(test).flat_map(|step| &step.requirements)))
}

/// A key that puts `SRS-9` before `SRS-10`.
fn natural_order(id: &str) -> Vec<String> {
    let letters: Vec<char> = name_key(id).chars().collect();
    let pieces = letters.chunk_by(|one, other| one.is_ascii_digit() == other.is_ascii_digit());
    let padded = |piece: &[char]| match String::from_iter(piece) {
        number if piece[0].is_ascii_digit() => format!("{number:0>20}"),
        word => word,
    };
    pieces.map(padded).collect()
}
