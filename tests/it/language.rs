//! The sheet language, as `check` and `steps` understand it.

use crate::support::{Project, Ran, json_lines};

const MAP: &str = r#"
size = [480, 800]
[screen.Form]
shows = "Form"
[screen.Form.objects]
Name = { type = "edit", box = [10, 10, 400, 40], aliases = ["Wie heisst du?"] }
Pin = { type = "edit", box = [10, 60, 400, 40], secret = true }
Agree = { type = "checkbox", box = [10, 110, 40, 40] }
Hidden = { type = "checkbox", box = [60, 110, 40, 40], secret = true }
Save = { type = "button", box = [10, 160, 400, 40] }
Status = { type = "label", box = [10, 210, 400, 40] }
Contact = { type = "button", text = "${who}" }
[screen.Call.objects]
Status = { type = "label", box = [10, 210, 400, 40] }
"#;

const RIG: &str = r#"
[device.A]
map = "panel"
connect = "screen.png"
[device.B]
map = "panel"
connect = "screen.png"
[commands]
"#;

pub fn project(sheets: &[(&str, &str)]) -> Project {
    let project = Project::new("rig = \"rig.toml\"");
    project.write("gui-maps/panel.toml", MAP);
    project.write("rig.toml", format!("{RIG}flash = ['{}']\n", env!("CARGO_BIN_EXE_tapsheet")));
    project.write("screen.png", "neither check nor steps opens a picture");
    project.book("a.xlsx", sheets);
    project
}

/// These fields of each step, with blanks between them.
fn steps(project: &Project, arguments: &str, fields: &[&str]) -> Vec<String> {
    let steps = json_lines(&project.tapsheet(&format!("steps --json {arguments}")).exits(0).stdout);
    let line =
        |step: &serde_json::Value| fields.iter().filter_map(|field| step[field].as_str()).collect::<Vec<_>>().join(" ");
    steps.iter().map(line).collect()
}

pub fn refused(sheets: &[(&str, &str)]) -> Ran {
    project(sheets).tapsheet("check a.xlsx").exits(2)
}

/// A table of one test, with this sequence and this value for the object `Status`.
pub fn one_test(sequence: &str, status: &str) -> String {
    format!("IDX|Name|1\nx|Testsequence|{sequence}\nx|Form|CHK\n|Status|{status}")
}

#[test]
fn a_map_can_be_checked_alone() {
    let project = project(&[]);
    project.tapsheet("check gui-maps/panel.toml").exits(0).says("2 screens, 8 objects, no problems");
    project.write("gui-maps/panel.toml", MAP.replace("checkbox", "chekbox"));
    project.tapsheet("check gui-maps/panel.toml").exits(2).says("did you mean \"checkbox\"?");
}

#[test]
fn setup_links_and_teardown_stand_in_their_places() {
    let project = project(&[(
        "T",
        r"
        IDX | Name           | 1                                  | _own | setup | teardown | _notes
        x   | Testvorgang    | LINK~~~_own⏎LINA~d~sub\b.xlsx~x1-2 | Form | Form  | WAIT~0,5 |
        x   | form           |                                    |      |       |          |
            | WIE HEISST DU? |                                    | own  | first |          | ask Ben",
    )]);
    project.book(
        "sub/b.xlsx",
        &[("U", "IDX|Name|x1|x2|setup\nx|Testsequence|Form|Form|Form\nx|Form\n|Name|one|two|not run")],
    );
    assert_eq!(
        steps(&project, "a.xlsx", &["test", "phase", "value", "cell"]),
        ["1 setup first T!E4", "1 test own T!D4", "1 test one U!C4", "1 test two U!D4", "1 teardown WAIT~0,5 T!F2"]
    );
}

#[test]
fn verifying_a_block_presses_nothing_and_a_screen_may_share_a_keywords_name() {
    let project = project(&[(
        "T",
        "
        IDX | Name         | 1
        x   | Testsequence | Form~IF⏎Form ~ chk⏎Call~CHK⏎CALL~flash~${v}⏎DEVICE~b⏎Call⏎<<PAUSE>>
        x   | Form         |
            | Name         | Ann
            | Save         | Y
        x   | Call         |
            | Status       | idle",
    )]);
    assert_eq!(
        steps(&project, "a.xlsx --var v=1.2", &["device", "mode", "value"]),
        [
            "A SET Ann",
            "A SET Y",
            "A CHK Ann",
            "A CHK idle",
            "A CALL~flash~1.2",
            "B DEVICE~b",
            "B SET idle",
            "B <<PAUSE>>"
        ]
    );
}

