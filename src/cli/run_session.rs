//! What every command that runs tests does around them: it makes the folder, opens the rigs, keeps the journal, and
//! writes the reports and what GEN captured.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::exit::{CommandResult, Exit, exit_of};
use super::operator::Operator;
use super::output::{print_error, print_results, print_warning};
use super::target::{Planned, RigArgs};
use crate::base::{Clock, Interrupt, Problem, ProblemKind, Problems, Settings, Size, Stop, shown_path};
use crate::journal::{self, Event, Journal, RunInfo, RunOptions, TestKey};
use crate::plan::{Ask, Plan, split_target};
use crate::report::{self, Progress, RunFolder, RunRecord};
use crate::rig::{self, OpenError, Rig};
use crate::runner::{self, Conditions, Listener};
use crate::vision::Reader;
use crate::writeback;

/// What a command that uses the rig has settled before it does.
pub(super) struct SessionOptions<'a> {
    pub target: &'a str,
    pub rig_args: &'a RigArgs,
    pub out: Option<&'a Path>,
    pub settings: Settings,
    pub review: bool,
    pub video: bool,
    pub regenerate: bool,
    pub interrupt: Interrupt,
    pub progress: Progress,
    pub ask: Option<Ask<'a>>,
}

/// A run under way. Its rigs share it.
struct RunSession<'a> {
    options: SessionOptions<'a>,
    folder: RunFolder,
    journal: Mutex<Journal>,
    /// How long to wait for a robot that another run holds.
    patience: Duration,
}

/// How one rig's work ended.
struct RigResult {
    ending: journal::RunEnd,
    seconds: f64,
    /// Bad input, for which the rig was not opened.
    refused: Problems,
}

/// Opens the rig, and lets `work` use it.
pub(super) fn record(
    options: SessionOptions,
    planned: &Planned,
    work: impl FnOnce(&mut Rig, Reader, Conditions, Listener) -> journal::RunEnd,
) -> CommandResult {
    let reader = Reader::new(&options.settings)?;
    let info = run_info(&options, RunOptions::default(), planned, planned.rig.name(), reader.name())?;
    let recording = RunSession::begin(options, info, std::slice::from_ref(planned), Duration::ZERO)?;
    let shift = recording.use_rig(planned, None, |rig, conditions, listener| work(rig, reader, conditions, listener));
    recording.end(vec![shift], &[])
}

/// Opens the rigs, and lets `work` use them all at once.
pub(super) fn record_on_each(
    options: SessionOptions,
    terms: RunOptions,
    patience: Duration,
    rigs: &[Planned],
    work: impl Fn(&Plan, &mut Rig, Reader, Conditions, Listener) -> journal::RunEnd + Sync,
) -> CommandResult {
    let (reader, names) = (Reader::new(&options.settings)?, rig_names(rigs));
    let info = run_info(&options, terms, &rigs[0], names.join(", "), reader.name())?;
    let recording = RunSession::begin(options, info, rigs, patience)?;
    let shift = |place: usize, reader: Reader| {
        let (planned, share) = (&rigs[place], (rigs.len() > 1).then_some((place + 1, names[place].as_str())));
        recording
            .use_rig(planned, share, |rig, conditions, listener| work(&planned.plan, rig, reader, conditions, listener))
    };
    let shifts = std::thread::scope(|scope| {
        let own_shift = |place| {
            Reader::new(&recording.options.settings).map_or_else(RigResult::unopened, |reader| shift(place, reader))
        };
        let others: Vec<_> = (1..rigs.len()).map(|place| scope.spawn(move || own_shift(place))).collect();
        let first = shift(0, reader);
        let crashed = |_| RigResult::aborted("tapsheet crashed; please report it".into());
        [first].into_iter().chain(others.into_iter().map(|other| other.join().unwrap_or_else(crashed))).collect()
    });
    recording.end(shifts, &names)
}

/// Only `sim` can be given twice.
fn rig_names(rigs: &[Planned]) -> Vec<String> {
    let name = |(place, planned): (usize, &Planned)| match planned.rig.name() {
        name if rigs.iter().filter(|other| other.rig.name() == name).count() > 1 => format!("{name} {}", place + 1),
        name => name,
    };
    rigs.iter().enumerate().map(name).collect()
}

