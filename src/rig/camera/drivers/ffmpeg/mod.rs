//! Reads USB and RTSP cameras through the ffmpeg program, which turns them into a stream of JPEG pictures.

#[cfg(all(test, target_os = "linux"))]
mod mock_rtsp;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::io::{self, Read, Write};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use image::RgbImage;

use super::mjpeg::Mjpeg;
use crate::base::{Clock, Interrupt, Problem, Subprocess, Time};
use crate::rig::camera::recording::RawFrame;
use crate::rig::camera::{Camera, NoFrame, Pick};
use crate::rig::config::UsbMode;
use crate::rig::config::links::CameraEntry;
use crate::rig::discovery::{AttachedDevice, cameras};

/// A network camera sends its first picture only with its next key frame.
const STARTING: Duration = Duration::from_secs(12);
const USB: &str = if cfg!(windows) {
    "dshow"
} else if cfg!(target_os = "macos") {
    "avfoundation"
} else {
    "v4l2"
};
/// Frames get their time when they arrive, so a frame that waited in a buffer would seem newer than it is. This filter
/// drops each frame whose delay is 0.2 s more than the shortest so far. It allows for a slow drift between the two
/// clocks.
const PROMPT_FRAMES: &str =
    "select='st(1,time(0)-t);st(0,if(n,min(ld(0)+0.0001,ld(1)),ld(1)));lt(ld(1)-ld(0),0.2)',format=yuvj420p";

/// A command that starts ffmpeg and lets it print only errors.
pub fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-nostdin", "-loglevel", "error"]).stdin(Stdio::null());
    command
}

/// Fails if ffmpeg is not installed. `user` names what needs it, for the message.
pub fn require_ffmpeg(user: &str) -> Result<(), Problem> {
    ffmpeg().arg("-version").output().map(drop).map_err(|error| {
        Problem::new(format!("{user} needs the program ffmpeg, which cannot be started: {error}")).help(
            "install ffmpeg 5.1 or later on the PATH: `apt install ffmpeg`, `winget install ffmpeg` or `brew install ffmpeg`",
        )
    })
}

/// Finds the system's name for the camera that a rig file names. A part of its label is enough if only one camera has
/// it.
fn usb_device(source: &str, cameras: &[AttachedDevice]) -> io::Result<String> {
    let shown = |camera: &AttachedDevice| format!("{} {}", camera.name, camera.label).trim().to_owned();
    let fits = |camera: &&AttachedDevice| shown(camera).to_lowercase().contains(&source.to_lowercase());
    match &cameras.iter().filter(fits).collect::<Vec<_>>()[..] {
        // This is a path, or on Windows the unique name that tells two equal cameras apart.
        _ if source.starts_with(['/', '@']) || cameras.iter().any(|camera| camera.name == source) => Ok(source.into()),
        [camera] => Ok(camera.name.clone()),
        _ if cameras.is_empty() => Err(io::Error::other("this computer has no USB camera now")),
        several => {
            let known: Vec<_> = cameras.iter().map(shown).collect();
            let count = if several.is_empty() { "no camera has" } else { "several cameras have" };
            Err(io::Error::other(format!("{count} that name; there is {}", known.join(", "))))
        }
    }
}

/// `system` is ffmpeg's name for the system's way to reach cameras.
fn usb_arguments(system: &str, device: &str, mode: &UsbMode) -> Vec<String> {
    // Unless told, avfoundation asks for 29.97 frames a second, which cameras often refuse.
    let fps = mode.fps.map(u16::from).or((system == "avfoundation").then_some(30));
    // Uncompressed, USB carries only a few frames a second.
    let format = mode.format.as_deref().or((system != "avfoundation").then_some("mjpeg"));
    let compressed = format == Some("mjpeg");
    let format_option = match system {
        "v4l2" => "-input_format",
        "dshow" if compressed => "-vcodec",
        _ => "-pixel_format",
    };
    let options = [
        ("-f", Some(system.into())),
        (format_option, format.map(String::from)),
        ("-video_size", mode.size.map(|size| format!("{}x{}", size.width, size.height))),
        ("-framerate", fps.map(|fps| fps.to_string())),
        ("-i", Some(if system == "dshow" { format!("video={device}") } else { device.into() })),
    ];
    let input = options.into_iter().filter_map(|(option, value)| Some([option.into(), value?])).flatten();
    // Many cameras leave out the tables that a JPEG file must have.
    let output = if compressed { &["-c:v", "copy", "-bsf:v", "mjpeg2jpeg"][..] } else { ENCODING };
    input.chain(output.iter().map(|word| word.to_string())).collect()
}

const ENCODING: &[&str] = &["-vf", PROMPT_FRAMES, "-fps_mode", "passthrough", "-threads", "1", "-q:v", "2"];

