//! Turns the events of a journal into a run: its parts, its tests, and what it says of itself.

use std::collections::{HashMap, HashSet};

use super::test_result::{Attempt, TestResult};
use super::titles::Titles;
use super::wording::recovery;
use crate::base::{CellRef, SheetRef};
use crate::journal::{
    Coverage, Event, Requirement, RunEnd, RunInfo, ScreenPicture, Status, StepRecord, TableCopy, TestId, TestInfo,
    TestKey, captured_blocks,
};

pub struct Run<'a> {
    /// Of the first part.
    pub info: &'a RunInfo,
    /// One, unless runs were merged.
    pub parts: Vec<Part<'a>>,
    pub tests: Vec<TestResult<'a>>,
    /// A table that differs from one part to another is here twice.
    pub tables: Vec<&'a TableCopy>,
    /// Recoveries, and notes on the run as a whole.
    pub notes: Vec<String>,
    /// Rigs that dropped out, and shards that are missing.
    pub gaps: Vec<String>,
    /// Whether a block was withheld from GEN, so that a `generated` test may have changed nothing.
    pub withheld: bool,
    /// Why blocks were withheld although their tests went well.
    pub(super) conflicts: Vec<String>,
    /// The project's list of all requirements, if it has one.
    pub(super) listed_requirements: Option<&'a [Requirement]>,
    pub(super) screens: Vec<&'a ScreenPicture>,
    pub(super) titles: Titles,
    devices: HashSet<&'a str>,
}

pub struct Part<'a> {
    pub info: &'a RunInfo,
    /// Missing if the program was killed.
    pub ending: Option<&'a RunEnd>,
    /// Whether a later part has run all that this one left.
    pub is_completed_by_rerun: bool,
    pub seconds: f64,
    /// Only for the walks of a state model.
    pub(super) coverage: Option<&'a Coverage>,
    lost_rigs: Vec<String>,
    /// Places among the run's tables.
    tables: HashMap<&'a SheetRef, usize>,
}

