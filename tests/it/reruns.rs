//! Retries, reruns, shards, several rigs, and `report`.

use std::process::Stdio;

use serde_json::Value;

use crate::running::{BOTH, RIGHT, WRONG, project, results, table};
use crate::support::Project;

/// Nothing clears the display, so it shows 77 only the second time.
pub const UNSTEADY: &str = "
    IDX | Name         | open           | twice
    x   | Testsequence | Home⏎Calc      | Calc
    x   | Home         |                |
        | Calculator   | Y              |
    x   | Calc         |                |
        | Keys         |                | 7
        | Display      |                | 77";

/// Tests that only wait, for as many seconds as their place, and so need no picture.
fn waiting(names: &[&str], tags: &[&str]) -> String {
    let waits: Vec<String> = (1..=names.len()).map(|seconds| format!("WAIT~{seconds}")).collect();
    format!("IDX|Name|{}\nx|Testsequence|{}\nx|Tags|{}", names.join("|"), waits.join("|"), tags.join("|"))
}

fn names(project: &Project, folder: &str) -> Vec<String> {
    project.events(folder, "test-selected").iter().map(|test| test["name"].as_str().unwrap().into()).collect()
}

/// The first row of a sheet of a result workbook that begins with this text.
pub fn row(project: &Project, sheet: &str, first: &str, other: &str) -> String {
    use calamine::Reader;
    let range = calamine::open_workbook_auto(project.path("out/results.xlsx")).unwrap().worksheet_range(sheet).unwrap();
    let mut rows = range.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join("|"));
    rows.find(|row| row.starts_with(first) && row.contains(other)).unwrap_or_default()
}

#[test]
fn a_test_that_passes_when_retried_is_flaky_in_every_report() {
    let project = project(&[("T", UNSTEADY)]);
    let ran = project.tapsheet("run a.xlsx --out out --retries 2 --on-fail stop-suite").exits(0);
    ran.says("attempt 2").says("1 flaky");
    assert_eq!(results(&project), ["open passed", "twice failed", "twice flaky"]);
    let junit = project.read("out/junit.xml");
    assert!(
        junit.contains("<flakyFailure") && junit.contains("flaky: failed, then passed") && !junit.contains("<failure")
    );
    assert!(project.read("out/index.html").contains("card flaky"));
    assert!(row(&project, "Summary", "flaky|T twice", "").contains("|T!D7|77|7|"));
    assert_eq!(project.cell("out/results.xlsx", "T!D7"), "77\nat first, saw: 7");

    project.tapsheet("run a.xlsx --out out --retries 1 --flaky-fails").exits(1).says("1 flaky");
    assert!(project.read("out/junit.xml").contains("<failure"));
    let page = project.read("out/index.html");
    assert!(page.contains("overview failed") && page.contains("--flaky-fails lets that fail the run"));
}

#[test]
fn repeated_tests_each_have_a_result_and_an_unsteady_one_is_named() {
    // The second time, the display still holds the first 7.
    let project = project(&[("T", &UNSTEADY.replace("| 77", "| 7"))]);
    project.tapsheet("run a.xlsx --out out --repeat 2").exits(1).says("T twice passed in 1 of 2 rounds");
    assert!(project.read("out/junit.xml").contains("twice (round 2)"));
    project.tapsheet("run a.xlsx --repeat 4000000000").exits(2).says("repeat less often");
}

#[test]
fn what_failed_is_run_again_and_compared_though_its_column_has_moved() {
    let project = project(&[("T", &table(&[WRONG, RIGHT]))]);
    project.tapsheet("run a.xlsx --out first --var build=1 --retries 1").exits(1);
    assert!(project.read("first/junit.xml").contains("<rerunFailure"));
    project.book("a.xlsx", &[("T", &table(&[RIGHT, ["wrong", BOTH, "7*6=", "CHK", "42", "<<min 40>>", ""]]))]);
    project.tapsheet("run --failed first --out out").exits(0).says("had a --var build");
    assert_eq!(results(&project), ["wrong passed"]);
    project.tapsheet("run --failed out").exits(4).says("Nothing to run again");

    project.tapsheet("report out --compare first").exits(0).says("1 fixed, 1 not in this run");
    assert!(row(&project, "Changes since", "fixed|T wrong", "").contains("saw \"42\"|passed"));
    assert!(row(&project, "All measures", "passed|T wrong", "").ends_with("<<min 40>>|42|1|42|42|42"));
    project.tapsheet("report first --compare out").exits(1).says("1 newly broken");

    project.tapsheet("report out first --out both --single-file all.html").exits(0).says("1 passed, 1 flaky");
    let page = project.read("all.html");
    assert!(page.contains("data:image/jpeg;base64,") && !page.contains("src=\"./") && !page.contains("<link"));
    project.tapsheet("report out --single-file a.xlsx").exits(2).says(".html");
}

