//! `adapter` lets a TEMA test engine use a rig. The conversation is recorded as a run of one test.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::exit::CommandResult;
use super::run_session::Terminal;
use super::target::{Planned, RigArgs};
use crate::base::{CellRef, Clock, Interrupt, Outcome, SheetRef, Stop, Verdict, printable_line};
use crate::device::Device;
use crate::journal::RunEnd;
use crate::model::tema::{Engine, KeywordHandler, KeywordRunner, Target};
use crate::plan::Plan;
use crate::runner::{DynamicRun, ExternalStep, RunningTest};
use crate::session::Session;

/// Stands for the workbook and the sheet in the reports. Each keyword has a row.
const TEMA: &str = "TEMA";

#[derive(clap::Args)]
#[command(mut_arg("language", |language| language.hide(true)))]
pub struct Args {
    /// The address at which the engine listens
    #[arg(default_value = "127.0.0.1:9090", value_name = "HOST:PORT")]
    address: String,
    /// The objects of the GUI map that LaunchApp presses; the last is the list of apps [default: the key home, then
    /// the app's name]
    #[arg(long, value_delimiter = ',', value_name = "SCREEN.OBJECT,…")]
    launch: Vec<String>,
    /// The folder for the reports [default: reports/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<std::path::PathBuf>,
    #[command(flatten)]
    rig_args: RigArgs,
}

pub fn run(args: Args) -> CommandResult {
    let terminal = Terminal::new(false)?;
    let (project, rig, request) = args.rig_args.around(Path::new("."))?;
    let planned = Planned { plan: Plan::without_tests(&project, &rig, &request)?, project, rig };
    let mut engine = Engine::connect(&args.address, terminal.interrupt.clone())?;
    let mut options = terminal.options(TEMA, &args.rig_args, planned.project.settings.clone())?;
    options.out = args.out.as_deref();
    let outcome =
        Session::run_on_one(options, &terminal, planned.rig_plan(), None, |rig, reader, conditions, listener| {
            let (clock, interrupt) = (rig.clock(), conditions.interrupt.clone());
            let mut run = DynamicRun::new(&planned.plan, rig, reader, conditions, listener);
            run.set_variables(&request.variables);
            let sheet = Arc::new(SheetRef { book: TEMA.into(), name: TEMA.into() });
            let cell = CellRef { sheet, row: 0, column: 0 };
            if let Some(test) = run.begin("keywords", args.address.clone(), cell.clone()) {
                let bench = Bench { plan: &planned.plan, launch: &args.launch, clock, interrupt };
                let mut keywords = RecordedKeywords { test, bench, device: 0, cell };
                if let Err(stop) = engine.serve(&mut keywords) {
                    keywords.stop(stop);
                }
                keywords.test.end();
            }
            run.finish()
        });
    Ok(outcome?.into())
}

/// What a keyword needs besides the devices.
struct Bench<'a> {
    plan: &'a Plan,
    launch: &'a [String],
    clock: Clock,
    interrupt: Interrupt,
}

impl Bench<'_> {
    /// The keyword may choose another `current` device.
    fn perform(&self, keyword: &str, devices: &mut [Option<Device>], current: &mut usize) -> Result<Verdict, Stop> {
        let targets = self.plan.devices.iter().zip(devices.iter_mut()).filter_map(|(planned, device)| {
            Some(Target { name: planned.name.clone(), map: planned.map.clone()?, device: device.take()? })
        });
        let mut runner = KeywordRunner {
            targets: targets.collect(),
            current: *current,
            wrappers: &self.plan.compiler.wrappers,
            launch: self.launch,
            clock: self.clock.clone(),
            interrupt: self.interrupt.clone(),
        };
        let verdict = runner.perform(keyword);
        *current = runner.current;
        devices.iter_mut().zip(runner.targets).for_each(|(device, target)| *device = Some(target.device));
        verdict
    }
}

/// Carries out each keyword as a step of a test, and prints its answer.
struct RecordedKeywords<'p, 'a> {
    test: RunningTest<'p, 'a>,
    bench: Bench<'a>,
    device: usize,
    cell: CellRef,
}

impl RecordedKeywords<'_, '_> {
    fn next_step(&mut self, title: &str, types_secret: bool) -> ExternalStep {
        let step = ExternalStep { title: title.into(), cell: self.cell.clone(), device: self.device, types_secret };
        self.cell.row += 1;
        step
    }

    fn stop(&mut self, stop: Stop) {
        let ending = match &stop {
            Stop::Interrupted => RunEnd::Interrupted,
            Stop::Rig(problem) | Stop::Test(problem) => RunEnd::Aborted(problem.in_one_line()),
        };
        if self.test.is_sound() {
            let step = self.next_step("talk to the engine", false);
            self.test.external_step(step, |_| Err(stop));
        }
        self.test.dynamic_run().end(ending);
    }
}

impl KeywordHandler for RecordedKeywords<'_, '_> {
    fn perform(&mut self, keyword: &str) -> Result<Verdict, Stop> {
        // What is typed may be a password.
        let typing = keyword.split(' ').next().filter(|name| name.to_lowercase().ends_with("type"));
        let title = typing.unwrap_or(keyword);
        let (step, mut answer) = (self.next_step(title, typing.is_some()), Err(Stop::Interrupted));
        self.test.external_step(step, |devices| {
            answer = self.bench.perform(keyword, devices, &mut self.device).and_then(|verdict| {
                // The engine takes each answer as final.
                devices.iter_mut().flatten().try_for_each(Device::prove_taps).map(|()| verdict)
            });
            // The engine's model may expect FALSE, so that is no failure.
            answer.clone().map(|verdict| match verdict.outcome {
                Outcome::Passed => Verdict::passed().seeing("TRUE"),
                Outcome::Failed => Verdict { why: verdict.why, ..Verdict::passed().seeing("FALSE") },
                Outcome::Unreadable => verdict,
            })
        });
        let word = match answer.as_ref().map(|verdict| verdict.outcome) {
            Ok(Outcome::Passed) => "true",
            Ok(Outcome::Failed) => "false",
            Ok(Outcome::Unreadable) => "unreadable",
            Err(_) => "error",
        };
        let line = format!("{word:11} {}", printable_line(title));
        _ = writeln!(anstream::stdout(), "{line}");
        answer
    }

    fn on_mismatch(&mut self) {
        let step = self.next_step("compare with the model", false);
        self.test.external_step(step, |_| Ok(Verdict::failed("the engine's model does not allow the last answer")));
    }
}
