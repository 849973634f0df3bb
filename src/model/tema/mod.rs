//! Serves a TEMA test engine: the engine walks its own models and sends keywords, and a rig carries them out.
//!
//! The engine listens and the adapter connects. They take turns, a line each, and the adapter begins.

mod arguments;
mod keywords;

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

pub use keywords::{KeywordRunner, Target};

use crate::base::{Interrupt, Outcome, Problem, Stop, Verdict};

const LONGEST_LINE: u64 = 65_536;
/// An engine may think for long, so only Ctrl-C ends the wait for it.
const POLL: Duration = Duration::from_millis(100);

pub struct Engine {
    stream: BufReader<TcpStream>,
    interrupt: Interrupt,
}

/// Carries out what the engine asks for.
pub trait KeywordHandler {
    fn perform(&mut self, keyword: &str) -> Result<Verdict, Stop>;

    /// The engine's model does not allow the last answer.
    fn on_mismatch(&mut self);
}

fn broken(cause: impl std::fmt::Display) -> Stop {
    Stop::Test(Problem::new(format!("the connection to the engine was lost: {cause}")).help("see the engine's log"))
}

impl Engine {
    pub fn connect(address: &str, interrupt: Interrupt) -> Result<Engine, Problem> {
        let stream = TcpStream::connect(address).and_then(|stream| {
            stream.set_read_timeout(Some(POLL))?;
            stream.set_nodelay(true).map(|()| stream)
        });
        let stream = stream.map_err(|error| {
            Problem::new(format!("cannot reach a TEMA engine at {address}: {error}"))
                .help("start the engine first, and give its address as HOST:PORT")
        })?;
        Ok(Engine { stream: BufReader::new(stream), interrupt })
    }

    /// Returns when the engine says BYE. The engine itself exits with 0 even after a mismatch.
    pub fn serve(&mut self, handler: &mut dyn KeywordHandler) -> Result<(), Stop> {
        let served = self.converse(handler);
        if let Err(stop) = &served {
            // With a new interrupt, the adapter waits a moment for each answer even after Ctrl-C.
            self.interrupt = Interrupt::default();
            let reason: String = stop
                .to_string()
                .chars()
                .map(|letter| if letter.is_control() { ' ' } else { letter })
                .take(900)
                .collect();
            for line in [&format!("LOG tapsheet stops: {reason}"), "BYE"] {
                _ = self.send(line).and_then(|()| self.receive(10));
            }
        }
        served
    }

    fn converse(&mut self, handler: &mut dyn KeywordHandler) -> Result<(), Stop> {
        const MAX_ERRORS: usize = 100;
        let (mut request, mut errors) = ("HELO", 0);
        loop {
            self.send(request)?;
            let answer = self.receive(usize::MAX)?;
            match (request, answer.split_once(' ').unwrap_or((&answer, ""))) {
                (_, ("BYE", _)) => return self.send("ACK").or(Ok(())),
                // The request is then made again.
                (_, ("ERR", _)) if errors < MAX_ERRORS => {
                    errors += 1;
                    handler.on_mismatch();
                }
                ("GET", ("ACK", keyword)) => {
                    let verdict = handler.perform(keyword.trim())?;
                    request = match verdict.outcome {
                        Outcome::Passed => "PUT TRUE",
                        Outcome::Failed => "PUT FALSE",
                        // A model may expect FALSE, so doubt must not pass for it.
                        Outcome::Unreadable => {
                            return Err(Stop::Test(Problem::new(format!(
                                "{keyword}: {}",
                                verdict.why.unwrap_or_default()
                            ))));
                        }
                    };
                }
                (_, ("ACK", _)) => request = "GET",
                _ => return Err(broken(format!("it answered {request} with {answer:?}"))),
            }
        }
    }

    /// In one piece: the engine takes each read for a message.
    fn send(&mut self, line: &str) -> Result<(), Stop> {
        self.stream.get_mut().write_all(format!("{line}\n").as_bytes()).map_err(broken)
    }

    fn receive(&mut self, polls: usize) -> Result<String, Stop> {
        let mut line = Vec::new();
        for _ in 0..polls {
            self.interrupt.check()?;
            match self.stream.by_ref().take(LONGEST_LINE - line.len() as u64).read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => return Ok(String::from_utf8(line).map_err(broken)?.trim().into()),
                Ok(_) => return Err(broken("it has hung up, or sent a line with no end")),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(error) => return Err(broken(error)),
            }
        }
        Err(broken("it does not answer"))
    }
}
