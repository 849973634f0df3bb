//! Follows Android's log through the adb program.

use std::io::{self, Read};
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::stream::Ends;
use crate::base::{Interrupt, Subprocess};
use crate::rig::backend::remote::adb::adb;

/// Within this time, adb says that it has no device, and logcat has given the old line with which it begins.
const STARTING: Duration = Duration::from_millis(500);
/// A read that ends sooner has found its bytes waiting.
const AT_ONCE: Duration = Duration::from_millis(20);

pub fn open(serial: &str, filter: &[String]) -> io::Result<Ends> {
    let mut command = adb(serial);
    command.args(["logcat", "-v", "tag", "-T", "1"]).args(filter).stdin(Stdio::null()).stdout(Stdio::piped());
    let unstarted = |error| io::Error::other(format!("cannot run adb: {error}"));
    let mut program = Subprocess::start(&mut command).map_err(unstarted)?;
    if program.wait(STARTING, &Interrupt::default()).is_some() || program.said().contains("waiting for") {
        return Err(io::Error::other(format!("adb says: {}", program.last_words())));
    }
    let reader = WithoutPast { output: program.output()?, has_begun: false };
    Ok(Ends { reader: Box::new(reader), writer: None, program: Some(program) })
}

/// Leaves out what is waiting at the first read. logcat cannot be told to give no old line, and that may be a crash of
/// long ago.
struct WithoutPast<R> {
    output: R,
    has_begun: bool,
}

impl<R: Read> Read for WithoutPast<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        let count = self.output.read(buffer)?;
        let is_past = !std::mem::replace(&mut self.has_begun, true) && start.elapsed() < AT_ONCE;
        if is_past { self.output.read(buffer) } else { Ok(count) }
    }
}
