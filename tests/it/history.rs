//! Checks `history` on folders of runs, which are made from one real run.

use serde_json::{Value, json};

use crate::reports::rewrite;
use crate::running::{BOTH, project, table};
use crate::support::Project;

/// A project with a real run in `real`, whose tests all pass a check against a limit.
fn with_real_run(names: &[&str]) -> Project {
    let tests: Vec<[&str; 7]> = names.iter().map(|name| [name, BOTH, "7", "CHK", "<<max 50>>", "7", ""]).collect();
    let project = project(&[("T", &table(&tests))]);
    project.tapsheet("run a.xlsx --out real").exits(0);
    project
}

/// Writes a run of March. Each test has a letter: `p` passes, `f` shows Error, `g` shows 8, `u` is unreadable, and `e`
/// meets a rig fault. What is measured is the number of the day.
fn night(project: &Project, folder: &str, day: usize, variables: Value, letters: &str) {
    rewrite(project, "real", folder, |events| {
        (events[0]["started"], events[0]["variables"]) = (format!("2026-03-{day:02}T22:00:00+01:00").into(), variables);
        for event in events.iter_mut().filter(|event| event["test"].is_u64()) {
            let (status, seen) = match letters.as_bytes()[event["test"].as_u64().unwrap() as usize] {
                b'p' => ("passed", "7"),
                b'f' => ("failed", "Error"),
                b'g' => ("failed", "8"),
                b'u' => ("unreadable", "?"),
                _ => ("error", ""),
            };
            match (event["event"].as_str().unwrap(), event["kind"] == "check", event["value"] == "7") {
                ("test-ended", ..) => event["status"] = status.into(),
                ("step", true, true) if status == "error" => {
                    (event["outcome"], event["why"]) = (Value::Null, "no cable".into())
                }
                ("step", true, true) => (event["outcome"], event["seen"]) = (status.into(), seen.into()),
                ("step", true, false) => event["seen"] = format!("{day} s ± 0.1").into(),
                _ => {}
            }
        }
    });
}

fn sheet(project: &Project, name: &str) -> Vec<String> {
    use calamine::Reader;
    let mut book = calamine::open_workbook_auto(project.path("reports/history.xlsx")).unwrap();
    let range = book.worksheet_range(name).unwrap();
    range.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn a_history_tells_a_regression_from_a_flaky_test_and_from_a_bug_that_was_fixed() {
    let project = with_real_run(&["steady", "broken", "alike", "flaky", "fixed", "brief"]);
    let nights = [
        ("1.9", "pppppu"),
        ("1.10", "pppgpp"),
        ("1.10", "pppppp"),
        ("2.0", "pfppgu"),
        ("2.1", "pffppp"),
        ("2.1", "eefppp"),
    ];
    for (day, (firmware, letters)) in (1..).zip(nights) {
        // Neither the names of the folders nor their depth give the order.
        night(
            &project,
            &format!("reports/{}/{}", day % 2, 9 - day),
            day,
            json!({"Firmware": firmware, "a": "b"}),
            letters,
        );
    }
    project.tapsheet("history").exits(0).says("6 runs of 6 tests: 3 failing, 2 flaky");
    let failing = [
        "failed|Calc.Display showed \"Error\"|T broken|1.10, 2026-03-03|2.0, 2026-03-04|2.1, 2026-03-05",
        "failed|Calc.Display showed \"Error\"|T alike|2.0, 2026-03-04|2.1, 2026-03-05|2.1, 2026-03-06",
        "error|no cable|T steady|2.1, 2026-03-05|2.1, 2026-03-06|2.1, 2026-03-06",
    ];
    assert_eq!(sheet(&project, "Failing")[1..], failing);
    let by_version = sheet(&project, "By version");
    assert_eq!(by_version[0], "Test|Workbook|2.1|2.0|1.10|1.9");
    assert_eq!(by_version[2], "T broken|a.xlsx|failed|failed|passed|passed");
    assert_eq!(by_version[4], "T flaky|a.xlsx|passed|passed|1/2|passed");
    let flaky = sheet(&project, "Flaky tests");
    assert!(
        flaky.len() == 3 && flaky[1].starts_with("T brief|2|6|") && flaky[2].starts_with("T flaky|1|6|"),
        "{flaky:?}"
    );
    assert_eq!(sheet(&project, "Flaky objects")[1..], ["Calc.Display|3|2|2"]);
    assert_eq!(sheet(&project, "Measures")[1], "T steady: Display|<<max 50>>|5.5|4|2.5|1");
    assert!(
        sheet(&project, "Past failures")
            .iter()
            .any(|row| row.starts_with("Calc.Display showed \"8\"|2|T flaky, T fixed|1.10"))
    );

    let page = project.read("reports/history.html");
    assert_eq!(page.matches("showed &#34;Error&#34;").count(), 1, "one cause has one heading");
    assert_eq!((page.matches("class=\"values\"").count(), page.matches("class=\"limit\"").count()), (6, 6));
    assert!(page.contains("now 6, least 1, greatest 6") && page.contains(">6 passed<"));
}

#[test]
fn a_merged_run_counts_once_and_a_damaged_journal_is_named() {
    let project = with_real_run(&["one"]);
    night(&project, "reports/night", 1, json!({}), "f");
    night(&project, "reports/again", 2, json!({}), "p");
    rewrite(&project, "reports/again", "reports/again", |events| events[0]["rerun"] = true.into());
    project.tapsheet("report reports/night reports/again --out reports/both").exits(0);
    project.write("reports/bad/journal.jsonl", "nonsense\n");
    let ran = project.tapsheet("history reports").exits(0).says("1 run of 1 test: 0 failing, 1 flaky");
    ran.says("the journal is damaged").says("shown by day");
    let page = project.read("reports/history.html");
    assert!(page.contains("the journal is damaged") && page.contains("href=\"./both/index.html#t0\""));
    project.tapsheet("history reports/both --out site").exits(0);
    assert!(project.read("site/history.html").contains("../reports/both/index.html"));
}

#[test]
fn any_variable_can_name_the_version_and_bad_input_is_refused() {
    let project = with_real_run(&["one"]);
    night(&project, "reports/a", 1, json!({"image": "=<b>"}), "p");
    night(&project, "reports/b", 2, json!({}), "p");
    project.tapsheet("history --by IMAGE").exits(0);
    assert_eq!(sheet(&project, "By version")[0], "Test|Workbook|unknown|=<b>");
    assert!(project.read("reports/history.html").contains("<th>=&#60;b&#62;</th>"));
    project.tapsheet("history --by imgae").exits(2).says("did you mean \"image\"");
    project.tapsheet("history gui-maps").exits(2).says("there is no run");
    project.tapsheet("history nowhere").exits(2).says("nowhere");
}