#[test]
fn each_row_of_a_row_table_is_a_test_and_can_link_back() {
    let rows = "
        Cases for the form
        IDX   | x                      | x    |
        Name  | Testsequence           | Form | Name
        r1    | Form⏎LINK~~#T~_confirm |      | Ann
        r2    | Form                   |      | Bob
        setup | WAIT~1";
    let table = "IDX|Name|all|one|_confirm\nx|Testsequence|LINX~~#Rows|LINX~#Rows~r2|Form\nx|Form\n|Save|||Y";
    let project = project(&[("T", table), ("Rows", rows)]);
    assert_eq!(
        steps(&project, "a.xlsx", &["test", "cell"]),
        ["r1 Rows!B6", "r1 Rows!D4", "r1 T!E4", "r2 Rows!B6", "r2 Rows!D5", "r2 Rows!B6", "r2 Rows!D5"]
    );
    project.tapsheet("check a.xlsx").says("5 tests");
}

#[test]
fn the_command_line_outranks_a_suite_and_a_suite_outranks_the_texts() {
    let project = project(&[
        ("Suite", "table|vars|device\n#T\n#T|b=suite, too; c=suite|B"),
        ("T", &one_test("Form", "${a}/${B}/${c}")),
        ("Texts", "Name|en|de\na|one|eins\nb|two|zwei\nc|three|drei\nunused|only English"),
    ]);
    assert_eq!(steps(&project, "a.xlsx#T", &["value"]), ["one/two/three"]);
    assert_eq!(
        steps(&project, "a.xlsx --lang DE --var c=${a}", &["device", "value"]),
        ["A eins/zwei/${a}", "B eins/suite, too/${a}"]
    );
    project.tapsheet("check a.xlsx --lang fr").exits(2).says("no language \"fr\"").says("it has en, de");
}

#[test]
fn a_missing_translation_is_a_problem_where_it_is_used() {
    let project = project(&[("T", &one_test("Form", "${a}")), ("Texts", "Name|en|de\na|one")]);
    project.tapsheet("check a.xlsx --lang de").exits(2).says("missing in the language de").says("sheet Texts, cell C2");
}

#[test]
fn a_stored_value_must_be_stored_earlier_in_the_same_test() {
    let table = |sequence: &str| {
        format!(
            "IDX|Name|1|_use|_keep|2
            x|Testsequence|{sequence}|Form|Form:read|Form:read
            x|Form
            |Contact||Y
            x|Form:read
            |Status|||<<store Who>>|<<store who>>"
        )
    };
    project(&[("T", &table("LINK~_keep,_use"))]).tapsheet("check a.xlsx").exits(0);
    refused(&[("T", &table("LINK~_use,_keep"))]).says("the variable \"who\" has no value").says("cell D4");
    project(&[("T", &table("LINK~_use"))]).tapsheet("check a.xlsx --tests 2,1").exits(2);
    refused(&[("T", &table("LINK~_keep,_use").replace("|Form:read|Form:read", "|Form:read~IF|Form:read"))]).says("~IF");
}

const TAGGED: &str = "
    IDX | Name         | 1      | 2           | 3      | 4
    x   | Tags         | smoke  | Smoke, slow |        |
    x   | Testsequence | WAIT~1 | WAIT~1      | WAIT~1 |";

#[test]
fn tags_and_lists_choose_among_the_tests() {
    let project = project(&[("T", TAGGED)]);
    assert_eq!(steps(&project, "a.xlsx", &["test"]), ["1", "2", "3"]);
    assert_eq!(steps(&project, "a.xlsx --tests 3;1-2", &["test"]), ["3", "1", "2"]);
    assert_eq!(steps(&project, "a.xlsx --tag smoke --skip-tag SLOW", &["test"]), ["1"]);
    project.tapsheet("run a.xlsx --tag smok").exits(4).says("did you mean");
    project.tapsheet("run a.xlsx --tag slow,smok").exits(2).says("no test has the tag \"smok\"");
    assert_eq!(steps(&project, "a.xlsx --tests 1 --tag smoke,slow --skip-tag flaky", &["test"]), ["1"]);
    project.tapsheet("check a.xlsx --tests 4").exits(2).says("has no test sequence");
}

#[test]
fn suites_nest_and_a_question_keeps_its_answer_when_nobody_is_there() {
    let project =
        project(&[("S", "Bearbeiten?|Testtabelle|Testset\n?J|sub/inner.xlsx|?2-3\n?N|gone.xlsx\n|gone.xlsx")]);
    project.book("sub/inner.xlsx", &[("Inner", "table|testset\ninner.xlsx|3,1\n#T|2"), ("T", TAGGED)]);
    assert_eq!(steps(&project, "a.xlsx", &["test"]), ["3", "2"]);
    assert_eq!(steps(&project, "a.xlsx --tests 2", &["test"]), ["2"]);
}

