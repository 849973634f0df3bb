//! Tests lights on the bezel, held keys, devices with no touchscreen, and screens that turn or are slow to come.

use crate::example::Example;
use crate::mocks::{PANEL, android};
use crate::support::{Project, Ran};

/// A project for the mock phone, with more lines for its map and its rig file. Gives a way to run a command in it.
fn on_android(map: &str, rig: &str, table: &str) -> (Project, impl Fn(&Project, &str) -> Ran) {
    let project = Project::new("rig = 'rig.toml'\ntimeout_s = 1\nquiet_ms = 200");
    let path = android(&project);
    project.write("gui-maps/panel.toml", format!("{PANEL}{map}"));
    project.write("rig.toml", format!("[device.A]\nmap = 'panel'\nconnect = 'adb://emulator-5554'\n{rig}"));
    project.book("a.xlsx", &[("Tests", table)]);
    (project, move |project: &Project, arguments: &str| Ran::from(project.command(arguments).env("PATH", &path)))
}

#[test]
fn a_light_on_the_bezel_is_checked_although_the_screen_is_dark() {
    let example = Example::new("").mapping("[screen.Keys.objects]\nPower = { type = 'hardkey' }");
    example.run(&["Any: Light=off", "Keys: Power=Y", "Any: Light=blue|Light=green"], 1);
    assert_eq!(example.findings(), ["Light: blue"]);
}

#[test]
fn a_box_that_no_camera_sees_is_refused_before_anything_moves() {
    let example = Example::new("").mapping("[screen.Far.objects]\nFar = { type = 'led', box = [-400, 9, 14, 14] }");
    let project = example.tests(&[("t", &["Far: Far=on"])]);
    project.tapsheet("check t.xlsx").exits(2).says("the camera does not see the box [-400, 9, 14, 14]");
    let example = Example::new("").mapping("[screen.Far.objects]\nFar = { type = 'label', box = [-9, 9, 14, 14] }");
    example.tests(&[("t", &["Far: Far=on"])]).tapsheet("check t.xlsx").exits(2).says("does not lie on a screen");

    let table = "IDX|Name|1\nx|Testsequence|Panel\nx|Panel|\n|Side|on";
    let (project, tapsheet) = on_android("Side = { type = 'led', box = [250, 9, 9, 9] }", "", table);
    tapsheet(&project, "check a.xlsx").exits(2).says("no camera sees the device A");
}

#[test]
fn the_robot_holds_a_key_for_as_long_as_the_cell_says() {
    let example = Example::new("");
    let steps = example.run(&["Any: Back=hold 2,5 s|Title=Home"], 0);
    let ended = steps[1]["at"].as_f64().unwrap() + steps[1]["seconds"].as_f64().unwrap();
    assert!(ended - steps[0]["at"].as_f64().unwrap() > 2.5);
    example.tests(&[("t", &["Any: Back=hold 500"])]).tapsheet("check t.xlsx").exits(2).says("at most 120 seconds");
}

#[test]
fn an_android_that_cannot_hold_a_key_presses_nothing() {
    let (project, tapsheet) = on_android("", "", "IDX|Name|1\nx|Testsequence|Panel\nx|Panel|\n|Back|hold 1");
    tapsheet(&project, "run a.xlsx").exits(3).says("cannot hold a key over adb");
    assert!(!project.read("touches").contains("keyevent"));
}

#[test]
fn a_device_with_no_touchscreen_is_worked_by_its_keys_alone() {
    let example = Example::new("[device.A]\nmap = 'phone'\ntouchscreen = false");
    example.run(&["Any: Back=Y|Title=Home"], 0);
    example.tests(&[("t", &["Any: Home=Y"])]).tapsheet("check t.xlsx").exits(2).says("has no touchscreen");
}

#[test]
fn a_turned_screen_is_pressed_and_checked_in_its_own_coordinates() {
    let map = "[screen.Wide]\nrotation = 90\n[screen.Wide.objects]
        Corner = { type = 'led', box = [370, 10, 20, 20] }\nNext = { type = 'button', box = [340, 190, 20, 20] }";
    let table = "IDX|Name|1\nx|Testsequence|Panel⏎Wide⏎Panel\nx|Panel|\n|Keys|7\nx|Wide|\n|Corner|blue\n|Next|Y";
    let (project, tapsheet) = on_android(map, "", table);
    // The mock shows this picture after the first tap.
    let colour = |x, y| if x > 1080 && y < 120 { [20u8, 60, 230] } else { [235; 3] };
    image::RgbImage::from_fn(1200, 720, |x, y| colour(x, y).into()).save(project.path("green.png")).unwrap();
    tapsheet(&project, "run a.xlsx").exits(3).says("its screen is still turned");
    assert_eq!(project.read("touches"), "input tap 72 1080\ninput tap 1050 600\n");
}

#[test]
fn a_screen_may_take_longer_to_come_than_others() {
    let map = "[screen.Score]\nshows = '4870'\nwithin = [210, 230, 220, 90]\nTIMEOUT
        [screen.Run.objects]\nRun = { type = 'button', box = [140, 560, 200, 64] }
        [screen.Score.objects]\nName = { type = 'label', box = [12, 50, 300, 56] }";
    let steps = ["Home: All apps=Y", "Apps: App=Benchmark", "WAIT~1", "Run: Run=Y", "Score: Name=Benchmark"];
    Example::new("").mapping(&map.replace("TIMEOUT", "timeout_s = 9")).run(&steps, 0);
    Example::new("").mapping(&map.replace("TIMEOUT", "")).run(&steps, 1);
}
