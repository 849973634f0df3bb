//! Measures how far a progress bar is filled.

use super::ink::{Ink, Tone, apart, chroma, ground, median};
use crate::base::{Point, Rect};
use crate::vision::pixels::gray::mean;
use crate::vision::pixels::picture::Picture;

/// The filled part and the rest differ by at least this many levels.
const CLEAR_STEP: f32 = 22.0;
/// A bar of one colour is full if it differs from the page by the second of these levels, and empty below the first.
const ALONE: [f32; 2] = [70.0, 110.0];
/// The end of the filled part is known to this many screen units.
const PRECISION: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub struct Filled {
    /// From 0 to 1.
    pub share: f32,
    pub uncertainty: f32,
}

/// `ends` are where the filling begins and ends. Without them the bar must be visible over its whole length, and it
/// fills to the right or upwards.
pub fn filled(picture: &Picture, area: Rect, ends: Option<(Point, Point)>) -> Result<Filled, &'static str> {
    let bar = bar_in(picture, area);
    let (from, to) = ends
        .or(bar.map(ends_of))
        .ok_or("no bar is visible over the length of its box; give its ends as `from` and `to` in the map")?;
    let thickness = bar.map_or(2.0, |bar| bar.width.min(bar.height));
    let (length, page) = (from.distance(to), page_around(picture, area));
    // The ends of a bar are round or have a frame.
    let inset = (0.15 * thickness).clamp(2.0, 4.0) as usize;
    let colour_at = |step: usize| across(picture, from.toward(to, (step as f32 + 0.5) / length), from, thickness);
    let colours: Vec<Tone> = (inset..(length as usize).saturating_sub(inset)).map(colour_at).collect();
    let Some(split) = best_split(&colours) else {
        let stands_out = apart(median(&colours), page).max(1.5 * (chroma(median(&colours)) - chroma(page)));
        return match stands_out {
            _ if colours.is_empty() => Err("its box is too small for a bar"),
            _ if stands_out < ALONE[0] => Ok(Filled { share: 0.0, uncertainty: 0.0 }),
            _ if stands_out >= ALONE[1] => Ok(Filled { share: 1.0, uncertainty: 0.0 }),
            _ => Err("the bar has one colour, which could be that of an empty or of a full one"),
        };
    };
    let (filling, rest) = (median(&colours[..split]), median(&colours[split..]));
    let strength = |tone: Tone| apart(tone, page) + chroma(tone);
    let strays = colours[split..].iter().filter(|&&tone| apart(tone, filling) < apart(tone, rest)).count();
    if strength(filling) < strength(rest) || strays > 4 + (colours.len() - split) / 6 {
        return Err("it is not filled from its beginning; if it fills the other way, give `from` and `to` in the map");
    }
    Ok(Filled { share: (split + inset) as f32 / length, uncertainty: PRECISION / length })
}

/// The longest thing in a box, if that is nearly as long as the box.
fn bar_in(picture: &Picture, area: Rect) -> Option<Rect> {
    let is_upright = area.height > area.width;
    let turned = |rect: Rect| if is_upright { Rect::new(rect.y, rect.x, rect.height, rect.width) } else { rect };
    let mut crop = picture.crop(area.grown(3.0));
    if is_upright {
        let image = image::RgbImage::from_fn(crop.image.height(), crop.image.width(), |x, y| crop.image[(y, x)]);
        crop = Picture { image, area: turned(crop.area) };
    }
    let ink = Ink::of(&crop, crop.area, 0.6);
    let inked = |x: i32, y: i32| ink.strength.at(x, y) >= 1.5 * ink.faintest;
    let all = ink.strength.bounds();
    let is_long = |y: &i32| 10 * all.columns().filter(|&x| inked(x, *y)).count() as i32 >= 7 * all.width();
    let rows = all.rows().find(is_long)?..all.rows().rfind(is_long)? + 1;
    let strongest = |x: i32| rows.clone().map(|y| ink.strength.at(x, y)).fold(0.0, f32::max);
    // Blur makes a strong end longer, so each end lies at half the strength of what follows it.
    let is_bar = |x: i32, inward: i32| strongest(x) >= (0.5 * strongest(x + 3 * inward)).max(1.5 * ink.faintest);
    let columns = all.columns().find(|&x| is_bar(x, 1))?..all.columns().rfind(|&x| is_bar(x, -1))? + 1;
    Some(turned(crop.to_screen(crate::vision::pixels::gray::Bounds::new(columns, rows).rect())))
}

fn ends_of(bar: Rect) -> (Point, Point) {
    if bar.height > bar.width { (bar.at(0.5, 1.0), bar.at(0.5, 0.0)) } else { (bar.at(0.0, 0.5), bar.at(1.0, 0.5)) }
}

fn page_around(picture: &Picture, area: Rect) -> Tone {
    median(&area.grown(2.0).corners().map(|corner| ground(picture, Rect::around(corner, 2.0, 2.0))))
}

/// The usual colour across the bar at a point, so that a number written on it does not count.
fn across(picture: &Picture, at: Point, from: Point, thickness: f32) -> Tone {
    let breadth = (0.7 * thickness - 2.0).max(1.0);
    let is_upright = (at.y - from.y).abs() > (at.x - from.x).abs();
    ground(picture, if is_upright { Rect::around(at, breadth, 1.0) } else { Rect::around(at, 1.0, breadth) })
}

/// Where the colours change from one to another. Nothing if they only drift, as they do in uneven light.
fn best_split(colours: &[Tone]) -> Option<usize> {
    let average = |tones: &[Tone]| [0, 1, 2].map(|channel| mean(tones.iter().map(|tone| tone[channel])));
    let has_step = |&at: &usize| {
        let [before, after] = [&colours[at.saturating_sub(4)..at], &colours[at..colours.len().min(at + 4)]];
        apart(average(before), average(after)) >= 0.6 * CLEAR_STEP
    };
    let separation = |at: usize| apart(average(&colours[..at]), average(&colours[at..]));
    let explained = |&at: &usize| separation(at).powi(2) * (at * (colours.len() - at)) as f32;
    let best = (1..colours.len()).filter(has_step).max_by(|a, b| explained(a).total_cmp(&explained(b)))?;
    (apart(median(&colours[..best]), median(&colours[best..])) >= CLEAR_STEP).then_some(best)
}
