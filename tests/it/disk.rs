//! Tests a full disk, and folders and files without write permission. A limit on file size simulates the full disk.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::running::{WRONG, project, table};
use crate::support::{Project, Ran};

/// No file can grow past this many blocks of 512 bytes.
fn cramped(project: &Project, blocks: u32, arguments: &str) -> Ran {
    let line = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_tapsheet")]).current_dir(project.path(""));
    Ran::from(shell.env_remove("TAPSHEET_RIG"))
}

fn outdated() -> Project {
    project(&[("T", &table(&[WRONG]))])
}

#[test]
fn reports_that_find_no_room_leave_the_earlier_ones_whole() {
    let project = outdated();
    project.tapsheet("run a.xlsx --out out").exits(1);
    let reports = || ["out/results.xlsx", "out/index.html"].map(|path| std::fs::read(project.path(path)).unwrap());
    let earlier = reports();
    let ran = cramped(&project, 2, "report out").exits(2).says("cannot write out/results.xlsx");
    assert!(reports() == earlier && !ran.stderr.contains(".tapsheet-"), "{ran:?}");
}

#[test]
fn captures_wait_until_there_is_room_and_the_old_file_is_as_private_as_the_workbook() {
    let project = outdated();
    let mode = |path| project.path(path).metadata().unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(project.path("a.xlsx"), PermissionsExt::from_mode(0o600)).unwrap();
    project.tapsheet("gen a.xlsx --out out --review").exits(0);
    cramped(&project, 2, "accept out").exits(2).says("`tapsheet accept out` writes the captures");
    assert_eq!(project.cell("a.xlsx", "T!E10"), "43");
    project.tapsheet("accept out").exits(0);
    assert_eq!((project.cell("a.xlsx", "T!E10"), mode("a.xlsx"), mode("out/old/a.xlsx")), ("42".into(), 0o600, 0o600));
}

#[test]
fn a_log_that_cannot_be_written_does_not_change_the_exit_code() {
    cramped(&outdated(), 0, "check b.xlsx 2>log").exits(2);
}
