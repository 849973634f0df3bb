//! Receives a stream of JPEG pictures. A thread keeps the last seconds of them, and only those asked for are decoded.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use image::{ImageFormat, RgbImage};

use crate::base::{Clock, Interrupt, Time};
use crate::rig::camera::recording::RawFrame;
use crate::rig::camera::{Camera, NoFrame, Pick};
use crate::rig::config::links::CameraEntry;

const KEPT: Duration = Duration::from_secs(10);
const KEPT_BYTES: usize = 64 << 20;
/// The limit for one picture, including the bytes before it.
const LARGEST_BYTES: u64 = 32 << 20;
const RETRY: Duration = Duration::from_millis(200);
const STALLED: Duration = Duration::from_secs(3);

/// Opens the stream. Whatever stands between its pictures is skipped, so multipart HTTP and a pipe read alike.
pub type Source = Arc<dyn Fn() -> io::Result<Box<dyn Read>> + Send + Sync>;

pub fn http(entry: &CameraEntry) -> Source {
    let wait = Some(Duration::from_secs(3));
    // A camera is on the bench's own network, whatever proxy the computer uses for the rest.
    let config =
        ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_connect(wait).timeout_recv_response(wait);
    // Many cameras serve one viewer, so a stream that has stalled must be let go before another can start.
    let config = config.timeout_per_read(Some(STALLED));
    let (agent, entry) = (config.build().new_agent(), entry.clone());
    Arc::new(move || {
        let response = agent.get(&entry.source).call().map_err(ureq::Error::into_io)?;
        // A redirect is not followed: it could lead anywhere, and the rig file should name what is watched.
        match response.headers().get("location").filter(|_| response.status().is_redirection()) {
            Some(location) => Err(redirected(&entry, &String::from_utf8_lossy(location.as_bytes()))),
            None => Ok(Box::new(response.into_body().into_reader())),
        }
    })
}

fn redirected(entry: &CameraEntry, location: &str) -> io::Error {
    let shown = entry.shown_source();
    let site: Vec<&str> = shown.splitn(4, '/').take(3).collect();
    let source = match location {
        _ if location.contains("://") => location.into(),
        _ if location.starts_with("//") => format!("http:{location}"),
        _ if location.starts_with('/') || shown == site.join("/") => {
            format!("{}/{}", site.join("/"), location.trim_start_matches('/'))
        }
        _ => format!("{}/{location}", shown.rsplit_once('/').map_or("", |(folder, _)| folder)),
    };
    let new = CameraEntry { source, ..entry.clone() };
    let rest = if new.source.contains(['?', '=']) { ", with options that a browser shows" } else { "" };
    io::Error::other(format!("it redirects to {}{rest}; write that address as `source`", new.shown_source()))
}

#[derive(Default)]
struct Received {
    frames: VecDeque<(Time, Arc<[u8]>)>,
    /// Why the last attempt brought nothing new.
    trouble: Option<NoFrame>,
    timing: FrameTiming,
}

/// Detects the burst of old frames after a network stall. Their time of arrival would hide their age.
#[derive(Default)]
struct FrameTiming {
    last: Option<Time>,
    period: Duration,
    catching_up: bool,
}

impl FrameTiming {
    fn is_on_time(&mut self, arrived: Time) -> bool {
        let spacing = self.last.replace(arrived).map_or(Duration::ZERO, |last| arrived - last);
        let stalled = spacing > (self.period * 3).max(Duration::from_millis(300));
        self.catching_up = stalled || self.catching_up && spacing < (self.period / 2).max(Duration::from_millis(4));
        self.period = (self.period * 7 + spacing.min(Duration::from_secs(1))) / 8;
        !self.catching_up
    }
}

#[derive(Default)]
struct FrameBuffer {
    received: Mutex<Received>,
    arrival: Condvar,
}

impl FrameBuffer {
    fn lock(&self) -> MutexGuard<'_, Received> {
        self.received.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, arrived: Time, jpeg: Vec<u8>) {
        let Received { frames, trouble, timing } = &mut *self.lock();
        *trouble = frames.back().is_some_and(|(_, last)| **last == jpeg).then_some(NoFrame::Frozen);
        if timing.is_on_time(arrived) && trouble.is_none() {
            let room = (KEPT_BYTES / jpeg.len()).max(1);
            while frames.len() >= room || frames.front().is_some_and(|&(at, _)| at + KEPT < arrived) {
                frames.pop_front();
            }
            frames.push_back((arrived, jpeg.into()));
            self.arrival.notify_all();
        }
    }
}

pub struct Mjpeg {
    source: Source,
    buffer: Arc<FrameBuffer>,
    clock: Clock,
    interrupt: Interrupt,
}

