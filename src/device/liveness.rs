//! Proves that the screen is alive and is the expected one. A dead screen would pass every negative check.

use super::Device;
use super::frame_query::FrameQuery;
use super::observation::{Observation, Purpose};
use super::step_result::{StepResult, caught, guarded};
use crate::base::{Rect, Stop, Verdict};
use crate::gui_map::Locator;
use crate::vision::{self, Picture};

/// What the screen must show.
pub(super) struct ScreenProof {
    pub area: Rect,
    /// The name of the expected screen, and its `shows` text. Without them, the screen must only not be blank.
    expected: Option<(String, Locator)>,
}

impl ScreenProof {
    fn check(&self, query: &mut FrameQuery) -> StepResult<()> {
        let why = match &self.expected {
            None if !vision::is_blank(query.picture, self.area) => return Ok(()),
            None => "the screen is blank, so it proves nothing; wake the device, \
                     or use an object of the type `display` to test that it is off"
                .into(),
            Some((name, shows)) => match caught(query.locate_any(shows))? {
                Ok(_) => return Ok(()),
                Err(verdict) => format!(
                    "the device may be blank or may have left the screen \"{name}\": {}; \
                     if that is intended, put this row in a block of the screen that shows then",
                    verdict.why.unwrap_or_default()
                ),
            },
        };
        Err(Verdict::unreadable(why).into())
    }
}

impl Device {
    /// Waits until the screen that the test has come to shows. If it has no `shows` text, it must not be blank.
    pub fn confirm_screen(&mut self) -> StepResult<()> {
        self.await_proof(&self.expected_screen().unwrap_or(self.not_blank()))
    }

    /// The doubt that a blank screen casts on the step that has just failed. There is none if it did not use the screen.
    pub fn doubt_of_blank_screen(&mut self) -> Result<Option<Verdict>, Stop> {
        if self.evidence.area.is_none() {
            return Ok(None);
        }
        Ok(caught(self.await_proof(&self.not_blank()))?.err())
    }

    /// Whether the map says how the current screen can be recognised.
    pub fn knows_screen(&self) -> bool {
        self.expected.is_some()
    }

    /// The test may now be on any screen.
    pub fn leave_screen(&mut self) {
        self.expected = None;
    }

    /// What a negative verdict needs. `saw_content` says that the object's own place was not blank.
    pub(super) fn proof_for(&self, saw_content: bool) -> Option<ScreenProof> {
        // A step that presses may itself have opened a keyboard or a dialog over the `shows` text.
        let expected = self.expected_screen().filter(|_| !self.step_has_touched);
        expected.or((!saw_content).then(|| self.not_blank()))
    }

    pub(super) fn await_proof(&mut self, proof: &ScreenProof) -> StepResult<()> {
        self.observe(Observation::at(proof.area).with_purpose(Purpose::Liveness), |query| proof.check(query))
    }

    pub(super) fn examine(&mut self, proof: &ScreenProof, picture: &Picture) -> Result<Result<(), Verdict>, Stop> {
        guarded(|| proof.check(&mut self.query(picture, proof.area)))
    }

    pub(super) fn not_blank(&self) -> ScreenProof {
        ScreenProof { area: self.whole_screen(), expected: None }
    }

    fn expected_screen(&self) -> Option<ScreenProof> {
        let (_, shows) = self.expected.as_ref()?;
        Some(ScreenProof { area: shows.bounds(self.whole_screen()), expected: self.expected.clone() })
    }
}
