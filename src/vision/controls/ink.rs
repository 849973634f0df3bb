//! Measures what stands out from its background, in any colour.

use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::picture::Picture;

pub type Tone = [f32; 3];

pub fn tones(picture: &Picture, area: Rect) -> Vec<Tone> {
    picture.crop(area).image.pixels().map(|pixel| pixel.0.map(f32::from)).collect()
}

/// The colour that most of an area has.
pub fn ground(picture: &Picture, area: Rect) -> Tone {
    median(&tones(picture, area))
}

/// The colour of the strokes of a text.
pub fn ink_tone(picture: &Picture, text: Rect) -> Tone {
    let (behind, mut tones) = (ground(picture, text.grown(3.0)), tones(picture, text));
    tones.sort_by(|a, b| apart(*b, behind).total_cmp(&apart(*a, behind)));
    tones.truncate(1 + tones.len() / 12);
    median(&tones)
}

pub fn median(tones: &[Tone]) -> Tone {
    [0, 1, 2].map(|channel| quantile(tones.iter().map(|tone| tone[channel]), 0.5))
}

pub fn apart(a: Tone, b: Tone) -> f32 {
    (0..3).map(|channel| (a[channel] - b[channel]).abs()).fold(0.0, f32::max)
}

pub fn chroma(tone: Tone) -> f32 {
    apart(tone, [tone[1], tone[2], tone[0]])
}

/// The ink in an area whose top and bottom edges show its background.
pub struct Ink {
    pub crop: Picture,
    pub strength: GrayF32,
    /// The least strength that is no noise.
    pub faintest: f32,
}

impl Ink {
    /// More smoothing shows fainter ink, and joins what stands close.
    pub fn of(picture: &Picture, area: Rect, smoothing: f32) -> Ink {
        let crop = picture.crop(area);
        let [red, green, blue] = GrayF32::channels(&crop.image).map(|plane| {
            let plane = plane.blurred(smoothing);
            // Column by column, so that glare on one end of a long control is no ink.
            let edge = |x: i32, y: i32| quantile(plane.within(Bounds::new(x - 12..x + 13, y..y + 1)), 0.5);
            let edges: Vec<[f32; 2]> = (0..plane.width).map(|x| [edge(x, 0), edge(x, plane.height - 1)]).collect();
            GrayF32::from_fn(plane.width, plane.height, |x, y| {
                let [top, bottom] = edges[x as usize];
                (plane.at(x, y) - top - (bottom - top) * y as f32 / plane.height as f32).abs()
            })
        });
        let strength = red.zip(&green, f32::max).zip(&blue, f32::max);
        let rim = [1, strength.height - 2]
            .into_iter()
            .flat_map(|y| strength.within(Bounds::new(0..strength.width, y..y + 1)));
        Ink { faintest: (4.5 * quantile(rim, 0.5)).clamp(4.0, 14.0), crop, strength }
    }

    pub fn peak(&self) -> f32 {
        self.strength.peak(self.strength.bounds())
    }

    /// Where on the screen the blobs are that are at least this strong.
    pub fn blobs(&self, least: f32) -> Vec<Rect> {
        let blobs = self.strength.blobs(least).into_iter().filter(|blob| blob.points.len() >= 6);
        blobs.map(|blob| self.crop.to_screen(blob.bounds.rect())).collect()
    }
}
