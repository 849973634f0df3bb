//! Implements `tapsheet explore`, which walks an unknown device and writes its map, a state model and a page.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askama::Template;
use indicatif::ProgressBar;

use super::calibrate::exit_after;
use super::exit::{CommandResult, Exit};
use super::model::seconds;
use super::one_device::{ChosenDevice, DeviceArgs};
use super::operator::TerminalOperator;
use super::signals::catch_signals;
use crate::base::{
    Interrupt, Problem, Problems, Project, Stop, choices, counted, printable_line, shown_path, write_atomically,
};
use crate::explore::{self, Ending, Explorer, Findings, Graph, Limits, Page, Policy, Record, Surroundings, Watcher};
use crate::gui_map::GuiMap;
use crate::mapping::MapDraft;
use crate::model::{Reachability, Tables};
use crate::report::RunFolder;
use crate::rig::{OpenError, Rig};
use crate::vision::Reader;
use crate::writeback::{keep_old, open_in};

#[derive(clap::Args)]
pub struct Args {
    /// The state model to write, for `model run`
    #[arg(long, value_name = "BOOK.xlsx")]
    model: PathBuf,
    /// Ask nothing. Leave out what looks destructive or costly, and confirm no dialog
    #[arg(long)]
    unattended: bool,
    /// Go on with the exploration that wrote this model
    #[arg(long)]
    resume: bool,
    /// Stop after this time, as in 90s, 20m or 8h
    #[arg(long = "for", value_name = "TIME", value_parser = seconds)]
    time: Option<f64>,
    /// Stop after about this number of presses
    #[arg(long, value_name = "PRESSES", default_value = "1000")]
    steps: usize,
    /// A command of the rig file that brings the device to its first screen, for screens with no way out
    #[arg(long, value_name = "COMMAND")]
    restart: Option<String>,
    /// The folder for the page [default: reports/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

/// All that is known before anything moves.
struct Exploration<'a> {
    args: &'a Args,
    project: &'a Project,
    device: ChosenDevice,
    map: GuiMap,
    record_file: PathBuf,
    folder: PathBuf,
    interrupt: Interrupt,
}

fn say(line: &str) {
    // A closed pipe must not stop the robot halfway.
    _ = writeln!(anstream::stdout(), "{}", printable_line(line));
}

pub fn run(args: Args) -> CommandResult {
    let (project, interrupt) = (Project::around(Path::new("."))?, catch_signals()?);
    let operator = TerminalOperator::find(ProgressBar::hidden(), interrupt.clone()).filter(|_| !args.unattended);
    if operator.is_none() && !args.unattended {
        let problem = Problem::new("explore asks before each first press, and nobody is at a terminal to answer");
        return Err(problem
            .help("run it in a terminal, or add --unattended if the device can take wrong presses")
            .into());
    }
    let mut record = args.record()?;
    let exploration = match Exploration::new(&args, &project, interrupt) {
        Ok(exploration) => exploration,
        Err(error) => return exit_after(error),
    };
    let ending = exploration.walk(&mut record, operator.as_ref());
    let has_faults = !record.screens.is_empty() && exploration.write(&record, ending.as_ref().ok().copied())?;
    ending.map_or_else(exit_after, |_| Ok(if has_faults { Exit::Failed } else { Exit::Passed }))
}

impl Args {
    /// The record to go on with. A workbook that no exploration wrote is never replaced.
    fn record(&self) -> Result<Record, Problem> {
        let refusal = |message: &str, help: &str| Err(Problem::new(message).at(self.model.as_path()).help(help));
        if !self.model.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx")) {
            return refusal("the model's name must end in .xlsx", "write, for example, --model workbooks/model.xlsx");
        }
        if let Some((program, help)) = open_in(&self.model) {
            return refusal(&format!("the model is open in {program}"), &help);
        }
        match Record::load(&Record::file_of(&self.model))? {
            Some(record) => Ok(if self.resume { record } else { record.successor() }),
            None if self.resume => refusal("no exploration has been begun for this model", "leave out --resume"),
            None if self.model.exists() => {
                refusal("this file exists already, and no exploration wrote it", "choose another name")
            }
            None => Ok(Record::default()),
        }
    }
}

fn make_folder(folder: &Path) -> Result<PathBuf, Problem> {
    std::fs::create_dir_all(folder).map(|()| folder.into()).map_err(|error| Problem::io("make", folder, error))
}

