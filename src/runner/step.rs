//! Carries out one step of a test, and records it with its evidence.

use std::time::Duration;

use super::pictures::Worth;
use super::secrets::HiddenAreas;
use super::test::{Skipped, TestRun, reason_of};
use super::{Runner, call, capture};
use crate::base::{CellRef, Problem, Stop, Time, Variables, Verdict};
use crate::device::Device;
use crate::journal::{self, Event, StepKind};
use crate::plan::{BlockMode, BlockRun, Form, ROUND, Secrets, Sequence, SequenceAction, Step, StepJob, Task};
use crate::vision::Picture;

/// How old the last frame may be when a step ends.
const FRAME_AGE: Duration = Duration::from_secs(1);
/// After so many rounds of a test's loops, the pictures of passed steps add nothing.
const ROUNDS_WITH_PICTURES: u64 = 20;

fn shows_of(block: &BlockRun) -> String {
    block.screen.shows.iter().flat_map(|shows| shows.texts()).collect::<Vec<_>>().join(" ")
}

impl Runner<'_> {
    /// What the sequence's variables are now.
    fn variables(&mut self, run: &TestRun, sequence: &Sequence) -> Variables {
        if self.variables.0 != sequence.scope {
            self.variables = (sequence.scope.clone(), sequence.scope.all());
        }
        let mut variables = self.variables.1.clone();
        run.stored.iter().for_each(|(name, value)| variables.store(name, value));
        if let Some(round) = run.rounds.last().filter(|_| variables.find(ROUND).is_none()) {
            variables.set(ROUND, round.to_string());
        }
        self.redactor.learn(&self.plan.secrets, &variables);
        variables
    }

    /// Lets `work` use a device, unless the operator has interrupted.
    pub(super) fn on_device<T>(
        &mut self,
        run: &mut TestRun,
        sequence: &Sequence,
        device: usize,
        work: impl FnOnce(&mut Device) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.wait_and_watch(std::mem::take(&mut run.pending_wait))?;
        self.conditions.interrupt.check()?;
        // What was pressed on one device, such as a call, may take its time to show on another.
        if std::mem::replace(&mut self.last_device, device) != device {
            self.finish_touches()?;
            self.forget();
        }
        let variables = self.variables(run, sequence);
        let device = self.devices[device].as_mut().ok_or_else(|| Stop::Test(Problem::new("the device is not open")))?;
        device.variables = variables;
        work(device)
    }

    pub(super) fn presses(&mut self, run: &TestRun, sequence: &Sequence, step: &Step) -> bool {
        let variables = self.variables(run, sequence);
        let action = || self.plan.compiler.compile(step, sequence.source(step).1, &variables);
        step.job == StepJob::Act || action().is_ok_and(|action| action.presses())
    }

    /// Whether the `shows` text of its screen uses a secret.
    pub(super) fn has_secret_title(&self, block: &BlockRun) -> bool {
        self.plan.secrets.taint(&shows_of(block))
    }

    /// Hides the secrets that the block's screen may show.
    pub(super) fn expect_screen(&mut self, block: &BlockRun) {
        self.redactor.update(block.device, |areas, _| areas.expect_screen(&block.screen));
        if self.has_secret_title(block) {
            self.redactor.begin_secret(block.device, None, false);
        }
    }

    /// Returns whether the block is to run.
    pub(super) fn enter_screen(
        &mut self,
        run: &mut TestRun,
        sequence: &Sequence,
        block: &BlockRun,
    ) -> Result<bool, Skipped> {
        let mut record = self.begin(run, StepKind::Screen, block.device, sequence.header(block).0, shows_of(block));
        record.block = Some(sequence.block_name(block).into());
        let (mut showing, secret) = (true, self.has_secret_title(block));
        self.expect_screen(block);
        let verdict = self.on_device(run, sequence, block.device, |device| match block.block_mode {
            BlockMode::IfShowing => {
                showing = device.is_showing(&block.screen)?;
                Ok(Verdict::passed())
            }
            BlockMode::AsWritten | BlockMode::Verify | BlockMode::Condition => device.arrive(&block.screen),
        });
        if !showing {
            record.notes.push("the screen was not showing, so the block was left out".into());
        }
        // The device has taken note of the screen, but there was nothing to wait for.
        if block.screen.shows.is_none() && verdict.is_ok() {
            return Ok(true);
        }
        let record = self.conclude(run, record, block.device, verdict, secret)?;
        if showing && record.passed() {
            self.redactor.update(block.device, HiddenAreas::screen_seen);
        }
        // On another screen, the block's objects are not there to be read or pressed.
        if !record.passed() && run.checks_only {
            return Err(Skipped);
        }
        Ok(showing && record.passed())
    }

    pub(super) fn run_step(
        &mut self,
        run: &mut TestRun,
        sequence: &Sequence,
        block: &BlockRun,
        step: &Step,
    ) -> Result<(), Skipped> {
        if run.checks_only && self.presses(run, sequence, step) {
            return Err(Skipped);
        }
        let (plan, (cell, text)) = (self.plan, sequence.source(step));
        let (secret, form) = (plan.secrets.cover(step, text), Form::of(text).map(Form::untimed));
        let kind = match step.job {
            StepJob::Act => StepKind::Act,
            StepJob::Check => StepKind::Check,
            StepJob::Generate | StepJob::Store => StepKind::Capture,
        };
        let mut record = self.begin(run, kind, block.device, cell, text.into());
        (record.mode, record.block) = (Some(block.mode), Some(sequence.block_name(block).into()));
        record.object = Some(step.object.name.clone());
        self.pause_before_step(run, &record, step, secret)?;
        if secret {
            let presses = self.presses(run, sequence, step);
            self.redactor.begin_secret(block.device, Some(&step.object), presses);
        }
        let mut still_holds = false;
        let verdict = self.on_device(run, sequence, block.device, |device| {
            if !matches!(form, Ok(Form::Text(_))) {
                record.value = device.variables.expand(text).map_or(text.into(), String::from);
            }
            if step.job == StepJob::Generate
                && let Some(verdict) = capture::try_old_value(plan, step, text, device)?
            {
                still_holds = true;
                return Ok(verdict.seeing(text));
            }
            plan.compiler.compile(step, text, &device.variables).map_err(Stop::Test)?.run(device)
        });
        let verdict = verdict.map(|verdict| match (kind, &verdict.seen) {
            (StepKind::Capture, None) if verdict.is_pass() => Verdict::unreadable("it gave no value to keep"),
            (_, Some(seen)) if step.job == StepJob::Generate && self.redactor.holds_secret(seen) => {
                Verdict::unreadable("it shows a secret value, which is never written into a workbook").seeing(seen)
            }
            _ => verdict,
        });
        let kept = verdict.as_ref().ok().filter(|verdict| verdict.is_pass()).and_then(|verdict| verdict.seen.clone());
        let verdict = verdict.map(|verdict| if secret { verdict } else { self.with_move(verdict, block, step) });
        let record = self.conclude(run, record, block.device, verdict, secret)?;
        match (step.job, form, kept) {
            (StepJob::Store, Ok(Form::Store(name)), Some(seen)) => run.stored.set(name, seen),
            (StepJob::Generate, _, Some(seen)) => {
                let seen = (!still_holds).then_some(seen.as_str());
                self.keep_capture(&mut run.captures, (block.device, step), &record, text, seen);
            }
            _ => {}
        }
        Ok(())
    }

    /// A verdict that did not pass says so if its object seems to have moved.
    fn with_move(&mut self, verdict: Verdict, block: &BlockRun, step: &Step) -> Verdict {
        let device = self.devices[block.device].as_mut().filter(|_| !verdict.is_pass());
        let picture = device.and_then(Device::snapshot);
        let Some(note) = picture.and_then(|it| self.moved.note(&step.object, &block.screen.name, &it)) else {
            return verdict;
        };
        Verdict { why: Some(verdict.why.map_or(note.clone(), |why| format!("{why}; {note}"))), ..verdict }
    }

    pub(super) fn run_action(
        &mut self,
        run: &mut TestRun,
        sequence: &Sequence,
        action: &SequenceAction,
    ) -> Result<(), Skipped> {
        let kind = match &action.task {
            Task::Wait(span) if run.checks_only => {
                run.pending_wait += *span;
                return Ok(());
            }
            Task::Wait(_) => StepKind::Wait,
            Task::Device => StepKind::Device,
            Task::Eval(eval) if run.checks_only && eval.presses() => return Err(Skipped),
            Task::Eval(_) => StepKind::Eval,
            _ if run.checks_only => return Err(Skipped),
            Task::Call { .. } => StepKind::Call,
            Task::Pause => StepKind::Pause,
        };
        let mut record = self.begin(run, kind, action.device, sequence.cell(), action.line.clone());
        if !matches!(action.task, Task::Pause | Task::Device) {
            self.pause_before(run, &record, &action.line)?;
        }
        let secret = self.plan.secrets.taint(&action.line);
        if secret && kind == StepKind::Eval {
            self.redactor.begin_secret(action.device, None, true);
        }
        let verdict = self.perform(run, sequence, action, &mut record.notes);
        if !matches!(action.task, Task::Wait(_)) {
            run.screen = None;
        }
        self.conclude(run, record, action.device, verdict, secret).map(drop)
    }

    fn perform(
        &mut self,
        run: &mut TestRun,
        sequence: &Sequence,
        action: &SequenceAction,
        notes: &mut Vec<String>,
    ) -> Result<Verdict, Stop> {
        let interrupt = self.conditions.interrupt.clone();
        interrupt.check()?;
        // Taps are queued, and all of these count from the last one.
        self.finish_touches()?;
        match (&action.task, self.conditions.ask) {
            (Task::Eval(eval), _) => return self.on_device(run, sequence, action.device, |device| eval.run(device)),
            (Task::Device, _) => {}
            (Task::Wait(span), _) => self.wait_and_watch(*span)?,
            (Task::Pause, None) => notes.push("there is no operator, so the test went on".into()),
            (Task::Pause, Some(ask)) => {
                ask(&format!("Test {} pauses at {}. Press Enter to go on:", run.name, sequence.cell()), "");
                self.forget();
                interrupt.check()?;
            }
            (Task::Call { command, arguments }, _) => {
                let variables = self.variables(run, sequence);
                let arguments = arguments.iter().map(|argument| variables.expand(argument).map(String::from));
                let arguments: Vec<String> = arguments.collect::<Result<_, _>>().map_err(Stop::Test)?;
                let limit = Duration::from_secs(self.conditions.settings.call_timeout_s.into());
                // A program may repeat its arguments.
                let output = Some(notes).filter(|_| !self.plan.secrets.taint(&action.line));
                self.devices.iter_mut().flatten().try_for_each(Device::expect_call)?;
                self.rig.instruments().begin_action();
                let called = call::run(command, &arguments, limit, &interrupt, output);
                self.devices.iter_mut().flatten().for_each(Device::note_call);
                self.rig.instruments().keep_printed(called?);
            }
        }
        Ok(Verdict::passed())
    }

    pub(super) fn begin(
        &self,
        run: &TestRun,
        kind: StepKind,
        device: usize,
        cell: CellRef,
        value: String,
    ) -> journal::StepRecord {
        journal::StepRecord {
            test: run.id,
            phase: run.phase,
            kind,
            at: self.now(),
            seconds: 0.0,
            device: self.plan.devices[device].name.clone(),
            cell,
            mode: None,
            block: None,
            object: None,
            value,
            outcome: None,
            seen: None,
            why: None,
            area: None,
            touches: Vec::new(),
            crop: None,
            crop_area: None,
            size: None,
            screen: None,
            clip: None,
            video: self.recorder.position(device),
            notes: Vec::new(),
            popups: Vec::new(),
            rounds: run.rounds.clone(),
            log: Vec::new(),
            requirements: Vec::new(),
        }
    }

    /// Records how a step ended, and updates the state of the test.
    pub(super) fn conclude(
        &mut self,
        run: &mut TestRun,
        mut step: journal::StepRecord,
        device: usize,
        verdict: Result<Verdict, Stop>,
        secret: bool,
    ) -> Result<journal::StepRecord, Skipped> {
        let verdict = verdict.map_err(|stop| match stop {
            Stop::Test(problem) if secret && step.kind != StepKind::Call => Stop::Test(Secrets::redact(problem)),
            stop => stop,
        });
        match &verdict {
            Ok(verdict) => {
                (step.outcome, step.seen, step.why) = (Some(verdict.outcome), verdict.seen.clone(), verdict.why.clone())
            }
            Err(stop) => step.why = Some(reason_of(stop)),
        }
        let was_interrupted = verdict == Err(Stop::Interrupted);
        let worth = match step.kind {
            _ if !step.passed() => Worth::Important,
            _ if !step.rounds.is_empty() && run.rounds_begun > ROUNDS_WITH_PICTURES => Worth::Repeated,
            StepKind::Capture => Worth::Important,
            _ => Worth::Routine,
        };
        self.add_evidence(&mut step, device, secret, worth);
        if !step.passed() && !was_interrupted && !secret {
            self.add_screen(&mut step, device);
        }
        let size = self.devices[device].as_ref().map(Device::size);
        step.size = size.filter(|_| step.screen.is_some() || !step.touches.is_empty());
        self.redactor.update(device, |areas, _| areas.end_step());
        if !step.passed() && run.finding.is_none() && !was_interrupted {
            step.clip = self.recorder.clip(device, &step);
        }
        self.remember_result(&step);
        self.record(step.clone());
        match verdict {
            Ok(verdict) if verdict.is_pass() => {}
            Ok(verdict) => self.fail(run, verdict.outcome, step.finding()),
            Err(stop) => {
                // The test keeps its first finding, but a later fault must be reported too.
                if run.finding.is_some() && stop != Stop::Interrupted {
                    self.note(Some(run.id), step.finding());
                }
                return Err(self.stop(run, stop, step.finding()));
            }
        }
        Ok(step)
    }

    /// Adds what the device saw and did, with all secrets hidden.
    fn add_evidence(&mut self, step: &mut journal::StepRecord, device: usize, secret: bool, worth: Worth) {
        let evidence = self.devices[device].as_mut().map(Device::take_evidence).unwrap_or_default();
        step.notes.extend(evidence.notes);
        step.popups = evidence.popups;
        self.add_log(step, device, secret);
        if self.redactor.hide_in_step(step, secret) {
            (step.area, step.touches) = (evidence.area, evidence.touches);
            let began = Time(Duration::from_secs_f64(step.at));
            let crop = evidence.crop.and_then(|crop| self.redactor.hide_in_picture(device, crop, began));
            step.crop_area = crop.as_ref().map(|crop| crop.area);
            step.crop = crop.and_then(|crop| self.keep_picture(crop, worth));
        }
    }

    fn add_screen(&mut self, step: &mut journal::StepRecord, device: usize) {
        let screen = self.devices[device].as_mut().and_then(Device::snapshot);
        let screen = screen.and_then(|it| self.redactor.hide_in_picture(device, it, self.clock.now() - FRAME_AGE));
        step.screen = screen.and_then(|screen| self.keep_picture(screen, Worth::Important));
    }

    pub(super) fn keep_picture(&mut self, picture: Picture, worth: Worth) -> Option<String> {
        self.pictures.keep(picture, worth, self.redactor.values_for_picture(worth != Worth::Important))
    }

    pub(super) fn record(&mut self, mut step: journal::StepRecord) {
        step.seconds = ((self.now() - step.at) * 1000.0).round() / 1000.0;
        let outcome = step.outcome.map_or("Error".into(), |outcome| format!("{outcome:?}"));
        tracing::debug!("{} {}: {outcome} after {} s", step.cell, step.subject(), step.seconds);
        self.emit(Event::Step(step.into()));
    }
}
