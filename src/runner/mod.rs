//! Carries out a plan on a rig, and tells what happens as events.
//!
//! `schedule` goes from test to test; `test` runs one, `step` does one thing in it. Waiting for the screen is the
//! device's job, so nothing here looks twice.

mod call;
mod capture;
mod dynamic_run;
mod operator;
mod pictures;
mod schedule;
mod step;
mod test;
mod video;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub use dynamic_run::{DynamicRun, RunningTest};
pub use operator::PauseOptions;
pub use schedule::Schedule;

use crate::base::{Clock, Interrupt, Problem, Settings, Stop, Variables};
use crate::device::Device;
use crate::journal::{Event, RunEnd, TestId, TestInfo};
use crate::plan::{Ask, Plan, Scope, Test};
use crate::rig::Rig;
use crate::vision::Reader;
use pictures::Pictures;
use video::Recorder;

/// Takes each event as it happens. If it cannot keep one, the run ends: a verdict that is not recorded is worthless.
pub type Listener<'a> = &'a mut dyn FnMut(Event) -> Result<(), Problem>;

pub struct Conditions<'a> {
    pub settings: &'a Settings,
    /// The run's folder, for pictures.
    pub folder: &'a Path,
    /// Whether to record the run.
    pub video: bool,
    pub interrupt: Interrupt,
    /// The operator, if there is one.
    pub ask: Option<Ask<'a>>,
}

/// Why no further test starts.
enum Cutoff {
    Set(String),
    Run(RunEnd),
}

struct Runner<'a> {
    plan: &'a Plan,
    rig: &'a mut Rig,
    /// As [`Plan::devices`].
    devices: Vec<Option<Device>>,
    conditions: Conditions<'a>,
    clock: Clock,
    listener: Listener<'a>,
    pictures: Pictures,
    recorder: Recorder,
    /// The scope that was last in use, spelt out.
    variables: (Scope, Variables),
    /// The rig must recover from this before the next test.
    fault: Option<Problem>,
    cutoff: Option<Cutoff>,
    failed_setups: u32,
    last_device: usize,
    attendance: PauseOptions,
    /// What the last step saw, for an operator who goes step by step.
    last_result: Option<String>,
    /// Whether the test that is running gets another attempt if it does not pass.
    may_retry: bool,
    /// Why that test, and each of its rows, first did not pass.
    setbacks: HashMap<TestId, String>,
}

/// The events that say what a plan holds. They come before the rig is opened, so that a run that never starts still
/// lists its tests as not run.
pub fn announce(plan: &Plan, listener: Listener) -> Result<(), Problem> {
    plan.workbooks
        .iter()
        .cloned()
        .map(Event::Workbook)
        .chain(plan.tables().map(Event::Table))
        .try_for_each(&mut *listener)?;
    let mut next = 0;
    plan.tests
        .iter()
        .try_for_each(|test| announce_test(test, plan.secrets.conditions(test), test.round, &mut next, listener))
}

/// A test's rows have the numbers that follow its own.
fn announce_test(
    test: &Test,
    variant: Option<String>,
    round: Option<u32>,
    next: &mut TestId,
    listener: Listener,
) -> Result<(), Problem> {
    let within = format!("in {}", test.name());
    let within = variant.as_ref().map_or(within.clone(), |variant| format!("{within}, {variant}"));
    listener(Event::TestSelected(TestInfo {
        test: *next,
        name: test.name().into(),
        variant,
        round,
        description: test.description().into(),
        tags: test.tags().map(String::from).collect(),
        cell: test.title(),
    }))?;
    *next += 1;
    test.rows().into_iter().try_for_each(|row| announce_test(row, Some(within.clone()), round, next, listener))
}

/// Runs the tests that [`announce`] has listed, once each. It leaves the finger up and parked, and every picture written.
pub fn run<'a>(
    plan: &'a Plan,
    rig: &'a mut Rig,
    reader: Reader,
    conditions: Conditions<'a>,
    listener: Listener<'a>,
) -> RunEnd {
    Schedule::new(plan, 1, conditions.settings.on_fail, 0, PauseOptions::default())
        .run(plan, rig, reader, conditions, listener)
}

