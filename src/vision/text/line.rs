//! One line of text lifted off its ground: ink is 1 and ground is 0, whatever their colours and the light.

use super::layout::Layout;
use crate::base::Rect;
use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean, quantile};

#[derive(Clone, Debug)]
pub struct TextLine {
    pub ink: GrayF32,
    /// The ink without the noise of single pixels.
    pub smooth: GrayF32,
    /// Where the text lies in `ink`.
    pub text: Bounds,
    /// The rows of `ink` that its line takes up, which for a lone `o` or `-` are more than its own.
    pub line: std::ops::Range<i32>,
    /// Where `ink` lies in the layout.
    pub room: Bounds,
    /// Grey levels between ground and ink.
    pub contrast: f32,
    /// The spread of the smooth ground, as a share of the contrast.
    pub noise: f32,
    /// The ground's own grey level.
    pub ground: f32,
}

/// How a strip is shown to an engine, in shares of the line's height.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub above: f32,
    pub beside: f32,
    pub stretch: f32,
    pub sharpen: f32,
}

/// A strip as an engine sees it.
pub struct View {
    pub ink: GrayF32,
    /// The columns of the strip that it shows.
    pub columns: std::ops::Range<f32>,
}

impl TextLine {
    /// Lifts the text whose edges fill `edges`. `line` is the box of its whole row.
    pub fn lift(layout: &Layout, edges: Bounds, line: Bounds) -> Option<TextLine> {
        let room = layout.room(edges);
        let grey = layout.grey.crop(room);
        let core = edges.moved(-room.left, -room.top);
        let smoothing = if layout.noise > 1.5 { 0.6 } else { 0.4 };
        let (lifted, ground) = lifted(&grey, &grey.blurred(smoothing), core);
        let lifted = without_rules(lifted, core);
        let smooth = lifted.blurred(smoothing);
        let peak = smooth.peak(core);
        let contrast = quantile(smooth.within(core).filter(|&ink| ink > 0.4 * peak), 0.9);
        if contrast < 6.0 {
            return None;
        }
        let mut strip = TextLine {
            ink: lifted.map(|ink| ink / contrast),
            smooth: smooth.map(|ink| ink / contrast),
            text: core,
            line: 0..0,
            room,
            contrast,
            noise: layout.noise * 1.25 / contrast,
            ground,
        };
        strip.keep_only_text(core)?;
        let rows = line.moved(0, -room.top).grown(0, -1);
        let lone = edges.height() + 2 < line.height();
        strip.line = if lone { strip.text.union(rows).rows() } else { strip.text.rows() };
        Some(strip)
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
            let clear = blob.peak >= (5.0 * self.noise).max(0.25) && blob.points.len() >= 3;
            !inside.is_empty() && blob.peak > 0.6 || !at_rim && clear && (in_line || accent)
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
        self.ink = self.ink.zip(&keep, |ink, keep| ink * keep);
        self.smooth = self.smooth.zip(&keep, |ink, keep| ink * keep);
        Some(())
    }

    /// Where the text lies in the layout.
    pub fn place(&self) -> Bounds {
        self.text.moved(self.room.left, self.room.top)
    }

    pub fn view(&self, framing: Framing, height: i32) -> View {
        // A dash alone has no height to go by.
        let flat =
            if self.text.width() < 3 * self.line.len() as i32 + 12 { 0.4 * self.text.width() as f32 } else { 0.0 };
        let size = (self.line.len() as f32).max(flat).max(6.0);
        let middle = (self.line.start + self.line.end) as f32 / 2.0;
        let depth = size * (1.0 + 2.0 * framing.above);
        let width = (self.text.width() as f32 + 2.0 * framing.beside * size).max(0.6 * depth);
        let part = Rect::around(crate::base::Point::new(self.text.rect().centre().x, middle), width, depth);
        let around = Bounds::nearest(part).grown(2, 2);
        let inside = |x, y| Bounds::new(x..x + 1, y..y + 1).meets(self.ink.bounds());
        let padded = GrayF32::from_fn(around.width(), around.height(), |x, y| {
            let (x, y) = (x + around.left, y + around.top);
            if inside(x, y) { self.ink.at(x, y) } else { 0.0 }
        });
        let columns = (width / depth * height as f32 * framing.stretch / 8.0).round().clamp(2.0, 500.0) as i32 * 8;
        let shifted = Rect { x: part.x - around.left as f32, y: part.y - around.top as f32, ..part };
        let ink = padded.resampled(shifted, columns, height);
        let ink = ink.zip(&ink.blurred(2.0), |ink, soft| (ink + framing.sharpen * (ink - soft)).clamp(0.0, 1.0));
        View { ink, columns: part.x..part.right() }
    }
}

/// Takes out a border or an underline that the text's head or foot touches. Unlike any glyph, it runs on beside the text.
fn without_rules(mut ink: GrayF32, core: Bounds) -> GrayF32 {
    let least = 0.12 * ink.peak(core);
    let sides = [0..core.left - 1, core.right + 1..ink.width];
    for y in (0..ink.height).filter(|y| !core.grown(0, -4).rows().contains(y)) {
        let long = sides.iter().filter(|side| side.len() >= 12);
        let rule = long.map(|side| quantile(ink.within(Bounds::new(side.clone(), y..y + 1)), 0.15)).fold(0.0, f32::max);
        if rule > least {
            (0..ink.width).for_each(|x| *ink.at_mut(x, y) = (ink.at(x, y) - 1.15 * rule).max(0.0));
        }
    }
    ink
}

/// How far each pixel stands out from the ground of the text in `core`, toward its ink, and that ground's mean level.
/// The ground is measured on `grey`, which is `raw` with less noise.
pub fn lifted(raw: &GrayF32, grey: &GrayF32, core: Bounds) -> (GrayF32, f32) {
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
    let gaps = follow(&|columns| {
        let values: Vec<f32> =
            flat.within(Bounds::new(columns, core.grown(0, 2).rows())).map(|value| sign * value).collect();
        let [low, high] = [0.2, 0.98].map(|share| quantile(values.iter().copied(), share));
        sign * quantile(values.into_iter().filter(|&value| value <= low + 0.25 * (high - low)), 0.45)
    });
    let ground = rim.zip(&gaps, |rim, gaps| rim + gaps);
    (GrayF32::from_fn(raw.width, raw.height, |x, y| sign * (raw.at(x, y) - ground.at(x, 0))), mean(ground.values))
}

impl View {
    /// Dark on white.
    pub fn image(&self) -> image::GrayImage {
        let grey = |x: u32, y: u32| image::Luma([(255.0 * (1.0 - self.ink.at(x as i32, y as i32))) as u8]);
        image::GrayImage::from_fn(self.ink.width as u32, self.ink.height as u32, grey)
    }
}
