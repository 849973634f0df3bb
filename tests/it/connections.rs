//! Tests devices with no robot: a real application over VNC, a mock adb, and a person at a terminal.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::mocks::{PANEL, android, calculator, camera, free_port, terminal_for, vnc_project};
use crate::support::{Project, Ran};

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

#[test]
fn an_android_device_is_pressed_in_its_own_pixels_and_is_waited_for_when_it_drops_out() {
    let project = Project::new("rig = 'rig.toml'");
    let path = android(&project);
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

#[test]
fn a_screen_that_turns_in_mid_run_is_neither_pressed_nor_checked() {
    let project = Project::new("rig = 'rig.toml'");
    let path = android(&project);
    project.write("rig.toml", "[device.A]\nmap = 'panel'\nconnect = 'adb://emulator-5554'");
    // The mock shows this picture after the first tap.
    image::open(project.path("green.png")).unwrap().rotate90().save(project.path("green.png")).unwrap();
    let table = "IDX|Name|taps|check\nx|Testsequence|Panel|Panel\nx|Panel||\n|Keys|77|\n|Lamp||green";
    project.book("a.xlsx", &[("Tests", table)]);
    Ran::from(project.command("run a.xlsx --out out").env("PATH", path)).exits(3).says("(1200x720 pixels) has another");
    assert_eq!(statuses(&project), ["error", "error"]);
    assert_eq!(project.read("touches"), "input tap 72 1080\n");
}

#[test]
fn a_person_is_told_where_to_press_and_the_camera_checks_the_result_though_the_device_was_pushed() {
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
    // To the camera, a device that has been pushed is the same as corners that have.
    let (mut pushed, aside) = (written, corners.map(|[x, y]| [x + 38.0, y + 28.0]));
    pushed["device"]["A"]["camera_corners"] = toml::Value::try_from(aside).unwrap();
    project.write("rig.toml", pushed.to_string());

    let mut run = project.command("run a.xlsx --out out");
    let mut person = terminal_for(&mut run);
    let mut run = run.stdout(Stdio::null()).spawn().unwrap();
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
        ("[device.A]\nmap = 'calc'\nconnect = 'vnc://localhost:hunter2'", "not the address of a VNC server"),
        ("[sim]\n[device.A]\nmap = 'calc'\nconnect = 'adb://'", "a rig file of its own"),
        ("[robot]\nkind = 'program'\nport = 'COM3'", "needs `command`"),
        (&format!("{manual}camera.source = 'rtmp://me:hunter2@localhost'"), "\"rtmp://localhost\" is not a camera"),
        (&format!("{manual}camera.source = 'eye'\ncamera_corners = [[0, 0], [0, 99], [99, 99], [99, 0]]"), "clockwise"),
    ] {
        project.write("rig.toml", rig);
        assert!(!project.tapsheet("check a.xlsx").exits(2).says(words).stderr.contains("hunter2"));
    }
    project.write("rig.toml", format!("{manual}camera.source = 'rtsp://me:hunter2@127.0.0.1:{}/1'", free_port()));
    assert!(!project.tapsheet("calibrate").says("Connection refused").stderr.contains("hunter2"));
    Ran::from(project.command("calibrate").env("PATH", "/nowhere")).says("needs the program ffmpeg");
}
