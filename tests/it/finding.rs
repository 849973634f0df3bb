//! Checks what `vision` tells a device about photographed screens: changes, places, icons and colours.

use fastrand::Rng;
use tapsheet::base::Rect;
use tapsheet::vision::{self, Colour, Found, Icon, Side};

use crate::text_images::{BLACK, BLUE, GOOD, HARSH, SANS, Screen, WHITE, rect};

#[test]
fn noise_and_a_caret_are_no_change_but_a_point_a_sign_and_a_digit_are() {
    let mut rng = Rng::with_seed(1);
    for (camera, (ground, ink)) in [GOOD, HARSH].into_iter().flat_map(|it| [(it, (WHITE, BLACK)), (it, (BLACK, WHITE))])
    {
        let showing = |text: &str| Screen::new(240, 44, ground).text(text, [20.0, 30.0], ink).clone();
        let mut differs = |a: &Screen, b: &Screen| {
            vision::differs(&camera.shoot(a, &mut rng), &camera.shoot(b, &mut rng), rect([0, 0, 240, 44]))
        };
        let before = showing("386");
        assert!((0..25).all(|_| !differs(&before, &before)));
        assert!(!differs(&before, before.clone().fill([64, 8, 1, 28], ink)));
        assert!(!differs(&showing(""), showing("").fill([20, 8, 1, 28], ink)));
        for after in ["386.", "886", "388", "3861", "386l"] {
            assert!(differs(&before, &showing(after)), "{after}");
        }
        assert!(differs(&before, before.clone().text("-", [11.0, 30.0], ink)));
        assert!(differs(&showing(""), &showing("l")));
        assert!(differs(showing("").fill([9, 9, 12, 12], [255, 0, 0]), showing("").fill([9, 9, 12, 12], [0, 130, 0])));
    }
}

#[test]
fn the_value_beside_a_label_is_found_with_its_sign() {
    let mut screen = Screen::new(320, 140, WHITE);
    screen.text("Room", [10.0, 30.0], BLACK).text("-4.5 °C", [180.0, 30.0], BLACK).text("Garden", [10.0, 66.0], BLACK);
    let picture = GOOD.shoot(&screen, &mut Rng::with_seed(1));
    let [label, value, below] = vision::text_boxes(&picture, picture.area)[..] else { panic!("three texts") };
    let beside = |anchor: Rect, side: Side| vision::beside(&picture, anchor, side, picture.area);
    assert!(beside(label, Side::Right).unwrap().contains(value) && value.x < 182.0);
    assert!(beside(label, Side::Below).unwrap().contains(below));
    assert_eq!((beside(below, Side::Right), beside(below, Side::Below)), (None, None));
}

#[test]
fn a_highlighted_row_with_two_texts_does_not_make_its_neighbour_stand_out() {
    let mut screen = Screen::new(320, 130, WHITE);
    screen.fill([0, 42, 320, 40], BLUE).text("Tom", [10.0, 70.0], WHITE).text("Lee", [200.0, 70.0], WHITE);
    screen.text("Anna", [10.0, 30.0], BLACK).text("Zoe", [10.0, 110.0], BLACK);
    let picture = GOOD.shoot(&screen, &mut Rng::with_seed(1));
    let texts = [[10, 14, 50, 18], [10, 54, 44, 18], [200, 54, 36, 18], [10, 94, 38, 18]].map(rect);
    assert_eq!(vision::highlighted(&picture, &texts, picture.area), [false, true, true, false]);
}

#[test]
fn a_lamp_has_its_colour_and_two_lamps_have_none() {
    let mut rng = Rng::with_seed(1);
    let lamps = [([230, 30, 30], Colour::Red), ([30, 200, 60], Colour::Green), (BLUE, Colour::Blue)];
    for (lit, name) in lamps.into_iter().chain([([250, 220, 30], Colour::Yellow), ([255, 140, 0], Colour::Orange)]) {
        let picture = GOOD.shoot(Screen::new(40, 40, BLACK).fill([12, 12, 16, 16], lit), &mut rng);
        assert_eq!(vision::colour(&picture, picture.area), Some(name));
    }
    let off = GOOD.shoot(Screen::new(40, 40, WHITE).fill([10, 10, 20, 20], [90, 90, 90]), &mut rng);
    assert_eq!(vision::colour(&off, off.area), Some(Colour::Grey));
    let two = GOOD.shoot(Screen::new(40, 40, BLUE).fill([0, 0, 20, 40], [230, 30, 30]), &mut rng);
    assert_eq!(vision::colour(&two, two.area), None);
}

