//! Reads checkboxes, radio buttons, switches and the knobs of sliders.

use std::f32::consts::FRAC_PI_2;

use super::ink::{Ink, Tone, apart, chroma, ground, tones};
use crate::base::{Point, Rect};
use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::Picture;

/// Half the width of the smallest and the largest mark, in screen units.
const RADII: (i32, i32) = (6, 24);

/// The points of a square or a circle about the origin, side by side: just inside it, on it, and just outside.
fn outline(radius: i32, round: bool) -> [Vec<[(i32, i32); 3]>; 4] {
    [0u8, 1, 2, 3].map(|side| {
        let (sin, cos) = (f32::from(side) * FRAC_PI_2).sin_cos();
        let point = |along: f32, out: f32| {
            let reach = radius as f32 + out;
            let (x, y) =
                if round { (reach * along.cos(), reach * along.sin()) } else { (reach, radius as f32 * along) };
            ((x * cos - y * sin).round() as i32, (x * sin + y * cos).round() as i32)
        };
        (-3..=3).map(|step| [-2.5, 0.0, 2.5].map(|out| point(step as f32 * 0.21, out))).collect()
    })
}

/// The outermost square or circle in an area. The outline of an empty checkbox is hardly above a camera's noise, but
/// it is the same all along each side, and the letter beside it is not closed on four.
fn mark_in(picture: &Picture, area: Rect, least_radius: i32) -> Option<Rect> {
    let crop = picture.crop(area.grown(3.0));
    let size = |length: f32| (length.round() as i32).max(1);
    let [red, _, blue] =
        GrayF32::channels(&crop.image).map(|plane| plane.resized(size(crop.area.width), size(crop.area.height)));
    let grain = quantile(red.values.windows(6).map(|run| (run[5] - run[0]).abs()), 0.3) * 1.8;
    let mut best: Vec<(f32, Rect)> = Vec::new();
    for (radius, round) in (least_radius.max(RADII.0)..=RADII.1).flat_map(|radius| [(radius, false), (radius, true)]) {
        let sides = outline(radius, round);
        let clarity = |plane: &GrayF32, (x, y): (i32, i32), to_beat: f32| {
            let (mut least, mut most) = (f32::MAX, 0.0_f32);
            for side in &sides {
                let [inside, on, outside] =
                    [0, 1, 2].map(|i| mean(side.iter().map(|at| plane.at(x + at[i].0, y + at[i].1))));
                let clarity = (on - inside).abs() + (on - outside).abs();
                (least, most) = (least.min(clarity), most.max(clarity));
                if least <= to_beat {
                    break;
                }
            }
            // A slider's track has a strong top and bottom, and noise for sides.
            if least >= 0.25 * most { least } else { 0.0 }
        };
        let mut clearest = ((3.0 * grain).max(6.0), None);
        for centre in red.bounds().grown(-radius - 3, -radius - 3).points() {
            let clarity = clarity(&red, centre, clearest.0).max(clarity(&blue, centre, clearest.0));
            if clarity > clearest.0 {
                clearest = (clarity, Some(centre));
            }
        }
        let side = 2.0 * radius as f32 + 1.0;
        let place = |(x, y): (i32, i32)| {
            Rect::around(Point::new(crop.area.x + x as f32 + 0.5, crop.area.y + y as f32 + 0.5), side, side)
        };
        best.extend(clearest.1.map(|centre| (clearest.0, place(centre))));
    }
    let clearest = best.iter().map(|(clarity, _)| *clarity).fold(0.0, f32::max);
    best.into_iter().rfind(|(clarity, _)| *clarity >= 0.75 * clearest).map(|(_, mark)| mark)
}

/// Whether the checkbox or radio button in an area is marked, and where it is. A mark is structure inside the outline.
pub fn is_checked(picture: &Picture, area: Rect) -> Option<(bool, Rect)> {
    let mark = mark_in(picture, area, 0)?;
    let inside = Rect::around(mark.centre(), mark.width * 0.55, mark.height * 0.55);
    let (middle, page) = (ground(picture, inside), ground(picture, mark.grown(mark.width * 0.6)));
    let structure = quantile(tones(picture, inside).into_iter().map(|tone| apart(tone, middle)), 0.9);
    // An empty box has the colour of the page, or is plain white.
    let blank = apart(middle, page) < 32.0 || chroma(middle) < 25.0 && middle[1] > page[1].max(170.0);
    let on = match structure {
        30.0.. => true,
        _ if chroma(middle) > chroma(page) + 45.0 => true,
        ..18.0 if blank => false,
        _ => return None,
    };
    Some((on, mark))
}

