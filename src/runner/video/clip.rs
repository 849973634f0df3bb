//! Writes the last seconds before a failure as an animated GIF, which needs no ffmpeg and plays in any browser.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

use super::frame::{Frame, PERIOD, fitted};
use crate::base::{Problem, Rect, SecretValues, Settings, Size};
use crate::journal::PICTURES;
use crate::runner::secrets::EchoFinder;
use crate::vision::{Picture, resized};

const LONGEST_SIDE: u32 = 800;
/// A night of failures must not fill the disk.
const MAX_CLIPS: u32 = 200;
const MAX_BYTES: u64 = 100 << 20;
/// The last frame, which shows the failure, stands this long before the clip starts again.
const LAST_FRAME: Duration = Duration::from_secs(2);
/// A pixel that has changed by less is left as it is, so that sensor noise takes no room.
const NOISE: u8 = 20;
/// The palette has six steps of each primary, then greys, then the colour that lets the frame before show through.
const CUBE: u8 = 216;
const GREYS: u8 = 39;
const UNCHANGED: u8 = 255;

pub struct Clip {
    pub frames: Vec<Frame>,
    /// The screen as it was judged. The clip ends on it, since the arm may have moved over the object afterwards.
    pub judged: Option<Picture>,
    pub size: Size,
    pub secrets: SecretValues,
}

/// A clip, and the name of its file.
type ClipJob = (String, Clip);

pub struct Clips {
    writer: Option<(SyncSender<ClipJob>, JoinHandle<Option<Problem>>)>,
    count: u32,
    written: Arc<AtomicU64>,
    left_out: bool,
}

impl Clips {
    pub fn new(folder: &Path, settings: Settings) -> Clips {
        let (folder, (jobs, queue), written) =
            (folder.to_owned(), sync_channel::<ClipJob>(1), Arc::<AtomicU64>::default());
        let bytes = written.clone();
        let writer = std::thread::spawn(move || {
            let mut echo_finder = EchoFinder::new(settings);
            let problems = queue.into_iter().filter_map(|(name, mut clip)| {
                hide_echoes(&mut clip, &mut echo_finder);
                let path = folder.join(name);
                let length = write(&path, clip);
                length
                    .map(|length| bytes.fetch_add(length, Ordering::Relaxed))
                    .map_err(|it| Problem::io("write", &path, it))
                    .err()
            });
            problems.last()
        });
        Clips { writer: Some((jobs, writer)), count: 0, written, left_out: false }
    }

    /// The clip's path within the run's folder, unless there are too many.
    pub fn keep(&mut self, clip: Clip) -> Option<String> {
        self.left_out = self.count >= MAX_CLIPS || self.written.load(Ordering::Relaxed) >= MAX_BYTES;
        let (jobs, _) = self.writer.as_ref().filter(|_| !self.left_out)?;
        self.count += 1;
        let name = format!("{PICTURES}/clip-{:03}.gif", self.count);
        jobs.send((name.clone(), clip)).ok().map(|()| name)
    }

    /// Waits until all are written. Returns notes for the report on those that are missing.
    pub fn finish(&mut self) -> impl Iterator<Item = String> + use<> {
        let problem = self.writer.take().and_then(|(jobs, writer)| {
            drop(jobs);
            writer.join().ok()?
        });
        let left_out = self.left_out.then(|| format!("only the first {} failures have a clip", self.count));
        problem.map(|problem| problem.message).into_iter().chain(left_out)
    }
}

/// A place where any frame shows a secret is hidden in all of them, since the arm may cover too much of it to be read.
fn hide_echoes(Clip { frames, judged, secrets, .. }: &mut Clip, finder: &mut EchoFinder) {
    if secrets.is_empty() {
        return;
    }
    let pictures = frames.iter().filter_map(Frame::picture).chain(judged.clone());
    let mut places: Vec<Rect> = pictures.flat_map(|picture| finder.places(&picture, secrets)).collect();
    places.dedup();
    frames.iter_mut().for_each(|frame| frame.hidden.extend(&places));
    judged.iter_mut().for_each(|picture| places.iter().for_each(|&place| picture.blank(place)));
}

/// Each picture of a clip, with how long it stands.
fn pictures(frames: &[Frame], judged: Option<Picture>) -> impl Iterator<Item = (Picture, Duration)> {
    let last = if judged.is_some() { PERIOD } else { LAST_FRAME };
    let recorded = frames.iter().enumerate().filter_map(move |(index, frame)| {
        let stands = frames.get(index + 1).map_or(last, |next| next.recorded.exposed - frame.recorded.exposed);
        Some((frame.picture()?, stands))
    });
    recorded.chain(judged.map(|picture| (picture, LAST_FRAME)))
}

fn palette() -> Vec<u8> {
    let cube = (0..CUBE).flat_map(|index| [index / 36, index / 6 % 6, index % 6].map(|step| step * 51));
    let greys = (0..GREYS).flat_map(|step| [(u32::from(step) * 255 / u32::from(GREYS - 1)) as u8; 3]);
    cube.chain(greys).chain([0; 3]).collect()
}

fn nearest(rgb: [u8; 3]) -> u8 {
    let [red, green, blue] = rgb.map(u32::from);
    if red.max(green).max(blue) - red.min(green).min(blue) < 28 {
        return CUBE + (((red + green + blue) * u32::from(GREYS - 1) + 382) / 765) as u8;
    }
    let step = |value: u32| ((value + 25) / 51) as u8;
    step(red) * 36 + step(green) * 6 + step(blue)
}

/// Returns the file's length.
fn write(path: &Path, clip: Clip) -> Result<u64, gif::EncodingError> {
    let size = fitted(clip.size, LONGEST_SIDE);
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let (width, height) = (size.width as u16, size.height as u16);
    let mut encoder = gif::Encoder::new(BufWriter::new(File::create(path)?), width, height, &palette())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown: Vec<Option<[u8; 3]>> = vec![None; usize::from(width) * usize::from(height)];
    for (picture, stands) in pictures(&clip.frames, clip.judged) {
        let Some(image) = resized(picture.image, size) else { continue };
        let pixels = image.as_chunks::<3>().0.iter().zip(&mut shown).map(|(&pixel, shown)| {
            if shown.is_some_and(|shown| (0..3).all(|primary| shown[primary].abs_diff(pixel[primary]) < NOISE)) {
                return UNCHANGED;
            }
            nearest(*shown.insert(pixel))
        });
        // Browsers stretch a delay of under two hundredths.
        let delay = (stands.as_millis() / 10).max(2) as u16;
        let (buffer, transparent, dispose) = (pixels.collect(), Some(UNCHANGED), gif::DisposalMethod::Keep);
        encoder.write_frame(&gif::Frame {
            width,
            height,
            delay,
            transparent,
            dispose,
            buffer,
            ..Default::default()
        })?;
    }
    let file = encoder.into_inner()?.into_inner().map_err(|error| error.into_error())?;
    Ok(file.metadata()?.len())
}
