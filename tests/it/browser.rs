//! Tests the teach page in a real browser. Each test makes a project, and plays a story of `tests/browser` on it.

use std::process::Command;

use crate::support::Project;

const MAP: &str = r#"size = [480, 800]

[screen.Home]
shows = "Home"
within = [8, 50, 300, 56]
[screen.Home.objects]
Title = { type = "label", box = [12, 50, 200, 56] }
Calculator = { type = "button", box = [19, 393, 218, 124] }
Address = { type = "edit", box = [22, 122, 336, 44], keyboard = "main" }

[screen.Settings.objects]

[screen.Calculator]
shows = "sqrt"
within = [120, 230, 124, 84]
[screen.Calculator.objects]
Display = { type = "label", box = [18, 118, 444, 88] }
Clear = { type = "button", box = [15, 227, 108, 90], aliases = ["AC"] }   # top left
Keys = { type = "keypad", keys = { 7 = [69, 372], 8 = [183, 372], 6 = [297, 476], "*" = [411, 476], 1 = [69, 580], "=" = [297, 684] } }

[keyboard.main]
backspace = [440, 660]
layer.letters.rows = [{ keys = "qwe", from = [30, 560], to = [130, 560] }]
"#;

const TABLE: &str = "
    IDX | Name         | title | sum
    x   | Testsequence | Home  | Home⏎Calculator⏎Calculator:result
    x   | Home         | CHK   | SET
        | Title        | Home  |
        | Calculator   |       | Y
    x   | Calculator   |       | SET
        | AC           |       | Y
        | Keys         |       | 7*6=
    x   | Calculator:result |  | CHK
        | Display      |       | 42";

const TAUGHT_RIG: &str = "[robot]\nkind = 'grbl'\nport = './no-such-port'\nsafe_z = -26\npark = [-20, -20, -20]
[camera]\nsource = 'no-such-camera'
[device.A]\nmap = 'phone'\nglass_z = -30\nrobot_corners = [[-160, -50], [-100, -50], [-100, -150], [-160, -150]]\n";

