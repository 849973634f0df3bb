//! Tests the checks of values that move, that must stay, or that must be whole.

use std::time::Duration;

use super::bench::{Bench, Moment, Page};
use crate::base::Outcome::{self, Failed, Passed, Unreadable};
use crate::base::{Direction, Limits, Mode, Quantity, Value};

const LED: &str = "Led = { type = 'led', box = [250, 20, 20, 20] }";

fn status(text: &str) -> Page {
    Page::titled().text(20, 42, text)
}

/// It shows hundredths, so no two frames are alike.
fn stopwatch(now: &Moment) -> Page {
    status(&format!("04:{:05.2}", 10.0 + now.age))
}

fn text(text: &str) -> Value {
    Value::Plain(text.into())
}

fn at_most(time: &str) -> Value {
    Value::within(Limits::at_most(Quantity::time(time).unwrap()))
}

fn stays(seconds: u64, value: Value) -> Value {
    Value::Stays(Duration::from_secs(seconds), value.into())
}

fn wait(seconds: u64, value: Value) -> Value {
    Value::Wait(Duration::from_secs(seconds), value.into())
}

/// Presses Go on a new device, and checks an object.
fn after_go(script: impl Fn(&Moment) -> Page + 'static, name: &str, value: Value) -> Outcome {
    Bench::titled(LED, script).go().run(name, Mode::Chk, value).outcome
}

#[test]
fn a_value_that_never_stands_still_is_judged_on_single_frames() {
    let outcome = |value| after_go(stopwatch, "Status", value);
    assert_eq!([outcome(at_most("4:20")), outcome(wait(1, at_most("4:05")))], [Passed, Failed]);
    assert_eq!([outcome(at_most("4:05").opposite()), outcome(wait(1, at_most("4:20").opposite()))], [Passed, Failed]);
    assert_eq!([outcome(stays(2, at_most("4:13"))), outcome(stays(3, at_most("4:12")))], [Passed, Failed]);
}

#[test]
fn a_running_value_can_be_stored_but_is_never_generated() {
    let mut bench = Bench::titled("", stopwatch);
    assert_eq!(bench.run("Status", Mode::Gen, wait(1, Value::Capture)).outcome, Unreadable);
    let stored = bench.run("Status", Mode::Gen, wait(0, Value::Stored));
    let seconds = Quantity::read(stored.seen.as_deref().unwrap()).unwrap().value().unwrap() - 250.0;
    assert!(stored.is_pass() && (0.0..0.5).contains(&(bench.seconds() - seconds)), "{stored:?} {}", bench.seconds());
}

#[test]
fn a_stopwatch_is_rising_and_one_that_hangs_is_not() {
    let (rising, hanging) = (|| Value::Trend(Direction::Rising), |_: &Moment| status("04:10.00"));
    assert_eq!([after_go(stopwatch, "Status", rising()), after_go(hanging, "Status", rising())], [Passed, Failed]);
    let opposite = || rising().opposite();
    assert_eq!([after_go(stopwatch, "Status", opposite()), after_go(hanging, "Status", opposite())], [Failed, Passed]);
    let dies = |now: &Moment| if now.touches.is_empty() { status("04:10.00") } else { Page::of(0) };
    assert_eq!(after_go(dies, "Status", opposite()), Unreadable);
}

#[test]
fn a_short_break_at_any_moment_ends_a_stay() {
    for tenths in [3, 9, 10, 11, 17, 29] {
        let from = f64::from(tenths) / 10.0;
        let flickers = move |now: &Moment| {
            status(if !now.touches.is_empty() && (from..from + 0.11).contains(&now.age) { "Fault" } else { "Ready" })
        };
        for value in [text("Ready"), text("Fault").opposite()] {
            assert_ne!(after_go(flickers, "Status", stays(3, value.clone())), Passed, "{value} at {from}");
        }
    }
    assert_eq!(after_go(|_| status("Ready"), "Status", stays(3, text("Fault").opposite())), Passed);
}

#[test]
fn what_must_stay_away_is_not_proved_by_a_screen_that_goes_black() {
    let restarts = |now: &Moment| if (2.0..4.0).contains(&now.age) { Page::of(0) } else { status("Ready") };
    assert_eq!(after_go(restarts, "Status", stays(6, text("Fault").opposite())), Unreadable);
}

#[test]
fn a_cell_waits_as_long_as_it_says() {
    let slow = |now: &Moment| status(if now.age > 8.0 { "Ready" } else { "Busy" });
    let outcomes = [text("Ready"), wait(9, text("Ready")), wait(9, stays(2, text("Ready"))), stays(2, text("Ready"))];
    assert_eq!(outcomes.map(|value| after_go(slow, "Status", value)), [Failed, Passed, Passed, Failed]);
}

#[test]
fn a_light_can_be_required_to_stay_on_or_to_keep_blinking() {
    let blinks_until = |end: f64| {
        move |now: &Moment| {
            let is_lit = now.age > end || now.age % 1.0 < 0.5;
            status("")
                .fill([240, 10, 40, 40], [20; 3])
                .fill([250, 20, 20, 20], if is_lit { [255, 30, 30] } else { [25; 3] })
        }
    };
    let outcome = |end, state| after_go(blinks_until(end), "Led", stays(6, text(state)));
    assert_eq!([outcome(99.0, "blinking"), outcome(4.0, "blinking")], [Passed, Failed]);
    assert_eq!([outcome(0.0, "on"), outcome(99.0, "on")], [Passed, Failed]);
}

#[test]
fn a_text_is_whole_unless_it_has_an_ellipsis_or_runs_into_the_edge_of_its_box() {
    let outcomes = |text: &'static str| {
        // The field ends where the box does.
        let field = move |_: &Moment| status(text).fill([210, 0, 110, 60], [255; 3]);
        [Value::Whole, Value::Whole.opposite()].map(|value| after_go(field, "Status", wait(0, value)))
    };
    assert_eq!(outcomes("Speichern"), [Passed, Failed]);
    assert_eq!(outcomes(""), [Failed, Failed]);
    for shortened in ["Speiche…", "Spei...ern"] {
        assert_eq!(outcomes(shortened), [Failed, Passed], "{shortened}");
    }
    // A text that is cut between two letters ends just short of the edge, which is only doubtful.
    let texts = [
        "Einstellungen speichern",
        "Alle Einstellungen sichern",
        "Save all of my own work",
        "Wiederherstellen und",
        "Il y a un fil ici et là",
    ];
    let cut = texts.map(|text| outcomes(text)[0]);
    assert!(!cut.contains(&Passed) && cut.contains(&Failed), "{cut:?}");
}

#[test]
fn a_short_text_at_the_right_of_its_box_is_whole() {
    assert_eq!(after_go(|_| Page::titled().text(160, 42, "Aus"), "Status", Value::Whole), Passed);
}
