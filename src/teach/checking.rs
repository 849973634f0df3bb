//! Plans a workbook as `tapsheet check` does, with the variables that the tester has given on the page.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde_json::json;

use super::refusal::{Answer, all_shown};
use super::setup::Setup;
use super::workbooks;
use crate::base::{Problem, Problems, Variables};
use crate::journal::TestKey;
use crate::plan::authoring::listing::tests_in;
use crate::plan::{Plan, Request};
use crate::rig::RigFile;

/// The variable that a problem is about, if the problem is that it has no value.
pub fn missing_variable(problem: &Problem) -> Option<&str> {
    Some(problem.message.strip_prefix("the variable \"")?.split_once("\" has no value")?.0)
}

/// Returns the plan, and the page's variables that it uses. It gets only those that it lacks: they are meant for
/// any workbook, and must not replace the texts of this one.
pub fn plan(setup: &Setup, rig: &RigFile, book: &Path, mut request: Request) -> Result<(Plan, Variables), Problems> {
    let planned = Plan::new(&setup.project, rig, book, &request);
    let missing = planned.as_ref().err().into_iter().flat_map(|problems| &problems.0).filter_map(missing_variable);
    let mut given = Variables::default();
    missing.for_each(|name| setup.variables.find(name).into_iter().for_each(|value| given.set(name, value)));
    if given == Variables::default() {
        return Ok((planned?, given));
    }
    // Like a value from the environment, one from the page stays out of the reports.
    request.from_environment = given.iter().map(|(name, _)| name.into()).collect();
    request.variables = given.clone();
    Ok((Plan::new(&setup.project, rig, book, &request)?, given))
}

/// Names a test for the page. Runs of one column with other devices or variables have the same name.
pub fn test_id(key: &TestKey) -> String {
    format!("{}#{}#{}", key.book, key.sheet, key.name)
}

/// A workbook's tests and its problems. The tests are listed even if it has mistakes.
pub fn check(setup: &Setup, book: &str) -> Answer {
    let (project, (rig, _)) = (&setup.project, setup.rig()?);
    let path = project.root.join(workbooks::inside(book)?);
    let (problems, warnings, given) = match plan(setup, &rig, &path, Request::default()) {
        Ok((plan, given)) => (Vec::new(), plan.warnings, given),
        Err(problems) => (problems.0, Vec::new(), Variables::default()),
    };
    let given = given.iter().map(|(name, _)| name);
    let variables: BTreeSet<&str> = problems.iter().filter_map(missing_variable).chain(given).collect();
    let mut listed = HashSet::new();
    let tests =
        tests_in(project, &rig, &path).into_iter().filter(|test| listed.insert(test.title.clone())).map(|test| {
            json!({
                "id": test_id(&TestKey::new(&project.root, &test.title, &test.name, None)),
                "name": test.name,
                "book": TestKey::book_in(&project.root, &test.title.sheet.book),
                "sheet": test.title.sheet.name,
                "description": test.description,
                "tags": test.tags,
            })
        });
    let tests: Vec<_> = tests.collect();
    Ok(
        json!({ "tests": tests, "problems": all_shown(&problems), "warnings": all_shown(&warnings), "variables": variables }),
    )
}