fn battery(screen: &mut Screen, [x, y]: [i64; 2], bars: i64, colour: [u8; 3]) -> &mut Screen {
    screen
        .fill([x + 3, y + 5, 36, 22], colour)
        .fill([x + 6, y + 8, 30, 16], WHITE)
        .fill([x + 39, y + 12, 3, 8], colour);
    (0..bars).fold(screen, |screen, bar| screen.fill([x + 8 + 9 * bar, y + 10, 7, 12], colour))
}

#[test]
fn an_icon_is_found_at_about_its_size_but_not_in_another_state_colour_or_dimmed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("battery.png");
    battery(&mut Screen::new(45, 32, WHITE), [0, 0], 3, BLUE).image.save(&path).unwrap();
    let mut others = Screen::new(300, 200, WHITE);
    battery(battery(&mut others, [20, 20], 2, BLUE), [100, 20], 3, [210, 40, 40]).text(
        "Battery 80 %",
        [20.0, 170.0],
        BLACK,
    );
    let with_it = battery(&mut others.clone(), [180, 80], 3, BLUE).clone();
    let mut dimmed = with_it.clone();
    dimmed.image.iter_mut().for_each(|value| *value /= 2);
    dimmed.fill([10, 130, 280, 60], WHITE).write("Delete?", SANS, 26.0, [30.0, 170.0], BLACK);
    let twice = battery(&mut with_it.clone(), [20, 80], 3, BLUE).clone();
    let mut rng = Rng::with_seed(1);
    for (camera, scale) in [(GOOD, 1.0), (GOOD, 1.12), (HARSH, 0.9)] {
        let icon = Icon::load(&path, scale).unwrap();
        let mut find = |screen: &Screen| Icon::find(&[&icon], &camera.shoot(screen, &mut rng), rect([0, 0, 300, 200]));
        let found = find(&with_it);
        assert!(
            matches!(found, Found::One(place) if place.centre().distance(rect([180, 80, 45, 32]).centre()) < 2.0),
            "{found:?}"
        );
        assert_eq!((find(&others), find(&dimmed)), (Found::Absent, Found::Absent));
        assert!(matches!(find(&twice), Found::Several(places) if places.len() == 2));
    }
    Screen::new(20, 20, BLUE).image.save(&path).unwrap();
    assert!(Icon::load(&path, 1.0).unwrap_err().message.contains("no shape"));
}

#[test]
fn a_transparent_icon_is_found_on_any_plain_ground() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ring.png");
    let in_ring =
        |x: u32, y: u32| (8.0..13.0).contains(&(x as f32 - 15.5).hypot(y as f32 - 15.5)) && (x < 20 || y > 15);
    let ring = image::RgbaImage::from_fn(32, 32, |x, y| [220, 60, 40, if in_ring(x, y) { 255 } else { 0 }].into());
    ring.save(&path).unwrap();
    let (icon, mut rng) = (Icon::load(&path, 1.0).unwrap(), Rng::with_seed(1));
    for ground in [WHITE, BLACK] {
        let mut screen = Screen::new(200, 100, ground);
        screen.text("O C 0", [10.0, 40.0], [128; 3]);
        assert_eq!(Icon::find(&[&icon], &GOOD.shoot(&screen, &mut rng), rect([0, 0, 200, 100])), Found::Absent);
        for (x, y, _) in ring.enumerate_pixels().filter(|(x, y, _)| in_ring(*x, *y)) {
            screen.image.put_pixel(120 + x, 50 + y, [220, 60, 40].into());
        }
        let found = Icon::find(&[&icon], &GOOD.shoot(&screen, &mut rng), rect([0, 0, 200, 100]));
        assert!(matches!(found, Found::One(place) if place.overlaps(rect([130, 60, 12, 12]))), "{found:?}");
    }
}

