//! Tests that the robot stays within its limits, and that a stop by a person is final.

use serde_json::{Value, json};

use crate::support::Project;
use crate::teach_client::Page;

const MAP: &str = "size = [480, 800]\n[screen.Home.objects]\nSpot = { type = 'button', box = [10, 10, 90, 40] }";
const TABLE: &str = "IDX|Name|1|2\nx|Testsequence|WAIT~30⏎Home|Home\nx|Home|\n|Spot|Y|Y";

/// A robot that is not plugged in.
const ROBOT: &str = "[robot]\nkind = 'grbl'\nport = './no-such-port'\nsafe_z = -26\npark = [-20, -20, -20]\n";

fn project(rig: &str) -> Project {
    let project = Project::new("rig = 'rig.toml'");
    ["phone", "phone-large"].into_iter().for_each(|map| project.write(&format!("gui-maps/{map}.toml"), MAP));
    project.write("rig.toml", rig);
    project.book("a.xlsx", &[("Tests", TABLE)]);
    project
}

#[test]
fn a_feed_hold_ends_the_run_and_every_later_command_until_motion_is_allowed() {
    let project = project("[sim]\nfaults = ['feed-hold@25']");
    project.tapsheet("run a.xlsx --out out").exits(3).says("stopped by a feed hold").says("tapsheet allow-motion");
    assert!(project.events("out", "recovered").is_empty());
    project.write("rig.toml", "[sim]");
    for command in ["run a.xlsx", "calibrate", "doctor"] {
        project.tapsheet(command).exits(2).says("nobody has allowed motion").says("allow-motion --rig rig.toml");
    }
    project.tapsheet("allow-motion").exits(0).says("stopped by a feed hold").says("may move again");
    project.tapsheet("run a.xlsx").exits(0);
}

