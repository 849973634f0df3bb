//! Implements `teach`, which serves the page and opens it in the browser.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::exit::{CommandResult, Exit};
use super::signals::catch_signals;
use crate::base::Problem;
use crate::teach::Server;

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder. An empty one becomes a project
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A rig file, or `sim` [default: TAPSHEET_RIG, else `rig` in tapsheet.toml, else the page asks]
    #[arg(long, value_name = "FILE")]
    rig: Option<String>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
}

pub fn run(args: Args) -> CommandResult {
    let quit = catch_signals()?;
    let server = Server::start(&args.dir, args.rig, args.port)?;
    _ = writeln!(anstream::stdout(), "The page is at {}\nCtrl-C ends it, and parks the robot.", server.address());
    let _forwarding = (!args.no_browser && std::io::stdout().is_terminal()).then(|| browse(&server.address()));
    server.serve_until(&quit);
    Ok(Exit::Passed)
}

/// Opens the address through a private file. The address holds the token, and other users can read a browser's arguments.
fn browse(address: &str) -> Result<tempfile::NamedTempFile, Problem> {
    let open = || -> std::io::Result<_> {
        // A sandboxed browser has a /tmp of its own.
        let folder = dirs::home_dir().unwrap_or_else(std::env::temp_dir);
        let mut file = tempfile::Builder::new().prefix("tapsheet-teach-").suffix(".html").tempfile_in(folder)?;
        write!(file, r#"<!doctype html><meta http-equiv="refresh" content="0; url={address}">"#)?;
        open::that_detached(file.path()).map(|()| file)
    };
    let opened = open().map_err(|error| Problem::io("open", Path::new("a browser"), error));
    opened.inspect_err(|problem| {
        super::output::print_warning(&Problem::new(&problem.message).help("open the address yourself"))
    })
}
