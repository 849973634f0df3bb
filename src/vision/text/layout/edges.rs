//! Where brightness changes, whichever side is the lighter, and which of those edges are borders rather than glyphs.

use std::ops::Range;

use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean, quantile};

/// The least slope, in grey levels over two pixels, that counts on a picture with no noise.
const FAINTEST: f32 = 7.0;

/// The grey levels at which some of a camera's noise shows, and all of it.
const OPEN: Range<f32> = 2.0..253.0;
const UNCLIPPED: Range<f32> = 10.0..240.0;

/// A straight edge, one pixel thick: part of a border, an underline or the rim of a button.
#[derive(Clone, Copy, Debug)]
struct Run {
    bounds: Bounds,
    /// Signed.
    slope: f32,
}

pub struct Edges {
    /// The edges that may be text. A blob's peak is its steepest slope.
    pub marks: Vec<Blob>,
    /// 1 on straight borders, else 0.
    pub walls: GrayF32,
    /// The spread of the slope where nothing is drawn.
    pub noise: f32,
    /// The picture had to be smoothed so much that dim and fine strokes may be gone.
    pub is_grainy: bool,
}

impl Edges {
    /// No glyph is higher than `tallest` pixels.
    pub fn of(grey: &GrayF32, tallest: i32) -> Edges {
        let mut slopes = Slopes::of(grey, 0.7);
        let is_grainy = slopes.noise > 2.0;
        if is_grainy {
            slopes = Slopes::of(grey, 1.0);
        }
        let Slopes { across, down, steepness, noise } = slopes;
        let (weak, strong) = ((3.2 * noise).max(0.7 * FAINTEST), (5.6 * noise).max(FAINTEST));
        // The skirt of a strong edge would join it to its neighbours, and so would JPEG's ringing.
        let crest = steepness.spread(2);
        let mut edges = steepness.zip(&crest, |here, crest| if here >= 0.4 * crest { here } else { 0.0 });

        let on_crest = |run: &Run| run.slope.abs() >= 0.6 * mean(crest.within(run.bounds));
        let level: Vec<Run> = runs(&down, &across, noise).into_iter().filter(on_crest).collect();
        let upright = runs(&across.transposed(), &down.transposed(), noise);
        let upright = upright.into_iter().map(|run| Run { bounds: run.bounds.transposed(), ..run }).filter(on_crest);
        let mut borders: Vec<Run> =
            level.iter().filter(|run| is_level_border(run, &level, &across, tallest)).copied().collect();
        let sides: Vec<Run> = upright.filter(|run| is_upright_border(run, &borders, grey.bounds(), tallest)).collect();
        borders.extend(sides);

        let mut walls = grey.map(|_| 0.0);
        for run in &borders {
            let (slopes, reach) = if run.is_level() { (&down, (0, 3)) } else { (&across, (3, 0)) };
            run.bounds.points().for_each(|(x, y)| *walls.at_mut(x, y) = 1.0);
            for (x, y) in run.bounds.grown(reach.0, reach.1).points() {
                let along_it = slopes.at(x, y) * run.slope.signum() > 0.5 * steepness.at(x, y);
                if along_it && steepness.at(x, y) < 1.7 * run.slope.abs() + weak {
                    *edges.at_mut(x, y) = 0.0;
                }
            }
        }
        let mut marks = edges.blobs(weak);
        marks.retain(|mark| mark.peak >= strong && mark.points.len() >= 8 && !is_corner(mark, &borders));
        // Blur widens an edge, but leaves its crest at the rim of the ink.
        for mark in &mut marks {
            let crests = mark.points.iter().filter(|&&(x, y)| steepness.at(x, y) >= 0.8 * crest.at(x, y));
            mark.bounds =
                Bounds::around(crests.copied()).map_or(mark.bounds, |ink| ink.grown(1, 1).shared(grey.bounds()));
        }
        Edges { marks, walls, noise, is_grainy }
    }
}

struct Slopes {
    across: GrayF32,
    down: GrayF32,
    steepness: GrayF32,
    noise: f32,
}

impl Slopes {
    fn of(grey: &GrayF32, smoothing: f32) -> Slopes {
        let smooth = grey.blurred(smoothing);
        let shifted = |across: i32, down: i32| smooth.crop(smooth.bounds().moved(across, down));
        let [across, down] = [(1, 0), (0, 1)].map(|(x, y)| shifted(x, y).zip(&shifted(-x, -y), |to, from| to - from));
        let steepness = across.zip(&down, |x, y| (x * x + y * y).sqrt());
        let noise = noise(&steepness, &smooth);
        Slopes { across, down, steepness, noise }
    }
}

/// The spread of the slope in the calmest blocks of a picture, which are those where nothing is drawn.
fn noise(steepness: &GrayF32, grey: &GrayF32) -> f32 {
    const SIDE: i32 = 5;
    let blocks = Bounds::new(0..grey.width / SIDE, 0..grey.height / SIDE).points();
    let blocks = blocks
        .step_by(1 + grey.values.len() / 40_000 * 2)
        .map(|(x, y)| Bounds::new(0..SIDE, 0..SIDE).moved(x * SIDE, y * SIDE));
    let measure = |block: Bounds| (grey.at(block.left + 2, block.top + 2), mean(steepness.within(block)));
    let blocks: Vec<(f32, f32)> = blocks.map(measure).collect();
    let within = |levels: Range<f32>| blocks.iter().filter(move |block| levels.contains(&block.0)).map(|block| block.1);
    // The mean steepness of pure noise is 1.25 times the spread of one slope.
    let spread = |levels: Range<f32>| {
        let calm = quantile(within(levels.clone()), 0.1);
        quantile(within(levels).filter(|&block| block <= 2.2 * calm), 0.5) / 1.2
    };
    // Pure white and black hide the noise; a picture that is mostly such is a screenshot, or as good as one.
    let is_mostly_pure = 2 * within(OPEN).count() <= blocks.len();
    let overall = if is_mostly_pure { quantile(within(OPEN), 0.05).min(2.5) } else { spread(OPEN) };
    // Where glare burns out a part of the ground, the grain of the rest would pass for ink. Grain is even, as text is not.
    let [calm, usual] = [0.1, 0.5].map(|share| quantile(within(UNCLIPPED), share));
    let is_grain = within(UNCLIPPED).count() >= 12.max(blocks.len() / 16) && usual < (2.0 * calm).min(8.0);
    if is_grain { overall.max(spread(UNCLIPPED)) } else { overall }
}

