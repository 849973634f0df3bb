//! Names the colour of a lamp or an object.

use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, quantile};
use crate::vision::pixels::picture::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Red,
    Orange,
    Yellow,
    Green,
    Cyan,
    Blue,
    Purple,
    Pink,
    White,
    Grey,
    Black,
}

impl Colour {
    pub const ALL: [Colour; 11] = {
        use Colour::*;
        [Red, Orange, Yellow, Green, Cyan, Blue, Purple, Pink, White, Grey, Black]
    };

    pub fn is_shade(self) -> bool {
        matches!(self, Colour::White | Colour::Grey | Colour::Black)
    }

    /// The colour that a cell names.
    pub fn named(name: &str) -> Option<Colour> {
        Colour::ALL.into_iter().find(|colour| colour.to_string().eq_ignore_ascii_case(name.trim()))
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The colour of what stands in the middle of a box. A lamp that fills little of its box still counts, as do
/// coloured letters on a grey background. Nothing if the box holds several colours, or one between two names.
pub fn colour(picture: &Picture, area: Rect) -> Option<Colour> {
    let image = picture.crop(area).image;
    let (width, height) = (image.width() as i32, image.height() as i32);
    let middle = Bounds::new(0..width, 0..height).grown(-width / 8, -height / 8);
    // Blocks of pixels, which a camera's noise does not carry from one name to the next.
    let block = |(x, y): (i32, i32)| {
        let pixels = Bounds::new(x - 1..x + 2, y - 1..y + 2).shared(middle).points();
        [0, 1, 2].map(|channel| {
            crate::vision::pixels::gray::mean(
                pixels.clone().map(|(x, y)| f32::from(image[(x as u32, y as u32)][channel])),
            )
        })
    };
    let stride = 1 + (width * height) as usize / 4000 * 2;
    let blocks: Vec<[f32; 3]> = middle.points().step_by(stride).map(block).collect();
    let is_coloured = |rgb: &&[f32; 3]| chroma(**rgb) >= (0.2 * brightest(**rgb)).max(32.0);
    let coloured: Vec<[f32; 3]> = blocks.iter().filter(is_coloured).copied().collect();
    if 16 * coloured.len() < blocks.len() {
        let centre = middle.grown(-width / 5, -height / 5).points().step_by(stride).map(block);
        return shade(quantile(centre.map(brightest), 0.5))
            .filter(|_| quantile(blocks.into_iter().map(chroma), 0.5) < 28.0);
    }
    let vivid = 0.6 * quantile(coloured.iter().copied().map(chroma), 0.9);
    let names: Vec<Colour> = coloured.into_iter().filter(|&rgb| chroma(rgb) >= vivid).map(hue).collect();
    Colour::ALL.into_iter().find(|colour| 10 * names.iter().filter(|name| *name == colour).count() > 7 * names.len())
}

/// The colour of the letters of a text, whatever lies behind them. Thin strokes are mixed with their background, so
/// the pixels that differ most from it count.
pub fn ink_colour(picture: &Picture, text: Rect) -> Option<Colour> {
    let ink = super::ink::ink_tone(picture, text);
    if chroma(ink) >= (0.2 * brightest(ink)).max(32.0) { Some(hue(ink)) } else { shade(brightest(ink)) }
}

fn brightest(rgb: [f32; 3]) -> f32 {
    rgb.into_iter().fold(0.0, f32::max)
}

fn chroma(rgb: [f32; 3]) -> f32 {
    brightest(rgb) - rgb.into_iter().fold(255.0, f32::min)
}

/// A camera shows white as light grey, and black as dark grey.
fn shade(brightness: f32) -> Option<Colour> {
    match brightness as u8 {
        ..55 => Some(Colour::Black),
        60..175 => Some(Colour::Grey),
        185.. => Some(Colour::White),
        _ => None,
    }
}

fn hue([red, green, blue]: [f32; 3]) -> Colour {
    let degrees = (3.0_f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees().rem_euclid(360.0);
    match degrees as u16 {
        15..43 => Colour::Orange,
        43..72 => Colour::Yellow,
        72..166 => Colour::Green,
        166..196 => Colour::Cyan,
        196..256 => Colour::Blue,
        256..305 => Colour::Purple,
        305..343 => Colour::Pink,
        _ => Colour::Red,
    }
}
