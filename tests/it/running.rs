//! Runs on the simulated phone: what follows a failure, a rig fault or Ctrl-C, what GEN captures, and the reports.

use serde_json::Value;

use crate::support::Project;

const MAP: &str = r#"
size = [480, 800]
[screen.Home.objects]
Home = { type = "button", box = [180, 750, 120, 50] }
Calculator = { type = "button", box = [19, 393, 218, 124] }
[screen.Settings]
shows = "Settings"
within = [8, 50, 300, 56]
[screen.Settings.objects]
Back = { type = "button", box = [60, 750, 120, 50] }
[screen.Calc]
shows = "Calculator"
within = [8, 50, 300, 56]
[screen.Calc.objects]
Display = { type = "label", box = [18, 118, 444, 88] }
Unread = { type = "led", box = [446, 12, 16, 16] }
Clear = { type = "button", box = [15, 227, 108, 90] }
Keys = { type = "keypad", keys = { "7" = [69, 372], "8" = [183, 372], "6" = [297, 476], "*" = [411, 476], "=" = [297, 684] } }
Code = { type = "keypad", secret = true, keys = { "7" = [69, 372], "8" = [183, 372], "6" = [297, 476] } }
"#;

/// The rows of every table here. A test is its name, its sequence, and its cells for the rows from 7 on:
/// Keys, the mode, Display, Display again, and Keys again.
pub fn table(tests: &[[&str; 7]]) -> String {
    let row = |names: &str, index: Option<usize>, setup: &str| {
        let cells: Vec<&str> = tests.iter().map(|test| index.map_or("", |index| test[index])).collect();
        format!("{names}|{setup}|{}\n", cells.join("|"))
    };
    [
        row("IDX|Name", Some(0), "setup|teardown"),
        row("x|Testsequence", Some(1), "Home⏎Calc:enter|Home"),
        row("x|Home", None, "|"),
        row("|Calculator", None, "Y|"),
        row("|Home", None, "|Y"),
        row("x|Calc:enter", None, "|"),
        row("|Clear", None, "Y|"),
        row("|Keys", Some(2), "|"),
        row("x|Calc:result", Some(3), "|"),
        row("|Display", Some(4), "|"),
        row("|Display", Some(5), "|"),
        row("|Keys", Some(6), "|"),
    ]
    .concat()
}

pub const BOTH: &str = "Calc:enter⏎Calc:result";
pub const RIGHT: [&str; 7] = ["right", BOTH, "7*6=", "CHK", "42", "", ""];
pub const WRONG: [&str; 7] = ["wrong", BOTH, "7*6=", "CHK", "43", "<<min 40>>", "8"];

pub fn project(sheets: &[(&str, &str)]) -> Project {
    let project = Project::new("rig = \"rig.toml\"\ntimeout_s = 1.5\ncall_timeout_s = 1");
    project.write("gui-maps/phone.toml", MAP);
    project.write("rig.toml", "[sim]");
    project.book("a.xlsx", sheets);
    project
}

/// `name status` of each test that came to an end, in that order.
pub fn results(project: &Project) -> Vec<String> {
    let tests = project.events("out", "test-selected");
    let result = |end: &Value| {
        format!("{} {}", tests[end["test"].as_u64().unwrap() as usize]["name"], end["status"]).replace('"', "")
    };
    project.events("out", "test-ended").iter().map(result).collect()
}

