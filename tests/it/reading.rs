//! Verdicts on photographed texts, with each engine: no false pass, and few false alarms.

use fastrand::Rng;

use crate::ocr_model::TEST_MODELS;
use crate::studio::{BLACK, BLUE, Camera, FONTS, GOOD, HARSH, SANS, Screen, WHITE};
use crate::support::{Project, Ran, json_lines};

const ENGINES: &[&str] = if cfg!(feature = "tesseract") { &["tesseract", "ppocr"] } else { &["ppocr"] };

/// Pairs of texts that engines take for each other. Each is shown, and must not pass for the other.
const HOLES: [(&str, &str); 16] = [
    ("-79", "79"),
    ("-4.5 °C", "4.5 °C"),
    ("-17", "17"),
    ("21.5", "215"),
    ("0,50 €", "0.50 €"),
    ("Saving...", "Saving.."),
    ("example.com", "examplecom"),
    ("Müller", "Muller"),
    ("Zoé", "Zoe"),
    ("20 °C", "20 °c"),
    ("20 °C", "20 C"),
    ("ON", "oN"),
    ("-", ""),
    ("?", ""),
    ("1100", "110"),
    ("Settings", "Setings"),
];

/// These need a good picture, and a font that draws them differently.
const LOOK_ALIKES: [(&str, &str); 3] = [("Smith", "SmIth"), ("Cancel", "Cance1"), ("100", "1O0")];

fn read(project: &Project, engine: &str, arguments: &[&str]) -> Ran {
    Ran::from(project.command(&format!("read --engine {engine}")).args(arguments).env("TAPSHEET_MODELS", TEST_MODELS))
}

/// A project that holds a photograph of a screen as `a.png`.
fn showing(screen: &Screen, camera: Camera) -> Project {
    let project = Project::new("");
    camera.shoot(screen, &mut Rng::with_seed(1)).image.save(project.path("a.png")).unwrap();
    project
}

/// The false passes, and the share of false alarms, over both texts of every pair, each in two of the fonts.
fn errors(engine: &str, camera: Camera, pairs: &[(&str, &str)], fonts: &[&str]) -> (Vec<String>, f32) {
    let (project, mut rng) = (Project::new(""), Rng::with_seed(1));
    let (mut cases, mut shown) = ("image,expect\n".to_owned(), Vec::new());
    for (truth, other) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        for font in rng.choose_multiple(fonts, 2) {
            let (ground, ink) = rng.choice([(WHITE, BLACK), (BLACK, WHITE), (BLUE, WHITE)]).unwrap();
            let mut screen = Screen::new(260, 56, ground);
            screen.write(truth, font, 20.0 + 12.0 * rng.f32(), [15.0 + 10.0 * rng.f32(), 38.0], ink);
            let name = format!("{}.png", shown.len());
            camera.shoot(&screen, &mut rng).image.save(project.path(&name)).unwrap();
            cases += &format!("{name},\"{truth}\"\n{name},\"{other}\"\n");
            shown.push(format!("{truth:?} as {other:?} in {font}"));
        }
    }
    project.write("cases.csv", cases);
    let ran = read(&project, engine, &["--cases", "cases.csv"]);
    assert_eq!(ran.stderr, "");
    let passed: Vec<bool> = json_lines(&ran.stdout).iter().map(|answer| answer["verdict"] == "passed").collect();
    assert_eq!(passed.len(), 2 * shown.len());
    let alarms = passed.iter().step_by(2).filter(|passed| !**passed).count() as f32 / shown.len() as f32;
    (shown.into_iter().zip(passed.chunks(2)).filter(|(_, pair)| pair[1]).map(|(case, _)| case).collect(), alarms)
}

#[test]
fn no_near_miss_passes_and_few_right_texts_raise_an_alarm() {
    for engine in ENGINES {
        for (camera, most_alarms) in [(GOOD, 0.12), (HARSH, 0.35)] {
            let (false_passes, alarms) = errors(engine, camera, &HOLES, &FONTS);
            assert_eq!(false_passes, [""; 0], "{engine}");
            assert!(alarms <= most_alarms, "{engine}: {alarms} false alarms");
        }
    }
}

