//! Frames for the record, never for a verdict. They cost nothing until they are developed, which another thread can do.

use std::sync::Arc;

use image::{ImageFormat, RgbImage};

use super::rectify::View;
use crate::base::{Size, Time};
use crate::vision::Picture;

/// A frame as its source keeps it.
#[derive(Clone)]
pub enum Raw {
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
pub struct Take {
    pub exposed: Time,
    pub(super) raw: Raw,
    pub(super) framing: Framing,
}

impl Take {
    /// The memory that it holds on to.
    pub fn bytes(&self) -> usize {
        match &self.raw {
            Raw::Jpeg(bytes) => bytes.len(),
            Raw::Pixels(image) => image.len(),
        }
    }

    /// The whole screen, upright, with the arm if that was over it. Nothing if the frame is damaged.
    pub fn develop(&self) -> Option<Picture> {
        let image = match &self.raw {
            Raw::Jpeg(bytes) => image::load_from_memory_with_format(bytes, ImageFormat::Jpeg).ok()?.into_rgb8().into(),
            Raw::Pixels(image) => image.clone(),
        };
        Some(match &self.framing {
            Framing::Whole(size) => Picture { image: Arc::unwrap_or_clone(image), area: size.rect() },
            Framing::Camera(view) => view.picture(&image, view.size.rect()),
        })
    }
}