impl<'a> Runner<'a> {
    fn new(
        plan: &'a Plan,
        rig: &'a mut Rig,
        reader: Reader,
        conditions: Conditions<'a>,
        listener: Listener<'a>,
    ) -> Runner<'a> {
        let (reader, clock) = (Rc::new(RefCell::new(reader)), rig.clock());
        let recorder = Recorder::new(plan, rig, conditions.folder, conditions.video);
        let devices = plan.devices.iter().enumerate().map(|(index, device)| {
            let (map, screen) = (device.map.clone()?, recorder.filming(index, rig.screen(&device.name)?));
            Some(Device::new(
                screen,
                map,
                reader.clone(),
                conditions.settings,
                clock.clone(),
                conditions.interrupt.clone(),
            ))
        });
        Runner {
            plan,
            devices: devices.collect(),
            rig,
            pictures: Pictures::new(conditions.folder),
            recorder,
            conditions,
            clock,
            listener,
            variables: Default::default(),
            fault: None,
            cutoff: None,
            failed_setups: 0,
            last_device: 0,
            attendance: PauseOptions::default(),
            last_result: None,
            may_retry: false,
            setbacks: HashMap::new(),
        }
    }

    fn finish(mut self) -> RunEnd {
        // Ctrl-C also reaches a camera's helper program, whose end may have been seen first, as a rig fault.
        if self.conditions.interrupt.check().is_err() {
            self.end(RunEnd::Interrupted);
        }
        self.rig.finish();
        let at = self.now();
        for text in self.pictures.finish().into_iter().chain(self.recorder.finish()) {
            // The run's last event meets the same trouble, and tells of it.
            _ = (self.listener)(Event::Note { test: None, at, text });
        }
        match self.cutoff {
            Some(Cutoff::Run(ending)) => ending,
            _ => RunEnd::Completed,
        }
    }

    /// Gives whether a test may start, once the rig has recovered if it had to.
    fn get_ready(&mut self) -> bool {
        if self.cutoff.is_some() {
            return false;
        }
        let mut prepare = || -> Result<(), Stop> {
            self.conditions.interrupt.check()?;
            let fault = match self.fault.take().map_or_else(|| self.rig.check(), |fault| Err(Stop::Rig(fault))) {
                Err(Stop::Rig(fault)) => fault,
                sound => return sound,
            };
            let action = self.rig.recover()?;
            self.forget();
            self.emit(Event::Recovered { at: self.now(), fault, action });
            Ok(())
        };
        match prepare() {
            Ok(()) => {}
            Err(Stop::Interrupted) => self.end(RunEnd::Interrupted),
            Err(Stop::Rig(problem) | Stop::Test(problem)) => {
                self.end(RunEnd::Aborted(format!("the rig could not recover: {}", problem.in_one_line())));
            }
        }
        self.cutoff.is_none()
    }

    /// The first reason to end the run stands, unless the operator interrupts.
    fn end(&mut self, ending: RunEnd) {
        if ending == RunEnd::Interrupted || !matches!(self.cutoff, Some(Cutoff::Run(_))) {
            self.cutoff = Some(Cutoff::Run(ending));
        }
    }

    /// Something other than the finger may have changed the screens.
    fn forget(&mut self) {
        self.devices.iter_mut().flatten().for_each(Device::forget);
    }

    fn finish_touches(&mut self) -> Result<(), Stop> {
        self.devices.iter_mut().flatten().try_for_each(Device::finish_touches)
    }

    fn now(&self) -> f64 {
        (self.clock.now().seconds() * 1000.0).round() / 1000.0
    }

    fn emit(&mut self, event: Event) {
        if let Err(problem) = (self.listener)(event) {
            self.end(RunEnd::Aborted(problem.message));
        }
    }

    fn note(&mut self, test: Option<TestId>, text: String) {
        self.emit(Event::Note { test, at: self.now(), text });
    }
}
