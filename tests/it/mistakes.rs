//! Mistakes in a workbook or a command are refused before anything moves.

use crate::language::{one_test, project, refused};

fn tagged(row: &str, tags: &str) -> String {
    format!("IDX|Name|1|2\nx|{row}|{tags}\nx|Testsequence|WAIT~1|WAIT~1")
}

#[test]
fn a_misspelt_skip_tag_is_refused_and_an_unrelated_one_is_a_warning() {
    let project = project(&[("T", &tagged("Tags", "destructive|slow"))]);
    for typed in ["destructve", "destr", "@destructive", "slow;destructive", "slwo"] {
        project.tapsheet(&format!("run a.xlsx --skip-tag {typed}")).exits(2).says("did you mean");
    }
    project.tapsheet("check a.xlsx --skip-tag flaky").exits(0).says("no test has the tag");
}

#[test]
fn a_misspelt_tag_or_row_of_tags_is_refused() {
    let project = project(&[("T", &tagged("Tags", "destructive|destrutive"))]);
    project.tapsheet("check a.xlsx --skip-tag destructive").exits(2).says("misspelling").says("cell D2");
    for row in ["Tag", "Tgas", "Tags:", "Labels"] {
        refused(&[("T", &tagged(row, "destructive"))]).says("name it Tags").says("cell B2");
    }
}

#[test]
fn a_tag_of_a_row_can_be_skipped_and_a_link_to_a_skipped_test_is_told() {
    let rows = "IDX|x|x\nName|Tags|Testsequence\nlong|slow|WAIT~9\nshort||WAIT~1";
    let table = "IDX|Name|1|2\nx|Tags||erase\nx|Testsequence|LINX~~#R⏎LINK~2|WAIT~1";
    let project = project(&[("T", table), ("R", rows)]);
    assert_eq!(project.tapsheet("check a.xlsx --skip-tag slow").exits(0).stderr, "");
    project.tapsheet("check a.xlsx --skip-tag erase").exits(0).says("because this test links it");
}

#[test]
fn a_suite_with_misspelt_titles_does_not_let_every_sheet_run() {
    let table = one_test("Form", "ready");
    for suite in ["run?|Tabelle\nN|#T", "rnu?|tabel\nN|#T", "on|what\nN|a.xlsx#T", "run?|tables\nN|T", "tabel\n#T"] {
        refused(&[("S", suite), ("T", &table)]).says("looks like a suite");
    }
    for title in ["Enabled", "Ausführen", ""] {
        refused(&[("S", &format!("table|{title}\n#T|N")), ("T", &table)]).says("every set would run").says("cell B1");
    }
    let notes = [("Notes", "issue|fixed\n#12|Y\nplan.xlsx|N"), ("_old", "run?|Tabelle\nN|#T"), ("T", &table)];
    project(&notes).tapsheet("check a.xlsx").exits(0);
}

#[test]
fn a_misspelt_setup_or_teardown_is_refused() {
    let table = |name: &str| format!("IDX|Name|1|{name}\nx|Testsequence|WAIT~1|WAIT~1");
    for name in ["Tear-down", "tear down", "Set up", "set_up", "Teardwon", "stup"] {
        refused(&[("T", &table(name))]).says("misspelling").says("cell D1");
    }
    for name in ["Setup 2", "setup wizard", "step"] {
        project(&[("T", &table(name))]).tapsheet("check a.xlsx").exits(0);
    }
}

