//! Maps drawn screens and the simulated phone, repairs the maps, and runs tests with them.

use tapsheet::base::Rect;
use tapsheet::vision::Picture;
use tapsheet::vision::layout::{Layout, overlay};
use toml::Table;

use crate::example::Example;
use crate::support::Project;
use crate::text_images::{BLACK, BLUE, Screen, WHITE, rect};

const GREY: [u8; 3] = [150; 3];
const MAP: &str = "gui-maps/panel.toml";

fn project(screen: &Screen) -> Project {
    let project = Project::new("rig = 'rig.toml'");
    project.write("rig.toml", "[device.A]\nmap = 'panel'\nconnect = 'screen.png'");
    show(&project, screen);
    project
}

fn show(project: &Project, screen: &Screen) {
    screen.image.save(project.path("screen.png")).unwrap();
}

/// A title above labels with their values, each at the height of its baseline.
fn readings(title: &str, rows: &[(&str, &str, f32)]) -> Screen {
    let mut screen = Screen::new(480, 400, WHITE);
    screen.write(title, crate::text_images::SANS, 30.0, [20.0, 42.0], BLACK);
    for &(label, value, y) in rows {
        screen.text(label, [20.0, y], BLACK).text(value, [330.0, y], BLACK);
    }
    screen
}

fn objects(project: &Project, map: &str, screen: &str) -> Table {
    project.read(map).parse::<Table>().unwrap()["screen"][screen]["objects"].as_table().unwrap().clone()
}

fn types(objects: &Table) -> Vec<String> {
    objects.iter().map(|(name, entry)| format!("{name}: {}", entry["type"].as_str().unwrap())).collect()
}

fn check(project: &Project, cells: &[(&str, &str)]) {
    let rows: String = cells.iter().map(|(name, cell)| format!("|{name}|{cell}\n")).collect();
    project.book("workbooks/t.xlsx", &[("T", &format!("IDX|Name|1\nx|Testsequence|S\nx|S|CHK\n{rows}"))]);
}

#[test]
fn a_form_gets_types_names_and_boxes_with_room_for_longer_values() {
    let form = |level: &str| {
        let mut screen = readings("Tank", &[("Level", level, 100.0)]);
        screen.text("Owner", [20.0, 160.0], BLACK).frame([130, 130, 320, 46], GREY, [255; 3]).text(
            "Ada",
            [142.0, 160.0],
            BLACK,
        );
        screen.text("Note", [20.0, 226.0], BLACK).frame([20, 238, 430, 46], GREY, [255; 3]).text(
            "Enter a text",
            [32.0, 268.0],
            GREY,
        );
        screen.fill([300, 320, 150, 50], BLUE).text("Drain", [345.0, 353.0], WHITE);
        screen
    };
    let project = project(&form("7 %"));
    project.tapsheet("map --screen S").exits(0).says("4 new objects");
    assert_eq!(types(&objects(&project, MAP, "S")), ["Drain: button", "Level: label", "Note: edit", "Owner: edit"]);
    assert!(project.read(MAP).contains("shows = \"Tank\""));
    show(&project, &form("100.25 %"));
    check(&project, &[("Level", "100.25 %"), ("Owner", "Ada"), ("Note", "<<clear>>")]);
    project.tapsheet("run workbooks/t.xlsx").exits(0);
    check(&project, &[("Owner", "<<clear>>")]);
    project.tapsheet("run workbooks/t.xlsx").exits(1);
}

#[test]
fn the_words_of_a_menu_bar_are_one_menu_and_no_labels_with_values() {
    let mut screen = Screen::new(480, 400, WHITE);
    for (title, x) in [("File", 10.0), ("Edit", 68.0), ("View", 130.0), ("Help", 204.0)] {
        screen.text(title, [x, 28.0], BLACK);
    }
    screen.fill([0, 42, 480, 1], GREY).text("Level", [20.0, 120.0], BLACK).text("7 %", [330.0, 120.0], BLACK);
    let project = project(&screen);
    project.tapsheet("map --screen S").exits(0);
    assert_eq!(types(&objects(&project, MAP, "S")), ["Level: label", "Menu: menu"]);
}

#[test]
fn a_repair_moves_renamed_objects_too_and_keeps_the_comments_and_the_old_map() {
    let project =
        project(&readings("Status", &[("Oven", "180 °C", 100.0), ("Probe", "64 °C", 160.0), ("Fan", "3", 220.0)]));
    project.tapsheet("map screen.png --screen S").exits(0);
    let old = project.read(MAP).replace("Probe =", "# in the meat\nCore =");
    project.write(MAP, &old);
    check(&project, &[("Oven", "180 °C"), ("Core", "64 °C")]);
    project.tapsheet("run workbooks/t.xlsx").exits(0);
    project.tapsheet("map --screen S --update").exits(0).says("0 new objects, 3 unchanged");

    show(
        &project,
        &readings("Status", &[("Probe", "64 °C", 100.0), ("Timer", "12 min", 200.0), ("Oven", "180 °C", 300.0)]),
    );
    project.tapsheet("run workbooks/t.xlsx").exits(1).says("\"Oven\" seems to have moved");
    let listed = project.tapsheet("map --screen S --update --dry-run").exits(0).says("1 new object, 2 moved, 1 gone");
    listed.says("used by workbooks/t.xlsx#T~1");
    assert_eq!(project.read(MAP), old);

    project.tapsheet("map --screen S --update --except timer").exits(0);
    project.tapsheet("run workbooks/t.xlsx").exits(0);
    assert_eq!(types(&objects(&project, MAP, "S")), ["Core: label", "Oven: label"]);
    assert!(project.read(MAP).contains("# in the meat\nCore ="));
    assert_eq!(project.read("reports/maps/old/panel.toml"), old);
}

