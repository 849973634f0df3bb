//! Records one run: makes its folder, keeps its journal, and writes the reports and what GEN has captured.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::frontend::Frontend;
use super::outcome::RunOutcome;
use super::rigs::{RigPlan, RigResult, joint_ending, rig_names};
use crate::base::{Interrupt, Problem, Problems, Settings, Stop, logging};
use crate::journal::{self, Event, Journal, RunEnd, RunInfo, RunOptions, TestKey};
use crate::plan::{Ask, Plan, split_target};
use crate::report::{self, RunFolder, RunRecord};
use crate::rig::{self, OpenError, Rig};
use crate::runner::{self, Conditions, Listener};
use crate::vision::Reader;
use crate::writeback;

pub struct SessionOptions<'a> {
    /// What is run, as the user named it.
    pub target: &'a str,
    /// The names and values of `--var`.
    pub variables: Vec<(&'a str, &'a str)>,
    pub language: Option<String>,
    /// The run's folder. Without one, a new folder is made in `reports`.
    pub out: Option<&'a Path>,
    pub settings: Settings,
    pub run: RunOptions,
    pub regenerate: bool,
    /// Whether captures are only listed.
    pub review: bool,
    pub video: bool,
    /// How long to wait for a rig that another run holds.
    pub wait_for_rig: Duration,
    pub interrupt: Interrupt,
}

impl<'a> SessionOptions<'a> {
    pub fn new(target: &'a str, settings: Settings, interrupt: Interrupt) -> SessionOptions<'a> {
        SessionOptions {
            target,
            variables: Vec::new(),
            language: None,
            out: None,
            settings,
            run: RunOptions::default(),
            regenerate: false,
            review: false,
            video: false,
            wait_for_rig: Duration::ZERO,
            interrupt,
        }
    }
}

/// A run in progress. Its rigs share it. Each way to run returns problems only if nothing has moved.
pub struct Session<'a> {
    options: SessionOptions<'a>,
    frontend: &'a dyn Frontend,
    rigs: &'a [RigPlan<'a>],
    rig_names: Vec<String>,
    folder: RunFolder,
    journal: Mutex<Journal>,
}

impl<'a> Session<'a> {
    /// Lets `work` use one rig. That is opened here, unless the caller has it `open` already.
    pub fn run_on_one(
        options: SessionOptions,
        frontend: &dyn Frontend,
        rig: RigPlan,
        open: Option<&mut Rig>,
        work: impl FnOnce(&mut Rig, Reader, Conditions, Listener) -> RunEnd,
    ) -> Result<RunOutcome, Problems> {
        let (reader, rigs) = (Reader::new(&options.settings)?, [rig]);
        let session = Session::begin(options, frontend, &rigs, reader.name())?;
        let result = session.use_rig(0, open, |rig, conditions, listener| work(rig, reader, conditions, listener));
        session.end(vec![result])
    }

    /// Opens the rigs, and lets `work` use them all at the same time.
    pub fn run_on_each(
        options: SessionOptions,
        frontend: &dyn Frontend,
        rigs: &[RigPlan],
        work: impl Fn(&Plan, &mut Rig, Reader, Conditions, Listener) -> RunEnd + Sync,
    ) -> Result<RunOutcome, Problems> {
        let reader = Reader::new(&options.settings)?;
        let session = Session::begin(options, frontend, rigs, reader.name())?;
        let use_rig = |index: usize, reader: Reader| {
            let plan = rigs[index].plan;
            session.use_rig(index, None, |rig, conditions, listener| work(plan, rig, reader, conditions, listener))
        };
        let with_own_reader =
            |index| Reader::new(&session.options.settings).map_or_else(RigResult::refused, |it| use_rig(index, it));
        let results = std::thread::scope(|scope| {
            let others: Vec<_> = (1..rigs.len()).map(|index| scope.spawn(move || with_own_reader(index))).collect();
            let first = use_rig(0, reader);
            let crashed = |_| RigResult::aborted("tapsheet crashed; please report it".into());
            [first].into_iter().chain(others.into_iter().map(|other| other.join().unwrap_or_else(crashed))).collect()
        });
        session.end(results)
    }

