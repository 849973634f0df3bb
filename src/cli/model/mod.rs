//! Implements `tapsheet model`, which checks a state model, plans its cases, and imports or exports it.

mod args;
mod run;

use std::path::{Path, PathBuf};

use super::exit::{CommandResult, Exit};
use super::output::{print_listing, print_warning};
use super::target::{Planned, RigArgs};
use crate::base::{Problem, Project, counted, printable, shown_path, write_atomically, write_new};
use crate::model::export::{Cases, graphwalker, model_workbook, ttcn3};
use crate::model::{Cover, Goal, Model, Reachability, Tables, cover, is_foreign, why_missed};
use args::{ModelArgs, scripts_of};
pub(super) use run::seconds;

#[derive(clap::Subcommand)]
pub enum ModelCommand {
    /// Report unreachable states, dead ends and transitions that are never enabled, and draw the model
    Check(CheckArgs),
    /// Find the fewest and shortest cases that cover a goal
    Plan(PlanArgs),
    /// Run the model on the rig, and shorten any walk that fails
    Run(run::Args),
    /// Turn GraphWalker's JSON or GraphML into a workbook
    Import(ImportArgs),
    /// Write the model as GraphWalker's JSON, or its cases as TTCN-3
    Export(ExportArgs),
}

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    source: ModelArgs,
    /// Where the diagram goes [default: reports/NAME.svg]
    #[arg(long, value_name = "FILE.svg")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    rig_args: RigArgs,
}

#[derive(clap::Args)]
pub struct GoalArgs {
    /// states, transitions, pairs, requirements, switches or interleavings; or a goal such as: transition Pay then state Done
    #[arg(long, default_value = "transitions")]
    goal: String,
    /// Start a new case when one would have more moves than this
    #[arg(long, value_name = "MOVES")]
    case_steps: Option<std::num::NonZeroUsize>,
}

#[derive(clap::Args)]
pub struct PlanArgs {
    #[command(flatten)]
    source: ModelArgs,
    #[command(flatten)]
    goal_args: GoalArgs,
    /// Print {"cases": [[transition id, ...], ...]}
    #[arg(long)]
    json: bool,
    /// Write the cases as a workbook for `run` and `steps`
    #[arg(long, value_name = "FILE.xlsx")]
    out: Option<PathBuf>,
    /// Replace that file if it is there
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    rig_args: RigArgs,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A .json or .graphml file
    file: PathBuf,
    /// The workbook to make [default: the same name with .xlsx]
    #[arg(long, value_name = "FILE.xlsx")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Graphwalker,
    Ttcn3,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    #[command(flatten)]
    source: ModelArgs,
    #[arg(long, value_enum, default_value = "graphwalker")]
    format: Format,
    /// A .json file [default: print it]; for TTCN-3, a folder
    #[arg(long, value_name = "PATH", required_if_eq("format", "ttcn3"))]
    out: Option<PathBuf>,
    /// Replace files that are there
    #[arg(long, requires = "out")]
    force: bool,
    /// For TTCN-3: the command that starts the program under test
    #[arg(long, default_value = "./program")]
    command: String,
    #[command(flatten)]
    goal_args: GoalArgs,
}

pub fn run(action: ModelCommand) -> CommandResult {
    match action {
        ModelCommand::Check(args) => check(args),
        ModelCommand::Plan(args) => plan(args),
        ModelCommand::Run(args) => run::run(args),
        ModelCommand::Import(args) => import(args),
        ModelCommand::Export(args) => export(args),
    }
}

fn say(text: &str) -> Result<(), Problem> {
    print_listing(|out| writeln!(out, "{}", printable(text)))
}

fn ending_in(path: &Path, ending: &str) -> Result<(), Problem> {
    let fits = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    fits.then_some(()).ok_or_else(|| Problem::new(format!("this file's name must end in .{ending}")).at(path))
}

/// Saves a file. It never replaces one that the command has read, and replaces another only with `--force`.
fn save<'a>(path: &Path, bytes: &[u8], force: bool, mut read: impl Iterator<Item = &'a Path>) -> Result<(), Problem> {
    match dunce::canonicalize(path) {
        Err(_) => write_new(path, bytes),
        Ok(real) if read.any(|read| read == real) => {
            Err(Problem::new("the model needs this file, so it is left as it is").at(path).help("choose another name"))
        }
        Ok(_) if force => write_atomically(path, bytes),
        Ok(_) => Err(Problem::new("this file exists already, and is left as it is")
            .at(path)
            .help("choose another name, or add --force")),
    }
}

fn check(args: CheckArgs) -> CommandResult {
    let model = args.source.read()?;
    let survey = Reachability::of(&model);
    survey.findings.iter().for_each(print_warning);
    let linked = model.has_scripts().then(|| scripts_of(&model, &args.rig_args)).transpose()?;
    let findings = survey.findings.len() + linked.map_or(0, |(_, planned)| planned.plan.warnings.len());
    let verdict = if findings == 0 { "no problems".into() } else { counted(findings as u64, "problem") };
    say(&format!("{}: {}; {verdict}", args.source.target, survey.size))?;
    let in_reports = || Some(Project::around(&model.path).ok()?.reports().join(format!("{}.svg", model.name())));
    match args.svg.or_else(in_reports) {
        Some(path) => {
            ending_in(&path, "svg")?;
            save(&path, survey.diagram.as_bytes(), true, std::iter::empty())?;
            say(&format!("Diagram: {}", shown_path(&path)))?;
        }
        None => say("The model is in no project, so it is drawn only with --svg FILE.svg")?,
    }
    Ok(if findings == 0 { Exit::Passed } else { Exit::Failed })
}

