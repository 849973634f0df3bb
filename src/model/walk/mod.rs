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
use crate::journal::{Coverage, Event, Phase, RunEnd, Status, WALKS};
use crate::plan::Plan;
use crate::rig::Rig;
use crate::runner::{Conditions, DynamicRun, Listener, RunningTest};
use crate::vision::Reader;
use coverage::CoverageTracker;
use trace::Trace;

const DIAGRAM: &str = "coverage.svg";
/// So many walks in a row may end in doubt or trouble without getting any further.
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
    /// Is told the coverage after each move.
    pub live: &'a dyn Fn(String),
}

/// Stands between the runner and the journal.
#[derive(Default)]
struct WalkListener {
    /// The trials of shrinking are no findings, so reports leave them out.
    is_muted: Cell<bool>,
    /// The first step of this walk that did not pass.
    culprit: RefCell<Option<CellRef>>,
}

struct Walked {
    strides: Vec<DataMove>,
    status: Status,
    culprit: Option<CellRef>,
}

struct Walker<'a> {
    tour: &'a WalkOptions<'a>,
    watch: &'a WalkListener,
    folder: PathBuf,
    trace: Trace,
    tracker: CoverageTracker<'a>,
    /// The tenths of the goal that were last reported.
    told: usize,
    steps: usize,
    has_started_up: bool,
    /// The number of the walk that was last shrunk.
    shrinking: usize,
}

