//! Checks that the reports of a run hide nothing: every wrong cell, its device, its pictures and its log.

mod compare;
mod in_browser;
mod requirements;

use serde_json::{Value, json};

use crate::example::Example;
use crate::reruns::row;
use crate::running::{BOTH, RIGHT, WRONG, project, table};
use crate::support::{Project, json_lines};

const TWO_WRONG: [&str; 7] = ["wrong", BOTH, "7*6=", "CHK", "43", "<<min 50>>", ""];

/// Writes the journal of one run into another folder, with its events changed. The pictures are copied too.
pub fn rewrite(project: &Project, from: &str, to: &str, change: impl FnOnce(&mut Vec<Value>)) {
    let mut events = json_lines(&project.read(&format!("{from}/journal.jsonl")));
    change(&mut events);
    let line = |mut event: Value| {
        // As in a real journal, the kind of event leads its line.
        let kind = event.as_object_mut().unwrap().remove("event").unwrap();
        format!("{{\"event\":{kind},{}\n", &event.to_string()[1..])
    };
    project.write(&format!("{to}/journal.jsonl"), events.into_iter().map(line).collect::<String>());
    for picture in std::fs::read_dir(project.path(from).join("pictures")).into_iter().flatten().flatten() {
        project
            .write(&format!("{to}/pictures/{}", picture.file_name().display()), std::fs::read(picture.path()).unwrap());
    }
}

/// The same run with its only test there many times. `change` is given each event of each copy, with the copy's number.
fn multiply(project: &Project, to: &str, copies: usize, change: impl Fn(usize, &mut Value)) {
    rewrite(project, "out", to, |events| {
        let (end, of_test) = (events.pop().unwrap(), events.extract_if(.., |it| it["test"] == 0).collect::<Vec<_>>());
        for (number, mut event) in (0..copies).flat_map(|number| of_test.iter().map(move |it| (number, it.clone()))) {
            event["test"] = number.into();
            if event["event"] == "test-selected" {
                event["name"] = format!("t{number}").into();
            }
            change(number, &mut event);
            events.push(event);
        }
        events.push(end);
    });
}

fn cards(page: &str) -> Vec<&str> {
    page.split("<article").skip(1).map(|card| card.split("class=\"more\"").next().unwrap()).collect()
}

#[test]
fn every_wrong_cell_of_a_test_is_in_every_report_with_its_pictures() {
    let project = project(&[("T", &table(&[TWO_WRONG]))]);
    project.tapsheet("run a.xlsx --out out").exits(1);
    project.tapsheet("report out --single-file all.html").exits(1);
    for page in ["out/index.html", "all.html"].map(|name| project.read(name)) {
        let card = cards(&page)[0];
        assert!(card.contains("T!E10") && card.contains("T!E11") && card.contains("min 50"), "{card}");
        assert_eq!(card.matches("<details class=\"zoom").count(), 4, "each has its object and its screen");
    }
    assert!(row(&project, "Summary", "failed|T wrong|T!E11", "").contains("<<min 50>>|42"));
    let junit = project.read("out/junit.xml");
    assert!(junit.split("</failure>").next().unwrap().contains("T!E11 Display"), "{junit}");
}

#[test]
fn a_single_page_has_every_failure_and_says_so_when_pictures_find_no_room() {
    let project = project(&[("T", &table(&[WRONG]))]);
    project.tapsheet("run a.xlsx --out out").exits(1);
    multiply(&project, "many", 56, |number, event| {
        if event["outcome"] == "failed" && number % 14 > 0 {
            event["seen"] = format!("x{number}").into();
        }
    });
    project.tapsheet("report many --single-file all.html").exits(1);
    let (single, page) = (project.read("all.html"), project.read("many/index.html"));
    assert!(cards(&single).iter().all(|card| card.matches("data:image/jpeg").count() == 2));
    assert!(cards(&single).len() == 56 && !single.contains("Left out"));

    let alike =
        page.split("4 tests: Calc.Display showed &#34;42&#34;").nth(1).unwrap().split("</section>").next().unwrap();
    assert!([0, 14, 28, 42].iter().all(|test| alike.contains(&format!("id=\"t{test}\""))), "{alike}");
    assert!(cards(&page).len() == 50 && page.contains("3 more tests"));
    assert!((0..56).all(|test| page.matches(&format!("id=\"t{test}\"")).count() == 1));

    let failed = project.events("many", "step").into_iter().find(|step| step["outcome"] == "failed").unwrap();
    let screen = failed["screen"].as_str().unwrap();
    std::fs::File::options().write(true).open(project.path("many").join(screen)).unwrap().set_len(13_000_000).unwrap();
    multiply(&project, "large", 1, |_, _| {});
    std::fs::rename(project.path("many").join(screen), project.path("large").join(screen)).unwrap();
    project.tapsheet("report large --single-file all.html").exits(1);
    let single = project.read("all.html");
    assert!(single.contains("lacks 1 picture") && single.contains(&format!("no room for {screen}")));
}

