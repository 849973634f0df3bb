//! `adapter`: lets a TEMA test engine use a rig.

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::exit::{CommandResult, Exit};
use super::output::{print_error, print_warning};
use super::signals::catch_signals;
use super::target::RigArgs;
use crate::base::{Outcome, Problem, Problems, Stop, Verdict, printable_line, shown_path};
use crate::device::Device;
use crate::gui_map::GuiMap;
use crate::model::tema::{Engine, KeywordHandler, KeywordRunner, Target};
use crate::report::RunFolder;
use crate::rig::{OpenError, Rig};
use crate::vision::Reader;
use crate::wrappers::Wrappers;

#[derive(clap::Args)]
#[command(mut_arg("language", |language| language.hide(true)))]
pub struct Args {
    /// Where the engine listens
    #[arg(default_value = "127.0.0.1:9090", value_name = "HOST:PORT")]
    address: String,
    /// The objects of the GUI map that LaunchApp presses; the last is the list of apps [default: the key home, then
    /// the app's name]
    #[arg(long, value_delimiter = ',', value_name = "SCREEN.OBJECT,…")]
    launch: Vec<String>,
    #[command(flatten)]
    rig_args: RigArgs,
}

/// Tells each keyword on the terminal, and keeps the screen when something has gone wrong.
struct KeywordLog<'a> {
    runner: KeywordRunner<'a>,
    reports: PathBuf,
}

pub fn run(args: Args) -> CommandResult {
    let interrupt = catch_signals()?;
    let (project, file, request) = args.rig_args.around(Path::new("."))?;
    let (wrappers, reader) = (Wrappers::load(&project)?, Rc::new(RefCell::new(Reader::new(&project.settings)?)));
    let maps = file.devices().iter().map(|device| Ok((device.name.as_str(), GuiMap::load(&project, &device.map)?)));
    let maps: Vec<(&str, GuiMap)> = maps.collect::<Result<_, Problems>>()?;
    maps.iter().try_for_each(|(_, map)| wrappers.validate(map))?;
    let mut engine = Engine::connect(&args.address, interrupt.clone())?;
    let sizes: Vec<_> = maps.iter().map(|(name, map)| (*name, map.size)).collect();
    let mut rig = match Rig::open(&file, &sizes, interrupt.clone()) {
        Ok(rig) => rig,
        Err(OpenError::BadInput(problems)) => return Err(problems),
        Err(OpenError::Stop(stop)) => return Ok(stopped(stop)),
    };
    let targets = maps.into_iter().filter_map(|(name, map)| {
        let (map, screen) = (Arc::new(map), rig.screen(name)?);
        let mut device =
            Device::new(screen, map.clone(), reader.clone(), &project.settings, rig.clock(), interrupt.clone());
        device.variables = request.variables.clone();
        Some(Target { name: name.into(), map, device })
    });
    let runner = KeywordRunner {
        targets: targets.collect(),
        current: 0,
        wrappers: &wrappers,
        launch: &args.launch,
        clock: rig.clock(),
        interrupt,
    };
    let mut log = KeywordLog { runner, reports: project.reports() };
    let served = engine.serve(&mut log);
    rig.finish();
    Ok(match served {
        Ok(false) => Exit::Passed,
        Ok(true) => Exit::Failed,
        Err(stop) => stopped(stop),
    })
}

fn stopped(stop: Stop) -> Exit {
    let (Stop::Rig(problem) | Stop::Test(problem)) = stop else { return Exit::Interrupted };
    print_error(&problem);
    Exit::Trouble
}

impl KeywordLog<'_> {
    fn save_screen(&mut self) {
        let Some(screen) = self.runner.targets[self.runner.current].device.snapshot() else { return };
        let saved = RunFolder::fresh(&self.reports).and_then(|folder| {
            let path = folder.path.join("screen.png");
            screen.image.save(&path).map_err(|error| Problem::io("write", &path, error)).map(|()| path)
        });
        match saved {
            Ok(path) => _ = writeln!(anstream::stdout(), "The screen is in {}", shown_path(&path)),
            Err(problem) => print_warning(&problem),
        }
    }
}

impl KeywordHandler for KeywordLog<'_> {
    fn perform(&mut self, keyword: &str) -> Result<Verdict, Stop> {
        let verdict = self.runner.perform(keyword);
        self.runner.targets[self.runner.current].device.take_evidence();
        let word = match verdict.as_ref().map(|verdict| verdict.outcome) {
            Ok(Outcome::Passed) => "true",
            Ok(Outcome::Failed) => "false",
            Ok(Outcome::Unreadable) => "unreadable",
            Err(_) => "error",
        };
        // What is typed may be a password.
        let name = keyword.split(' ').next().filter(|name| name.to_lowercase().ends_with("type"));
        _ = writeln!(anstream::stdout(), "{word:11} {}", printable_line(name.unwrap_or(keyword)));
        if word == "unreadable" {
            self.save_screen();
        }
        verdict
    }

    fn keep_evidence(&mut self) {
        _ = writeln!(anstream::stdout(), "The engine's model does not allow that answer.");
        self.save_screen();
    }
}
