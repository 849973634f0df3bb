//! Measures a picture: its noise, its local contrast, and whether it could hide a text.

use image::RgbImage;

use super::ink::Ink;
use super::thresholds::GRAINY_NOISE;
use crate::vision::pixels::gray::{BRIGHTNESS, Bounds, GrayF32, quantile};

/// The brightness of a picture, or one of its colours if that shows far more. Red on green may be equally bright.
pub fn clearest_grey(image: &RgbImage) -> GrayF32 {
    GrayF32::mixed(image, clearest_mix(image))
}

/// The weights of red, green and blue in [`clearest_grey`].
pub fn clearest_mix(image: &RgbImage) -> [f32; 3] {
    const MIXES: [[f32; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], BRIGHTNESS];
    let pixels: &[[u8; 3]] = image.as_chunks().0;
    let pairs = pixels.iter().zip(pixels.iter().skip(3)).step_by(2);
    let (count, mut squares) = (pairs.len().max(1) as f32, [0.0; 4]);
    for (a, b) in pairs {
        let [red, green, blue] = [0, 1, 2].map(|colour| f32::from(a[colour]) - f32::from(b[colour]));
        let steps = [red, green, blue, BRIGHTNESS[0] * red + BRIGHTNESS[1] * green + BRIGHTNESS[2] * blue];
        squares = std::array::from_fn(|mix| squares[mix] + steps[mix] * steps[mix]);
    }
    let steepness = squares.map(|sum| (sum / count).sqrt());
    let clearer = (0..3).filter(|&colour| steepness[colour] > 1.8 * steepness[3] + 2.0);
    MIXES[clearer.max_by(|&a, &b| steepness[a].total_cmp(&steepness[b])).unwrap_or(3)]
}

/// How much the grey values vary around each pixel.
pub struct LocalContrast {
    /// The picture, smoothed as much as its noise needs.
    pub smooth: GrayF32,
    /// The lightest minus the darkest value within two pixels.
    pub range: GrayF32,
    /// Halfway between those two.
    pub middle: GrayF32,
    /// The range where nothing is drawn.
    pub noise: f32,
}

impl LocalContrast {
    pub fn of(grey: &GrayF32) -> LocalContrast {
        let fine = LocalContrast::smoothed(grey, 0.55);
        if fine.noise > GRAINY_NOISE { LocalContrast::smoothed(grey, 1.0) } else { fine }
    }

    fn smoothed(grey: &GrayF32, sigma: f32) -> LocalContrast {
        let smooth = grey.blurred(sigma);
        let (lightest, darkest_negated) = (smooth.spread(2), smooth.map(|value| -value).spread(2));
        let range = lightest.zip(&darkest_negated, |light, dark| light + dark);
        let middle = lightest.zip(&darkest_negated, |light, dark| (light - dark) / 2.0);
        let samples = || range.values.iter().zip(&middle.values).step_by(3 + range.values.len() / 20_000 * 2);
        // Burnt-out white and pure black hide the noise. Noise in the rest is even, and text is not.
        let unclipped: Vec<f32> = samples().filter(|it| (10.0..243.0).contains(it.1)).map(|it| *it.0).collect();
        let [calm, usual] = [0.1, 0.5].map(|share| quantile(unclipped.iter().copied(), share));
        let is_even = 8 * unclipped.len() > samples().count() && usual < (2.2 * calm).min(22.0);
        let noise = if is_even { calm } else { quantile(samples().map(|it| *it.0), 0.1) };
        LocalContrast { smooth, range, middle, noise }
    }

