//! Runs the tests in turn, and retries those that did not pass. Rigs that share a schedule each take the next group of
//! tests when they are free, so a slow or broken rig does not delay the others.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::operator::PauseOptions;
use super::{Conditions, Cutoff, Listener, Runner};
use crate::base::{OnFail, Variables};
use crate::journal::{Event, RunEnd, Status, TestId};
use crate::plan::{Plan, Test};
use crate::rig::Rig;
use crate::vision::Reader;

pub struct Schedule {
    /// Places in the plan.
    groups: Vec<Vec<usize>>,
    /// For each place, the number that [`super::announce`] has given the test.
    ids: Vec<TestId>,
    next: AtomicUsize,
    retries: u32,
    pauses: PauseOptions,
}

impl Schedule {
    pub fn new(plan: &Plan, rigs: usize, on_fail: OnFail, retries: u32, pauses: PauseOptions) -> Schedule {
        // One rig keeps to the order of the plan.
        let groups = if rigs == 1 { vec![(0..plan.tests.len()).collect()] } else { plan.groups(on_fail) };
        let ids =
            plan.tests.iter().scan(0, |next, test| Some(std::mem::replace(next, *next + test.verdicts() as TestId)));
        Schedule { groups, ids: ids.collect(), next: AtomicUsize::new(0), retries, pauses }
    }

    /// As [`super::run`], for the tests that fall to this rig. The plan is the rig's own, of the same tests.
    pub fn run<'a>(
        &self,
        plan: &'a Plan,
        rig: &'a mut Rig,
        reader: Reader,
        conditions: Conditions<'a>,
        listener: Listener<'a>,
    ) -> RunEnd {
        let mut runner = Runner::new(plan, rig, reader, conditions, listener);
        runner.follow(self);
        runner.finish()
    }

    fn has_more(&self) -> bool {
        self.next.load(Ordering::SeqCst) < self.groups.len()
    }

    fn take(&self) -> &[usize] {
        self.groups.get(self.next.fetch_add(1, Ordering::SeqCst)).map_or(&[], Vec::as_slice)
    }

    /// No rig starts another group.
    fn close(&self) {
        self.next.fetch_max(self.groups.len(), Ordering::SeqCst);
    }
}

impl<'a> Runner<'a> {
    fn follow(&mut self, schedule: &Schedule) {
        self.pauses = schedule.pauses;
        let mut stopped_set: Option<(usize, String)> = None;
        // A rig takes tests only when it is ready to run them.
        while schedule.has_more() && self.get_ready() {
            for &place in schedule.take() {
                let (test, id) = (&self.plan.tests[place], schedule.ids[place]);
                if let Some((_, reason)) = stopped_set.as_ref().filter(|(set, _)| *set == test.set) {
                    let reason = Some(reason.clone());
                    self.emit(Event::TestEnded { test: id, at: self.now(), status: Status::NotRun, reason });
                    continue;
                }
                // A serial test would not find the device as the test before it left it.
                self.try_test(test, id, if test.is_serial() { 0 } else { schedule.retries });
                if let Some(Cutoff::Set(reason)) = self.cutoff.take_if(|cutoff| matches!(cutoff, Cutoff::Set(_))) {
                    stopped_set = Some((test.set, reason));
                }
            }
        }
        if matches!(self.cutoff, Some(Cutoff::Run(RunEnd::Stopped(_) | RunEnd::Interrupted))) {
            schedule.close();
        }
    }

    fn try_test(&mut self, test: &'a Test, id: TestId, retries: u32) {
        for attempt in 0..=retries {
            self.may_retry = attempt < retries;
            if self.run_test(test, id, &Variables::default()).is_none_or(|(status, _)| status.is_good()) {
                break;
            }
        }
        self.first_failures.clear();
        self.pauses.end_test();
    }
}
