//! `REPEAT`, `UNTIL` and `IF`: what `check` proves of them, what `steps` shows, and how they run.

use serde_json::{Value, json};

use crate::example::Example;
use crate::language::{one_test, project, refused};
use crate::support::{Project, Ran, json_lines};

/// A test on the simulated stopwatch. `Stopwatch:lap` presses Lap, and `Stopwatch:is` holds this cell for the laps.
fn laps(example: Example, sequence: &str, mode: &str, cell: &str) -> Project {
    let table = format!(
        "IDX|Name|1|setup\nx|Testsequence|{sequence}|Any⏎Home⏎Apps⏎Stopwatch:lap\nx|Any\n|Home||Y\nx|Home\n|All apps||Y
         x|Apps\n|App||Clock\nx|Stopwatch:lap\n|Reset||Y\n|Lap|Y\nx|Stopwatch:is|{mode}\n|Laps|{cell}"
    );
    example.0.book("t.xlsx", &[("T", &table)]);
    example.0
}

fn run(sequence: &str, cell: &str, exit: i32) -> Project {
    let project = laps(Example::new(""), sequence, "CHK", cell);
    project.tapsheet("run t.xlsx --out out").exits(exit);
    project
}

fn steps_of_kind(project: &Project, kind: &str) -> Vec<Value> {
    let steps = project.events("out", "step").into_iter();
    steps.filter(|step| step["kind"] == kind && step["phase"] == "test").collect()
}

fn seen(project: &Project, kind: &str) -> Vec<Value> {
    steps_of_kind(project, kind).iter().map(|step| step["seen"].clone()).collect()
}

fn presses(project: &Project) -> usize {
    steps_of_kind(project, "act").len()
}

fn reason(project: &Project) -> String {
    project.events("out", "test-ended")[0]["reason"].as_str().unwrap().into()
}

const COUNT: &str = "REPEAT~5⏎Stopwatch:lap⏎Stopwatch:is⏎<<END>>";

#[test]
fn nested_loops_run_every_round_and_number_them() {
    let project = run("REPEAT~2⏎  repeat ~ 3⏎    Stopwatch:lap⏎  <<end>>⏎<<END>>⏎Stopwatch:is", "Laps: 6", 0);
    let rounds: Vec<Value> = steps_of_kind(&project, "act").iter().map(|step| step["rounds"].clone()).collect();
    assert_eq!(json!(rounds), json!([[1, 1], [1, 2], [1, 3], [2, 1], [2, 2], [2, 3]]));
    assert_eq!(seen(&project, "loop"), ["3 rounds", "3 rounds", "2 rounds"]);
}

#[test]
fn a_loop_whose_last_round_fails_names_that_round_also_when_it_is_run_again() {
    let project = laps(Example::new("bugs = ['stopwatch-drops-lap']"), COUNT, "CHK", "Laps: ${round}");
    let finding = "Laps in round 5: expected \"Laps: 5\", saw \"Laps: 4\"";
    project.tapsheet("run t.xlsx --out out --retries 1").exits(1).says(finding);
    assert_eq!(presses(&project), 10);
    assert!(steps_of_kind(&project, "loop").iter().all(|step| step["outcome"] == "failed"));
    assert!(["out/index.html", "out/junit.xml"].iter().all(|report| project.read(report).contains("round 5")));
}

#[test]
fn a_failure_ends_a_loop_unless_the_test_is_to_continue() {
    let project = laps(Example::new(""), COUNT, "CHK", "<<wait 0 <<not Laps: 2>>>>");
    project.tapsheet("run t.xlsx --out out").exits(1).says("in round 2");
    assert_eq!((presses(&project), seen(&project, "loop")), (2, vec![json!("2 rounds")]));
    std::fs::remove_dir_all(project.path("out")).unwrap();
    project.tapsheet("run t.xlsx --out out --on-fail continue").exits(1).says("in round 2");
    assert_eq!((presses(&project), &steps_of_kind(&project, "loop")[0]["outcome"]), (5, &json!("failed")));
}

#[test]
fn until_looks_before_each_round_and_after_the_last() {
    let until = "UNTIL~Stopwatch:is~3⏎Stopwatch:lap⏎<<END>>";
    assert_eq!(presses(&run(until, "Laps: 0", 0)), 0);
    let project = run(until, "<<min 3>>", 0);
    assert_eq!((presses(&project), json!(seen(&project, "condition"))), (3, json!(["no", "no", "no", "yes"])));
    let project = run(until, "Laps: 4", 1);
    assert_eq!(presses(&project), 3);
    let why =
        "UNTIL~Stopwatch:is~3: it still does not hold after 3 rounds: Laps should be \"Laps: 4\", saw \"Laps: 3\"";
    assert!(reason(&project).ends_with(why), "{}", reason(&project));
}

