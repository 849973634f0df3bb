//! Defines points and boxes in screen coordinates: the pixels of a GUI map, counted from the top left corner.

use serde::{Deserialize, Serialize};

/// Written `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub const fn new(x: f32, y: f32) -> Point {
        Point { x, y }
    }

    pub fn distance(self, other: Point) -> f32 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// The point that lies this share of the way to the other.
    pub fn toward(self, other: Point, share: f32) -> Point {
        Point::new(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

impl From<[f32; 2]> for Point {
    fn from([x, y]: [f32; 2]) -> Point {
        Point { x, y }
    }
}

impl From<Point> for [f32; 2] {
    fn from(point: Point) -> [f32; 2] {
        [point.x, point.y]
    }
}

/// Written `[width, height]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[u32; 2]", into = "[u32; 2]")]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub const fn new(width: u32, height: u32) -> Size {
        Size { width, height }
    }

    pub fn rect(self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f32, self.height as f32)
    }
}

impl From<[u32; 2]> for Size {
    fn from([width, height]: [u32; 2]) -> Size {
        Size { width, height }
    }
}

impl From<Size> for [u32; 2] {
    fn from(size: Size) -> [u32; 2] {
        [size.width, size.height]
    }
}

/// Written `[x, y, width, height]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 4]", into = "[f32; 4]")]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Rect {
        Rect { x, y, width, height }
    }

    /// The box is empty if the edges are in the wrong order.
    pub fn from_edges(left: f32, top: f32, right: f32, bottom: f32) -> Rect {
        Rect::new(left, top, (right - left).max(0.0), (bottom - top).max(0.0))
    }

    pub fn around(centre: Point, width: f32, height: f32) -> Rect {
        Rect::new(centre.x - width / 2.0, centre.y - height / 2.0, width, height)
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        self.at(0.5, 0.5)
    }

    /// The point at these shares of the width and the height.
    pub fn at(self, across: f32, down: f32) -> Point {
        Point::new(self.x + self.width * across, self.y + self.height * down)
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [Point; 4] {
        [self.at(0.0, 0.0), self.at(1.0, 0.0), self.at(1.0, 1.0), self.at(0.0, 1.0)]
    }

    /// Width times height.
    pub fn surface(self) -> f32 {
        self.width * self.height
    }

    pub fn is_empty(self) -> bool {
        !(self.width > 0.0 && self.height > 0.0)
    }

    pub fn holds(self, point: Point) -> bool {
        (self.x..=self.right()).contains(&point.x) && (self.y..=self.bottom()).contains(&point.y)
    }

    pub fn contains(self, other: Rect) -> bool {
        other.corners().into_iter().all(|corner| self.holds(corner))
    }

    /// The box with a margin on every side. A negative margin shrinks it.
    pub fn grown(self, margin: f32) -> Rect {
        Rect::from_edges(self.x - margin, self.y - margin, self.right() + margin, self.bottom() + margin)
    }

    /// The part that also lies in the other box. It is empty if they do not overlap.
    pub fn clipped(self, to: Rect) -> Rect {
        let (right, bottom) = (self.right().min(to.right()), self.bottom().min(to.bottom()));
        Rect::from_edges(self.x.max(to.x), self.y.max(to.y), right, bottom)
    }

    pub fn overlaps(self, other: Rect) -> bool {
        !self.clipped(other).is_empty()
    }

    pub fn union(self, other: Rect) -> Rect {
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Rect::from_edges(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }
}

impl From<[f32; 4]> for Rect {
    fn from([x, y, width, height]: [f32; 4]) -> Rect {
        Rect { x, y, width, height }
    }
}

impl From<Rect> for [f32; 4] {
    fn from(rect: Rect) -> [f32; 4] {
        [rect.x, rect.y, rect.width, rect.height]
    }
}

impl std::fmt::Display for Rect {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "[{:.0}, {:.0}, {:.0}, {:.0}]", self.x, self.y, self.width, self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_part_of_two_boxes_lies_in_both_and_their_union_holds_both() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut any = || Rect::from([(); 4].map(|()| rng.u16(1..300) as f32));
        for _ in 0..2000 {
            let (a, b) = (any(), any());
            assert!(a.union(b).contains(a) && a.union(b).contains(b), "{a} {b}");
            assert_eq!(a.overlaps(b), b.overlaps(a));
            assert!(!a.overlaps(b) || a.contains(a.clipped(b)) && b.contains(a.clipped(b)), "{a} {b}");
        }
    }
}
