//! Tests that a wrong device does not pass, and that the right device beside it does.

use super::bench::{Bench, Moment, Page};
use crate::base::Outcome::{Failed, Passed, Unreadable};
use crate::base::{Mode, Stop, Value};
use crate::device::Observation;
use crate::device::step_result::StepError;

const TOAST: &str = "Toast = { type = 'label', box = [10, 100, 200, 44], transient = true }";

fn status(text: &str) -> Page {
    Page::titled().text(20, 42, text)
}

/// A device that shows a toast between two times after a touch.
fn toasting(text: &'static str, from: f64, to: f64) -> impl Fn(&Moment) -> Page {
    move |now| {
        let shows = !now.touches.is_empty() && (from..to).contains(&now.age);
        status("Ready").text(20, 132, if shows { text } else { "" })
    }
}

/// A bar that grows with time, except during a pause.
fn growing(pause: std::ops::Range<f64>, end: f64) -> impl Fn(&Moment) -> Page {
    move |now| {
        let age = if now.touches.is_empty() { 0.0 } else { now.age.min(end) };
        let worked = age - (age.clamp(pause.start, pause.end) - pause.start);
        Page::titled().fill([10, 100, (worked * 10.0) as u32 * 20, 30], [0, 0, 200])
    }
}

#[test]
fn what_an_object_showed_two_touches_ago_does_not_make_an_old_value_new() {
    let mut bench = Bench::new("", |now| match now.touches.len() {
        0 => status("Idle"),
        2 if now.age > 0.7 => status("Error"),
        _ => status("Done"),
    });
    assert_eq!(bench.check("Status", "Idle"), Passed);
    assert_eq!(bench.go().go().check("Status", "Done"), Failed);
}

#[test]
fn a_value_that_changes_with_the_touch_costs_no_quiet_time() {
    let mut bench = Bench::titled("", |now| status(if now.touches.is_empty() { "Idle" } else { "Done" }));
    let start = bench.seconds();
    assert_eq!(bench.go().check("Status", "Done"), Passed);
    assert!(bench.seconds() - start < 0.5, "{}", bench.seconds() - start);
}

#[test]
fn a_change_in_another_table_cell_does_not_make_an_old_cell_new() {
    let mut bench = Bench::titled("T = { type = 'table', box = [5, 60, 310, 130] }", |now| {
        let (pressed, is_late) = (!now.touches.is_empty(), now.age > 0.7);
        let page =
            Page::titled().text(20, 90, "City").text(200, 90, "Rain").text(20, 130, "Oslo").text(20, 170, "Rome");
        page.text(200, 130, if pressed && is_late { "48" } else { "25" }).text(
            200,
            170,
            if pressed { "63" } else { "36" },
        )
    });
    assert_eq!(bench.go().check("T[Oslo;Rain]", "25"), Failed);
}

#[test]
fn a_dead_screen_passes_no_negative_check_and_gives_no_capture() {
    let objects = "Error = { type = 'label', text = 'Error' }\nLamp = { type = 'led', box = [250, 20, 20, 20] }
                   Names = { type = 'list', box = [10, 60, 200, 130] }";
    for (titled, dead) in [(false, Page::of(0)), (false, Page::of(128)), (true, Page::of(90).text(20, 42, "Panic"))] {
        let script = move |now: &Moment| if now.touches.is_empty() { Page::titled() } else { dead.clone() };
        let mut bench = if titled { Bench::titled(objects, script) } else { Bench::new(objects, script) };
        let outcomes = [
            bench.go().check_not("Status", "Error"),
            bench.check("Error", ""),
            bench.check("Lamp", "off"),
            bench.check_not("Names", "Anna"),
            bench.run("Status", Mode::Gen, Value::Capture).outcome,
            bench.run("Error", Mode::Atr, Value::Plain("visible:0".into())).outcome,
        ];
        assert_eq!((outcomes, bench.touches()), ([Unreadable; 6], 1));
    }
}

