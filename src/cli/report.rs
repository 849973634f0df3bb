//! `report` makes the reports from the journals of earlier runs, without the robot.

use std::path::{Path, PathBuf};

use super::exit::{CommandResult, Exit};
use super::output::{print_earlier_run, print_results, print_warning};
use crate::base::{Problem, Project, shown_path, write_atomically};
use crate::journal::Event;
use crate::report::{self, Comparison, RunFolder, RunRecord};
use crate::session::{RunOutcome, make_folder};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a run, whose reports are made again; or the folders of several runs, to merge them
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the reports [default: DIR itself; for several, reports/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Say what has changed since the run in this folder
    #[arg(long, value_name = "DIR", visible_alias = "against")]
    compare: Option<PathBuf>,
    /// Also write the results and failures as one page with its pictures inside, to send by mail
    #[arg(long, value_name = "FILE.html", value_parser = page_name)]
    single_file: Option<PathBuf>,
    /// A list of all requirements, to show those that have no test [default: the list that the run had]
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,
}

/// A typing mistake must not replace a workbook with the page.
fn page_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = Path::new(text).extension().is_some_and(|kind| kind == "html" || kind == "htm");
    is_page.then(|| text.into()).ok_or("give a name that ends in .html")
}

pub fn run(args: Args) -> CommandResult {
    let mut records: Vec<RunRecord> =
        args.folders.iter().map(|folder| RunRecord::read(folder)).collect::<Result<_, _>>()?;
    let before = args.compare.as_deref().map(RunRecord::read).transpose()?;
    let before = before.as_ref().map(RunRecord::run).transpose()?;
    let (requirements, locale) = (args.requirements.as_deref(), records[0].run()?.info.locale.clone());
    let requirements = requirements.map(|list| report::read_requirements(list, &locale)).transpose()?;
    let is_out = |record: &RunRecord| {
        args.out.as_ref().is_some_and(|out| dunce::canonicalize(out).is_ok_and(|out| out == record.folder))
    };
    let (mut record, folder) = if records.len() == 1 && (args.out.is_none() || is_out(&records[0])) {
        let folder = RunFolder::again(&records[0].folder)?;
        warn_of_unlisted_captures(&records[0]);
        (records.remove(0), folder)
    } else {
        if let Some(record) = records.iter().find(|record| is_out(record)) {
            let problem = Problem::new("this folder holds one of the runs that are to be merged");
            return Err(problem.at(record.folder.as_path()).help("give --out a folder of its own").into());
        }
        report::validate_merge(&records)?;
        let project = || Project::around(Path::new(".")).or_else(|_| Project::around(&records[0].folder));
        let reports = || project().map(|project| project.reports()).map_err(|problem| problem.help("give --out DIR"));
        let folder = make_folder(args.out.as_deref(), reports)?;
        folder.earlier.as_deref().into_iter().for_each(print_earlier_run);
        (report::merge(records, &folder.path)?, folder)
    };
    requirements.map(|list| record.keep_requirements(list)).transpose()?;
    let run = record.run()?;
    before.iter().try_for_each(|before| Comparison::new(before, &run).keep(&folder.path))?;
    let comparison = Comparison::kept_in(&folder.path)?;
    report::write(&run, comparison.as_ref(), &folder.path)?;
    let mut lines: Vec<String> = comparison.iter().map(report::changes).collect();
    if let Some(path) = &args.single_file {
        let page = report::single_page(&run, comparison.as_ref(), &folder.path);
        write_atomically(path, page.map_err(|error| Problem::io("write", path, error))?.as_bytes())?;
        lines.push(format!("Single page:     {}", shown_path(path)));
    }
    print_results(&run, &lines, Some(&folder.path));
    // It was the run that was interrupted, not this command.
    Ok(Some(RunOutcome::of(&run).into()).filter(|&exit| exit != Exit::Interrupted).unwrap_or(Exit::Trouble))
}

fn warn_of_unlisted_captures(RunRecord { folder, events }: &RunRecord) {
    let was_killed = !matches!(events.last(), Some(Event::RunEnded { .. }));
    if was_killed && events.iter().any(|event| matches!(event, Event::Captured(_))) {
        let warning = Problem::new("the run was killed before it could write what GEN had captured");
        print_warning(&warning.help(format!("`tapsheet accept {}` lists it for review", shown_path(folder))));
    }
}
