//! Writes one device's video as an H.264 file, through ffmpeg. The video keeps the rig's time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

use image::RgbImage;

use super::frame::{Frame, PERIOD, fitted};
use crate::base::{Interrupt, Size, Subprocess, Time};
use crate::rig::ffmpeg;
use crate::vision::resized;

const LONGEST_SIDE: u32 = 1280;
/// For ffmpeg to move a night's index to the front of its file.
const CLOSING: Duration = Duration::from_secs(120);

/// So many frames in a row may be left out where only the sensor's noise has changed.
const MAX_SKIPPED: u32 = 10;

/// Until this moment the frame before shows, and then this one, if there is one.
type TimedFrame = (Time, Option<Frame>);

pub struct VideoWriter {
    /// Within the run's folder.
    pub file: String,
    frames: SyncSender<TimedFrame>,
    encoder: JoinHandle<io::Result<()>>,
}

impl VideoWriter {
    pub fn start(folder: &Path, file: String, size: Size, start: Time) -> VideoWriter {
        let (path, (frames, queue)) = (folder.join(&file), sync_channel(16));
        let encoder = std::thread::spawn(move || encode(path, fitted(size, LONGEST_SIDE), start, queue));
        VideoWriter { file, frames, encoder }
    }

    pub fn add(&self, frame: Frame) {
        // If the encoder has given up, `finish` tells why. The tests go on.
        _ = self.frames.send((frame.recorded.exposed, Some(frame)));
    }

    pub fn finish(self, end: Time) -> Result<(), String> {
        // It goes on for long enough that a frame after the end is kept.
        _ = self.frames.send((end + PERIOD * (MAX_SKIPPED + 2), None));
        drop(self.frames);
        let encoded = self.encoder.join().unwrap_or(Err(io::ErrorKind::Other.into()));
        encoded.map_err(|error| format!("the video {} could not be written: {error}", self.file))
    }
}

/// If this program is killed, ffmpeg meets the end of its input and still closes the file.
fn encode(path: PathBuf, size: Size, start: Time, frames: Receiver<TimedFrame>) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut command = ffmpeg();
    command.args([
        "-f",
        "rawvideo",
        "-pixel_format",
        "rgb24",
        "-video_size",
        &format!("{}x{}", size.width, size.height),
    ]);
    command.args(["-framerate", &format!("1000/{}", PERIOD.as_millis()), "-i", "pipe:0"]);
    command.args(["-vf", &format!("mpdecimate=max={MAX_SKIPPED}"), "-fps_mode", "vfr", "-sws_flags", "neighbor"]);
    // Left alone, x264 spends more bytes on a frame the longer it stands, and so keeps its noise.
    command.args(["-x264-params", "force-cfr=1"]);
    // One thread, since the checks need the others.
    command.args(
        "-c:v libx264 -preset superfast -crf 28 -g 50 -threads 1 -pix_fmt yuv420p -movflags +faststart".split(' '),
    );
    // An absolute path cannot be taken for an option or a protocol.
    command.arg(std::path::absolute(path)?).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut program = Subprocess::start(&mut command)?;
    let (mut input, mut showing, mut next) = (program.input()?, RgbImage::new(size.width, size.height), start);
    let written: io::Result<()> = frames.into_iter().try_for_each(|(until, frame)| {
        while next < until {
            input.write_all(&showing)?;
            next = next + PERIOD;
        }
        if let Some(image) = frame.and_then(|frame| resized(frame.picture()?.image, size)) {
            showing = image;
        }
        Ok(())
    });
    drop(input);
    match program.wait(CLOSING, &Interrupt::default()) {
        Some(status) if status.success() => written,
        _ => Err(io::Error::other(format!("ffmpeg says: {}", program.last_words()))),
    }
}
