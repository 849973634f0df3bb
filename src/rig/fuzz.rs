//! Feeds arbitrary bytes to the drivers, as the output of a controller, a camera or a VNC server.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::LazyLock;
use std::time::Duration;

use super::backend::remote::vnc::{handshake, pixels};
use super::camera::drivers::mjpeg::next_jpeg;
use super::config::RigFile;
pub use super::instruments::fuzz::{answer, answers, console, dialogues, sound, sounds};
use super::motion::gestures;
use super::robot::Robot;
use super::robot::arm::Arm;
use super::robot::drivers::grbl::Grbl;
use super::robot::drivers::marlin::Marlin;
use super::robot::serial_link::SerialLink;
use super::screen::Gesture;
use crate::base::{Clock, Interrupt, Point, Size};

/// Sends its next answer after each write.
struct Controller {
    answers: std::vec::IntoIter<Vec<u8>>,
    said: VecDeque<u8>,
    clock: Clock,
}

impl Read for Controller {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.said.is_empty() {
            // The sleep grows, so that even the longest wait for a move ends soon.
            self.clock.sleep(Duration::from_millis(100).max(self.clock.now().0 / 50));
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.said.read(buffer)
    }
}

impl Write for Controller {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = String::from_utf8_lossy(bytes);
        assert!(!sent.contains("NaN") && !sent.contains("inf") && sent.lines().all(|line| line.len() < 80), "{sent}");
        self.said.extend(self.answers.next().unwrap_or_default());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The input starts with `M` for Marlin, or another byte for Grbl. Then come the answers, each followed by `~`. The arm
/// homes, taps and parks.
pub fn firmware(input: &[u8]) {
    static FILE: LazyLock<RigFile> = LazyLock::new(|| RigFile::built_in().expect("a sound rig"));
    let (Some((kind, said)), Some(entry), Some(limits)) = (input.split_first(), &FILE.robot, FILE.limits()) else {
        return;
    };
    let (clock, interrupt) = (Clock::simulated(), Interrupt::default());
    let answers = said.split(|&byte| byte == b'~').map(Vec::from).collect::<Vec<_>>().into_iter();
    let mut port = Some(Controller { answers, said: VecDeque::new(), clock: clock.clone() });
    let link = SerialLink::new(
        entry,
        Box::new(move || Ok(Box::new(port.take().ok_or(io::ErrorKind::NotFound)?))),
        clock.clone(),
    );
    let robot: Box<dyn Robot> = match kind {
        b'M' => Box::new(Marlin::new(link, entry.safe_z, interrupt.clone())),
        _ => Box::new(Grbl::new(link, interrupt.clone())),
    };
    let mut arm = Arm::new(robot, limits, clock, interrupt);
    if arm.connect().and_then(|()| arm.home()).is_ok() {
        let tap = Gesture::Tap(Point::new(50.0, 50.0));
        let press = gestures::press(&tap, &arm.limits.zones[0], Size::new(480, 800), &arm.info.axis_limits);
        _ = arm.press(press.expect("a point on the screen"), 0.5).and_then(|()| arm.check());
    }
    arm.finish();
}

pub fn replies() -> Vec<Vec<u8>> {
    let settings = "$1=25\n$13=0\n$22=1\n$110=9000\n$111=9000\n$112=600.0\n$120=900\n$121=900\n$122=900\nok\n";
    let idle = "<Idle|WPos:-1.000,-1.000,-1.000|WCO:0,0,0>\n";
    let no_offset = "<Idle|WPos:1,1,1>\n";
    let offsets = "[GC:G0 G54]\nok\n~[G54:-2,-2,-2]\n[G92:0,0,0]\n[TLO:0]\nok\n";
    let start = format!("G{idle}~{idle}~Grbl 1.1h\r\n~{no_offset}~[VER:FluidNC]\nok\n~{settings}~$13=0\nok\n");
    let grbl = format!("{start}~ok\n~ok\n~{no_offset}~{offsets}~");
    let marlin = "MFIRMWARE_NAME:Marlin 2\nok\n~ok\n~ok\n~ok\n~ok\n~ok\n~ok\n~\
        echo: M203 X300 Y300 Z5\necho: M201 X3000 Y3000 Z100\nM204 T900\nok\n~Min: X-300 Y-300 Z-50 Max: X0 Y0 Z0\nok\n~\
        z_max: open\nok\n~ok\n~ok\n~ok\n~ok\n~ok\n~echo:Unknown command\nok\n~X:0.00 Y:0.00 Z:0.00 Count X:0\nok\n~";
    let moves = "ok\n~ok\n~ok\n~ok\n~ok\n~ok\nok\n~ok\nok\n~";
    let endings =
        [(&grbl[..], "<Run|MPos:1,2,3>\nALARM:2\nerror:9\n"), (marlin, "Resend: 20\nok\n~Error:halted\nstart\n")];
    endings.map(|(start, end)| [start, moves, end].concat().into()).into()
}

pub fn mjpeg(mut input: &[u8]) {
    let clock = Clock::simulated();
    while let Ok((_, jpeg)) = next_jpeg(&mut input, &clock) {
        assert!(jpeg.starts_with(b"\xff\xd8") && jpeg.ends_with(b"\xff\xd9"));
        assert_eq!(next_jpeg(&mut &jpeg[..], &clock).ok().map(|(_, again)| again), Some(jpeg));
    }
}

pub fn streams() -> Vec<Vec<u8>> {
    let part = b"--b\r\nContent-Type: image/jpeg\r\n\r\n\xff\xd8\xff\xe1\0\x06\xff\xd8\xff\xd9\xff\xda\0\x03a\xff\0b\xff\xd0\xff\xd9";
    vec![part.repeat(2)]
}

pub fn vnc(mut input: &[u8]) {
    let Ok((mut screen, name)) = handshake::shake(&mut input, &mut io::sink(), Some("word")) else { return };
    assert!(!name.contains(char::is_control));
    while pixels::message(&mut input, &mut screen).is_ok() {}
}

pub fn sessions() -> Vec<Vec<u8>> {
    let messages: &[u8] = b"\x02\x03\0\0\0\0\0\0\x01c\x01\0\0\0\0\x01rrggbb\0\0\0\x04\
        \0\0\0\0\0\x12\0\x02\xff\xff\xff\x21\0\0\0\0\0\x01\0\x01\xff\xff\xff\x11bgr0m\0\0\0\0\0\x01\0\x01\0\0\0\0bgr0\
        \0\0\0\x01\0\x12\0\x01\0\0\0\x05\x0ebgr0bgr0\x01\x20\x10\x18\x01bgr0\x10\x00";
    let greetings = [&b"RFB 003.003\n\0\0\0\x01"[..], b"RFB 003.008\n\x01\x020123456789abcdef\0\0\0\0"];
    greetings.map(|greeting| [greeting, &[0, 3, 0, 2], &[0; 16], b"\0\0\0\x03hmi", messages].concat()).into()
}
