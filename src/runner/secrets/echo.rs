//! Finds a secret value that the device shows in a place which the map does not mark as secret.

use crate::base::{Rect, SecretValues, Settings};
use crate::vision::{Picture, Reader, differs};

/// Pixels around a text that are hidden with it.
const MARGIN: f32 = 4.0;

/// Reads the pictures that a run keeps. It works on the thread that writes them, so that the robot does not wait.
pub struct EchoFinder {
    settings: Settings,
    /// Opened for the first picture that may hold a secret.
    reader: Option<Reader>,
    /// The last picture that was read, and its texts. Most frames of a clip are like the one before.
    last: Option<(Picture, Vec<(Rect, String)>)>,
}

impl EchoFinder {
    pub fn new(settings: Settings) -> EchoFinder {
        EchoFinder { settings, reader: None, last: None }
    }

    /// The places of the texts that hold one of the values, or a part of one.
    pub fn places(&mut self, picture: &Picture, values: &SecretValues) -> Vec<Rect> {
        if values.is_empty() {
            return Vec::new();
        }
        let Some(texts) = self.texts_in(picture) else { return vec![picture.area] };
        let alone = texts.iter().filter(|(_, text)| values.occur_in(text) || values.have_part(text));
        // A wide blank or a line break may split a value in two.
        let split = texts.windows(2).filter(|pair| {
            let [first, second] = [&pair[0].1, &pair[1].1];
            !values.occur_in(first) && !values.occur_in(second) && values.occur_in(&format!("{first}{second}"))
        });
        alone.chain(split.flatten()).map(|(area, _)| area.grown(MARGIN)).collect()
    }

    /// None if the OCR engine cannot be opened.
    fn texts_in(&mut self, picture: &Picture) -> Option<&[(Rect, String)]> {
        let is_known = |(last, _): &(Picture, _)| last.area == picture.area && !differs(last, picture, picture.area);
        if !self.last.as_ref().is_some_and(is_known) {
            self.reader = self.reader.take().or_else(|| Reader::new(&self.settings).ok());
            let texts = self.reader.as_mut()?.words(picture, picture.area);
            self.last = Some((picture.clone(), texts.into_iter().map(|found| (found.area, found.text)).collect()));
        }
        self.last.as_ref().map(|(_, texts)| texts.as_slice())
    }
}
