//! State models: checked, planned, walked on the simulated phones, and exchanged with other tools.

use serde_json::Value;

use crate::example::Example;
use crate::support::{Project, json_lines};

fn with_model(sheets: &[(&str, &str)]) -> Project {
    let project = Project::new("");
    project.book("m.xlsx", sheets);
    project
}

fn cases(project: &Project, arguments: &str) -> Vec<Vec<String>> {
    let printed = project.tapsheet(&format!("model plan --json {arguments}")).exits(0).stdout;
    serde_json::from_value(serde_json::from_str::<Value>(&printed).unwrap()["cases"].take()).unwrap()
}

#[test]
fn the_example_models_have_no_problems_and_are_drawn() {
    let project = Example::new("").0;
    for name in ["model-apps", "model-call", "model-lamp"] {
        project.tapsheet(&format!("model check workbooks/{name}.xlsx")).exits(0).says("no problems");
        assert!(project.read(&format!("reports/{name}.svg")).contains("<path"));
    }
}

#[test]
fn check_names_by_cell_what_cannot_be_reached_or_left_and_why() {
    let door = "
        From | Action | To | When | Then set
        Shut | Open <b> | Open | tries < 2 |
        Open | Close | Shut | | tries = tries + 1
        Open | Force | Broken | tries = 3 |
        Open | Drop | Floor | |
        Shut | Kick | | | tries = tries + 2
        Attic | Fall | Shut | |

        Variable | Start | Values
        tries | 0 | 0..3";
    let project = with_model(&[("Door", door)]);
    (project.tapsheet("model check m.xlsx").exits(1))
        .says("\"Open > Force\" is never enabled: its guard \"tries = 3\" never holds in that state\n  --> m.xlsx, sheet Door, cell D4\n  help: there, tries is 0 or 1")
        .says("\"Broken\" is unreachable: it can be reached only by \"Open > Force\", which is never taken")
        .says("\"Attic\" is unreachable: no transition leads to it\n  --> m.xlsx, sheet Door, cell A7")
        .says("\"Floor\" is a dead end: no transition leaves it")
        .says("\"Shut\" is a dead end: none of its transitions is enabled")
        .says("\"Shut > Kick\" would set tries to 4, which is not among its values\n  --> m.xlsx, sheet Door, cell E6");
    assert!(project.read("reports/m.svg").contains("Open &lt;b&gt; [tries &lt; 2]"));
    project.tapsheet("model plan m.xlsx").exits(1).says("4 of 6 transitions").says("\"Open > Force\" is not covered");
}

#[test]
fn slips_in_a_model_are_refused_all_at_once() {
    let grid = "From|To|When|Weight||State|Start\nOff|Onn|wify|||Off|x\nOn|Off|wifi +|heavy||On|";
    (with_model(&[("Lamp", grid), ("Shared", "Variable|Start\nwifi|no")]).tapsheet("model plan m.xlsx").exits(2))
        .says("cell B2\n  help: did you mean \"On\"?")
        .says("cell C2\n  help: did you mean \"wifi\"?")
        .says("cell C3")
        .says("\"heavy\" is not a valid weight");
    with_model(&[("Lamp", "From|To|Wehn\nOff|On|no")])
        .tapsheet("model plan m.xlsx")
        .exits(2)
        .says("did you mean \"When\"?");
    let project = Example::new("").0;
    project.book("m.xlsx", &[("A", "From|Do|To\nHome|LINK~~workbooks/model-apps.xlsx~_twenty-on|Home")]);
    project.tapsheet("model run m.xlsx").exits(2).says("sheet A, cell B2\n  help: did you mean \"_twenty-one\"?");
}

#[test]
fn cases_end_in_end_states_and_guards_see_words_and_other_apps() {
    let light = "From|Action|To|When|Then set\nOff|on|On|Door is Open and colour = red|\nOn|off|Off||\n*|paint|||colour = red\n\n\
        State|End\nOff|x\nOn|\n\nVariable|Start|Values\ncolour|green|red, green";
    let project = with_model(&[("Light", light), ("Door", "From|Action|To\nShut|open|Open")]);
    let [case] = &cases(&project, "m.xlsx")[..] else { panic!("one case is enough") };
    let at = |part: &str| case.iter().position(|id| id.contains(part)).unwrap();
    assert!(at("> open") < at("> on") && at("Off > paint") < at("> on"), "{case:?}");
    assert_eq!((case.len(), &case[6][..]), (7, "Light: On > off"));
}

#[test]
fn many_deep_apps_are_covered_without_listing_their_product() {
    let chain: String = (0..12).map(|state| format!("\nS{state}|S{}", (state + 1) % 12)).collect();
    let (grid, names) = (format!("From|To{chain}"), ["A", "B", "C", "D", "E", "F"]);
    with_model(&names.map(|name| (name, grid.as_str())))
        .tapsheet("model plan m.xlsx")
        .exits(0)
        .says("1 case with 77 moves, covering 72 of 72");
}

