//! A tick box or a radio button may stand closer to its label than a blank would. It is no letter of it.

use crate::vision::layout::Layout;
use crate::vision::plane::{Bounds, Plane, mean};
use crate::vision::strip::Strip;

/// The strip without the box that it begins with, if it does.
pub fn remove_tick_box(strip: Strip, layout: &Layout) -> Strip {
    let text = strip.text;
    let column = |x: i32| strip.smooth.peak(Bounds::new(x..x + 1, text.rows()));
    let search = text.left + text.height() / 2..(text.left + text.height() * 3 / 2).min(text.right - text.height() / 2);
    let Some(gap) = search.into_iter().find(|&x| column(x) < 0.4 && column(x) <= column(x + 1)) else { return strip };
    let inked = |bounds: Bounds| Bounds::around(bounds.points().filter(|&(x, y)| strip.smooth.at(x, y) >= 0.4));
    let (Some(first), Some(label)) = (inked(Bounds { right: gap, ..text }), inked(Bounds { left: gap, ..text })) else {
        return strip;
    };
    let square = first.height() >= 11 && (0.85..1.2).contains(&(first.width() as f32 / first.height() as f32));
    if !(square && (fills_corners(&strip.smooth, first) || has_own_colour(&strip, layout, [first, label]))) {
        return strip;
    }
    let mut rest = strip.clone();
    for (x, y) in (Bounds { right: gap, ..rest.ink.bounds() }).points() {
        (*rest.ink.at_mut(x, y), *rest.smooth.at_mut(x, y)) = (0.0, 0.0);
    }
    match rest.keep_only_text(label.grown(1, 1)) {
        Some(()) => Strip { line: rest.text.rows(), ..rest },
        None => strip,
    }
}

/// No letter has ink all along its four sides.
fn fills_corners(ink: &Plane, bounds: Bounds) -> bool {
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

fn has_own_colour(strip: &Strip, layout: &Layout, parts: [Bounds; 2]) -> bool {
    let [first, label] = parts.map(|part| {
        let inked = part.points().filter(|&(x, y)| strip.smooth.at(x, y) >= 0.5);
        let pixels = inked.filter_map(|(x, y)| {
            layout.picture.image.get_pixel_checked((x + strip.room.left) as u32, (y + strip.room.top) as u32)
        });
        [0, 2].map(|channel| mean(pixels.clone().map(|pixel| f32::from(pixel[channel]) - f32::from(pixel[1]))))
    });
    (first[0] - label[0]).hypot(first[1] - label[1]) > 25.0
}