pub fn run(tour: &WalkOptions, rig: &mut Rig, reader: Reader, conditions: Conditions, listener: Listener) -> RunEnd {
    let (watch, folder) = (WalkListener::default(), conditions.folder.join(WALKS));
    let mut watched = |event: Event| {
        if let Event::Step(step) = &event
            && !step.passed()
        {
            watch.culprit.borrow_mut().get_or_insert_with(|| step.cell.clone());
        }
        let is_of_the_rig = matches!(event, Event::Recovered { .. });
        if watch.is_muted.get() && !is_of_the_rig { Ok(()) } else { listener(event) }
    };
    let mut dynamic_run = DynamicRun::new(tour.plan, rig, reader, conditions, &mut watched);
    let made = std::fs::create_dir_all(&folder).map_err(|error| Problem::io("write", &folder, error));
    let walked = made.and_then(|()| Trace::create(folder.join(trace::FILE))).and_then(|trace| {
        let tracker = CoverageTracker::new(tour.scripts.model, tour.goal);
        let mut walker = Walker {
            tour,
            watch: &watch,
            folder,
            trace,
            tracker,
            told: 0,
            steps: 0,
            has_started_up: false,
            shrinking: 0,
        };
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
        let tour = self.tour;
        let has_limit = tour.seconds.is_some() || tour.steps.is_some();
        let (mut chooser, mut row_picker) = (
            MoveChooser::new(tour.scripts.model, tour.goal, tour.by, has_limit, tour.seed),
            DataRowPicker::new(tour.seed),
        );
        let deadline = tour.seconds.map(|seconds| dynamic_run.now() + seconds);
        let is_late = |now: f64| deadline.is_some_and(|end| now >= end);
        let is_spent = |steps: usize| tour.steps.is_some_and(|most| steps >= most);
        let (mut failures, mut in_vain) = (Vec::new(), 0);
        if tour.replay.is_none() {
            dynamic_run.note(format!("the seed is {}", tour.seed));
        }
        for number in 1.. {
            let (tried, steps) = (chooser.tried.count, self.steps);
            let walked = match &tour.replay {
                Some(walks) if number <= walks.len() => {
                    self.fly(dynamic_run, Some(number), |_, made, _| walks[number - 1].get(made).copied())?
                }
                None if !is_spent(steps) && !is_late(dynamic_run.now()) && (chooser.begin() || number == 1) => self
                    .fly(dynamic_run, Some(number), |now, made, time| {
                        let is_long_enough = made >= tour.case_steps || (made > 0 && is_late(time));
                        let next = (!is_spent(steps + made)).then(|| chooser.next(now, is_long_enough)).flatten();
                        next.map(|made| row_picker.stride(tour.scripts, made))
                    })?,
                _ => None,
            };
            let Some(walked) = walked else { break };
            tour.goal.end_case(&mut chooser.tried);
            let got_nowhere = walked.strides.is_empty()
                || (tour.replay.is_none() && tour.by == Strategy::Coverage && chooser.tried.count == tried);
            in_vain = if got_nowhere && !walked.status.is_good() { in_vain + 1 } else { 0 };
            if walked.status == Status::Failed {
                if !failures.contains(&walked.culprit) {
                    self.shrink_and_save(dynamic_run, number, &walked)?;
                }
                failures.push(walked.culprit);
            }
            if failures.len() >= tour.most_failures {
                dynamic_run.end(RunEnd::Stopped(format!(
                    "{} failed; with a higher --failures, the run goes on",
                    counted(failures.len() as u64, "walk")
                )));
            } else if in_vain >= MAX_IN_VAIN {
                dynamic_run.end(RunEnd::Aborted(format!("{MAX_IN_VAIN} walks in a row got no further")));
            } else if got_nowhere && walked.status.is_good() && (!has_limit || walked.strides.is_empty()) {
                break;
            }
        }
        Ok(())
    }

    /// Runs one walk, unless the run has ended. Only one with a number is traced and counted.
    /// `next` is told the situation, the moves so far and the time.
    fn fly(
        &mut self,
        dynamic_run: &mut DynamicRun<'a>,
        number: Option<usize>,
        mut next: impl FnMut(&Situation, usize, f64) -> Option<DataMove>,
    ) -> Result<Option<Walked>, Problem> {
        let (scripts, model) = (self.tour.scripts, self.tour.scripts.model);
        let Some(first) = model.transitions[0].cell.clone() else { return Ok(None) };
        let variant = number.map_or_else(|| format!("{}, shrunk", self.shrinking), |number| number.to_string());
        let Some(mut running_test) = dynamic_run.begin("walk", variant, first.clone()) else { return Ok(None) };
        self.watch.culprit.take();
        let play = |running_test: &mut RunningTest<'_, 'a>, phase, cues: Vec<ScriptPart<'a>>| {
            cues.into_iter().for_each(|cue| running_test.play(phase, cue.sequence()))
        };
        if !self.has_started_up {
            play(&mut running_test, Phase::Setup, scripts.stage(Stage::StartUp));
            self.has_started_up = running_test.is_sound();
        }
        play(&mut running_test, Phase::Setup, scripts.opening());
        let (mut now, mut strides) = (model.start(self.tour.goal.has_pairs), Vec::new());
        if running_test.is_sound() && number.is_some() {
            self.tracker.start(&now);
        }
        let mut last = None;
        while running_test.is_sound()
            && let Some(stride) = next(&now, strides.len(), running_test.dynamic_run().now())
            && let Ok(after) = model.step(&now, stride.made)
        {
            number.map_or(Ok(()), |number| self.trace.add(scripts, number, stride))?;
            let sequences: Vec<_> = scripts.cues(stride, &after).into_iter().map(ScriptPart::sequence).collect();
            running_test.transition(
                scripts.title(stride),
                model.move_cell(stride.made).clone().unwrap_or(first.clone()),
                &sequences,
            );
            strides.push(stride);
            self.steps += usize::from(number.is_some());
            if running_test.is_sound() && number.is_some() {
                self.count(running_test.dynamic_run(), &now, stride.made, &after)?;
            }
            (now, last) = (after, Some(stride.made));
        }
        play(&mut running_test, Phase::Teardown, scripts.stage(Stage::TearDown));
        let status = running_test.end();
        last.into_iter()
            .filter(|_| status == Status::Failed && number.is_some())
            .for_each(|made| self.tracker.fail(made, &now));
        Ok(Some(Walked { strides, status, culprit: self.watch.culprit.take() }))
    }

    fn count(
        &mut self,
        dynamic_run: &mut DynamicRun,
        before: &Situation,
        made: usize,
        after: &Situation,
    ) -> Result<(), Problem> {
        self.tracker.pass(before, made, after);
        let progress = format!("{}: {}", counted(self.steps as u64, "move"), self.tracker.summary());
        (self.tour.live)(progress.clone());
        if self.tracker.tenths() > self.told {
            self.told = self.tracker.tenths();
            dynamic_run.note(progress);
            // A run that is killed still has its diagram.
            self.emit_coverage(dynamic_run)?;
        }
        Ok(())
    }

    fn emit_coverage(&self, dynamic_run: &mut DynamicRun) -> Result<(), Problem> {
        write_atomically(&self.folder.join(DIAGRAM), self.tracker.diagram().as_bytes())?;
        let summary = format!("{} in {}", self.tracker.summary(), counted(self.steps as u64, "move"));
        dynamic_run.emit(Event::Coverage(Coverage { summary, diagram: format!("{WALKS}/{DIAGRAM}") }));
        Ok(())
    }
}
