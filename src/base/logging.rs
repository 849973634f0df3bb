//! Writes the debug log to the terminal, and the dialogue with the robot to a file.

use std::cell::Cell;
use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use tracing::level_filters::LevelFilter;
use tracing::subscriber::DefaultGuard;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, Registry, fmt};

use super::clock::Time;
use super::names::printable_line;
use super::problem::Problem;

const ROBOT: &str = "robot";

static VERBOSITY: OnceLock<LevelFilter> = OnceLock::new();

thread_local! {
    static NUMBERS_ARE_HIDDEN: Cell<bool> = const { Cell::new(false) };
}

/// `verbosity` counts the `-v` options.
pub fn init(verbosity: u8) {
    VERBOSITY.get_or_init(|| [LevelFilter::OFF, LevelFilter::DEBUG, LevelFilter::TRACE][usize::from(verbosity.min(2))]);
    _ = tracing::subscriber::set_global_default(Registry::default().with(terminal()));
}

fn terminal() -> impl Layer<Registry> {
    let level = VERBOSITY.get().copied().unwrap_or(LevelFilter::OFF);
    fmt::layer().with_timer(fmt::time::uptime()).with_writer(std::io::stderr).with_filter(level)
}

/// Writes this thread's dialogue with the robot to a file, until the guard is dropped.
pub fn keep_robot_dialogue(path: &Path) -> Result<DefaultGuard, Problem> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let file = folder.and_then(|()| File::create(path)).map_err(|error| Problem::io("create", path, error))?;
    let format = fmt::layer().without_time().with_level(false).with_target(false).log_internal_errors(false);
    let dialogue =
        format.with_writer(Mutex::new(file)).with_filter(Targets::new().with_target(ROBOT, LevelFilter::TRACE));
    Ok(tracing::subscriber::set_default(Registry::default().with(terminal()).with(dialogue)))
}

/// The places of the taps would give a secret away, so the dialogue has no digits while one is typed.
pub fn hide_robot_numbers(hidden: bool) {
    NUMBERS_ARE_HIDDEN.set(hidden);
}

/// Logs a line that was sent to the robot, at a time on the rig's clock.
pub fn sent_to_robot(at: Time, line: &str) {
    log_line(at, '>', line);
}

pub fn received_from_robot(at: Time, line: &str) {
    log_line(at, '<', line);
}

fn log_line(at: Time, direction: char, line: &str) {
    let shown = || {
        let mut characters: Vec<char> = line.trim_end().chars().collect();
        if NUMBERS_ARE_HIDDEN.get() {
            characters.iter_mut().filter(|c| c.is_ascii_digit() || ['.', '-'].contains(c)).for_each(|c| *c = '*');
            characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
        }
        String::from_iter(characters)
    };
    tracing::trace!(target: ROBOT, "{:10.3} {direction} {}", at.seconds(), printable_line(&shown()));
}
