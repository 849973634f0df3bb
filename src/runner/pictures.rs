//! Keeps a run's pictures in its folder. They are encoded on a thread of their own, so that the next tap need not wait.
//!
//! A long run must not fill the disk, yet a late failure needs the steps that led to it. So once the pictures of
//! passed steps have used up their share, only the latest are held, and they stay only if their test does not pass.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use image::RgbImage;

use super::secrets::EchoFinder;
use crate::base::{Problem, SecretValues, Settings};
use crate::journal::PICTURES;
use crate::vision::{Picture, jpeg};

const MB: u64 = 1_000_000;
/// Bytes for passed steps, and for failures and captures.
const SHARES: (u64, u64) = (50 * MB, 250 * MB);
const MAX_HELD: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Worth {
    /// It shows a failure, a capture or a screen of the contact sheet.
    Important,
    /// It shows a passed step.
    Routine,
    /// It shows a passed step in a late round of a loop, so it stays only if it leads to a failure.
    Repeated,
}

enum PictureJob {
    Write { name: String, picture: Picture, worth: Worth, secrets: SecretValues },
    EndTest { passed: bool },
}

pub(super) struct Pictures {
    queue: SyncSender<PictureJob>,
    writer: JoinHandle<Vec<String>>,
    is_full: Arc<AtomicBool>,
    count: u64,
    folder: PathBuf,
}

impl Pictures {
    pub fn new(folder: &Path, settings: Settings) -> Pictures {
        Pictures::within(folder, settings, SHARES)
    }

    fn within(folder: &Path, settings: Settings, shares: (u64, u64)) -> Pictures {
        let ((queue, jobs), is_full) = (sync_channel(16), Arc::<AtomicBool>::default());
        let (mut store, full) = (Store { folder: folder.into(), shares, ..Store::default() }, is_full.clone());
        let writer = std::thread::spawn(move || {
            let mut echo_finder = EchoFinder::new(settings);
            for job in jobs {
                store.work(job, &mut echo_finder);
                full.store(store.important >= shares.1, Ordering::Relaxed);
            }
            store.notes()
        });
        Pictures { queue, writer, is_full, count: 0, folder: folder.into() }
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The picture's path within the run's folder. One that is not important may be gone from there later.
    pub fn keep(&mut self, picture: Picture, worth: Worth, secrets: SecretValues) -> Option<String> {
        if self.is_full.load(Ordering::Relaxed) {
            return None;
        }
        self.count += 1;
        let name = format!("{PICTURES}/{:05}.jpg", self.count);
        self.queue.send(PictureJob::Write { name: name.clone(), picture, worth, secrets }).ok()?;
        Some(name)
    }

    pub fn end_test(&mut self, passed: bool) {
        _ = self.queue.send(PictureJob::EndTest { passed });
    }

    /// Waits until all are written. Returns notes for the report on those that are missing.
    pub fn finish(self) -> Vec<String> {
        drop(self.queue);
        self.writer.join().unwrap_or_default()
    }
}

#[derive(Default)]
struct Store {
    folder: PathBuf,
    shares: (u64, u64),
    routine: u64,
    important: u64,
    /// Routine pictures beyond their share, with their sizes, oldest first.
    held: VecDeque<(PathBuf, u64)>,
    problem: Option<Problem>,
}

impl Store {
    fn work(&mut self, job: PictureJob, echo_finder: &mut EchoFinder) {
        match job {
            PictureJob::Write { name, mut picture, worth, secrets } => {
                echo_finder.places(&picture, &secrets).into_iter().for_each(|area| picture.blank(area));
                let path = self.folder.join(name);
                match write(&path, &picture.image) {
                    Err(problem) => self.problem = Some(problem),
                    Ok(size) if worth == Worth::Important => {
                        self.important += size;
                        self.keep_held();
                    }
                    Ok(size) if worth == Worth::Routine && self.routine < self.shares.0 => self.routine += size,
                    Ok(size) => self.held.push_back((path, size)),
                }
                self.hold_only(MAX_HELD);
            }
            PictureJob::EndTest { passed: true } => self.hold_only(0),
            PictureJob::EndTest { passed: false } => self.keep_held(),
        }
    }

    fn keep_held(&mut self) {
        self.important += self.held.drain(..).map(|(_, size)| size).sum::<u64>();
    }

    fn hold_only(&mut self, latest: usize) {
        self.held.drain(..self.held.len().saturating_sub(latest)).for_each(|(path, _)| _ = std::fs::remove_file(path));
    }

    fn notes(self) -> Vec<String> {
        let (routine, important) = self.shares;
        let routine = (self.routine >= routine)
            .then(|| format!("after {} MB of pictures, passed tests kept no more", routine / MB));
        let important = (self.important >= important)
            .then(|| format!("after {} MB of pictures of failures and captures, no more were kept", important / MB));
        [self.problem.map(|problem| problem.message), routine, important].into_iter().flatten().collect()
    }
}

/// Returns the room that the file takes on a disk.
fn write(path: &Path, image: &RgbImage) -> Result<u64, Problem> {
    let bytes = jpeg(image).map_err(|error| Problem::io("write", path, error))?;
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, &bytes)).map_err(|error| Problem::io("write", path, error))?;
    Ok((bytes.len() as u64).next_multiple_of(4096))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which pictures are left of tests that each have this many passed steps, and pass or not.
    fn kept(shares: (u64, u64), tests: &[(usize, bool)]) -> (Vec<usize>, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let (mut pictures, mut names) = (Pictures::within(folder.path(), Settings::default(), shares), Vec::new());
        for &(steps, passed) in tests {
            names.push(
                (0..steps)
                    .flat_map(|_| {
                        pictures.keep(Picture::whole(RgbImage::new(4, 4)), Worth::Routine, SecretValues::default())
                    })
                    .collect::<Vec<_>>(),
            );
            pictures.end_test(passed);
        }
        let notes = pictures.finish();
        (
            names.iter().map(|names| names.iter().filter(|name| folder.path().join(name).exists()).count()).collect(),
            notes,
        )
    }

    #[test]
    fn a_late_failure_keeps_the_steps_that_led_to_it_and_late_passes_keep_nothing() {
        let (left, notes) = kept((5 * 4096, MB), &[(3, true), (3, true), (100, true), (100, false), (3, true)]);
        assert_eq!((left, notes.len()), (vec![3, 2, 0, MAX_HELD, 0], 1));
    }

    #[test]
    fn a_night_of_failures_stops_at_its_share() {
        let (left, notes) = kept((0, 20 * 4096), &[(2, false); 200]);
        assert!(left.iter().sum::<usize>() < 50 && left[0] == 2, "{left:?}");
        assert_eq!(notes.len(), 2);
    }
}