#[test]
fn a_screen_that_is_blank_while_it_loads_is_judged_when_it_is_back() {
    let loading =
        |text| move |now: &Moment| if now.touches.len() == 1 && now.age < 2.0 { Page::of(255) } else { status(text) };
    assert_eq!(Bench::titled("", loading("Error")).go().check("Status", ""), Failed);
    assert_eq!(Bench::titled("", loading("")).go().check("Status", ""), Passed);
}

#[test]
fn a_display_is_off_only_when_it_is_blank_and_dark() {
    let outcomes = |page: Page| {
        let mut bench = Bench::new("Panel = { type = 'display' }", move |_| page.clone());
        ["on", "off", "blank"].map(|state| bench.check("Panel", state))
    };
    assert_eq!(outcomes(Page::of(5)), [Failed, Passed, Passed]);
    assert_eq!(outcomes(Page::of(90)), [Failed, Unreadable, Passed]);
    assert_eq!(outcomes(Page::of(255)), [Failed, Failed, Passed]);
    assert_eq!(outcomes(Page::titled()), [Passed, Failed, Failed]);
}

#[test]
fn a_clock_does_not_spoil_an_absence_and_a_blinking_text_does() {
    let outcome = |alarm: &'static str| {
        let mut bench = Bench::new("Error = { type = 'label', text = 'Error' }", move |now| {
            let page = Page::titled().text(240, 30, &format!("{:.1}", now.age));
            page.text(20, 150, if (now.age * 4.0) as u32 % 4 == 3 { alarm } else { "" })
        });
        bench.check("Error", "")
    };
    assert_eq!(outcome(""), Passed);
    assert_ne!(outcome("Error"), Passed);
}

#[test]
fn a_text_that_slides_into_place_is_found_whenever_it_stops() {
    for frames in 4..14 {
        let mut bench = Bench::new("Title = { type = 'label', text = 'PIN' }", move |now| {
            Page::titled().text(20 + 6 * u16::saturating_sub(frames, (now.age * 20.0).round() as u16), 130, "PIN")
        });
        assert_eq!(bench.go().run("Title", Mode::Atr, Value::Plain("visible:1".into())).outcome, Passed, "{frames}");
    }
}

#[test]
fn absences_on_a_screen_that_stands_still_share_one_quiet_time() {
    let objects = "A = { type = 'label', text = 'Error' }\nB = { type = 'label', text = 'Offline' }";
    let mut bench = Bench::new(objects, |_| status("Ready"));
    assert_eq!([bench.go().check("A", ""), bench.check("B", ""), bench.check_not("Status", "Busy")], [Passed; 3]);
    assert!(bench.seconds() < 2.0, "{}", bench.seconds());
}

#[test]
fn a_text_is_a_whole_label_unless_its_object_asks_for_a_phrase() {
    let objects = "Whole = { type = 'label', text = 'Connected' }\nSave = { type = 'button', text = 'Save' }
                   Part = { type = 'label', text = 'Connected', in_phrase = true }
                   Alone = { type = 'label', text = 'Connected', in_phrase = false }
                   T = { type = 'table', box = [5, 100, 310, 95] }";
    let mut bench = Bench::new(objects, |_| {
        let page = status("Not Connected").text(20, 85, "Never Save").text(20, 130, "City").text(200, 130, "Rain");
        page.text(20, 175, "New York").text(200, 175, "25")
    });
    let [whole, part] = ["Whole", "Part"].map(|name| bench.run(name, Mode::Chk, Value::Plain("Connected".into())));
    assert_eq!([whole.outcome, part.outcome], [Failed, Passed]);
    assert_eq!([whole.seen.unwrap(), part.seen.unwrap()], ["Not Connected"; 2]);
    assert_eq!(bench.run("Whole", Mode::Gen, Value::Capture).outcome, Unreadable);
    assert_eq!(["Whole", "Part", "Alone"].map(|name| bench.check(name, "")), [Unreadable, Failed, Passed]);
    let hidden = |name| bench.run(name, Mode::Atr, Value::Plain("visible:0".into())).outcome;
    assert_eq!(["Whole", "Alone"].map(hidden), [Unreadable, Passed]);
    assert_eq!([bench.check("T[York;Rain]", "25"), bench.check("T[New York;Rain]", "25")], [Failed, Passed]);
    assert_eq!((bench.set("Save", "Y").outcome, bench.touches()), (Failed, 0));
}

