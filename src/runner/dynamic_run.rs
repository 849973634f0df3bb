//! Runs tests that no plan lists. The caller, such as a walk through a state model, chooses each step as it goes.

use std::time::Duration;

use super::secrets::HiddenAreas;
use super::test::TestRun;
use super::{Conditions, Listener, Runner, announce_test};
use crate::base::{CellRef, Outcome, Stop, Variables, Verdict, each_name_once};
use crate::device::Device;
use crate::journal::{Event, Phase, RunEnd, Status, StepKind, TestId, TestInfo};
use crate::plan::{Plan, Sequence};
use crate::rig::Rig;
use crate::vision::Reader;

pub struct DynamicRun<'a> {
    runner: Runner<'a>,
    next: TestId,
}

/// A step that no workbook holds.
pub struct ExternalStep {
    pub title: String,
    /// Stands for the step in the reports.
    pub cell: CellRef,
    pub device: usize,
    pub types_secret: bool,
}

/// One move of a walk through a model.
pub struct ModelMove {
    pub title: String,
    pub cell: CellRef,
    pub requirements: Vec<String>,
    /// The requirements that were met before the move, and that no step has named yet. A failure does not concern them.
    pub already_met: Vec<String>,
}

/// A test that has begun.
pub struct RunningTest<'p, 'a> {
    dynamic_run: &'p mut DynamicRun<'a>,
    run: TestRun<'a>,
}

impl<'a> DynamicRun<'a> {
    pub fn new(
        plan: &'a Plan,
        rig: &'a mut Rig,
        reader: Reader,
        conditions: Conditions<'a>,
        listener: Listener<'a>,
    ) -> DynamicRun<'a> {
        DynamicRun { runner: Runner::new(plan, rig, reader, conditions, listener), next: 0 }
    }

    /// None if the run has ended. `cell` stands for the test in reports.
    pub fn begin(&mut self, name: &'a str, variant: String, cell: CellRef) -> Option<RunningTest<'_, 'a>> {
        if self.has_ended() {
            return None;
        }
        let (test, variant, description, tags) = (self.next, Some(variant), String::new(), Vec::new());
        self.next += 1;
        self.emit(Event::TestSelected(TestInfo {
            test,
            name: name.into(),
            variant,
            round: None,
            description,
            tags,
            requirements: Vec::new(),
            cell,
        }));
        let run = self.runner.start_test(test, name, &Variables::default())?;
        Some(RunningTest { dynamic_run: self, run })
    }

    /// Returns the variables of the maps their values, for external steps.
    pub fn set_variables(&mut self, variables: &Variables) {
        self.runner.devices.iter_mut().flatten().for_each(|device| device.variables = variables.clone());
    }

    pub fn has_ended(&self) -> bool {
        self.runner.cutoff.is_some()
    }

    /// Ends the run, unless it has ended.
    pub fn end(&mut self, ending: RunEnd) {
        self.runner.end(ending);
    }

    /// Seconds on the rig's clock.
    pub fn now(&self) -> f64 {
        self.runner.now()
    }

    pub fn emit(&mut self, event: Event) {
        self.runner.emit(event);
    }

    pub fn note(&mut self, text: String) {
        self.runner.note(None, text);
    }

    /// Leaves the finger up and parked, and every picture written.
    pub fn finish(self) -> RunEnd {
        self.runner.finish()
    }
}

impl<'a> RunningTest<'_, 'a> {
    pub fn dynamic_run(&mut self) -> &mut DynamicRun<'a> {
        self.dynamic_run
    }

    pub fn id(&self) -> TestId {
        self.run.id
    }

    /// Whether all has passed so far, and the run goes on.
    pub fn is_sound(&self) -> bool {
        self.run.finding.is_none() && !self.dynamic_run.has_ended()
    }

    /// After a step that did not pass, only a teardown still runs.
    pub fn play(&mut self, phase: Phase, sequence: &'a Sequence) {
        if !self.dynamic_run.runner.may_touch() || !(phase == Phase::Teardown || self.is_sound()) {
            return;
        }
        let (DynamicRun { runner, next }, run) = (&mut *self.dynamic_run, &mut self.run);
        (run.phase, run.checks_only, run.pending_wait, run.screen, run.next_row) =
            (phase, false, Duration::ZERO, None, *next);
        for row in sequence.rows() {
            if let Err(problem) = announce_test(row, Some(format!("in {}", run.name)), None, next, runner.listener) {
                runner.end(RunEnd::Aborted(problem.message));
            }
        }
        _ = runner.run_sequence(run, sequence);
    }

    /// Plays sequences as one transition of a model, and records how that went.
    pub fn transition(&mut self, model_move: ModelMove, sequences: &[&'a Sequence]) {
        let ModelMove { title, cell, requirements, already_met } = model_move;
        self.run.phase = Phase::Test;
        let device = sequences.first().map_or(0, |sequence| sequence.device);
        let mut step = self.dynamic_run.runner.begin(&self.run, StepKind::Transition, device, cell, title);
        sequences.iter().for_each(|sequence| self.play(Phase::Test, sequence));
        step.outcome = match self.run.finding {
            None if self.is_sound() => Some(Outcome::Passed),
            Some((Status::Failed, _)) => Some(Outcome::Failed),
            Some((Status::Unreadable, _)) => Some(Outcome::Unreadable),
            _ => None,
        };
        let already_met = already_met.into_iter().filter(|_| step.passed());
        step.requirements = each_name_once(already_met.chain(requirements));
        self.dynamic_run.runner.record(step);
    }

    /// Lets `perform` use the devices, which are in the order of [`Plan::devices`], and records the result.
    pub fn external_step(
        &mut self,
        step: ExternalStep,
        perform: impl FnOnce(&mut [Option<Device>]) -> Result<Verdict, Stop>,
    ) {
        let (runner, device) = (&mut self.dynamic_run.runner, step.device);
        self.run.phase = Phase::Test;
        let record = runner.begin(&self.run, StepKind::Eval, device, step.cell, step.title);
        if step.types_secret {
            runner.redactor.update(device, HiddenAreas::begin_typing);
        }
        let verdict = perform(&mut runner.devices);
        _ = runner.conclude(&mut self.run, record, device, verdict, step.types_secret);
    }

    pub fn end(self) -> Status {
        self.dynamic_run.runner.end_test(self.run).0
    }
}
