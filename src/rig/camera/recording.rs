//! Holds frames for clips and videos, never for a verdict. Decoding and straightening them is left to another thread.

use std::sync::Arc;

use image::{ImageFormat, RgbImage};

use crate::base::{Size, Time};
use crate::rig::geometry::rectify::View;
use crate::vision::Picture;

/// A frame as its source keeps it.
#[derive(Clone)]
pub enum RawFrame {
    Jpeg(Arc<[u8]>),
    Pixels(Arc<RgbImage>),
}

/// Where the screen is in a frame.
#[derive(Clone)]
pub enum Framing {
    /// It fills the frame.
    Whole(Size),
    Camera(Arc<View>),
}

#[derive(Clone)]
pub struct RecordedFrame {
    pub exposed: Time,
    pub(in crate::rig) raw: RawFrame,
    pub(in crate::rig) framing: Framing,
}

impl RecordedFrame {
    /// How much memory the frame uses.
    pub fn bytes(&self) -> usize {
        match &self.raw {
            RawFrame::Jpeg(bytes) => bytes.len(),
            RawFrame::Pixels(image) => image.len(),
        }
    }

    /// The whole screen, upright, with the arm if that was over it. Nothing if the frame is damaged.
    pub fn develop(&self) -> Option<Picture> {
        let image = match &self.raw {
            RawFrame::Jpeg(bytes) => {
                image::load_from_memory_with_format(bytes, ImageFormat::Jpeg).ok()?.into_rgb8().into()
            }
            RawFrame::Pixels(image) => image.clone(),
        };
        Some(match &self.framing {
            Framing::Whole(size) => Picture { image: Arc::unwrap_or_clone(image), area: size.rect() },
            Framing::Camera(view) => view.picture(&image, view.size.rect()),
        })
    }
}
