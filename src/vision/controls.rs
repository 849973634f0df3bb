//! The state of controls that show no text: a picture in; ticked or not, where the knob is, how many dots, out.
//! Each answer is nothing when the picture cannot tell.

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use super::{Picture, differs};
use crate::base::{Point, Rect};

type Tone = [f32; 3];

/// The side of the squares in which changes are placed, in screen units.
const TILE: f32 = 32.0;
/// The least difference from the ground that is ink, in levels. Outlines of empty tick boxes are hardly darker.
const FAINTEST: f32 = 11.0;

/// The squares of an area in which two pictures differ.
pub fn changed_tiles(a: &Picture, b: &Picture, area: Rect) -> Vec<Rect> {
    let steps = |length: f32| (0..(length / TILE).ceil() as u16).map(|step| f32::from(step) * TILE);
    let rows = steps(area.height).map(|y| Rect::new(area.x, area.y + y, area.width, TILE).clipped(area));
    let tiles = |row: Rect| steps(area.width).map(move |x| Rect::new(row.x + x, row.y, TILE, TILE).clipped(row));
    rows.filter(|row| differs(a, b, *row)).flat_map(tiles).filter(|tile| differs(a, b, *tile)).collect()
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share) as usize, f32::total_cmp).1
}

fn median_tone(tones: impl Iterator<Item = Tone> + Clone) -> Tone {
    [0, 1, 2].map(|channel| quantile(tones.clone().map(|tone| tone[channel]).collect(), 0.5))
}

fn tones(picture: &Picture, area: Rect) -> Vec<Tone> {
    picture.crop(area).image.pixels().map(|pixel| pixel.0.map(f32::from)).collect()
}

/// The colour that most of an area has.
fn ground(picture: &Picture, area: Rect) -> Tone {
    median_tone(tones(picture, area).iter().copied())
}

fn apart(a: Tone, b: Tone) -> f32 {
    (0..3).map(|channel| (a[channel] - b[channel]).abs()).fold(0.0, f32::max)
}

fn chroma(tone: Tone) -> f32 {
    apart(tone, [tone[1], tone[2], tone[0]])
}

/// How far the ink in a box stands out from its ground, in levels.
pub fn contrast(picture: &Picture, area: Rect) -> f32 {
    let ground = ground(picture, area.grown(4.0));
    quantile(tones(picture, area).into_iter().map(|tone| apart(tone, ground)).collect(), 0.97)
}

/// Which of a list's rows has a ground of its own. Each is set against its neighbours, since light falls unevenly.
pub fn highlighted(picture: &Picture, rows: &[Rect], list: Rect) -> Vec<bool> {
    let grounds: Vec<Tone> = rows.iter().map(|row| ground(picture, row.grown(5.0))).collect();
    let stands_out = |row: usize| {
        let mut others: Vec<usize> = (0..rows.len()).filter(|other| *other != row).collect();
        others.sort_by_key(|other| other.abs_diff(row));
        let neighbours =
            others.iter().map(|other| grounds[*other]).chain(std::iter::repeat_with(|| ground(picture, list)));
        neighbours.take(2).all(|neighbour| apart(grounds[row], neighbour) > 30.0)
    };
    (0..rows.len()).map(stands_out).collect()
}

/// What stands out from the ground in an area whose top and bottom edges show that ground.
struct Ink {
    crop: Picture,
    strength: Vec<f32>,
}

impl Ink {
    fn of(picture: &Picture, area: Rect) -> Ink {
        let mut crop = picture.crop(area);
        crop.image = image::imageops::fast_blur(&crop.image, 0.6);
        let (width, height) = crop.image.dimensions();
        let tone = |x: u32, y: u32| crop.image[(x, y)].0.map(f32::from);
        // Column by column, so that glare on one end of a long control is no ink.
        let edge = |x: u32| (x.saturating_sub(24)..width.min(x + 25)).flat_map(|x| [tone(x, 0), tone(x, height - 1)]);
        let grounds: Vec<Tone> = (0..width).map(|x| median_tone(edge(x))).collect();
        let strength = crop.image.enumerate_pixels().map(|(x, y, _)| apart(tone(x, y), grounds[x as usize])).collect();
        Ink { crop, strength }
    }

    fn peak(&self) -> f32 {
        quantile(self.strength.clone(), 0.995)
    }

    /// The boxes of the connected blobs that are at least this strong, on the screen.
    fn blobs(&self, least: f32) -> Vec<Rect> {
        let (width, height) = self.crop.image.dimensions();
        let mask = GrayImage::from_fn(width, height, |x, y| {
            Luma([u8::from(self.strength[(y * width + x) as usize] >= least)])
        });
        let mut blobs: Vec<Option<Rect>> = Vec::new();
        if width * height > 1 {
            for (x, y, label) in connected_components(&mask, Connectivity::Eight, Luma([0])).enumerate_pixels() {
                let Some(index) = (label[0] as usize).checked_sub(1) else { continue };
                blobs.resize(blobs.len().max(index + 1), None);
                let pixel = Rect::new(x as f32, y as f32, 1.0, 1.0);
                blobs[index] = Some(blobs[index].map_or(pixel, |blob| blob.union(pixel)));
            }
        }
        blobs
            .into_iter()
            .flatten()
            .map(|blob| self.crop.to_screen(blob))
            .filter(|blob| blob.width.max(blob.height) >= 3.0)
            .collect()
    }