#[test]
fn every_problem_is_told_once_with_its_cell_and_a_remedy() {
    let ran = refused(&[(
        "T",
        "
        IDX | Name         | 1     | 2    | 3
        x   | Testsequence | Form  | Form | Fomr
        x   | Form         |       |      |
            | Nmae         | Ann   | Bob  | Cy
            | Status       | <<mach a>>",
    )]);
    let expected = r#"error: this table has no block "Fomr"
  --> a.xlsx, sheet T, cell E2
  help: did you mean "Form"?

error: the screen "Form" has no object "Nmae"
  --> a.xlsx, sheet T, cell B4
  help: did you mean "Name"? (see gui-maps/panel.toml)

error: <<mach>> is not a known form
  --> a.xlsx, sheet T, cell C5
  help: did you mean "match"?

"#;
    assert_eq!(ran.stderr.replace('\\', "/"), expected);
}

#[test]
fn a_value_that_would_go_unread_is_refused() {
    refused(&[("T", &one_test("WAIT~1", "ready"))]).says("never runs the block \"Form\"").says("cell C4");
    project(&[("T", &one_test("WAIT~1⏎# form, until it is fixed", "ready"))]).tapsheet("check a.xlsx").exits(0);
    refused(&[("T", &one_test("Form", "ready|stray"))]).says("belongs to no test").says("cell D4");
    refused(&[("T", &(one_test("Form", "ready") + "\n||stray"))]).says("names no object").says("cell B5");
    refused(&[("T", &one_test("Form", "ready").replace("x|Form", "|Status|early\nx|Form"))]).says("in no block");
    refused(&[("T", &one_test("Form", "ready")), ("U", &one_test("Form", "ready").replace("IDX", "ID"))])
        .says("no header");
    refused(&[("T", &one_test("Form", "ready").replace("Testsequence", "Testsequenz"))]).says("no test sequence");
    refused(&[("T", &one_test("Form", "ready")), ("U", "IDX|1\nx|Form\nx\n|ready")]).says("no column Name");
    refused(&[("T", "0|IDX|Name|1\nForm|x|Testsequence|Form\n|x|Form\nlost||Status|ready")]).says("would never run");
}

#[test]
fn a_password_can_be_kept_off_the_command_line() {
    let project = project(&[("T", &one_test("Form", "${WORD}"))]);
    Ran::from(project.command("steps a.xlsx --var WORD").env("WORD", "a=b")).exits(0).says("(secret)");
    Ran::from(project.command("steps a.xlsx --var WORD").env_remove("WORD")).exits(2).says("no value");
}

#[test]
fn a_mistaken_entry_is_refused() {
    let mistakes = [
        ("WAIT~soon", "is not a number"),
        ("WAIT~-1", "cannot wait"),
        ("DEVICE~C", "no device \"C\""),
        ("CALL~flahs", "did you mean \"flash\"?"),
        ("EVAL~nothing(1)", "nothing"),
        ("LINK~~~1", "circle: 1 -> 1"),
        ("LINK~~#Nowhere~1", "no sheet \"Nowhere\""),
        ("LINK~~~", "is incomplete"),
        ("Form~SET", "~CHK or ~IF"),
        ("Form, Form", "Alt+Enter"),
    ];
    for (entry, message) in mistakes {
        refused(&[("T", &one_test(&format!("Form⏎{entry}"), "ready"))]).says(message).says("cell C2");
    }
}

#[test]
fn a_mistaken_suite_is_refused() {
    let with_suite = |suite| refused(&[("S", suite), ("T", TAGGED)]);
    with_suite("table|testest\n#T|1").says("did you mean \"testset\"?").says("cell B1");
    with_suite("run?|table\nperhaps|#T").says("neither yes nor no").says("cell A2");
    with_suite("run?|table\nY|").says("names no table");
    with_suite("table\n#S").says("runs itself");
    with_suite("table\nA.xslx\n#T").says("did you mean \"a.xlsx\"?");
}

#[test]
fn a_test_list_that_excel_took_for_a_date_or_a_number_is_refused() {
    for (number, format) in [(46027.0, "m-d"), (1.1, "General"), (0.5, "# ?/?")] {
        let (project, mut book) = (project(&[("T", TAGGED)]), rust_xlsxwriter::Workbook::new());
        let sheet = book.add_worksheet().write_row(0, 0, ["table", "testset"]).unwrap().write(1, 0, "a.xlsx").unwrap();
        sheet.write_with_format(1, 1, number, &rust_xlsxwriter::Format::new().set_num_format(format)).unwrap();
        book.save(project.path("suite.xlsx")).unwrap();
        project.tapsheet("check suite.xlsx").exits(2).says("Excel has taken").says("cell B2");
    }
}

