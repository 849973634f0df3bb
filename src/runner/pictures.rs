//! Keeps a run's pictures in its folder. They are encoded on a thread of their own, so that the next tap need not wait.

use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;

use crate::base::Problem;
use crate::journal::PICTURES;
use crate::vision::Picture;

/// A night's run must not fill the disk. Pictures of passed checks run out first.
const MOST_ROUTINE: u32 = 5_000;
const MOST_TELLING: u32 = 10_000;

pub(super) struct Pictures {
    queue: SyncSender<(String, RgbImage)>,
    writer: JoinHandle<Option<Problem>>,
    routine: u32,
    telling: u32,
}

impl Pictures {
    pub fn new(folder: &Path) -> Pictures {
        let (folder, (sender, queue)) = (folder.to_owned(), sync_channel::<(String, RgbImage)>(16));
        let writer = std::thread::spawn(move || {
            let problems = queue.into_iter().filter_map(|(name, image)| write(&folder.join(name), &image).err());
            problems.last()
        });
        Pictures { queue: sender, writer, routine: 0, telling: 0 }
    }

    /// The picture's path within the run's folder, unless there are too many of its kind.
    pub fn keep(&mut self, picture: Picture, routine: bool) -> Option<String> {
        let (count, most) = if routine { (&mut self.routine, MOST_ROUTINE) } else { (&mut self.telling, MOST_TELLING) };
        *count = count.saturating_add(1);
        if *count > most {
            return None;
        }
        let name = format!("{PICTURES}/{:05}.jpg", self.routine.saturating_add(self.telling));
        self.queue.send((name.clone(), picture.image)).ok()?;
        Some(name)
    }

    /// Waits until all are written. Gives what the report should say of those that are missing.
    pub fn finish(self) -> Vec<String> {
        drop(self.queue);
        let problem = self.writer.join().ok().flatten();
        let routine = (self.routine > MOST_ROUTINE)
            .then(|| format!("only the first {MOST_ROUTINE} passed checks have a picture"));
        let telling = (self.telling > MOST_TELLING)
            .then(|| format!("only the first {MOST_TELLING} pictures of failures and captures were kept"));
        [problem.map(|problem| problem.message), routine, telling].into_iter().flatten().collect()
    }
}

fn write(path: &Path, image: &RgbImage) -> Result<(), Problem> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 85)
        .encode_image(image)
        .map_err(|error| Problem::io("write", path, error))?;
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, bytes)).map_err(|error| Problem::io("write", path, error))
}
