//! Passes the newest frame from the rig's thread to the page.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::rig::PreviewFrame;
use crate::vision::jpeg;

/// How long a request waits for a frame, and how long after that frames are still fetched.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct LiveView {
    newest: Mutex<Newest>,
    arrival: Condvar,
}

#[derive(Default)]
struct Newest {
    number: u64,
    shot: Option<PreviewFrame>,
    asked: Option<Instant>,
}

impl LiveView {
    fn lock(&self) -> MutexGuard<'_, Newest> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn show(&self, shot: Option<PreviewFrame>) {
        let mut newest = self.lock();
        (newest.number, newest.shot) = (newest.number + 1, shot);
        self.arrival.notify_all();
    }

    pub fn is_watched(&self) -> bool {
        self.lock().asked.is_some_and(|asked| asked.elapsed() < 2 * TIMEOUT)
    }

    /// Waits for a frame after the one of this number. Gives it as the camera sees it, or else straightened.
    pub fn jpeg(&self, raw: bool, after: u64) -> Option<(u64, Vec<u8>)> {
        let mut newest = self.lock();
        newest.asked = Some(Instant::now());
        let is_old = |newest: &mut Newest| newest.number == after || newest.shot.is_none();
        let (newest, waited) = self.arrival.wait_timeout_while(newest, TIMEOUT, is_old).ok()?;
        let (number, shot) = (newest.number, newest.shot.clone().filter(|_| !waited.timed_out())?);
        drop(newest);
        let image = if raw { shot.raw() } else { shot.screen() };
        Some((number, jpeg(&image).ok()?))
    }
}
