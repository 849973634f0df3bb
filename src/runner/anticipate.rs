//! Tells the devices which checks come next, so that they can watch the screen for toasts and timed objects.

use std::iter::{empty, successors};
use std::time::Duration;

use super::Runner;
use crate::base::Stop;
use crate::plan::{Entry, Step, StepJob};

/// Looking further ahead at every step would make a long run of checks slow. A toast that is checked later than this is
/// watched from the step at which it comes into reach.
const MAX_STEPS_AHEAD: usize = 200;

/// The entries that are still to run in a sequence, and in the sequences that link it.
#[derive(Clone, Copy, Default)]
pub(super) struct Remaining<'a> {
    pub entries: &'a [Entry],
    pub outer: Option<&'a Remaining<'a>>,
}

/// Steps with the index of their device. None stands for a row table, whose rows are tests of their own.
type Steps<'a> = Box<dyn Iterator<Item = Option<(usize, &'a Step)>> + 'a>;

fn steps_on(device: usize, steps: &[Step]) -> Steps<'_> {
    Box::new(steps.iter().map(move |step| Some((device, step))))
}

fn steps_of(entry: &Entry) -> Steps<'_> {
    match entry {
        Entry::Block(block) => steps_on(block.device, &block.steps),
        Entry::Link(linked) => Box::new(linked.entries.iter().flat_map(steps_of)),
        Entry::Rows(_) => Box::new([None].into_iter()),
        Entry::Action(_) => Box::new(empty()),
    }
}

impl Runner<'_> {
    /// Gives each device those of its objects that are checked before anything else is pressed.
    /// `steps` are those left in the running block, which is on `device`.
    pub(super) fn anticipate(&mut self, device: usize, steps: &[Step], later: Remaining) {
        let entries = successors(Some(&later), |later| later.outer).flat_map(|later| later.entries);
        let ahead = steps_on(device, steps).chain(entries.flat_map(steps_of)).take(MAX_STEPS_AHEAD);
        let checks: Vec<_> = ahead.map_while(|next| next.filter(|(_, step)| step.job != StepJob::Act)).collect();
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
