//! Devices with no robot: a real application over VNC, a mock adb, and a person at a terminal.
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

use crate::support::{Project, Ran};

/// Ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Asked nicely, an X server removes its socket.
        _ = Command::new("kill").arg(self.0.id().to_string()).status();
        _ = self.0.wait();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// xcalc on a TigerVNC server of 480 by 600, whose password is "open sesame".
fn calculator(project: &Project, port: u16) -> [Running; 2] {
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

fn vnc_project(port: u16) -> Project {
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

fn with_password(project: &Project, arguments: &str, password: &str) -> Ran {
    Ran::from(project.command(arguments).env("TAPSHEET_VNC_PASSWORD", password))
}

fn statuses(project: &Project) -> Vec<String> {
    project.events("out", "test-ended").iter().map(|test| test["status"].as_str().unwrap().into()).collect()
}

#[test]
fn a_workbook_presses_and_reads_a_real_application_over_vnc() {
    let port = free_port();
    let project = vnc_project(port);
    project.tapsheet("run a.xlsx").exits(2).says("cannot be reached").says("rig.toml, line 1");
    let _desktop = calculator(&project, port);
    with_password(&project, "run a.xlsx", "").exits(2).says("wants a password").says("TAPSHEET_VNC_PASSWORD");
    let refused = with_password(&project, "run a.xlsx", "hunter2").exits(2).says("does not accept the password");
    assert!(!refused.stderr.contains("hunter2"));

    with_password(&project, "run a.xlsx --out out", "open sesame").exits(1).says("expected \"47\", saw \"42\"");
    assert_eq!(statuses(&project), ["passed", "failed", "passed"]);
    with_password(&project, "doctor", "open sesame").exits(0).says("shows \"calculator\"; a picture has 480x600");
    project.tapsheet("calibrate").exits(0).says("nothing to calibrate");
}

#[test]
fn a_vnc_server_that_restarts_costs_only_the_test_that_it_struck() {
    let port = free_port();
    let project = vnc_project(port);
    project.write("tapsheet.toml", "rig = 'rig.toml'\ntimeout_s = 60");
    let desktop = calculator(&project, port);
    let mut run = project.command("run a.xlsx --out out");
    let mut run = run.env("TAPSHEET_VNC_PASSWORD", "open sesame").stdout(Stdio::null()).spawn().unwrap();
    // The second test waits for its wrong value.
    let journal = || std::fs::read_to_string(project.path("out/journal.jsonl")).unwrap_or_default();
    while !journal().contains(r#""event":"step","test":1"#) && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    // The server goes first, or the calculator's going would be a wrong screen.
    desktop.into_iter().rev().for_each(drop);
    let _desktop = calculator(&project, port);
    assert_eq!(run.wait().unwrap().code(), Some(3));
    assert_eq!(statuses(&project), ["passed", "error", "passed"]);
    assert_eq!(project.events("out", "recovered")[0]["action"], "reconnected device A");
}

const PANEL: &str = "size = [240, 400]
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

/// Its lamp turns green at a tap. After the back key, the phone is gone for one call.
const MOCK_ADB: &str = r#"#!/bin/sh
[ "$1 $2" = "-s emulator-5554" ] || { echo "adb: device '$2' not found" >&2; exit 1; }
if [ -e unplugged ]; then rm unplugged; echo "adb: device offline" >&2; exit 1; fi
case "$3 $4" in
"exec-out screencap -p") echo "[Warning] Multiple displays were found"; cat screen.png ;;
"shell getprop"*) echo Mock 9 ;;
"shell input tap"*) echo "$4" >> touches; cp green.png screen.png ;;
"shell input keyevent 4") echo "$4" >> touches; touch unplugged ;;
"shell input"*) echo "$4" >> touches ;;
*) exit 1 ;;
esac
"#;

#[test]
fn an_android_device_is_pressed_in_its_own_pixels_and_is_waited_for_when_it_drops_out() {
    let project = Project::new("rig = 'rig.toml'");
    project.write("gui-maps/panel.toml", PANEL);
    project.write("bin/adb", MOCK_ADB);
    std::fs::set_permissions(project.path("bin/adb"), PermissionsExt::from_mode(0o755)).unwrap();
    for (name, green) in [("screen.png", false), ("green.png", true)] {
        let screen = RgbImage::from_fn(720, 1200, |x, y| panel(x as f32 / 3.0, y as f32 / 3.0, green).into());
        project.write(name, encoded(screen, ImageFormat::Png));
    }
    let table = "IDX|Name|tap|cable|gestures
        x|Testsequence|Panel|Panel|Panel
        x|Panel|SET|SET|SET
        |Lamp|red||
        |Keys|7||
        |Back||Y|
        |Pad|||swipe up
        |Pad|||long press
        |Lamp|green|green|green";
    project.book("a.xlsx", &[("Tests", table)]);
    project.book("b.xlsx", &[("Tests", "IDX|Name|1\nx|Testsequence|Panel\nx|Panel|\n|Mute|Y")]);
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let on = |serial: &str, arguments: &str, path: &str| {
        project.write("rig.toml", format!("[device.A]\nmap = 'panel'\nconnect = 'adb://{serial}'"));
        Ran::from(project.command(arguments).env("PATH", path))
    };
    on("emulator-5554", "run a.xlsx", "/nowhere").exits(2).says("the program adb was not found");
    on("other;reboot", "run a.xlsx", &path).exits(2).says("device 'other;reboot' not found");
    on("emulator-5554", "check b.xlsx", &path).exits(2).says("has no key \"Mute\"");
    on("emulator-5554", "doctor", &path).exits(0).says("adb reaches a \"Mock 9\"; a picture has 720x1200");
    on("emulator-5554", "run a.xlsx --out out", &path).exits(3).says("device offline");
    assert_eq!(statuses(&project), ["passed", "error", "passed"]);
    let touches =
        "input tap 72 1080\ninput keyevent 4\ninput swipe 360 810 360 390 150\ninput swipe 360 600 360 600 900\n";
    assert_eq!(project.read("touches"), touches);
}

