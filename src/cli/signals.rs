//! Turns Ctrl-C and termination signals into an interrupt.

use super::exit::Exit;
use crate::base::{Interrupt, Problem};

/// The first Ctrl-C or SIGTERM asks for an orderly stop; the second ends the program within a second.
pub(super) fn catch_signals() -> Result<Interrupt, Problem> {
    let interrupt = Interrupt::default();
    let shared = interrupt.clone();
    let on_signal = move || {
        if shared.raise() {
            // The robot may just be braking with its finger down, and only this program can lift it.
            std::thread::sleep(std::time::Duration::from_secs(1));
            std::process::exit(Exit::Interrupted as i32);
        }
    };
    ctrlc::set_handler(on_signal).map_err(|error| Problem::new(format!("cannot listen for Ctrl-C: {error}")))?;
    Ok(interrupt)
}
