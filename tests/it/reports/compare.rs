//! Checks what `report --compare` says has changed.

use crate::reruns::{UNSTEADY, row};
use crate::running::{BOTH, project, table};
use crate::support::Project;

/// A test that gets 42, with its mode and its two checks.
const fn checking(name: &'static str, mode: &'static str, checks: [&'static str; 2]) -> [&'static str; 7] {
    [name, BOTH, "7*6=", mode, checks[0], checks[1], ""]
}

/// The kind of change of a test, and the text of the column "Now".
fn change(project: &Project, test: &str) -> (String, String) {
    let row = row(project, "Changes since", "", &format!("|{test}|"));
    (row.split('|').next().unwrap().into(), row.rsplit('|').next().unwrap().into())
}

#[test]
fn a_comparison_tells_a_fix_from_a_deleted_check_a_capture_and_a_further_failure() {
    let tests = [
        ("further", ["43", "42"], "CHK", ["43", "44"], "broken in more places", "T!E11"),
        ("fewer", ["43", "44"], "CHK", ["43", "42"], "broken in fewer places", "T!F10"),
        ("deleted", ["43", "42"], "CHK", ["", "42"], "failing check removed", "no longer checks Display for \"43\""),
        ("edited", ["43", ""], "CHK", ["42", ""], "fixed", "was changed from \"43\" to \"42\""),
        ("idle", ["42", ""], "CHK", ["", ""], "now checking nothing", "nothing checked"),
        ("less", ["42", "<<min 1>>"], "CHK", ["42", ""], "now checking less", "<<min 1>>"),
        ("captured", ["43", ""], "GEN", ["43", ""], "generated, not checked", "generated"),
        ("same", ["42", ""], "CHK", ["42", ""], "", ""),
    ];
    let project = project(&[("T", &table(&tests.map(|(name, before, ..)| checking(name, "CHK", before))))]);
    project.tapsheet("run a.xlsx --out first").exits(1);
    project.book("a.xlsx", &[("T", &table(&tests.map(|(name, _, mode, now, ..)| checking(name, mode, now))))]);
    project.tapsheet("run a.xlsx --out out --review").exits(1);
    project.tapsheet("report out --compare first").exits(1);
    for (name, .., kind, detail) in tests {
        let (got, now) = change(&project, &format!("T {name}"));
        assert!(got == kind && now.contains(detail), "{name}: {got}, {now}");
    }

    project.tapsheet("report out --single-file all.html").exits(1);
    assert!(["out/index.html", "all.html"].iter().all(|page| project.read(page).contains("failing check removed")));
    project.tapsheet("run a.xlsx --out out --tests same").exits(0);
    project.tapsheet("report out").exits(0);
    assert!(!project.read("out/index.html").contains("id=\"changes\""), "the comparison belongs to the earlier run");
}

#[test]
fn a_pass_after_a_flaky_result_or_after_none_is_a_change() {
    let project = project(&[("T", UNSTEADY)]);
    project.tapsheet("run a.xlsx#T --out flaky --retries 1").exits(0);
    project.book("a.xlsx", &[("T", &UNSTEADY.replace("| 7\n", "| 77\n"))]);
    project.tapsheet("run a.xlsx --out out").exits(0);
    project.tapsheet("report out --compare flaky").exits(0).says("1 no longer flaky");

    super::rewrite(&project, "out", "cut", |events| {
        events.retain(|it| it["test"] != 1 || it["event"] == "test-selected")
    });
    project.tapsheet("report out --compare cut").exits(0);
    assert_eq!(change(&project, "T twice"), ("not run last time".into(), "passed".into()));
}

#[test]
fn sheets_of_one_name_are_told_apart_by_their_workbooks() {
    let project = project(&[("T", &table(&[checking("1", "CHK", ["43", ""])]))]);
    std::fs::copy(project.path("a.xlsx"), project.path("b.xlsx")).unwrap();
    for book in ["a", "b"] {
        project.tapsheet(&format!("run {book}.xlsx --out {book}")).exits(1).says("T 1");
    }
    project.tapsheet("report a b --out out --compare a").exits(1);
    assert_eq!(["a.xlsx#T 1", "b.xlsx#T 1"].map(|test| change(&project, test).0), ["still broken", "newly broken"]);
    assert!(project.read("out/index.html").contains("<span>b.xlsx#T 1</span>"));
}
