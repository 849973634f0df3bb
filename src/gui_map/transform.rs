//! Scales coordinates and resolves paths when one map extends another.

use std::path::{Path, PathBuf};

use super::icon_file::IconFile;
use crate::base::{Point, Problem, Rect, Size};

/// Carries places from the file that gives them to the map that is being loaded.
pub(super) struct MapTransform<'a> {
    pub folder: &'a Path,
    pub from: Size,
    pub to: Size,
}

impl MapTransform<'_> {
    fn factors(&self) -> (f32, f32) {
        (self.to.width as f32 / self.from.width as f32, self.to.height as f32 / self.from.height as f32)
    }

    pub fn point(&self, point: &mut Point) -> Result<(), Problem> {
        if !self.from.rect().holds(*point) {
            return Err(self.off_screen(format!("the point [{}, {}]", point.x, point.y)));
        }
        *point = Point::new(point.x * self.factors().0, point.y * self.factors().1);
        Ok(())
    }

    pub(super) fn rect(&self, rect: &mut Rect) -> Result<(), Problem> {
        if rect.is_empty() || !self.from.rect().contains(*rect) {
            return Err(self.off_screen(format!("the box {rect}")));
        }
        let (across, down) = self.factors();
        *rect =
            Rect::new(rect.x * across, rect.y * down, rect.width * across, rect.height * down).clipped(self.to.rect());
        Ok(())
    }

    fn off_screen(&self, what: String) -> Problem {
        Problem::new(format!("{what} does not lie on a screen of {} x {}", self.from.width, self.from.height))
            .help("a box is [x, y, width, height] and a point is [x, y], counted from the top left")
    }

    pub(super) fn file(&self, path: &mut PathBuf) -> Result<(), Problem> {
        let written = path.to_string_lossy().replace('\\', "/");
        *path = self.folder.join(&written);
        if path.exists() {
            return Ok(());
        }
        Err(Problem::new(format!("there is no \"{written}\"")).help("the path counts from the folder of the map"))
    }

    pub(super) fn icon(&self, icon: &mut IconFile) -> Result<(), Problem> {
        icon.scale = (self.factors().0 * self.factors().1).sqrt();
        self.file(&mut icon.path)
    }
}