#[cfg(feature = "tesseract")]
mod with_an_engine {
    use tapsheet::base::{EngineChoice, Outcome, Settings, Value};
    use tapsheet::vision::{Picture, Reader, Search};

    use super::*;

    fn reader() -> Reader {
        Reader::new(&Settings { engine: EngineChoice::Tesseract, ..Settings::default() }).unwrap()
    }

    #[test]
    fn rows_cells_and_keys_are_separate_texts() {
        let mut screen = Screen::new(360, 170, WHITE);
        screen.text("Anna Smith", [10.0, 30.0], BLACK).text("12.50", [250.0, 30.0], BLACK);
        screen.fill([0, 42, 360, 40], BLUE).text("Tom Lee", [10.0, 70.0], WHITE).text("-3", [250.0, 70.0], WHITE);
        for (key, letter) in (0..).zip(["a", "b", "d", "e"]) {
            screen.frame([10 + 40 * key, 100, 41, 56], [200, 200, 200], WHITE).text(
                letter,
                [23.0 + 40.0 * key as f32, 135.0],
                BLACK,
            );
        }
        let picture = GOOD.shoot(&screen, &mut Rng::with_seed(1));
        let texts: Vec<String> = reader().words(&picture, picture.area).into_iter().map(|line| line.text).collect();
        assert_eq!(texts, ["Anna Smith", "12.50", "Tom Lee", "-3", "a", "b", "d", "e"]);
    }

    #[test]
    fn a_text_that_has_moved_or_grown_is_not_found_where_it_was() {
        let (mut reader, mut rng) = (reader(), Rng::with_seed(1));
        let mut find = |text: &str, x: f32| {
            let picture = GOOD.shoot(Screen::new(320, 80, WHITE).text(text, [x, 46.0], BLACK), &mut rng);
            reader.find(&picture, Search { text: "Save", within: picture.area, in_phrase: true })
        };
        assert!(matches!(find("Save", 20.0), Found::One(place) if place.x < 25.0));
        assert_eq!(find("Saved", 20.0), Found::Absent);
        assert!(matches!(find("Save", 200.0), Found::One(place) if place.x > 195.0));
    }

    #[test]
    fn a_missing_point_of_an_ellipsis_proves_no_absence() {
        let picture =
            GOOD.shoot(Screen::new(320, 80, WHITE).text("Loading..", [20.0, 46.0], BLACK), &mut Rng::with_seed(1));
        let found = reader().find(&picture, Search { text: "Loading...", within: picture.area, in_phrase: false });
        assert!(matches!(found, Found::Unsure(_)), "{found:?}");
    }

    #[test]
    fn a_whole_label_has_no_other_word_and_no_sign_but_may_have_a_checkbox() {
        let mut screen = Screen::new(360, 170, WHITE);
        screen.text("Don't Save", [20.0, 30.0], BLACK).text("- 12.50", [20.0, 70.0], BLACK).text(
            "File    Help",
            [20.0, 110.0],
            BLACK,
        );
        screen.frame([20, 132, 20, 20], BLACK, WHITE).text("Urgent", [48.0, 150.0], BLACK);
        let (picture, mut reader) = (GOOD.shoot(&screen, &mut Rng::with_seed(1)), reader());
        for (text, is_label) in
            [("Save", false), ("12.50", false), ("Don't Save", true), ("Help", true), ("Urgent", true)]
        {
            let mut find = |in_phrase| reader.find(&picture, Search { text, within: picture.area, in_phrase });
            assert!(matches!(find(true), Found::One(_)), "{text}");
            assert_eq!(matches!(find(false), Found::One(_)), is_label, "{text}");
        }
    }

    #[test]
    fn on_a_large_screen_the_outline_leads_only_to_the_whole_label() {
        let mut screen = Screen::new(1000, 600, WHITE);
        for (index, word) in (0..70u8).zip(["Invoice", "Pending", "Berlin", "Draft", "12.50"].iter().cycle()) {
            screen.text(word, [20.0 + 140.0 * f32::from(index % 7), 30.0 + 50.0 * f32::from(index / 7)], BLACK);
        }
        screen.text("No Export", [20.0, 570.0], BLACK);
        let find = |screen: &Screen| {
            let picture = Picture::whole(screen.image.clone());
            reader().find_by_outline(&picture, Search { text: "Export", within: picture.area, in_phrase: false })
        };
        assert_eq!(find(&screen), None);
        let place = find(screen.text("Export", [860.0, 570.0], BLACK));
        assert!(place.is_some_and(|place| place.overlaps(rect([870, 555, 40, 10]))), "{place:?}");
    }