#[cfg(unix)]
#[test]
fn a_program_that_cannot_start_is_refused() {
    use std::os::unix::fs::PermissionsExt;
    let project = project(&[("T", &one_test("Form⏎CALL~tool", "ready"))]);
    let rig = project.read("rig.toml");
    project.write("plain.sh", "#!/bin/sh\n");
    project.write("windows.sh", "#!/bin/sh\r\n");
    std::fs::set_permissions(project.path("windows.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    for (command, cause) in [
        ("'./gone.sh'", "there is no program"),
        ("'no-such-program'", "there is no program"),
        ("'./plain.sh'", "not executable"),
        ("'./windows.sh'", "Unix line ends"),
        ("'sh', 'gone.sh'", "there is no script"),
    ] {
        project.write("rig.toml", format!("{rig}tool = [{command}]"));
        project.tapsheet("check a.xlsx").exits(2).says(cause).says("cell C2");
    }
    project.write("rig.toml", format!("{rig}tool = ['sh', 'plain.sh']"));
    project.tapsheet("check a.xlsx").exits(0);
}

#[test]
fn a_block_or_a_test_that_checks_nothing_does_not_pass_unseen() {
    refused(&[("T", &one_test("Call", "").replace("Form", "Call"))]).says("no value to check").says("cell C3");
    // This screen has a text that the block waits for.
    project(&[("T", &one_test("Form", ""))]).tapsheet("check a.xlsx").exits(0).says("no value to check");
    refused(&[("T", &one_test("# Form", "ready"))]).says("would always pass");
}

#[test]
fn a_slip_beside_a_stored_value_is_found_before_the_run() {
    let table = |cell: &str| one_test("Form", &format!("<<store a>>\n|Status|{cell}"));
    for cell in ["<<match (${a}>>", "<<min ${a} kg>>", "<<not contains ${a}>>", "${a} ${a"] {
        refused(&[("T", &table(cell))]).says("cell C5");
    }
    project(&[("T", &table("<<between 5 ${a}>>"))]).tapsheet("check a.xlsx").exits(0);
}

#[test]
fn a_misspelt_variable_does_not_leave_the_default_in_force() {
    let (table, texts) = (one_test("Form", "${country}"), "Name|en\ncountry|US");
    let project = project(&[("T", &table), ("Texts", texts)]);
    project.tapsheet("check a.xlsx --var contry=DE").exits(2).says("did you mean \"country\"?");
    project.tapsheet("check a.xlsx --var other=DE").exits(0);
    refused(&[("S", "table|vars\n#T|contry=DE"), ("T", &table), ("Texts", texts)]).says("cell B2");
}

#[test]
fn a_language_or_a_row_table_without_effect_is_told() {
    let project = project(&[("T", &one_test("Form", "ready")), ("R", "IDX|x\nName|Testsequence\none|WAIT~1")]);
    project.tapsheet("check a.xlsx --lang de").exits(0).says("no sheet Texts").says("no test runs this row table");
}

#[test]
fn a_value_is_not_lost_to_a_stray_mark_or_a_comment() {
    let with_row = |row: &str| format!("{}\n{row}", one_test("Form", "ready"));
    refused(&[("T", &with_row("x|Name|Ann"))]).says("remove the mark").says("cell C5");
    let notes = project(&[("T", &with_row("x|Group|slow"))]);
    notes.tapsheet("check a.xlsx").exits(0).says("begin its name with _");
    notes.tapsheet("check a.xlsx --skip-tag slow").exits(2).says("a row named Tags");
    let commented = project(&[("T", &one_test("WAIT~1⏎# wait for the form", "ready"))]);
    commented.tapsheet("check a.xlsx").exits(0).says("never runs the block");
}

#[test]
fn other_words_for_a_test_list_a_switch_or_a_teardown_are_noticed() {
    let table = tagged("Tags", "slow|slow/long");
    refused(&[("S", "table|Cases\n#T|1"), ("T", &table)]).says("did you mean \"testset\"?");
    refused(&[("S", "table|Status\n#T|skip"), ("T", &table)]).says("every set would run");
    let project = project(&[("T", &table.replace("|2", "|Clean up"))]);
    project.tapsheet("check a.xlsx").exits(0).says("name it teardown");
    project.tapsheet("check a.xlsx --skip-tag slow").exits(2).says("slow/long");
}

#[test]
fn a_variable_cannot_make_a_check_that_never_fails() {
    for (cell, value) in [("<<not ${a}>>", ""), ("<<match .*${a}.*>>", ""), ("<<not ${a}>>", "<<clear>>")] {
        let project = project(&[("T", &one_test("Form", cell))]);
        project.tapsheet(&format!("check a.xlsx --var a={value}")).exits(2).says("cell C4");
        project.tapsheet("check a.xlsx --var a=Error").exits(0);
    }
}

#[test]
fn a_character_that_no_ocr_model_has_is_refused_with_its_cell() {
    for cell in ["Hot 🔥", "<<not <<contains 🔥>>>>"] {
        refused(&[("T", &one_test("Form", cell))]).says("cannot read \"🔥\"").says("cell C4");
    }
    let project = project(&[("T", &one_test("Form", "ready\n|Contact|Y"))]);
    project.tapsheet("check a.xlsx --var who=🔥").exits(2).says("cannot read").says("cell C5");
    project.tapsheet("check a.xlsx --var who=Zoé").exits(0);
}