#[test]
fn until_does_not_press_again_while_a_slow_device_may_still_answer() {
    let example = Example::new("");
    example.0.write("tapsheet.toml", "rig = 'rig.toml'\ntimeout_s = 8");
    let table =
        "IDX|Name|1|setup\nx|Testsequence|UNTIL~Slow~3⏎Benchmark⏎<<END>>|Home⏎Apps⏎Benchmark\nx|Home\n|All apps||Y
        x|Apps\n|App||Benchmark\nx|Benchmark\n|Run|Y\nx|Slow\n|Score|4870";
    let project = example.mapping("[screen.Slow.objects]\nScore = { type = 'label', box = [210, 244, 220, 62] }").0;
    project.book("t.xlsx", &[("T", table)]);
    project.tapsheet("run t.xlsx --out out").exits(0);
    assert_eq!(presses(&project), 1);
}

#[test]
fn if_takes_one_branch_and_doubt_takes_neither() {
    let choice = "IF~Stopwatch:is⏎Stopwatch:lap⏎<<ELSE>>⏎Stopwatch:lap⏎Stopwatch:lap⏎<<END>>";
    assert_eq!([presses(&run(choice, "Laps: 0", 0)), presses(&run(choice, "Laps: 1", 0))], [1, 2]);
    // "Laps: 0" is no time, so it cannot be compared with one.
    let project = run(&format!("{choice}⏎Stopwatch:lap"), "<<min 0:10>>", 3);
    assert_eq!((presses(&project), &project.events("out", "test-ended")[0]["status"]), (0, &json!("unreadable")));
}

#[test]
fn a_screen_that_does_not_show_is_a_no_but_a_dark_one_decides_no_if() {
    let example = Example::new("").mapping("[screen.Case.objects]\nPower = { type = 'hardkey' }");
    let table = "IDX|Name|elsewhere|dark|wake
        x|Testsequence|IF~Bank⏎WAIT~1⏎<<ELSE>>⏎WAIT~2⏎<<END>>|Case⏎IF~Bank⏎WAIT~1⏎<<ELSE>>⏎WAIT~2⏎<<END>>|UNTIL~Any~2⏎Case⏎<<END>>
        x|Bank\nx|Case\n|Power||Y|Y\nx|Any\n|Title|||Home";
    example.0.book("t.xlsx", &[("T", table)]);
    example.0.tapsheet("run t.xlsx --out out").exits(3).says("the screen is blank");
    let statuses: Vec<Value> = example.0.events("out", "test-ended").iter().map(|end| end["status"].clone()).collect();
    assert_eq!(statuses, ["passed", "unreadable", "passed"]);
    assert_eq!(steps_of_kind(&example.0, "wait").iter().map(|step| &step["value"]).collect::<Vec<_>>(), ["WAIT~2"]);
}

#[test]
fn a_toast_is_watched_for_across_the_end_of_a_round() {
    let example = Example::new("");
    let table = "IDX|Name|1\nx|Testsequence|Home⏎Apps⏎UNTIL~Any~2⏎Gallery⏎WAIT~3⏎<<END>>\nx|Home\n|All apps|Y
        x|Apps\n|App|Gallery\nx|Gallery\n|Photo|long press\nx|Any\n|Toast|Photo copied";
    example.0.book("t.xlsx", &[("T", table)]);
    example.0.tapsheet("run t.xlsx --out out").exits(0);
    assert_eq!(seen(&example.0, "loop"), ["1 round"]);
}

#[test]
fn gen_fills_in_a_cell_only_if_all_rounds_agree_and_leaves_conditions_alone() {
    let project = laps(Example::new(""), COUNT, "GEN", "");
    project.tapsheet("run t.xlsx").says("was read as \"Laps: 1\" and as \"Laps: 2\"");
    assert_eq!(["T!C12", "T!C13"].map(|cell| project.cell("t.xlsx", cell)), ["GEN", ""]);
    let project = laps(Example::new(""), "Stopwatch:lap⏎REPEAT~3⏎Stopwatch:is⏎<<END>>", "GEN", "");
    project.tapsheet("run t.xlsx").exits(0);
    assert_eq!(["T!C12", "T!C13"].map(|cell| project.cell("t.xlsx", cell)), ["CHK", "Laps: 1"]);
    let project = laps(Example::new(""), "IF~Stopwatch:is⏎<<ELSE>>⏎Stopwatch:lap⏎<<END>>", "CHK", "Laps: 7");
    project.tapsheet("gen t.xlsx");
    assert_eq!(project.cell("t.xlsx", "T!C13"), "Laps: 7");
}