/// Whether the switch in an area is on, and where it is. On is coloured on the left. Off is grey, with its lighter
/// knob there.
pub fn switched_on(picture: &Picture, area: Rect) -> Option<(bool, Rect)> {
    let ink = Ink::of(picture, area, 1.2);
    // A knob in the page's colour may part its own outline from the rest.
    let mut blobs: Vec<Rect> = ink.blobs(ink.faintest).into_iter().filter(|blob| blob.height >= 10.0).collect();
    blobs.sort_by(|a, b| a.x.total_cmp(&b.x));
    blobs.dedup_by(|next, blob| {
        (next.x < blob.right() + 0.8 * blob.height).then(|| *blob = blob.union(*next)).is_some()
    });
    let pill = blobs
        .into_iter()
        .filter(|blob| (0.9..3.2).contains(&(blob.width / blob.height)))
        .max_by(|a, b| a.height.total_cmp(&b.height))?;
    let end =
        |x: f32| ground(picture, Rect::around(Point::new(x, pill.centre().y), pill.height * 0.35, pill.height * 0.35));
    let (left, right) = (end(pill.x + pill.height * 0.45), end(pill.right() - pill.height * 0.4));
    match (chroma(left), chroma(right)) {
        (40.0.., _) => Some((true, pill)),
        (..28.0, ..28.0) if pill.width > 1.3 * pill.height && left[1] > right[1] + 6.0 => Some((false, pill)),
        _ => None,
    }
}

/// The middle of a slider's knob: a disc or a square, or else where the control is thickest.
pub fn knob(picture: &Picture, area: Rect) -> Option<Point> {
    let knob =
        mark_in(picture, area, (0.27 * area.width.min(area.height)) as i32).or_else(|| thickest(picture, area))?;
    // Blur and noise can make an outline within the filled part of a track, but a track changes only at its knob.
    let level = area.width >= area.height;
    let samples = (2..=38u8)
        .map(|step| f32::from(step) / 40.0)
        .map(|share| if level { area.at(share, 0.5) } else { area.at(0.5, share) });
    let track: Vec<Option<Tone>> =
        samples.map(|at| (!knob.grown(4.0).holds(at)).then(|| ground(picture, Rect::around(at, 3.0, 3.0)))).collect();
    let is_even = |side: &[Option<Tone>]| {
        let chromas = || side.iter().flatten().map(|tone| chroma(*tone));
        side.is_empty() || quantile(chromas(), 0.9) - quantile(chromas(), 0.1) < 24.0
    };
    // The end of the filled part has an outline too, but the track runs into it and is no thicker there.
    let colour = |along: f32, across: f32| {
        let at = if level { knob.at(along, across) } else { knob.at(across, along) };
        chroma(ground(picture, Rect::around(at, 3.0, 3.0)))
    };
    let (middle, rim) = (colour(0.5, 0.5), colour(0.0, 0.5).max(colour(1.0, 0.5)));
    let is_track = middle > 20.0 && rim > 0.7 * middle && colour(0.5, 0.2) + colour(0.5, 0.8) < 1.7 * middle;
    (!is_track && track.split(Option::is_none).all(is_even)).then(|| knob.centre())
}

fn thickest(picture: &Picture, area: Rect) -> Option<Rect> {
    let upright = area.height > area.width;
    let turned = |rect: Rect| if upright { Rect::new(rect.y, rect.x, rect.height, rect.width) } else { rect };
    let mut crop = picture.crop(area);
    if upright {
        let image = image::RgbImage::from_fn(crop.image.height(), crop.image.width(), |x, y| crop.image[(y, x)]);
        crop = Picture { image, area: turned(crop.area) };
    }
    let Ink { strength, faintest, .. } = Ink::of(&crop, crop.area, 0.8);
    let thickness = |x: i32| {
        // The skirt of a strong track would make it look thick.
        let least = faintest.max(0.25 * strength.peak(Bounds::new(x..x + 1, 0..strength.height)));
        let mut inked = (0..strength.height).filter(|y| strength.at(x, *y) >= least);
        inked.next().map_or(0.0, |first| (inked.next_back().unwrap_or(first) - first + 1) as f32)
    };
    let raw = GrayF32::from_fn(strength.width, 1, |x, _| thickness(x));
    // The median of five columns, so that a speck of noise is no knob.
    let thicknesses = GrayF32::from_fn(raw.width, 1, |x, _| quantile(raw.within(Bounds::new(x - 2..x + 3, 0..1)), 0.5));
    let (track, thickest) = (quantile(thicknesses.values.iter().copied(), 0.75), thicknesses.peak(raw.bounds()));
    let thick =
        Bounds::around(raw.bounds().points().filter(|(x, _)| thicknesses.at(*x, 0) >= 0.4 * track + 0.6 * thickest))?;
    let knob = crop.to_screen(Bounds::new(thick.columns(), 0..strength.height).rect());
    (thickest >= track * 1.3 + 1.0 && thick.width() as f32 <= 2.0 * thickest).then(|| turned(knob))
}
