//! Records a microphone through the ffmpeg program.

use std::io;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use super::listening::Listening;
use super::spectrum::{RATE, Spectrogram};
use crate::base::{Clock, Interrupt, Subprocess};
use crate::rig::camera::drivers::ffmpeg::ffmpeg;
use crate::rig::config::instruments::MicrophoneEntry;
use crate::rig::instruments::failure::Failure;
use crate::rig::instruments::stream::{Ends, Source, Stream};

/// ffmpeg gives its first samples within this time.
const STARTING: Duration = Duration::from_secs(10);
/// A microphone that gives no samples for this long has hung.
const STALLED: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(10);

/// Lets ffmpeg write the samples of its input in the form that [`Spectrogram`] takes.
pub(super) fn write_samples(command: &mut Command) -> &mut Command {
    let rate = RATE.to_string();
    command
        .args(["-vn", "-ac", "1", "-ar", &rate, "-flush_packets", "1", "-f", "s16le", "pipe:1"])
        .stdout(Stdio::piped())
}

pub fn source(entry: &MicrophoneEntry) -> Source {
    let MicrophoneEntry { source, system, .. } = entry.clone();
    Source::Real(Arc::new(move || {
        let mut command = ffmpeg();
        command.args(["-probesize", "32", "-analyzeduration", "1"]);
        match system.as_deref() {
            None => command.args(["-re", "-stream_loop", "-1", "-i", &format!("file:{source}")]),
            // Left alone, Windows sends half a second at a time.
            Some("dshow") => {
                command.args(["-f", "dshow", "-audio_buffer_size", "20", "-i", &format!("audio={source}")])
            }
            Some("avfoundation") => command.args(["-f", "avfoundation", "-i", &format!(":{source}")]),
            Some(system) => command.args(["-f", system, "-i", &source]),
        };
        let unstarted = |error| io::Error::other(format!("cannot run ffmpeg: {error}"));
        let mut program = Subprocess::start(write_samples(&mut command)).map_err(unstarted)?;
        Ok(Ends { reader: Box::new(program.output()?), writer: None, program: Some(program) })
    }))
}

pub struct Microphone {
    pub stream: Stream<Spectrogram>,
    entry: MicrophoneEntry,
    clock: Clock,
    is_real: bool,
}

impl Microphone {
    pub fn new(entry: &MicrophoneEntry, source: Source, clock: Clock) -> Microphone {
        let is_real = matches!(source, Source::Real(_));
        Microphone {
            stream: Stream::new(source, Spectrogram::default(), false, clock.clone()),
            entry: entry.clone(),
            clock,
            is_real,
        }
    }

    /// Returns when the first samples have come.
    pub fn open(&mut self, interrupt: &Interrupt) -> Result<(), Failure> {
        self.stream.open()?;
        let started = self.clock.now();
        while self.is_real && self.stream.state().sink.slices.back().is_none_or(|last| last.at < started) {
            self.stream.require_link()?;
            if self.clock.now() - started > STARTING {
                return Err(Failure::Lost("gives no sound".into()));
            }
            self.clock.wait(POLL, interrupt)?;
        }
        Ok(())
    }

    /// Adds what has come since the last call.
    pub fn listen(&self, listening: &mut Listening) -> Result<(), Failure> {
        let state = self.stream.state();
        state.require_link()?;
        if state.sink.slices.back().is_some_and(|last| self.clock.now() - last.at > STALLED) {
            return Err(Failure::Lost("gives no more sound".into()));
        }
        (listening.silence_db, listening.latency) = (self.entry.silence_db, self.entry.latency);
        listening.follow(&state.sink);
        Ok(())
    }
}
