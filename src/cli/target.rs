//! What `check`, `steps`, `run` and `gen` share: a target and the options that choose among its tests, to a plan.

use std::path::Path;

use super::print_warning;
use crate::base::{Problem, Problems, Project, Variables};
use crate::plan::{Plan, Request, split_target};
use crate::rig::RigFile;

#[derive(clap::Args)]
pub struct Selection {
    /// Only these tests, as in 1-5,8,login
    #[arg(long, value_name = "LIST")]
    tests: Option<String>,
    /// Only tests with one of these tags
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// No test with one of these tags
    #[arg(long = "skip-tag", value_name = "TAG", value_delimiter = ',')]
    skip_tags: Vec<String>,
    #[command(flatten)]
    pub setting: Setting,
}

/// The options that say where and with what values sequences run.
#[derive(clap::Args)]
pub struct Setting {
    /// The value of ${NAME}
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// The column of the sheet Texts to use [default: its first]
    #[arg(long = "lang", value_name = "LANGUAGE")]
    pub language: Option<String>,
    /// A rig file, or `sim` [default: TAPSHEET_RIG, else `rig` in tapsheet.toml]
    #[arg(long, value_name = "FILE")]
    rig: Option<String>,
}

pub struct Planned {
    pub project: Project,
    pub rig: RigFile,
    pub plan: Plan,
}

impl Setting {
    pub fn variables(&self) -> Result<Vec<(&str, &str)>, Problem> {
        // The text is not quoted, since it may be a secret.
        let misshapen = || Problem::new("a --var has no name").help("write --var NAME=VALUE");
        let pairs = self.variables.iter().map(|text| text.split_once('=').filter(|(name, _)| !name.trim().is_empty()));
        pairs.map(|pair| pair.ok_or_else(misshapen)).collect()
    }

    /// The project around a workbook, the rig, and a request with the variables and the language.
    pub fn around(&self, workbook: &Path) -> Result<(Project, RigFile, Request<'_>), Problems> {
        let project = Project::around(workbook)?;
        let rig = RigFile::choose(&project, self.rig.as_deref())?;
        let mut variables = Variables::default();
        self.variables()?.into_iter().for_each(|(name, value)| variables.set(name, value));
        Ok((project, rig, Request { variables, language: self.language.as_deref(), ..Request::default() }))
    }
}

impl Selection {
    /// `rest` holds what only some commands ask for.
    pub fn plan(&self, target: &str, rest: Request) -> Result<Planned, Problems> {
        let (workbook, sheet) = split_target(target);
        let (project, rig, Request { variables, language, .. }) = self.setting.around(Path::new(workbook))?;
        let tests = self.tests.as_deref();
        let request =
            Request { sheet, tests, tags: &self.tags, skip_tags: &self.skip_tags, variables, language, ..rest };
        let plan = Plan::new(&project, &rig, Path::new(workbook), &request)?;
        plan.warnings.iter().for_each(print_warning);
        if plan.tests.is_empty() {
            print_warning(&Problem::new(format!("no test of {target} is selected")));
        }
        Ok(Planned { project, rig, plan })
    }
}

/// Prints a listing. A reader that has seen enough, such as `head`, is no error.
pub fn print_listing(write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> Result<(), Problem> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    match write(&mut out).and_then(|()| std::io::Write::flush(&mut out)) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}
