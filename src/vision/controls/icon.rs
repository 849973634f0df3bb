//! Finds an icon by its picture: at about its size, in any light, and in its own colours.

use std::path::Path;

use crate::base::{Problem, Rect};
use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::{Picture, decode};
use crate::vision::text::find::Found;

/// The longer side, in pixels, at which an icon is searched for, and at which it is compared.
const ROUGH: f32 = 12.0;
const FINE: f32 = 32.0;
/// The sizes that are tried, as multiples of the taught one. Comparing then follows the size further.
const SIZES: [f32; 3] = [0.87, 1.0, 1.15];
/// The best match must be this much more like the icon than the second.
const CLEAR_LEAD: f32 = 0.08;
/// How many of the likeliest places are compared.
const PLACES: usize = 16;

#[derive(Clone, Debug)]
pub struct Icon {
    /// Red, green and blue, each times the opacity.
    colours: [GrayF32; 3],
    /// From 0 to 1.
    transparency: GrayF32,
    /// In screen units.
    size: (f32, f32),
}

/// The part of a picture that is searched.
struct Scene {
    picture: Picture,
    colours: [GrayF32; 3],
    /// The least share of its taught contrast that an icon has here, unless something dims it.
    least_gain: f32,
}

impl Icon {
    /// The likeness from which an icon is there.
    pub const ALIKE: f32 = 0.8;

    /// `scale` is the screen units that one pixel of the file covers. Transparent parts match any plain background.
    pub fn load(path: &Path, scale: f32) -> Result<Icon, Problem> {
        let image = decode(path)?.into_rgba8();
        let (width, height) = (image.width() as i32, image.height() as i32);
        let size = (width as f32 * scale, height as f32 * scale);
        let (across, down) = pixels(size, FINE);
        let plane = |value: &dyn Fn([f32; 4]) -> f32| {
            GrayF32::from_fn(width, height, |x, y| value(image[(x as u32, y as u32)].0.map(f32::from)))
                .resized(across, down)
        };
        let colours = [0, 1, 2].map(|channel| plane(&|pixel| pixel[channel] * pixel[3] / 255.0));
        let icon = Icon { colours, transparency: plane(&|pixel| 1.0 - pixel[3] / 255.0), size };
        let has_shape = [0.0, 255.0].iter().any(|&ground| icon.on([ground; 3]).iter().any(|plane| range(plane) > 12.0));
        if width.min(height) < 4 || !has_shape {
            return Err(Problem::new("this icon's picture has no shape to look for")
                .at(path)
                .help("cut it out with some background around it; for a plain patch of colour, use the type led"));
        }
        Ok(icon)
    }

    pub fn find(&self, picture: &Picture, within: Rect) -> Found {
        let mut matches = self.matches(picture, within);
        let Some(&(best, _)) = matches.first() else { return Found::Absent };
        if (Icon::ALIKE - 0.04..Icon::ALIKE).contains(&best) {
            return Found::Unsure("something looks almost like the icon".into());
        }
        matches.retain(|&(likeness, _)| best >= Icon::ALIKE && likeness > best - CLEAR_LEAD);
        matches.sort_by_key(|(_, place)| ((place.y / self.size.1).round() as i32, place.x as i32));
        Found::among(matches.into_iter().map(|(_, place)| place).collect())
    }

    /// From 0 to 1: how like the icon the most similar thing in a box is.
    pub fn likeness(&self, picture: &Picture, area: Rect) -> f32 {
        self.matches(picture, area).first().map_or(0.0, |best| best.0.max(0.0))
    }

    /// The most similar first.
    fn matches(&self, picture: &Picture, within: Rect) -> Vec<(f32, Rect)> {
        let scene = Scene::new(picture, within.grown(0.6 * self.size.0.max(self.size.1)));
        let mut places = self.places(&scene);
        places.retain(|(_, place)| within.holds(place.centre()));
        let compared = apart(places).into_iter().take(PLACES).map(|(_, place)| self.settle(&scene, place));
        apart(compared.collect())
    }

