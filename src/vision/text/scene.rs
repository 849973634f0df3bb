//! Remembers the lines of recent screens, so that only the rows that changed are detected and read again.
//!
//! What is remembered only proposes places. A match is always judged on the pixels of the present picture.

use std::ops::Range;
use std::rc::Rc;

use image::RgbImage;

use super::detect::{Detection, Source, detect, detect_by_marks, sort_in_reading_order};
use super::engine::alphabets::Engine;
use super::engine::detector::Detector;
use super::engine::model::DETECTOR;
use super::lattice::Scan;
use super::line::{Line, LineBox};
use super::words::Word;
use crate::base::Rect;
use crate::vision::controls::marks::marks_in;
use crate::vision::pixels::gray::{Bounds, quantile};
use crate::vision::pixels::picture::Picture;

const REMEMBERED_SCENES: usize = 32;
/// The detector is shown so many pixels around an area, since it misses lines that lie close to a picture's edge.
const SHOWN_AROUND: f32 = 24.0;
/// Lines within so many pixels of an area are kept, since they may belong to a label in it.
const KEPT_AROUND: f32 = 12.0;
/// Pictures are compared by the mean colours of blocks with this side. A block has a quarter of a pixel's noise.
const BLOCK: usize = 4;
/// A block has changed if it differs by so many times the usual difference, within these limits in grey levels.
const CHANGE_OVER_USUAL: f32 = 7.0;
const CHANGE: Range<f32> = 2.0..14.0;

/// One detected line, which is read when it is first needed.
#[derive(Clone)]
pub struct Piece {
    pub place: LineBox,
    pub source: Source,
    pub read: Option<Rc<PieceText>>,
}

pub struct PieceText {
    pub engine: Engine,
    pub scan: Scan,
    pub words: Vec<Word>,
}

pub struct Scene {
    pub picture: Picture,
    /// In reading order.
    pub pieces: Vec<Piece>,
    /// The local contrast where nothing is drawn.
    pub noise: f32,
    pub has_detector: bool,
    /// The picture in which each row's pieces were detected. A slow fade adds up against it.
    blocks: Blocks,
}

impl Scene {
    pub fn line(&self, piece: usize) -> Line {
        Line::cut(&self.picture.image, self.pieces[piece].place, self.noise)
    }

    /// Whether some ink is a checkbox, a radio button or a switch. Those are no narrower than they are high.
    pub fn has_mark_at(&self, ink: Bounds) -> Result<bool, String> {
        if ink.height() < 5 || !(0.88..3.0).contains(&(ink.width() as f32 / ink.height() as f32)) {
            return Ok(false);
        }
        // Of a filled checkbox, the ink may be only the tick.
        let room = if ink.height() < 10 { 8 } else { ink.height() / 7 };
        Ok(self.marks_in(ink.grown(room, room))?.iter().any(|mark| {
            let room = (mark.height() + 3) / 4;
            mark.grown(room, room).holds(ink)
        }))
    }

    /// The place of a line without the mark that it begins with. Nothing if it begins with none.
    pub fn after_mark(&self, piece: usize, first: &Word) -> Result<Option<LineBox>, String> {
        let place = self.pieces[piece].place;
        let (text, height) = (place.text, place.text.height());
        let first_glyph_end = place.view.left + first.part(0..1).ink.right;
        let is_too_wide = 10 * (first_glyph_end - text.left) > 11 * height;
        if height < 9 || text.width() < 2 * height || place.slope != 0.0 || !(is_too_wide || first.may_be_mark()) {
            return Ok(None);
        }
        let marks = self.marks_in(Bounds::new(text.left..text.left + 3 * height / 2, text.rows()).grown(2, 2))?;
        let begins_line = |mark: &&Bounds| mark.left < text.left + height / 3 && mark.right + height < text.right;
        // A round letter that begins a word is no radio button.
        let is_no_letter = |mark: &&Bounds| first.may_be_mark() || first_glyph_end > mark.right + 3;
        // A minus looks like the dash of a mixed checkbox, but has no box around it.
        let is_no_minus = |mark: &&Bounds| {
            let ink = self.line(piece).ink.within(0..mark.right - place.view.left);
            ink.is_some_and(|ink| 5 * ink.height() >= 2 * height)
        };
        Ok(marks
            .iter()
            .filter(begins_line)
            .filter(is_no_minus)
            .find(is_no_letter)
            .map(|mark| place.starting_at(mark.right + 1)))
    }

