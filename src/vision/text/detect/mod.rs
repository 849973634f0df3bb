//! Finds where the lines of text stand on a screen.
//!
//! The learned detector does most of that where it is installed. It misses lone characters, and a missed line must
//! not count as absent. So the marks that it leaves over are grouped into lines as well.

mod frames;
mod learned;
pub mod marks;
mod rows;

use image::RgbImage;

use super::engine::detector::Detector;
use super::line::LineBox;
use super::quality::LocalContrast;
use super::thresholds::{DETECTOR_TEXT_HEIGHT, NOISE_THAT_HIDES_TEXT};
use crate::base::Size;
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::raster::resized;
use marks::{Mark, marks};

/// What found a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Detector,
    /// Marks that differ from their background in brightness or in colour. Icons are among these.
    Marks,
    /// Marks that show only at half the size, where there is less noise and dots have run together.
    Shadow,
}

/// The mixes of red, green and blue in which marks are sought at half the size: two of colour, and brightness.
const COARSE_PLANES: [([f32; 3], Source); 3] =
    [([0.5, -0.5, 0.0], Source::Marks), ([-0.25, -0.25, 0.5], Source::Marks), ([0.3, 0.59, 0.11], Source::Shadow)];

pub struct Detection {
    pub lines: Vec<(LineBox, Source)>,
    /// The local contrast where nothing is drawn.
    pub noise: f32,
}

pub fn detect(image: &RgbImage, detector: &Detector) -> Result<Detection, String> {
    let contrast = LocalContrast::of(&GrayF32::brightness(image));
    let mut marks = marks(&contrast);
    let whole = contrast.range.bounds();
    let by_marks = rows::lines(&marks);
    let mut learned = learned::lines(detector, image, detector_scale(&by_marks, whole))?;
    // The detector may take a column of keys for one upright line.
    learned.retain(|line| {
        let stacked =
            by_marks.iter().filter(|row| line.view.grown(2, 2).holds(**row) && 2 * row.height() < line.text.height());
        line.text.height() < 3 * line.text.width() / 2 || stacked.count() < 2
    });
    let fitted = |mut line: LineBox| {
        if line.slope != 0.0 {
            return vec![line];
        }
        fit_to_marks(&mut line, &marks, whole);
        frames::between_frames(line, &contrast)
    };
    let learned: Vec<LineBox> = learned.into_iter().flat_map(fitted).collect();
    let strongest = rows::strongest(&marks);
    let lost: Vec<&Bounds> =
        by_marks.iter().filter(|row| learned.iter().any(|line| is_lost_in(line, **row, &by_marks))).collect();
    marks.retain(|mark| {
        !learned.iter().any(|line| line.covers(mark.bounds)) || lost.iter().any(|row| row.holds(mark.bounds))
    });
    let lines = learned.into_iter().map(|line| (line, Source::Detector)).collect();
    // The detector sees colours and large dots, so the coarse marks are needed only where noise may hide a text from it.
    let is_noisy = contrast.noise > NOISE_THAT_HIDES_TEXT;
    Ok(with_marks(
        lines,
        rows::lines_beside(&marks, strongest),
        image,
        &contrast,
        if is_noisy { &COARSE_PLANES[2..] } else { &[] },
    ))
}

/// The detector may join close lines into one box. A word is then far lower than that box, and is not read in it.
fn is_lost_in(line: &LineBox, row: Bounds, rows: &[Bounds]) -> bool {
    let is_word = row.height() >= 7 && row.width() >= 3 * row.height();
    let is_low = line.slope == 0.0 && line.covers(row) && 9 * row.height() < 4 * line.text.height();
    let is_off_middle = (row.top + row.bottom - line.text.top - line.text.bottom).abs() > row.height();
    let is_stacked = |other: &Bounds| other.height() >= 7 && !other.is_same_row(row) && line.covers(*other);
    is_word && is_low && (is_off_middle || rows.iter().any(is_stacked))
}

/// The detector's box may cut into the glyphs of a short text, so it is grown to hold them.
fn fit_to_marks(line: &mut LineBox, marks: &[Mark], whole: Bounds) {
    let is_glyph = |bounds: &Bounds| line.covers(*bounds) && 2 * bounds.height() > line.text.height();
    if let Some(glyphs) = marks.iter().map(|mark| mark.bounds).filter(is_glyph).reduce(Bounds::union) {
        let text = line.text.union(glyphs.grown(1, 1)).shared(whole);
        let view = text.grown(text.height() / 5, text.height() / 10 + 1).shared(whole);
        *line = LineBox::level(text, line.view.union(view));
    }
}