    /// The icon as it looks on a plain background.
    fn on(&self, ground: [f32; 3]) -> [GrayF32; 3] {
        [0, 1, 2]
            .map(|channel| self.colours[channel].zip(&self.transparency, |own, clear| own + clear * ground[channel]))
    }

    /// Where a small copy of the icon correlates with the scene, in the colour that shows its shape best.
    fn places(&self, scene: &Scene) -> Vec<(f32, Rect)> {
        let grounds: &[f32] =
            if mean(self.transparency.values.iter().copied()) > 0.02 { &[0.0, 255.0] } else { &[0.0] };
        let (across, down) = pixels(self.size, ROUGH);
        let area = scene.picture.area;
        let mut places = Vec::new();
        for (&ground, size) in grounds.iter().flat_map(|ground| SIZES.map(|size| (ground, size))) {
            let look = self.on([ground; 3]);
            let channel = (0..3).max_by_key(|&channel| range(&look[channel]) as i32).unwrap_or(1);
            let (width, height) = (self.size.0 * size, self.size.1 * size);
            let shrunk =
                |length: f32, pixels: i32, side: f32| (length * pixels as f32 / side).round().min(2048.0) as i32;
            let small =
                scene.colours[channel].resized(shrunk(area.width, across, width), shrunk(area.height, down, height));
            let Some(scores) = correlation(&small, &look[channel].resized(across, down)) else { continue };
            let highest = scores.spread(2);
            for (x, y) in scores.bounds().points().filter(|&(x, y)| scores.at(x, y) >= highest.at(x, y).max(0.55)) {
                let corner = area.at(x as f32 / small.width as f32, y as f32 / small.height as f32);
                places.push((scores.at(x, y), Rect::new(corner.x, corner.y, width, height)));
            }
        }
        places
    }

    /// Moves and sizes a place until the icon fits it best.
    fn settle(&self, scene: &Scene, mut place: Rect) -> (f32, Rect) {
        let compare = |place: Rect, blur: f32| self.compare(scene, place, blur);
        let mut best = compare(place, 1.3).0;
        for step in [0.04, 0.04, 0.02, 0.02, 0.01].map(|share| share * place.width.max(place.height)) {
            for (across, down, growth) in [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)] {
                for step in [step, -step] {
                    let size = 1.0 + growth * step / place.width.max(place.height);
                    let moved = Rect { x: place.x + across * step, y: place.y + down * step, ..place };
                    let tried = Rect::around(moved.centre(), place.width * size, place.height * size);
                    let score = compare(tried, 1.3).0;
                    if score > best {
                        (best, place) = (score, tried);
                    }
                }
            }
            if best < 0.6 {
                break;
            }
        }
        // The camera's blur is not known, nor whether the icon's picture has it already.
        ([1.0, 1.4, 2.0, 2.8].map(|blur| compare(place, blur).1).into_iter().fold(0.0, f32::max), place)
    }

    /// The correlation of a place with the icon over all three colours, and its likeness: the same, lowered if one
    /// spot differs (a bar of a battery) or if the whole is dimmed.
    fn compare(&self, scene: &Scene, place: Rect, blur: f32) -> (f32, f32) {
        let GrayF32 { width, height, .. } = self.transparency;
        let part = scene.picture.to_pixels(place);
        let around = Bounds::nearest(part).grown(3, 3);
        let part = Rect { x: part.x - around.left as f32, y: part.y - around.top as f32, ..part };
        let seen = scene.colours.each_ref().map(|plane| plane.crop(around).resampled(part, width, height).blurred(1.0));
        let clear = |plane: &GrayF32| {
            let values = plane.values.iter().zip(&self.transparency.values);
            quantile(values.filter(|(_, clear)| **clear > 0.9).map(|(value, _)| *value), 0.5)
        };
        let taught = self.on(seen.each_ref().map(clear)).map(|plane| plane.blurred(blur));
        let centred = |planes: &[GrayF32; 3]| {
            let level = |plane: &GrayF32| mean(plane.values.iter().copied());
            let grey = mean(planes.iter().map(level));
            // Half of a cast is put down to the camera's white balance.
            let centre = |plane: &GrayF32| {
                let level = (level(plane) + grey) / 2.0;
                plane.map(|value| value - level).values
            };
            planes.each_ref().map(centre).concat()
        };
        let (seen, taught) = (centred(&seen), centred(&taught));
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let (shared, own) = (dot(&seen, &taught), dot(&taught, &taught).max(1.0));
        let (correlation, gain) = (shared / (own * dot(&seen, &seen)).sqrt().max(1.0), shared / own);
        let span = taught.iter().copied().fold(0.0, f32::max) - taught.iter().copied().fold(0.0, f32::min);
        let worst = seen.iter().zip(&taught).map(|(seen, taught)| (seen - gain * taught).abs()).fold(0.0, f32::max);
        let spot = 1.15 - worst / (gain * span).max(1.0);
        (correlation, correlation.min(spot) * if gain < scene.least_gain { 0.5 } else { 1.0 })
    }
}