#[test]
fn a_rerun_that_loses_its_cable_or_is_killed_does_not_take_back_a_failure() {
    let project = project(&[("T", &table(&[WRONG]))]);
    project.tapsheet("run a.xlsx --out first").exits(1);
    project.tapsheet("run --failed first --out again").exits(1);
    let before_the_check = |events: &mut Vec<Value>| {
        events.truncate(events.iter().position(|event| event["outcome"] == "failed").unwrap());
    };
    rewrite(&project, "again", "killed", before_the_check);
    rewrite(&project, "again", "unplugged", |events| {
        before_the_check(events);
        events.push(
            json!({"event": "test-ended", "test": 0, "at": 9, "status": "error", "reason": "rig fault: no cable"}),
        );
        events.push(json!({"event": "run-ended", "at": 9, "ending": "completed"}));
    });
    for (rerun, exit, attempts) in [("unplugged", 1, "failed, then error"), ("killed", 3, "failed, then interrupted")] {
        project.tapsheet(&format!("report first {rerun} --out out")).exits(exit).says("1 failed in").says("T!E10");
        let page = project.read("out/index.html");
        assert!(cards(&page)[0].contains("T!E10") && cards(&page)[0].contains(attempts));
        assert!(project.read("out/junit.xml").contains("<failure message=\"T!E10"));
        assert_eq!(project.cell("out/results.xlsx", "T!E10"), "43\nsaw: 42");
    }
}

#[test]
fn a_measure_that_a_rerun_has_passed_is_not_red() {
    let test = |keys| table(&[["low", BOTH, keys, "CHK", "<<min 50>>", "", ""]]);
    let project = project(&[("T", &test("7*6="))]);
    project.tapsheet("run a.xlsx --out first").exits(1);
    project.book("a.xlsx", &[("T", &test("7*8="))]);
    project.tapsheet("run --failed first --out again").exits(0);
    project.tapsheet("report first again --out out").exits(0).says("1 flaky");
    assert!(row(&project, "All measures", "passed|T low", "").ends_with("|56|1|56|56|56"));
    assert_eq!(row(&project, "All measures", "failed", ""), "");
}

#[test]
fn captures_that_disagree_are_a_warning_at_the_top_of_every_report() {
    let grid = "IDX|Name|_read|one|other\nx|Testsequence|Calc|Home⏎Calc:keys⏎LINK~_read|Calc:keys⏎LINK~_read\n\
                x|Home\n|Calculator||Y\nx|Calc:keys\n|Keys||7|8\nx|Calc|GEN\n|Display|0";
    let project = project(&[("T", grid)]);
    project.tapsheet("run a.xlsx --out out").exits(3).says("Not captured: the block \"Calc\" is not written");
    let page = project.read("out/index.html");
    assert!(page.contains("overview error") && page.find("was read as").unwrap() < page.find("<h2").unwrap());
    assert!(row(&project, "Summary", "Not captured", "").contains("was read as"));
    assert!(project.read("out/junit.xml").contains("<error message=\"the block"));
}

#[test]
fn a_failure_in_a_test_on_two_devices_names_its_device() {
    let example = Example::new("");
    let project = example
        .tests(&[("t", &["Home: Calculator=Y", "DEVICE~B", "Home: Calculator=Y", "Calculator: Keys=12|Display=5"])]);
    let ran = project.tapsheet("run t.xlsx --out out").exits(1);
    assert!(ran.stdout.lines().any(|line| line.starts_with("     ") && line.ends_with("(on device B)")), "{ran:?}");
    let page = project.read("out/index.html");
    assert!(cards(&page)[0].contains("<dt>Device</dt><dd><b>B</b>"));
    let steps = page.split("<table class=\"steps").nth(1).unwrap().split("</table>").next().unwrap();
    let shown: Vec<&str> = steps.split("<td><span class=\"tag\">").skip(1).map(|rest| &rest[..1]).collect();
    let recorded: Vec<Value> = project.events("out", "step").iter().map(|step| step["device"].clone()).collect();
    assert!(recorded == shown && shown.contains(&"A"), "{shown:?}");
    assert!(project.read("out/junit.xml").contains("(on device B)"));
    assert!(row(project, "Summary", "failed|", "Display").contains("on device B"));
}

