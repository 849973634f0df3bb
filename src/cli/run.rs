//! `run` and `gen`: plan, open the rig, run, write back, report.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::operator::Operator;
use super::target::{Planned, Selection, Setting};
use super::{Ending, Exit, catch_signals, print_error, print_warning};
use crate::base::{EngineChoice, Interrupt, OnFail, Problem, Problems, Settings, Size, Stop, shown_path};
use crate::journal::{self, Event, Journal, RunInfo, Status};
use crate::plan::{Ask, Request};
use crate::report::{self, Progress, Run, RunFolder};
use crate::rig::{self, OpenError, Rig};
use crate::runner::{self, Conditions, Listener};
use crate::vision::Reader;
use crate::writeback;

#[derive(clap::Args)]
pub struct Args {
    /// book.xlsx, or book.xlsx#Sheet
    target: String,
    #[command(flatten)]
    selection: Selection,
    /// The folder for the reports [default: reports/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What follows a check that does not pass [default: `on_fail` in tapsheet.toml, else stop-test]
    #[arg(long, value_enum, value_name = "CHOICE")]
    on_fail: Option<OnFail>,
    /// What reads the screen [default: `engine` in tapsheet.toml, else auto]
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,
    /// Only list what GEN captures, for `tapsheet accept`
    #[arg(long)]
    review: bool,
    /// Record the run, and link each step to its moment (needs ffmpeg)
    #[arg(long)]
    video: bool,
    /// Never ask the operator
    #[arg(long)]
    batch: bool,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    args: Args,
    /// Refuse GEN headers, so that no workbook can change
    #[arg(long)]
    frozen: bool,
}

pub fn run(RunArgs { args, frozen }: RunArgs) -> Ending {
    carry_out(&args, Request { frozen, ..Request::default() })
}

pub fn generate(args: Args) -> Ending {
    carry_out(&args, Request { regenerate: true, ..Request::default() })
}

fn carry_out(args: &Args, request: Request) -> Ending {
    let (interrupt, progress) = (catch_signals()?, Progress::default());
    let operator = Operator::find(progress.bar(), interrupt.clone()).filter(|_| !args.batch);
    let ask = operator.map(|operator| move |question: &str, proposed: &str| operator.ask(question, proposed));
    let (ask, regenerate) = (ask.as_ref().map(|ask| ask as Ask), request.regenerate);
    let planned = args.selection.plan(&args.target, Request { ask, ..request })?;
    let Planned { project, plan, .. } = &planned;
    if interrupt.check().is_err() {
        return Ok(Exit::Interrupted);
    }
    if plan.tests.is_empty() {
        return Ok(Exit::NoTests);
    }
    plan.generated_workbooks
        .iter()
        .filter(|_| !args.review)
        .filter_map(|book| writeback::obstacle(book))
        .for_each(|obstacle| print_warning(&obstacle));
    let mut settings = project.settings.clone();
    settings.on_fail = args.on_fail.unwrap_or(settings.on_fail);
    settings.engine = args.engine.unwrap_or(settings.engine);
    let (target, setting, out, review) = (&args.target, &args.selection.setting, args.out.as_deref(), args.review);
    let outing =
        Outing { target, setting, out, settings, review, video: args.video, regenerate, interrupt, progress, ask };
    record(outing, &planned, |rig, reader, conditions, listener| runner::run(plan, rig, reader, conditions, listener))
}

/// What a command that uses the rig has settled before it does.
pub(super) struct Outing<'a> {
    pub target: &'a str,
    pub setting: &'a Setting,
    pub out: Option<&'a Path>,
    pub settings: Settings,
    pub review: bool,
    pub video: bool,
    pub regenerate: bool,
    pub interrupt: Interrupt,
    pub progress: Progress,
    pub ask: Option<Ask<'a>>,
}

