//! Runs the tests that the tester has selected on the page, as `tapsheet run` and `tapsheet gen --review` do.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;

use super::checking::{self, test_id};
use super::progress::Progress;
use super::refusal::Answer;
use super::rig_control::RigControl;
use super::setup::Setup;
use super::workbooks;
use crate::base::{Interrupt, Problem, Problems, Variables, shown_path};
use crate::journal::Event;
use crate::plan::{Plan, Request, Test};
use crate::rig::RigFile;
use crate::runner;
use crate::session::{RigPlan, RunOutcome, Session, SessionOptions};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    #[default]
    Run,
    /// Captures the expected values again.
    Generate,
    /// Runs only the sheet's setup, to bring the device to where a recording begins.
    SetUp,
}

#[derive(Deserialize)]
pub struct Target {
    /// From the project's folder.
    book: String,
    sheet: Option<String>,
    /// All tests, if there is no list.
    tests: Option<Vec<ChosenTest>>,
}

#[derive(Deserialize)]
struct ChosenTest {
    id: String,
    name: String,
}

struct PlannedTarget {
    name: String,
    plan: Plan,
    variables: Variables,
}

impl Target {
    fn plan(&self, setup: &Setup, rig: &RigFile, purpose: Purpose) -> Result<PlannedTarget, Problems> {
        let book = setup.project.root.join(workbooks::inside(&self.book)?);
        let with = |tests| {
            let (sheet, regenerate) = (self.sheet.as_deref(), purpose == Purpose::Generate);
            checking::plan(setup, rig, &book, Request { sheet, tests, regenerate, ..Request::default() })
        };
        let names =
            self.tests.as_ref().map(|tests| tests.iter().map(|test| &*test.name).collect::<Vec<_>>().join("\n"));
        // The whole plan knows which tests build on others. But a mistake in one test must not stop the rest.
        let (mut plan, variables) = match with(None) {
            Err(_) if names.is_some() => with(names.as_deref())?,
            whole => whole?,
        };
        if let Some(tests) = &self.tests {
            let chosen: HashSet<&String> = tests.iter().map(|test| &test.id).collect();
            plan.keep(&setup.project.root, |key| chosen.contains(&test_id(key)));
        }
        if purpose == Purpose::SetUp {
            plan.tests = plan.tests.first().cloned().and_then(only_its_setup).into_iter().collect();
        }
        let sheet = self.sheet.as_ref().map(|sheet| format!("#{sheet}")).unwrap_or_default();
        Ok(PlannedTarget { name: format!("{}{sheet}", shown_path(&book)), plan, variables })
    }
}

fn only_its_setup(mut test: Test) -> Option<Test> {
    (test.body, test.teardown) = (test.setup.take()?, None);
    Some(test)
}

/// Each workbook is a run with its own reports. Nothing moves unless all of them can be planned.
pub fn run(
    setup: &Setup,
    rig_control: &mut RigControl,
    (targets, purpose): (&[Target], Purpose),
    progress: &Arc<Progress>,
    interrupt: &Interrupt,
) -> Answer<()> {
    let ((rig, _), mut problems) = (setup.rig()?, Problems::default());
    let planned = targets.iter().filter_map(|target| problems.note(target.plan(setup, &rig, purpose)));
    let planned: Vec<_> = planned.filter(|target| !target.plan.tests.is_empty()).collect();
    problems.drop_repeats();
    problems.or(())?;
    if planned.is_empty() {
        return Err(Problem::new("there is no test to run").help("select a test, or add one to the workbook").into());
    }
    progress.expect(planned.iter().flat_map(|target| &target.plan.tests).map(Test::verdicts).sum());
    for PlannedTarget { name, plan, variables } in &planned {
        let rig_plan = RigPlan { project: &setup.project, rig: &rig, plan };
        let (open, mut show_screen) = rig_control.for_run(setup, &rig_plan.devices(), interrupt.clone())?;
        let options = SessionOptions {
            variables: variables.iter().collect(),
            regenerate: purpose == Purpose::Generate,
            // The tester sees each captured value beside its picture before a workbook changes.
            review: true,
            ..SessionOptions::new(name, setup.project.settings.clone(), interrupt.clone())
        };
        let frontend = progress.frontend(&setup.project.root, interrupt);
        let outcome =
            Session::run_on_one(options, &frontend, rig_plan, Some(open), |rig, reader, conditions, listener| {
                runner::run(plan, rig, reader, conditions, &mut |event| {
                    if let Event::Step(step) = &event {
                        show_screen(&step.device);
                    }
                    listener(event)
                })
            })?;
        if outcome == RunOutcome::Interrupted || progress.is_cut_short() {
            break;
        }
    }
    Ok(())
}