/// The cells of the steps on objects that one test made.
pub fn cells(project: &Project, test: usize) -> String {
    let steps =
        project.events("out", "step").into_iter().filter(|step| step["test"] == test && step["object"].is_string());
    let address = |cell: &Value| {
        format!("{}{}", char::from(b'A' + cell["column"].as_u64().unwrap() as u8), cell["row"].as_u64().unwrap() + 1)
    };
    steps.map(|step| address(&step["cell"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn after_a_failure_the_checks_are_read_nothing_is_pressed_and_the_teardown_runs() {
    let project = project(&[("T", &table(&[WRONG, RIGHT]))]);
    project
        .tapsheet("run a.xlsx --out out")
        .exits(1)
        .says("T!E10 Display: expected \"43\", saw \"42\"")
        .says("results.xlsx");
    assert_eq!(results(&project), ["wrong failed", "right passed"]);
    assert_eq!(cells(&project, 0), "C4 C7 E8 E10 E11 D5");
    project.tapsheet("run a.xlsx --out out --tests wrong --on-fail continue").exits(1);
    assert_eq!(cells(&project, 0), "C4 C7 E8 E10 E11 E12 D5");
}

#[test]
fn every_report_tells_the_same_story_and_keeps_text_as_text() {
    let markup = ["<i>&\u{1}", BOTH, "7", "CHK", "=1+1</td><script>", "", ""];
    let idle = ["idle", "Calc:enter", "7", "", "", "", ""];
    let project = project(&[("Summary", &table(&[idle, markup, RIGHT]))]);
    project
        .tapsheet("run a.xlsx --out out --var build=1.4")
        .exits(1)
        .says("2 passed (1 with nothing checked), 1 failed");

    let junit = project.read("out/junit.xml");
    assert!(
        junit.contains(r#"tests="3""#)
            && junit.contains(r#"failures="1""#)
            && junit.contains("this test checks nothing")
    );
    let attachment = junit.split("[[ATTACHMENT|").nth(1).and_then(|rest| rest.split("]]").next()).unwrap();
    assert!(image::open(project.path(attachment)).unwrap().height() >= 400);
    let page = project.read("out/index.html");
    assert!(page.contains("passed, nothing checked") && page.contains("1.4"));
    assert!([junit, page].iter().all(|text| !text.contains("<script>") && !text.contains("<i>")));
    assert_eq!(project.cell("out/results.xlsx", "Summary (2)!F10"), "=1+1</td><script>\nsaw: 7");
    assert_eq!(project.cell("out/results.xlsx", "Summary (2)!E1"), "idle\npassed, nothing checked");
}

#[test]
fn stop_set_goes_on_with_the_next_set_and_stop_suite_does_not() {
    let project = project(&[("S", "table|testset\n#T|wrong,right\n#T|right"), ("T", &table(&[WRONG, RIGHT]))]);
    project.tapsheet("run a.xlsx --out out --on-fail stop-set").exits(1);
    assert_eq!(results(&project), ["wrong failed", "right not-run", "right passed"]);
    project.tapsheet("run a.xlsx --out out --on-fail stop-suite").exits(1).says("1 failed, 2 not run");
    assert!(cells(&project, 0).ends_with("D5"));
    assert_eq!(project.read("out/junit.xml").matches("<skipped").count(), 2);
    assert!(project.read("out/junit.xml").contains("right (run 2)"));
}

#[test]
fn a_failed_setup_is_an_error_and_three_in_a_row_end_the_run() {
    let grid =
        "IDX|Name|setup|1|2|3|4\nx|Testsequence|Settings|Home|Home|Home|Home\nx|Settings\nx|Home\n|Home||Y|Y|Y|Y";
    let project = project(&[("T", grid)]);
    project
        .tapsheet("run a.xlsx --out out")
        .exits(3)
        .says("the setup failed 3 times in a row")
        .says("3 errors, 1 not run");
    assert_eq!(cells(&project, 0), "");
}

#[test]
fn a_block_with_if_runs_only_on_its_screen_and_a_stored_value_is_used() {
    let grid = "
        IDX | Name         | 1
        x   | Testsequence | Home⏎Settings~IF⏎Calc~IF⏎Calc:again
        x   | Home         |
            | Calculator   | Y
        x   | Settings     |
            | Back         | Y
        x   | Calc         |
            | Keys         | 78
        x   | Calc:again   |
            | Display      | <<store n>>
            | Keys         | ${n}
            | Display      | ${n}${n}";
    let project = project(&[("T", grid)]);
    project.tapsheet("run a.xlsx --out out").exits(0);
    assert_eq!(cells(&project, 0), "C4 C8 C10 C11 C12");
    assert_eq!(project.events("out", "step").last().unwrap()["seen"], "7878");
}

#[test]
fn each_row_has_its_own_verdict_and_a_failed_row_fails_its_test() {
    let rows = "
        IDX  | x            | x    |       |      |
        Name | Testsequence | Calc | Clear | Keys | Display
        r1   | Calc         |      | Y     | 7    | 8
        r2   | Calc         |      | Y     | 8    | 8";
    let parent = ["rows", "LINX~~#Rows⏎Calc:enter", "7", "", "", "", ""];
    let project = project(&[("T", &table(&[parent, RIGHT])), ("Rows", rows)]);
    project.tapsheet("run a.xlsx --out out").exits(1);
    assert_eq!(results(&project), ["r1 failed", "r2 passed", "rows failed", "right passed"]);
    assert_eq!(cells(&project, 0), "C4 C7 D5");
}

#[test]
fn a_rig_fault_costs_the_test_that_it_struck_and_no_more() {
    let waits = ["struck", "WAIT~60⏎Calc:enter⏎Calc:result", "7*6=", "CHK", "42", "", ""];
    let next = "IDX|Name|next\nx|Testsequence|Calc\nx|Calc\n|Clear|Y\n|Keys|8\n|Display|8";
    let project = project(&[("T", &table(&[waits])), ("U", next)]);
    project.write("rig.toml", "[sim]\nfaults = [\"reset@50\"]");
    project.tapsheet("run a.xlsx --out out --on-fail stop-suite").exits(3).says("the rig recovered");
    assert_eq!(results(&project), ["struck error", "next passed"]);
    assert!(!cells(&project, 0).contains("D5"), "no teardown after a rig fault");
}

#[test]
fn a_run_whose_rig_cannot_recover_ends_with_the_rest_not_run() {
    let waits = ["struck", "WAIT~60⏎Calc:enter⏎Calc:result", "7*6=", "CHK", "42", "", ""];
    let project = project(&[("T", &table(&[waits, RIGHT]))]);
    project.write("rig.toml", "[sim]\nfaults = [\"nudge:50@50\"]");
    project.tapsheet("run a.xlsx --out out").exits(3).says("the rig could not recover").says("1 error, 1 not run");
}

#[test]
fn gen_in_a_header_fills_the_block_once_and_frozen_refuses_it() {
    let project = project(&[("T", &table(&[["1", BOTH, "7*6=", "GEN", "", "<<min 40>>", ""]]))]);
    project.tapsheet("run a.xlsx --frozen").exits(2).says("cell E9");
    assert!(!project.path("reports").exists());
    project.tapsheet("run a.xlsx --out out").exits(0).says("1 generated");
    assert_eq!(["T!E9", "T!E10", "T!E11"].map(|cell| project.cell("a.xlsx", cell)), ["CHK", "42", "<<min 40>>"]);
    project.tapsheet("run a.xlsx --out out --frozen").exits(0).says("1 passed");

    let earlier = std::fs::read_dir(project.path("out/earlier")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(project.cell(earlier.join("old/a.xlsx").to_str().unwrap(), "T!E9"), "GEN");
    assert!(!project.path("out/changes.xlsx").exists() && !earlier.join("junit.xml").exists());
}

#[test]
fn gen_renews_plain_values_and_withholds_a_block_with_a_failure() {
    let stale = ["stale", BOTH, "7*6=", "CHK", "41", "=6*7→42", ""];
    let broken = ["broken", BOTH, "7*6=", "CHK", "41", "<<max 40>>", ""];
    let project = project(&[("T", &(table(&[stale, broken]) + "|Unread|||NEIN"))]);
    project.tapsheet("gen a.xlsx --out out").exits(1);
    assert_eq!(results(&project), ["stale generated", "broken failed"]);
    assert_eq!(["T!E10", "T!E13", "T!F10"].map(|cell| project.cell("a.xlsx", cell)), ["42", "NEIN", "41"]);
    let captured = &project.events("out", "captured")[0]["cells"];
    assert_eq!(captured.as_array().unwrap().len(), 2, "the formula is checked, not captured: {captured}");
}

#[test]
fn a_cell_that_two_tests_capture_differently_is_not_written() {
    let [one, other] =
        [("1", "7"), ("2", "8")].map(|(name, keys)| [name, "Calc:enter⏎LINK~_read", keys, "", "", "", ""]);
    let project = project(&[("T", &table(&[one, other, ["_read", "Calc:result", "", "CHK", "6", "", ""]]))]);
    project.tapsheet("gen a.xlsx --out out").exits(3).says("was read as \"7\" and as \"8\"");
    assert_eq!(project.cell("a.xlsx", "T!G10"), "6");
}

#[test]
fn a_secret_is_in_no_file_of_the_run() {
    let grid = "IDX|Name|1\nx|Testsequence|Home⏎Calc\nx|Home\n|Calculator|Y\nx|Calc\n|Code|${pin}\n|Code|877866\n|Display|no ${pin}";
    let project = project(&[("T", grid)]);
    let ran = project.tapsheet("run a.xlsx --out out --var pin=678687").exits(1);
    let texts = ["journal.jsonl", "junit.xml", "index.html"].map(|name| project.read(&format!("out/{name}")));
    let cells = ["T!C6", "T!C7", "T!C8"].map(|cell| project.cell("out/results.xlsx", cell));
    for text in texts.iter().chain(&cells).chain([&ran.stdout, &ran.stderr]) {
        assert!(!text.contains("678687") && !text.contains("877866"), "{text}");
    }
    let secret_steps = project.events("out", "step").into_iter().filter(|step| step["value"] == "(secret)");
    assert_eq!(secret_steps.filter(|step| step["touches"].is_null() && step["screen"].is_null()).count(), 3);
}

#[test]
fn a_folder_with_someone_elses_files_is_left_alone() {
    let project = project(&[("T", &table(&[RIGHT]))]);
    project.write("out/index.html", "mine");
    project.tapsheet("run a.xlsx --out out").exits(2).says("no run wrote it");
    assert_eq!(project.read("out/index.html"), "mine");
}

#[cfg(unix)]
mod programs {
    use super::*;

    fn calling(sequences: [&str; 2]) -> Project {
        let project = project(&[(
            "T",
            &format!("IDX|Name|1|2|teardown\nx|Testsequence|{}|CALL~touch~torn-down", sequences.join("|")),
        )]);
        let commands = r#"touch = ["touch"]
            fail = ["sh", "-c", "echo no cable >&2; exit 7"]
            hang = ["sh", "-c", "touch begun; sleep 30"]"#;
        project.write("rig.toml", format!("[sim]\n[commands]\n{commands}"));
        project
    }

    #[test]
    fn arguments_reach_a_program_as_they_are() {
        let project = calling(["CALL~touch~a b; $HOME~${name}", "CALL~fail"]);
        project.tapsheet("run a.xlsx --out out --var name=x~y").exits(3).says("7: no cable");
        assert!(project.path("a b; $HOME").exists() && project.path("x~y").exists());
        assert_eq!(results(&project), ["1 passed", "2 error"]);
    }

    #[test]
    fn a_program_that_hangs_is_ended_and_the_run_goes_on() {
        let project = calling(["CALL~hang", "<<PAUSE>>"]);
        project.tapsheet("run a.xlsx --out out").exits(3).says("was ended after 1 s");
        assert_eq!(results(&project), ["1 error", "2 passed"]);
    }

    #[test]
    fn an_interrupt_ends_the_run_without_a_teardown_and_writes_the_reports() {
        let project = calling(["CALL~hang", "WAIT~1"]);
        project.write("tapsheet.toml", "rig = \"rig.toml\"");
        let mut child = project.command("run a.xlsx --out out").stdout(std::process::Stdio::null()).spawn().unwrap();
        while !project.path("begun").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        project.tapsheet("run a.xlsx --out out").exits(2).says("another run");
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGINT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert!(!project.path("torn-down").exists());
        assert_eq!(project.cell("out/results.xlsx", "Summary!A2"), "1 interrupted, 1 not run");
    }
}

#[test]
fn a_toast_is_watched_for_when_the_press_and_the_wait_are_in_a_linked_column() {
    let example = crate::example::Example::new("");
    let press = ["Home: All apps=Y", "Apps: App=Gallery", "Gallery: Photo=long press", "WAIT~4"];
    let project = example.tests(&[("t", &["LINK~~#press~press", "Any CHK: Toast=<<clear>>"]), ("press", &press)]);
    project.tapsheet("run t.xlsx#t --out out").exits(1);
    assert_eq!(example.findings(), ["Toast: Photo copied"]);
}

#[test]
fn a_dismissed_pop_up_is_named_on_the_console_and_in_junit_although_the_test_passes() {
    let example = crate::example::Example::new("");
    let ran = example.0.tapsheet("run workbooks/calls.xlsx --out out").exits(0);
    ran.says("Pop-up: ").says("was dismissed at");
    assert!(example.0.read("out/junit.xml").contains("was dismissed at"));
}

#[test]
fn junit_holds_no_character_that_xml_forbids() {
    let project = project(&[("T", &format!("{}x|Description|||a\u{ffff}b", table(&[RIGHT])))]);
    project.tapsheet("run a.xlsx --out out").exits(0);
    assert!(project.read("out/junit.xml").contains("a\u{fffd}b"));
}