#[test]
fn shards_hold_each_test_once_and_a_missing_one_spoils_the_merged_run() {
    let all = ["a", "b", "c", "d", "e", "f", "g"];
    let project = project(&[("T", &waiting(&all, &["", "serial", "", "", "Serial", "", "serial"]))]);
    let mut shards = Vec::new();
    for shard in 1..=3 {
        project.tapsheet(&format!("run a.xlsx --shard {shard}/3 --out s{shard}")).exits(0);
        shards.push(names(&project, &format!("s{shard}")).concat());
    }
    assert_eq!(shards, ["beg", "ad", "cf"]);
    project.tapsheet("report s3 s1 s2 --out out").exits(0).says("7 passed");
    assert_eq!(project.read("out/junit.xml").matches("<testcase").count(), 7);

    project.tapsheet("report s1 s3 --out out").exits(3).says("shard 2/3 is missing");
    assert!(project.read("out/junit.xml").contains("<error"));
    project.tapsheet("report out s2 --out whole").exits(0).says("7 passed");
    project.tapsheet("report s1 s1 --out out").exits(2).says("name each run once");
    project.tapsheet("report s1 s2 --out s2").exits(2).says("a folder of its own");
    project.tapsheet("run a.xlsx --shard 0/3").exits(2).says("counting from 1");
    project.tapsheet("run a.xlsx --shard 9/9").exits(4).says("only 5 of the 9 shards");
}

#[test]
fn runs_from_two_checkouts_merge_with_their_pictures() {
    let [one, other] = [(); 2].map(|()| project(&[("T", &table(&[WRONG, RIGHT]))]));
    one.tapsheet("run a.xlsx --shard 2/2 --out here").exits(0);
    other.tapsheet("run a.xlsx --shard 1/2 --out there").exits(1);
    std::fs::rename(other.path("there"), one.path("there")).unwrap();
    one.tapsheet("report here there --out out").exits(1).says("1 passed, 1 failed");
    ["here", "there"].into_iter().for_each(|folder| std::fs::remove_dir_all(one.path(folder)).unwrap());

    assert_eq!(["T!E1", "T!F1"].map(|cell| one.cell("out/results.xlsx", cell)), ["wrong\nfailed", "right\npassed"]);
    let page = one.read("out/index.html");
    let pictures: Vec<&str> = page.split("src=\"./").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(pictures.len() > 3 && pictures.iter().all(|picture| one.path("out").join(picture).is_file()));
    assert!(page.contains("4<mark>3</mark>") && page.contains("4<mark>2</mark>"));
    assert!(!page.contains("<script") && !page.contains("style=") && !page.contains("data:"), "Jenkins forbids these");
    let workbook = zip::ZipArchive::new(std::fs::File::open(one.path("out/results.xlsx")).unwrap()).unwrap();
    assert_eq!((1..=3).filter(|n| workbook.index_for_name(&format!("xl/media/image{n}.jpeg")).is_some()).count(), 2);
    one.tapsheet("run --failed out --out again").exits(1);
    assert_eq!(names(&one, "again"), ["wrong"]);
}

#[test]
fn a_journal_cut_after_any_line_gives_reports_that_are_never_green() {
    let project = project(&[("T", &waiting(&["a", "b"], &[]))]);
    project.tapsheet("run a.xlsx --out whole").exits(0);
    let journal = project.read("whole/journal.jsonl");
    for (end, _) in journal.trim_end().match_indices('\n') {
        project.write("out/journal.jsonl", &journal[..end + 9]);
        project.tapsheet("report out").exits(3).says("the run was killed");
    }
    let (begun, _) = journal.match_indices("{\"event\":\"test-ended\"").last().unwrap();
    project.write("out/journal.jsonl", &journal[..begun]);
    project.tapsheet("report out/journal.jsonl").exits(3).says(", 1 interrupted");
    project.tapsheet("run --failed out --out rest").exits(0);
    project.tapsheet("report out rest --out both").exits(0).says("2 passed");
    assert!(!project.read("both/index.html").contains("Cut short"), "the rerun has made up for it");
    project.tapsheet("report gui-maps").exits(2).says("name the folder of a run");
}