impl<'a> Run<'a> {
    /// None if the events are not those of a run.
    pub fn of(events: &'a [Event]) -> Option<Run<'a>> {
        let Event::RunStarted(info) = events.first()? else { return None };
        let (parts, tests, tables, notes, gaps, conflicts, screens, titles, devices) = Default::default();
        let mut run = Run {
            info,
            parts,
            tests,
            tables,
            notes,
            gaps,
            withheld: false,
            conflicts,
            listed_requirements: None,
            screens,
            titles,
            devices,
        };
        let mut places: HashMap<TestId, usize> = HashMap::new();
        events.iter().for_each(|event| run.take(event, &mut places));
        run.settle_tests();
        run.settle_parts();
        for block in captured_blocks(events) {
            let Some((why, &test)) = block.withheld.zip(places.get(&block.test)) else { continue };
            let (test, note) = (&mut run.tests[test], format!("the block \"{}\" is not written: {why}", block.block));
            run.conflicts.extend(test.status().is_good().then(|| note.clone()));
            test.last.notes.push(note);
            run.withheld = true;
        }
        Some(run)
    }

    fn take(&mut self, event: &'a Event, places: &mut HashMap<TestId, usize>) {
        if let Event::RunStarted(info) = event {
            self.parts.push(Part::new(info));
        }
        let (test, at) = match event {
            Event::TestStarted { test, at, .. } | Event::TestEnded { test, at, .. } => (Some(*test), *at),
            Event::Step(step) => {
                self.devices.insert(&step.device);
                (Some(step.test), step.at + step.seconds)
            }
            Event::Shrunk(walk) => (Some(walk.test), 0.0),
            Event::Note { test, at, .. } => (*test, *at),
            Event::Recovered { at, .. } | Event::RunEnded { at, .. } => (None, *at),
            _ => (None, 0.0),
        };
        let number = self.parts.len() - 1;
        let part = &mut self.parts[number];
        part.seconds = part.seconds.max(at);
        match (event, test.and_then(|test| places.get(&test))) {
            (_, Some(&known)) => self.tests[known].take(event, at, Attempt::new(number, &part.info.rig)),
            (Event::TestSelected(info), _) => {
                places.insert(info.test, self.tests.len());
                self.titles.add(&self.info.project, info);
                self.tests.push(TestResult::new(info, number));
            }
            (Event::Table(table), _) => {
                let known = self.tables.iter().position(|known| *known == table);
                part.tables.insert(&table.sheet, known.unwrap_or(self.tables.len()));
                self.tables.extend(known.is_none().then_some(table));
            }
            (Event::Requirements { list }, _) => self.listed_requirements = Some(list),
            (Event::ScreenPicture(screen), _) => self.screens.push(screen),
            (Event::Coverage(coverage), _) => part.coverage = Some(coverage),
            (Event::Note { text, .. }, _) => self.notes.push(text.clone()),
            (Event::Recovered { fault, action, .. }, _) => self.notes.push(recovery(&fault.message, action)),
            (Event::RigLost { rig, reason }, _) => part.lost_rigs.push(format!("{rig} dropped out: {reason}")),
            (Event::ShardMissing(shard), _) => {
                self.gaps
                    .push(format!("shard {}/{} is missing, so its tests are not counted", shard.index, shard.count));
            }
            (Event::RunEnded { ending, .. }, _) => part.ending = Some(ending),
            _ => {}
        }
    }

    fn settle_tests(&mut self) {
        let (parts, names_devices) = (&self.parts, self.has_several_devices());
        self.tests.iter_mut().for_each(|test| test.settle(|part| parts[part].cut_short(), names_devices));
    }

    /// What a rerun has made up for is only worth a note.
    fn settle_parts(&mut self) {
        let is_whole = self.count(Status::Interrupted) + self.count(Status::NotRun) == 0;
        let last_rerun = self.parts.iter().rposition(|part| part.info.options.rerun).unwrap_or(0);
        for (number, part) in self.parts.iter_mut().enumerate() {
            part.is_completed_by_rerun = is_whole && number < last_rerun;
            let list = if part.is_completed_by_rerun { &mut self.notes } else { &mut self.gaps };
            list.append(&mut part.lost_rigs);
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status() == status).count()
    }

    pub fn flaky_fails(&self) -> bool {
        self.parts.iter().any(|part| part.info.options.flaky_fails)
    }

    pub fn key(&self, test: &TestResult) -> TestKey {
        test.info.key(&self.info.project)
    }

    /// The path of a cell's workbook within the project, alike on every system.
    pub fn book_of(&self, cell: &CellRef) -> String {
        TestKey::book_in(&self.info.project, &cell.sheet.book)
    }

    /// A test's name with its sheet, and with its workbook where that is needed.
    pub(super) fn title(&self, test: &TestInfo) -> String {
        self.titles.title(&self.info.project, test)
    }

    /// For what is said of all its rounds together.
    pub(super) fn title_of_all_rounds(&self, test: &TestInfo) -> String {
        self.titles.title_of_all_rounds(&self.info.project, test)
    }

    pub(super) fn has_several_devices(&self) -> bool {
        self.devices.len() > 1
    }

    /// None if the run has only one.
    pub(super) fn device_of<'s>(&self, step: &'s StepRecord) -> Option<&'s str> {
        self.has_several_devices().then_some(&step.device)
    }

    /// Which of the tables an attempt found a cell in.
    pub(super) fn table_of(&self, attempt: &Attempt, cell: &CellRef) -> Option<usize> {
        self.parts[attempt.part].tables.get(&*cell.sheet).copied()
    }
}

impl<'a> Part<'a> {
    fn new(info: &'a RunInfo) -> Part<'a> {
        let (lost_rigs, tables) = Default::default();
        Part { info, ending: None, is_completed_by_rerun: false, seconds: 0.0, coverage: None, lost_rigs, tables }
    }

    /// Why it did not come to its end, if it did not.
    pub fn cut_short(&self) -> Option<&'a str> {
        match self.ending {
            Some(RunEnd::Completed) => None,
            Some(RunEnd::Stopped(reason) | RunEnd::Aborted(reason)) => Some(reason),
            Some(RunEnd::Interrupted) => Some("the run was interrupted"),
            None => Some("the run was killed"),
        }
    }

    pub(super) fn target(&self) -> &'a str {
        self.info.target_in_project.as_ref().unwrap_or(&self.info.target)
    }
}
