//! Provides stand-ins for devices with no robot: xcalc on a VNC server, a mock adb, a drawn camera, and a terminal.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use image::{ImageFormat, RgbImage};
use serialport::{SerialPort, TTYPort};

use crate::support::Project;

/// Ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Asked nicely, an X server removes its socket.
        _ = Command::new("kill").arg(self.0.id().to_string()).status();
        _ = self.0.wait();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// xcalc on a TigerVNC server of 480 by 600, whose password is "open sesame".
pub fn calculator(project: &Project, port: u16) -> [Running; 2] {
    project.write("plain", "open sesame\n");
    let plain = std::fs::File::open(project.path("plain")).unwrap();
    project.write("passwd", Command::new("tigervncpasswd").arg("-f").stdin(plain).output().unwrap().stdout);
    let options = format!(
        "-displayfd 1 -nolisten tcp -interface 127.0.0.1 -rfbport {port} -geometry 480x600 -desktop calculator \
         -SecurityTypes VncAuth -PasswordFile passwd"
    );
    let mut server = Command::new("Xtigervnc");
    server.args(options.split(' ')).current_dir(project.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = Running(server.spawn().unwrap());
    let display = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut xcalc = Command::new("xcalc");
    xcalc.args("-geometry 480x600+0+0 -fn 10x20".split(' ')).env("DISPLAY", format!(":{display}"));
    [Running(xcalc.stderr(Stdio::null()).spawn().unwrap()), server]
}

/// It counts in twice the server's pixels.
const CALCULATOR: &str = "size = [960, 1200]
[screen.Calc]
shows = 'DEG'
within = [200, 100, 220, 64]
[screen.Calc.objects]
Display = { type = 'label', box = [500, 26, 416, 64] }
Clear = { type = 'button', box = [760, 230, 160, 70] }
Keys = { type = 'keypad', keys = { 7 = [288, 882], 6 = [656, 970], '*' = [840, 882], '=' = [840, 1148] } }
Enter = { type = 'hardkey' }
";

pub fn vnc_project(port: u16) -> Project {
    let project = Project::new("rig = 'rig.toml'");
    project.write("gui-maps/calc.toml", CALCULATOR);
    project.write("rig.toml", format!("[device.A]\nmap = 'calc'\nconnect = 'vnc://127.0.0.1:{port}'"));
    let table = "IDX|Name|right|wrong|key
        x|Testsequence|Calc|Calc|Calc
        x|Calc|SET|SET|SET
        |Clear|Y|Y|Y
        |Keys|7*6=|7*6=|7*7
        |Enter|||Y
        |Display|42|47|49";
    project.book("a.xlsx", &[("Sums", table)]);
    project
}

pub const PANEL: &str = "size = [240, 400]
[screen.Panel.objects]
Lamp = { type = 'led', box = [100, 180, 40, 40] }
Keys = { type = 'keypad', keys = { 7 = [24, 360] } }
Pad = { type = 'gesture', box = [20, 100, 200, 200] }
Back = { type = 'hardkey' }
Mute = { type = 'hardkey' }
";

/// A white screen with a lamp in its middle.
fn panel(x: f32, y: f32, green: bool) -> [u8; 3] {
    let lamp = if green { [20, 200, 20] } else { [220, 20, 20] };
    if (x - 120.0).abs().max((y - 200.0).abs()) < 30.0 { lamp } else { [235; 3] }
}

fn encoded(image: RgbImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Its lamp turns green at a tap. Unless it is told which display to show, it shows another. After the back key, the phone is gone for one call.
const MOCK_ADB: &str = r#"#!/bin/sh
[ "$1 $2" = "-s emulator-5554" ] || { echo "adb: device '$2' not found" >&2; exit 1; }
if [ -e unplugged ]; then rm unplugged; echo "adb: device offline" >&2; exit 1; fi
case "$3 $4" in
"exec-out screencap -p") echo "[Warning] Multiple displays were found"; cat green.png ;;
"exec-out screencap -p -d 72") cat screen.png ;;
"shell dumpsys"*) echo "{isActive=true, displayId=0, uniqueId='local:72'}"; echo "Display 71 (HWC display 0): port=0" ;;
"shell getprop"*) echo Mock 9 ;;
"shell input tap"*) echo "$4" >> touches; cp green.png screen.png ;;
"shell input keyevent 4") echo "$4" >> touches; touch unplugged ;;
"shell input"*) echo "$4" >> touches ;;
*) exit 1 ;;
esac
"#;

/// Puts the panel on a mock phone. Gives the PATH on which its `adb` is found.
pub fn android(project: &Project) -> String {
    project.write("gui-maps/panel.toml", PANEL);
    project.write("bin/adb", MOCK_ADB);
    std::fs::set_permissions(project.path("bin/adb"), PermissionsExt::from_mode(0o755)).unwrap();
    for (name, green) in [("screen.png", false), ("green.png", true)] {
        let screen = RgbImage::from_fn(720, 1200, |x, y| panel(x as f32 / 3.0, y as f32 / 3.0, green).into());
        project.write(name, encoded(screen, ImageFormat::Png));
    }
    format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap())
}

/// The address of a camera that sees the panel at a slant, on a dark mat.
pub fn camera(green: Arc<AtomicBool>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let frame = move || {
        let pixel = |x: u32, y: u32| {
            let (x, y) = (x as f32 - 60.0, y as f32 - 30.0);
            let (x, y) = (x + 0.08 * y, y - 0.08 * x);
            let lit = (0.0..240.0).contains(&x) && (0.0..400.0).contains(&y);
            let colour = if lit { panel(x, y, green.load(Ordering::SeqCst)) } else { [15; 3] };
            colour.map(|value| value + fastrand::u8(..6)).into()
        };
        encoded(RgbImage::from_fn(340, 480, pixel), ImageFormat::Jpeg)
    };
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut sent = client.read(&mut [0; 1024]).and_then(|_| client.write_all(b"HTTP/1.0 200 OK\r\n\r\n"));
            while sent.is_ok() {
                sent = client.write_all(&frame());
                std::thread::sleep(Duration::from_millis(60));
            }
        }
    });
    address
}

/// Stands wherever it is sent, at once. It ends when the file `unplugged` appears.
const ARM: &str = r#"#!/bin/sh
while read -r request _ x y z _; do
    [ -e unplugged ] && exit 1
    case $request in
    hello) echo ok 400 400 20000 20000 ;;
    home) at="0 0 0"; echo "ok $at" ;;
    stroke) at="$x $y $z"; echo ok ;;
    where | halt) echo "ok $at" ;;
    *) echo ok ;;
    esac
done
"#;

/// Writes a robot's program, `./arm`.
pub fn arm(project: &Project) {
    project.write("arm", ARM);
    std::fs::set_permissions(project.path("arm"), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Gives a command an operator: this is the other end of its terminal.
pub fn terminal_for(command: &mut Command) -> TTYPort {
    let (mut person, mut terminal) = TTYPort::pair().unwrap();
    terminal.set_exclusive(false).unwrap();
    person.set_timeout(Duration::from_secs(60)).unwrap();
    let open = || std::fs::File::options().read(true).write(true).open(terminal.name().unwrap()).unwrap();
    command.env_remove("CI").stdin(open()).stderr(open());
    person
}
