//! Tests that nothing is pressed on a guess, and that pressing stops when it has a wrong effect.

use super::bench::{Bench, Moment, Page};
use crate::base::Outcome::{Failed, Passed, Unreadable};

/// The keys are drawn as bars, which is enough for a keyboard that the map describes.
const FIELD: &str = "Name = { type = 'edit', box = [10, 10, 300, 44], keyboard = 'k' }
    [keyboard.k]\nbackspace = [200, 150]\nlayer.only.keys = { a = [50, 150], b = [100, 150] }";

/// A field that holds `start`. `key` says what the key at an x types, where `<` deletes.
fn typing(start: &'static str, key: fn(f32) -> char) -> impl Fn(&Moment) -> Page {
    move |now| {
        let mut text = start.to_string();
        for touch in now.touches.iter().filter(|touch| touch.y > 100.0) {
            if key(touch.x) == '<' { _ = text.pop() } else { text.push(key(touch.x)) }
        }
        Page::titled().text(20, 42, &text).fill([46, 143, 8, 14], [0; 3]).fill([96, 143, 8, 14], [0; 3])
    }
}

fn letter(x: f32) -> char {
    if x < 75.0 { 'a' } else { 'b' }
}

#[test]
fn a_backspace_that_types_is_pressed_once() {
    let mut wrong = Bench::new(FIELD, typing("Hello", |x| if x > 150.0 { 'm' } else { letter(x) }));
    assert_eq!((wrong.set("Name", "abba").outcome, wrong.touches()), (Unreadable, 2));
    let mut right = Bench::new(FIELD, typing("Hello", |x| if x > 150.0 { '<' } else { letter(x) }));
    assert_eq!(right.set("Name", "abba").outcome, Passed);
}

#[test]
fn typing_stops_when_the_keys_give_another_text() {
    let mut bench = Bench::new(FIELD, typing("", |x| if x < 75.0 { '4' } else { '7' }));
    assert_eq!((bench.set("Name", "abababab").outcome, bench.touches()), (Failed, 3));
}

#[test]
fn direct_typing_replaces_the_text_and_does_not_begin_in_a_field_that_ignores_the_keys() {
    let field = |has_focus: bool| {
        Bench::new("Name = { type = 'edit', box = [10, 10, 300, 44], direct = true }", move |now| {
            assert!(has_focus || now.keys.chars().all(|key| key == '<'));
            let mut text = "Hello".to_string();
            for key in now.keys.chars().filter(|_| has_focus) {
                if key == '<' { _ = text.pop() } else { text.push(key) }
            }
            Page::titled().text(20, 42, &text)
        })
    };
    assert_eq!([true, false].map(|has_focus| field(has_focus).set("Name", "Anna Berg 42").outcome), [Passed, Failed]);
}

#[test]
fn a_stepper_that_goes_the_wrong_way_or_too_far_is_pressed_once() {
    let stepper =
        "Level = { type = 'stepper', box = [10, 10, 200, 44], plus = [50, 150], minus = [100, 150], step = 1 }";
    for (step, outcome, touches) in [(-1, Failed, 1), (10, Failed, 1), (0, Failed, 2), (1, Passed, 25)] {
        let mut bench = Bench::new(stepper, move |now| {
            Page::titled().text(20, 42, &(40 + step * now.touches.len() as i32).to_string())
        });
        assert_eq!((bench.set("Level", "65").outcome, bench.touches()), (outcome, touches), "step {step}");
    }
}

#[test]
fn a_slider_that_goes_the_wrong_way_is_dragged_once() {
    let slider = "Level = { type = 'slider', box = [10, 100, 300, 30], min = 0, max = 100, value = [10, 10, 200, 44] }";
    let mut bench =
        Bench::new(slider, |now| Page::titled().text(20, 42, if now.touches.is_empty() { "50" } else { "20" }));
    assert_eq!((bench.set("Level", "80").outcome, bench.touches()), (Failed, 1));
}

