//! Separates the ink of one line from its background. Ink is 1 and background is 0, whatever their colours and the light.

use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean, quantile};

#[derive(Clone, Debug)]
pub struct Ink {
    pub sharp: GrayF32,
    /// The ink without the noise of single pixels.
    pub smooth: GrayF32,
    /// Where the text lies.
    pub text: Bounds,
    /// Grey levels between background and ink.
    pub contrast: f32,
    /// The spread of the smooth background, as a share of the contrast.
    pub noise: f32,
    /// The background's own grey level.
    pub ground: f32,
    pub is_dark: bool,
}

impl Ink {
    /// Lifts the text that fills `core`. `noise` is the picture's local contrast where nothing is drawn.
    pub fn lift(grey: &GrayF32, core: Bounds, noise: f32) -> Ink {
        let core = if core.shared(grey.bounds()).is_empty() { grey.bounds() } else { core.shared(grey.bounds()) };
        let smoothing = if noise > 2.8 { 0.6 } else { 0.4 };
        let (lifted, ground) = lifted(grey, &grey.blurred(smoothing), core);
        let is_dark = mean(lifted.zip(grey, |ink, grey| ink * (grey - ground)).within(core)) < 0.0;
        let lifted = without_rules(lifted, core);
        let smooth = lifted.blurred(smoothing);
        let peak = smooth.peak(core);
        let contrast = quantile(smooth.within(core).filter(|&ink| ink > 0.4 * peak), 0.9).max(4.0);
        let (sharp, smooth) = (lifted.map(|ink| ink / contrast), smooth.map(|ink| ink / contrast));
        let mut ink = Ink { sharp, smooth, text: core, contrast, noise: 0.66 * noise / contrast, ground, is_dark };
        ink.keep_only_text(core);
        ink
    }

    /// The box of the ink in some columns.
    pub fn within(&self, columns: std::ops::Range<i32>) -> Option<Bounds> {
        let least = self.faintest().max(0.35);
        Bounds::around(Bounds::new(columns, self.text.rows()).points().filter(|&(x, y)| self.smooth.at(x, y) >= least))
    }

    /// The least ink that is more than noise or the skirt of a stroke.
    pub fn faintest(&self) -> f32 {
        (3.5 * self.noise).clamp(0.2, 0.45)
    }

    /// Finds the blobs of the text, with faint ones that had no clear edge, and wipes all else.
    pub fn keep_only_text(&mut self, core: Bounds) -> Option<()> {
        let (whole, height) = (self.smooth.bounds(), core.height());
        let belongs = |blob: &Blob| {
            let Bounds { left, top, right, bottom } = blob.bounds;
            let inside = core.shared(blob.bounds);
            if !inside.is_empty() && 2 * inside.width() * inside.height() >= blob.bounds.width() * blob.bounds.height()
            {
                return blob.points.len() >= 2;
            }
            let at_rim = left == 0 || top == 0 || right == whole.right || bottom == whole.bottom;
            let in_line = top >= core.top - 2 && bottom <= core.bottom + 2 && -inside.width() <= height * 2 / 3;
            let accent = inside.width() > 0 && inside.height() >= -height / 5 && blob.bounds.width() < height;
            let clear = blob.peak >= (5.0 * self.noise).clamp(0.25, 0.5) && blob.points.len() >= 3;
            // The line above or below may reach a little into this one.
            let is_neighbour = (top == 0 || bottom == whole.bottom) && inside.height() <= height / 6;
            !inside.is_empty() && blob.peak > 0.6 && !is_neighbour || !at_rim && clear && (in_line || accent)
        };
        let mut keep = self.smooth.map(|_| 0.0);
        let mut text: Option<Bounds> = None;
        for blob in self.smooth.blobs(self.faintest()).into_iter().filter(belongs) {
            // What runs on from a glyph into a border is not the glyph's.
            let own = if blob.bounds.meets(core) { core.grown(height / 2, 1) } else { whole };
            for (x, y) in blob.points {
                let here = Bounds::new(x..x + 1, y..y + 1);
                if here.meets(own) {
                    *keep.at_mut(x, y) = 1.0;
                    if self.smooth.at(x, y) >= (0.5 * blob.peak).min(0.35) {
                        text = Some(text.map_or(here, |text| text.union(here)));
                    }
                }
            }
        }
        self.text = text?;
        // Inside the text's box nothing is wiped: the engine may make out a point that is too faint for a blob.
        self.text.points().for_each(|(x, y)| *keep.at_mut(x, y) = 1.0);
        let keep = keep.spread(2);
        self.sharp = self.sharp.zip(&keep, |ink, keep| ink * keep);
        self.smooth = self.smooth.zip(&keep, |ink, keep| ink * keep);
        Some(())
    }
}

