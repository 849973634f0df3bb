//! Asks questions of the person at the terminal, if there is one.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::ProgressBar;

use crate::base::{Interrupt, printable};

pub struct TerminalOperator {
    bar: ProgressBar,
    interrupt: Interrupt,
}

impl TerminalOperator {
    /// Some CI servers give their jobs a terminal, although nobody sits at it.
    pub fn find(bar: ProgressBar, interrupt: Interrupt) -> Option<TerminalOperator> {
        let in_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
        (std::io::stdin().is_terminal() && std::io::stderr().is_terminal() && !in_ci)
            .then_some(TerminalOperator { bar, interrupt })
    }

    /// Returns the proposed answer if the operator just presses Enter, or interrupts.
    pub fn ask(&self, question: &str, proposed: &str) -> String {
        if self.interrupt.check().is_err() {
            return proposed.into();
        }
        self.bar.suspend(|| {
            let question = printable(question);
            anstream::eprint!(
                "{question} {}",
                if proposed.is_empty() { String::new() } else { format!("[{proposed}] ") }
            );
            // Ctrl-C does not end a read, so that is done on a thread which can be abandoned.
            let (sender, answer) = channel();
            std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
            loop {
                match answer.recv_timeout(Duration::from_millis(50)) {
                    Ok(Some(Ok(line))) if !line.trim().is_empty() => return line.trim().into(),
                    Err(RecvTimeoutError::Timeout) if self.interrupt.check().is_ok() => {}
                    _ => return proposed.into(),
                }
            }
        })
    }
}