#[test]
fn late_rounds_keep_their_pictures_only_if_they_lead_to_a_failure() {
    let sequence = "Stopwatch:lap⏎REPEAT~200⏎Stopwatch:is⏎<<END>>";
    let rounds_with_pictures = |project: Project| -> Vec<u64> {
        let is_kept = |step: &&Value| project.path("out").join(step["crop"].as_str().unwrap()).exists();
        steps_of_kind(&project, "check").iter().filter(is_kept).filter_map(|step| step["rounds"][0].as_u64()).collect()
    };
    assert_eq!(rounds_with_pictures(run(sequence, "Laps: 1", 0)), Vec::from_iter(1..=20));
    assert_eq!(
        rounds_with_pictures(run(sequence, "<<above ${round}-149>>", 1)),
        Vec::from_iter((1..=20).chain(120..=150))
    );
}

#[test]
fn a_loop_in_a_model_is_written_into_its_cases() {
    let project = Example::new("").0;
    project.book("m.xlsx", &[("M", "From|Action|Do|To\nA|Rest|REPEAT~2⏎WAIT~1⏎<<END>>|A")]);
    project.tapsheet("model plan m.xlsx --out cases.xlsx").exits(0);
    project.tapsheet("run cases.xlsx --out out").exits(0);
    assert_eq!(steps_of_kind(&project, "wait").len(), 2);
}

#[test]
fn a_condition_on_a_secret_keeps_it_out_of_the_reports() {
    let project = laps(Example::new(""), "UNTIL~Stopwatch:is~1⏎Stopwatch:lap⏎<<END>>", "CHK", "Laps: ${code}");
    let ran = Ran::from(project.command("run t.xlsx --out out --var code").env("code", "739514"));
    assert!(!(ran.exits(1).stdout + project.read("out/journal.jsonl").as_str()).contains("739514"));
}

