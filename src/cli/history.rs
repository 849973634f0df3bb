//! `history` shows how the results and measures have changed over many runs.

use std::path::{Path, PathBuf};

use super::exit::{CommandResult, Exit};
use super::output::{print_listing, print_warning};
use crate::base::{Project, shown_path};
use crate::report::History;

#[derive(clap::Args)]
pub struct Args {
    /// Folders with runs in them, at any depth [default: the project's reports]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The variable of --var that names the device's version [default: one named firmware, version, release or build]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// The folder for history.html and history.xlsx [default: the one that holds the runs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(Args { mut folders, by, out }: Args) -> CommandResult {
    if folders.is_empty() {
        folders.push(
            Project::around(Path::new(".")).map_err(|problem| problem.help("name the folder of the runs"))?.reports(),
        );
    }
    let history = History::read(&folders, by.as_deref())?;
    history.unread.iter().for_each(print_warning);
    let beside = if folders.len() == 1 { folders[0].clone() } else { folders[0].join("..") };
    let [page, workbook] = history.write(&out.unwrap_or(beside))?.map(|path| shown_path(&path));
    print_listing(|out| writeln!(out, "{}\nWorkbook: {workbook}\nWeb page: {page}", history.summary()))?;
    Ok(Exit::Passed)
}
