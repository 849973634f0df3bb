//! Tests the object types and functions that a project defines in scripts.

use crate::example::Example;
use crate::manual::Chapter;

const SOUND: [&str; 2] = ["Home: Settings=Y", "Settings: Tab=Sound"];

/// The first block of a language in the manual's page.
fn from_the_manual(language: &str) -> String {
    Chapter::open("docs/scripts.md").blocks(language).remove(0)
}

fn with_counter(script: &str) -> Example {
    let example = Example::new("").mapping(&format!("[screen.Own.objects]\n{}", from_the_manual("toml")));
    example.0.write("wrappers/counter.rhai", script);
    example
}

#[test]
fn the_manual_s_type_sets_captures_and_fails_like_a_built_in_one() {
    let example = with_counter(&from_the_manual("rhai"));
    let eval = "EVAL~press_times(\"+\", parse_int(${level}))";
    example.run(
        &[SOUND[0], SOUND[1], "Own: Level=2", "Own CHK: Level=<<store level>>", eval, "Own CHK: Level=4 | Level=5"],
        1,
    );
    assert_eq!(example.findings(), ["Level: 4"]);
}

#[test]
fn check_names_a_script_s_mistakes_by_line() {
    let mistakes = [
        ("read(object.box", "Expecting"),
        ("read(objcet.box)", "objcet"),
        ("raed(object.box)", "did you mean \"read\"?"),
        ("read(object.box, 1)", "does not take 2 arguments"),
        ("import \"other\" as other;", "import"),
        ("eval(\"1\")", "eval"),
    ];
    for (line, message) in mistakes {
        let example = with_counter(&format!("fn shown(object) {{\n{line} }}"));
        example
            .tests(&[("t", &["Own CHK: Level=1"])])
            .tapsheet("check t.xlsx")
            .exits(2)
            .says(message)
            .says("counter.rhai, line 2");
    }
}

#[test]
fn a_script_validates_its_cells_before_anything_moves() {
    let example = Example::new("");
    let project = example.tests(&[("t", &["Calendar: Date=tomorrow", "EVAL~press_time(1)"])]);
    project
        .tapsheet("check t.xlsx")
        .exits(2)
        .says("\"tomorrow\" is no date")
        .says("cell C4")
        .says("did you mean \"press_times\"?");
}

#[test]
fn a_script_cannot_run_for_ever_nor_pass_without_proof() {
    let cases = [
        ("loop {}", 3, "stopped after 1000000 operations"),
        ("let a = \"\"; a.pad(90000, 'a'); a.replace(\"a\", a + \"\")", 3, "would be longer"),
        ("true", 3, "has proved nothing"),
        ("tap(object.box); check(object.box, value)", 3, "may only look"),
        ("try { check(object.box, value); } catch {}", 1, "Level: 5"),
    ];
    for (body, exit, finding) in cases {
        let example = with_counter(&format!("fn shown(object) {{ \"9\" }}\nfn verify(object, value) {{ {body} }}"));
        example.run(&[SOUND[0], SOUND[1], "Own CHK: Level=9"], exit);
        assert!(example.findings()[0].contains(finding), "{:?}", example.findings());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_that_hoards_memory_is_stopped() {
    let example = Example::new("");
    let hoard = "fn keep(part) { || part }
                 fn hoard() { let part = []; part.pad(9000, 1); let all = []; for i in 0..9000 { all.push(keep(part)); } }";
    example.0.write("wrappers/hoard.rhai", hoard);
    example.run(&["EVAL~hoard()"], 3);
    assert!(example.findings()[0].contains("MB of memory"), "{:?}", example.findings());
}

#[test]
fn a_type_whose_shown_does_not_look_passes_nothing() {
    let example = with_counter("fn shown(object) { \"9\" }");
    example.run(&["Own CHK: Level=9"], 3);
    assert!(example.findings()[0].contains("did not look"), "{:?}", example.findings());
}

#[test]
fn a_variable_reaches_eval_as_text_never_as_code() {
    let example = Example::new("");
    example.0.write("wrappers/echo.rhai", "fn echo(a, b) { a + b }");
    let project = example.tests(&[("t", &["EVAL~echo(${v}, \"<${v}>\")"])]);
    project.tapsheet("run t.xlsx --out out --var v=\"+fail(\"x\")+\"").exits(0);
    assert_eq!(project.events("out", "step")[0]["seen"], "\"+fail(\"x\")+\"<\"+fail(\"x\")+\">");
}