impl Scene {
    fn new(whole: &Picture, area: Rect) -> Scene {
        let picture = whole.crop(area);
        let colours = GrayF32::channels(&picture.image);
        // A camera lowers all contrast alike, but a pop-up keeps its own while it dims what lies behind.
        let grey = GrayF32::brightness(&whole.image);
        let steps = grey.bounds().points().step_by(3).map(|(x, y)| (grey.at(x + 4, y) - grey.at(x, y)).abs());
        Scene { picture, colours, least_gain: (0.78 * quantile(steps, 0.999) / 255.0).max(0.3) }
    }
}

fn pixels((width, height): (f32, f32), longest: f32) -> (i32, i32) {
    let side = |length: f32| ((length / width.max(height) * longest).round() as i32).max(4);
    (side(width), side(height))
}

fn range(plane: &GrayF32) -> f32 {
    plane.peak(plane.bounds()) + plane.map(|value| -value).peak(plane.bounds())
}

/// The best first, without those whose middle lies in a better one.
fn apart(mut places: Vec<(f32, Rect)>) -> Vec<(f32, Rect)> {
    places.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept: Vec<(f32, Rect)> = Vec::new();
    for place in places.into_iter().take(50 * PLACES) {
        if !kept.iter().any(|better| better.1.holds(place.1.centre())) {
            kept.push(place);
        }
    }
    kept
}

/// Of a pattern with the scene, for each place of its top left corner; nothing if it does not fit.
fn correlation(scene: &GrayF32, pattern: &GrayF32) -> Option<GrayF32> {
    let (width, height) = (scene.width - pattern.width + 1, scene.height - pattern.height + 1);
    if width.min(height) < 1 {
        return None;
    }
    let (level, count) = (mean(pattern.values.iter().copied()), pattern.values.len() as f32);
    let own: f32 = pattern.values.iter().map(|value| (value - level).powi(2)).sum();
    let mut values = Vec::new();
    for y in 0..height {
        let [mut shared, mut sums, mut squares] = [(); 3].map(|()| vec![0.0_f32; width as usize]);
        for (right, down) in pattern.bounds().points() {
            let weight = pattern.at(right, down) - level;
            let row = &scene.values[((y + down) * scene.width + right) as usize..];
            for (((shared, sum), square), value) in shared.iter_mut().zip(&mut sums).zip(&mut squares).zip(row) {
                (*shared, *sum, *square) = (*shared + weight * value, *sum + value, *square + value * value);
            }
        }
        // A plain background correlates with nothing, whatever its noise happens to look like.
        let spread = |x: usize| (squares[x] - sums[x] * sums[x] / count).max(9.0 * count);
        values.extend((0..width as usize).map(|x| shared[x] / (own * spread(x)).sqrt().max(1.0)));
    }
    Some(GrayF32 { width, height, values })
}
