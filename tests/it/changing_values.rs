//! Values that move, that must stay, or that depend on the time or the language, checked through the simulated camera.

use serde_json::Value;

use crate::example::Example;
use crate::language::{one_test, project, refused};

const START: [&str; 4] = ["Any: Home=Y", "Home: All apps=Y", "Apps: App=Clock", "Stopwatch: Reset=Y | Start=Y"];

/// The outcome of each check, of a test that starts the stopwatch and goes on after a failure.
fn outcomes(bugs: &str, blocks: &[&str]) -> Vec<Value> {
    let example = Example::new(&format!("bugs = [{bugs}]"));
    example.tests(&[("t", &[&START[..], blocks].concat())]).tapsheet("run t.xlsx --out out --on-fail continue");
    let steps = example.0.events("out", "step").into_iter();
    steps.filter(|step| step["kind"] == "check").map(|step| step["outcome"].clone()).collect()
}

#[test]
fn the_example_of_the_stopwatch_passes() {
    Example::new("").0.tapsheet("run workbooks/stopwatch.xlsx").exits(0).says("3 passed");
}

#[test]
fn a_running_stopwatch_meets_true_limits_and_no_false_ones() {
    let right = "Stopwatch CHK: Time=<<between 0:00 0:09>> | Time=<<wait 0 <<store t>>>> | Time=<<above ${t}+2>> \
                 | Time=<<stays 3 <<rising>>>> | Time=<<not <<falling>>>>";
    assert_eq!(outcomes("", &[right]), ["passed"; 4]);
    let wrong = "Stopwatch CHK: Time=<<stays 4 <<below 0:03>>>> | Time=<<falling>> | Time=<<not <<rising>>>> \
                 | Time=<<wait 1 <<near 1:00 0:05>>>> | Time=<<wait 1 00:00.0>>";
    assert_eq!(outcomes("", &[wrong]), ["failed"; 5]);
}

#[test]
fn a_stopwatch_that_hangs_or_jumps_back_is_never_rising() {
    let checks = ["Stopwatch CHK: Time=<<rising>> | Time=<<stays 4 <<rising>>>>"];
    for bug in ["'stopwatch-hangs'", "'stopwatch-jumps-back'"] {
        assert_eq!(outcomes(bug, &checks), ["failed"; 2], "{bug}");
    }
}

#[test]
fn a_slider_is_set_to_within_a_tolerance_and_left_alone_if_it_is_there() {
    let blocks = ["Home: Settings=Y", "Settings: Tab=Display | Brightness=<<near 80 3>> | Brightness=<<near 75 10>>"];
    let example = Example::new("");
    let steps = example.run(&blocks, 0);
    let [.., moved, left] = &steps[..] else { panic!("{steps:?}") };
    let number: f64 = moved["seen"].as_str().unwrap().trim_end_matches([' ', '%']).parse().unwrap();
    assert!((77.0..=83.0).contains(&number) && moved["touches"].is_array(), "{moved}");
    assert_eq!((&left["seen"], &left["touches"]), (&moved["seen"], &Value::Null));
    example
        .tests(&[("t", &["Settings: Brightness=<<near 120 5>>"])])
        .tapsheet("check t.xlsx")
        .exits(2)
        .says("0 to 100");
}

#[test]
fn a_display_can_be_required_to_stay_on_or_dark() {
    let example =
        Example::new("").mapping("[screen.Case.objects]\nPower = { type = 'hardkey' }\nLit = { type = 'display' }");
    example.run(&["Case: Lit=<<stays 2 on>> | Power=Y | Lit=<<stays 2 blank>> | Lit=<<stays 2 on>>"], 1);
    assert_eq!(example.findings().len(), 1, "{:?}", example.findings());
}

#[test]
fn a_mistake_in_a_form_is_refused_with_what_to_write() {
    for (cell, message) in [
        ("<<near 21>>", "takes a number and a tolerance"),
        ("<<wait Ready>>", "write <<wait 10 Ready>>"),
        ("<<wait 10 s Ready>>", "with no unit"),
        ("<<stays 2 <<wait 5 Ready>>>>", "the order is"),
        ("<<raising>>", "did you mean \"rising\"?"),
        ("<<above 4:75>>", "is not a time"),
        ("<<between 5:00 4:00>>", "put the lower limit first"),
        ("<<above ${before}+1>>", "the variable \"before\" has no value"),
    ] {
        refused(&[("T", &one_test("Form", cell))]).says(message).says("cell C4");
    }
}

#[test]
fn the_language_is_a_variable_unless_the_tester_has_one_of_that_name() {
    let table = one_test("Form", "in ${language}");
    let with_texts = project(&[("T", &table), ("Texts", "Name|en|de\nhi|Hello|Hallo")]);
    for (options, shown) in [("", "in en"), ("--lang DE", "in de"), ("--lang de --var language=own", "in own")] {
        with_texts.tapsheet(&format!("steps a.xlsx {options}")).exits(0).says(shown);
    }
    let without_texts = project(&[("T", &table)]);
    assert_eq!(without_texts.tapsheet("steps a.xlsx --lang fr").exits(0).says("in fr").stderr, "");
    without_texts.tapsheet("check a.xlsx").exits(2).says("give --lang");
}

#[test]
fn each_screen_is_pictured_once_in_each_language() {
    let project = Example::new("").0;
    let table = "IDX|Name|1|2|setup\nx|Testsequence|Home⏎Calculator|Home⏎Calculator|Any\nx|Any\n|Home|||Y
        x|Home\n|Calculator|Y|Y\nx|Calculator\n|Display|<<whole>>|0";
    let (suite, texts) = ("table|lang\n#T|en\n#T|de", "Name|en|de\nhi|Hello|Hallo");
    project.book("t.xlsx", &[("Suite", suite), ("T", table), ("Texts", texts)]);
    project.tapsheet("run t.xlsx --out out");
    let pictures = project.events("out", "screen-picture");
    let titles: Vec<String> = pictures.iter().map(|it| format!("{} {}", it["screen"], it["language"])).collect();
    assert_eq!(titles.join(", ").replace('"', ""), "Home en, Calculator en, Home de, Calculator de");
    for picture in pictures {
        let picture = image::open(project.path("out").join(picture["picture"].as_str().unwrap())).unwrap();
        assert_eq!(picture.width() * 800 / 480, picture.height());
    }
}
