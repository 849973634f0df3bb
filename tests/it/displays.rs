//! Seven-segment, dot-matrix and character displays, drawn here and read through `tapsheet read`.

use fastrand::Rng;

use crate::ocr_model::TEST_MODELS;
use crate::support::{Project, Ran};
use crate::text_images::{BLACK, Colour, FONTS, GOOD, Screen, WHITE};

/// The colours of a display.
#[derive(Clone, Copy)]
struct Look {
    background: Colour,
    unlit: Colour,
    lit: Colour,
}

const RED_LED: Look = Look { background: BLACK, unlit: [45, 24, 24], lit: [255, 50, 30] };
const GREEN_LCD: Look = Look { background: [150, 190, 90], unlit: [142, 180, 86], lit: [30, 45, 30] };
const BLUE_LCD: Look = Look { background: [20, 60, 220], unlit: [16, 50, 200], lit: [220, 230, 255] };
const ENGINES: &[&str] = if cfg!(feature = "tesseract") { &["tesseract", "ppocr"] } else { &["ppocr"] };
const UPRIGHT: &str = "DSEG7Classic-Regular.ttf";
const SLANTED: &str = "DSEG7Classic-BoldItalic.ttf";

/// Six digits. In these fonts, `!` is a blank digit and a point takes no room.
fn segments(text: &str, font: &str, look: Look) -> Screen {
    let mut screen = Screen::new(260, 70, look.background);
    let unlit: String = text.chars().filter(|&glyph| glyph != '.').map(|it| if it == ':' { it } else { '8' }).collect();
    screen.write(&format!("{unlit:8<6}"), font, 42.0, [20.0, 56.0], look.unlit);
    screen.write(text, font, 42.0, [20.0, 56.0], look.lit);
    screen
}

/// Five columns for each glyph, with the top dot in the lowest bit.
fn dot_columns(glyph: char) -> [u8; 5] {
    match glyph {
        '0' => [0x3e, 0x51, 0x49, 0x45, 0x3e],
        '1' => [0x00, 0x42, 0x7f, 0x40, 0x00],
        '3' => [0x21, 0x41, 0x45, 0x4b, 0x31],
        '6' => [0x3c, 0x4a, 0x49, 0x49, 0x30],
        '8' => [0x36, 0x49, 0x49, 0x49, 0x36],
        'B' => [0x7f, 0x49, 0x49, 0x49, 0x36],
        'T' => [0x01, 0x01, 0x7f, 0x01, 0x01],
        'V' => [0x1f, 0x20, 0x40, 0x20, 0x1f],
        'e' => [0x38, 0x54, 0x54, 0x54, 0x18],
        'm' => [0x7c, 0x04, 0x18, 0x04, 0x78],
        'p' => [0x7c, 0x14, 0x14, 0x14, 0x08],
        'Ж' => [0x77, 0x08, 0x7f, 0x08, 0x77],
        '-' => [0x08; 5],
        '.' => [0x00, 0x60, 0x60, 0x00, 0x00],
        ':' => [0x00, 0x36, 0x36, 0x00, 0x00],
        ' ' => [0; 5],
        _ => panic!("{glyph} has no shape"),
    }
}

fn dots(text: &str, look: Look) -> Screen {
    let mut screen = Screen::new(260, 60, look.background);
    for (place, glyph) in (0..).zip(text.chars()) {
        for (x, y) in (0..5).flat_map(|x| (0..7).map(move |y| (x, y))) {
            let colour = if dot_columns(glyph)[x as usize] >> y & 1 == 1 { look.lit } else { look.unlit };
            screen.fill([15 + 30 * place + 5 * x, 12 + 5 * y, 4, 4], colour);
        }
    }
    screen
}

/// Photographs a screen, and runs `tapsheet read` on the picture.
fn read(project: &Project, screen: &Screen, arguments: &[&str]) -> Ran {
    GOOD.shoot(screen, &mut Rng::with_seed(1)).image.save(project.path("a.png")).unwrap();
    Ran::from(project.command("read a.png").args(arguments).env("TAPSHEET_MODELS", TEST_MODELS))
}

fn teach(project: &Project, screen: &Screen, text: &str) -> Ran {
    read(project, screen, &["--expect", text, "--teach", "lcd"])
}

fn assert_taught_glyphs_read(project: &Project, screen: &Screen, text: &str) {
    read(project, screen, &["--glyphs", "lcd"]).exits(0).says(&format!("reading:  {text:?}"));
}

/// With each engine, the screen passes as its text and as none of the near misses.
fn assert_shows(screen: &Screen, text: &str, near_misses: &[&str]) {
    let project = Project::new("");
    for engine in ENGINES {
        let check = |expected: &str| read(&project, screen, &["--engine", engine, "--expect", expected]);
        check(text).exits(0);
        for miss in near_misses {
            assert!(matches!(check(miss).code, 1 | 3), "{engine} passes {text} as {miss}");
        }
    }
}

#[test]
fn seven_segments_are_read_with_their_points_colons_and_minus_signs() {
    for (font, look) in [(SLANTED, RED_LED), (UPRIGHT, GREEN_LCD)] {
        assert_shows(&segments("!!-23.5", font, look), "-23.5", &["23.5", "-235", "-29.5"]);
        assert_shows(&segments("!12:08", font, look), "12:08", &["1208", "12.08", "812:08"]);
        assert_shows(&segments("!!4096", font, look), "4096", &["409.6", "-4096", ""]);
    }
}

#[test]
fn a_wrong_number_on_a_display_fails_and_gen_captures_the_right_one() {
    let (project, screen) = (Project::new(""), segments("47.25", SLANTED, GREEN_LCD));
    read(&project, &screen, &["--expect", "41.25"]).exits(1).says("47.25");
    read(&project, &screen, &[]).exits(0).says("reading:  \"47.25\"");
}