    /// Why a box with no marks in it may still hold a text. It is empty only if its background could have shown one.
    pub fn hides_text(&self, grey: &GrayF32, inside: Bounds) -> Option<String> {
        let middle = grey.crop(inside.grown(-(inside.height() / 3).min(inside.width() / 4), -inside.height() / 3));
        let middle = middle.blurred(2.0);
        let [dark, light] = [0.1, 0.9].map(|share| quantile(middle.values.iter().copied(), share));
        let steps = middle.bounds().points().map(|(x, y)| (middle.at(x + 3, y + 3) - middle.at(x, y)).abs());
        let why = if light - dark > 50.0 && quantile(steps, 1.0) > 22.0 {
            "covered: something lies across the box; move it away"
        } else if has_reflection(&middle) {
            REFLECTION
        } else if self.noise > 11.0 {
            "noise: the picture is too grainy to show faint text; give the camera more light"
        } else if self.has_smudge(grey, inside) {
            "glare or dim text: there is a shadow that could be a word; shade the screen or make it brighter"
        } else if has_speck(grey, inside) {
            "too small: there is a speck that could be a point or a minus; clean the screen or move the camera closer"
        } else {
            return None;
        };
        Some(why.into())
    }

    /// A dim word may have no edges left. It still lies across the middle of its box as a band that comes to an end.
    fn has_smudge(&self, grey: &GrayF32, inside: Bounds) -> bool {
        let reach = (inside.height() / 4).clamp(4, 12);
        let (grey, middle) = (grey.blurred(3.0), inside.grown(-2 * reach, -inside.height() / 2 + reach / 3 + 1));
        middle.rows().any(|y| {
            let bend = |x: i32| grey.at(x, y) - (grey.at(x, y - reach) + grey.at(x, y + reach)) / 2.0;
            let [low, high] = [0.05, 0.95].map(|share| quantile(middle.columns().map(bend), share));
            high - low > (1.6 * self.noise).max(5.0)
        })
    }
}

pub const REFLECTION: &str = "glare: a reflection burns out a part of the box; shade the screen";

/// Whether some columns are pure white from top to bottom, while the background of others is much darker.
pub fn has_reflection(grey: &GrayF32) -> bool {
    let column = |x: i32| grey.within(Bounds::new(x..x + 1, 0..grey.height));
    let burnt = (0..grey.width).filter(|&x| column(x).all(|value| value > 252.0)).count() as i32;
    let lightest = (0..grey.width).map(|x| column(x).fold(0.0, f32::max));
    2 * burnt > grey.height && quantile(lightest, 0.25) < 200.0
}

/// A lone point or minus may be too small to count as a mark. It still stands out on all sides, unlike a border.
fn has_speck(grey: &GrayF32, inside: Bounds) -> bool {
    let (grey, middle) = (grey.blurred(1.0), inside.grown(-4, -(inside.height() / 5).max(4)));
    let around = [(4, 0), (3, 3), (0, 4), (-3, 3), (-4, 0), (-3, -3), (0, -4), (3, -3)];
    let rises = |(x, y): (i32, i32)| around.map(|(across, down)| grey.at(x, y) - grey.at(x + across, y + down));
    let grain = quantile(middle.points().map(rises).map(|rises| (rises[0] + rises[4]).abs() / 2.0), 0.5);
    middle.points().map(rises).any(|rises| {
        let [least, most] = [f32::min, f32::max].map(|pick| rises.into_iter().fold(rises[0], pick));
        let (slightest, steepest) = if least > 0.0 { (least, most) } else { (-most, -least) };
        slightest > (5.5 * grain).max(6.5).max(0.4 * steepest)
    })
}

/// What most likely keeps a line from being read, if its picture is poor, and what to do about it.
pub fn weakness(ink: &Ink) -> Option<String> {
    let height = ink.text.height();
    // A sharp stroke rises to its full ink within a pixel or so.
    let rises = ink.text.points().map(|(x, y)| (ink.smooth.at(x + 1, y) - ink.smooth.at(x, y)).abs());
    let blur = 0.4 / quantile(rises, 0.98).max(0.01);
    if ink.ground > 250.0 && ink.contrast < 90.0 && ink.noise > 0.002 {
        Some("glare: the text is washed out; shade the screen".into())
    } else if height < 11 && ink.text.width() > 2 * height {
        Some(format!("too small: the text is {height} pixels high; move the camera closer"))
    } else if ink.noise > 0.06 || ink.contrast < 35.0 {
        Some("glare or dim text: the text hardly stands out; shade the screen or make it brighter".into())
    } else {
        (blur > 0.085 * height as f32).then(|| "blur: the strokes run into each other; focus the camera".into())
    }
}
