//! Records what a step saw and did, for the reports.

use std::path::PathBuf;

use super::Device;
use super::frame_query::Candidate;
use crate::base::{Point, Rect};
use crate::vision::Picture;

/// How far a crop reaches beyond its area, in screen units.
const SURROUNDINGS: f32 = 6.0;

#[derive(Debug, Default)]
pub struct Evidence {
    /// What the verdict rests on.
    pub area: Option<Rect>,
    pub crop: Option<Picture>,
    pub touches: Vec<Point>,
    pub notes: Vec<String>,
    /// The names of the pop-ups that were dismissed.
    pub popups: Vec<String>,
}

impl Evidence {
    pub(super) fn saw(&mut self, picture: &Picture, area: Rect) {
        (self.area, self.crop) = (Some(area), Some(picture.crop(area.grown(SURROUNDINGS))));
    }
}

impl Device {
    /// Offers a picture for approval.
    pub fn propose(&mut self, picture: Picture, folder: PathBuf, suffix: String) {
        self.cache.candidate = Some(Candidate { picture, folder, suffix });
    }

    pub fn take_candidate(&mut self) -> Option<Candidate> {
        self.cache.candidate.take()
    }

    /// Gives the report this picture of the step, instead of the last one that was judged.
    pub fn show(&mut self, picture: Picture) {
        self.evidence.crop = Some(picture);
    }
}