#[test]
fn each_mistake_in_a_control_is_refused_with_one_clear_message() {
    let mistakes = [
        ("REPEAT~3⏎Form", "\"REPEAT~3\" has no <<END>>"),
        ("Form⏎<<END>>", "has no REPEAT, UNTIL or IF to end"),
        ("REPEAT~3⏎Form⏎END", "ends with the line <<END>>"),
        ("IF~Form⏎Form⏎<<ENDIF>>", "ends with the line <<END>>"),
        ("REPEAT 3⏎Form⏎<<END>>", "write REPEAT~5"),
        ("WHILE~Form⏎Form⏎<<END>>", "write UNTIL~Block~20"),
        ("UNTIL~Form⏎Form⏎<<END>>", "the most rounds it may take"),
        ("UNTIL~Frm~3⏎Form⏎<<END>>", "did you mean \"Form\"?"),
        ("REPEAT~2⏎Form⏎<<ELSE>>⏎Form⏎<<END>>", "has no IF that it could belong to"),
        ("IF~Form⏎Form⏎<<ELSE>>⏎Form⏎<<ELSE>>⏎Form⏎<<END>>", "at most one <<ELSE>>"),
        ("UNTIL~Form~3⏎# later⏎<<END>>", "there is nothing between"),
        ("REPEAT~0⏎Form⏎<<END>>", "\"0\" is not a number of rounds"),
        ("REPEAT~1.000⏎Form⏎<<END>>", "with no separator"),
        ("REPEAT~many⏎Form⏎<<END>>", "\"many\" is not a number of rounds"),
        ("REPEAT~${n}⏎Form⏎<<END>>", "has no value before the run"),
        ("REPEAT~2000⏎REPEAT~2000⏎Form⏎<<END>>⏎<<END>>", "multiply to more than 1000000 steps"),
        ("REPEAT~9999⏎REPEAT~9999⏎REPEAT~${none}⏎Form⏎<<END>>⏎<<END>>⏎<<END>>", "multiply to more than"),
        ("REPEAT~2⏎Form⏎DEVICE~B⏎<<END>>", "add DEVICE~A as its last entry"),
        ("REPEAT~2⏎Form⏎LINX~~#Rows⏎<<END>>", "cannot run the rows of a LINX"),
        ("REPEAT~2⏎Form⏎<<END>>⏎CALL~flash~${round}", "has a value only there"),
    ];
    for (sequence, message) in mistakes {
        let (rows, texts) = ("IDX|x|x\nName|Testsequence|Form\nr|Form", "Name|en\nnone|0");
        let ran = refused(&[("T", &one_test(sequence, "idle")), ("Rows", rows), ("Texts", texts)])
            .says(message)
            .says("cell C2");
        assert_eq!(ran.stderr.matches("-->").count() - ran.stderr.matches("warning:").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_condition_must_have_something_to_look_at_and_do_nothing_else() {
    for (block, message) in [
        ("Form|GEN\n|Status", "cannot be set to GEN"),
        ("Form|CHK\n|Status|<<store a>>", "cannot store a value"),
        ("Form\n|Save|Y", "this cell would be ignored"),
        ("Call|CHK\n|Status", "has no value that could decide"),
    ] {
        let table = format!("IDX|Name|1\nx|Testsequence|IF~{}⏎WAIT~1⏎<<END>>\nx|{block}", &block[..4]);
        refused(&[("T", &table)]).says(message);
    }
}

#[test]
fn a_value_counts_as_stored_only_if_every_way_stores_it() {
    let exit = |sequence: &str| {
        let blocks = "x|Form\n|Status|<<store a>>\nx|Call:if\n|Status|idle\nx|Call:use\n|Status|${a}";
        let table = format!("IDX|Name|1\nx|Testsequence|{sequence}⏎Call:use⏎# Call:if\n{blocks}");
        project(&[("T", &table)]).tapsheet("check a.xlsx --var none=0").code
    };
    let sure = ["REPEAT~2⏎Form⏎<<END>>", "IF~Call:if⏎Form⏎<<ELSE>>⏎Form⏎<<END>>"];
    let unsure = [
        "IF~Call:if⏎Form⏎<<END>>",
        "IF~Call:if⏎Form⏎<<ELSE>>⏎Call:use⏎Form⏎<<END>>",
        "UNTIL~Call:if~2⏎Form⏎<<END>>",
        "REPEAT~${none}⏎Form⏎<<END>>",
        "REPEAT~2⏎Call:use⏎Form⏎<<END>>",
    ];
    assert_eq!((sure.map(exit), unsure.map(exit)), ([0; 2], [2; 5]));
}

#[test]
fn steps_lists_a_loop_once_and_check_and_shards_count_all_its_rounds() {
    let table = "IDX|Name|long|a|b\nx|Testsequence|REPEAT~${n}⏎IF~Call⏎Form⏎<<ELSE>>⏎WAIT~1⏎<<END>>⏎<<END>>|Form|Form
        x|Form\n|Name|No. ${round}|a|b\nx|Call\n|Status|idle";
    let project = project(&[("T", table)]);
    project.tapsheet("check a.xlsx --var n=10000 --tests long").exits(0).says("20000 steps");
    let script = project.tapsheet("steps a.xlsx --var n=10000 --tests long").exits(0).stdout;
    let lines = script.lines().skip(1).map(|line| line.split("  T!").next().unwrap().trim());
    let expected = "REPEAT~10000\n|   IF~Call\n|   |   device A > Call, as the condition\n|   |      1. look at Status: idle
|   |   device A > Form\n|   |      2. set     Name: No. ${round}\n|   <<ELSE>>\n|   |   device A\n|   |      3. WAIT~1\n|   <<END>>\n<<END>>\n";
    assert_eq!(lines.collect::<Vec<_>>().join("\n"), expected.replace("device A > ", "").replace("device A", "then"));
    let steps = json_lines(&project.tapsheet("steps a.xlsx --var n=9 --json").exits(0).stdout);
    assert_eq!((&steps[2]["condition"], &steps[2]["depth"]), (&json!(true), &json!(2)));
    project.tapsheet("check a.xlsx --var n=9 --usage").exits(0).says("Call > Status                      a.xlsx#T!B6");
    project.tapsheet("run a.xlsx --var n=9 --shard 1/2 --out out");
    assert_eq!(project.events("out", "test-selected").iter().map(|test| &test["name"]).collect::<Vec<_>>(), ["long"]);
}
