//! Finds the lit parts of a display in a photograph, whatever the colours and the lighting.

use image::RgbImage;

use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, quantile};

/// Red and blue segments have little brightness, so these mixes are tried after it.
const COLOUR_MIXES: [[f32; 3]; 3] = [[0.3, 0.6, 0.1], [0.7, 0.3, 0.0], [0.0, 0.3, 0.7]];
/// Brightness is the sharpest part of a JPEG, so another mix must have this much more contrast to be chosen.
const BETTER_MIX: f32 = 1.4;
/// Anything wider and higher than this share of the box's height is background. No stroke is that thick.
const THICKEST_STROKE: f32 = 0.6;
/// A glyph in a shadow is made as strong as the others, if it has at least this share of their contrast.
const DEEPEST_SHADOW: f32 = 0.65;
/// Segments that are off reach up to the first share of the contrast, and lit ones at least the second.
const UNLIT: f32 = 0.25;
const LIT: f32 = 0.85;
/// Ink from this strength up belongs to a glyph.
const SOLID: f32 = 0.45;
/// Less contrast than this, in grey levels, is a camera's noise.
const LEAST_CONTRAST: f32 = 10.0;

pub struct Ink {
    /// 1 where a segment is on, and 0 where it is off.
    pub strength: GrayF32,
    /// Where the lit segments lie, if there are any.
    pub text: Option<Bounds>,
    /// Between lit segments and their background, in grey levels.
    pub contrast: f32,
}

impl Ink {
    pub fn of(image: &RgbImage) -> Ink {
        let [brightness, red, blue] = COLOUR_MIXES.map(|mix| without_background(&GrayF32::mixed(image, mix)));
        let better = |best: GrayF32, other: GrayF32| {
            if contrast_of(&other) > BETTER_MIX * contrast_of(&best) { other } else { best }
        };
        let ink = without_bezel(better(better(brightness, red), blue));
        let contrast = contrast_of(&ink);
        let column_peaks = GrayF32::from_fn(ink.width, 1, |x, _| ink.peak(Bounds::new(x..x + 1, 0..ink.height)));
        let nearby = column_peaks.spread(ink.height as usize / 3).blurred(ink.height as f32 / 8.0);
        let strength = GrayF32::from_fn(ink.width, ink.height, |x, y| {
            let full = nearby.at(x, 0).clamp(DEEPEST_SHADOW * contrast, contrast).max(1.0);
            ((ink.at(x, y) / full - UNLIT) / (LIT - UNLIT)).clamp(0.0, 1.0)
        });
        let text = Bounds::around(strength.bounds().points().filter(|&(x, y)| strength.at(x, y) > SOLID));
        Ink { strength, text: text.filter(|_| contrast >= LEAST_CONTRAST), contrast }
    }

    pub fn surrounds(&self, text: Bounds) -> bool {
        let inner = self.strength.bounds().grown(-1, -1);
        inner.union(text) == inner
    }
}

/// How far each pixel stands out from the background around it, toward the colour of the glyphs.
fn without_background(grey: &GrayF32) -> GrayF32 {
    let reach = (THICKEST_STROKE * grey.height as f32 / 2.0) as usize;
    let grey = grey.blurred(0.8);
    // A morphological top-hat. It follows shadows, reflections and the bezel, and leaves the strokes.
    let darker_than_background = |grey: &GrayF32| {
        let background = grey.spread(reach).map(|level| -level).spread(reach);
        background.zip(grey, |negated, level| -negated - level)
    };
    let (dark, light) = (darker_than_background(&grey), darker_than_background(&grey.map(|level| -level)));
    // With the right polarity most of the box is background, and so are its top and bottom rows.
    let coverage = |ink: &GrayF32| {
        let rim = (0..ink.width).flat_map(|x| [ink.at(x, 0), ink.at(x, ink.height - 1)]);
        quantile(ink.values.iter().copied(), 0.5) + quantile(rim, 0.7)
    };
    let ink = if coverage(&dark) < coverage(&light) { dark } else { light };
    let noise = quantile(ink.values.iter().copied(), 0.3);
    ink.map(|level| (level - noise).max(0.0))
}

/// The usual level of the strong ink.
fn contrast_of(ink: &GrayF32) -> f32 {
    let peak = ink.peak(ink.bounds());
    quantile(ink.values.iter().copied().filter(|&level| level > 0.5 * peak), 0.7)
}

fn without_bezel(mut ink: GrayF32) -> GrayF32 {
    let whole = ink.bounds();
    for bezel in ink.blobs(UNLIT * contrast_of(&ink)).iter().filter(|blob| is_bezel(blob, whole)) {
        // The pixels beside it hold its blurred edge.
        let with_edge = bezel.points.iter().flat_map(|&(x, y)| Bounds::new(x - 1..x + 2, y - 1..y + 2).points());
        with_edge.for_each(|(x, y)| *ink.at_mut(x, y) = 0.0);
    }
    ink
}

/// A line that is longer than any glyph and stays near the edge of the box is the display's frame.
fn is_bezel(blob: &Blob, whole: Bounds) -> bool {
    let rim = whole.height() / 5;
    let inner = whole.grown(-rim, -rim);
    let is_inside = |(x, y): &(i32, i32)| inner.columns().contains(x) && inner.rows().contains(y);
    blob.bounds.width() > whole.height() + rim && !blob.points.iter().any(is_inside)
}
