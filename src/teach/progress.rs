//! Collects what a run says, for the page to fetch, and passes the run's questions to the tester.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::checking::test_id;
use super::refusal::{Answer, shown};
use crate::base::{Interrupt, Problem};
use crate::journal::{Event, RunEnd, Status, StepRecord, TestId, TestInfo};
use crate::report::Run;
use crate::session::{Frontend, Operator};
use crate::writeback::Written;

/// The page fetches the steps and the ended tests several times a second. The report has all of them.
const MOST_LISTED: usize = 100;
/// How soon a question notices Stop.
const STOP_POLL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Progress {
    state: Mutex<RunState>,
    answered: Condvar,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct RunState {
    /// Counts the runs, from 1.
    number: u64,
    is_running: bool,
    total: u64,
    counts: BTreeMap<Status, u64>,
    /// The test that runs or ran last, and its steps.
    current: Option<Json>,
    steps: VecDeque<StepRecord>,
    ended: VecDeque<Json>,
    /// Why the run did not come to its end.
    cut_short: Option<String>,
    problems: Vec<Json>,
    refusal: Option<Json>,
    /// The names of its folders in `reports`.
    reports: Vec<String>,
    /// A question, and the answer that is proposed.
    question: Option<[String; 2]>,
    #[serde(skip)]
    answer: Option<String>,
    #[serde(skip)]
    tests: HashMap<TestId, TestInfo>,
}

fn push_recent<T>(list: &mut VecDeque<T>, item: T) {
    list.push_back(item);
    if list.len() > MOST_LISTED {
        list.pop_front();
    }
}

impl Progress {
    fn lock(&self) -> MutexGuard<'_, RunState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self) {
        let mut state = self.lock();
        *state = RunState { number: state.number + 1, is_running: true, ..RunState::default() };
    }

    pub fn expect(&self, tests: u64) {
        self.lock().total = tests;
    }

    pub fn end(&self, result: Answer<()>) {
        let mut state = self.lock();
        (state.is_running, state.refusal) = (false, result.err().map(|refusal| refusal.json()));
    }

    pub fn number(&self) -> u64 {
        self.lock().number
    }

    pub fn is_running(&self) -> bool {
        self.lock().is_running
    }

    pub fn is_cut_short(&self) -> bool {
        self.lock().cut_short.is_some()
    }

    pub fn json(&self) -> Json {
        json!(*self.lock())
    }

    pub fn answer(&self, text: String) {
        let mut state = self.lock();
        state.answer = state.question.take().map(|_| text).or(state.answer.take());
        self.answered.notify_all();
    }

    /// Waits for the tester's answer. After Stop, it gives the proposed one.
    fn ask(&self, question: &str, proposed: &str, interrupt: &Interrupt) -> String {
        let mut state = self.lock();
        state.question = Some([question.into(), proposed.into()]);
        while state.question.is_some() && interrupt.check().is_ok() {
            state = self.answered.wait_timeout(state, STOP_POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
        state.question = None;
        state.answer.take().filter(|answer| !answer.trim().is_empty()).unwrap_or(proposed.into())
    }

    pub fn frontend(self: &Arc<Self>, project: &Path, interrupt: &Interrupt) -> impl Frontend + use<> {
        PageFrontend { progress: self.clone(), project: project.into(), interrupt: interrupt.clone() }
    }
}

struct PageFrontend {
    progress: Arc<Progress>,
    project: PathBuf,
    interrupt: Interrupt,
}

impl Frontend for PageFrontend {
    fn event(&self, event: &Event) {
        let state = &mut *self.progress.lock();
        let described = |test: &TestId| {
            let info = state.tests.get(test)?;
            Some(json!({ "id": test_id(&info.key(&self.project)), "name": info.name, "description": info.description }))
        };
        match event {
            Event::TestSelected(info) => _ = state.tests.insert(info.test, info.clone()),
            Event::TestStarted { test, .. } => (state.current, state.steps) = (described(test), VecDeque::new()),
            Event::Step(step) => push_recent(&mut state.steps, (**step).clone()),
            Event::TestEnded { test, status, reason, .. } => {
                push_recent(&mut state.ended, json!({ "test": described(test), "status": status, "reason": reason }));
                *state.counts.entry(*status).or_default() += 1;
            }
            Event::RunEnded { ending: RunEnd::Aborted(why) | RunEnd::Stopped(why), .. } => {
                state.cut_short = Some(why.clone());
            }
            Event::RunEnded { ending: RunEnd::Interrupted, .. } => state.cut_short = Some("you stopped the run".into()),
            _ => {}
        }
    }

    fn error(&self, problem: &Problem) {
        self.progress.lock().problems.push(shown(problem));
    }

    fn results(&self, _: &Run, _: &Written, reports: Option<&Path>) {
        let name = reports.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
        self.progress.lock().reports.extend(name);
    }

    fn operator(&self) -> Option<Operator> {
        let (progress, interrupt) = (self.progress.clone(), self.interrupt.clone());
        Some(Arc::new(move |question: &str, proposed: &str| progress.ask(question, proposed, &interrupt)))
    }
}
