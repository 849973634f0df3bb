//! Tests rig files, `calibrate` and `doctor`, and what a run says when its hardware is missing.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::support::Project;

const MAP: &str = "size = [480, 800]\n[screen.Home.objects]\nOk = { type = 'button', box = [10, 10, 90, 40] }";
const TABLE: &str = "IDX|Name|1\nx|Testsequence|Home\nx|Home|\n|Ok|Y";

fn project(rig: &str) -> Project {
    let project = Project::new("rig = 'rig.toml'");
    project.write("gui-maps/phone.toml", MAP);
    project.write("rig.toml", rig);
    project.book("a.xlsx", &[("Tests", TABLE)]);
    project
}

fn bench(camera: &str) -> String {
    format!(
        "[robot]\nkind = 'grbl'\nport = './no-such-port'\nsafe_z = -26\npark = [-20, -20, -20]\n\
         [camera]\nsource = '{camera}'\n\
         [device.A]\nmap = 'phone'\nglass_z = -30\nrobot_corners = [[-180, -50], [-120, -50], [-120, -150], [-180, -150]]\n"
    )
}

/// The address of a server that shows a web page where a camera's stream should be.
fn web_page() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            if stream.read(&mut [0; 4096]).is_ok() {
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\nConnection: close\r\n\r\n<html>").ok();
            }
        }
    });
    address.to_string()
}

#[test]
fn a_missing_port_a_dead_camera_and_no_calibration_are_all_named_before_anything_moves() {
    let project = project(&bench(&format!("http://admin:hunter2@{}/stream?key=hunter2", web_page())));
    let ran = project.tapsheet("run a.xlsx --out out").exits(2);
    assert!(!format!("{ran:?}{}", project.read("out/journal.jsonl")).contains("hunter2"));
    ran.says("no-such-port cannot be reached")
        .says("rig.toml, line 3")
        .says("what it sends is not MJPEG")
        .says("rig.toml, line 7")
        .says("device A: it has not been calibrated")
        .says("run `tapsheet calibrate`");
}

#[test]
fn each_mistake_in_a_rig_file_is_refused_with_its_line() {
    let mistakes = [
        ("kind = 'grbl'", "kind = 'lego'", 2, "lego"),
        ("safe_z = -26", "safe_z = -29", 10, "less than hover_mm"),
        ("safe_z = -26", "safe_z = nan", 4, "not a position on a robot"),
        ("-20, -20]", "-20, -28]", 5, "below safe_z"),
        ("glass_z = -30", "glass_z = 30", 10, "check the sign"),
        ("glass_z = -30", "glass_z = [-30, -30]", 10, "a list of four"),
        ("glass_z = -30", "glass_z = -30\npress_mm = 3", 11, "give 0.05 to 1"),
        ("glass_z = -30", "glas_z = -30", 10, "glas_z"),
        ("glass_z = -30", "", 8, "needs glass_z"),
        ("[-120, -50], [-120, -150]", "[-120, -150], [-120, -50]", 11, "do not make a rectangle"),
        ("kind = 'grbl'", "kind =\u{a0}'grbl'", 2, "no ordinary one"),
        ("kind = 'grbl'", "kind = “grbl”", 2, "straight quotes"),
        ("[device.A]", "[commands]\nflash = []\n[device.A]", 9, "is empty"),
    ];
    let project = project("");
    for (right, wrong, line, cause) in mistakes {
        project.write("rig.toml", bench("http://camera.invalid/").replace(right, wrong));
        project.tapsheet("check a.xlsx").exits(2).says(cause).says(&format!("rig.toml, line {line}\n"));
    }
    project.tapsheet("check a.xlsx --rig bench.toml").exits(2).says("there is no rig file bench.toml");
}

#[test]
fn a_still_picture_needs_no_robot_and_cannot_be_pressed() {
    let project = project("[device.A]\nmap = 'phone'\nconnect = 'shot.png'");
    project.tapsheet("doctor").exits(2).says("cannot read shot.png");
    image::RgbImage::new(48, 80).save(project.path("shot.png")).unwrap();
    project.tapsheet("calibrate").exits(0).says("nothing to calibrate");
    project.tapsheet("run a.xlsx").exits(3).says("cannot be pressed");
}

#[test]
fn calibrate_reports_its_error_and_leaves_a_simulated_rig_file_alone() {
    let project = project("[sim]");
    project.tapsheet("calibrate --device C").exits(2).says("it has A, B");
    project.tapsheet("calibrate --device a").exits(0).says("placed to within 0.").says("ms after their exposure");
    assert_eq!(project.read("rig.toml"), "[sim]");
}

#[test]
fn doctor_passes_a_sound_rig_and_names_what_has_moved() {
    let doctor = |sim: &str| project(&format!("[sim]\n{sim}")).tapsheet("doctor --device A");
    doctor("firmware = 'fluidnc'").exits(0).says("runs FluidNC").says("it is where it was calibrated");
    doctor("faults = ['nudge:3@0']").exits(0).says("device A has moved by 3.0 mm since it was calibrated");
    doctor("faults = ['nudge:30@0']").exits(3).says("does not see it where it was calibrated");
}

#[test]
fn a_check_that_stray_taps_would_also_pass_counts_only_if_the_finger_is_in_its_place() {
    use crate::running::{project, results, table};
    let silent = |name| [name, "WAIT~20⏎Calc:enter⏎Calc:result", "7", "CHK", "<<not 8>>", "", ""];
    let project = project(&[("T", &table(&[silent("struck"), silent("sound")]))]);
    project.write("rig.toml", "[sim]\nfaults = ['drift:2@20']");
    project.tapsheet("run a.xlsx --out out").exits(3).says("from where the robot believes it to be");
    assert_eq!(results(&project), ["struck error", "sound passed"]);
}
