//! `model run` walks a state model on the rig, with the same journal and reports as any other run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::args::{ModelArgs, scripts_of};
use crate::base::{EngineChoice, OnFail, Problem, Settings};
use crate::cli::exit::CommandResult;
use crate::cli::run_session::{RequirementsArg, Terminal};
use crate::cli::target::RigArgs;
use crate::model::walk::{self, Strategy, WalkOptions, read_trace};
use crate::model::{Goal, Model, cover};
use crate::session::{Session, SessionOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: ModelArgs,
    /// What to cover, as for `model plan` [default: transitions and switches and interleavings]
    #[arg(long)]
    goal: Option<String>,
    /// How each move is chosen
    #[arg(long, value_enum, default_value = "coverage")]
    by: Strategy,
    /// Walk for this time, as in 90s, 20m or 8h [default: until the goal is covered]
    #[arg(long = "for", value_name = "TIME", value_parser = seconds)]
    time: Option<f64>,
    /// Walk this number of moves
    #[arg(long, value_name = "MOVES")]
    steps: Option<NonZeroUsize>,
    /// Begin a new walk after about this number of moves
    #[arg(long, value_name = "MOVES", default_value = "200")]
    case_steps: NonZeroUsize,
    /// End the run when this number of walks have failed
    #[arg(long, value_name = "COUNT", default_value = "1")]
    failures: NonZeroUsize,
    /// The time for shrinking each walk that fails; 0 keeps it as it is
    #[arg(long, value_name = "TIME", value_parser = seconds, default_value = "30m")]
    shrink_for: f64,
    /// The seed for random choices [default: a new one, which is printed]
    #[arg(long)]
    seed: Option<u64>,
    /// Repeat the walks of a trace, or of a run's folder
    #[arg(long, value_name = "PATH", conflicts_with_all = ["by", "time", "steps", "seed", "case_steps"])]
    replay: Option<PathBuf>,
    /// The folder for the reports [default: reports/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    list: RequirementsArg,
    /// The OCR engine [default: `engine` in tapsheet.toml, else auto]
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,
    /// Record a video of the walks, as for `run`
    #[arg(long)]
    video: bool,
    /// Never ask the operator
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    rig_args: RigArgs,
}

pub fn seconds(text: &str) -> Result<f64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit {
        "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => (text == "0").then_some(0.0),
    };
    let number = number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    number.zip(unit).map(|(number, unit)| number * unit).ok_or("write a time like 90s, 20m or 8h".into())
}

/// Of the ways to meet a goal's `or`, the one that takes the least.
fn goal(text: Option<&str>, model: &Model) -> Result<Goal, Problem> {
    // A model of one app has no switches, and a huge one too many interleavings.
    let usual = || {
        let fullest = Goal::parse("transitions and switches and interleavings", model);
        fullest
            .or_else(|_| Goal::parse("transitions and switches", model))
            .or_else(|_| Goal::parse("transitions", model))
    };
    let mut goals = text.map_or_else(usual, |text| Goal::parse(text, model))?;
    let chosen = if goals.len() == 1 { goals.pop() } else { cover(model, goals, None).map(|cover| cover.goal) };
    chosen.ok_or_else(|| Problem::new("the goal is empty"))
}

pub fn run(args: Args) -> CommandResult {
    if args.time == Some(0.0) || (args.by == Strategy::Weights && args.time.is_none() && args.steps.is_none()) {
        return Err(Problem::new("this walk has no length").help("give --for a time, or --steps a number").into());
    }
    let model = args.source.read()?;
    let (scripts, planned) = scripts_of(&model, &args.rig_args)?;
    let terminal = Terminal::new(args.batch)?;
    let bar = terminal.progress.bar();
    let walks = WalkOptions {
        scripts: &scripts,
        plan: &planned.plan,
        project: &planned.project.root,
        goal: &goal(args.goal.as_deref(), &model)?,
        by: args.by,
        seed: args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)),
        seconds: args.time,
        steps: args.steps.map(usize::from),
        case_steps: args.case_steps.into(),
        most_failures: args.failures.into(),
        shrink_seconds: args.shrink_for,
        replay: args.replay.map(|path| read_trace(&path, &scripts)).transpose()?,
        live: &|coverage| bar.set_message(coverage),
    };
    // After a failure the device is no longer where the model thinks it is, so the walk cannot go on.
    let usual = args.list.apply_to(planned.project.settings.clone());
    let settings = Settings { on_fail: OnFail::StopTest, engine: args.engine.unwrap_or(usual.engine), ..usual };
    let options = terminal.options(&args.source.target, &args.rig_args, settings)?;
    let options = SessionOptions { out: args.out.as_deref(), video: args.video, ..options };
    let outcome =
        Session::run_on_one(options, &terminal, planned.rig_plan(), None, |rig, reader, conditions, listener| {
            walk::run(&walks, rig, reader, conditions, listener)
        });
    Ok(outcome?.into())
}