#[test]
fn a_wrong_screen_picture_or_name_changes_nothing() {
    let project = project(&readings("Status", &[("Oven", "180 °C", 100.0), ("Probe", "64 °C", 160.0)]));
    project.tapsheet("map --screen S").exits(0);
    let old = project.read(MAP);
    project.tapsheet("map --screen s").exits(2).says("add --update");
    project.tapsheet("map --screen Other --update").exits(2).says("has no screen \"Other\"");
    project.tapsheet("map --screen a:b").exits(2).says("leave : and ~ out");
    project.tapsheet("map screen.png --screen T --map ../panel").exits(2).says("no name for a map");
    show(&project, &readings("Network", &[("Signal", "71 %", 100.0), ("Channel", "11", 160.0)]));
    project.tapsheet("map --screen S --update").exits(2).says("does not look like the screen \"S\"");
    show(&project, &Screen::new(480, 400, WHITE));
    project.tapsheet("map --screen Blank").exits(2).says("nothing was recognised");
    show(&project, &Screen::new(480, 200, WHITE));
    project.tapsheet("map screen.png --screen Low").exits(2).says("480 x 200 pixels");
    assert_eq!(project.read(MAP), old);
}

#[test]
fn the_phone_is_mapped_through_its_camera_and_pressed_by_that_map() {
    let example = Example::new("");
    example.0.tapsheet("map --screen Start").exits(0);
    assert!(types(&objects(&example.0, "gui-maps/phone.toml", "Start")).contains(&"All apps: button".into()));
    example.run(
        &[
            "Start: Calculator=Y",
            "Calculator CHK: Display=0",
            "Any: Home=Y",
            "Start: Settings=Y",
            "Settings: Tab=Sound",
        ],
        0,
    );
}

#[test]
fn a_keyboard_and_a_keypad_get_their_keys() {
    let mut screen = Screen::new(480, 400, WHITE);
    let key = |screen: &mut Screen, label: char, x: i64, y: i64, width: i64| {
        screen.fill([x, y, width, 50], [205; 3]).text(
            &label.to_string(),
            [(x + width / 2 - 7) as f32, y as f32 + 32.0],
            BLACK,
        );
    };
    for (index, digit) in (0..).zip("123456789 0".chars()).filter(|(_, digit)| *digit != ' ') {
        key(&mut screen, digit, 100 + 96 * (index % 3), 100 + 60 * (index / 3), 88);
    }
    let project = project(&screen);
    project.tapsheet("map --screen Pad").exits(0);
    let keys = objects(&project, MAP, "Pad")["Keypad"]["keys"].as_table().unwrap().clone();
    assert_eq!(keys.keys().cloned().collect::<String>(), "0123456789");
    assert!((keys["5"][0].as_integer().unwrap() - 240).abs() <= 3, "{keys}");

    let mut screen = Screen::new(480, 400, WHITE);
    screen.text("Name", [20.0, 90.0], BLACK).frame([130, 60, 320, 46], GREY, [255; 3]);
    for (row, letters) in (0..).zip(["qwertyuiop", "asdfghjkl", "zxcvbnm"]) {
        for (index, letter) in (0..).zip(letters.chars()) {
            key(&mut screen, letter, [3, 27, 75][row] + 48 * index, 170 + 56 * row as i64, 42);
        }
    }
    screen.fill([414, 282, 62, 50], [205; 3]).fill([430, 298, 28, 18], BLACK);
    show(&project, &screen);
    project.tapsheet("map --screen Typing").exits(0).says("keyboard");
    project.book("t.xlsx", &[("T", "IDX|Name|1\nx|Testsequence|Typing\nx|Typing|SET\n|Name|the quick fox")]);
    project.tapsheet("check t.xlsx").exits(0);
}

#[test]
fn frames_of_any_size_and_contrast_are_found_and_nothing_between_them() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut screen = Screen::new(320, 240, WHITE);
        let (x, width, height) = (rng.i64(10..60), rng.i64(50..240), rng.i64(24..60));
        let frames = [[x, 20, width, height], [x, 20 + height + rng.i64(20..60), width, height]];
        let border = [rng.u8(40..225); 3];
        screen.frame(frames[0], border, WHITE).fill(frames[1], border);
        let mut found = Layout::around(&Picture::whole(screen.image), Vec::new()).unwrap().frames;
        found.sort_by(|a, b| a.y.total_cmp(&b.y));
        let fits =
            |(found, drawn): (&Rect, Rect)| drawn.grown(2.0).contains(*found) && found.grown(4.0).contains(drawn);
        assert!(found.len() == 2 && found.iter().zip(frames.map(rect)).all(fits), "{frames:?} {border:?} {found:?}");
    }
}

#[test]
fn a_dialog_is_found_by_its_dimming_and_a_highlighted_row_is_none() {
    let list = readings("Sounds", &[("Chime", "on", 100.0), ("Drum", "off", 160.0), ("Echo", "off", 380.0)]);
    let dimmed = |rows: std::ops::Range<u32>| {
        let mut screen = list.clone();
        let pixels = screen.image.enumerate_pixels_mut().filter(|(_, y, _)| rows.contains(y));
        pixels.for_each(|(_, _, pixel)| pixel.0 = pixel.0.map(|level| level / 2));
        screen
    };
    let seen =
        |screen: &Screen| overlay(&Picture::whole(list.image.clone()), &Picture::whole(screen.image.clone()), None);
    let dialog = [96, 192, 288, 128];
    assert_eq!(seen(dimmed(0..400).fill(dialog, WHITE).text("Sure?", [200.0, 250.0], BLACK)), Some(rect(dialog)));
    assert_eq!(seen(dimmed(64..112).fill([0, 128, 480, 48], BLUE)), None);
}
