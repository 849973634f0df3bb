//! Opens the pages in Chromium, from a server that sends the content security policy of Jenkins.

use std::process::Command;

use super::requirements::traced_project;
use crate::support::Ran;

#[test]
fn the_pages_work_under_the_policy_of_jenkins_on_a_desktop_and_on_a_phone() {
    let project = traced_project();
    project.tapsheet("run a.xlsx --out reports/first --tests right --var firmware=1.0").exits(0);
    project.tapsheet("run a.xlsx --out reports/second --var firmware=1.1").exits(1);
    project.tapsheet("report reports/second --compare reports/first --single-file reports/mail.html").exits(1);
    project.tapsheet("history").exits(0);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/reports.mjs");
    Ran::from(Command::new("node").arg(script).arg(project.path("reports"))).exits(0);
}
