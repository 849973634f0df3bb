//! Tests through the commands that a wrong device does not pass. `src/wrappers/tests` has more, on scripted devices.

use crate::example::Example;
use crate::support::Project;

const GALLERY: [&str; 2] = ["Home: All apps=Y", "Apps: App=Gallery"];

#[test]
fn a_toast_during_a_wait_is_seen_by_the_camera() {
    let example = Example::new("");
    let after = |gesture| [GALLERY[0], GALLERY[1], gesture, "WAIT~4", "Any CHK: Toast=<<clear>>"];
    example.run(&after("Gallery: Photo=long press"), 1);
    assert_eq!(example.findings(), ["Toast: Photo copied"]);
    std::fs::remove_dir_all(example.0.path("out")).unwrap();
    example.run(&after("Gallery: Photo=double tap"), 0);
}

#[test]
fn gen_captures_nothing_from_a_black_screen_but_it_can_be_checked_to_be_off() {
    let project = Project::new("rig = 'rig.toml'");
    project.write("rig.toml", "[device.A]\nmap = 'panel'\nconnect = 'black.png'");
    let objects = "Status = { type = 'label', box = [10, 10, 200, 40] }\nPanel = { type = 'display' }";
    project.write("gui-maps/panel.toml", format!("size = [320, 240]\n[screen.S.objects]\n{objects}"));
    image::RgbImage::new(320, 240).save(project.path("black.png")).unwrap();
    project.book("t.xlsx", &[("T", "IDX|Name|text|off\nx|Testsequence|S|S\nx|S|GEN|CHK\n|Status|Ready|\n|Panel||off")]);
    project.tapsheet("run t.xlsx --out out").exits(3).says("the screen is blank");
    let statuses: Vec<_> = project.events("out", "test-ended").into_iter().map(|test| test["status"].clone()).collect();
    assert_eq!(statuses, ["unreadable", "passed"]);
    assert_eq!(project.cell("t.xlsx", "T!C4"), "Ready");
}

#[test]
fn a_misspelt_option_of_a_radio_group_cannot_hide_in_a_not() {
    let example = Example::new("");
    example.tests(&[("t", &["Settings CHK: Theme=<<not Drak>>"])]).tapsheet("check t.xlsx").exits(2).says("\"Dark\"?");
}
