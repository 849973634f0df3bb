//! `run` and `gen` make a plan, choose among its tests, and run them on the rigs.

use std::path::PathBuf;
use std::time::Duration;

use super::exit::{CommandResult, Exit};
use super::output::print_warning;
use super::rerun::EarlierRun;
use super::run_session::{RequirementsArg, Terminal};
use super::target::{Planned, Selection};
use crate::base::{EngineChoice, OnFail, Problem};
use crate::journal::RunOptions;
use crate::plan::{Ask, Request};
use crate::runner::{PauseOptions, Schedule};
use crate::session::{Frontend, Session, SessionOptions};
use crate::writeback;

#[derive(clap::Args)]
pub struct GenArgs {
    /// book.xlsx, or book.xlsx#Sheet [default with --failed: that run's]
    #[arg(required_unless_present = "failed")]
    target: Option<String>,
    #[command(flatten)]
    selection: Selection,
    /// Only the tests that the run in this folder did not pass
    #[arg(long, value_name = "DIR")]
    failed: Option<PathBuf>,
    /// Only this share of the tests, as in 2/4
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u32, u32)>,
    /// The folder for the reports [default: reports/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    list: RequirementsArg,
    /// What to do after a check that does not pass [default: `on_fail` in tapsheet.toml, else stop-test]
    #[arg(long, value_enum, value_name = "CHOICE")]
    on_fail: Option<OnFail>,
    /// Try a test that does not pass up to N more times; if it then passes, it is flaky
    #[arg(long, value_name = "N", default_value_t, value_parser = clap::value_parser!(u32).range(..=100))]
    retries: u32,
    /// Wait for the operator before each step
    #[arg(long, conflicts_with = "batch")]
    step: bool,
    /// Wait for the operator when a step does not pass, with the device left as it is
    #[arg(long, conflicts_with = "batch")]
    pause_on_failure: bool,
    /// If another run holds the robot, wait this long for it
    #[arg(long, value_name = "SECONDS", default_value_t)]
    wait_for_rig: u32,
    /// The OCR engine [default: `engine` in tapsheet.toml, else auto]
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
    args: GenArgs,
    /// Run all the tests N times over, each time with a result of its own
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Let a flaky test fail the run
    #[arg(long)]
    flaky_fails: bool,
    /// Refuse GEN headers, so that no workbook can change
    #[arg(long)]
    frozen: bool,
}

fn shard(text: &str) -> Result<(u32, u32), String> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers.filter(|&(index, count)| (1..=count).contains(&index)).ok_or("write it like 2/4, counting from 1".into())
}

pub fn run(RunArgs { args, repeat, flaky_fails, frozen }: RunArgs) -> CommandResult {
    carry_out(
        args,
        Request { frozen, ..Request::default() },
        repeat,
        RunOptions { flaky_fails, ..RunOptions::default() },
    )
}

pub fn generate(args: GenArgs) -> CommandResult {
    carry_out(args, Request { regenerate: true, ..Request::default() }, None, RunOptions::default())
}

fn carry_out(mut args: GenArgs, request: Request, repeat: Option<u32>, mut run_options: RunOptions) -> CommandResult {
    let terminal = Terminal::new(args.batch)?;
    let (operator, regenerate) = (terminal.operator(), request.regenerate);
    let ask = operator.as_deref().map(|operator| operator as Ask);
    if ask.is_none() && (args.step || args.pause_on_failure) {
        let problem = Problem::new("--step and --pause-on-failure need an operator, and there is none");
        return Err(problem.help("run it in a terminal, with the variable CI not set").into());
    }
    let earlier = args.failed.as_deref().map(EarlierRun::read).transpose()?;
    let mut target = args.target.clone().unwrap_or_default();
    if let Some(earlier) = &earlier {
        if earlier.passed() {
            return Ok(Exit::NoTests);
        }
        earlier.fill_in(&mut target, &mut args.selection.rig_args)?;
    }
    let mut rigs = args.selection.plan_each(&target, Request { ask, ..request })?;
    if terminal.interrupt.check().is_err() {
        return Ok(Exit::Interrupted);
    }
    if rigs[0].plan.tests.is_empty() {
        return Ok(Exit::NoTests);
    }
    let mut settings = args.list.apply_to(rigs[0].project.settings.clone());
    settings.on_fail = args.on_fail.unwrap_or(settings.on_fail);
    settings.engine = args.engine.unwrap_or(settings.engine);

    if let Some(earlier) = earlier.as_ref().filter(|_| args.target.is_none() && !args.selection.narrows()) {
        earlier.warn_of_lost(&rigs[0]);
    }
    run_options.rerun = earlier.is_some();
    for Planned { project, plan, .. } in &mut rigs {
        earlier.iter().for_each(|earlier| plan.keep(&project.root, |test| earlier.did_not_pass(test)));
        run_options.shard = args.shard.map(|shard| plan.shard(&project.root, shard, settings.on_fail));
        repeat.map(|rounds| plan.repeat(rounds)).transpose()?;
    }
    let plan = &rigs[0].plan;
    if plan.tests.is_empty() {
        print_warning(&Problem::new(match run_options.shard.filter(|shard| shard.last_filled > 0) {
            Some(shard) => format!("the tests fill only {} of the {} shards", shard.last_filled, shard.count),
            None => format!("no test of {target} is among those that did not pass"),
        }));
        return Ok(Exit::NoTests);
    }
    let books = plan.generated_workbooks.iter().filter(|_| !args.review);
    books.filter_map(|book| writeback::obstacle(book)).for_each(|obstacle| print_warning(&obstacle));

    let pauses = PauseOptions::new(args.step, args.pause_on_failure);
    let schedule = Schedule::new(plan, rigs.len(), settings.on_fail, args.retries, pauses);
    let options = SessionOptions {
        out: args.out.as_deref(),
        run: run_options,
        regenerate,
        review: args.review,
        video: args.video,
        wait_for_rig: Duration::from_secs(args.wait_for_rig.into()),
        ..terminal.options(&target, &args.selection.rig_args, settings)?
    };
    let rigs: Vec<_> = rigs.iter().map(Planned::rig_plan).collect();
    let outcome = Session::run_on_each(options, &terminal, &rigs, |plan, rig, reader, conditions, listener| {
        schedule.run(plan, rig, reader, conditions, listener)
    });
    Ok(outcome?.into())
}
