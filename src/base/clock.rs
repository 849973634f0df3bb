//! Provides the time of a run: the real clock on a bench, and a virtual one in the simulator.

use std::ops::{Add, Sub};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::verdict::Stop;

/// A moment on a [`Clock`], counted from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub Duration);

impl Time {
    pub fn seconds(self) -> f64 {
        self.0.as_secs_f64()
    }
}

impl Add<Duration> for Time {
    type Output = Time;
    fn add(self, span: Duration) -> Time {
        Time(self.0.saturating_add(span))
    }
}

impl Sub<Duration> for Time {
    type Output = Time;
    fn sub(self, span: Duration) -> Time {
        Time(self.0.saturating_sub(span))
    }
}

/// Zero if the other moment is the later one.
impl Sub for Time {
    type Output = Duration;
    fn sub(self, earlier: Time) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// Clones tell the same time.
#[derive(Clone, Debug)]
pub struct Clock(Source);

#[derive(Clone, Debug)]
enum Source {
    Real(Instant),
    Virtual(Arc<AtomicU64>),
}

impl Clock {
    pub fn real() -> Clock {
        Clock(Source::Real(Instant::now()))
    }

    /// A clock that moves only when someone sleeps on it.
    pub fn simulated() -> Clock {
        Clock(Source::Virtual(Arc::default()))
    }

    pub fn now(&self) -> Time {
        match &self.0 {
            Source::Real(start) => Time(start.elapsed()),
            Source::Virtual(nanos) => Time(Duration::from_nanos(nanos.load(Ordering::Relaxed))),
        }
    }

    pub fn sleep_until(&self, then: Time) {
        match &self.0 {
            Source::Real(_) => std::thread::sleep(then - self.now()),
            Source::Virtual(nanos) => {
                nanos.fetch_max(u64::try_from(then.0.as_nanos()).unwrap_or(u64::MAX), Ordering::Relaxed);
            }
        }
    }

    pub fn sleep(&self, span: Duration) {
        self.sleep_until(self.now() + span);
    }

    /// Sleeps, but ends early when the operator interrupts.
    pub fn wait(&self, span: Duration, interrupt: &Interrupt) -> Result<(), Stop> {
        const SLICE: Duration = Duration::from_millis(20);
        let end = self.now() + span;
        while self.now() < end {
            interrupt.check()?;
            self.sleep_until(end.min(self.now() + SLICE));
        }
        Ok(())
    }
}

/// A flag by which the operator asks to stop. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Returns whether it had been raised before.
    pub fn raise(&self) -> bool {
        self.0.swap(true, Ordering::SeqCst)
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.0.load(Ordering::SeqCst) { Err(Stop::Interrupted) } else { Ok(()) }
    }
}
