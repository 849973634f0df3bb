//! Takes one picture of each screen in each language, for the contact sheet of the report.

use super::Runner;
use super::pictures::Worth;
use super::test::{Skipped, TestRun, reason_of};
use crate::journal::{Event, Phase, ScreenPicture};
use crate::plan::{BlockRun, Sequence};

impl<'a> Runner<'a> {
    /// Call this when the block's screen shows, and nothing on it has been pressed yet.
    pub(super) fn picture_screen(
        &mut self,
        run: &mut TestRun<'a>,
        sequence: &'a Sequence,
        block: &'a BlockRun,
    ) -> Result<(), Skipped> {
        // A setup may still be on its way to the language.
        let Some(language) = sequence.scope.language_among_several().filter(|_| run.phase == Phase::Test) else {
            return Ok(());
        };
        let (device, screen) = (block.device, &block.screen);
        let is_recognised = screen.shows.is_some();
        let is_on_screen = is_recognised || block.steps.iter().any(|step| !step.object.locator.is_blank());
        let is_sure = is_recognised && !run.checks_only || run.finding.is_none();
        if !is_on_screen || !is_sure || !self.pictured.insert((device, &screen.name, language)) {
            return Ok(());
        }
        let began = self.clock.now();
        let picture = self.on_device(run, sequence, device, |device| device.whole_picture(is_recognised));
        let picture = picture.map_err(|stop| {
            self.pictured.remove(&(device, screen.name.as_str(), language));
            let reason = reason_of(&stop);
            self.stop(run, stop, reason)
        })?;
        let picture = self.redactor.hide_in_picture(device, picture, began);
        let picture = picture.and_then(|picture| self.keep_picture(picture, Worth::Important));
        let (device, screen) = (self.plan.devices[device].name.clone(), screen.name.clone());
        self.emit(Event::ScreenPicture(ScreenPicture {
            test: run.id,
            device,
            screen,
            language: language.into(),
            picture,
        }));
        Ok(())
    }
}