impl Mjpeg {
    pub fn start(source: Source, clock: Clock, interrupt: Interrupt) -> Mjpeg {
        let mut camera = Mjpeg { source, buffer: Arc::default(), clock, interrupt };
        camera.reconnect();
        camera
    }
}

/// Runs until nobody holds the buffer any more.
fn receive(source: &Source, buffer: &Weak<FrameBuffer>, clock: &Clock) -> Option<()> {
    loop {
        let mut pictures = 0;
        let error = match source().map(BufReader::new) {
            Err(error) => error,
            Ok(mut stream) => loop {
                match next_jpeg(&mut stream, clock) {
                    Ok((arrived, jpeg)) => buffer.upgrade()?.deliver(arrived, jpeg),
                    Err(error) => break error,
                }
                pictures += 1;
            },
        };
        // An address that gives one snapshot at a time is simply asked again.
        if pictures == 0 {
            let ended = error.kind() == ErrorKind::UnexpectedEof;
            let why = if ended { "what it sends is not MJPEG".into() } else { error.to_string() };
            buffer.upgrade()?.lock().trouble = Some(NoFrame::Silent(why));
        }
        std::thread::sleep(if pictures == 0 { RETRY } else { RETRY / 10 });
    }
}

/// The next picture, and when its first byte came. Segments are skipped by length, since a thumbnail has markers too.
pub fn next_jpeg(stream: &mut impl BufRead, clock: &Clock) -> io::Result<(Time, Vec<u8>)> {
    let (mut stream, mut jpeg, mut started) = (stream.take(LARGEST_BYTES), Vec::new(), None);
    loop {
        stream.read_until(0xff, &mut jpeg)?;
        let mut marker = [0xff];
        while marker == [0xff] {
            stream.read_exact(&mut marker)?;
        }
        jpeg.extend(marker);
        match (marker, started) {
            // A new picture can also start inside another, which was then cut short.
            ([0xd8], _) => (jpeg, started) = (vec![0xff, 0xd8], Some(clock.now())),
            (_, None) => jpeg.clear(),
            ([0xd9], Some(started)) => return Ok((started, jpeg)),
            ([0x00 | 0x01 | 0xd0..=0xd7], _) => {}
            _ => {
                let (before, mut length) = (jpeg.len() - 2, [0; 2]);
                stream.read_exact(&mut length)?;
                jpeg.extend(length);
                (&mut stream).take(u16::from_be_bytes(length).saturating_sub(2).into()).read_to_end(&mut jpeg)?;
                // Cameras put the time into comments and EXIF data, which would make a frozen picture look new.
                if matches!(marker, [0xe1..=0xed | 0xef | 0xfe]) {
                    jpeg.truncate(before);
                }
            }
        }
    }
}

impl Camera for Mjpeg {
    fn frame_after(&mut self, mut after: Time, pick: Pick, by: Time) -> Result<(Time, Arc<RgbImage>), NoFrame> {
        let mut damage = None;
        loop {
            self.interrupt.check().map_err(|_| NoFrame::Interrupted)?;
            let mut received = self.buffer.lock();
            let mut later = received.frames.iter().filter(|(arrived, _)| *arrived > after);
            if let Some((arrived, jpeg)) = if pick == Pick::Next { later.next() } else { later.next_back() }.cloned() {
                drop(received);
                match image::load_from_memory_with_format(&jpeg, ImageFormat::Jpeg) {
                    Ok(image) => return Ok((arrived, image.into_rgb8().into())),
                    Err(error) => (after, damage) = (arrived, Some(NoFrame::Silent(error.to_string()))),
                }
            } else if self.clock.now() < by {
                drop(self.buffer.arrival.wait_timeout(received, Duration::from_millis(20)));
                continue;
            } else {
                damage = damage.or(received.trouble.take());
            }
            if self.clock.now() >= by {
                return Err(damage.unwrap_or(NoFrame::Silent("no frame comes".into())));
            }
        }
    }

    fn kept(&mut self, after: Time, _: bool) -> Vec<(Time, RawFrame)> {
        let frames = &self.buffer.lock().frames;
        frames
            .iter()
            .filter(|(arrived, _)| *arrived > after)
            .map(|(at, jpeg)| (*at, RawFrame::Jpeg(jpeg.clone())))
            .collect()
    }

