//! Prints problems, listings and results on the terminal.

use std::io::Write;
use std::path::Path;

use anstyle::AnsiColor;

use crate::base::{Problem, shown_path};
use crate::report::{self, Run};

/// The terminal may be gone, or the log's disk full, and the reports must still be written.
pub(super) fn print_error(problem: &Problem) {
    let red = AnsiColor::Red.on_default().bold();
    _ = writeln!(anstream::stderr(), "{red}error{red:#}: {problem}\n");
}

pub(super) fn print_warning(problem: &Problem) {
    let yellow = AnsiColor::Yellow.on_default().bold();
    _ = writeln!(anstream::stderr(), "{yellow}warning{yellow:#}: {problem}\n");
}

pub(super) fn print_earlier_run(path: &Path) {
    _ = writeln!(anstream::stdout(), "The folder's earlier run is now in {}", shown_path(path));
}

/// The summary, some further lines, and where the reports are.
pub(super) fn print_results(run: &Run, lines: &[String], folder: Option<&Path>) {
    let reports = [("Result workbook:", report::WORKBOOK), ("Web page:       ", report::PAGE)];
    let places = folder
        .into_iter()
        .flat_map(|folder| reports.map(|(title, name)| format!("{title} {}", shown_path(&folder.join(name)))));
    for line in [report::summary(run, folder)].into_iter().chain(lines.iter().cloned()).chain(places) {
        _ = writeln!(anstream::stdout(), "{line}");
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