#[test]
fn a_table_outside_the_project_is_refused() {
    let other = project(&[("T", TAGGED)]);
    refused(&[("S", &format!("table\n{}", other.path("a.xlsx").display()))]).says("outside the project");
}

#[test]
fn links_and_suites_that_multiply_or_nest_without_end_are_refused() {
    let chain = |length: usize, times: usize| {
        let names: String = (1..=length).map(|level| format!("|_{level}")).collect();
        let links: String = (1..=length).map(|level| format!("|{}", format!("LINK~_{level}⏎").repeat(times))).collect();
        format!("IDX|Name|1{names}\nx|Testsequence{links}|# nothing")
    };
    refused(&[("T", &chain(40, 2))]).says("multiply to more than");
    refused(&[("T", &chain(5000, 1))]).says("nested more than 50 deep");
    let suites: Vec<(String, String)> =
        (0..30).map(|level| (format!("S{level}"), format!("table\n#S{0}\n#S{0}", level + 1))).collect();
    let suites = suites.iter().map(|(name, grid)| (name.as_str(), grid.as_str())).chain([("S30", TAGGED)]);
    refused(&suites.collect::<Vec<_>>()).says("multiply to more than");
}

#[test]
fn a_secret_shows_neither_in_the_steps_nor_in_a_message() {
    let table = "IDX|Name|1\nx|Testsequence|Form⏎CALL~flash~${pin}\nx|Form\n|Pin|${pin}\n|Pin|hunter2\n|Status|Your PIN is ${pin}";
    let project = project(&[("T", table)]);
    assert_eq!(
        steps(&project, "a.xlsx --var pin=4711", &["value"]),
        ["(secret)", "(secret)", "Your PIN is (secret)", "CALL~flash~(secret)"]
    );
    project.book("a.xlsx", &[("T", &format!("{table}\n|Hidden|hunter2\n|Agree|${{pin}}"))]);
    let ran = project.tapsheet("check a.xlsx --var pin=4711").exits(2).says("cell C7").says("cell C8");
    assert!(!ran.stderr.contains("hunter2") && !ran.stderr.contains("4711"), "{}", ran.stderr);
}

#[test]
fn the_usage_listing_shows_what_is_never_used() {
    let table = "IDX|Name|1|_used|_spare\nx|Testsequence|LINK~_used|Form|Form\nx|Form\n|Name||Ann\n|Save|||Y";
    let listing = project(&[("T", table)]).tapsheet("check a.xlsx --usage").exits(0).stdout;
    let lines: Vec<String> =
        listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in
        ["Form > Name a.xlsx#T!B4", "Form > Save never used", "_used linked from a.xlsx#T!C2", "_spare never used"]
    {
        assert!(lines.iter().any(|listed| listed == line), "no {line:?} in\n{listing}");
    }
}

#[test]
fn no_jumble_of_cells_crashes_the_planner() {
    let words = [
        "",
        "",
        "x",
        "IDX",
        "Name",
        "Testsequence",
        "Form",
        "Form~IF",
        "Status",
        "GEN",
        "1",
        "_a",
        "setup",
        "table",
        "#T",
    ];
    let words =
        [&words[..], &["LINK~1", "LINX~~#U", "LINK~~#U~_a", "${a}", "<<store a>>", "<<", "1-2", "Tags", "testset"]]
            .concat();
    let (project, mut rng) = (project(&[("T", TAGGED)]), fastrand::Rng::with_seed(5));
    for _ in 0..120 {
        let mut grid = |sideways: bool| {
            let mut cells = [
                ["IDX", "Name", "1", "_a"],
                ["x", "Testsequence", "Form", "Form"],
                ["x", "Form", "", ""],
                ["", "Status", "a", "b"],
            ];
            (0..rng.usize(..4)).for_each(|_| cells[rng.usize(..4)][rng.usize(..4)] = words[rng.usize(..words.len())]);
            let row = |row: usize| {
                (0..4).map(|at| if sideways { cells[at][row] } else { cells[row][at] }).collect::<Vec<_>>().join("|")
            };
            (0..4).map(row).collect::<Vec<_>>().join("\n")
        };
        let (one, other) = (grid(false), grid(true));
        project.book("a.xlsx", &[("T", &one), ("U", &other)]);
        let ran = project.tapsheet("steps a.xlsx");
        assert!(
            [0, 2, 4].contains(&ran.code) && (ran.code != 2 || ran.stderr.contains("-->")),
            "{one}\n\n{other}\n{ran:?}"
        );
    }
}