    fn reconnect(&mut self) {
        // The last frame is kept, so that a frozen camera's next frame is still seen to be a repeat.
        let frames = self.buffer.lock().frames.pop_back().into_iter().collect();
        self.buffer = Arc::new(FrameBuffer {
            received: Received { frames, ..Received::default() }.into(),
            arrival: Condvar::new(),
        });
        let (source, buffer, clock) = (self.source.clone(), Arc::downgrade(&self.buffer), self.clock.clone());
        std::thread::spawn(move || receive(&source, &buffer, &clock));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rig::camera::drivers::entry;

    fn jpeg(grey: u8) -> Vec<u8> {
        let mut bytes = io::Cursor::new(Vec::new());
        RgbImage::from_pixel(16, 8, [grey; 3].into()).write_to(&mut bytes, ImageFormat::Jpeg).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn pictures_are_cut_whole_from_any_stream_and_lose_their_thumbnails_and_time_stamps() {
        let mut rng = fastrand::Rng::with_seed(1);
        let plain = jpeg(9);
        let with_thumbnail =
            [&plain[..2], b"\xff\xe1\x00\x08\xff\xd8ab\xff\xd9\xff\xfe\x00\x0712:30", &plain[2..]].concat();
        for _ in 0..300 {
            let junk: Vec<u8> = (0..rng.usize(..60)).map(|_| [0xff, 0xd9, rng.u8(..0xd8)][rng.usize(..3)]).collect();
            let stream = [&junk[..], &with_thumbnail, &junk, &plain, &plain[..rng.usize(..plain.len())]].concat();
            let mut stream = BufReader::with_capacity(rng.usize(1..99), &stream[..]);
            let pictures = std::iter::from_fn(|| next_jpeg(&mut stream, &Clock::simulated()).ok());
            assert_eq!(pictures.map(|(_, jpeg)| jpeg).collect::<Vec<_>>(), [&plain[..], &plain]);
        }
    }

    #[test]
    fn a_camera_that_serves_one_viewer_is_seen_again_after_its_stream_has_stalled() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (clock, source) = (Clock::real(), http(&entry(&format!("http://{}/", listener.local_addr().unwrap()))));
        std::thread::spawn(move || {
            for (mut viewer, picture) in listener.incoming().flatten().zip([Vec::new(), jpeg(200)]) {
                _ = viewer.read(&mut [0; 4096]);
                _ = io::Write::write_all(&mut viewer, &[b"HTTP/1.1 200 OK\r\n\r\n", &picture[..]].concat());
                _ = io::copy(&mut viewer, &mut io::sink());
            }
        });
        let mut camera = Mjpeg::start(source, clock.clone(), Interrupt::default());
        assert!(camera.frame_after(Time::default(), Pick::Newest, clock.now() + STALLED * 10).is_ok());
    }

    #[test]
    fn a_redirect_is_not_followed_and_its_address_is_named_without_a_password() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let site = format!("http://{}", listener.local_addr().unwrap());
        let source = http(&entry(&format!("{}/cam/old", site.replace("//", "//me:hunter2@"))));
        let locations = ["new".into(), "/live?pwd=hunter2".into(), format!("{site}/other")];
        std::thread::spawn(move || {
            for (location, mut viewer) in locations.into_iter().zip(listener.incoming().flatten()) {
                _ = viewer.read(&mut [0; 4096]);
                let answer = format!("HTTP/1.0 302 Found\r\nLocation: {location}\r\nContent-Length: 0\r\n\r\n");
                _ = io::Write::write_all(&mut viewer, answer.as_bytes());
            }
        });
        for path in ["/cam/new;", "/live,", "/other;"] {
            let why = source().err().unwrap().to_string();
            assert!(why.starts_with(&format!("it redirects to {site}{path}")) && !why.contains("hunter2"), "{why}");
        }
    }

    #[test]
    fn frames_that_rush_in_after_a_stall_are_dropped() {
        let (mut timing, mut now) = (FrameTiming::default(), Time::default());
        let mut kept = |count: usize, apart_ms: u64| {
            (0..count)
                .filter(|_| {
                    now = now + Duration::from_millis(apart_ms);
                    timing.is_on_time(now)
                })
                .count()
        };
        assert_eq!([kept(30, 66), kept(1, 2000), kept(30, 1), kept(30, 66)], [30, 0, 0, 30]);
        assert!(kept(30, 700) > 25, "a slow camera is no stalled one");
    }

    #[test]
    fn a_repeated_picture_is_no_new_frame_even_after_reconnecting() {
        let clock = Clock::real();
        let source: Source = Arc::new(|| Ok(Box::new(io::Cursor::new(jpeg(200)))));
        let mut camera = Mjpeg::start(source, clock.clone(), Interrupt::default());
        let first = camera.frame_after(Time::default(), Pick::Newest, clock.now() + Duration::from_secs(30));
        let (arrived, image) = first.ok().unwrap();
        assert!(image[(3, 3)][0].abs_diff(200) < 3);
        camera.reconnect();
        assert!(camera.frame_after(arrived, Pick::Newest, clock.now() + Duration::from_millis(150)).is_err());
    }
}
