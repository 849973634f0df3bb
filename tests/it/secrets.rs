//! Secret values stay out of everything that a run writes.

use crate::example::Example;
use crate::support::{Project, Ran};

/// The calculator's display repeats what is typed into `Code`, and the map does not say so.
const VAULT: &str = "[screen.Vault]\nshows = 'sqrt'\nwithin = [120, 230, 124, 84]\n[screen.Vault.objects]\n\
    Code = { type = 'keypad', keys = { 7 = [69, 372], 5 = [183, 476] }, secret = true }\n\
    Echo = { type = 'label', box = [18, 118, 444, 88] }\n\
    Hint = { type = 'label', box = [15, 227, 108, 90] }";
const PIN: &str = "7575577";
const ENTER_PIN: [&str; 2] = ["Home: Calculator=Y", "Vault: Code=${pin}"];

#[track_caller]
fn assert_no_text_holds(project: &Project, ran: &Ran, secret: &str) {
    let mut workbook = zip::ZipArchive::new(std::fs::File::open(project.path("out/results.xlsx")).unwrap()).unwrap();
    let parts = (0..workbook.len()).filter_map(|part| std::io::read_to_string(workbook.by_index(part).unwrap()).ok());
    let files = ["journal.jsonl", "junit.xml", "index.html"].map(|name| project.read(&format!("out/{name}")));
    for text in parts.chain(files).chain([ran.stdout.clone(), ran.stderr.clone()]) {
        assert!(!text.contains(secret), "{text}");
    }
}

/// Whether a part of the screen is painted over.
fn is_hidden(picture: &image::GrayImage, [x, y, width, height]: [u32; 4]) -> bool {
    let scaled = |at: u32| at * picture.width() / 480;
    (x..x + width).all(|x| (y..y + height).all(|y| picture[(scaled(x), scaled(y))][0].abs_diff(60) < 20))
}

#[test]
fn a_secret_that_the_device_repeats_is_in_no_text() {
    let example = Example::new("").mapping(VAULT);
    let project = example.tests(&[("t", &[ENTER_PIN[0], ENTER_PIN[1], "Vault: Echo=Welcome"])]);
    let ran = project.tapsheet(&format!("run t.xlsx --out out --var pin={PIN}")).exits(1).says("saw \"(secret)\"");
    assert_no_text_holds(project, &ran, PIN);
}

#[test]
fn a_secret_that_is_still_on_the_screen_later_is_painted_over_in_the_screenshot_and_the_clip() {
    let example = Example::new("").mapping(VAULT).mapping(
        "[screen.Later]\nshows = 'sqrt'\n[screen.Later.objects]\n\
        Hint = { type = 'label', box = [15, 227, 108, 90] }",
    );
    let project = example.tests(&[("t", &[ENTER_PIN[0], ENTER_PIN[1], "WAIT~3", "Later: Hint=wrong"])]);
    project.tapsheet(&format!("run t.xlsx --out out --var pin={PIN}")).exits(1);
    let last = project.events("out", "step").pop().unwrap();
    let [screen, clip] = ["screen", "clip"].map(|key| format!("out/{}", last[key].as_str().unwrap()));
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    Ran::from(ffmpeg.current_dir(project.path("")).args(["-i", &clip, "-update", "1", "last.png"])).exits(0);
    for name in [screen.as_str(), "last.png"] {
        let picture = image::open(project.path(name)).unwrap().to_luma8();
        assert!(is_hidden(&picture, [265, 146, 180, 32]), "{name} shows the PIN");
        assert!(!is_hidden(&picture, [20, 60, 140, 30]), "{name} must show the rest of the screen");
    }
}

#[test]
fn gen_does_not_write_a_repeated_secret_into_the_workbook() {
    let example = Example::new("").mapping(VAULT);
    let project = example.tests(&[("t", &[ENTER_PIN[0], ENTER_PIN[1], "Vault CHK: Echo=old"])]);
    let ran = project.tapsheet(&format!("gen t.xlsx --out out --var pin={PIN}")).exits(3).says("a secret value");
    assert_no_text_holds(project, &ran, PIN);
    assert_eq!(project.cell("t.xlsx", "t!C8"), "old");
}

#[test]
fn a_password_for_another_workbook_is_hidden_and_a_version_is_not() {
    let example = Example::new("").mapping(VAULT);
    let project = example.tests(&[("t", &["Home: Calculator=Y"])]);
    let mut command = project
        .command("run t.xlsx --out out --var login --var code=qq22qq --var db_password=zz33zz --var firmware=2.4.1");
    let ran = Ran::from(command.env("login", "xx11xx")).exits(0);
    ["xx11xx", "qq22qq", "zz33zz"].into_iter().for_each(|secret| assert_no_text_holds(project, &ran, secret));
    assert!(project.read("out/index.html").contains("2.4.1"));
}

#[test]
fn the_old_copy_of_a_workbook_with_a_typed_password_stays_out_of_the_runs_folder() {
    let example = Example::new("").mapping(VAULT);
    let project =
        example.tests(&[("t", &["Home: Calculator=Y", "Vault CHK: Echo=old", &format!("Vault: Code={PIN}")])]);
    let before = std::fs::read(project.path("t.xlsx")).unwrap();
    let ran = project.tapsheet("gen t.xlsx --out out").exits(0).says(".tapsheet-backups");
    assert_no_text_holds(project, &ran, PIN);
    assert!(!project.path("out/old").exists());
    assert_eq!(std::fs::read(project.path(".tapsheet-backups/old/t.xlsx")).unwrap(), before);
}

#[test]
fn the_dialogue_with_the_robot_is_kept_without_the_places_of_secret_taps() {
    let example = Example::new("").mapping(VAULT);
    let numbers_with = |pin: &str| {
        let project = example.tests(&[("t", &ENTER_PIN)]);
        project.tapsheet(&format!("run t.xlsx --out out --var pin={pin}")).exits(0);
        let log = project.read("out/robot.log");
        assert!(log.contains("> $H") && log.contains("X*"), "{log}");
        let lines = log.lines().filter_map(|line| Some(line.trim_start().split_once(' ')?.1.to_string()));
        lines.filter(|line| line.contains(|letter: char| letter.is_ascii_digit())).collect::<Vec<_>>()
    };
    assert_eq!(numbers_with("777"), numbers_with("575"));
}