    #[test]
    fn a_screen_that_was_searched_before_shows_what_has_come_and_gone_since() {
        let (mut reader, mut rng) = (reader(), Rng::with_seed(1));
        let mut find = |screen: &Screen| {
            let picture = GOOD.shoot(screen, &mut rng);
            reader.find(&picture, Search { text: "Retry", within: picture.area, in_phrase: false })
        };
        let without = Screen::new(240, 400, WHITE).text("Network", [20.0, 36.0], BLACK).clone();
        let once = without.clone().text("Retry", [20.0, 200.0], [130; 3]).clone();
        let twice = once.clone().text("Retry", [20.0, 360.0], BLACK).clone();
        assert_eq!(find(&without), Found::Absent);
        assert!(matches!(find(&once), Found::One(_)));
        assert!(matches!(find(&twice), Found::Several(_)));
        assert_eq!(find(&without), Found::Absent);
    }

    #[test]
    fn a_number_in_a_harsh_picture_is_captured_right_or_not_at_all() {
        let (mut reader, mut rng) = (reader(), Rng::with_seed(1));
        let mut captured = 0;
        for _ in 0..80 {
            let text = format!("{:.1}", rng.f32() * 200.0 - 100.0);
            let mut screen = Screen::new(120, 48, WHITE);
            screen.write(&text, SANS, 14.0 + 12.0 * rng.f32(), [20.0, 32.0], BLACK);
            let picture = HARSH.shoot(&screen, &mut rng);
            let verdict = reader.judge(&picture, picture.area, &Value::Capture);
            if verdict.is_pass() {
                assert_eq!(verdict.seen.unwrap().replace(' ', ""), text);
                captured += 1;
            }
        }
        assert!(captured >= 20, "{captured} captured");
    }

    #[test]
    fn looser_expectations_rest_on_the_same_reading() {
        let picture =
            GOOD.shoot(Screen::new(200, 56, WHITE).text("-21.5 dB", [20.0, 36.0], BLACK), &mut Rng::with_seed(1));
        let mut reader = reader();
        let pairs = [
            (Value::Between(-22.0, -21.0), Value::Between(0.0, 300.0)),
            (Value::Contains("dB".into()), Value::Contains("215".into())),
            (Value::Not("21.5 dB".into()), Value::Not("-21.5 dB".into())),
            (Value::matching(r"-\d+\.\d dB").unwrap(), Value::matching(r"\d+\.\d dB").unwrap()),
        ];
        for (met, unmet) in pairs {
            assert_eq!(reader.judge(&picture, picture.area, &met).outcome, Outcome::Passed, "{met}");
            assert_eq!(reader.judge(&picture, picture.area, &unmet).outcome, Outcome::Failed, "{unmet}");
        }
    }

    #[test]
    fn no_picture_or_box_however_odd_makes_it_panic_or_pass() {
        let (mut reader, mut rng) = (reader(), Rng::with_seed(1));
        for _ in 0..150 {
            let mut screen = Screen::new(rng.u32(1..90), rng.u32(1..60), WHITE);
            for _ in 0..rng.u8(..12) {
                screen.fill([rng.i64(0..80), rng.i64(0..50), rng.i64(1..30), rng.i64(1..30)], [rng.u8(..); 3]);
            }
            let picture = Picture::whole(screen.image);
            let area = if rng.bool() { picture.area } else { rect([(); 4].map(|()| rng.i64(-5..70))) };
            assert!(!reader.judge(&picture, area, &Value::Plain("Total 42".into())).is_pass());
            assert!(!matches!(
                reader.find(&picture, Search { text: "Total 42", within: area, in_phrase: true }),
                Found::One(_)
            ));
            reader.words(&picture, area);
            vision::colour(&picture, area);
            vision::beside(&picture, area, Side::Right, picture.area);
            assert!(!vision::differs(&picture, &vision::average(&[picture.clone(), picture.clone()]), area));
        }
    }
}
