//! Makes a plan from a target and the options that select its tests. `check`, `steps`, `run` and `gen` share this.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::output::print_warning;
use crate::base::{Problem, Problems, Project, Variables};
use crate::plan::{Ask, Plan, Request, split_target};
use crate::rig::RigFile;

#[derive(clap::Args)]
pub struct Selection {
    /// Select only these tests, as in 1-5,8,login
    #[arg(long, value_name = "LIST")]
    tests: Option<String>,
    /// Select only tests that have one of these tags
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Leave out tests that have one of these tags
    #[arg(long = "skip-tag", value_name = "TAG", value_delimiter = ',')]
    skip_tags: Vec<String>,
    #[command(flatten)]
    pub rig_args: RigArgs,
}

/// The options that say where and with what values sequences run.
#[derive(clap::Args)]
pub struct RigArgs {
    /// Set ${NAME}. With NAME alone, the value comes from that environment variable and is kept secret
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = with_value)]
    variables: Vec<GivenVariable>,
    /// The column of the sheet Texts to use [default: its first]
    #[arg(long = "lang", value_name = "LANGUAGE")]
    pub language: Option<String>,
    /// A rig file, or `sim`. For `run` and `gen`, repeat it to share the tests among rigs [default: TAPSHEET_RIG, else
    /// `rig` in tapsheet.toml]
    #[arg(long = "rig", value_name = "FILE")]
    rigs: Vec<String>,
}

/// One `--var`.
#[derive(Clone)]
struct GivenVariable {
    /// `NAME=VALUE`, unless it is malformed.
    assignment: String,
    from_environment: bool,
}

/// A name alone takes its value from the environment, because every user of a computer can read a command line.
fn with_value(text: &str) -> Result<GivenVariable, std::convert::Infallible> {
    let value = (!text.contains('=')).then(|| std::env::var(text).ok()).flatten();
    let from_environment = value.is_some();
    Ok(GivenVariable { assignment: value.map_or(text.into(), |value| format!("{text}={value}")), from_environment })
}

pub struct Planned {
    pub project: Project,
    pub rig: RigFile,
    pub plan: Plan,
}

impl RigArgs {
    pub fn variables(&self) -> Result<Vec<(&str, &str)>, Problem> {
        // The text is not quoted, since it may be a secret.
        let malformed = || {
            Problem::new("a --var has no name, or no value")
                .help("write --var NAME=VALUE, or --var NAME for an environment variable that is set")
        };
        let pairs = self
            .variables
            .iter()
            .map(|given| given.assignment.split_once('=').filter(|(name, _)| !name.trim().is_empty()));
        pairs.map(|pair| pair.ok_or_else(malformed)).collect()
    }

    /// The project around a workbook, the rig, and a request with the variables and the language.
    pub fn around(&self, workbook: &Path) -> Result<(Project, RigFile, Request<'_>), Problems> {
        if self.rigs.len() > 1 {
            return Err(Problem::new("this command works with one rig at a time").help("give --rig once").into());
        }
        self.on_rig(workbook, self.rigs.first())
    }

    fn on_rig(&self, workbook: &Path, rig: Option<&String>) -> Result<(Project, RigFile, Request<'_>), Problems> {
        let project = Project::around(workbook)?;
        let rig = RigFile::choose(&project, rig.map(String::as_str))?;
        let mut variables = Variables::default();
        let mut from_environment = Vec::new();
        for ((name, value), given) in self.variables()?.into_iter().zip(&self.variables) {
            variables.set(name, value);
            from_environment.extend(given.from_environment.then(|| name.to_string()));
        }
        let language = self.language.as_deref();
        Ok((project, rig, Request { variables, from_environment, language, ..Request::default() }))
    }
}

impl Selection {
    /// `rest` holds what only some commands ask for.
    pub fn plan(&self, target: &str, rest: Request) -> Result<Planned, Problems> {
        self.plan_on(self.rig_args.around(Path::new(split_target(target).0))?, target, rest)
            .inspect(|planned| warn(planned, target, self.narrows()))
    }

    /// The same tests for each rig, with its own devices, maps and commands.
    pub fn plan_each(&self, target: &str, rest: Request) -> Result<Vec<Planned>, Problems> {
        let (workbook, rigs) = (Path::new(split_target(target).0), &self.rig_args.rigs);
        // The operator answers once, for all the rigs.
        let answers = Mutex::new(Vec::new());
        let noting = |question: &str, proposed: &str| {
            let answer = rest.ask.map_or(proposed.into(), |ask| ask(question, proposed));
            answers.lock().iter_mut().for_each(|answers| answers.push(answer.clone()));
            answer
        };
        let plan = |rig, ask: Ask| {
            let rest = Request {
                ask: rest.ask.and(Some(ask)),
                regenerate: rest.regenerate,
                frozen: rest.frozen,
                ..Request::default()
            };
            self.plan_on(self.rig_args.on_rig(workbook, rig)?, target, rest)
        };
        let mut all = vec![plan(rigs.first(), &noting)?];
        warn(&all[0], target, self.narrows());
        for rig in rigs.iter().skip(1) {
            let next = AtomicUsize::new(0);
            let recalling = |_: &str, proposed: &str| {
                let answer = answers.lock().ok().and_then(|all| all.get(next.fetch_add(1, Ordering::Relaxed)).cloned());
                answer.unwrap_or(proposed.into())
            };
            let planned = plan(Some(rig), &recalling)?;
            if rig != "sim" && all.iter().any(|other| other.rig.name() == planned.rig.name()) {
                return Err(Problem::new(format!("the rig {rig} is given twice")).help("name each rig once").into());
            }
            if planned.plan.workbooks != all[0].plan.workbooks || planned.plan.tests.len() != all[0].plan.tests.len() {
                return Err(Problem::new("a workbook was saved while it was being read").help("start again").into());
            }
            all.push(planned);
        }
        Ok(all)
    }

    /// Whether it leaves tests of the target out.
    pub fn narrows(&self) -> bool {
        self.tests.is_some() || !self.tags.is_empty() || !self.skip_tags.is_empty()
    }

    fn plan_on(&self, around: (Project, RigFile, Request), target: &str, rest: Request) -> Result<Planned, Problems> {
        let ((project, rig, Request { variables, from_environment, language, .. }), (workbook, sheet)) =
            (around, split_target(target));
        let tests = self.tests.as_deref();
        let request = Request {
            sheet,
            tests,
            tags: &self.tags,
            skip_tags: &self.skip_tags,
            variables,
            from_environment,
            language,
            ..rest
        };
        let plan = Plan::new(&project, &rig, Path::new(workbook), &request)?;
        Ok(Planned { project, rig, plan })
    }
}

fn warn(Planned { plan, .. }: &Planned, target: &str, narrows: bool) {
    plan.warnings.iter().for_each(print_warning);
    if plan.tests.is_empty() {
        let help = "in a suite, see the column run?; a state model is checked and run by `tapsheet model`";
        let none = Problem::new(format!("no test of {target} is selected"));
        print_warning(&if narrows { none } else { none.help(help) });
    }
}