#[test]
fn a_toast_is_seen_during_a_wait_and_is_in_doubt_if_nobody_watched() {
    let bench = |text| Bench::new(TOAST, toasting(text, 1.5, 1.9));
    assert_eq!(bench("Error").anticipate("Toast").go().wait(3).check("Toast", ""), Failed);
    assert_eq!(bench("Error").anticipate("Toast").go().wait(3).check("Toast", "Error"), Passed);
    assert_eq!(bench("").anticipate("Toast").go().wait(3).check("Toast", ""), Passed);
    assert_eq!(bench("Error").go().wait(3).check("Toast", ""), Unreadable);
}

#[test]
fn a_toast_is_seen_by_every_check_after_its_touch() {
    let mut bench = Bench::new(TOAST, toasting("Error", 0.3, 0.6));
    assert_eq!(bench.anticipate("Toast").go().check("Status", "Ready"), Passed);
    assert_eq!([bench.check_not("Toast", "Offline"), bench.check_not("Toast", "Error")], [Passed, Failed]);
}

#[test]
fn a_toast_that_was_expected_can_be_checked_to_go() {
    let mut bench = Bench::new(TOAST, toasting("Saved", 0.3, 1.5));
    assert_eq!(bench.anticipate("Toast").go().check("Toast", "Saved"), Passed);
    assert_eq!(bench.wait(2).check("Toast", ""), Passed);
}

#[test]
fn a_frozen_device_meets_no_time_limit() {
    let timer = "Starts = { type = 'time', text = 'Done' }";
    assert_eq!(Bench::new(timer, |_| status("Done")).go().check_max("Starts", 2.0), Unreadable);
    assert_eq!(Bench::new(timer, |_| status("Done")).anticipate("Starts").go().check_max("Starts", 2.0), Unreadable);
    let instant = |now: &Moment| status(if now.touches.is_empty() { "Idle" } else { "Done" });
    assert_eq!(Bench::new(timer, instant).anticipate("Starts").go().check_max("Starts", 2.0), Passed);
}

#[test]
fn a_motion_that_hangs_or_crashes_has_not_ended() {
    let objects = "Ends = { type = 'time', box = [10, 100, 300, 30] }
                   Stall = { type = 'fps', box = [10, 100, 300, 30], measure = 'stall' }";
    for (name, limit) in [("Ends", 1.4), ("Stall", 0.3)] {
        assert_eq!(Bench::new(objects, growing(0.6..2.6, 3.4)).go().check_max(name, limit), Failed, "{name}");
        assert_eq!(Bench::new(objects, growing(0.0..0.0, 1.0)).go().check_max(name, limit), Passed, "{name}");
    }
    let crashing = |now: &Moment| if now.age > 0.3 { Page::of(0) } else { Page::titled() };
    assert_eq!(Bench::new(objects, crashing).go().check_max("Ends", 1.4), Unreadable);
}

#[test]
fn an_item_that_crashes_the_device_has_not_opened() {
    let mut bench = Bench::new("Apps = { type = 'list', box = [10, 60, 200, 130] }", |now| {
        if now.touches.is_empty() { Page::titled().text(20, 100, "Music") } else { Page::of(0) }
    });
    assert_eq!((bench.set("Apps", "Music").outcome, bench.touches()), (Unreadable, 1));
}

#[test]
fn a_panic_while_a_picture_is_judged_ends_only_the_test() {
    let mut bench = Bench::new("", |_| status("Ready"));
    let look = Observation::over(bench.device.whole_screen());
    let stopped = bench.device.observe::<()>(look, |_| panic!("a planted defect"));
    assert!(matches!(stopped, Err(StepError::Stop(Stop::Test(_)))));
    assert_eq!(bench.check("Status", "Ready"), Passed);
}