    fn begin(
        options: SessionOptions<'a>,
        frontend: &'a dyn Frontend,
        rigs: &'a [RigPlan<'a>],
        engine: &str,
    ) -> Result<Session<'a>, Problem> {
        if frontend.operator().is_none() && rigs.iter().any(|it| it.rig.needs_operator()) {
            return Err(rig::no_operator());
        }
        if options.video {
            rig::require_ffmpeg("--video")?;
        }
        let requirements = report::listed_requirements(&rigs[0].project.root, &options.settings)?;
        #[cfg(windows)]
        keep_awake();
        let folder = make_folder(options.out, || Ok(rigs[0].project.reports()))?;
        folder.earlier.iter().for_each(|earlier| frontend.earlier_run_moved(earlier));
        tracing::debug!("the run's folder is {}, and the OCR engine is {engine}", folder.path.display());
        let journal = Journal::create(&folder.path)?.into();
        let session = Session { options, frontend, rigs, rig_names: rig_names(rigs), folder, journal };
        session.emit(Event::RunStarted(session.run_info(engine).into()))?;
        requirements.into_iter().try_for_each(|list| session.emit(Event::Requirements { list }))?;
        runner::announce(rigs[0].plan, &mut |event| session.emit(event))?;
        Ok(session)
    }

    fn run_info(&self, engine: &str) -> RunInfo {
        let (RigPlan { project, plan, .. }, options) = (self.rigs[0], &self.options);
        let (book, sheet) = split_target(options.target);
        let book = dunce::canonicalize(book).map(|book| TestKey::book_in(&project.root, &book));
        let shown = |&(name, value): &(&str, &str)| (name.into(), plan.secrets.shown(name, value).into());
        RunInfo {
            format: journal::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            started: chrono::Local::now().fixed_offset(),
            project: project.root.clone(),
            target: options.target.into(),
            regenerate: options.regenerate,
            rig: self.rig_names.join(", "),
            engine: engine.into(),
            locale: project.settings.locale.clone(),
            language: options.language.clone(),
            variables: options.variables.iter().map(shown).collect(),
            target_in_project: book.ok().map(|book| sheet.map_or(book.clone(), |sheet| format!("{book}#{sheet}"))),
            workbooks_hold_secrets: self.rigs.iter().any(|it| it.plan.secrets.are_in_workbooks()),
            options: options.run.clone(),
        }
    }

    fn emit(&self, event: Event) -> Result<(), Problem> {
        let written = self.journal.lock().unwrap_or_else(PoisonError::into_inner).write(&event);
        self.frontend.event(&event);
        written
    }

    /// Each of several rigs keeps its files in a folder of its own, and its name is put before what it says.
    fn use_rig(
        &self,
        index: usize,
        open: Option<&mut Rig>,
        work: impl FnOnce(&mut Rig, Conditions, Listener) -> RunEnd,
    ) -> RigResult {
        let name = &self.rig_names[index];
        let part = (self.rigs.len() > 1).then(|| format!("{}/{}", journal::PARTS, index + 1));
        let folder = part.as_ref().map_or(self.folder.path.clone(), |part| self.folder.path.join(part));
        let has_robot = self.rigs[index].rig.devices().iter().any(|device| device.is_under_robot());
        let dialogue = has_robot.then(|| logging::keep_robot_dialogue(&folder.join(journal::ROBOT_LOG)));
        let _dialogue = dialogue.and_then(|kept| kept.inspect_err(|problem| self.frontend.warning(problem)).ok());
        // The clock of a rig that is open already has been running since before this run.
        let began = open.as_ref().map_or(0.0, |rig| rig.clock().now().seconds());
        let mut opened;
        let rig = match open {
            Some(rig) => rig,
            None => {
                opened = match self.open(index) {
                    Ok(rig) => rig,
                    Err(result) => return result,
                };
                &mut opened
            }
        };
        let label = if part.is_some() { format!("{name}: ") } else { String::new() };
        let ask = self
            .frontend
            .operator()
            .map(|operator| move |question: &str, proposed: &str| operator(&format!("{label}{question}"), proposed));
        if let Some(ask) = ask.clone() {
            rig.set_operator_prompt(move |instruction| drop(ask(instruction, "")));
        }
        let conditions = Conditions {
            settings: &self.options.settings,
            folder: &folder,
            video: self.options.video,
            interrupt: self.options.interrupt.clone(),
            ask: ask.as_ref().map(|ask| ask as Ask),
        };
        let mut listener = |mut event: Event| {
            part.iter().for_each(|part| event.assign_to_rig(name, part));
            count_from(&mut event, began);
            self.emit(event)
        };
        let ending = work(rig, conditions, &mut listener);
        RigResult::ended(ending, rig.clock().now().seconds() - began)
    }

    fn open(&self, index: usize) -> Result<Rig, RigResult> {
        let SessionOptions { wait_for_rig, interrupt, .. } = &self.options;
        let opened = self.rigs[index].open(*wait_for_rig, interrupt, |holder| self.frontend.warning(&holder));
        opened.map_err(|error| match error {
            OpenError::BadInput(problems) => RigResult::refused(problems),
            OpenError::Stop(Stop::Interrupted) => RigResult::ended(RunEnd::Interrupted, 0.0),
            // The robot may have moved, so this is no bad input.
            OpenError::Stop(Stop::Rig(problem) | Stop::Test(problem)) => {
                self.frontend.error(&problem);
                RigResult::ended(RigResult::refused(problem).ending, 0.0)
            }
        })
    }

    fn end(self, results: Vec<RigResult>) -> Result<RunOutcome, Problems> {
        let mut problems = Problems::default();
        for (result, rig) in results.iter().zip(&self.rig_names).filter(|_| results.len() > 1) {
            if let RunEnd::Aborted(reason) = &result.ending {
                problems.note(self.emit(Event::RigLost { rig: rig.clone(), reason: reason.clone() }));
            }
        }
        let at = results.iter().map(|result| result.seconds).fold(0.0, f64::max);
        problems.note(self.emit(Event::RunEnded { at, ending: joint_ending(&results) }));
        let nothing_moved = results.iter().all(|result| !result.refused.0.is_empty());
        let outcome = problems.note(self.write_results(nothing_moved));
        problems.0.extend(results.into_iter().flat_map(|result| result.refused.0));
        if nothing_moved {
            return Err(problems);
        }
        problems.0.iter().for_each(|problem| self.frontend.error(problem));
        let stands = |outcome: &RunOutcome| problems.0.is_empty() || *outcome == RunOutcome::Interrupted;
        Ok(outcome.filter(stands).unwrap_or(RunOutcome::Trouble))
    }

    /// The journal is read back, so that a night's events need not stay in memory while the robot runs.
    fn write_results(&self, nothing_moved: bool) -> Result<RunOutcome, Problems> {
        let folder = &self.folder.path;
        let record = RunRecord::read(folder)?;
        let (run, mut problems) = (record.run()?, Problems::default());
        let has_reports = problems.note(report::write(&run, None, folder)).is_some();
        let written = writeback::apply(&record.events, folder, self.options.review);
        if !nothing_moved {
            self.frontend.results(&run, &written, has_reports.then_some(folder));
        }
        written.held.iter().for_each(|problem| self.frontend.warning(problem));
        problems.0.extend(written.failed);
        problems.or(RunOutcome::of(&run))
    }
}

/// Makes an event's time count from a later moment.
fn count_from(event: &mut Event, began: f64) {
    let at = match event {
        Event::Step(step) => &mut step.at,
        Event::TestStarted { at, .. }
        | Event::TestEnded { at, .. }
        | Event::Recovered { at, .. }
        | Event::Note { at, .. } => at,
        _ => return,
    };
    *at = ((*at - began) * 1000.0).round() / 1000.0;
}

/// The folder `out`, or else a new one in `reports`.
pub fn make_folder(
    out: Option<&Path>,
    reports: impl FnOnce() -> Result<PathBuf, Problem>,
) -> Result<RunFolder, Problem> {
    match out {
        Some(out) => RunFolder::at(out, writeback::is_left_in_folder),
        None => RunFolder::fresh(&reports()?),
    }
}

/// Windows goes to sleep when nobody uses the keyboard, which would end a night's run. Holds until this thread ends.
#[cfg(windows)]
fn keep_awake() {
    const CONTINUOUS: u32 = 0x8000_0000;
    const SYSTEM_REQUIRED: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetThreadExecutionState(flags: u32) -> u32;
    }
    SetThreadExecutionState(CONTINUOUS | SYSTEM_REQUIRED);
}