    fn marks_in(&self, area: Bounds) -> Result<Vec<Bounds>, String> {
        let marks = marks_in(&self.picture, self.picture.to_screen(area.rect())).map_err(|it| it.in_one_line())?;
        Ok(marks.iter().map(|mark| Bounds::nearest(self.picture.to_pixels(mark.place))).collect())
    }
}

#[derive(Default)]
pub struct Scenes {
    detector: Option<Detector>,
    /// The latest is the last.
    recent: Vec<Remembered>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    UnchangedRows,
    Nothing,
}

struct Remembered {
    area: Rect,
    pieces: Vec<Piece>,
    noise: f32,
    blocks: Blocks,
}

impl Scenes {
    /// The lines of a part of the screen, and of what lies just around it.
    pub fn take(&mut self, picture: &Picture, within: Rect, reuse: Reuse) -> Result<Scene, String> {
        if self.detector.is_none() && DETECTOR.find().is_some() {
            self.detector = Some(Detector::open().map_err(|problem| problem.in_one_line())?);
        }
        let has_detector = self.detector.is_some();
        let picture = picture.crop(within.grown(SHOWN_AROUND));
        let (blocks, height) = (Blocks::of(&picture.image), picture.image.height() as i32);
        let comparable = self
            .recent
            .iter()
            .filter(|old| reuse == Reuse::UnchangedRows && old.area == picture.area && old.blocks.has_size_of(&blocks));
        let nearest = comparable.map(|old| (old, old.changed_bands(&blocks))).min_by_key(|(_, bands)| total(bands));
        let (mut scene, bands) = match nearest.filter(|(_, bands)| 3 * total(bands) < 2 * height) {
            Some((old, bands)) => (
                Scene {
                    picture,
                    pieces: old.pieces.clone(),
                    noise: old.noise,
                    has_detector,
                    blocks: old.blocks.clone(),
                },
                bands,
            ),
            None => (
                Scene { picture, pieces: Vec::new(), noise: 0.0, has_detector, blocks: blocks.clone() },
                vec![Range { start: 0, end: height }],
            ),
        };
        for band in bands {
            self.detect_again(&mut scene, &band)?;
            scene.blocks.copy_rows(&blocks, band);
        }
        let kept = Bounds::nearest(scene.picture.to_pixels(within.grown(KEPT_AROUND)));
        scene.pieces.retain(|piece| piece.place.text.meets(kept));
        sort_in_reading_order(&mut scene.pieces, |piece| piece.place.text);
        Ok(scene)
    }

    /// Remembers a scene with what has been read in it.
    pub fn keep(&mut self, Scene { picture, pieces, noise, blocks, .. }: Scene) {
        self.recent.retain(|old| old.area != picture.area || old.blocks != blocks);
        if self.recent.len() >= REMEMBERED_SCENES {
            self.recent.remove(0);
        }
        self.recent.push(Remembered { area: picture.area, pieces, noise, blocks });
    }

