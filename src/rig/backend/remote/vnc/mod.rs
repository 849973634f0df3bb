//! Implements a VNC client (RFC 6143). It sends gestures as pointer events, and asks for each picture whole.
//!
//! Asking only for changes would be cheaper, but a server answers that with silence both when nothing has changed and
//! when it has hung.

pub mod handshake;
mod keysyms;
pub mod pixels;
#[cfg(test)]
mod tests;

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::base::{Clock, Interrupt, Point, Problem, RigFault, Stop, Time};
use crate::rig::backend::connection::{Connection, Scale};
use crate::rig::config::{VncServer, hard_keys};
use crate::rig::port::open_tcp;
use crate::rig::screen::Gesture;

/// How long to wait for the greeting, or for one picture.
const ANSWER: Duration = Duration::from_secs(10);
const TAP: Duration = Duration::from_millis(30);
/// How long a key of a typed text is down. Small devices lose keys that come with no pause.
const KEYSTROKE: Duration = Duration::from_millis(10);
/// The pause between pointer events.
const TICK: Duration = Duration::from_millis(15);
/// A drag rests this long before it lets go, so that the device measures no speed.
const DRAG_REST: Duration = Duration::from_millis(150);

/// A socket whose reads end at a deadline, however slowly the bytes trickle, and when the operator interrupts.
struct Socket {
    stream: TcpStream,
    deadline: Instant,
    interrupt: Interrupt,
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while Instant::now() < self.deadline && self.interrupt.check().is_ok() {
            match self.stream.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                result => return result,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

struct Session {
    input: BufReader<Socket>,
    screen: RgbImage,
}

impl Session {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.input.get_mut().stream.write_all(bytes)
    }

    fn request(&mut self) -> io::Result<()> {
        let [width, height] = [self.screen.width(), self.screen.height()].map(|side| (side as u16).to_be_bytes());
        self.send(&[&[3, 0, 0, 0, 0, 0][..], &width, &height].concat())
    }

    /// Whether the server has sent something that was not asked for.
    fn has_unread_message(&mut self) -> io::Result<bool> {
        let stream = &self.input.get_ref().stream;
        stream.set_nonblocking(true)?;
        let waiting = stream.peek(&mut [0]).is_ok();
        stream.set_nonblocking(false)?;
        Ok(waiting || !self.input.buffer().is_empty())
    }

    fn picture(&mut self) -> io::Result<RgbImage> {
        self.input.get_mut().deadline = Instant::now() + ANSWER;
        // What was sent before the request may be old, and must not count as its answer.
        while self.has_unread_message()? {
            pixels::message(&mut self.input, &mut self.screen)?;
        }
        let mut drawn = 0;
        self.request()?;
        while drawn < self.screen.len() / 3 {
            let size = self.screen.dimensions();
            let pixels = pixels::message(&mut self.input, &mut self.screen)?;
            // A server may answer with only a new pointer shape, or with a new size and too few pixels. We then ask
            // again.
            if pixels == Some(0) || self.screen.dimensions() != size {
                drawn = 0;
                self.request()?;
            } else {
                drawn += pixels.unwrap_or_default();
            }
        }
        Ok(self.screen.clone())
    }

    fn key(&mut self, keysym: u32, down: bool) -> io::Result<()> {
        self.send(&[[4, down.into(), 0, 0], keysym.to_be_bytes()].concat())
    }

    fn point(&mut self, [x, y]: [u32; 2], down: bool) -> io::Result<()> {
        self.send(&[[5, down.into()], (x as u16).to_be_bytes(), (y as u16).to_be_bytes()].concat())
    }
}

pub struct Vnc {
    server: VncServer,
    session: Option<Session>,
    clock: Clock,
    interrupt: Interrupt,
}

impl Vnc {
    pub fn new(server: &VncServer, clock: Clock, interrupt: Interrupt) -> Vnc {
        Vnc { server: server.clone(), session: None, clock, interrupt }
    }

    fn fault(&self, error: io::Error) -> Stop {
        let running = "make sure that its VNC server is running, and check the address in `connect`".to_owned();
        let (what, help) = match error.kind() {
            _ if self.interrupt.check().is_err() => return Stop::Interrupted,
            ErrorKind::PermissionDenied => (
                error.to_string(),
                format!(
                    "put its password into the environment variable {}, or type it on the teach page",
                    self.server.password_env
                ),
            ),
            ErrorKind::Unsupported => (error.to_string(), "let it accept a plain VNC password (VncAuth)".into()),
            ErrorKind::InvalidData => (error.to_string(), running),
            ErrorKind::TimedOut => ("does not answer".into(), running),
            ErrorKind::UnexpectedEof => ("has closed the connection".into(), running),
            _ => (format!("cannot be reached: {error}"), running),
        };
        Stop::rig(RigFault::Connection, Problem::new(format!("{} {what}", self.server)).help(help))
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Session) -> io::Result<T>) -> Result<T, Stop> {
        let result = self.session.as_mut().ok_or(ErrorKind::NotConnected.into()).and_then(work);
        result.map_err(|error| {
            self.session = None;
            self.fault(error)
        })
    }

