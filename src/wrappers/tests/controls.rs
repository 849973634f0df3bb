//! Tests marks, bars, tables and attributes on drawn screens.

use super::bench::{Bench, Moment, Page};
use crate::base::Outcome::{self, Failed, Passed, Unreadable};
use crate::base::{Mode, Value};

const BLUE: [u8; 3] = [30, 100, 220];
const WHITE: [u8; 3] = [255; 3];

fn attribute(bench: &mut Bench, name: &str, line: &str) -> Outcome {
    bench.run(name, Mode::Atr, Value::Plain(line.into())).outcome
}

/// A checkbox at this x in the row of y = 100. Its states are 0 for off, 1 for on and 2 for mixed.
fn checkbox(page: Page, x: u32, state: usize) -> Page {
    let page = page.fill([x, 88, 24, 24], if state == 0 { [90; 3] } else { BLUE });
    match state {
        0 => page.fill([x + 2, 90, 20, 20], WHITE),
        1 => (0..14).fold(page, |page, step| page.fill([x + 4 + step, 103 - step.abs_diff(4), 2, 3], WHITE)),
        _ => page.fill([x + 5, 99, 14, 3], WHITE),
    }
}

#[test]
fn a_checkbox_has_three_states_and_is_found_on_either_side_of_its_label() {
    for x in [30, 270] {
        for state in 0..3 {
            let mut bench = Bench::new("All = { type = 'checkbox', text = 'Select all' }", move |_| {
                checkbox(Page::titled().text(66, 109, "Select all"), x, state)
            });
            let expected: [Outcome; 3] = std::array::from_fn(|cell| if cell == state { Passed } else { Failed });
            assert_eq!(["N", "Y", "mixed"].map(|cell| bench.check("All", cell)), expected, "at {x}");
        }
    }
}

#[test]
fn a_mixed_checkbox_is_pressed_until_it_has_the_wanted_state() {
    for (cell, presses) in [("mixed", 0), ("Y", 1), ("N", 2)] {
        let mut bench = Bench::new("All = { type = 'checkbox', box = [24, 82, 36, 36] }", |now| {
            checkbox(Page::titled(), 30, 2 - now.touches.len().min(2))
        });
        assert_eq!((bench.set("All", cell).outcome, bench.touches()), (Passed, presses), "{cell}");
    }
}

#[test]
fn a_box_with_no_mark_in_it_is_neither_on_nor_off() {
    let mut bench =
        Bench::new("All = { type = 'checkbox', box = [24, 82, 36, 36] }", |_| Page::titled().text(34, 109, "A"));
    assert_eq!([bench.check("All", "N"), bench.check("All", "Y")], [Unreadable; 2]);
}

#[test]
fn a_progress_bar_is_read_in_per_cent_and_is_full_only_when_it_is() {
    let bar = |filled: u32| {
        Bench::new("Bar = { type = 'progress', box = [6, 96, 308, 22] }", move |_| {
            Page::titled().fill([10, 100, 300, 14], [215; 3]).fill([10, 100, filled, 14], BLUE)
        })
    };
    assert_eq!(["62", "58", "66"].map(|cell| bar(186).check("Bar", cell)), [Passed, Failed, Failed]);
    assert_eq!([300, 294, 0].map(|filled| bar(filled).check("Bar", "100")), [Passed, Failed, Failed]);
    assert_eq!([0, 9].map(|filled| bar(filled).check("Bar", "0")), [Passed, Failed]);
    assert_eq!([120, 150, 180].map(|filled| bar(filled).check_max("Bar", 50.0)), [Passed, Unreadable, Failed]);
}

#[test]
fn the_selected_tab_is_told_without_a_press() {
    let tabs = |underline: [u32; 4]| {
        Bench::new("Tab = { type = 'tabs', box = [0, 70, 320, 56] }", move |_| {
            Page::titled().text(10, 105, "Home").text(115, 105, "Sound").text(230, 105, "Alarm").fill(underline, BLUE)
        })
    };
    let mut bench = tabs([105, 116, 92, 4]);
    assert_eq!(["selected:Sound", "selected:Home"].map(|line| attribute(&mut bench, "Tab", line)), [Passed, Failed]);
    assert_eq!(bench.touches(), 0);
    assert_eq!(attribute(&mut tabs([0; 4]), "Tab", "selected:Home"), Unreadable);
}

#[test]
fn a_text_that_is_only_a_little_paler_is_neither_enabled_nor_disabled() {
    for (grey, outcomes) in [(0, [Passed, Failed]), (75, [Unreadable; 2]), (165, [Failed, Passed])] {
        let mut bench = Bench::new("Send = { type = 'button', text = 'Send' }", move |_| {
            Page::of(255).text(20, 100, "Send").lightened(grey).text(150, 100, "Cancel").text(20, 40, "Message")
        });
        assert_eq!(["enabled:1", "enabled:0"].map(|line| attribute(&mut bench, "Send", line)), outcomes, "{grey}");
    }
}

#[test]
fn a_mark_with_no_label_is_greyed_out_only_beside_a_stronger_one() {
    let map =
        "Pale = { type = 'checkbox', box = [24, 82, 36, 36] }\nOther = { type = 'checkbox', box = [84, 82, 36, 36] }";
    let outcomes = |other: u8| {
        let frame =
            |page: Page, x: u32, grey: u8| page.fill([x, 88, 24, 24], [grey; 3]).fill([x + 2, 90, 20, 20], WHITE);
        let mut bench = Bench::new(map, move |_| frame(frame(Page::titled(), 30, 195), 90, other));
        ["Pale", "Other"].map(|name| attribute(&mut bench, name, "enabled:1"))
    };
    assert_eq!([outcomes(70), outcomes(195)], [[Failed, Passed], [Unreadable; 2]]);
}

#[test]
fn a_table_is_scrolled_under_its_titles_until_the_row_shows() {
    const TOWNS: [&str; 8] = ["Oslo", "Bern", "Rome", "Paris", "Madrid", "Dublin", "Prague", "Athens"];
    let table = "Rain = { type = 'table', box = [0, 0, 320, 196], row = 'Prague', column = 'Rain', scrolls = true }";
    let script = |now: &Moment| {
        // A drag upwards begins in the lower half.
        let step = |top: usize, y: f32| if y > 115.0 { (top + 2).min(4) } else { top.saturating_sub(2) };
        let top = now.touches.iter().fold(0, |top, touch| step(top, touch.y));
        let titles = Page::titled().text(20, 28, "Town").text(200, 28, "Rain");
        (0..4).fold(titles, |page, row| {
            let (y, index) = (68 + 38 * row as u16, top + row);
            page.text(20, y, TOWNS[index]).text(200, y, &(21 + index).to_string())
        })
    };
    let mut bench = Bench::new(table, script);
    assert_eq!([bench.check("Rain", "27"), bench.check("Rain", "26")], [Passed, Failed]);
    assert_eq!(bench.touches(), 2);
}
