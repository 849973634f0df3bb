//! Tells the devices which checks come next, so that they can watch the screen for toasts and timed objects.

use std::time::Duration;

use super::Runner;
use crate::base::Stop;
use crate::plan::{Entry, Step, StepJob};

/// The steps of a block that are still to run, with the index of their device.
type DeviceSteps<'a> = (usize, &'a [Step]);

impl Runner<'_> {
    /// Gives each device those of its objects that are checked before anything else is pressed.
    pub(super) fn anticipate(&mut self, steps: Option<DeviceSteps>, later: &[Entry]) {
        let blocks = later.iter().map_while(|entry| match entry {
            Entry::Block(block) => Some((block.device, &block.steps[..])),
            Entry::Action(action) => Some((action.device, &[][..])),
            Entry::Link(_) | Entry::Rows(_) => None,
        });
        let steps =
            steps.into_iter().chain(blocks).flat_map(|(device, steps)| steps.iter().map(move |it| (device, it)));
        let checks = steps.take_while(|(_, step)| step.job != StepJob::Act);
        for (index, device) in self.devices.iter_mut().enumerate() {
            if let Some(device) = device {
                device.anticipate(checks.clone().filter(|(owner, _)| *owner == index).map(|(_, step)| &*step.object));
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