/// The built-in bench's devices, which were calibrated with no list of heights, on a robot that is not there.
fn calibrated_rig() -> String {
    let bench = include_str!("../../src/rig/config/load/sim.toml");
    let devices = &bench[bench.find("[device.A]").unwrap()..];
    let camera = regex::Regex::new(r#"source = "[AB]""#).unwrap();
    format!("{ROBOT}{}", camera.replace_all(devices, "source = '/no-such-camera'"))
}

#[test]
fn a_height_that_was_edited_after_calibration_is_refused() {
    let heights = "heights = { glass = [-30, -30, -30, -30], press = 0.5, keys = [['back', -247.7, -159.1, -30], \
                   ['home', -228.05, -158.45, -30], ['power', -208.4, -157.8, -30]] }";
    let old = calibrated_rig();
    let new = old.replace("[device.A.calibration]", &format!("[device.A.calibration]\n{heights}"));
    let project = project("");
    let complaints = |rig: &str, command: &str, from: &str, to: &str| {
        assert!(rig.contains(from));
        project.write("rig.toml", rig.replacen(from, to, 1));
        project.tapsheet(command).exits(2).stderr
    };
    for (rig, from, to, named) in [
        (&old, "glass_z = -30.0", "glass_z = -30.4", "value of glass_z or hover_mm has changed"),
        (&new, "glass_z = -30.0", "glass_z = [-30, -30, -30.4, -30]", "value of glass_z has changed"),
        (&new, "glass_z = -30.0", "glass_z = -30.0\npress_mm = 1", "value of press_mm has changed"),
        (&new, "-158.45, -30.0]", "-158.45, -30.5]", "value of keys has changed"),
        // The run does not use device B, but the arm passes over it.
        (
            &old,
            "glass_z = -29.0",
            "glass_z = -32.0",
            "device B: its glass_z, hover_mm or keys would put the finger 3.0",
        ),
    ] {
        assert!(complaints(rig, "run a.xlsx", from, to).contains(named), "{to}");
    }
    for (rig, from, to) in [(&old, "map", "map"), (&new, "hover_mm = 1.5", "hover_mm = 1\npress_mm = 0.3")] {
        assert!(!complaints(rig, "run a.xlsx", from, to).contains("calibrated"), "{to}");
    }
    // Calibrating hovers above the glass, and cannot see its height.
    assert!(complaints(&new, "calibrate", "glass_z = -30.0", "glass_z = -33.0").contains("3.0 mm lower"));
    assert!(!complaints(&new, "calibrate", "glass_z = -30.0", "glass_z = -30.4").contains("lower than"));
}

#[test]
fn a_screen_of_another_shape_than_its_map_is_refused_before_anything_moves() {
    let project = project("[sim]");
    project.write("gui-maps/phone.toml", MAP.replace("480, 800", "800, 480"));
    image::RgbImage::new(480, 800).save(project.path("shot.png")).unwrap();
    let by_hand = "[robot]\nkind = 'manual'\n[device.A]\nmap = 'phone'\ncamera.source = '/no-such-camera'\n\
                   camera_corners = [[0, 0], [480, 0], [480, 800], [0, 800]]";
    for rig in ["[sim]", "[device.A]\nmap = 'phone'\nconnect = 'shot.png'", by_hand] {
        project.write("rig.toml", rig);
        project.tapsheet("doctor --device A").exits(2).says("has another shape than its GUI map (800x480)");
    }
}

fn nudge(axis: &str, mm: f64) -> Value {
    json!({ "do": "nudge", "axis": axis, "mm": mm })
}

/// Connects, homes, and goes over the middle of phone A, or else to a place with no device.
fn go_to(page: &Page, is_over_phone: bool) {
    page.order(json!({ "do": "watch" }));
    page.order(json!({ "do": "home" }));
    if is_over_phone {
        (0..5).for_each(|_| [nudge("x", -46.0), nudge("y", -20.0)].into_iter().for_each(|step| drop(page.order(step))));
    }
}

/// Steps down until that is refused. Returns the height.
fn lowest(page: &Page) -> f64 {
    while page.post("order", &nudge("z", -1.0)).0 == 200 {}
    page.order(json!({ "do": "state" }))["link"]["at"][2].as_f64().unwrap()
}

#[test]
fn the_depth_limit_outlasts_homing_and_stop_until_the_tester_lifts_it() {
    let project = project("[sim]");
    let page = Page::of(&project);
    go_to(&page, true);
    assert_eq!(lowest(&page), -31.5, "the rig file knows the glass at -30");
    go_to(&page, false);
    (0..9).for_each(|_| drop(page.order(nudge("z", -1.0))));
    assert_eq!(page.order(json!({ "do": "touch-off" }))["jog"]["touched"][2], -10.0);
    page.order(json!({ "do": "home" }));
    assert_eq!(lowest(&page), -11.5);
    page.post("stop", &json!({}));
    go_to(&page, false);
    assert_eq!(lowest(&page), -11.5);
    page.order(json!({ "do": "forget-glass" }));
    assert_eq!(lowest(&page), -49.0);
}

#[test]
fn the_finger_leaves_the_glass_before_it_moves_sideways_and_marks_nothing_from_the_air() {
    let project = project("[sim]");
    let page = Page::of(&project);
    go_to(&page, true);
    assert_eq!(lowest(&page), -31.5);
    assert_eq!(page.order(nudge("x", 10.0))["link"]["at"][2], -29.0);
    page.refuses(json!({ "do": "touch-off" }), "has not been lowered");
    page.order(nudge("z", -1.0));
    let marks = [(); 2].map(|()| page.order(json!({ "do": "touch-off" }))["jog"]["touched"][2].clone());
    assert_eq!(marks, [-30.0, -30.0]);
    page.order(json!({ "do": "jog-pad", "shown": false }));
    page.refuses(nudge("x", 10.0), "jog pad is not open");
}

#[test]
fn a_printer_rises_above_the_marked_glass_before_it_homes_sideways() {
    let project = project("[sim]\nfirmware = 'marlin-printer'");
    let page = Page::of(&project);
    go_to(&page, false);
    page.order(nudge("x", -50.0));
    (0..9).for_each(|_| drop(page.order(nudge("z", -1.0))));
    let glass = page.order(json!({ "do": "touch-off" }))["jog"]["touched"][2].as_f64().unwrap();
    assert_eq!(lowest(&page), glass - 1.5);
    assert_eq!(page.order(json!({ "do": "home" }))["link"]["at"][2], glass + 4.0);
}
