//! Scales coordinates and resolves paths, from the file that gives them to the map that is being loaded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::icon_file::IconFile;
use super::rotation::Rotation;
use crate::base::{Point, Problem, Rect, Size};

/// How far beside the screen a box may lie, as a multiple of the screen's longer side. No camera sees more.
const FURTHEST_BESIDE: f32 = 5.0;

pub struct MapTransform {
    pub(super) folder: PathBuf,
    pub(super) from: Size,
    pub(super) to: Size,
}

/// A setting that depends on the size or the folder of its map file.
pub trait Placed {
    /// Validates it, and converts it for the map that is being loaded.
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem>;
}

impl MapTransform {
    fn factors(&self) -> (f32, f32) {
        (self.to.width as f32 / self.from.width as f32, self.to.height as f32 / self.from.height as f32)
    }

    /// The transform for a screen that has this rotation.
    pub(super) fn rotated(&self, rotation: Rotation) -> MapTransform {
        MapTransform { folder: self.folder.clone(), from: rotation.size(self.from), to: rotation.size(self.to) }
    }

    fn scaled(&self, area: Rect) -> Rect {
        let (across, down) = self.factors();
        Rect::new(area.x * across, area.y * down, area.width * across, area.height * down)
    }

    /// Converts a box that lies beside the screen, wholly or in part. Gives nothing for any other box.
    pub(super) fn beside_screen(&self, area: Rect) -> Option<Rect> {
        let screen = self.from.rect();
        let is_near = screen.grown(FURTHEST_BESIDE * screen.width.max(screen.height)).contains(area);
        (is_near && !area.is_empty() && !screen.contains(area)).then(|| self.scaled(area))
    }

    fn off_screen(&self, what: String) -> Problem {
        Problem::new(format!("{what} does not lie on a screen of {} x {}", self.from.width, self.from.height))
            .help("a box is [x, y, width, height] and a point is [x, y], counted from the top left")
    }
}

impl Placed for Point {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        if !transform.from.rect().holds(*self) {
            return Err(transform.off_screen(format!("the point [{}, {}]", self.x, self.y)));
        }
        let (across, down) = transform.factors();
        *self = Point::new(self.x * across, self.y * down);
        Ok(())
    }
}

impl Placed for Rect {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        if self.is_empty() || !transform.from.rect().contains(*self) {
            return Err(transform.off_screen(format!("the box {self}")));
        }
        *self = transform.scaled(*self).clipped(transform.to.rect());
        Ok(())
    }
}

impl Placed for PathBuf {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        let written = self.to_string_lossy().replace('\\', "/");
        *self = transform.folder.join(&written);
        if self.exists() {
            return Ok(());
        }
        Err(Problem::new(format!("there is no \"{written}\"")).help("give the path relative to the folder of the map"))
    }
}

impl Placed for IconFile {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        let (across, down) = transform.factors();
        self.scale = (across * down).sqrt();
        self.path.place(transform)
    }
}

impl<T: Placed> Placed for BTreeMap<String, T> {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        self.values_mut().try_for_each(|value| value.place(transform))
    }
}
