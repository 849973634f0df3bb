//! Lets a screen be touched and seen in the coordinates of an application that has turned.

use std::time::Duration;

use image::RgbImage;
use image::imageops::{rotate90, rotate270};

use crate::base::{Rect, Size, Stop};
use crate::gui_map::{Object, Rotation};
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
use crate::vision::Picture;

pub(super) fn turned(image: RgbImage, rotation: Rotation) -> RgbImage {
    match rotation {
        Rotation::Upright => image,
        Rotation::Clockwise => rotate90(&image),
        Rotation::Anticlockwise => rotate270(&image),
    }
}

/// Follows [`FrameSource::expect_rotation`]. The screen inside it keeps the coordinates of the glass.
pub struct RotatedScreen {
    screen: Box<dyn Screen>,
    glass: Size,
    rotation: Rotation,
}

impl RotatedScreen {
    pub fn new(screen: Box<dyn Screen>, glass: Size) -> RotatedScreen {
        RotatedScreen { screen, glass, rotation: Rotation::Upright }
    }

    fn on_glass(&self, area: Rect) -> Rect {
        self.rotation.rect(area, self.rotation.size(self.glass))
    }

    fn upright(&self, Picture { image, area }: Picture) -> Picture {
        let back = self.rotation.reversed();
        Picture { image: turned(image, back), area: back.rect(area, self.glass) }
    }
}

impl TouchInput for RotatedScreen {
    fn introduce(&mut self, object: &Object) {
        self.screen.introduce(object);
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        let content = self.rotation.size(self.glass);
        self.screen.touch(&gesture.with_points(|point| self.rotation.point(point, content)))
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        self.screen.last_lift()
    }

    fn note_action(&mut self, end: Lift) {
        self.screen.note_action(end);
    }
}

impl FrameSource for RotatedScreen {
    fn feed(&self) -> Feed {
        self.screen.feed()
    }

    fn expect_rotation(&mut self, rotation: Rotation) {
        self.rotation = rotation;
        self.screen.expect_rotation(rotation);
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let frame = self.screen.look(self.on_glass(area), settle)?;
        Ok(TimedPicture { picture: self.upright(frame.picture), ..frame })
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let frame = self.screen.watch(self.on_glass(area))?;
        Ok(TimedPicture { picture: self.upright(frame.picture), ..frame })
    }

    fn snapshot(&mut self) -> Option<Picture> {
        self.screen.snapshot().map(|picture| self.upright(picture))
    }
}

impl PositionCheck for RotatedScreen {
    fn verify_position(&mut self) -> Result<(), Stop> {
        self.screen.verify_position()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Point;
    use crate::rig::frozen_screen;

    #[test]
    fn a_look_shows_the_pixel_that_a_touch_at_the_same_point_would_meet() {
        let (glass, mut rng) = (Size::new(48, 80), fastrand::Rng::with_seed(1));
        let image = RgbImage::from_fn(48, 80, |x, y| [x as u8, y as u8, 0].into());
        let mut screen = RotatedScreen::new(frozen_screen(Picture::whole(image)), glass);
        for rotation in [Rotation::Clockwise, Rotation::Anticlockwise].repeat(100) {
            screen.expect_rotation(rotation);
            let at = Point::new(rng.u8(..80) as f32 + 0.5, rng.u8(..48) as f32 + 0.5);
            let picture = screen.look(Rect::around(at, 7.0, 3.0), Duration::ZERO).unwrap().picture;
            let touched = rotation.point(at, rotation.size(glass));
            let seen = picture.crop(Rect::around(at, 1.0, 1.0)).image[(0, 0)].0;
            assert_eq!(seen, [touched.x as u8, touched.y as u8, 0], "{rotation:?} {at:?}");
        }
    }
}