#[test]
fn a_clip_ends_on_the_screen_that_was_judged_and_not_under_the_arm() {
    let example = Example::new("");
    let steps = example.run(&["Home: Calculator=Y", "Calculator: Keys=7*6=|Display=43"], 1);
    let file = |kind: &str| example.0.path("out").join(steps.last().unwrap()[kind].as_str().unwrap());
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    let last = example.0.path("last.png");
    assert!(ffmpeg.arg("-i").arg(file("clip")).args(["-update", "1"]).arg(&last).output().unwrap().status.success());
    let [last, judged] =
        [last, file("screen")].map(|path| image::open(path).unwrap().thumbnail_exact(48, 80).into_luma8());
    let worst = last.iter().zip(judged.iter()).map(|(one, other)| one.abs_diff(*other)).max();
    assert!(worst < Some(40), "the pictures differ by {worst:?}");
}

#[test]
fn the_device_log_is_beside_its_step_and_its_file_follows_a_merge() {
    let project = project(&[("T", &table(&[WRONG]))]);
    project.tapsheet("run a.xlsx --out out").exits(1);
    multiply(&project, "logged", 1, |_, event| {
        if event["outcome"] == "failed" {
            let at = event["at"].as_f64().unwrap() - 0.5;
            event["log"] = json!([{"at": at, "instrument": "uart", "sent": false, "text": "panic <b>"}]);
        }
    });
    project.write("logged/device.log", "all of it");
    project.tapsheet("report logged --out out").exits(1);
    let page = project.read("out/index.html");
    assert!(cards(&page)[0].contains("-0.50 s  uart &#60; panic &#60;b&#62;") && page.contains("./parts/1/device.log"));
    assert_eq!(project.read("out/parts/1/device.log"), "all of it");
    assert!(project.read("out/junit.xml").split("</failure>").next().unwrap().contains("panic &lt;b&gt;"));
    assert!(row(&project, "Summary", "failed|T", "").ends_with("panic <b>"));
}

#[test]
fn a_test_of_ten_thousand_rounds_has_a_small_page_that_names_the_round_that_failed() {
    let project = project(&[("T", &table(&[WRONG]))]);
    project.tapsheet("run a.xlsx --out first").exits(1);
    rewrite(&project, "first", "out", |events| {
        let place = events.iter().position(|event| event["outcome"] == "failed").unwrap();
        let failed = events[place].clone();
        let rounds = (1..=10_000).map(|round| {
            let mut step = failed.clone();
            step["rounds"] = json!([round]);
            step["outcome"] = if round == 9_876 { "failed" } else { "passed" }.into();
            step
        });
        let mut whole_loop = failed.clone();
        (whole_loop["kind"], whole_loop["value"], whole_loop["object"]) =
            ("loop".into(), "REPEAT~10000".into(), Value::Null);
        events.splice(place..=place, rounds.chain([whole_loop]));
    });
    project.tapsheet("report out").exits(1);
    let page = project.read("out/index.html");
    assert!(cards(&page)[0].contains("round 9876") && cards(&page)[0].matches("<dt>Where").count() == 1);
    assert!(page.len() < 1_000_000 && page.contains("steps are left out here"), "{} bytes", page.len());
    assert!(project.cell("out/results.xlsx", "T!E10").ends_with("in round 9876"));
}

#[test]
fn the_contact_sheet_has_each_screen_in_each_language_and_shows_what_no_test_reached() {
    let project = project(&[("T", &table(&[RIGHT]))]);
    project.tapsheet("run a.xlsx --out first").exits(0);
    rewrite(&project, "first", "out", |events| {
        let picture = events.iter().find_map(|event| event["crop"].as_str()).unwrap().to_string();
        let shown = [("Home", "en"), ("Calc", "en"), ("Home", "de"), ("Home", "de")].map(|(screen, language)| {
            json!({"event": "screen-picture", "test": 0, "device": "A", "screen": screen, "language": language, "picture": picture})
        });
        events.splice(1..1, shown);
    });
    project.tapsheet("report out --single-file all.html").exits(0);
    assert!(project.read("out/index.html").contains("report-pages/screens.html"));
    for page in ["out/report-pages/screens.html", "all.html"].map(|name| project.read(name)) {
        let screens: Vec<&str> = page.split("box contact").skip(1).collect();
        assert_eq!(screens.iter().map(|screen| screen.matches("<img").count()).collect::<Vec<_>>(), [2, 1]);
        assert!(screens[1].contains("de</figcaption><p class=\"absent\">no test came here"));
    }
}
