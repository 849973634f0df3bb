//! Tests the simulated oven, its example workbook, and the manual's page on instruments.

use super::consoles::statuses;
use crate::example::Example;
use crate::manual::Chapter;

/// The example project, on the oven's rig with these bugs.
fn oven(bugs: &str) -> Example {
    let example = Example::new("");
    let rig = example.0.read("rigs/oven.toml").replace("oven = true", &format!("oven = true\nbugs = [{bugs}]"));
    example.0.write("rig.toml", rig);
    example
}

const ON: [&str; 2] = ["Bench: Power=on", "Oven CHK: Status=Ready"];

#[test]
fn the_example_passes_and_each_planted_bug_fails_its_own_tests() {
    for (bugs, expected, finding) in [
        ("", "passed passed passed passed passed", ""),
        ("'oven-boots-slowly'", "failed passed passed passed passed", "Boot: 4.9"),
        ("'oven-alarm-is-short'", "passed passed passed passed failed", "Beeps: 2"),
        ("'oven-panics'", "passed passed passed failed failed", "console: PANIC"),
    ] {
        let example = oven(bugs);
        let ran = example.0.tapsheet("run workbooks/oven.xlsx --out out");
        assert_eq!(statuses(&example.0), expected, "{ran:?}");
        assert!(example.findings().concat().starts_with(finding), "{:?}", example.findings());
    }
}

#[test]
fn no_wrong_expectation_passes() {
    let wrong = [
        "Beeps=2",
        "Beeps=4",
        "Beeps=0",
        "Sound=silence",
        "Pitch=<<max 2900>>",
        "Delay=<<max 0.2>>",
        "Delay=<<min 0.6>>",
        "Reply=ready",
        "Reply=<<not <<contains E42>>>>",
        "Reply=<<clear>>",
        "Heater=on",
        "Current=<<min 8>>",
        "Voltage=24.1",
    ];
    let alarms = wrong.map(|cell| format!("Bench: Probe=320|{cell}"));
    let start = "Oven: Start=Y|Status=Heating";
    let blocks = alarms.each_ref().map(|alarm| ["Bench: Power=off|Probe=20", ON[0], start, alarm]);
    let names: Vec<String> = (0..wrong.len()).map(|index| format!("t{index}")).collect();
    let example = oven("");
    let tests: Vec<(&str, &[&str])> =
        names.iter().zip(&blocks).map(|(name, test)| (name.as_str(), &test[..])).collect();
    example.tests(&tests).tapsheet("run t.xlsx --out out").exits(1);
    assert_eq!(statuses(&example.0), ["failed"; 13].join(" "), "{:?}", example.findings());
}

#[test]
fn waiting_staying_trends_and_loops_work_on_instruments() {
    let alarm = "Bench: Probe=320|Pitch=<<near 3000 20>>|Beeps=<<not 2>>|Sound=<<wait 9 <<stays 2 <<not tone>>>>>>";
    let heats =
        "Bench: Current=<<stays 3 <<near 8.3 2%>>>>|Reply=<<stays 3 <<not <<contains E42>>>>>>|Beeps=<<stays 3 0>>";
    let (example, heating) = (oven(""), [ON[0], "Oven: Start=Y"]);
    example.run(&[&heating[..], &[heats, alarm]].concat(), 0);
    example.run(&[&heating[..], &["Bench: Probe=320|Heater=<<stays 3 on>>"]].concat(), 1);
    example.run(&[&heating[..], &["Bench: Voltage=<<rising>>"]].concat(), 1);

    let table = "IDX|Name|1
        x|Testsequence|Bench⏎Oven⏎Bench:ask⏎UNTIL~Bench:low~9⏎Bench:turn⏎Bench:ask⏎<<END>>⏎Oven:end
        x|Bench|\n|Power|on\nx|Oven|\nx|Bench:ask|\n|Command|target\nx|Bench:turn|\n|Knob|left 2
        x|Bench:low|CHK\n|Reply|target = 150\nx|Oven:end|CHK\n|Target|150 °C";
    example.0.book("t.xlsx", &[("T", table)]);
    example.0.tapsheet("run t.xlsx").exits(0);
}

