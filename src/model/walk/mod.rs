//! Walks a model on a rig. Each walk is a test of an ordinary run; one that fails is shrunk and saved as a workbook.

mod coverage;
mod failure;
pub mod shrink;
mod strategy;
mod trace;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

pub(super) use strategy::MoveChooser;
pub use strategy::Strategy;
pub use trace::read_trace;

use super::Stage;
use super::goal::Goal;
use super::moves::Situation;
use super::script::{DataMove, DataRowPicker, ScriptPart, Scripts};
use crate::base::{CellRef, Problem, counted, write_atomically};
use crate::journal::{Event, Phase, RunEnd, Status, StepRecord, TestId, WALKS};
use crate::plan::Plan;
use crate::rig::Rig;
use crate::runner::{Conditions, DynamicRun, Listener, ModelMove, RunningTest};
use crate::vision::Reader;
use coverage::CoverageTracker;
use trace::Trace;

const DIAGRAM: &str = "coverage.svg";
/// The run stops after this many walks in a row that end unreadable or in an error and cover nothing new.
const MAX_IN_VAIN: usize = 3;

/// What is to be walked. Times are seconds on the rig's clock.
pub struct WalkOptions<'a> {
    pub scripts: &'a Scripts<'a>,
    pub plan: &'a Plan,
    pub project: &'a Path,
    pub goal: &'a Goal,
    pub by: Strategy,
    pub seed: u64,
    /// With neither limit, the run ends when the goal is covered.
    pub seconds: Option<f64>,
    pub steps: Option<usize>,
    /// After about so many moves, a new walk begins.
    pub case_steps: usize,
    pub most_failures: usize,
    pub shrink_seconds: f64,
    /// Walks to repeat, in place of new ones.
    pub replay: Option<Vec<Vec<DataMove>>>,
    /// This is called with the coverage after each move.
    pub live: &'a dyn Fn(String),
}

/// Filters the runner's events before they reach the journal.
#[derive(Default)]
struct WalkListener {
    /// Set during shrinking. Its trials are not test results, so reports leave them out.
    is_muted: Cell<bool>,
    /// The first step of this walk that did not pass.
    failed_cell: RefCell<Option<CellRef>>,
    /// The steps of the latest trial.
    trial_steps: RefCell<Vec<StepRecord>>,
}

impl WalkListener {
    /// Returns the event if it is for the journal.
    fn filter(&self, event: Event) -> Option<Event> {
        if let Event::Step(step) = &event
            && !step.passed()
        {
            self.failed_cell.borrow_mut().get_or_insert_with(|| step.cell.clone());
        }
        match event {
            Event::Step(step) if self.is_muted.get() => self.trial_steps.borrow_mut().push(*step),
            Event::Recovered { .. } | Event::ScreenPicture(_) => return Some(event),
            _ if !self.is_muted.get() => return Some(event),
            _ => {}
        }
        None
    }
}

struct Walked {
    test: TestId,
    data_moves: Vec<DataMove>,
    status: Status,
    failed_cell: Option<CellRef>,
}

struct Walker<'a> {
    options: &'a WalkOptions<'a>,
    watch: &'a WalkListener,
    folder: PathBuf,
    trace: Trace,
    tracker: CoverageTracker<'a>,
    /// The tenths of the goal that were last reported.
    told: usize,
    steps: usize,
    has_started_up: bool,
}

pub fn run(options: &WalkOptions, rig: &mut Rig, reader: Reader, conditions: Conditions, listener: Listener) -> RunEnd {
    let (watch, folder) = (WalkListener::default(), conditions.folder.join(WALKS));
    let mut watched = |event: Event| watch.filter(event).map_or(Ok(()), &mut *listener);
    let mut dynamic_run = DynamicRun::new(options.plan, rig, reader, conditions, &mut watched);
    let made = std::fs::create_dir_all(&folder).map_err(|error| Problem::io("write", &folder, error));
    let walked = made.and_then(|()| Trace::create(folder.join(trace::FILE))).and_then(|trace| {
        let tracker = CoverageTracker::new(options.scripts.model, options.goal);
        let mut walker =
            Walker { options, watch: &watch, folder, trace, tracker, told: 0, steps: 0, has_started_up: false };
        let walked = walker.walk_all(&mut dynamic_run);
        walker.emit_coverage(&mut dynamic_run).and(walked)
    });
    if let Err(problem) = walked {
        dynamic_run.end(RunEnd::Aborted(problem.in_one_line()));
    }
    dynamic_run.finish()
}