#[test]
fn look_alikes_are_told_apart_on_a_good_picture() {
    for engine in ENGINES {
        let (false_passes, alarms) = errors(engine, GOOD, &LOOK_ALIKES, &[SANS, "LiberationSans-Regular.ttf"]);
        assert_eq!(false_passes, [""; 0], "{engine}");
        // The misspelt half may well be unreadable: engines lean toward real words.
        assert!(alarms <= 0.5, "{engine}: {alarms} false alarms");
    }
}

#[test]
fn a_wrong_number_fails_and_says_what_was_seen() {
    let project = showing(Screen::new(200, 56, WHITE).text("-79", [20.0, 36.0], BLACK), GOOD);
    for engine in ENGINES {
        read(&project, engine, &["a.png", "--expect", "-79"]).exits(0).says("passed").says(engine);
        read(&project, engine, &["a.png", "--expect", "79", "--prepared", "seen.png"])
            .exits(1)
            .says("reading:  \"-79\"")
            .says("\"79\"  ruled out: there is a dash before \"7\"");
        assert_eq!(image::open(project.path("seen.png")).unwrap().height(), 48);
    }
}

#[test]
fn a_capture_keeps_blanks_and_lines() {
    let mut screen = Screen::new(260, 90, BLACK);
    let project = showing(screen.text("Door 2 is open", [20.0, 34.0], WHITE).text("0.50 V", [20.0, 66.0], WHITE), GOOD);
    for engine in ENGINES {
        read(&project, engine, &["a.png"]).exits(0).says(r#"reading:  "Door 2 is open\n0.50 V""#);
        read(&project, engine, &["a.png", "--expect", "Door 2 is open 0.50 V"]).exits(0);
        read(&project, engine, &["a.png", "--expect", "Door 2 is open"]).exits(1);
    }
}

#[test]
fn a_box_that_cuts_off_a_digit_or_a_sign_is_unreadable() {
    let project = showing(Screen::new(200, 56, WHITE).text("-1234", [40.0, 36.0], BLACK), GOOD);
    for (area, expected) in [("20,10,70,36", "-123"), ("20,10,77,36", "-123"), ("49,10,100,36", "1234")] {
        read(&project, ENGINES[0], &["a.png", "--box", area, "--expect", expected]).exits(3).says("clipped");
    }
}

#[test]
fn a_border_a_caret_and_a_selection_are_no_part_of_a_field() {
    let mut screen = Screen::new(300, 180, [225, 225, 225]);
    for top in [10, 70, 130] {
        screen.frame([10, top, 280, 40], [110, 110, 110], WHITE);
    }
    let end = screen.write("anna 42", SANS, 22.0, [20.0, 38.0], BLACK);
    screen.fill([end as i64 + 1, 16, 1, 28], BLACK).fill([20, 76, 1, 28], BLACK);
    let project = showing(screen.fill([18, 135, 68, 30], BLUE).text("Large", [20.0, 158.0], WHITE), GOOD);
    for engine in ENGINES {
        for (area, text) in [("10,10,280,40", "anna 42"), ("10,70,280,40", ""), ("10,130,280,40", "Large")] {
            read(&project, engine, &["a.png", "--box", area]).exits(0).says(&format!("reading:  {text:?}"));
        }
        read(&project, engine, &["a.png", "--box", "10,10,280,40", "--expect", "anna 421"]).exits(1);
    }
}

#[test]
fn a_field_that_cannot_be_seen_is_not_empty() {
    let covered = showing(Screen::new(200, 56, WHITE).fill([0, 0, 110, 56], BLACK), GOOD);
    read(&covered, ENGINES[0], &["a.png", "--expect", ""]).exits(3).says("covered");
    let equally_bright = showing(Screen::new(200, 56, [0, 130, 0]).text("ERROR", [20.0, 36.0], [255, 0, 0]), GOOD);
    assert_ne!(read(&equally_bright, ENGINES[0], &["a.png", "--expect", ""]).code, 0);
}

#[test]
fn a_poor_picture_is_unreadable_with_its_cause() {
    let mut screen = Screen::new(200, 56, WHITE);
    let blurred = showing(screen.text("38.65 km", [20.0, 36.0], BLACK), Camera { blur: 3.2, ..GOOD });
    let mut screen = Screen::new(120, 40, WHITE);
    screen.write("38.65 km", SANS, 6.5, [20.0, 22.0], BLACK);
    let small = showing(&screen, GOOD);
    for engine in ENGINES {
        read(&blurred, engine, &["a.png", "--expect", "38.65 km"]).exits(3).says("blur");
        read(&small, engine, &["a.png", "--expect", "38.65 km"]).exits(3).says("too small");
    }
}

#[test]
fn a_lone_letter_whose_case_is_only_its_size_is_unreadable() {
    let project = showing(Screen::new(100, 56, WHITE).text("s", [40.0, 36.0], BLACK), GOOD);
    for engine in ENGINES {
        read(&project, engine, &["a.png", "--expect", "S"]).exits(3);
    }
}

#[test]
fn a_text_is_found_as_whole_words_and_best_alone() {
    let mut screen = Screen::new(400, 260, WHITE);
    screen.fill([0, 0, 400, 40], BLACK).text("File   Edit   View", [10.0, 28.0], WHITE);
    screen.text("Save your work before", [10.0, 75.0], BLACK).text("you leave. Saved 3", [10.0, 102.0], BLACK);
    screen.frame([20, 130, 90, 44], BLACK, WHITE).text("Save", [38.0, 160.0], BLACK);
    screen.fill([130, 130, 60, 44], BLUE).text("AC", [144.0, 160.0], WHITE);
    screen.fill([200, 130, 60, 44], BLUE).text("C", [222.0, 160.0], WHITE);
    screen.frame([20, 204, 17, 17], BLACK, WHITE).text("Urgent", [41.0, 220.0], BLACK);
    let project = showing(screen.text("OK", [200.0, 220.0], BLACK).text("OK", [300.0, 220.0], BLACK), GOOD);
    for engine in ENGINES {
        let find = |text: &str| read(&project, engine, &["a.png", "--find", text]);
        for (text, left) in
            [("Edit", 69.0), ("Save", 39.0), ("C", 223.0), ("Urgent", 43.0), ("before you leave.", 10.0)]
        {
            let report = find(text).exits(0).stdout;
            let found: [f32; 4] = serde_json::from_str(report.trim_start_matches("found at")).unwrap();
            assert!((found[0] - left).abs() <= 3.0, "{engine}: {text} {report}");
        }
        find("OK").exits(1).says("more than once");
        for absent in ["Sav", "Saved 4", "Cancel"] {
            find(absent).exits(1).says("absent");
        }
    }
}

#[test]
fn taught_glyphs_read_a_seven_segment_display_and_doubt_what_they_were_not_taught() {
    for font in ["DSEG7Classic-BoldItalic.ttf", "DSEG7Classic-Regular.ttf"] {
        let (project, mut rng) = (Project::new(""), Rng::with_seed(1));
        let mut show = |text: &str, more: &[&str]| {
            let mut screen = Screen::new(260, 70, BLACK);
            screen.write("888888", font, 42.0, [20.0, 56.0], [45, 24, 24]);
            screen.write(text, font, 42.0, [20.0, 56.0], [255, 50, 30]);
            GOOD.shoot(&screen, &mut rng).image.save(project.path("a.png")).unwrap();
            read(&project, "auto", &[&["a.png"], more].concat())
        };
        show("012345", &["--expect", "0123", "--teach", "lcd"]).exits(2).says("does not divide");
        assert!(!project.path("lcd").exists());
        show("012345", &["--expect", "012345", "--teach", "lcd"]).exits(0).says("012345");
        show("18", &["--glyphs", "lcd"]).exits(3).says("none of those taught");
        show("-67.89", &["--expect", "-67.89", "--teach", "lcd"]).exits(0).says("-.0123456789");
        show("33", &["--expect", "88", "--teach", "lcd"]).exits(2).says("cannot be taught");
        for text in ["-10.8", "9065", "1.1", "--", "47.2", ""] {
            show(text, &["--glyphs", "lcd"]).exits(0).says(&format!("reading:  {text:?}"));
        }
        show("21.5", &["--glyphs", "lcd", "--expect", "215"]).exits(1);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = showing(&Screen::new(40, 30, WHITE), GOOD);
    project.write("b.png", "no picture");
    project.write("cases.csv", "picture;text\na.png;1\n");
    read(&project, "auto", &["b.png"]).exits(2).says("cannot read b.png");
    read(&project, "auto", &["a.png", "--box", "0,0,99,9"]).exits(2).says("40 x 30 pixels");
    read(&project, "auto", &["--cases", "cases.csv"]).exits(2).says("cases.csv, line 2").says("image,expect");
    project.write("tapsheet.toml", "script = \"Klingon\"");
    read(&project, "auto", &["a.png"]).exits(2).says("Klingon");
}