    fn dial(&self) -> io::Result<(Session, String)> {
        let mut stream = open_tcp((self.server.host.as_str(), self.server.port))?;
        let socket = Socket {
            stream: stream.try_clone()?,
            deadline: Instant::now() + ANSWER,
            interrupt: self.interrupt.clone(),
        };
        let mut input = BufReader::with_capacity(1 << 16, socket);
        let typed = self.server.password.clone().map(|password| password.0);
        let password = typed.or(std::env::var(&self.server.password_env).ok()).filter(|password| !password.is_empty());
        let (screen, name) = handshake::shake(&mut input, &mut stream, password.as_deref())?;
        stream.write_all(&pixels::preferences())?;
        Ok((Session { input, screen }, name))
    }

    /// Holds one key after the other. It releases after an interrupt too.
    fn press_keys(&mut self, keysyms: &[u32], span: Duration) -> Result<Time, Stop> {
        let mut acted = self.clock.now();
        for &keysym in keysyms {
            acted = self.clock.now();
            self.with(|session| session.key(keysym, true))?;
            let held = self.clock.wait(span, &self.interrupt);
            // A short press acts when the key goes down. A long one counts from its end, as a long touch does.
            if span > TAP {
                acted = self.clock.now();
            }
            held.and(self.with(|session| session.key(keysym, false)))?;
        }
        Ok(acted)
    }

    /// Presses at the first point, moves through the others, pauses, and releases. It releases after an interrupt too.
    fn stroke(&mut self, path: &[[u32; 2]], rest: Duration) -> Result<Time, Stop> {
        let mut at = path[0];
        // Toolkits want the pointer to have entered a button before it presses, also where it rests from the last tap.
        let beside = [at[0].abs_diff(1), at[1]];
        self.with(|session| session.point(beside, false).and_then(|()| session.point(at, false)))?;
        let held = path.iter().try_for_each(|&next| {
            self.clock.wait(TICK, &self.interrupt)?;
            at = next;
            self.with(|session| session.point(next, true))
        });
        let held = held.and_then(|()| self.clock.wait(rest, &self.interrupt));
        let lifted = self.clock.now();
        held.and(self.with(|session| session.point(at, false))).map(|()| lifted)
    }
}

impl Connection for Vnc {
    fn open(&mut self) -> Result<String, Stop> {
        self.session = None;
        let (session, name) = self.dial().map_err(|error| self.fault(error))?;
        self.session = Some(session);
        Ok(format!("{} shows \"{name}\"", self.server))
    }

    fn exclusive_address(&self) -> Option<String> {
        Some(self.server.to_string())
    }

    fn grab(&mut self) -> Result<RgbImage, Stop> {
        self.with(Session::picture)
    }

    fn make(&mut self, gesture: &Gesture, scale: Scale) -> Result<Time, Stop> {
        let way = |from: Point, to, steps: u8| -> Vec<_> {
            (0..=steps).map(|step| scale.pixel(from.toward(to, f32::from(step) / f32::from(steps)))).collect()
        };
        match *gesture {
            Gesture::Tap(at) => self.stroke(&[scale.pixel(at)], TAP),
            Gesture::DoubleTap(at) => {
                self.stroke(&[scale.pixel(at)], TAP)?;
                self.clock.sleep(TAP * 2);
                self.stroke(&[scale.pixel(at)], TAP)
            }
            Gesture::LongPress(at, span) => self.stroke(&[scale.pixel(at)], span),
            Gesture::Drag(from, to) => self.stroke(&way(from, to, 24), DRAG_REST),
            Gesture::Swipe(from, to) => self.stroke(&way(from, to, 10), Duration::ZERO),
            Gesture::HardKey(ref name) => self.press_keys(&[hard_keys::code(hard_keys::VNC, name)?], TAP),
            Gesture::HeldKey(ref name, span) => self.press_keys(&[hard_keys::code(hard_keys::VNC, name)?], span),
            Gesture::TypeText(ref text) => self.press_keys(&keysyms::of_text(text)?, KEYSTROKE),
            Gesture::ClearText(length) => self.press_keys(&keysyms::clearing(length)?, KEYSTROKE),
        }
    }
}