    /// The largest blob whose width is within these multiples of its height.
    fn shape(&self, aspect: std::ops::Range<f32>) -> Option<Rect> {
        // Strong shapes first: their blur would otherwise make them look larger, and join them to their neighbours.
        [self.peak() * 0.4, self.peak() * 0.15, 0.0].into_iter().find_map(|least| {
            let blobs = self.blobs(least.max(FAINTEST)).into_iter();
            let largest = blobs.filter(|blob| blob.height >= 8.0).max_by(|a, b| a.height.total_cmp(&b.height))?;
            aspect.contains(&(largest.width / largest.height)).then_some(largest)
        })
    }
}

/// The box round all that stands out in an area.
pub fn extent(picture: &Picture, area: Rect) -> Option<Rect> {
    let ink = Ink::of(picture, area);
    ink.blobs((ink.peak() * 0.4).max(2.0 * FAINTEST)).into_iter().reduce(Rect::union)
}

/// Whether the tick box or radio button in an area is marked, and where it is. A mark is structure inside the outline.
pub fn ticked(picture: &Picture, area: Rect) -> Option<(bool, Rect)> {
    let outline = Ink::of(picture, area).shape(0.7..1.45)?;
    let inside = tones(picture, Rect::around(outline.centre(), outline.width * 0.55, outline.height * 0.55));
    let (middle, page) = (median_tone(inside.iter().copied()), ground(picture, area.grown(4.0)));
    let structure = quantile(inside.iter().map(|tone| apart(*tone, middle)).collect(), 0.9);
    // An empty box has the colour of the page, or is plain white.
    let blank = apart(middle, page) < 32.0 || chroma(middle) < 25.0 && middle[1] > page[1].max(170.0);
    let on = match structure {
        30.0.. => Some(true),
        _ if chroma(middle) > chroma(page) + 45.0 => Some(true),
        ..18.0 if blank => Some(false),
        _ => None,
    };
    on.zip(Some(outline))
}

/// Whether the switch in an area is on, and where it is. On is coloured, with its knob not on the left. Off is grey, with it not on the right.
pub fn switched_on(picture: &Picture, area: Rect) -> Option<(bool, Rect)> {
    let pill = Ink::of(picture, area).blobs(FAINTEST).into_iter().filter(|blob| blob.height >= 10.0);
    let pill = pill
        .filter(|blob| (1.3..3.2).contains(&(blob.width / blob.height)))
        .max_by(|a, b| a.height.total_cmp(&b.height))?;
    let [left, right] = [0.25, 0.75]
        .map(|across| ground(picture, Rect::around(pill.at(across, 0.5), pill.height * 0.45, pill.height * 0.45)));
    match (chroma(left), chroma(right)) {
        (45.0.., _) => Some((true, pill)),
        (..30.0, ..30.0) if left[1] > right[1] + 12.0 => Some((false, pill)),
        _ => None,
    }
}

/// The middle of a slider's knob: where the control is thickest.
pub fn knob(picture: &Picture, area: Rect) -> Option<Point> {
    let upright = area.height > area.width;
    let turned = |rect: Rect| if upright { Rect::new(rect.y, rect.x, rect.height, rect.width) } else { rect };
    let mut crop = picture.crop(area);
    if upright {
        let image = image::RgbImage::from_fn(crop.image.height(), crop.image.width(), |x, y| crop.image[(y, x)]);
        crop = Picture { image, area: turned(crop.area) };
    }
    let ink = Ink::of(&crop, crop.area);
    let width = ink.crop.image.width() as usize;
    let thickness = |x: usize| {
        let mut inked =
            ink.strength.iter().skip(x).step_by(width).enumerate().filter(|(_, strength)| **strength >= FAINTEST);
        let first = inked.next();
        first.map_or(0.0, |first| (inked.next_back().unwrap_or(first).0 - first.0 + 1) as f32)
    };
    let raw: Vec<f32> = (0..width).map(thickness).collect();
    // The median of five columns, so that a speck of noise is no knob.
    let thicknesses: Vec<f32> =
        (0..width).map(|x| quantile(raw[x.saturating_sub(2)..width.min(x + 3)].to_vec(), 0.5)).collect();
    let (track, thickest) = (quantile(thicknesses.clone(), 0.75), quantile(thicknesses.clone(), 1.0));
    let thick: Vec<usize> = (0..width).filter(|x| thicknesses[*x] >= (track + thickest) / 2.0).collect();
    let (first, last) = (*thick.first()? as f32, *thick.last()? as f32 + 1.0);
    let knob = ink.crop.to_screen(Rect::new(first, 0.0, last - first, ink.crop.image.height() as f32));
    (thickest >= track * 1.3 + 1.0 && last - first <= 2.0 * thickest).then(|| turned(knob).centre())
}

/// How many dots a masked field shows. A caret is none, and anything else leaves it open.
pub fn dots(picture: &Picture, area: Rect) -> Option<usize> {
    let ink = Ink::of(picture, area);
    let blobs = ink.blobs((ink.peak() * 0.6).max(3.0 * FAINTEST));
    let marks: Vec<&Rect> = blobs.iter().filter(|blob| blob.height < 3.0 * blob.width).collect();
    let alike = |blob: &&Rect| (0.6..1.6).contains(&(blob.width / blob.height)) && (blob.y - marks[0].y).abs() <= 2.0;
    marks.iter().all(alike).then_some(marks.len())
}