#[test]
fn the_steps_of_a_long_run_are_on_pages_that_the_first_one_links() {
    let many: Vec<String> = (0..500).map(|number| format!("t{number}")).collect();
    let grid = format!("IDX|Name|{}\nx|Testsequence{}", many.join("|"), "|WAIT~0.01".repeat(many.len()));
    let project = project(&[("T", &grid)]);
    project.tapsheet("run a.xlsx --out out").exits(0);
    let page = project.read("out/index.html");
    assert!(page.contains("href=\"report-pages/2.html#t499\"") && !page.contains("WAIT"));
    assert!(project.read("out/report-pages/2.html").contains("id=\"t499\""));
}

#[test]
fn two_rigs_share_the_tests_and_one_that_is_lost_costs_one_test() {
    let struck = |name| [name, "WAIT~60⏎Calc:enter⏎Calc:result", "7*6=", "CHK", "42", "", ""];
    // A rig drops out only while tests remain, so there are enough for a busy machine.
    let project = project(&[("T", &table(&["1", "2", "3", "4", "5", "6", "7", "8"].map(struck)))]);
    project.write("shaky.toml", "[sim]\nfaults = [\"nudge:50@50\"]");
    let ran = project.tapsheet("run a.xlsx --out out --rig shaky.toml --rig sim").exits(3);
    ran.says("7 passed, 1 error").says("shaky.toml (simulated) dropped out");
    let rigs: Vec<Value> = project.events("out", "test-started").iter().map(|test| test["rig"].clone()).collect();
    assert_eq!((rigs.len(), rigs.iter().filter(|rig| *rig == "sim").count()), (8, 7));
    let crops = project.events("out", "step").into_iter().filter_map(|step| step["crop"].as_str().map(String::from));
    assert!(crops.into_iter().all(|crop| crop.starts_with("parts/") && project.path("out").join(crop).is_file()));
    project.tapsheet("run a.xlsx --rig rig.toml --rig rig.toml").exits(2).says("given twice");
}

#[test]
fn a_run_waits_for_a_rig_that_another_holds_if_it_is_told_to() {
    use std::io::BufRead;
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let project = project(&[("T", &table(&[RIGHT]))]);
    project.write(
        "rig.toml",
        format!("[device.A]\nmap = \"phone\"\nconnect = \"vnc://{}\"", server.local_addr().unwrap()),
    );
    let start = |arguments| project.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // The holder is stuck in the greeting, and has the lock meanwhile.
    let (mut holder, _connection) = (start("run a.xlsx"), server.accept().unwrap());
    let mut waiter = start("run a.xlsx --wait-for-rig 600");
    let mut said = std::io::BufReader::new(waiter.stderr.take().unwrap()).lines().map_while(Result::ok);
    let has_waited = said.any(|line| line.contains("waiting for up to 600 s"));
    holder.kill().and_then(|()| holder.wait()).unwrap();
    let has_connected = has_waited && server.accept().is_ok();
    waiter.kill().and_then(|()| waiter.wait()).unwrap();
    assert!(has_connected);
}

#[test]
fn the_commands_of_the_ci_examples_are_understood() {
    let project = Project::new("");
    for example in [include_str!("../../docs/ci/Jenkinsfile"), include_str!("../../docs/ci/gitlab-ci.yml")] {
        let commands: Vec<&str> = example.lines().filter_map(|line| Some(line.split_once("tapsheet ")?.1)).collect();
        assert!(commands.len() >= 3);
        for command in commands {
            let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
            let words = words.map(|word| if word.starts_with('$') { "1/1" } else { word });
            let ran = project.tapsheet(&words.collect::<Vec<_>>().join(" "));
            assert!(!ran.stderr.contains("--help"), "{command}: {}", ran.stderr);
        }
    }
}