/// `story` is the name of a script, a colon, and the name of one of its stories.
fn play(story: &str, project: &Project, details: &[String]) {
    let (script, story) = story.split_once(": ").unwrap();
    let mut node = Command::new("node");
    node.arg(format!("{}/tests/browser/{script}.mjs", env!("CARGO_MANIFEST_DIR")));
    node.arg(env!("CARGO_BIN_EXE_tapsheet")).arg(project.path("")).arg(story).args(details);
    let ran = node.env_remove("TAPSHEET_RIG").output().expect("`make test` installs Node.js");
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

fn simulated(map: &str, table: &str) -> Project {
    let project = Project::new("rig = 'sim.toml'\ntimeout_s = 2");
    project.write("sim.toml", "[sim]\noptics = 'clean'");
    ["phone", "phone-large"].iter().for_each(|name| project.write(&format!("gui-maps/{name}.toml"), map));
    project.book("workbooks/sums.xlsx", &[("Tests", table)]);
    project.book("versions/mistaken.xlsx", &[("Tests", &table.replace("Display", "Dispaly"))]);
    project.book("versions/failing.xlsx", &[("Tests", &table.replace("42", "43"))]);
    project
}

fn with_rig(rig: &str) -> Project {
    let project = Project::new("rig = 'rig.toml'");
    project.write("rig.toml", rig);
    project.write("gui-maps/phone.toml", MAP);
    for name in ["shot.png", "second.png", "third.png"] {
        image::RgbImage::new(480, 800).save(project.path(name)).unwrap();
    }
    project
}

#[test]
fn an_empty_folder_becomes_a_project_with_a_recorded_test_that_passes() {
    let project = Project::new("");
    std::fs::remove_file(project.path("tapsheet.toml")).unwrap();
    play("first-hour: first hour", &project, &[]);

    project.tapsheet("steps workbooks/recorded.xlsx").exits(0).says("AC").says("7*6=").says("42");
    project.tapsheet("run workbooks/recorded.xlsx").exits(0).says("1 passed");
}

#[test]
fn keys_jog_only_with_the_pad_a_double_click_marks_the_glass_and_a_button_allows_motion() {
    play("jogging: jogging", &Project::new(""), &[]);
    play("jogging: safety stop", &Project::new(""), &[]);
}

#[test]
fn a_wrong_entry_in_the_rig_pane_is_explained_and_costs_no_mark() {
    play("rig: wrong entries", &with_rig(TAUGHT_RIG), &[]);
}

#[test]
fn a_save_changes_only_what_was_changed_notices_an_edit_and_is_undone_after_a_restart() {
    let rig = "# Ours.\r\n[device.A]   # the oven\r\nmap     = 'phone'\r\nconnect = 'shot.png'\r\n";
    play("rig: small saves", &with_rig(rig), &[]);
}

#[test]
#[cfg(target_os = "linux")]
fn marks_outlast_a_restart_and_a_failed_calibration_and_none_is_taken_from_a_dead_rig() {
    let project = Project::new("");
    crate::mocks::arm(&project);
    project.write("rig.toml", "[robot]\nkind = 'program'\ncommand = ['./arm']\n");
    let port = crate::mocks::camera(Default::default()).rsplit(':').next().unwrap().replace('/', "");
    play("rig: marks and faults", &project, &[port]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_vnc_password_is_typed_on_the_page_and_a_lost_server_is_noticed() {
    let (project, port) = (Project::new(""), crate::mocks::free_port());
    let _running = crate::mocks::calculator(&project, port);
    play("rig: VNC", &project, &[port.to_string()]);
}

#[test]
fn at_the_width_of_a_phone_every_pane_fits_and_stop_stays_in_reach() {
    play("rig: phone width", &simulated(MAP, TABLE), &[]);
}

#[test]
fn a_change_of_the_map_first_names_the_tests_that_it_breaks_and_can_be_undone() {
    play("map: changes that break tests", &simulated(MAP, TABLE), &[]);
}

#[test]
fn a_keypad_s_keys_follow_its_box_and_none_is_left_out_silently() {
    play("map: keypads", &simulated(MAP, TABLE), &[]);
}

#[test]
fn a_whole_screen_is_mapped_and_repaired_with_only_the_accepted_changes() {
    play("map: whole screens", &simulated(MAP, TABLE), &[]);
}

#[test]
fn an_open_editor_outlasts_a_restart_follows_the_screen_and_leaves_nothing_when_cancelled() {
    play("map: unsaved work", &simulated(MAP, TABLE), &[]);
}

#[test]
fn a_recording_refuses_what_could_not_run_and_stays_on_its_device() {
    let table = "IDX | Name | setup\nx | Testsequence | Home\nx | Home | SET\n | Calculator | Y";
    let table = table.lines().zip(["1", "Home", "SET", "Y"]).map(|(row, test)| format!("{row} | {test}\n"));
    let project = simulated(MAP, &table.collect::<String>());
    play("record: slips", &project, &[]);

    let steps = project.tapsheet("steps workbooks/sums.xlsx --json --tests seven").exits(0).stdout;
    let last = crate::support::json_lines(&steps).pop().unwrap();
    assert_eq!([&last["device"], &last["value"]], ["A", "77"]);
    project.tapsheet("check workbooks/sums.xlsx").exits(0).says("2 tests");
}

#[test]
fn a_recorded_secret_is_in_no_file() {
    let project = simulated(&MAP.replace("\"keypad\",", "\"keypad\", secret = true,"), TABLE);
    play("record: a secret", &project, &[]);

    project.tapsheet("check workbooks/recorded.xlsx").exits(2).says("the variable \"keys\" has no value");
    let search = Command::new("grep").args(["-rlwI", "7171"]).arg(project.path("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&search.stdout), "");
}

#[test]
fn the_recorder_adds_an_object_only_when_it_needs_a_new_one() {
    let map: Vec<_> = MAP.lines().filter(|line| !line.starts_with("Display") && !line.starts_with("Clear")).collect();
    play("record: new objects", &simulated(&map.join("\n"), TABLE), &[]);
}

#[test]
fn a_saved_workbook_is_checked_at_once_and_its_tests_run_and_keep_their_results() {
    play("running: check and run", &simulated(MAP, TABLE), &[]);
}

#[test]
fn a_captured_value_is_written_only_after_its_review_and_that_can_be_undone() {
    let project = simulated(MAP, TABLE);
    play("running: review", &project, &[]);
    assert_eq!(project.cell("workbooks/sums.xlsx", "Tests!D10"), "<<min 42>>");
}

#[test]
fn an_instrument_is_mapped_and_recorded_and_a_picture_is_approved_on_the_page() {
    let project = Project::new("rig = 'rig.toml'");
    project.write("rig.toml", include_str!("../../rigs/oven.toml"));
    project.write("gui-maps/oven.toml", "size = [480, 800]\n[screen.Oven]");
    play("record: instruments and pictures", &project, &[]);

    assert!(project.path("gui-maps/approved/Panel.png").exists());
    project.tapsheet("run workbooks/recorded.xlsx").exits(0).says("1 passed");
}
