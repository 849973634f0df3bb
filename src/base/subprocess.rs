//! Runs another program, such as ffmpeg, adb, a robot's driver or a `CALL`, and ends it when it is dropped.

use std::io::{self, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::clock::Interrupt;

/// How much of its standard error is kept.
const KEPT_BYTES: usize = 2000;
const POLL: Duration = Duration::from_millis(2);

pub struct Subprocess {
    child: Child,
    said: Arc<Mutex<Vec<u8>>>,
    listener: JoinHandle<()>,
}

impl Subprocess {
    /// Keeps the end of its standard error, for [`Subprocess::last_words`].
    pub fn start(command: &mut Command) -> io::Result<Subprocess> {
        Subprocess::start_as_it_is(command.stderr(Stdio::piped()))
    }

    /// Starts it in its own process group. Ctrl-C must not reach it, because it may have to lift a finger or close a
    /// video.
    pub fn start_as_it_is(command: &mut Command) -> io::Result<Subprocess> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
        }
        let mut child = command.spawn()?;
        let (mut errors, said) = (child.stderr.take(), Arc::<Mutex<Vec<u8>>>::default());
        let kept = said.clone();
        let listener = std::thread::spawn(move || {
            let mut buffer = [0; 1024];
            while let Some(Ok(count @ 1..)) = errors.as_mut().map(|errors| errors.read(&mut buffer)) {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&buffer[..count]);
                // Only whole lines are dropped. Half of an address could not be recognised, and its password would not
                // be hidden.
                while kept.len() > KEPT_BYTES {
                    let line = kept.iter().position(|&byte| byte == b'\n').map_or(kept.len(), |end| end + 1);
                    kept.drain(..line);
                }
            }
        });
        Ok(Subprocess { child, said, listener })
    }

    pub fn input(&mut self) -> io::Result<ChildStdin> {
        self.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe.into())
    }

    pub fn output(&mut self) -> io::Result<ChildStdout> {
        self.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe.into())
    }

    /// Returns None if the program is still running when the time is up, or when the operator interrupts.
    pub fn wait(&mut self, limit: Duration, interrupt: &Interrupt) -> Option<ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < limit && interrupt.check().is_ok() {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            std::thread::sleep(POLL);
        }
        None
    }

    /// Ends a program that is still running, and all that it has started.
    pub fn kill_with_children(self) {
        let id = self.child.id();
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(id as i32), nix::sys::signal::SIGKILL);
        #[cfg(windows)]
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
    }

    /// The end of its standard error so far.
    pub fn said(&self) -> String {
        String::from_utf8_lossy(&self.said.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }

    /// The last lines on the standard error of a program that is ending, as one line.
    pub fn last_words(&self) -> String {
        let start = Instant::now();
        while !self.listener.is_finished() && start.elapsed() < Duration::from_millis(500) {
            std::thread::sleep(POLL);
        }
        let said = self.said();
        let lines: Vec<&str> = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(3)..].join("; ").replace(char::is_control, " ")
    }
}

impl Drop for Subprocess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