/// Takes out a border or an underline that the text's head or foot touches. Unlike any glyph, it runs on beside the text.
fn without_rules(mut ink: GrayF32, core: Bounds) -> GrayF32 {
    let least = 0.12 * ink.peak(core);
    let sides = [0..core.left - 1, core.right + 1..ink.width];
    for y in (0..ink.height).filter(|y| !core.grown(0, -(core.height() / 4).max(4)).rows().contains(y)) {
        let level = |columns: std::ops::Range<i32>, share| quantile(ink.within(Bounds::new(columns, y..y + 1)), share);
        let long = sides.iter().filter(|side| side.len() >= 12);
        let beside = long.map(|side| level(side.clone(), 0.15)).fold(0.0, f32::max);
        let at_ends = level(0..2, 0.0).max(level(ink.width - 2..ink.width, 0.0));
        let rule = beside.max(level(0..ink.width, 0.12).min(at_ends));
        if rule > least {
            (0..ink.width).for_each(|x| *ink.at_mut(x, y) = (ink.at(x, y) - 1.15 * rule).max(0.0));
        }
    }
    ink
}

/// Whether the strongest ink only surrounds the glyphs: another ink of the opposite sign is nearly as strong, and in its
/// columns the strongest comes first both from above and from below.
fn is_outline(ink: &GrayF32, core: Bounds, opposite: f32, strongest: f32) -> bool {
    if opposite < 0.4 * strongest || opposite < 40.0 {
        return false;
    }
    let is_enclosed = |x: i32| {
        let column = || core.grown(0, 3).rows().map(move |y| ink.at(x, y)).filter(|value| value.abs() > 0.5 * opposite);
        let ends = column().next().zip(column().next_back()).filter(|_| column().any(|value| value < 0.0))?;
        Some(f32::from(ends.0 > 0.0 && ends.1 > 0.0))
    };
    mean(core.columns().filter_map(is_enclosed)) > 0.9
}

/// How far each pixel stands out from the ground of the text in `core`, toward its ink, and that ground's mean level.
/// The ground is measured on `grey`, which is `raw` with less noise.
fn lifted(raw: &GrayF32, grey: &GrayF32, core: Bounds) -> (GrayF32, f32) {
    // Glare changes along a line, so the ground is followed in steps about as wide as the text is high.
    let step = core.height().max(8);
    let follow = |level: &dyn Fn(std::ops::Range<i32>) -> f32| {
        let near =
            |x: i32| (x - step).max(core.left - step / 2).max(0)..(x + step).min(core.right + step / 2).min(grey.width);
        let levels: Vec<f32> = (0..=grey.width / step + 1)
            .map(|index| {
                level(near((index * step).clamp(core.left - step / 4, core.right + step / 4).clamp(0, grey.width)))
            })
            .collect();
        GrayF32::from_fn(grey.width, 1, |x, _| {
            let (index, share) = ((x / step) as usize, (x % step) as f32 / step as f32);
            levels[index] * (1.0 - share) + levels[index + 1] * share
        })
    };
    // First roughly, from the rows just above and below the text; then closely, from the gaps in it.
    let rim =
        follow(&|columns| quantile(columns.flat_map(|x| [grey.at(x, core.top - 1), grey.at(x, core.bottom)]), 0.5));
    let flat = GrayF32::from_fn(grey.width, grey.height, |x, y| grey.at(x, y) - rim.at(x, 0));
    let [dark, light] = [0.04, 0.96].map(|share| quantile(flat.within(core.grown(-1, -1)), share));
    let sign = if light > -dark { 1.0 } else { -1.0 };
    if is_outline(&flat.map(|value| sign * value), core, light.min(-dark), light.max(-dark)) {
        return (
            GrayF32::from_fn(raw.width, raw.height, |x, y| (sign * (rim.at(x, 0) - raw.at(x, y))).max(0.0)),
            mean(rim.values),
        );
    }
    let gaps = follow(&|columns| {
        let values: Vec<f32> =
            flat.within(Bounds::new(columns, core.grown(0, 2).rows())).map(|value| sign * value).collect();
        let [low, high] = [0.2, 0.98].map(|share| quantile(values.iter().copied(), share));
        sign * quantile(values.into_iter().filter(|&value| value <= low + 0.25 * (high - low)), 0.45)
    });
    let ground = rim.zip(&gaps, |rim, gaps| rim + gaps);
    (GrayF32::from_fn(raw.width, raw.height, |x, y| sign * (raw.at(x, y) - ground.at(x, 0))), mean(ground.values))
}
