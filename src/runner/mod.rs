//! Carries out a plan on a rig, and reports what happens as events.
//!
//! `schedule` goes from test to test, `test` runs one test, and `step` carries out one step. Only the device waits for
//! the screen.

mod anticipate;
mod call;
mod capture;
mod condition;
mod contact_sheet;
mod control;
mod device_log;
mod dynamic_run;
mod instruments;
mod keep_capture;
mod operator;
mod pictures;
mod schedule;
mod secrets;
mod step;
mod test;
mod video;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

pub use call::run as run_command;
pub use dynamic_run::{DynamicRun, ExternalStep, ModelMove, RunningTest};
pub use operator::PauseOptions;
pub use schedule::Schedule;

use crate::base::{CellRef, Clock, Interrupt, Problem, ProblemKind, RigFault, Settings, Stop, Variables};
use crate::device::Device;
use crate::journal::{Event, RunEnd, TestId, TestInfo};
use crate::mapping::MovedObjects;
use crate::plan::{Ask, Plan, Scope, Test};
use crate::rig::Rig;
use crate::vision::Reader;
use device_log::DeviceLog;
use pictures::Pictures;
use secrets::Redactor;
use video::{RecordedScreen, Recorder};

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
    redactor: Redactor,
    device_log: DeviceLog,
    /// The cell and the device of the last step, on a rig with consoles. A fatal line is reported there.
    last_step: Option<(CellRef, usize)>,
    moved: MovedObjects,
    /// The scope that was last in use, with its variables.
    variables: (Scope, Variables),
    /// The rig must recover from this before the next test.
    fault: Option<Problem>,
    cutoff: Option<Cutoff>,
    failed_setups: u32,
    last_device: usize,
    pauses: PauseOptions,
    /// What the last step saw, for an operator who goes step by step.
    last_result: Option<String>,
    /// Whether the test that is running gets another attempt if it does not pass.
    may_retry: bool,
    /// Why that test, and each of its rows, first did not pass.
    first_failures: HashMap<TestId, String>,
    /// Each device, screen and language that the contact sheet has a picture of.
    pictured: HashSet<(usize, &'a str, &'a str)>,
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
        requirements: test.requirements(),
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

/// Only a person may let the robot move again, so the run ends.
fn is_safety_stop(fault: &Problem) -> bool {
    fault.kind == ProblemKind::Rig(RigFault::SafetyStop)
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
        let redactor = Redactor::new(plan, clock.clone());
        let Conditions { settings, folder, video, .. } = conditions;
        let recorder = Recorder::new(plan, rig, redactor.clone(), settings, folder, video);
        let devices = plan.devices.iter().enumerate().map(|(index, device)| {
            let (map, screen) = (device.map.clone()?, rig.screen(&device.name)?);
            let screen = Box::new(RecordedScreen {
                screen,
                device: index,
                recorder: recorder.clone(),
                redactor: redactor.clone(),
            });
            Some(
                Device::new(
                    screen,
                    map,
                    reader.clone(),
                    conditions.settings,
                    clock.clone(),
                    conditions.interrupt.clone(),
                )
                .with_instruments(rig.instruments()),
            )
        });
        Runner {
            plan,
            devices: devices.collect(),
            rig,
            pictures: Pictures::new(folder, settings.clone()),
            recorder,
            redactor,
            device_log: DeviceLog::new(folder),
            last_step: None,
            moved: MovedObjects::new(reader),
            conditions,
            clock,
            listener,
            variables: Default::default(),
            fault: None,
            cutoff: None,
            failed_setups: 0,
            last_device: 0,
            pauses: PauseOptions::default(),
            last_result: None,
            may_retry: false,
            first_failures: HashMap::new(),
            pictured: HashSet::new(),
        }
    }

    fn finish(mut self) -> RunEnd {
        // Ctrl-C also reaches a camera's helper program, whose end may have been seen first, as a rig fault.
        if self.conditions.interrupt.check().is_err() {
            self.end(RunEnd::Interrupted);
        }
        self.rig.finish();
        self.end_instruments_of_run();
        let at = self.now();
        for text in self.pictures.finish().into_iter().chain(self.recorder.finish()) {
            // If this fails, the run's last event fails too, and that is reported.
            _ = (self.listener)(Event::Note { test: None, at, text });
        }
        match self.cutoff {
            Some(Cutoff::Run(ending)) => ending,
            _ => RunEnd::Completed,
        }
    }

    /// Returns whether a test may start, once the rig has recovered if it had to.
    fn get_ready(&mut self) -> bool {
        if self.cutoff.is_some() {
            return false;
        }
        let mut prepare = || -> Result<(), Stop> {
            self.conditions.interrupt.check()?;
            let fault = match self.fault.take().map_or_else(|| self.rig.check(), |fault| Err(Stop::Rig(fault))) {
                Err(Stop::Rig(fault)) if !is_safety_stop(&fault) => fault,
                other => return other,
            };
            let action = self.rig.recover()?;
            self.forget();
            self.emit(Event::Recovered { at: self.now(), fault, action });
            Ok(())
        };
        match prepare() {
            Ok(()) => {}
            Err(Stop::Interrupted) => self.end(RunEnd::Interrupted),
            Err(Stop::Rig(problem)) if is_safety_stop(&problem) => self.end(RunEnd::Aborted(problem.in_one_line())),
            Err(Stop::Rig(problem) | Stop::Test(problem)) => {
                self.end(RunEnd::Aborted(format!("the rig could not recover: {}", problem.in_one_line())));
            }
        }
        self.cutoff.is_none()
    }

    /// The first reason to end the run is kept, unless the operator interrupts.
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

    fn note(&mut self, test: Option<TestId>, mut text: String) {
        self.redactor.mask(&mut text);
        self.emit(Event::Note { test, at: self.now(), text });
    }
}
