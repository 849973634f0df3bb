//! Defines how the observations of a step look at the screen: until a still picture passes, or at one frame only.

use super::observation::Observation;
use crate::base::Rect;
use crate::rig::TimedPicture;

#[derive(Default)]
pub(super) enum Manner {
    #[default]
    Usual,
    /// As usual, but a picture that keeps changing ends the observation early.
    UntilRestless,
    /// With no time to wait for a pass.
    AtOnce,
    /// Each check judges one frame, still or not.
    SingleFrames(SingleFrames),
}

impl Manner {
    /// Whether the step is one of many samples of a check.
    pub fn is_sampling(&self) -> bool {
        matches!(self, Manner::AtOnce | Manner::SingleFrames(_))
    }
}

/// What one sample starts from, and what it has judged.
#[derive(Default)]
pub(super) struct SingleFrames {
    /// A frame that was seen to differ. The next one might already look like the old one again.
    pub changed: Option<TimedPicture>,
    pub judged_before: Vec<JudgedFrame>,
    /// One for each observation.
    pub judged: Vec<JudgedFrame>,
}

pub(super) struct JudgedFrame {
    pub look: Observation,
    pub frame: TimedPicture,
    /// The part in which a change needs a new judgement.
    pub focus: Rect,
    /// It looks like the frame that was judged before it.
    pub is_still: bool,
    pub must_stay: bool,
}
