//! The lit parts of a display, set upright and brought to one height.

use image::RgbImage;
use image::imageops::{FilterType, resize};

use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::picture::Picture;
use crate::vision::text::line::lifted;

/// The height of a whole glyph in a band, which has a margin besides.
pub const HEIGHT: i32 = 36;
const MARGIN: i32 = 6;

pub fn in_screen_units(picture: &Picture, area: Rect) -> RgbImage {
    let crop = picture.crop(area);
    resize(
        &crop.image,
        (crop.area.width.round() as u32).max(1),
        (crop.area.height.round() as u32).max(1),
        FilterType::Triangle,
    )
}

pub struct Lit {
    /// 1 where a segment is on, and 0 where it is off.
    ink: GrayF32,
    /// Where the lit segments lie, if there are any.
    pub text: Option<Bounds>,
    pub contrast: f32,
}

/// One line of glyphs, upright.
pub struct Band {
    pub ink: GrayF32,
}

impl Lit {
    pub fn of(picture: &Picture, area: Rect) -> Lit {
        let image = in_screen_units(picture, area);
        // Red and blue segments have little brightness, so the colour that shows them best is read.
        let colours = [[0.3, 0.6, 0.1], [0.7, 0.3, 0.0], [0.0, 0.3, 0.7]].map(|weights| {
            let grey = GrayF32::mixed(&image, weights).blurred(0.8);
            let (ink, _) = lifted(&grey, &grey, grey.bounds());
            let peak = ink.peak(ink.bounds());
            (quantile(ink.values.iter().copied().filter(|&ink| ink > 0.5 * peak), 0.7), ink)
        });
        let [bright, red, blue] = colours;
        let (contrast, ink) =
            [red, blue].into_iter().fold(bright, |best, other| if other.0 > 1.4 * best.0 { other } else { best });
        let ink = ink.map(|ink| ((ink / contrast.max(1.0) - 0.25) / 0.6).clamp(0.0, 1.0));
        let text =
            Bounds::around(ink.bounds().points().filter(|&(x, y)| ink.at(x, y) > 0.45)).filter(|_| contrast >= 20.0);
        Lit { ink, text, contrast }
    }

    pub fn surrounds(&self, text: Bounds) -> bool {
        let inner = self.ink.bounds().grown(-1, -1);
        inner.union(text) == inner
    }

    /// The line whose middle is at this row, and whose glyphs are this high and lean this far.
    pub fn band(&self, middle: f32, height: f32, slant: f32) -> Band {
        let text = self.text.unwrap_or(self.ink.bounds());
        let pace = height / HEIGHT as f32;
        let source = self.ink.blurred((0.7 * pace).max(0.3));
        let left = text.left as f32 - 0.4 * height;
        let width = ((text.width() as f32 + 0.8 * height) / pace) as i32;
        let ink = GrayF32::from_fn(width, HEIGHT + 2 * MARGIN, |x, y| {
            let down = (y - MARGIN - HEIGHT / 2) as f32 * pace;
            let (x, y) = (left + x as f32 * pace - slant * down, middle + down);
            let (column, row) = (x.floor() as i32, y.floor() as i32);
            let between = |a: f32, b: f32, share: f32| a + (b - a) * share;
            let along = |row: i32| between(source.at(column, row), source.at(column + 1, row), x - x.floor());
            between(along(row), along(row + 1), y - y.floor())
        });
        Band { ink }
    }
}

/// The lean at which the ink gathers most into columns.
pub fn slant<'a>(samples: impl Iterator<Item = &'a Lit> + Clone) -> f32 {
    let gathering = |slant: f32| {
        let of = |lit: &Lit| {
            let Some(text) = lit.text else { return 0.0 };
            let ink = lit.band(text.rect().centre().y, text.height() as f32, slant).ink;
            (0..ink.width).map(|x| ink.within(Bounds::new(x..x + 1, 0..ink.height)).sum::<f32>().powi(2)).sum()
        };
        samples.clone().map(of).sum::<f32>()
    };
    let slants = (0..14).map(|step| step as f32 * 0.02).map(|slant| (gathering(slant), slant));
    slants.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1)
}

impl Band {
    /// The glyphs of a text, parted at the widest gaps: those between the segments or dots of one glyph are narrower.
    /// Between segments a point nearly touches its neighbours; in a dot matrix it has a cell of its own.
    pub fn cut(&self, text: &[char]) -> Option<Vec<GrayF32>> {
        self.cut_above(text, ".,", MARGIN + HEIGHT * 3 / 4).or_else(|| self.cut_above(text, "", self.ink.height))
    }

    /// The gaps are measured above the `waist`, and the `points` lie below it.
    fn cut_above(&self, text: &[char], points: &str, waist: i32) -> Option<Vec<GrayF32>> {
        let is_point = |glyph: &char| points.contains(*glyph);
        let foot = self.ink.height;
        let has_ink = |x: i32, rows| self.ink.peak(Bounds::new(x..x + 1, rows)) > 0.4;
        let inked: Vec<i32> = (0..self.ink.width).filter(|&x| has_ink(x, 0..waist)).collect();
        let width = |gap: &[i32]| gap[1] - gap[0];
        let mut gaps: Vec<&[i32]> = inked.windows(2).filter(|gap| width(gap) > 1).collect();
        gaps.sort_by_key(|gap| -width(gap));
        let cuts =
            text.iter().filter(|glyph| !is_point(glyph)).count().checked_sub(1).filter(|&cuts| cuts <= gaps.len())?;
        // A gap left over that is as wide as the others means a glyph more than the text has.
        if gaps.get(cuts).is_some_and(|left| width(left) > 4 || cuts > 0 && width(left) == width(gaps[cuts - 1])) {
            return None;
        }
        let mut edges: Vec<i32> = gaps[..cuts].concat().into_iter().chain([*inked.first()?, *inked.last()?]).collect();
        edges.sort_unstable();
        let (mut spans, mut end) = (edges.chunks(2).map(|ends| ends[0]..ends[1] + 1).peekable(), 0);
        let mut next = |glyph: &char| {
            let columns = if is_point(glyph) {
                let mut low =
                    (end..spans.peek().map_or(self.ink.width, |span| span.start)).filter(|&x| has_ink(x, waist..foot));
                low.next()?..low.next_back()? + 1
            } else {
                spans.next()?
            };
            end = columns.end;
            Some(self.ink.crop(Bounds::new(columns, 0..foot)))
        };
        text.iter().map(&mut next).collect()
    }

    /// Between each pixel of a glyph and the band, with the glyph's first column at `x`.
    pub fn differences(&self, shape: &GrayF32, x: i32) -> impl Iterator<Item = f32> {
        let rows = shape.values.chunks(shape.width as usize).zip(self.ink.values.chunks(self.ink.width as usize));
        rows.flat_map(move |(own, row)| {
            own.iter().zip(row.iter().skip(x.max(0) as usize)).map(|(own, seen)| seen - own)
        })
    }

    pub fn misfit(&self, shape: &GrayF32, x: i32) -> f32 {
        self.differences(shape, x).map(f32::abs).fold(0.0, f32::max)
    }
}
