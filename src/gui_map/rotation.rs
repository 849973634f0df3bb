//! Converts between the coordinates of a screen that an application turns, and those of the glass.

use serde::Deserialize;

use crate::base::{Point, Rect, Size};

/// How a screen's content is turned on the glass. A map gives it in degrees, clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub enum Rotation {
    #[default]
    Upright,
    /// The top of the content is at the right edge of the glass.
    Clockwise,
    Anticlockwise,
}

impl TryFrom<i64> for Rotation {
    type Error = String;

    fn try_from(degrees: i64) -> Result<Rotation, String> {
        match degrees {
            0 => Ok(Rotation::Upright),
            90 => Ok(Rotation::Clockwise),
            270 | -90 => Ok(Rotation::Anticlockwise),
            _ => Err(format!("a screen cannot have a rotation of {degrees} degrees; write 0, 90 or 270")),
        }
    }
}

impl Rotation {
    pub fn is_turned(self) -> bool {
        self != Rotation::Upright
    }

    /// The rotation that undoes this one.
    pub fn reversed(self) -> Rotation {
        match self {
            Rotation::Upright => Rotation::Upright,
            Rotation::Clockwise => Rotation::Anticlockwise,
            Rotation::Anticlockwise => Rotation::Clockwise,
        }
    }

    /// The size of something after it has been turned.
    pub fn size(self, size: Size) -> Size {
        if self.is_turned() { Size::new(size.height, size.width) } else { size }
    }

    /// Where a point lies after the content, which has this size, has been turned.
    pub fn point(self, point: Point, content: Size) -> Point {
        match self {
            Rotation::Upright => point,
            Rotation::Clockwise => Point::new(content.height as f32 - point.y, point.x),
            Rotation::Anticlockwise => Point::new(point.y, content.width as f32 - point.x),
        }
    }

    pub fn rect(self, rect: Rect, content: Size) -> Rect {
        if !self.is_turned() {
            return rect;
        }
        let [a, _, c, _] = rect.corners().map(|corner| self.point(corner, content));
        Rect::from_edges(a.x.min(c.x), a.y.min(c.y), a.x.max(c.x), a.y.max(c.y))
    }
}