/// Opens the rig, lets `work` use it, keeps the journal and writes the reports.
pub(super) fn record(
    mut args: Outing,
    planned: &Planned,
    work: impl FnOnce(&mut Rig, Reader, Conditions, Listener) -> journal::Ending,
) -> Ending {
    let Planned { project, plan, .. } = planned;
    let operator = args.ask.and(Operator::find(args.progress.bar(), args.interrupt.clone()));
    if operator.is_none() && planned.rig.needs_operator() {
        return Err(rig::no_operator().into());
    }
    if args.video {
        rig::require_ffmpeg("--video")?;
    }
    let reader = Reader::new(&args.settings)?;
    let started = Event::RunStarted(run_info(&args, planned, reader.name())?);
    let folder = match args.out {
        Some(out) => RunFolder::at(out, writeback::is_left_in_folder)?,
        None => RunFolder::fresh(&project.reports())?,
    };
    if let Some(earlier) = &folder.earlier {
        _ = writeln!(anstream::stdout(), "The folder's earlier run is now in {}", shown_path(earlier));
    }
    let mut journal = Journal::create(&folder.path)?;
    let mut listener = |event: Event| {
        args.progress.show(&event);
        journal.write(&event)
    };
    listener(started)?;
    runner::announce(plan, &mut listener)?;

    let sizes: Vec<(&str, Size)> =
        plan.devices.iter().filter_map(|device| Some((device.name.as_str(), device.map.as_ref()?.size))).collect();
    let mut refused = Problems::default();
    let (ending, at) = match Rig::open(&planned.rig, &sizes, args.interrupt.clone()) {
        Ok(mut rig) => {
            if let Some(operator) = operator {
                rig.attend(move |instruction| drop(operator.ask(instruction, "")));
            }
            let conditions = Conditions {
                settings: &args.settings,
                folder: &folder.path,
                video: args.video,
                interrupt: args.interrupt,
                ask: args.ask,
            };
            (work(&mut rig, reader, conditions, &mut listener), rig.clock().now().seconds())
        }
        Err(OpenError::Stop(Stop::Interrupted)) => (journal::Ending::Interrupted, 0.0),
        Err(OpenError::Stop(Stop::Rig(problem) | Stop::Test(problem))) => {
            print_error(&problem);
            (unopened(&[problem]), 0.0)
        }
        Err(OpenError::BadInput(problems)) => {
            refused = problems;
            (unopened(&refused.0), 0.0)
        }
    };
    let recorded = listener(Event::RunEnded { at, ending });
    drop(journal);
    // From here on the robot has moved, so nothing counts as bad input.
    let exit = recorded.map_err(Problems::from).and(conclude(&folder.path, args.review, refused.0.is_empty()));
    refused.or(exit.unwrap_or_else(|problems| {
        problems.0.iter().for_each(print_error);
        Exit::Trouble
    }))
}

fn unopened(problems: &[Problem]) -> journal::Ending {
    let causes: Vec<String> = problems.iter().map(Problem::in_one_line).collect();
    journal::Ending::Aborted(format!("the rig could not be opened: {}", causes.join("; ")))
}

fn run_info(args: &Outing, Planned { project, rig, plan }: &Planned, engine: &str) -> Result<RunInfo, Problem> {
    let variables = args.setting.variables()?.into_iter();
    Ok(RunInfo {
        format: journal::FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        started: chrono::Local::now().fixed_offset(),
        project: project.root.clone(),
        target: args.target.into(),
        regenerate: args.regenerate,
        rig: rig.name(),
        engine: engine.into(),
        locale: project.settings.locale.clone(),
        language: args.setting.language.clone(),
        variables: variables.map(|(name, value)| (name.into(), plan.secrets.shown(name, value).into())).collect(),
    })
}

/// Writes what follows from the journal. Reading it back keeps a night's events out of memory while the robot runs.
fn conclude(folder: &Path, review: bool, with_summary: bool) -> Result<Exit, Problems> {
    let events = journal::read(folder)?;
    let run = Run::of(&events).ok_or_else(|| Problem::new("the journal has lost its first line").at(folder))?;
    let mut problems = Problems::default();
    let reported = problems.note(report::write(&run, folder)).is_some();
    let written = writeback::apply(&events, folder, review);
    let mut lines: Vec<String> = with_summary.then(|| report::summary(&run)).into_iter().chain(written.lines).collect();
    if reported && with_summary {
        lines.push(format!("Result workbook: {}", shown_path(&folder.join(report::WORKBOOK))));
        lines.push(format!("Web page:        {}", shown_path(&folder.join(report::PAGE))));
    }
    lines.iter().for_each(|line| _ = writeln!(anstream::stdout(), "{line}"));
    written.held.iter().for_each(print_warning);
    problems.0.extend(written.failed);
    problems.or(exit_of(&run))
}

fn exit_of(run: &Run) -> Exit {
    let any = |statuses: &[Status]| statuses.iter().any(|&status| run.count(status) > 0);
    match run.ending {
        Some(journal::Ending::Interrupted) => Exit::Interrupted,
        Some(journal::Ending::Aborted(_)) | None => Exit::Trouble,
        _ if any(&[Status::Unreadable, Status::Error, Status::Interrupted]) => Exit::Trouble,
        _ if any(&[Status::Failed]) => Exit::Failed,
        // Captures of one cell disagree.
        _ if run.withheld => Exit::Trouble,
        _ => Exit::Passed,
    }
}
