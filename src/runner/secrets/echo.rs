//! Hides a secret value that the device shows in a place which the map does not mark as secret.

use crate::base::{Rect, SecretValues, Settings};
use crate::vision::{Picture, Reader, differs};

/// Pixels around a text that are hidden with it.
const MARGIN: f32 = 4.0;

/// Reads the pictures that a run keeps. It works on the thread that writes them, so that the robot does not wait.
pub struct EchoFilter {
    settings: Settings,
    /// Opened for the first picture that may hold a secret.
    reader: Option<Reader>,
    /// The last picture that was read, and its texts. Most frames of a clip are like the one before.
    last: Option<(Picture, Vec<(Rect, String)>)>,
}

impl EchoFilter {
    pub fn new(settings: Settings) -> EchoFilter {
        EchoFilter { settings, reader: None, last: None }
    }

    /// Paints over each text that holds one of the values.
    pub fn blank(&mut self, picture: &mut Picture, values: &SecretValues) {
        if values.is_empty() {
            return;
        }
        let Some(texts) = self.texts_in(picture) else { return picture.blank(picture.area) };
        // A value may be split in two by a wide blank or a line break.
        for (at, (area, text)) in texts.iter().enumerate() {
            let is_split =
                |(_, other): &(Rect, String), joined: String| !values.occur_in(other) && values.occur_in(&joined);
            let before = at.checked_sub(1).map(|before| &texts[before]);
            if values.occur_in(text)
                || before.is_some_and(|before| is_split(before, format!("{}{text}", before.1)))
                || texts.get(at + 1).is_some_and(|after| is_split(after, format!("{text}{}", after.1)))
            {
                picture.blank(area.grown(MARGIN));
            }
        }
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