impl<'a> Walker<'a> {
    fn walk_all(&mut self, dynamic_run: &mut DynamicRun<'a>) -> Result<(), Problem> {
        let options = self.options;
        let has_limit = options.seconds.is_some() || options.steps.is_some();
        let (mut chooser, mut row_picker) = (
            MoveChooser::new(options.scripts.model, options.goal, options.by, has_limit, options.seed),
            DataRowPicker::new(options.seed),
        );
        let deadline = options.seconds.map(|seconds| dynamic_run.now() + seconds);
        let is_late = |now: f64| deadline.is_some_and(|end| now >= end);
        let is_spent = |steps: usize| options.steps.is_some_and(|most| steps >= most);
        let (mut failures, mut in_vain) = (Vec::new(), 0);
        if options.replay.is_none() {
            dynamic_run.note(format!("the seed is {}", options.seed));
        }
        for number in 1.. {
            let (tried, steps) = (chooser.tried.count, self.steps);
            let walked = match &options.replay {
                Some(walks) if number <= walks.len() => {
                    self.run_walk(dynamic_run, Some(number), |_, made, _| walks[number - 1].get(made).copied())?
                }
                None if !is_spent(steps) && !is_late(dynamic_run.now()) && (chooser.begin() || number == 1) => self
                    .run_walk(dynamic_run, Some(number), |now, made, time| {
                        let is_long_enough = made >= options.case_steps || (made > 0 && is_late(time));
                        let next = (!is_spent(steps + made)).then(|| chooser.next(now, is_long_enough)).flatten();
                        next.map(|made| row_picker.data_move(options.scripts, made))
                    })?,
                _ => None,
            };
            let Some(walked) = walked else { break };
            options.goal.end_case(&mut chooser.tried);
            let got_nowhere = walked.data_moves.is_empty()
                || (options.replay.is_none() && options.by == Strategy::Coverage && chooser.tried.count == tried);
            in_vain = if got_nowhere && !walked.status.is_good() { in_vain + 1 } else { 0 };
            if walked.status == Status::Failed {
                if !failures.contains(&walked.failed_cell) {
                    self.shrink_and_save(dynamic_run, number, &walked)?;
                }
                failures.push(walked.failed_cell);
            }
            if failures.len() >= options.most_failures {
                dynamic_run.end(RunEnd::Stopped(format!(
                    "{} failed; with a higher --failures, the run goes on",
                    counted(failures.len() as u64, "walk")
                )));
            } else if in_vain >= MAX_IN_VAIN {
                dynamic_run.end(RunEnd::Aborted(format!("{MAX_IN_VAIN} walks in a row got no further")));
            } else if got_nowhere && walked.status.is_good() && (!has_limit || walked.data_moves.is_empty()) {
                break;
            }
        }
        Ok(())
    }

    /// Runs one walk, unless the run has ended. Only one with a number is traced and counted.
    /// `next` is told the situation, the moves so far and the time.
    fn run_walk(
        &mut self,
        dynamic_run: &mut DynamicRun<'a>,
        number: Option<usize>,
        mut next: impl FnMut(&Situation, usize, f64) -> Option<DataMove>,
    ) -> Result<Option<Walked>, Problem> {
        let (scripts, model) = (self.options.scripts, self.options.scripts.model);
        let Some(first) = model.transitions[0].cell.clone() else { return Ok(None) };
        let variant = number.map_or("trial".into(), |number| number.to_string());
        let Some(mut running_test) = dynamic_run.begin("walk", variant, first.clone()) else { return Ok(None) };
        self.watch.failed_cell.take();
        self.watch.trial_steps.take();
        let play = |running_test: &mut RunningTest<'_, 'a>, phase, parts: Vec<ScriptPart<'a>>| {
            parts.into_iter().for_each(|part| running_test.play(phase, part.sequence()))
        };
        if !self.has_started_up {
            play(&mut running_test, Phase::Setup, scripts.stage(Stage::StartUp));
            self.has_started_up = running_test.is_sound();
        }
        play(&mut running_test, Phase::Setup, scripts.opening());
        let (mut now, mut data_moves) = (model.start(self.options.goal.has_pairs), Vec::new());
        if running_test.is_sound() && number.is_some() {
            self.tracker.start(&now);
        }
        let mut last = None;
        while running_test.is_sound()
            && let Some(data_move) = next(&now, data_moves.len(), running_test.dynamic_run().now())
            && let Ok(after) = model.step(&now, data_move.made)
        {
            number.map_or(Ok(()), |number| self.trace.add(scripts, number, data_move))?;
            let sequences: Vec<_> = scripts.parts_of(data_move, &after).into_iter().map(ScriptPart::sequence).collect();
            let model_move = ModelMove {
                title: scripts.title(data_move),
                cell: model.move_cell(data_move.made).clone().unwrap_or(first.clone()),
                requirements: model.requirements_of(data_move.made, &after),
                already_met: if data_moves.is_empty() { model.requirements_at(&now) } else { Vec::new() },
            };
            running_test.transition(model_move, &sequences);
            data_moves.push(data_move);
            self.steps += usize::from(number.is_some());
            if running_test.is_sound() && number.is_some() {
                self.count(running_test.dynamic_run(), &now, data_move.made, &after)?;
            }
            (now, last) = (after, Some(data_move.made));
        }
        play(&mut running_test, Phase::Teardown, scripts.stage(Stage::TearDown));
        let (test, status) = (running_test.id(), running_test.end());
        last.into_iter()
            .filter(|_| status == Status::Failed && number.is_some())
            .for_each(|made| self.tracker.fail(made, &now));
        Ok(Some(Walked { test, data_moves, status, failed_cell: self.watch.failed_cell.take() }))
    }

    fn count(
        &mut self,
        dynamic_run: &mut DynamicRun,
        before: &Situation,
        made: usize,
        after: &Situation,
    ) -> Result<(), Problem> {
        self.tracker.pass(before, made, after);
        (self.options.live)(format!("{}: {}", counted(self.steps as u64, "move"), self.tracker.summary()));
        if self.tracker.tenths() > self.told {
            self.told = self.tracker.tenths();
            // A run that is killed still has its diagram.
            self.emit_coverage(dynamic_run)?;
        }
        Ok(())
    }

    fn emit_coverage(&self, dynamic_run: &mut DynamicRun) -> Result<(), Problem> {
        write_atomically(&self.folder.join(DIAGRAM), self.tracker.diagram().as_bytes())?;
        dynamic_run.emit(Event::Coverage(self.tracker.coverage(self.steps, format!("{WALKS}/{DIAGRAM}"))));
        Ok(())
    }
}
