//! Finds checkboxes, radio buttons, switches, slider knobs and arrows with the embedded model, and names their states.

use image::RgbImage;

use crate::base::{Point, Problem, Rect, Size};
use crate::vision::network::Network;
use crate::vision::pixels::picture::Picture;
use crate::vision::pixels::raster::resized;

static NETWORK: Network = Network::new("controls", include_bytes!("controls.onnx"));

/// The model describes each square of this many pixels.
const CELL: u32 = 8;
/// A part is shown to the model at about this height in pixels. It was trained on 13 to 35.
const HEIGHT: f32 = 22.0;
/// A second look shows the part at each of these heights, and their answers are averaged.
const SECOND_LOOKS: [f32; 2] = [19.0, 27.0];
/// The model needs this many pixels around a part.
const SURROUNDINGS: f32 = 28.0;
/// A cell proposes a part from this probability.
const PROPOSED: f32 = 0.2;
/// Larger pictures are reduced to this many pixels, which limits the time and the memory.
const MOST_PIXELS: f32 = 4e6;

/// In the order of `Kind` in training/controls/canvas.py.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Nothing,
    BoxOff,
    BoxOn,
    BoxMixed,
    RadioOff,
    RadioOn,
    SwitchOff,
    SwitchOn,
    Knob,
    ArrowDown,
    ArrowRight,
}

const KINDS: usize = PartKind::ArrowRight as usize + 1;

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub area: Rect,
    chances: [f32; KINDS],
}

impl Part {
    /// The probability that it is of one of these kinds.
    pub fn chance(&self, kinds: &[PartKind]) -> f32 {
        kinds.iter().map(|&kind| self.chances[kind as usize]).sum()
    }

    fn presence(&self) -> f32 {
        1.0 - self.chance(&[PartKind::Nothing])
    }

    /// Looks again, with the part in the middle and at the sizes that suit the model best.
    pub fn examined(self, picture: &Picture) -> Result<Part, Problem> {
        let mut looks = Vec::new();
        for height in SECOND_LOOKS {
            let cells = cells(picture, self.area, height / self.area.height.max(self.area.width / 2.0))?;
            let is_own =
                |cell: &&Part| self.area.grown(-0.2 * self.area.height.min(self.area.width)).holds(cell.area.centre());
            let mut own: Vec<Part> = cells.iter().filter(is_own).copied().collect();
            own.sort_by(|a, b| b.presence().total_cmp(&a.presence()));
            own.truncate(2);
            looks.push(if own.is_empty() { Part { chances: ABSENT, ..self } } else { mean(&own) });
        }
        Ok(mean(&looks))
    }
}

const ABSENT: [f32; KINDS] = {
    let mut chances = [0.0; KINDS];
    chances[PartKind::Nothing as usize] = 1.0;
    chances
};

/// What may be a part in an area, the likeliest first. `size` is about the side of a checkbox there.
pub fn parts(picture: &Picture, within: Rect, size: f32) -> Result<Vec<Part>, Problem> {
    let within = within.clipped(picture.area);
    if within.is_empty() {
        return Ok(Vec::new());
    }
    let mut cells = cells(picture, within, (HEIGHT / size).min((MOST_PIXELS / within.surface()).sqrt()))?;
    cells.sort_by(|a, b| b.presence().total_cmp(&a.presence()));
    let mut parts: Vec<Part> = Vec::new();
    for cell in cells.into_iter().filter(|cell| within.holds(cell.area.centre())) {
        if !parts.iter().any(|part| part.area.holds(cell.area.centre())) {
            parts.push(cell);
        }
    }
    Ok(parts)
}

/// What the model's cells propose, when it sees an area with `zoom` pixels for each screen unit.
fn cells(picture: &Picture, area: Rect, zoom: f32) -> Result<Vec<Part>, Problem> {
    let count = |length: f32| ((length * zoom + 2.0 * SURROUNDINGS) / CELL as f32).ceil() as u32;
    let (columns, rows) = (count(area.width), count(area.height));
    let size = Size::new(columns * CELL, rows * CELL);
    let view = Rect::around(area.centre(), size.width as f32 / zoom, size.height as f32 / zoom);
    let shown = padded(picture, view);
    let Some(image) = resized(shown.image, size) else { return Ok(Vec::new()) };
    let [values] = NETWORK.run(&image, ["cells"])?;
    let (step, plane) = (CELL as f32 / zoom, (columns * rows) as usize);
    let cell = |index: usize| {
        let value = |channel: usize| values[channel * plane + index];
        let odds: [f32; KINDS] = std::array::from_fn(|kind| (value(kind) - value(0)).min(60.0).exp());
        let total: f32 = odds.iter().sum();
        let (column, row) = ((index % columns as usize) as f32, (index / columns as usize) as f32);
        let centre: Point =
            shown.area.at((column + 0.5 + value(KINDS)) / columns as f32, (row + 0.5 + value(KINDS + 1)) / rows as f32);
        let area = Rect::around(centre, step * value(KINDS + 2).exp(), step * value(KINDS + 3).exp());
        Part { area, chances: odds.map(|odds| odds / total) }
    };
    Ok((0..plane).map(cell).filter(|cell| cell.presence() >= PROPOSED).collect())
}

/// A part of the screen. Where the picture ends, its last pixels are repeated.
fn padded(picture: &Picture, view: Rect) -> Picture {
    let pixels = crate::vision::pixels::gray::Bounds::nearest(picture.to_pixels(view));
    let (width, height) = (picture.image.width() as i32, picture.image.height() as i32);
    let image = RgbImage::from_fn(pixels.width().max(1) as u32, pixels.height().max(1) as u32, |x, y| {
        let (x, y) = ((pixels.left + x as i32).clamp(0, width - 1), (pixels.top + y as i32).clamp(0, height - 1));
        picture.image[(x as u32, y as u32)]
    });
    Picture { image, area: picture.to_screen(pixels.rect()) }
}

fn mean(parts: &[Part]) -> Part {
    let of = |value: &dyn Fn(&Part) -> f32| parts.iter().map(value).sum::<f32>() / parts.len() as f32;
    let area = Rect::from(std::array::from_fn(|edge| of(&|part| <[f32; 4]>::from(part.area)[edge])));
    Part { area, chances: std::array::from_fn(|kind| of(&|part| part.chances[kind])) }
}
