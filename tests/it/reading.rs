//! Checks the verdicts on photographed texts, with each engine: no false pass, and few false alarms.

use fastrand::Rng;

use crate::ocr_model::TEST_MODELS;
use crate::support::{Project, Ran, json_lines};
use crate::text_images::{BLACK, BLUE, CJK, Camera, FONTS, GOOD, HARSH, SANS, Screen, WHITE};

const ENGINES: &[&str] = if cfg!(feature = "tesseract") { &["tesseract", "ppocr"] } else { &["ppocr"] };

/// Pairs of texts that engines take for each other. Each is shown, and must not pass for the other.
const HOLES: [(&str, &str); 18] = [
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
    ("--:--", "----"),
    ("1.5", "4.5"),
    ("1100", "110"),
    ("Settings", "Setings"),
];

/// These need a good picture, and a font that draws them differently.
const LOOK_ALIKES: [(&str, &str); 6] =
    [("Smith", "SmIth"), ("Cancel", "Cance1"), ("100", "1O0"), ("Cancel", "CanceL"), ("K3PU", "k3PU"), ("I/O", "1/0")];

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
fn a_mark_that_the_engine_has_no_label_for_is_not_captured_as_another() {
    let project = showing(Screen::new(260, 56, WHITE).text("„Archiv“ leeren", [20.0, 36.0], BLACK), GOOD);
    read(&project, "ppocr", &["a.png"]).exits(3);
}