fn run_info(
    options: &SessionOptions,
    terms: RunOptions,
    planned: &Planned,
    rig: String,
    engine: &str,
) -> Result<RunInfo, Problem> {
    let (Planned { project, plan, .. }, (book, sheet)) = (planned, split_target(options.target));
    let book = dunce::canonicalize(book).map(|book| TestKey::book_in(&project.root, &book));
    let variables = options.rig_args.variables()?.into_iter();
    Ok(RunInfo {
        format: journal::FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        started: chrono::Local::now().fixed_offset(),
        project: project.root.clone(),
        target: options.target.into(),
        regenerate: options.regenerate,
        rig,
        engine: engine.into(),
        locale: project.settings.locale.clone(),
        language: options.rig_args.language.clone(),
        variables: variables.map(|(name, value)| (name.into(), plan.secrets.shown(name, value).into())).collect(),
        target_in_project: book.ok().map(|book| sheet.map_or(book.clone(), |sheet| format!("{book}#{sheet}"))),
        workbooks_hold_secrets: plan.secrets.are_in_workbooks(),
        terms,
    })
}

/// The folder that `--out` names, or else a new one below `reports`.
pub(super) fn make_folder(
    out: Option<&Path>,
    reports: impl FnOnce() -> Result<PathBuf, Problem>,
) -> Result<RunFolder, Problem> {
    let folder = match out {
        Some(out) => RunFolder::at(out, writeback::is_left_in_folder)?,
        None => RunFolder::fresh(&reports()?)?,
    };
    if let Some(earlier) = &folder.earlier {
        _ = writeln!(anstream::stdout(), "The folder's earlier run is now in {}", shown_path(earlier));
    }
    Ok(folder)
}

/// Windows goes to sleep when nobody touches the keyboard, which would end a night's run. Holds until this thread ends.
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

impl<'a> RunSession<'a> {
    fn begin(
        options: SessionOptions<'a>,
        info: RunInfo,
        rigs: &[Planned],
        patience: Duration,
    ) -> Result<Self, Problem> {
        if options.ask.is_none() && rigs.iter().any(|planned| planned.rig.needs_operator()) {
            return Err(rig::no_operator());
        }
        if options.video {
            rig::require_ffmpeg("--video")?;
        }
        #[cfg(windows)]
        keep_awake();
        let planned = &rigs[0];
        let folder = make_folder(options.out, || Ok(planned.project.reports()))?;
        let recording = RunSession { journal: Journal::create(&folder.path)?.into(), options, folder, patience };
        recording.emit(Event::RunStarted(info.into()))?;
        runner::announce(&planned.plan, &mut |event| recording.emit(event))?;
        Ok(recording)
    }

    fn emit(&self, event: Event) -> Result<(), Problem> {
        let written = self.journal.lock().unwrap_or_else(PoisonError::into_inner).write(&event);
        self.options.progress.show(&event);
        written
    }

    /// One of several rigs has a `share`: its number and its name. It keeps its files in a folder of its own.
    fn use_rig(
        &self,
        planned: &Planned,
        share: Option<(usize, &str)>,
        work: impl FnOnce(&mut Rig, Conditions, Listener) -> journal::RunEnd,
    ) -> RigResult {
        let SessionOptions { settings, interrupt, ask, video, progress, .. } = &self.options;
        let mut rig = match self.open(planned) {
            Ok(rig) => rig,
            Err(OpenError::Stop(Stop::Interrupted)) => return RigResult::ended(journal::RunEnd::Interrupted, 0.0),
            Err(OpenError::Stop(Stop::Rig(problem) | Stop::Test(problem))) => {
                print_error(&problem);
                return RigResult { refused: Problems::default(), ..RigResult::unopened(problem) };
            }
            Err(OpenError::BadInput(problems)) => return RigResult::unopened(problems),
        };
        let part = share.map(|(number, _)| format!("{}/{number}", journal::PARTS));
        let folder = part.as_ref().map_or(self.folder.path.clone(), |part| self.folder.path.join(part));
        let mut listener = |mut event: Event| {
            if let Some((part, (_, name))) = part.as_ref().zip(share) {
                event.rename_files(|file| Some(format!("{part}/{file}")));
                match &mut event {
                    Event::TestStarted { rig, .. } => *rig = Some(name.into()),
                    Event::Recovered { fault: Problem { message: text, .. }, .. }
                    | Event::Note { test: None, text, .. } => {
                        *text = format!("{name}: {text}");
                    }
                    _ => {}
                }
            }
            self.emit(event)
        };
        let label = share.map(|(_, name)| format!("{name}: ")).unwrap_or_default();
        if let Some(operator) = ask.and(Operator::find(progress.bar(), interrupt.clone())) {
            let label = label.clone();
            rig.set_operator_prompt(move |instruction| drop(operator.ask(&format!("{label}{instruction}"), "")));
        }
        let ask = ask.map(|ask| move |question: &str, proposed: &str| ask(&format!("{label}{question}"), proposed));
        let ask = ask.as_ref().map(|ask| ask as Ask);
        let conditions = Conditions { settings, folder: &folder, video: *video, interrupt: interrupt.clone(), ask };
        let ending = work(&mut rig, conditions, &mut listener);
        RigResult::ended(ending, rig.clock().now().seconds())
    }

