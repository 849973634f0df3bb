//! Receives the bytes that a console or a microphone sends by itself, and gives each its time on the run's clock.
//!
//! A thread of its own does that, so that nothing is lost or late while a step reads the screen.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::failure::Failure;
use super::wire::{Reader, Writer};
use crate::base::{Clock, Subprocess, Time};
use crate::rig::port::read_some;
use crate::sim::{Bench, Outlet};

/// How often a link is tried while the device restarts. What the device says before that is lost.
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(50);
/// After each full buffer. That still takes 4 MB a second, ten times what the fastest serial line gives.
const PAUSE_IN_A_FLOOD: Duration = Duration::from_millis(1);

/// Takes the bytes of a stream.
pub trait Sink: Send + 'static {
    fn receive(&mut self, bytes: &[u8], at: Time);
}

pub struct Ends {
    pub reader: Reader,
    pub writer: Option<Writer>,
    /// The program whose output is read.
    pub program: Option<Subprocess>,
}

#[derive(Clone)]
pub enum Source {
    Real(Arc<dyn Fn() -> io::Result<Ends> + Send + Sync>),
    Simulated(Bench, Outlet),
}

pub struct State<S> {
    pub sink: S,
    /// Why the link is down.
    down: Option<String>,
    /// When it last came up after it had been down.
    pub reconnected: Time,
    pub has_been_up: bool,
    writer: Option<Writer>,
    program: Option<Subprocess>,
    /// Counts up when the link is closed, which tells the thread to end.
    generation: u64,
}

impl<S> State<S> {
    pub fn require_link(&self) -> Result<(), Failure> {
        self.down.clone().map_or(Ok(()), |why| Err(Failure::Lost(why)))
    }

    fn take_up(&mut self, opened: io::Result<Ends>, now: Time) -> Option<Reader> {
        let Ends { reader, writer, program } =
            opened.map_err(|error| self.down = Some(format!("cannot be reached: {error}"))).ok()?;
        (self.down, self.reconnected, self.writer, self.program) = (None, now, writer, program);
        self.has_been_up = true;
        Some(reader)
    }

    fn lose(&mut self, error: &io::Error) {
        let said = self.program.take().map(|program| program.last_words()).filter(|said| !said.is_empty());
        (self.down, self.writer) =
            (Some(format!("is no longer connected: {}", said.unwrap_or(error.to_string()))), None);
    }
}

type Shared<S> = Arc<Mutex<State<S>>>;

fn lock<S>(shared: &Shared<S>) -> MutexGuard<'_, State<S>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The side of a stream that its thread has.
struct Receiver<S> {
    shared: Shared<S>,
    generation: u64,
    clock: Clock,
}

impl<S: Sink> Receiver<S> {
    /// Nothing once the stream has been closed.
    fn state(&self) -> Option<MutexGuard<'_, State<S>>> {
        Some(lock(&self.shared)).filter(|state| state.generation == self.generation)
    }

    /// Returns when the link is down. Gives nothing if the stream has been closed.
    fn receive(&self, reader: Option<Reader>) -> Option<()> {
        let (Some(mut reader), mut buffer) = (reader, [0; 4096]) else { return Some(()) };
        loop {
            let (read, now) = (read_some(&mut reader, &mut buffer), self.clock.now());
            let mut state = self.state()?;
            match read {
                Ok(0) => {}
                Ok(count) => state.sink.receive(&buffer[..count], now),
                Err(error) => {
                    state.lose(&error);
                    return Some(());
                }
            }
            drop(state);
            // An endless stream must leave the lock, and the processor, to the steps.
            if read.is_ok_and(|count| count == buffer.len()) {
                self.clock.sleep(PAUSE_IN_A_FLOOD);
            }
        }
    }
}

pub struct Stream<S> {
    source: Source,
    shared: Shared<S>,
    clock: Clock,
    /// Whether the link is opened again by itself.
    restarts: bool,
    thread: Option<JoinHandle<()>>,
}

impl<S: Sink> Stream<S> {
    pub fn new(source: Source, sink: S, restarts: bool, clock: Clock) -> Stream<S> {
        let down = matches!(source, Source::Real(_)).then(|| "has not been opened".into());
        let state = State {
            sink,
            has_been_up: down.is_none(),
            down,
            reconnected: Time::default(),
            writer: None,
            program: None,
            generation: 0,
        };
        Stream { source, shared: Arc::new(state.into()), clock, restarts, thread: None }
    }

    /// Opens the link, or opens it again. The sink keeps what it has.
    pub fn open(&mut self) -> Result<(), Failure> {
        self.close();
        let Source::Real(open) = self.source.clone() else { return Ok(()) };
        let opened = open();
        let mut state = lock(&self.shared);
        let generation = state.generation;
        let mut reader = state.take_up(opened, if generation == 1 { Time::default() } else { self.clock.now() });
        let receiver = Receiver { shared: self.shared.clone(), generation, clock: self.clock.clone() };
        let restarts = self.restarts;
        self.thread = Some(std::thread::spawn(move || {
            while receiver.receive(reader).is_some() && restarts {
                receiver.clock.sleep(BETWEEN_ATTEMPTS);
                let Some(opened) = receiver.state().map(drop).map(|()| open()) else { return };
                let Some(mut state) = receiver.state() else { return };
                reader = state.take_up(opened, receiver.clock.now());
            }
        }));
        state.require_link()
    }

    /// The state with all that has come so far.
    pub fn state(&self) -> MutexGuard<'_, State<S>> {
        let mut state = lock(&self.shared);
        if let Source::Simulated(bench, outlet) = &self.source {
            bench.receive(*outlet).iter().for_each(|(at, bytes)| state.sink.receive(bytes, *at));
        }
        state
    }

    /// Whether the link is up. This costs nothing on the simulated bench.
    pub fn require_link(&self) -> Result<(), Failure> {
        lock(&self.shared).require_link()
    }

    pub fn send(&self, bytes: &[u8]) -> Result<(), Failure> {
        if let Source::Simulated(bench, outlet) = &self.source {
            bench.send(*outlet, bytes);
            return Ok(());
        }
        self.require_link()?;
        // The lock is not held meanwhile, because the echo must be read for the write to go on.
        let mut writer = lock(&self.shared).writer.take().ok_or(io::Error::from(ErrorKind::NotConnected))?;
        let (written, mut state) = (writer.write_all(bytes), lock(&self.shared));
        match written {
            Ok(()) if state.down.is_none() => _ = state.writer.get_or_insert(writer),
            Ok(()) => {}
            Err(error) => {
                state.lose(&error);
                return state.require_link();
            }
        }
        Ok(())
    }
}

impl<S> Stream<S> {
    fn close(&mut self) {
        let mut state = lock(&self.shared);
        (state.generation, state.writer) = (state.generation + 1, None);
        let program = state.program.take();
        drop(state);
        match (program, self.thread.take()) {
            // A server that the program has left running may keep its pipe open, so the thread is not waited for.
            (Some(program), _) => program.kill_with_children(),
            // A port can be opened again only when the thread has let go of it.
            (None, Some(thread)) => _ = thread.join(),
            (None, None) => {}
        }
    }
}

impl<S> Drop for Stream<S> {
    fn drop(&mut self) {
        self.close();
    }
}
