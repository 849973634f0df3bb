//! Tells the devices which checks come next, so that they can watch the screen for toasts and timed objects.

use std::iter::successors;
use std::time::Duration;

use super::Runner;
use crate::base::Stop;
use crate::plan::{Choice, Entry, Loop, Step, StepJob};

/// Looking further ahead at every step would make a long run of checks slow. A toast that is checked later than this is
/// watched from the step at which it comes into reach.
const MAX_STEPS_AHEAD: usize = 200;

/// The entries that are still to run in a sequence, and in the loops and sequences around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Remaining<'a> {
    pub entries: &'a [Entry],
    /// A loop that may begin another round after these entries.
    pub again: Option<&'a Loop>,
    pub outer: Option<&'a Remaining<'a>>,
}

/// The checks that may come before the next press, each with the index of its device.
///
/// Each method follows a part of the plan, and returns whether the test may get through that part without a press.
#[derive(Default)]
struct ChecksAhead<'a>(Vec<(usize, &'a Step)>);

impl<'a> ChecksAhead<'a> {
    fn steps(&mut self, device: usize, steps: &'a [Step]) -> bool {
        steps.iter().all(|step| {
            let goes_on = step.job != StepJob::Act && self.0.len() < MAX_STEPS_AHEAD;
            self.0.extend(goes_on.then_some((device, step)));
            goes_on
        })
    }

    fn entries(&mut self, entries: &'a [Entry]) -> bool {
        entries.iter().all(|entry| match entry {
            Entry::Block(block) => self.steps(block.device, &block.steps),
            Entry::Link(linked) => self.entries(&linked.entries),
            // Rows are tests of their own.
            Entry::Rows(_) => false,
            Entry::Action(_) => true,
            Entry::Loop(a_loop) => self.round(a_loop) || a_loop.until.is_some() || a_loop.rounds == 0,
            Entry::Choice(choice) => self.choice(choice),
        })
    }

    fn round(&mut self, a_loop: &'a Loop) -> bool {
        a_loop.until.iter().all(|until| self.steps(until.device, &until.steps)) && self.entries(&a_loop.body)
    }

    fn choice(&mut self, Choice { condition, then, otherwise, .. }: &'a Choice) -> bool {
        self.steps(condition.device, &condition.steps) && (self.entries(then) | self.entries(otherwise))
    }

    fn remaining(&mut self, later: &Remaining<'a>) -> bool {
        successors(Some(later), |later| later.outer).all(|later| {
            let goes_on = self.entries(later.entries);
            later.again.iter().filter(|_| goes_on).for_each(|a_loop| _ = self.round(a_loop));
            goes_on
        })
    }
}

impl Runner<'_> {
    /// Gives each device those of its objects that are checked before anything else is pressed.
    /// `steps` are those left in the running block, which is on `device`.
    pub(super) fn anticipate(&mut self, device: usize, steps: &[Step], later: Remaining) {
        let mut checks = ChecksAhead::default();
        _ = checks.steps(device, steps) && checks.remaining(&later);
        self.announce_checks(checks);
    }

    /// Before the condition of an `IF` is looked at.
    pub(super) fn anticipate_choice(&mut self, choice: &Choice, later: Remaining) {
        let mut checks = ChecksAhead::default();
        _ = checks.choice(choice) && checks.remaining(&later);
        self.announce_checks(checks);
    }

    fn announce_checks(&mut self, ChecksAhead(checks): ChecksAhead) {
        for (index, device) in self.devices.iter_mut().enumerate() {
            if let Some(device) = device {
                device.anticipate(checks.iter().filter(|(owner, _)| *owner == index).map(|(_, step)| &*step.object));
            }
        }
    }

    /// Waits. If a transient object is checked next, its place is watched meanwhile.
    pub(super) fn wait_and_watch(&mut self, span: Duration) -> Result<(), Stop> {
        let end = self.clock.now() + span;
        if !span.is_zero() {
            self.devices.iter_mut().flatten().try_for_each(|device| device.watch_until(end))?;
        }
        self.recorder.wait(end - self.clock.now(), &self.conditions.interrupt)
    }
}
