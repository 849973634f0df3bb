//! Asks the operator what to do before a step, and after one that did not pass.

use super::Runner;
use super::test::{Skipped, TestRun, reason_of};
use crate::base::{OnFail, Stop, name_key};
use crate::journal::{self, SECRET, StepKind};
use crate::plan::Step;
use crate::wrappers::ObjectKind;

/// When the run waits for the operator.
#[derive(Clone, Copy, Default)]
pub struct PauseOptions {
    before_steps: bool,
    at_failures: bool,
    /// The operator has let this test run to its end.
    runs_to_end: bool,
}

impl PauseOptions {
    pub fn new(before_steps: bool, at_failures: bool) -> PauseOptions {
        PauseOptions { before_steps, at_failures, runs_to_end: false }
    }

    pub(super) fn end_test(&mut self) {
        self.runs_to_end = false;
    }

    fn is_stepping(self) -> bool {
        self.before_steps && !self.runs_to_end
    }
}

#[derive(Clone, Copy)]
enum StepMode {
    Step,
    Test,
    Run,
    Quit,
}

impl Runner<'_> {
    /// Asks until the answer is one of the words, or its first letter. The first is the default.
    fn choose<T: Copy>(&mut self, question: &str, choices: &[(&str, T)]) -> T {
        let Some(ask) = self.conditions.ask else { return choices[0].1 };
        // The operator may touch the device meanwhile.
        self.forget();
        loop {
            let answer = name_key(&ask(question, &choices[0].0[..1]));
            if let Some((_, choice)) = choices.iter().find(|(word, _)| answer == *word || answer == word[..1]) {
                return *choice;
            }
        }
    }

    pub(super) fn ask_what_next(&mut self, reason: &str) -> OnFail {
        use crate::base::OnFail::*;
        let choices = [("test", StopTest), ("continue", Continue), ("set", StopSet), ("all", StopSuite)];
        self.choose(&format!("{reason}\n(c)ontinue, or stop the (t)est, the (s)et or (a)ll?"), &choices)
    }

    /// Holds the run while the device still shows what went wrong. Returns what is to follow.
    pub(super) fn pause_at_failure(&mut self, reason: &str, usual: OnFail) -> OnFail {
        if !self.pauses.at_failures {
            return usual;
        }
        let question = format!("{reason}\nThe device is left as it is. (g)o on, or (q)uit after this test?");
        self.choose(&question, &[("go", usual), ("quit", OnFail::StopSuite)])
    }

    pub(super) fn pause_before_step(
        &mut self,
        run: &mut TestRun,
        record: &journal::StepRecord,
        step: &Step,
        secret: bool,
    ) -> Result<(), Skipped> {
        if !self.pauses.is_stepping() {
            return Ok(());
        }
        // These count from the touch before them, so a pause would make them wrong.
        let is_measure =
            self.plan.compiler.wrappers.of(&step.object).is_ok_and(|wrapper| wrapper.kind() == ObjectKind::Measure);
        if is_measure || step.object.transient {
            return Ok(());
        }
        let value = if secret { SECRET } else { &record.value };
        self.pause_before(run, record, &format!("{} {}: {value}", record.kind.verb(), step.object.name))
    }

    pub(super) fn pause_before(
        &mut self,
        run: &mut TestRun,
        record: &journal::StepRecord,
        what: &str,
    ) -> Result<(), Skipped> {
        if !self.pauses.is_stepping() {
            return Ok(());
        }
        if let Err(stop) = self.finish_touches() {
            let reason = reason_of(&stop);
            return Err(self.stop(run, stop, reason));
        }
        let before = self.last_result.take().unwrap_or_default();
        let question = format!(
            "{before}Test {}, {}  {what}\n  (s)tep, finish the (t)est, (r)un on, or (q)uit?",
            run.name, record.cell
        );
        let choices =
            [("step", StepMode::Step), ("test", StepMode::Test), ("run", StepMode::Run), ("quit", StepMode::Quit)];
        match self.choose(&question, &choices) {
            StepMode::Step => {}
            StepMode::Test => self.pauses.runs_to_end = true,
            StepMode::Run => self.pauses.before_steps = false,
            StepMode::Quit => return Err(self.stop(run, Stop::Interrupted, "the operator quit".into())),
        }
        Ok(())
    }

    /// Keeps what a step saw for the next question.
    pub(super) fn remember_result(&mut self, step: &journal::StepRecord) {
        let result = match &step.seen {
            _ if !self.pauses.is_stepping() => return,
            _ if !step.passed() => step.finding(),
            Some(seen) if step.kind != StepKind::Screen => format!("{} passed: saw \"{seen}\"", step.cell),
            _ => return,
        };
        self.last_result.get_or_insert_default().push_str(&format!("  {result}\n"));
    }
}