impl<'a> Exploration<'a> {
    fn new(args: &'a Args, project: &'a Project, interrupt: Interrupt) -> Result<Exploration<'a>, OpenError> {
        let device = args.device.choose(project)?;
        if let Some(name) = args.restart.as_deref().filter(|name| device.rig.command(name).is_none()) {
            let problem = Problem::new(format!("the rig has no command \"{name}\""));
            return Err(problem.help(choices(name, device.rig.command_names())).into());
        }
        let map = MapDraft::open(project, &device.entry().map, || device.picture_size(&interrupt))?.load()?;
        make_folder(args.model.parent().unwrap_or(Path::new("")))?;
        let folder =
            args.out.as_deref().map_or_else(|| RunFolder::fresh(&project.reports()).map(|it| it.path), make_folder)?;
        Ok(Exploration { args, project, device, map, record_file: Record::file_of(&args.model), folder, interrupt })
    }

    fn walk(&self, record: &mut Record, operator: Option<&TerminalOperator>) -> Result<Ending, OpenError> {
        let (entry, settings) = (self.device.entry(), self.project.settings.clone());
        let (reader, policy) = (Reader::new(&settings)?, Policy::new(&settings.never_press));
        let limit = Duration::from_secs(settings.call_timeout_s.into());
        let command = self.args.restart.as_deref().and_then(|name| self.device.rig.command(name));
        let restart = command
            .map(|command| move || crate::runner::run_command(command, &[], limit, &self.interrupt, None).map(drop));
        let ask = operator.map(|operator| |question: &str| operator.ask(question, "n"));
        let keys = ["back", "escape", "home"].into_iter();
        let around = Surroundings {
            map: &self.map,
            record_file: &self.record_file,
            policy,
            keys: keys
                .filter(|key| entry.hard_keys().iter().any(|own| own.eq_ignore_ascii_case(key)))
                .map(Into::into)
                .collect(),
            ask: ask.as_ref().map(|ask| ask as &dyn Fn(&str) -> String),
            restart: restart.as_ref().map(|restart| restart as &dyn Fn() -> Result<(), Stop>),
            tell: &say,
        };
        let mut rig = Rig::open(&self.device.rig, &[(&entry.name, self.map.size)], self.interrupt.clone())?;
        let screen = rig.screen(&entry.name).ok_or_else(|| Problem::new(format!("{} has no screen", entry.name)))?;
        let (whole, clock, interrupt) = (self.map.size.rect(), rig.clock(), self.interrupt.clone());
        let watcher = Watcher { screen, whole, reader, settings, clock, interrupt };
        let limits = Limits { presses: self.args.steps, seconds: self.args.time };
        let ending = Explorer::new(record, watcher, around).and_then(|mut explorer| explorer.run(&limits));
        rig.finish();
        Ok(ending?)
    }

    /// Writes all that was learned, however the walk ended. Returns whether the device has crashed or trapped it.
    fn write(&self, record: &Record, ending: Option<Ending>) -> Result<bool, Problems> {
        record.save(&self.record_file)?;
        let graph = Graph::of(record);
        let mut draft = MapDraft::open(self.project, &self.device.entry().map, || Ok::<_, Problem>(self.map.size))?;
        explore::write_screens(record, &graph, &mut draft.file, self.map.size.rect())?;
        draft.load()?;
        let mut written = super::map::save(self.project, &draft)?;
        let diagram = self.write_model(record, &graph, &mut written)?;
        let (findings, changes) = (Findings::of(record, &graph), explore::changes(record));
        let mut sections = findings.sections();
        sections.extend((!changes.is_empty()).then_some(("Changed since the last exploration", &changes[..])));
        let summary = summary(record, &graph, ending);
        let path = self.folder.join(explore::PAGE);
        let page = Page::new(record, &self.map, &summary, &sections, &diagram).render();
        write_atomically(&path, page.map_err(|error| Problem::io("write", &path, error))?.as_bytes())?;
        for (heading, lines) in &sections {
            ["", &format!("{heading}:")].into_iter().for_each(say);
            lines.iter().for_each(|line| say(&format!("  {line}")));
        }
        [String::new(), summary].iter().chain(&written).for_each(|line| say(line));
        say(&format!("Web page: {}", shown_path(&path)));
        Ok(!findings.crashes.is_empty() || !findings.dead_ends.is_empty())
    }

    /// Gives the model's diagram.
    fn write_model(&self, record: &Record, graph: &Graph, written: &mut Vec<String>) -> Result<String, Problems> {
        let path = &self.args.model;
        if graph.edges.is_empty() {
            written.push("No model is written, since no press is known to lead anywhere and back".into());
            return Ok(String::new());
        }
        let book = explore::workbook(record, graph, self.args.restart.as_deref());
        let book = book.map_err(|error| Problem::io("write", path, error))?;
        let old = std::fs::read(path).ok().map(|bytes| keep_old(&self.folder, path, &bytes)).transpose()?;
        write_atomically(path, &book)?;
        written.push(format!("Wrote {0}; `tapsheet model run {0}` runs it", shown_path(path)));
        written.extend(old.map(|old| format!("The old model is kept as {}", shown_path(&old))));
        Ok(Reachability::of(&Tables::read(path)?.model(None)?).diagram)
    }
}

fn summary(record: &Record, graph: &Graph, ending: Option<Ending>) -> String {
    let presses = if record.presses == 1 { "press" } else { "presses" };
    let found = format!("{} in {} {presses}", counted(record.screens.len() as u64, "screen"), record.presses);
    let model = format!(
        "the model has {} and {}",
        counted(graph.states.len() as u64, "state"),
        counted(graph.edges.len() as u64, "transition")
    );
    let rest = match ending {
        Some(Ending::Complete) => "",
        Some(Ending::Stuck) => ". No way leads to the rest: bring the device to its first screen, and add --resume",
        Some(Ending::Limit | Ending::Quit) | None => ". There is more to explore: add --resume to go on",
    };
    format!("Found {found}; {model}{rest}")
}