    fn detect_again(&self, scene: &mut Scene, band: &Range<i32>) -> Result<(), String> {
        let image = &scene.picture.image;
        let (top, bottom) = ((band.start - 12).max(0), (band.end + 12).min(image.height() as i32));
        let row_length = 3 * image.width() as usize;
        let rows = image.as_raw()[top as usize * row_length..bottom as usize * row_length].to_vec();
        let part = RgbImage::from_raw(image.width(), (bottom - top) as u32, rows).unwrap_or_default();
        let Detection { lines, noise } = match &self.detector {
            Some(detector) => detect(&part, detector)?,
            None => detect_by_marks(&part),
        };
        if scene.pieces.is_empty() {
            scene.noise = noise;
        }
        let in_band = |piece: &Piece| band.contains(&((piece.place.text.top + piece.place.text.bottom) / 2));
        let moved = lines.into_iter().map(|(line, source)| Piece { place: line.moved_down(top), source, read: None });
        scene.pieces.retain(|piece| !in_band(piece));
        scene.pieces.extend(moved.filter(in_band));
        Ok(())
    }
}

fn total(bands: &[Range<i32>]) -> i32 {
    bands.iter().map(|band| band.end - band.start).sum()
}

impl Remembered {
    /// The rows of pixels that have changed, with all of each line that they touch.
    fn changed_bands(&self, now: &Blocks) -> Vec<Range<i32>> {
        let changed = self.blocks.changed_rows(now).into_iter().map(|row| (row * BLOCK) as i32);
        let mut bands: Vec<Bounds> = changed.map(|top| Bounds::new(0..i32::MAX, top - 8..top + 12)).collect();
        let join = |bands: &mut Vec<Bounds>| {
            bands.sort_by_key(|band| band.top);
            Bounds::join_neighbours(bands, |band, next| next.top <= band.bottom + 24);
        };
        join(&mut bands);
        for band in &mut bands {
            let touched = self.pieces.iter().map(|piece| piece.place.view).filter(|view| view.meets(*band));
            *band = touched.fold(*band, Bounds::union);
        }
        join(&mut bands);
        bands.into_iter().map(|band| band.top.max(0)..band.bottom.min(now.pixel_size.1 as i32)).collect()
    }
}

/// The sums of red, green and blue in each block of a picture.
#[derive(Clone, PartialEq)]
struct Blocks {
    pixel_size: (u32, u32),
    rows: Vec<Vec<u16>>,
}

impl Blocks {
    fn of(image: &RgbImage) -> Blocks {
        let row_length = 3 * image.width() as usize;
        let sum_up = |rows: &[u8]| {
            let mut columns = vec![0; row_length];
            for row in rows.chunks(row_length) {
                columns.iter_mut().zip(row).for_each(|(sum, &value)| *sum += u16::from(value));
            }
            let of_block = |block: &[u16]| [0, 1, 2].map(|colour| block[colour..].iter().step_by(3).sum::<u16>());
            columns.chunks(3 * BLOCK).flat_map(of_block).collect()
        };
        Blocks { pixel_size: image.dimensions(), rows: image.chunks(BLOCK * row_length).map(sum_up).collect() }
    }

    fn has_size_of(&self, other: &Blocks) -> bool {
        self.pixel_size == other.pixel_size
    }

    fn changed_rows(&self, other: &Blocks) -> Vec<usize> {
        let differences = |row: usize| self.rows[row].iter().zip(&other.rows[row]).map(|(a, b)| a.abs_diff(*b));
        let in_levels = |difference: u16| f32::from(difference) / (BLOCK * BLOCK) as f32;
        let samples = (0..self.rows.len()).step_by(5).flat_map(|row| differences(row).step_by(7)).map(in_levels);
        let least = (CHANGE_OVER_USUAL * quantile(samples, 0.6)).clamp(CHANGE.start, CHANGE.end);
        (0..self.rows.len()).filter(|&row| in_levels(differences(row).fold(0, u16::max)) > least).collect()
    }

    fn copy_rows(&mut self, from: &Blocks, pixels: Range<i32>) {
        let rows = (pixels.start as usize).div_ceil(BLOCK)..(pixels.end as usize).div_ceil(BLOCK);
        self.rows[rows.clone()].clone_from_slice(&from.rows[rows]);
    }
}