#[test]
fn interleavings_come_back_to_each_state_after_each_transition_of_another_app() {
    let project = with_model(&[("A", "From|Action|To\nP|go|Q"), ("B", "From|Action|To\nR|x|\nR|y|")]);
    let walk = cases(&project, "m.xlsx --goal interleavings").concat().join("; ");
    for left in ["P", "Q"] {
        let leaving = format!("A: {left} > switch to B");
        let away = walk.split(&leaving).skip(1).filter_map(|rest| Some(rest.split_once("switch to A")?.0));
        let away: String = away.collect();
        assert!(away.contains("> x") && away.contains("> y"), "{walk}");
    }
}

#[test]
fn a_planned_workbook_runs_like_any_other_and_overwrites_nothing() {
    let project = Example::new("").0;
    let plan = "model plan workbooks/model-call.xlsx --out";
    project.tapsheet(&format!("{plan} made/call.xlsx --goal states")).exits(0);
    project.tapsheet("steps made/call.xlsx").exits(0).says("5550102");
    project.tapsheet("run made/call.xlsx --out out").exits(0);
    assert!(project.events("out", "step").iter().any(|step| step["device"] == "B" && step["seen"] == "Connected"));
    project.tapsheet(&format!("{plan} made/call.xlsx")).exits(2).says("--force");
    project.tapsheet(&format!("{plan} workbooks/model-call.xlsx --force")).exits(2).says("the model needs this file");
}

#[test]
fn a_case_too_long_for_a_cell_goes_on_in_further_columns() {
    let project = Example::new("").0;
    let rows: String =
        (0..700).map(|row| format!("\nS{row}|LINK~~workbooks/model-apps.xlsx~_twenty-one|S{}", row + 1)).collect();
    project.book("m.xlsx", &[("Apps", "App|Device\nLong|B"), ("Long", &format!("From|Do|To{rows}"))]);
    project.tapsheet("model plan m.xlsx --out long.xlsx").exits(0);
    let steps = json_lines(&project.tapsheet("steps long.xlsx --json").exits(0).stdout);
    assert_eq!(steps.iter().filter(|step| step["value"] == "21" && step["device"] == "B").count(), 700);
}

#[test]
fn a_walk_finds_the_bug_that_shows_only_after_switching_apps_and_shrinks_it() {
    let project = Example::new("bugs = [\"browser-evicts-calculator\"]").0;
    project
        .tapsheet("model run workbooks/model-apps.xlsx --seed 1 --out out")
        .exits(1)
        .says("saw \"Error\"")
        .says("shrank from")
        .says("1 failed in ");
    let shrunk = json_lines(&project.read("out/walks/failed-1.jsonl"));
    assert!(
        shrunk.len() <= 6 && shrunk.iter().any(|line| line["move"].as_str().unwrap().contains("Load")),
        "{shrunk:?}"
    );
    assert_eq!(project.events("out", "test-ended").len(), 1, "neither the trials nor the shrunk walk count as tests");
    let page = project.read("out/index.html");
    let place = |text: &str| page.find(text).unwrap_or_else(|| panic!("no {text}"));
    assert!(place("href=\"./walks/failed-1.xlsx\"") < place("<ol>") && place("</ol>") < place("<dt>Where"));
    assert_eq!(page[place("<ol>")..place("</ol>")].matches("<li>").count(), shrunk.len());
    assert!(place("Steps of these moves") < place("walks/coverage.svg") && page.matches("Note:").count() == 1);
    project.tapsheet("run out/walks/failed-1.xlsx").exits(1).says("saw \"Error\"");
    project.write("rig.toml", "[sim]");
    project.tapsheet("model run workbooks/model-apps.xlsx --replay out/walks/failed-1.jsonl --out again").exits(0);
    assert_eq!(project.read("again/walks/trace.jsonl"), project.read("out/walks/failed-1.jsonl"));
}

/// The calculator shows 21 after the one move, and 0 after the other. Nothing leads to the last row.
fn calculator_model() -> Project {
    let (project, link) = (Example::new("").0, "LINK~~workbooks/model-apps.xlsx~");
    let model = format!(
        "From|Action|Do|To|Req\nZero|Type|{link}_twenty-one|Typed|R1\nZero|Rest|WAIT~1|Resting|R2\nLost|Return|WAIT~1|Zero|R3\n\n\
         Phase|Do\nReset|{link}_calculator"
    );
    project.book("m.xlsx", &[("M", &model)]);
    project
}