#[test]
fn a_slider_that_shows_a_finer_number_is_set_to_the_nearest_step_but_is_checked_exactly() {
    let slider = "Level = { type = 'slider', box = [10, 100, 300, 30], min = 0, max = 100, step = 1, value = [10, 10, 200, 44] }";
    let mut bench =
        Bench::new(slider, |now| Page::titled().text(20, 42, if now.touches.is_empty() { "50.0" } else { "74.8" }));
    assert_eq!((bench.set("Level", "75").outcome, bench.touches()), (Passed, 1));
    assert_eq!([bench.check("Level", "75"), bench.set("Level", "76").outcome], [Failed; 2]);
}

#[test]
fn a_drag_that_opens_another_screen_ends_the_search() {
    let list = "Names = { type = 'list', box = [10, 60, 200, 130] }";
    let script = |now: &Moment| match now.touches.len() {
        0 => Page::titled().text(20, 100, "Anna").text(20, 160, "Bruno"),
        _ => Page::of(255).text(20, 100, "Call").text(20, 160, "Delete"),
    };
    for mut bench in [Bench::new(list, script), Bench::titled(list, script)] {
        assert_eq!((bench.set("Names", "Delete").outcome, bench.touches()), (Unreadable, 1));
    }
}

#[test]
fn a_list_that_is_slow_to_open_is_not_dragged_before_it_is_there() {
    let mut bench = Bench::new("Names = { type = 'list', box = [10, 60, 200, 130] }", |now| match now.age {
        _ if now.touches.is_empty() => Page::titled().text(20, 100, "Welcome"),
        ..0.8 => Page::titled().text(20, 100, "Welcome").fill([10, 60, 40, 12], [120; 3]),
        _ if now.touches.len() == 1 => Page::titled().text(20, 100, "Anna").text(20, 160, "Bruno"),
        _ => Page::titled().text(20, 100, "Call Bruno"),
    });
    assert_eq!((bench.go().set("Names", "Bruno").outcome, bench.touches()), (Passed, 2));
}

#[test]
fn a_second_equal_button_is_noticed_though_the_first_has_not_moved() {
    let mut bench = Bench::new("Delete = { type = 'button', text = 'Delete' }", |now| {
        Page::titled().text(20, 30, "Delete").text(20, 180, if now.touches.is_empty() { "" } else { "Delete" })
    });
    assert!(bench.set("Delete", "Y").is_pass());
    assert!(bench.set("Delete", "Y").why.unwrap().contains("2 times"));
    assert_eq!(bench.touches(), 1);
}

const POPUP: &str = "Starts = { type = 'time', text = 'Done' }\nOK = { type = 'button', text = 'Accept' }
    [popup.Update]\nshows = 'Update ready'\ndismiss = { box = [250, 100, 40, 40] }";

#[test]
fn a_pop_up_is_not_matched_inside_another_sentence() {
    let mut bench = Bench::new(POPUP, |_| Page::titled().text(20, 100, "No Update ready yet"));
    assert_eq!(bench.go().touches(), 1);
}

#[test]
fn a_button_of_a_pop_up_is_not_pressed_after_the_pop_up_has_gone() {
    let mut bench = Bench::new(POPUP, |now| match now.touches.len() {
        0 => Page::titled().text(20, 100, "Update ready").text(20, 160, "Accept"),
        _ => Page::titled(),
    });
    assert_eq!((bench.set("OK", "Y").outcome, bench.touches()), (Failed, 1));
    assert_eq!(bench.device.take_evidence().popups, ["Update"]);
}

#[test]
fn a_time_is_not_measured_from_the_dismissal_of_a_pop_up() {
    let mut bench = Bench::new(POPUP, |now| match now.touches.len() {
        1 => Page::titled().text(20, 100, "Update ready"),
        touches => {
            Page::titled().text(20, 42, "Ready").text(20, 100, if touches == 2 && now.age > 1.6 { "Done" } else { "" })
        }
    });
    assert_eq!(bench.go().check("Status", "Ready"), Passed);
    assert_eq!(bench.check_max("Starts", 2.0), Unreadable);
}
