//! Holds the arguments that all `model` commands share.

use std::path::Path;

use crate::base::{Problem, Problems};
use crate::cli::output::print_warning;
use crate::cli::target::{Planned, RigArgs};
use crate::model::{Model, Scripts, Tables, is_foreign};
use crate::plan::split_target;

#[derive(clap::Args)]
pub struct ModelArgs {
    /// book.xlsx, book.xlsx#Sheet for one app alone, or GraphWalker's .json or .graphml
    #[arg(value_name = "MODEL")]
    pub target: String,
}

impl ModelArgs {
    pub fn read(&self) -> Result<Model, Problems> {
        let whole = Path::new(&self.target);
        let (path, sheet) = if is_foreign(whole) { (self.target.as_str(), None) } else { split_target(&self.target) };
        Tables::read(Path::new(path))?.model(sheet)
    }
}

/// Resolves what a model's cells name, as `check` does for tests.
pub fn scripts_of<'a>(model: &'a Model, rig_args: &RigArgs) -> Result<(Scripts<'a>, Planned), Problems> {
    if !model.has_scripts() {
        let help = "fill in its column Do; `model import` makes a workbook of another tool's model, and a console's goes to `model export`";
        return Err(Problem::new("no transition of this model does anything on a rig")
            .at(model.path.as_path())
            .help(help)
            .into());
    }
    let (project, rig, request) = rig_args.around(&model.path)?;
    let (scripts, plan) = Scripts::plan(model, &project, &rig, request)?;
    plan.warnings.iter().for_each(print_warning);
    Ok((scripts, Planned { project, rig, plan }))
}