/// In heavy noise a dim word has no edges. It still shows as a band that is lighter or darker than its surroundings.
fn dim_bands(contrast: &LocalContrast) -> Vec<Bounds> {
    let small = contrast.smooth.resized(contrast.smooth.width / 4, contrast.smooth.height / 2);
    let relief = small.blurred(1.3).zip(&small.blurred(5.0), |near, far| (near - far).abs());
    let bands = relief.blobs((6.0 * quantile(relief.values.iter().copied(), 0.4)).max(1.5)).into_iter();
    let enlarged = |band: Bounds| Bounds::new(4 * band.left..4 * band.right, 2 * band.top..2 * band.bottom);
    let is_word_like = |band: &Bounds| band.height() >= 8 && band.width() >= 2 * band.height();
    bands.map(|band| enlarged(band.bounds)).filter(is_word_like).collect()
}

/// The quickest way to most of the lines. It misses faint and coloured ones.
pub fn rows_of_marks(grey: &GrayF32) -> Vec<Bounds> {
    rows::lines(&marks(&LocalContrast::of(grey)))
}

pub fn detect_by_marks(image: &RgbImage) -> Detection {
    let contrast = LocalContrast::of(&GrayF32::brightness(image));
    with_marks(Vec::new(), rows::lines(&marks(&contrast)), image, &contrast, &COARSE_PLANES)
}

/// The detector's time grows with the picture, so the picture is made as small as its smaller texts allow.
fn detector_scale(lines: &[Bounds], whole: Bounds) -> f32 {
    let words = lines.iter().filter(|line| line.height() >= 6 && line.width() >= 2 * line.height());
    let small_text = quantile(words.map(|line| line.height() as f32), 0.15).max(DETECTOR_TEXT_HEIGHT);
    let pixels = whole.width() as f32 * whole.height() as f32;
    // Whatever the texts, it gets at least 0.1 and at most 1 million pixels.
    (DETECTOR_TEXT_HEIGHT / small_text).clamp((1e5 / pixels).sqrt().min(1.0), (1e6 / pixels).sqrt().min(1.0))
}

fn with_marks(
    mut lines: Vec<(LineBox, Source)>,
    rows_of_marks: Vec<Bounds>,
    image: &RgbImage,
    contrast: &LocalContrast,
    planes: &[([f32; 3], Source)],
) -> Detection {
    let whole = contrast.range.bounds();
    lines.extend(rows_of_marks.into_iter().map(|text| (LineBox::around(text, whole), Source::Marks)));
    let half = resized(image.clone(), Size::new(image.width().div_ceil(2), image.height().div_ceil(2)));
    for (half, (weights, source)) in half.iter().flat_map(|half| planes.iter().map(move |plane| (half, *plane))) {
        let offset = if source == Source::Marks { 128.0 } else { 0.0 };
        let coarse = LocalContrast::of(&GrayF32::mixed(half, weights).map(|value| value + offset));
        let mut marks = marks::marks(&coarse);
        for mark in &mut marks {
            let Bounds { left, top, right, bottom } = mark.bounds;
            mark.bounds = Bounds::new(2 * left..2 * right, 2 * top..2 * bottom).shared(whole);
        }
        // A colour adds only what brightness does not show.
        marks.retain(|mark| source == Source::Shadow || mark.strength > contrast.range.peak(mark.bounds).max(20.0));
        for text in rows::lines(&marks).into_iter().filter(|text| text.height() >= 8) {
            let similar = lines
                .iter()
                .filter(|(line, _)| 5 * line.text.height() >= 2 * text.height() && line.text.is_same_row(text));
            let covered: i32 = similar.map(|(line, _)| line.text.shared(text).width().max(0)).sum();
            let frames_a_line = lines.iter().any(|(line, by)| *by == Source::Detector && text.holds(line.text));
            if 10 * covered < 7 * text.width() && !frames_a_line {
                lines.push((LineBox::around(text, whole), source));
            }
        }
    }
    for band in if contrast.noise > NOISE_THAT_HIDES_TEXT { dim_bands(contrast) } else { Vec::new() } {
        // A strong text has such bands around it too.
        let is_strong =
            |line: &LineBox| line.text.height() >= 7 && contrast.range.peak(line.text) > 8.0 * contrast.noise;
        if !lines.iter().any(|(line, _)| line.view.grown(8, 8).meets(band) && is_strong(line)) {
            lines.push((LineBox::around(band, whole), Source::Shadow));
        }
    }
    Detection { lines, noise: contrast.noise }
}

/// Sorts things row by row, and each row from left to right.
pub fn sort_in_reading_order<T>(things: &mut [T], bounds: impl Fn(&T) -> Bounds) {
    things.sort_by_key(|thing| bounds(thing).top + bounds(thing).bottom);
    for row in things.chunk_by_mut(|a, b| bounds(a).is_same_row(bounds(b))) {
        row.sort_by_key(|thing| bounds(thing).left);
    }
}