#[test]
fn a_letter_that_segments_draw_like_a_digit_passes_as_that_letter() {
    assert_shows(&segments("0FF", UPRIGHT, RED_LED), "OFF", &["oFF", "OF"]);
    assert_shows(&segments("Err5", UPRIGHT, RED_LED), "Err5", &["Err6"]);
}

#[test]
fn a_digit_with_a_dead_segment_does_not_pass() {
    let mut screen = segments("4021", UPRIGHT, RED_LED);
    screen.fill([61, 11, 21, 8], BLACK);
    assert_ne!(read(&Project::new(""), &screen, &["--expect", "4021"]).code, 0);
}

#[test]
fn a_box_that_cuts_a_display_does_not_pass_as_the_part_inside() {
    let (project, screen) = (Project::new(""), segments("7254", UPRIGHT, GREEN_LCD));
    read(&project, &screen, &["--box", "15,8,150,54", "--expect", "7254"]).exits(0);
    for (area, inside) in [("15,26,150,40", "1254"), ("15,8,124,54", "725")] {
        assert_ne!(read(&project, &screen, &["--box", area, "--expect", inside]).code, 0, "{area}");
    }
}

#[test]
fn a_character_lcd_is_read_although_its_letters_look_like_others() {
    assert_shows(&dots("Temp:18", BLUE_LCD), "Temp:18", &["TemP:18", "Temp:1B", "Temp18"]);
    assert_shows(&dots("-13.6 V", GREEN_LCD), "-13.6 V", &["-13.6 U", "13.6 V", "-136 V"]);
}

#[test]
fn both_lines_of_a_character_lcd_are_read() {
    let mut screen = Screen::new(260, 110, BLUE_LCD.background);
    for (text, y) in [("13.6 V", 50), ("Temp:18", 0)] {
        image::imageops::replace(&mut screen.image, &dots(text, BLUE_LCD).image, 0, y);
    }
    assert_shows(&screen, "Temp:18\n13.6 V", &["Temp:18", "13.6 V"]);
}

#[test]
fn a_search_finds_a_word_on_a_character_lcd() {
    let (project, screen) = (Project::new(""), dots("Temp 18", BLUE_LCD));
    read(&project, &screen, &["--find", "Temp"]).exits(0);
}

#[test]
fn ordinary_fonts_are_not_taken_for_displays() {
    let project = Project::new("");
    for (font, text) in FONTS.into_iter().zip(["OFF", "-23.5", "HELLO", "12:08"]) {
        let mut screen = Screen::new(150, 44, WHITE);
        screen.write(text, font, 30.0, [12.0, 33.0], BLACK);
        let ran = read(&project, &screen, &["--expect", text]).exits(0);
        assert!(!ran.stdout.contains("display model"), "{ran:?}");
    }
    read(&project, &segments("0FF", UPRIGHT, RED_LED), &["--expect", "OFF"]).says("display model");
}

#[test]
fn taught_glyphs_read_a_dot_matrix_display_with_characters_of_its_own() {
    let project = Project::new("");
    teach(&project, &dots("-013.68", GREEN_LCD), "-013.68").exits(0);
    for text in ["-1.6", "8306", "0.0", "11"] {
        assert_taught_glyphs_read(&project, &dots(text, GREEN_LCD), text);
    }
    read(&project, &dots("1B", GREEN_LCD), &["--glyphs", "lcd", "--expect", "18"]).exits(3);
    teach(&project, &dots("Ж10", GREEN_LCD), "Ж10").exits(0);
    assert_taught_glyphs_read(&project, &dots("6Ж3", GREEN_LCD), "6Ж3");
}

#[test]
fn taught_glyphs_read_a_seven_segment_display_and_doubt_what_they_were_not_taught() {
    for font in [SLANTED, UPRIGHT] {
        let (project, showing) = (Project::new(""), |text| segments(text, font, RED_LED));
        teach(&project, &showing("012345"), "0123").exits(2).says("does not divide");
        assert!(!project.path("lcd").exists());
        teach(&project, &showing("012345"), "012345").exits(0).says("012345");
        read(&project, &showing("18"), &["--glyphs", "lcd"]).exits(3).says("none of those taught");
        teach(&project, &showing("-67.89"), "-67.89").exits(0).says("-.0123456789");
        teach(&project, &showing("33"), "88").exits(2).says("cannot be taught");
        for text in ["-10.8", "9065", "1.1", "--", "47.2", ""] {
            assert_taught_glyphs_read(&project, &showing(text), text);
        }
        read(&project, &showing("21.5"), &["--glyphs", "lcd", "--expect", "215"]).exits(1);
    }
}

#[test]
fn taught_glyphs_are_read_inside_a_bezel_and_under_a_shadow() {
    let project = Project::new("");
    let in_poor_light = |text: &str| {
        let mut screen = dots(text, GREEN_LCD);
        screen.fill([0, 0, 260, 5], BLACK).fill([0, 0, 6, 60], BLACK).fill([0, 54, 260, 2], BLACK);
        for (x, _, pixel) in screen.image.enumerate_pixels_mut() {
            pixel.0 = pixel.0.map(|level| (f32::from(level) * (1.0 - x as f32 / 520.0)) as u8);
        }
        screen
    };
    teach(&project, &in_poor_light("Ж013.68"), "Ж013.68").exits(0);
    assert_taught_glyphs_read(&project, &in_poor_light("8.6310Ж"), "8.6310Ж");
    assert_taught_glyphs_read(&project, &dots("30Ж", GREEN_LCD), "30Ж");
}
