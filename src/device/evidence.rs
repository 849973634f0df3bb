//! What a step saw and did, for the reports. Nothing of a secret gets into it.

use crate::base::{Point, Rect};
use crate::gui_map::{Object, ScreenMap};
use crate::rig::Gesture;
use crate::vision::Picture;

/// How much of its surroundings a crop shows.
const SURROUNDINGS: f32 = 6.0;

#[derive(Debug, Default)]
pub struct Evidence {
    /// What the verdict rests on.
    pub area: Option<Rect>,
    pub crop: Option<Picture>,
    pub touches: Vec<Point>,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct EvidenceRecorder {
    evidence: Evidence,
    step_is_secret: bool,
    /// Where secrets may show, each with its screen. They stay until another screen has been seen to come.
    secrets: Vec<(String, Rect)>,
}

impl EvidenceRecorder {
    pub fn begin(&mut self, object: &Object) {
        self.step_is_secret = object.secret;
    }

    pub fn come_to(&mut self, screen: &ScreenMap) {
        const ANYWHERE: Rect = Rect::new(0.0, 0.0, f32::MAX, f32::MAX);
        for object in screen.secret_fields() {
            let secret = (screen.name.clone(), object.locator.bounds(ANYWHERE));
            if !self.secrets.contains(&secret) {
                self.secrets.push(secret);
            }
        }
    }

    pub fn has_reached(&mut self, screen: &ScreenMap) {
        self.secrets.retain(|(name, _)| *name == screen.name);
    }

    pub fn saw(&mut self, picture: &Picture, area: Rect) {
        if !self.step_is_secret {
            self.evidence.area = Some(area);
            self.evidence.crop = Some(self.blanked(picture.crop(area.grown(SURROUNDINGS))));
        }
    }

    /// Where the finger went would spell a secret out.
    pub fn touched(&mut self, gesture: &Gesture) {
        if !self.step_is_secret {
            self.evidence.touches.extend(gesture.points());
        }
    }

    pub fn note(&mut self, note: String) {
        self.evidence.notes.push(note);
    }

    pub fn take(&mut self) -> Evidence {
        std::mem::take(&mut self.evidence)
    }

    pub fn blanked(&self, mut picture: Picture) -> Picture {
        self.secrets.iter().for_each(|(_, area)| picture.blank(*area));
        picture
    }
}
