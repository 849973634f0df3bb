//! Connects a session to the terminal: progress, questions, problems and the summary.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::operator::TerminalOperator;
use super::output::{print_earlier_run, print_error, print_results, print_warning};
use super::signals::catch_signals;
use super::target::{Planned, RigArgs};
use crate::base::{Interrupt, Problem, Settings};
use crate::journal::Event;
use crate::report::{Progress, Run};
use crate::session::{Frontend, Operator, RigPlan, SessionOptions};
use crate::writeback::Written;

#[derive(clap::Args)]
pub struct RequirementsArg {
    /// A list of all requirements, to show those that have no test [default: `requirements` in tapsheet.toml]
    #[arg(long, value_name = "FILE", value_parser = |file: &str| std::path::absolute(file))]
    requirements: Option<PathBuf>,
}

impl RequirementsArg {
    pub fn apply_to(&self, settings: Settings) -> Settings {
        Settings { requirements: self.requirements.clone().or(settings.requirements), ..settings }
    }
}

pub struct Terminal {
    pub interrupt: Interrupt,
    pub progress: Progress,
    operator: Option<Operator>,
}

impl Terminal {
    /// From now on, Ctrl-C raises the interrupt. With `batch`, no question is ever asked.
    pub fn new(batch: bool) -> Result<Terminal, Problem> {
        let (interrupt, progress) = (catch_signals()?, Progress::default());
        let person = TerminalOperator::find(progress.bar(), interrupt.clone()).filter(|_| !batch);
        let operator = person.map(|it| Arc::new(move |question: &str, proposed: &str| it.ask(question, proposed)) as _);
        Ok(Terminal { interrupt, progress, operator })
    }

    /// The options of a session with these variables and this language.
    pub fn options<'a>(
        &self,
        target: &'a str,
        rig_args: &'a RigArgs,
        settings: Settings,
    ) -> Result<SessionOptions<'a>, Problem> {
        let options = SessionOptions::new(target, settings, self.interrupt.clone());
        Ok(SessionOptions { variables: rig_args.variables()?, language: rig_args.language.clone(), ..options })
    }
}

impl Frontend for Terminal {
    fn event(&self, event: &Event) {
        self.progress.show(event);
    }

    fn error(&self, problem: &Problem) {
        print_error(problem);
    }

    fn warning(&self, problem: &Problem) {
        print_warning(problem);
    }

    fn earlier_run_moved(&self, path: &Path) {
        print_earlier_run(path);
    }

    fn results(&self, run: &Run, written: &Written, reports: Option<&Path>) {
        print_results(run, &written.lines, reports);
    }

    fn operator(&self) -> Option<Operator> {
        self.operator.clone()
    }
}

impl Planned {
    pub fn rig_plan(&self) -> RigPlan<'_> {
        RigPlan { project: &self.project, rig: &self.rig, plan: &self.plan }
    }
}
