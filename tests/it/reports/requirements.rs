//! Checks the requirements matrix of written tests.

use crate::reruns::row;
use crate::running::{RIGHT, WRONG, project, table};
use crate::support::Project;

pub fn traced_project() -> Project {
    let idle = ["idle", "Calc:enter", "7", "", "", "", ""];
    let grid = table(&[RIGHT, WRONG, idle]).replacen("x|Home", "x|Requirements|||R1, R10|r1, <R2>|R9\nx|Home", 1);
    project(&[("T", &grid)])
}

fn matrix(project: &Project) -> Vec<String> {
    let cell = |column, row| project.cell("out/results.xlsx", &format!("Requirements!{column}{row}"));
    let rows = (2..).map(|row| ["A", "B", "C", "D", "E"].map(|column| cell(column, row)).join("|"));
    rows.take_while(|row| !row.starts_with('|')).collect()
}

#[test]
fn a_requirement_is_as_good_as_its_worst_test_in_every_report() {
    let project = traced_project();
    project
        .tapsheet("run a.xlsx --out out")
        .exits(1)
        .says("Requirements: 2 failed, 1 passed, nothing checked, 1 passed");
    let expected = [
        "<R2>|failed||T wrong|failed",
        "R1|failed||T wrong|failed",
        "R1|failed||T right|passed",
        "R9|passed, nothing checked||T idle|passed, nothing checked",
        "R10|passed||T right|passed",
    ];
    assert_eq!(matrix(&project), expected);
    assert!(row(&project, "All tests", "passed|", "right").ends_with("|R1, R10"));
    let (page, junit) = (project.read("out/index.html"), project.read("out/junit.xml"));
    assert!(page.contains("<b>&#60;R2&#62;</b>") && page.contains("href=\"#t1\">T wrong: failed"));
    assert!((0..3).all(|test| page.contains(&format!("id=\"t{test}\""))));
    let case = junit.split("<testcase name=\"right\"").nth(1).unwrap().split("</testcase>").next().unwrap();
    assert!(case.contains(r#"<property name="requirement" value="R10"/>"#), "{junit}");
}

#[test]
fn a_list_of_all_requirements_shows_those_with_no_test_and_those_that_it_lacks() {
    let project = traced_project();
    project.write("tapsheet.toml", project.read("tapsheet.toml") + "\nrequirements = 'spec.xlsx'");
    project.tapsheet("run a.xlsx --out out").exits(2).says("spec.xlsx");
    assert!(!project.path("out").exists(), "nothing has begun");
    project
        .book("spec.xlsx", &[("Cover", "Our product"), ("All", "Version 3\n\n|Title|ID\n|It boots|R7\n|It counts|R1")]);
    project.tapsheet("run a.xlsx --out out --tests right").exits(0).says("1 with no test, 2 passed; 1 not on the list");
    let listed = ["R7|no test|It boots||", "R1|passed|It counts|T right|passed"];
    assert_eq!(matrix(&project)[..2], listed);
    assert!(matrix(&project)[2].starts_with("R10|passed|(not on the list"));
    assert!(project.read("out/junit.xml").contains(r#"name="requirement R7" value="no test""#));

    // Another list replaces it, and is still there when the reports are made again, or merged.
    project.write("new.csv", "R1\nR10\nR11\nR12");
    for command in ["report out --requirements new.csv", "report out", "report out --out copy", "report copy"] {
        project.tapsheet(command).exits(0).says("Requirements: 2 with no test, 2 passed\n");
    }
    project.tapsheet("run a.xlsx --tests right --requirements new.csv").exits(0).says("2 with no test");
    project.write("new.csv", "ID,Title");
    project.tapsheet("report out --requirements new.csv").exits(2).says("lists no requirement");
}