#[test]
fn merged_model_runs_have_their_joint_coverage_and_requirements() {
    let project = calculator_model();
    for (folder, action) in [("one", "Type"), ("other", "Rest")] {
        project.write("trace.jsonl", format!("{{\"walk\":1,\"move\":\"M: Zero > {action}\"}}\n"));
        let ran = project.tapsheet(&format!("model run m.xlsx --replay trace.jsonl --out {folder}")).exits(0);
        ran.says("1 of 3 transitions in 1 move").says("Requirements: 2 not reached, 1 passed");
    }
    let ran = project.tapsheet("report one other --out out").exits(0);
    ran.says("Covered: 2 of 3 transitions in 2 moves").says("Requirements: 1 not reached, 2 passed");
    let diagram = project.read("out/report-pages/coverage-1.svg");
    let colour = |action: &str| {
        diagram.split('<').find(|it| it.ends_with(action)).unwrap().split("fill=").nth(1).unwrap()[..9].to_string()
    };
    assert!(
        colour("Type") == colour("Rest") && colour("Rest") == colour("passed") && colour("Return") != colour("Rest")
    );
    assert!(project.read("out/index.html").contains("report-pages/coverage-1.svg"));
    assert!(project.read("out/junit.xml").contains(r#"name="requirement" value="R2""#));
}

#[test]
fn a_walk_takes_data_rows_in_turn_and_ends_at_its_limit() {
    let project = Example::new("").0;
    let model = "From|Action|To|Data\nZero|Sum||workbooks/model-apps.xlsx#Sums\n\nPhase|Do\nReset|LINK~~workbooks/model-apps.xlsx~_calculator";
    project.book("m.xlsx", &[("Sums", model)]);
    project.tapsheet("model run m.xlsx --by weights --steps 4 --out out").exits(0);
    let trace = project.read("out/walks/trace.jsonl");
    assert_eq!(
        json_lines(&trace).iter().map(|line| line["data"].clone()).collect::<Vec<_>>(),
        ["add", "subtract", "divide", "add"]
    );
    assert_eq!(project.events("out", "coverage").pop().unwrap()["summary"], "1 of 1 transitions in 4 moves");
    project.tapsheet("model run m.xlsx --for 1s --out timed").exits(0).says("in 1 move");
    project.write("edited.jsonl", trace.replace("> Sum", "> Product"));
    project.tapsheet("model run m.xlsx --replay edited.jsonl").exits(2).says("has no move");
}

#[test]
fn an_imported_model_plans_as_its_source_does_and_no_guard_is_run_as_code() {
    let project = Example::new("").0;
    project.tapsheet("model export workbooks/model-lamp.xlsx --out lamp.json").exits(0);
    project.tapsheet("model import lamp.json").exits(0);
    assert_eq!(cases(&project, "lamp.xlsx"), cases(&project, "workbooks/model-lamp.xlsx"));
    project.tapsheet("model import lamp.json").exits(2).says("exists already");
    project.tapsheet("model export workbooks/model-apps.xlsx --out apps.json").exits(0);
    project.tapsheet("model check apps.json").exits(0);
    let mut node = std::process::Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/graphwalker.mjs"));
    crate::support::Ran::from(node.args(["lamp.json", "apps.json"].map(|name| project.path(name))))
        .exits(0)
        .says("reset-");
    project.write("code.json", project.read("lamp.json").replace("\"name\": \"Exit\"", "\"guard\": \"print('x')\""));
    project.tapsheet("model plan code.json").exits(2).says("print('x')");
}

#[cfg(target_os = "linux")]
#[test]
fn titan_passes_a_right_lamp_and_fails_faulty_ones() {
    let project = Example::new("").0;
    let mut export = project.command("model export workbooks/model-lamp.xlsx --format ttcn3 --out lamp");
    assert!(export.args(["--command", "sh lamp.sh"]).output().unwrap().status.success());
    let shell = |line: &str| {
        let output = std::process::Command::new("sh")
            .args(["-c", line])
            .current_dir(project.path("lamp"))
            .env_remove("MAKEFLAGS")
            .output()
            .unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{said}");
        said
    };
    shell("ttcn3_makefilegen -f -s -e tests Model_model_lamp.ttcn Console.cc Console.hh && make");
    let right = "echo ready; while read -r line; do case $line in turnOn) echo lightIsOn;; turnOff) echo lightIsOff;; \
        exit) echo bye; exit;; *) echo \"Unrecognized: $line\";; esac; done";
    for (lamp, verdict, why) in [
        (right.into(), "pass", ""),
        (right.replace("echo lightIsOff", "echo lightIsOn"), "fail", "expected \"lightIsOff\", got \"lightIsOn\""),
        (right.replace("echo bye", "echo bye; echo more"), "fail", "one line too many"),
        (right.replace("echo bye;", ""), "fail", "Lamp!D7"),
    ] {
        project.write("lamp/lamp.sh", lamp);
        let said = shell("./tests console.cfg");
        assert!(said.contains(&format!("Overall verdict: {verdict}")) && said.contains(why), "{said}");
    }
}