impl GoalArgs {
    /// Plans the cases, warns of each item that they do not cover, and returns the matching exit code.
    fn cover(&self, model: &Model) -> Result<(Cover, Exit), Problem> {
        let goals = Goal::parse(&self.goal, model)?;
        if self.case_steps.is_some() && goals.iter().any(|goal| goal.is_ordered) {
            return Err(Problem::new("a goal with then cannot be split into cases").help("leave out --case-steps"));
        }
        let longest = self.case_steps.map(usize::from);
        let cover = cover(model, goals, longest).ok_or_else(|| Problem::new("the goal is empty"))?;
        if let Some(case) = cover.cases.iter().find(|case| longest.is_some_and(|longest| case.len() > longest)) {
            print_warning(&Problem::new(format!(
                "a case has {} moves: it needs that many to reach what it covers",
                case.len()
            )));
        }
        let missed = why_missed(model, &cover);
        missed.iter().for_each(print_warning);
        Ok((cover, if missed.is_empty() { Exit::Passed } else { Exit::Failed }))
    }
}

fn summary(cover: &Cover) -> String {
    let (cases, moves) = (counted(cover.cases.len() as u64, "case"), counted(cover.moves() as u64, "move"));
    let proof = match cover.fewest_moves {
        _ if cover.is_shortest => "No plan with as few cases is shorter".into(),
        Some(fewest) => format!("That is the shortest plan found; none can have fewer than {fewest} moves"),
        None => "That is the shortest plan found".into(),
    };
    format!("{cases} with {moves}, covering {}. {proof}.", cover.goal.summary(&cover.done))
}

fn plan(args: PlanArgs) -> CommandResult {
    let model = args.source.read()?;
    let (cover, exit) = args.goal_args.cover(&model)?;
    let mut lines = Vec::new();
    if let Some(path) = &args.out {
        ending_in(path, "xlsx")?;
        let (scripts, Planned { project, plan, .. }) = scripts_of(&model, &args.rig_args)?;
        let cases = Cases {
            scripts: &scripts,
            plan: &plan,
            walks: &scripts.with_data(&cover.cases),
            purpose: &args.goal_args.goal,
        };
        let (bytes, warning) = cases.workbook(path, &project.root)?;
        save(path, &bytes, args.force, plan.workbooks.iter().map(|book| book.path.as_path()))?;
        warning.iter().for_each(print_warning);
        lines.push(format!("Wrote {}.", shown_path(path)));
    }
    if args.json {
        let ids: Vec<Vec<String>> =
            cover.cases.iter().map(|case| case.iter().map(|&made| model.move_id(made)).collect()).collect();
        print_listing(|out| writeln!(out, "{}", serde_json::json!({ "cases": ids })))?;
        return Ok(exit);
    }
    for (number, case) in (1..).zip(&cover.cases).filter(|_| args.out.is_none()) {
        lines.push(format!("Case {number}"));
        lines.extend((1..).zip(case).map(|(step, &made)| format!("{step:5}  {}", model.move_title(made))));
    }
    lines.push(summary(&cover));
    say(&lines.join("\n"))?;
    Ok(exit)
}

fn import(ImportArgs { file, out }: ImportArgs) -> CommandResult {
    if !is_foreign(&file) {
        return Err(Problem::new("only GraphWalker's .json and .graphml files are imported").at(file.as_path()).into());
    }
    let (tables, out) = (Tables::read(&file)?, out.unwrap_or_else(|| file.with_extension("xlsx")));
    tables.model(None)?;
    ending_in(&out, "xlsx")?;
    write_new(&out, &model_workbook(&tables).map_err(|error| Problem::io("write", &out, error))?)?;
    say(&format!("Wrote {}. To walk it on a rig, fill in the columns Do and Check.", shown_path(&out)))?;
    Ok(Exit::Passed)
}

fn export(args: ExportArgs) -> CommandResult {
    let model = args.source.read()?;
    let save = |path: &Path, text: &str| save(path, text.as_bytes(), args.force, [model.path.as_path()].into_iter());
    match (args.format, &args.out) {
        (_, None) => say(graphwalker(&model)?.trim_end())?,
        (Format::Graphwalker, Some(path)) => {
            ending_in(path, "json")?;
            save(path, &graphwalker(&model)?)?;
            say(&format!("Wrote {}.", shown_path(path)))?;
        }
        (Format::Ttcn3, Some(folder)) => {
            let (cover, exit) = args.goal_args.cover(&model)?;
            let files = ttcn3(&model, &cover.cases, &args.command)?;
            files.iter().try_for_each(|(name, text)| save(&folder.join(name), text))?;
            say(&format!(
                "{}\nWith Eclipse Titan, in {}:\n\n    ttcn3_makefilegen -f -s -e tests {} Console.cc Console.hh\n    make && ./tests console.cfg",
                summary(&cover),
                shown_path(folder),
                files[0].0
            ))?;
            return Ok(exit);
        }
    }
    Ok(Exit::Passed)
}