    fn open(&self, Planned { plan, rig, .. }: &Planned) -> Result<Rig, OpenError> {
        let sizes: Vec<(&str, Size)> =
            plan.devices.iter().filter_map(|device| Some((device.name.as_str(), device.map.as_ref()?.size))).collect();
        let (interrupt, clock, mut has_told) = (&self.options.interrupt, Clock::real(), false);
        loop {
            match Rig::open(rig, &sizes, interrupt.clone()) {
                Err(OpenError::BadInput(Problems(problems)))
                    if clock.now().0 < self.patience
                        && problems.iter().all(|problem| problem.kind == ProblemKind::RigInUse) =>
                {
                    let waiting = format!("waiting for up to {} s", self.patience.as_secs());
                    problems.into_iter().filter(|_| !has_told).for_each(|holder| print_warning(&holder.help(&waiting)));
                    has_told = true;
                    clock.wait(Duration::from_millis(250), interrupt)?;
                }
                opened => return opened,
            }
        }
    }

    fn end(self, shifts: Vec<RigResult>, names: &[String]) -> CommandResult {
        use crate::journal::RunEnd::*;
        let (mut problems, nothing_moved) =
            (Problems::default(), shifts.iter().all(|shift| !shift.refused.0.is_empty()));
        for (shift, rig) in shifts.iter().zip(names).filter(|_| shifts.len() > 1) {
            if let Aborted(reason) = &shift.ending {
                problems.note(self.emit(Event::RigLost { rig: rig.clone(), reason: reason.clone() }));
            }
        }
        // As long as one rig came to the end, every test had its turn.
        let weight = |ending: &&journal::RunEnd| match ending {
            Aborted(_) => 0,
            Completed => 1,
            Stopped(_) => 2,
            Interrupted => 3,
        };
        let ending = shifts.iter().map(|shift| &shift.ending).max_by_key(weight).cloned().unwrap_or(Completed);
        let at = shifts.iter().map(|shift| shift.seconds).fold(0.0, f64::max);
        problems.note(self.emit(Event::RunEnded { at, ending }));
        drop(self.journal);
        let exit = problems.note(conclude(&self.folder.path, self.options.review, !nothing_moved));
        problems.0.extend(shifts.into_iter().flat_map(|shift| shift.refused.0));
        if nothing_moved {
            return Err(problems);
        }
        // Once a robot has moved, nothing counts as bad input.
        problems.0.iter().for_each(print_error);
        Ok(exit.filter(|&exit| problems.0.is_empty() || exit == Exit::Interrupted).unwrap_or(Exit::Trouble))
    }
}

impl RigResult {
    fn ended(ending: journal::RunEnd, seconds: f64) -> RigResult {
        RigResult { ending, seconds, refused: Problems::default() }
    }

    fn aborted(reason: String) -> RigResult {
        RigResult::ended(journal::RunEnd::Aborted(reason), 0.0)
    }

    fn unopened(problems: impl Into<Problems>) -> RigResult {
        let refused = problems.into();
        let causes: Vec<String> = refused.0.iter().map(Problem::in_one_line).collect();
        RigResult { refused, ..RigResult::aborted(format!("the rig could not be opened: {}", causes.join("; "))) }
    }
}

/// Writes what follows from the journal. Reading it back keeps a night's events out of memory while the robot runs.
fn conclude(folder: &Path, review: bool, with_summary: bool) -> Result<Exit, Problems> {
    let record = RunRecord::read(folder)?;
    let (run, mut problems) = (record.run()?, Problems::default());
    let reported = problems.note(report::write(&run, None, folder)).is_some();
    let written = writeback::apply(&record.events, folder, review);
    if with_summary {
        print_results(&run, &written.lines, reported.then_some(folder));
    }
    written.held.iter().for_each(print_warning);
    problems.0.extend(written.failed);
    problems.or(exit_of(&run))
}