#[test]
fn a_failing_step_has_the_log_on_the_clock_of_the_run() {
    let steps = oven("").run(&[ON[0], ON[1], "Bench: Command=version|Reply=firmware 3"], 1);
    let failed = steps.last().unwrap();
    let lines: Vec<_> =
        failed["log"].as_array().unwrap().iter().filter(|line| line["instrument"] == "console").collect();
    assert_eq!(lines.iter().map(|line| &line["text"]).collect::<Vec<_>>(), ["ready", "version", "firmware 2.4.1"]);
    assert!((lines[2]["at"].as_f64().unwrap() - failed["at"].as_f64().unwrap() - 0.05).abs() < 0.01);
}

#[test]
fn a_panic_after_the_last_press_fails_that_test() {
    let example = oven("'oven-panics'");
    example.tests(&[("a", &[ON[0], "Oven: Start=Y"]), ("b", &[ON[0]])]).tapsheet("run t.xlsx --out out").exits(1);
    assert_eq!(statuses(&example.0), "failed passed");
}

#[test]
fn a_relay_holds_a_key_for_as_long_as_the_cell_says() {
    let alarm = [ON[0], "Oven: Start=Y", "Bench: Probe=320|Beeps=3|Probe=20|Stop=Y", "Oven CHK: Status=Too hot"];
    oven("").run(&[&alarm[..], &["Bench: Stop=hold 2.5", ON[1]]].concat(), 0);
}

#[test]
fn mistakes_are_found_before_anything_moves() {
    for (cell, message) in [
        ("Probe=500", "goes from -40 to 400"),
        ("Probe=20 K", "not one plain number in °C"),
        ("Command=a⏎b", "must be one line"),
        ("Knob=up", "cannot be turned"),
        ("Pitch=3000", "never exactly"),
        ("Sound=loud", "is no sound"),
    ] {
        oven("").tests(&[("t", &[&format!("Bench: {cell}")])]).tapsheet("check t.xlsx").exits(2).says(message);
    }
    for (old, new, message) in [
        ("[instrument.probe]", "[instrument.prob]", "did you mean \"prob\""),
        ("fail_on", "failon", "unknown key `failon`"),
        ("\"PANIC\"", "\"\"", "matches every line"),
        ("coil = 0", "path = '/on'", "`path` means nothing to it"),
        ("oven = true", "", "is wired to nothing"),
    ] {
        let Example(project) = oven("");
        project.write("rig.toml", project.read("rig.toml").replace(old, new));
        project.tapsheet("check workbooks/oven.xlsx").exits(2).says(message);
    }
}

#[test]
fn the_manual_tests_the_oven_from_power_on_to_its_alarm() {
    let (Example(project), chapter) = (oven(""), Chapter::open("docs/instruments.md"));
    project.book("workbooks/alarm.xlsx", &[("Sheet1", &chapter.table("IDX | Name"))]);
    chapter.follow(&project).says("1 passed").says("the instrument \"microphone\" hears the room");
    let (rig, map): (Vec<_>, Vec<_>) = chapter.blocks("toml").into_iter().partition(|it| it.contains("[instrument."));
    let objects = format!("extend = 'oven'\n[screen.Manual.objects]\n{}", map.concat());
    project.write("gui-maps/manual.toml", objects);
    let tables =
        rig.iter().flat_map(|block| block.parse::<toml::Table>().unwrap()["instrument"].as_table().unwrap().clone());
    let mut whole: toml::Table = project.read("rig.toml").replace("map = \"oven\"", "map = 'manual'").parse().unwrap();
    whole["instrument"].as_table_mut().unwrap().extend(tables);
    project.write("rig.toml", whole.to_string());
    project.tapsheet("check workbooks/alarm.xlsx").exits(0);
}