/// A playlist with one stream, for ffmpeg's standard input. On the command line, every user could read the password.
fn playlist(address: &str) -> String {
    let options = ["rtsp_transport tcp", "allowed_media_types video", "timeout 5000000", "analyzeduration 100000"];
    let options = options.map(|option| format!("option {option}\n")).concat();
    format!("file '{}'\n{options}", address.replace('\'', r"'\''"))
}

fn capture(entry: &CameraEntry) -> io::Result<Command> {
    let mut command = ffmpeg();
    // ffmpeg must not delay frames, neither to detect the format nor to decode on several threads.
    command.args(["-fflags", "nobuffer", "-flags", "low_delay", "-analyzeduration", "100000"]);
    if entry.is_rtsp() {
        command.args(["-f", "concat", "-safe", "0", "-protocol_whitelist", "pipe,tcp,tls,rtp", "-i", "pipe:0"]);
        command.args(ENCODING).stdin(Stdio::piped());
    } else {
        command.args(usb_arguments(USB, &usb_device(&entry.source, &cameras())?, &entry.usb));
    }
    command.args(["-an", "-flush_packets", "1", "-f", "mjpeg", "pipe:1"]).stdout(Stdio::piped());
    Ok(command)
}

/// ffmpeg quotes the address in its messages.
fn without_password(said: &str, entry: &CameraEntry) -> String {
    let said = said.replace(&entry.source, &entry.shown_source());
    let shown = |word: &str| CameraEntry { source: word.into(), ..entry.clone() }.shown_source();
    said.split(' ').map(shown).collect::<Vec<_>>().join(" ")
}

/// Shared with the thread that reads the pictures, and that starts the program again whenever it has ended.
#[derive(Default)]
struct Running {
    program: Option<Subprocess>,
    /// Attempts that ended without a picture, since the camera was opened or reconnected.
    failures: u32,
    closed: bool,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Running>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Running> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, entry: &CameraEntry) -> io::Result<Box<dyn Read>> {
        let mut command = capture(entry).inspect_err(|_| self.lock().failures += 1)?;
        let mut running = self.lock();
        if running.closed {
            return Err(io::ErrorKind::NotConnected.into());
        }
        // A camera serves one program at a time.
        running.program = None;
        let program = running.program.insert(Subprocess::start(&mut command)?);
        if entry.is_rtsp() {
            // If ffmpeg has ended already, its error output says why.
            _ = program.input()?.write_all(playlist(&entry.source).as_bytes());
        }
        let pictures = program.output()?;
        Ok(Box::new(Pipe { pictures, shared: self.clone(), entry: entry.clone() }))
    }
}

struct Pipe {
    pictures: ChildStdout,
    shared: Shared,
    entry: CameraEntry,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pictures.read(buffer)?;
        if count > 0 || buffer.is_empty() {
            return Ok(count);
        }
        let mut running = self.shared.lock();
        let said = running.program.take().map(|program| program.last_words());
        running.failures += u32::from(said.is_some());
        let said = said.filter(|said| !said.is_empty()).unwrap_or("the stream has ended".into());
        Err(io::Error::other(format!("ffmpeg says: {}", without_password(&said, &self.entry))))
    }
}

pub struct Ffmpeg {
    stream: Mjpeg,
    shared: Shared,
    clock: Clock,
    /// Until then, a missing picture is not a fault. None after the first picture.
    starting_until: Option<Time>,
}

impl Ffmpeg {
    pub fn start(entry: &CameraEntry, clock: Clock, interrupt: Interrupt) -> Result<Ffmpeg, Problem> {
        require_ffmpeg(&format!("the camera \"{}\"", entry.shown_source())).map_err(|it| it.at(entry.place.clone()))?;
        let shared = Shared::default();
        let (theirs, entry) = (shared.clone(), entry.clone());
        let stream = Mjpeg::start(Arc::new(move || theirs.start(&entry)), clock.clone(), interrupt);
        Ok(Ffmpeg { stream, shared, starting_until: Some(clock.now() + STARTING), clock })
    }
}

impl Camera for Ffmpeg {
    fn frame_after(&mut self, after: Time, pick: Pick, mut by: Time) -> Result<(Time, Arc<RgbImage>), NoFrame> {
        loop {
            let got = self.stream.frame_after(after, pick, by);
            let starting = self.starting_until.is_some_and(|until| self.clock.now() < until);
            match got {
                Err(NoFrame::Silent(_)) if starting && self.shared.lock().failures < 2 => {
                    by = self.clock.now() + Duration::from_secs(1);
                }
                got => return got.inspect(|_| self.starting_until = None),
            }
        }
    }

    fn kept(&mut self, after: Time, all: bool) -> Vec<(Time, RawFrame)> {
        self.stream.kept(after, all)
    }

    fn reconnect(&mut self) {
        let mut running = self.shared.lock();
        (running.program, running.failures) = (None, 0);
        self.starting_until = Some(self.clock.now() + STARTING);
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        *self.shared.lock() = Running { closed: true, ..Running::default() };
    }
}
