//! One run at a time on a robot. The operating system holds the lock, so it ends with its process, however that ends.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::base::{Place, Problem};

const IF_IN_USE: &str = "wait for that to end, or stop it; `run --wait-for-rig SECONDS` does the waiting";

/// Whether a problem is only that another run holds the rig.
pub fn is_in_use(problem: &Problem) -> bool {
    problem.help.as_deref() == Some(IF_IN_USE)
}

pub struct Lock {
    _file: File,
}

impl Lock {
    /// Rig files that name the same address share a lock. `what` is the robot or the device that is there.
    pub fn take(what: &str, address: &str, place: &Place) -> Result<Lock, Problem> {
        let key: String = Sha256::digest(address).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
        let path = std::env::temp_dir().join(format!("tapsheet-rig-{key}.lock"));
        // Another user's file can be read but not written, which is enough to lock it.
        let file = File::create_new(&path)
            .or_else(|_| File::open(&path))
            .map_err(|error| Problem::io("open", &path, error))?;
        // A file of its own, since Windows lets nobody read a locked one.
        let note = path.with_extension("holder");
        match file.try_lock() {
            Ok(()) => {
                // The lock holds even where the note cannot be written.
                sign(&note).ok();
                Ok(Lock { _file: file })
            }
            Err(TryLockError::Error(error)) => Err(Problem::io("lock", &path, error)),
            Err(TryLockError::WouldBlock) => {
                let holder = std::fs::read_to_string(note).unwrap_or("another run".into());
                Err(Problem::new(format!("{what} is in use by {holder}")).at(place.clone()).help(IF_IN_USE))
            }
        }
    }
}

fn sign(note: &Path) -> std::io::Result<()> {
    let user = std::env::var("USER").or(std::env::var("USERNAME")).unwrap_or("someone".into());
    // Only the command's name: its arguments may hold a password.
    let command = std::env::args_os().nth(1).unwrap_or_default();
    let (process, since) = (std::process::id(), chrono::Local::now().format("%Y-%m-%d %H:%M"));
    // Made anew, so that a link left in a shared folder is never written through.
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
    }
}