impl Run {
    fn is_level(&self) -> bool {
        self.bounds.height() == 1
    }

    fn ends(&self) -> [Bounds; 2] {
        let Bounds { left, top, right, bottom } = self.bounds;
        [Bounds::new(left..left + 1, top..top + 1), Bounds::new(right - 1..right, bottom - 1..bottom)]
    }
}

/// The stretches of each row where the slope `through` it keeps its sign, with little slope `along` it.
fn runs(through: &GrayF32, along: &GrayF32, noise: f32) -> Vec<Run> {
    let least = (1.5 * noise).max(0.4 * FAINTEST);
    let width = through.width as usize;
    let mut runs = Vec::new();
    let all_along = along;
    for (y, (through, along)) in (0..).zip(through.values.chunks(width).zip(along.values.chunks(width))) {
        let side = |x: usize| {
            let straight = through[x].abs() >= least && along[x].abs() < 0.45 * through[x].abs() + 2.0 * noise;
            if straight { through[x].signum() } else { 0.0 }
        };
        let mut x = 0;
        while x < width {
            let (start, sign) = (x, side(x));
            x += 1;
            while sign != 0.0 && x < width && side(x) == sign {
                x += 1;
            }
            if x - start >= 10 {
                let slope = mean(through[start..x].iter().copied());
                // The foot of blurred text is a long edge too, but it ripples.
                let ripple =
                    |y: i32| mean(all_along.within(Bounds::new(start as i32..x as i32, y..y + 1)).map(f32::abs));
                if ripple(y) < 0.1 * slope.abs() + 1.1 * noise
                    && ripple(y - 2).max(ripple(y + 2)) < 0.17 * slope.abs() + 1.15 * noise
                {
                    runs.push(Run { bounds: Bounds::new(start as i32..x as i32, y..y + 1), slope });
                }
            }
        }
    }
    runs
}

fn is_level_border(run: &Run, all: &[Run], across: &GrayF32, tallest: i32) -> bool {
    let Bounds { left, top, right, .. } = run.bounds;
    let at_rim = (top < 6 || top >= across.height - 6) && (left < 3 || right > across.width - 3 || right - left > 24);
    // The top and the bottom of a button are alike, and so are its sides.
    let closes_plate = |other: &Run| {
        let (depth, upper) = ((other.bounds.top - top).abs(), other.bounds.top.min(top));
        let matches = (other.bounds.left - left).abs() <= 4 && (other.bounds.right - right).abs() <= 4;
        if !(matches && (-1.7..-0.6).contains(&(other.slope / run.slope)) && depth >= 22) {
            return false;
        }
        let inward = if upper == top { run.slope } else { other.slope };
        let side = |from: i32, step: i32, y: i32| {
            (-2..=depth / 2 + 3).find(|out| -step as f32 * across.at(from + step * out, y) / inward > 0.55)
        };
        [3, 5, 7].into_iter().map(|tenths| upper + depth * tenths / 10).all(|y| {
            side(left, -1, y).zip(side(right - 1, 1, y)).is_some_and(|(a, b)| {
                let (straight, whole) = (right - left, right - left + a + b);
                (a - b).abs() <= 4
                    && whole >= 28.max(depth * 2 / 3)
                    && (5 * straight >= 3 * whole || straight >= depth / 2 + 12)
            })
        })
    };
    at_rim || right - left >= (tallest * 3 / 4).max(32) || right - left >= 20 && all.iter().any(closes_plate)
}

fn is_upright_border(run: &Run, level: &[Run], picture: Bounds, tallest: i32) -> bool {
    let Bounds { left, top, bottom, .. } = run.bounds;
    let reaches_rim = top < 3 || bottom > picture.bottom - 3;
    let at_rim = (left < 6 || left >= picture.right - 6) && (reaches_rim || 10 * (bottom - top) > 7 * picture.bottom);
    // It turns a corner into a level border, or runs into one.
    let joins = |end: Bounds| {
        level.iter().any(|border| {
            let outside = (border.bounds.left - left).max(left + 1 - border.bounds.right);
            let reach = if outside >= -1 { outside + 5 } else { 3 };
            run.slope.abs() < 2.0 * border.slope.abs() && outside <= 14 && (end.top - border.bounds.top).abs() <= reach
        })
    };
    at_rim || bottom - top > tallest || run.ends().into_iter().all(joins)
}

/// What is left of a frame once its straight parts are gone: a bend that carries on from the end of one.
fn is_corner(mark: &Blob, borders: &[Run]) -> bool {
    let (width, height) = (mark.bounds.width(), mark.bounds.height());
    borders.iter().filter(|run| run.bounds.grown(2, 2).meets(mark.bounds)).any(|run| {
        let touches =
            |end: Bounds| mark.points.iter().any(|&(x, y)| (x - end.left).abs().max((y - end.top).abs()) <= 2);
        let slight = width <= 16.max(height * 3 / 4) || height <= 6;
        slight && mark.peak < 2.2 * run.slope.abs() && run.ends().into_iter().any(touches)
    })
}