#[test]
fn a_box_that_cuts_off_a_digit_or_a_sign_is_unreadable() {
    let project = showing(Screen::new(200, 56, WHITE).text("-1234", [40.0, 36.0], BLACK), GOOD);
    for (area, expected) in [("20,10,70,36", "-123"), ("49,10,100,36", "1234")] {
        read(&project, ENGINES[0], &["a.png", "--box", area, "--expect", expected]).exits(3).says("clipped");
    }
    // Enough of the last digit is in this box for it to be read.
    read(&project, ENGINES[0], &["a.png", "--box", "20,10,77,36", "--expect", "-123"]).exits(1).says("-1234");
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
fn a_light_text_with_a_dark_outline_is_read() {
    let mut screen = Screen::new(220, 70, [105, 160, 215]);
    for (x, y) in (-2..=2i8).flat_map(|x| (-2..=2i8).map(move |y| (f32::from(x), f32::from(y)))) {
        screen.write("Level 38", SANS, 34.0, [24.0 + x, 48.0 + y], BLACK);
    }
    screen.write("Level 38", SANS, 34.0, [24.0, 48.0], WHITE);
    let project = showing(&screen, GOOD);
    for engine in ENGINES {
        read(&project, engine, &["a.png", "--expect", "Level 38"]).exits(0);
    }
}

#[test]
fn a_field_that_cannot_be_seen_is_not_empty() {
    let covered = showing(Screen::new(200, 56, WHITE).fill([0, 0, 110, 56], BLACK), GOOD);
    read(&covered, ENGINES[0], &["a.png", "--expect", ""]).exits(3).says("covered");
    let equally_bright = showing(Screen::new(200, 56, [0, 130, 0]).text("ERROR", [20.0, 36.0], [255, 0, 0]), GOOD);
    read(&equally_bright, ENGINES[0], &["a.png", "--expect", ""]).exits(1).says("ERROR");
}

#[test]
fn a_dim_word_or_a_speck_in_a_grainy_picture_is_not_an_empty_field() {
    let (dark, grainy) = ([40, 40, 44], Camera { blur: 1.6, noise: 7.0, glare: 0.1, quality: 60 });
    let expect_empty = |screen: &Screen| read(&showing(screen, grainy), "ppocr", &["a.png", "--expect", ""]);
    expect_empty(&Screen::new(160, 48, dark)).exits(0);
    expect_empty(Screen::new(160, 48, dark).text("Delete", [40.0, 32.0], [70, 70, 74])).exits(3);
    expect_empty(Screen::new(160, 48, dark).fill([70, 28, 3, 3], [130, 130, 130])).exits(3);
}

#[test]
fn grain_beside_glare_that_burns_out_the_ground_is_no_text() {
    let mut screen = Screen::new(400, 90, WHITE);
    screen.write("3984", SANS, 54.0, [240.0, 64.0], BLACK);
    let mut rng = Rng::with_seed(1);
    for (x, _, pixel) in screen.image.enumerate_pixels_mut() {
        let light = 0.65 * f32::from(pixel[0]) + (1.2 * (x as f32 - 100.0)).clamp(0.0, 98.0);
        pixel.0 = [(light + 14.0 * (rng.f32() + rng.f32() - 1.0)) as u8; 3];
    }
    let project = Project::new("");
    screen.image.save(project.path("a.png")).unwrap();
    for engine in ENGINES {
        read(&project, engine, &["a.png", "--expect", "3984"]).exits(0);
    }
}

#[test]
fn the_stem_of_a_thin_one_is_no_caret() {
    let mut screen = Screen::new(90, 44, WHITE);
    screen.fill([50, 12, 2, 20], BLACK).fill([47, 13, 3, 2], BLACK).fill([45, 14, 3, 2], BLACK);
    let project = showing(&screen, GOOD);
    read(&project, "ppocr", &["a.png", "--expect", "1"]).exits(0);
    for engine in ENGINES {
        assert!([1, 3].contains(&read(&project, engine, &["a.png", "--expect", "-"]).code));
    }
}

#[test]
fn the_script_follows_from_the_expected_text() {
    let scripts = [
        ("ppocr", "HanS", "电池电量低 12", "电池电量高 12", CJK),
        ("ppocr", "Japanese", "設定を保存 12", "設定が保存 12", CJK),
        ("tesseract", "Cyrillic", "Настройки 12", "Настройка 12", SANS),
    ];
    for (engine, script, shown, other, font) in scripts.into_iter().filter(|script| ENGINES.contains(&script.0)) {
        let mut screen = Screen::new(260, 56, WHITE);
        screen.write(shown, font, 26.0, [20.0, 38.0], BLACK);
        let project = showing(&screen, GOOD);
        read(&project, "auto", &["a.png", "--expect", shown]).exits(0).says(engine);
        read(&project, "auto", &["a.png", "--expect", other]).exits(1);
        project.write("tapsheet.toml", format!("script = \"{script}\""));
        read(&project, "auto", &["a.png"]).exits(0).says(&shown[..6]);
    }
}

#[test]
fn a_poor_picture_is_unreadable_with_its_cause() {
    let mut screen = Screen::new(200, 56, WHITE);
    let blurred = showing(screen.text("38.65 km", [20.0, 36.0], BLACK), Camera { blur: 3.8, ..GOOD });
    let mut screen = Screen::new(120, 40, WHITE);
    screen.write("38.65 km", SANS, 5.5, [20.0, 22.0], BLACK);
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
fn a_text_keeps_its_first_digit_on_a_coloured_bar_and_loses_a_speck_before_it() {
    let mut screen = Screen::new(400, 100, BLUE);
    screen.text("12:30", [20.0, 30.0], WHITE).text("'Tax", [200.0, 30.0], WHITE);
    let project = showing(&screen, Camera { noise: 0.0, glare: 0.0, ..GOOD });
    for engine in ENGINES {
        for (text, code) in [("12:30", 0), ("2:30", 1), ("Tax", 0)] {
            read(&project, engine, &["a.png", "--find", text]).exits(code);
        }
    }
}

#[test]
fn an_embossed_word_is_not_absent() {
    let mut screen = Screen::new(300, 120, [192; 3]);
    screen.text("Defrost", [42.0, 62.0], WHITE);
    screen.text("Defrost", [40.0, 60.0], [136; 3]);
    assert!([0, 3].contains(&read(&showing(&screen, GOOD), "ppocr", &["a.png", "--find", "Defrost"]).code));
}

#[test]
fn a_word_that_is_lost_in_the_grain_is_not_absent() {
    let (dark, grainy) = ([40, 40, 44], Camera { blur: 1.4, noise: 9.0, glare: 0.1, quality: 70 });
    let mut screen = Screen::new(300, 120, dark);
    screen.text("Settings", [20.0, 36.0], WHITE);
    read(&showing(&screen, grainy), "ppocr", &["a.png", "--find", "Delete"]).exits(1).says("absent");
    screen.text("Delete", [150.0, 90.0], [74, 74, 78]);
    assert!([0, 3].contains(&read(&showing(&screen, grainy), "ppocr", &["a.png", "--find", "Delete"]).code));
}

#[test]
fn a_character_that_no_engine_has_is_named_and_never_absent() {
    let project = showing(Screen::new(200, 56, WHITE).text("Open", [20.0, 36.0], BLACK), GOOD);
    read(&project, "auto", &["a.png", "--expect", "Open ᚠ"]).exits(3).says("cannot read \"ᚠ\"");
    read(&project, "auto", &["a.png", "--find", "ᚠᚢ"]).exits(3).says("cannot read");
}

#[test]
fn a_sign_is_not_taken_for_a_simpler_one() {
    for (shown, simpler) in [("2.5 ‰", "2.5 %"), ("≥ 12 V", "> 12 V")] {
        let mut screen = Screen::new(200, 60, WHITE);
        screen.write(shown, SANS, 30.0, [20.0, 42.0], BLACK);
        for engine in ENGINES {
            let code = read(&showing(&screen, GOOD), engine, &["a.png", "--expect", simpler]).code;
            assert!([1, 3].contains(&code), "{engine}: {shown}");
        }
    }
}

#[test]
fn an_expected_blank_between_digits_must_be_on_the_screen() {
    for (shown, code) in [("2 3/4", 0), ("23/4", 1)] {
        let project = showing(Screen::new(200, 56, WHITE).text(shown, [20.0, 36.0], BLACK), GOOD);
        for engine in ENGINES {
            read(&project, engine, &["a.png", "--expect", "2 3/4"]).exits(code);
        }
    }
}

#[test]
fn a_line_just_outside_the_box_does_not_spoil_it() {
    let mut screen = Screen::new(220, 90, BLACK);
    screen.text("Supply gap", [20.0, 23.0], WHITE).text("230.4 %", [20.0, 48.0], WHITE).text(
        "Load",
        [20.0, 72.0],
        WHITE,
    );
    for engine in ENGINES {
        read(&showing(&screen, GOOD), engine, &["a.png", "--box", "14,26,100,32", "--expect", "230.4 %"]).exits(0);
    }
}

#[test]
fn a_text_of_any_colour_or_size_is_found_with_and_without_the_detector() {
    let mut screen = Screen::new(700, 320, [0, 130, 0]);
    screen.write("Stop", SANS, 190.0, [30.0, 180.0], WHITE);
    screen.write("Lid open", SANS, 34.0, [30.0, 290.0], [255, 0, 0]);
    let project = showing(&screen, Camera { noise: 0.0, glare: 0.0, quality: 95, ..GOOD });
    for text in ["Stop", "Lid open"] {
        read(&project, "ppocr", &["a.png", "--find", text]).exits(0);
        if cfg!(feature = "tesseract") {
            Ran::from(project.command("read a.png --find").arg(text).env("TAPSHEET_MODELS", project.path("none")))
                .exits(0);
        }
    }
}

#[test]
fn a_photograph_is_turned_as_its_orientation_tag_says() {
    use image::ImageEncoder;
    let project = Project::new("");
    let on_its_side =
        image::imageops::rotate270(&Screen::new(200, 56, WHITE).text("Sum 42", [20.0, 36.0], BLACK).image);
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 95);
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".to_vec()).unwrap();
    encoder.encode_image(&on_its_side).unwrap();
    project.write("a.jpg", file);
    read(&project, "ppocr", &["a.jpg", "--expect", "Sum 42"]).exits(0);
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
