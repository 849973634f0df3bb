//! A tick box or a radio button may stand closer to its label than a blank would. It is no letter of it.

use crate::vision::pixels::gray::{Bounds, GrayF32, mean};
use crate::vision::text::layout::Layout;
use crate::vision::text::line::TextLine;

/// The strip without the box that it begins with, if it does.
pub fn remove_checkbox(strip: TextLine, layout: &Layout) -> TextLine {
    let Some(gap) = after_faint_or_coloured_box(&strip, layout).or_else(|| after_plain_box(&strip, layout)) else {
        return strip;
    };
    let Some(label) = inked(&strip, Bounds { left: gap, ..strip.text }) else { return strip };
    let mut rest = strip.clone();
    for (x, y) in (Bounds { right: gap, ..rest.ink.bounds() }).points() {
        (*rest.ink.at_mut(x, y), *rest.smooth.at_mut(x, y)) = (0.0, 0.0);
    }
    match rest.keep_only_text(label.grown(1, 1)) {
        Some(()) => TextLine { line: rest.text.rows(), ..rest },
        None => strip,
    }
}

fn inked(strip: &TextLine, bounds: Bounds) -> Option<Bounds> {
    Bounds::around(bounds.points().filter(|&(x, y)| strip.smooth.at(x, y) >= 0.4))
}

/// The column after a start that is as long as a box, and far fainter or more colourful than the label.
fn after_faint_or_coloured_box(strip: &TextLine, layout: &Layout) -> Option<i32> {
    let text = strip.text;
    let label = Bounds { left: text.left + text.height(), ..text }.grown(0, 2).points();
    let [ground, ink] = [-1.0..0.15, 0.6..f32::MAX]
        .map(|share| hue(strip, layout, label.clone().filter(|&(x, y)| share.contains(&strip.smooth.at(x, y)))));
    // A column of the label itself is some blend of its ground and its ink.
    let blends =
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| [0, 1].map(|axis| ground[axis] + share * (ink[axis] - ground[axis])));
    let is_coloured = |x: &i32| {
        let column = hue(strip, layout, Bounds::new(*x..x + 1, text.rows()).points());
        blends.iter().all(|blend| apart(column, *blend) > 18.0 + apart(ground, ink) / 8.0)
    };
    let start = || (text.left..text.right - text.height()).take(text.height() as usize * 2);
    let fainter =
        |than: f32| start().take_while(|x| strip.smooth.peak(Bounds::new(*x..x + 1, text.rows())) < than).last();
    // A grey ring is less faint than a hairline, but as high as the label.
    let is_high = |end: &i32| {
        let ink = Bounds { right: *end, ..text }.points().filter(|&(x, y)| strip.smooth.at(x, y) >= 0.25);
        Bounds::around(ink).is_some_and(|ink| 10 * ink.height() >= 8 * text.height())
    };
    let faint = fainter(0.6).map(|x| x - 2).filter(is_high).or(fainter(0.36).map(|x| x - 1));
    let coloured = start().skip_while(|x| *x < text.left + 3 && !is_coloured(x)).take_while(is_coloured).last();
    let ends = [faint, coloured.map(|x| x + 1)];
    ends.into_iter().flatten().find(|end| (5..=17).contains(&(10 * (end - text.left) / text.height().max(1))))
}

/// The column after a square that is framed all round, or has a colour of its own.
fn after_plain_box(strip: &TextLine, layout: &Layout) -> Option<i32> {
    let text = strip.text;
    let column = |x: i32| strip.smooth.peak(Bounds::new(x..x + 1, text.rows()));
    let search = text.left + text.height() / 2..(text.left + text.height() * 3 / 2).min(text.right - text.height() / 2);
    let gap = search.into_iter().find(|&x| column(x) < 0.4 && column(x) <= column(x + 1))?;
    let (first, label) = (inked(strip, Bounds { right: gap, ..text })?, inked(strip, Bounds { left: gap, ..text })?);
    let square = first.height() >= 11 && (0.85..1.2).contains(&(first.width() as f32 / first.height() as f32));
    (square && (fills_corners(&strip.smooth, first) || has_own_colour(strip, layout, [first, label]))).then_some(gap)
}

/// No letter has ink all along its four sides.
fn fills_corners(ink: &GrayF32, bounds: Bounds) -> bool {
    let (inner, depth) = (bounds.grown(-2, -2), 1 + bounds.height() / 10);
    let Bounds { left, top, right, bottom } = bounds;
    let level = inner
        .columns()
        .flat_map(|x| [top..top + depth, bottom - depth..bottom].map(|rows| Bounds::new(x..x + 1, rows)));
    let upright = inner
        .rows()
        .flat_map(|y| [left..left + depth, right - depth..right].map(|columns| Bounds::new(columns, y..y + 1)));
    level.chain(upright).all(|side| ink.peak(side) >= 0.4)
}

fn has_own_colour(strip: &TextLine, layout: &Layout, parts: [Bounds; 2]) -> bool {
    let [first, label] = parts.map(|part| {
        let inked = part.points().filter(|&(x, y)| strip.smooth.at(x, y) >= 0.5);
        hue(strip, layout, inked)
    });
    apart(first, label) > 25.0
}

/// The mean of red and of blue against green.
fn hue(strip: &TextLine, layout: &Layout, points: impl Iterator<Item = (i32, i32)> + Clone) -> [f32; 2] {
    let pixels = points.filter_map(|(x, y)| {
        layout.picture.image.get_pixel_checked((x + strip.room.left) as u32, (y + strip.room.top) as u32)
    });
    [0, 2].map(|channel| mean(pixels.clone().map(|pixel| f32::from(pixel[channel]) - f32::from(pixel[1]))))
}

fn apart(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}