/// The address of a camera that sees the panel at a slant, on a dark mat.
fn camera(green: Arc<AtomicBool>) -> String {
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

#[test]
fn a_person_is_told_where_to_press_and_the_camera_checks_the_result() {
    let (project, green) = (Project::new("rig = 'rig.toml'"), Arc::<AtomicBool>::default());
    let rig = format!("[robot]\nkind = 'manual'\n[camera]\nsource = '{}'\nlatency_ms = 300\n", camera(green.clone()));
    project.write("rig.toml", format!("{rig}[device.A]\nmap = 'panel' # mine\n"));
    project.write("gui-maps/panel.toml", PANEL);
    project.book("a.xlsx", &[("Tests", "IDX|Name|1\nx|Testsequence|Panel\nx|Panel|\n|Lamp|red\n|Keys|7\n|Lamp|green")]);
    project.tapsheet("run a.xlsx").exits(2).says("there is no operator");
    project.tapsheet("doctor").exits(2).says("has not been calibrated");
    project.tapsheet("calibrate").exits(0).says("its screen was found");
    let written: toml::Table = project.read("rig.toml").parse().unwrap();
    let corners: [[f32; 2]; 4] = written["device"]["A"]["camera_corners"].clone().try_into().unwrap();
    let truth = [[60.0, 30.0], [298.5, 49.1], [266.7, 446.5], [28.2, 427.5]];
    assert!(corners.as_flattened().iter().zip(truth.as_flattened()).all(|(a, b)| (a - b).abs() < 2.0), "{corners:?}");

    let (mut person, mut terminal) = TTYPort::pair().unwrap();
    terminal.set_exclusive(false).unwrap();
    person.set_timeout(Duration::from_secs(60)).unwrap();
    let open = || std::fs::File::options().read(true).write(true).open(terminal.name().unwrap()).unwrap();
    let mut run = project.command("run a.xlsx --out out");
    let mut run = run.env_remove("CI").stdin(open()).stderr(open()).stdout(Stdio::null()).spawn().unwrap();
    let mut told = Vec::new();
    while !told.ends_with(b"press Enter:") {
        told.push(0);
        person.read_exact(told.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    green.store(true, Ordering::SeqCst);
    person.write_all(b"\n").unwrap();
    std::thread::spawn(move || std::io::copy(&mut person, &mut std::io::sink()));
    assert_eq!(run.wait().unwrap().code(), Some(0));
    let words =
        "Device A, for \"Keys\": Tap the key \"7\", at the bottom left (10 % from the left, 90 % from the top).";
    assert!(String::from_utf8_lossy(&told).contains(words), "{}", String::from_utf8_lossy(&told));
}

#[test]
fn a_rig_file_that_cannot_be_meant_is_refused_without_its_passwords() {
    let project = vnc_project(1);
    let manual = "[robot]\nkind = 'manual'\n[device.A]\nmap = 'calc'\n";
    for (rig, words) in [
        ("[device.A]\nmap = 'calc'\nconnect = 'vnc://:hunter2@localhost'", "does not belong in a rig file"),
        ("[device.A]\nmap = 'calc'\nconnect = 'vnc://localhost:hunter2'", "no VNC server's address"),
        ("[sim]\n[device.A]\nmap = 'calc'\nconnect = 'adb://'", "a rig file of its own"),
        ("[robot]\nkind = 'program'\nport = 'COM3'", "needs `command`"),
        (&format!("{manual}camera.source = 'rtmp://me:hunter2@localhost'"), "\"rtmp://localhost\" is no camera"),
        (&format!("{manual}camera.source = 'eye'\ncamera_corners = [[0, 0], [0, 99], [99, 99], [99, 0]]"), "clockwise"),
    ] {
        project.write("rig.toml", rig);
        assert!(!project.tapsheet("check a.xlsx").exits(2).says(words).stderr.contains("hunter2"));
    }
    project.write("rig.toml", format!("{manual}camera.source = 'rtsp://me:hunter2@127.0.0.1:{}/1'", free_port()));
    assert!(!project.tapsheet("calibrate").says("Connection refused").stderr.contains("hunter2"));
    Ran::from(project.command("calibrate").env("PATH", "/nowhere")).says("needs the program ffmpeg");
}
