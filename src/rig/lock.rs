//! Lets only one run at a time use a robot or a device. The operating system holds the lock, so it ends with its
//! process.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::base::{Place, Problem, ProblemKind, short_fingerprint};

const ATTEMPTS: u32 = 10;
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

fn path_for(address: &str) -> PathBuf {
    std::env::temp_dir().join(format!("tapsheet-rig-{}.lock", short_fingerprint(address)))
}

/// The holder's name is in a second file, because Windows lets nobody read a locked one.
fn note_beside(lock: &Path) -> PathBuf {
    lock.with_extension("holder")
}

impl Lock {
    /// Rig files that name the same address share a lock. `what` is the robot or the device that is there.
    pub fn take(what: &str, address: &str, place: &Place) -> Result<Lock, Problem> {
        let path = path_for(address);
        // A holder removes the file when it ends, which may happen between any two of these steps.
        for _ in 0..ATTEMPTS {
            // Another user's file can be read but not written, which is enough to lock it.
            let opened = File::create_new(&path).or_else(|error| match error.kind() {
                ErrorKind::AlreadyExists => File::open(&path),
                _ => Err(error),
            });
            let file = match opened.and_then(Handle::from_file) {
                Err(error) if error.kind() == ErrorKind::NotFound && std::env::temp_dir().exists() => continue,
                file => file.map_err(|error| Problem::io("open", &path, error))?,
            };
            match file.as_file().try_lock() {
                Ok(()) if Handle::from_path(&path).is_ok_and(|named| named == file) => {
                    // The lock holds even where the note cannot be written.
                    sign(&note_beside(&path)).ok();
                    return Ok(Lock { path, _file: file });
                }
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(Problem::io("lock", &path, error)),
                Err(TryLockError::WouldBlock) => break,
            }
        }
        let holder = std::fs::read_to_string(note_beside(&path)).unwrap_or("another run".into());
        let problem = Problem::new(format!("{what} is in use by {holder}")).of_kind(ProblemKind::RigInUse);
        Err(problem
            .at(place.clone())
            .help("wait until that run ends, or stop it; `run --wait-for-rig SECONDS` waits for you"))
    }
}

/// If a run is killed, the next one takes over its files and removes them.
impl Drop for Lock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(note_beside(&self.path));
        _ = std::fs::remove_file(&self.path);
    }
}

fn sign(note: &Path) -> std::io::Result<()> {
    let user = std::env::var("USER").or(std::env::var("USERNAME")).unwrap_or("someone".into());
    // Only the command's name: its arguments may hold a password.
    let command = std::env::args_os().nth(1).unwrap_or_default();
    let (process, since) = (std::process::id(), chrono::Local::now().format("%Y-%m-%d %H:%M"));
    // The file is created again, so that we never write through a link that someone left in the shared folder.
    std::fs::remove_file(note).ok();
    write!(File::create_new(note)?, "{user} (`tapsheet {}`, process {process}, since {since})", command.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_user_of_a_port_is_told_who_has_it_until_that_lets_go() {
        let port = format!("test port {}", std::process::id());
        let take = || Lock::take("the robot", &port, &Path::new("rig.toml").into());
        let first = take().unwrap();
        let refusal = take().err().unwrap();
        assert!(refusal.message.contains(&format!("process {}", std::process::id())), "{refusal}");
        drop(first);
        assert!(take().is_ok());
        assert!(!path_for(&port).exists() && !note_beside(&path_for(&port)).exists());
    }

    #[test]
    fn of_many_that_come_and_go_only_one_holds_it_at_a_time() {
        let (port, held) = (format!("busy port {}", std::process::id()), std::sync::Mutex::new(0));
        let visit = || {
            for _ in 0..500 {
                let Ok(_lock) = Lock::take("the robot", &port, &Path::new("rig.toml").into()) else { continue };
                let mut count = held.try_lock().expect("two hold the lock");
                std::thread::yield_now();
                *count += 1;
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(visit)));
        assert!(held.into_inner().unwrap() > 0);
    }
}
