//! Removes a caret from a line of ink. It is a thin upright bar that reaches above and below the text.

use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean, quantile};
use crate::vision::text::ink::Ink;

/// The line without its caret; nothing if the caret was all that it held. The field is this many pixels high.
pub fn remove_caret(line: Ink, field_height: i32) -> Option<Ink> {
    let text = line.text;
    let rows = text.grown(0, -(text.height() / 10).max(1)).rows();
    let column = |x: i32| line.smooth.within(Bounds::new(x..x + 1, rows.clone()));
    // A blinking caret is half as strong in an average of frames.
    let unbroken = text.columns().map(|x| (quantile(column(x), 0.03), x)).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((strength, x)) = unbroken.filter(|&(strength, _)| strength >= 0.2 && text.height() >= 12) else {
        return Some(line);
    };
    // Its foot hangs below the baseline, where it can be measured alone.
    let foot = rows.end - (text.height() / 10).max(1)..rows.end;
    let across = |x: i32, ink: &GrayF32| mean(ink.within(Bounds::new(x..x + 1, foot.clone())));
    let reach = 3.max(text.height() / 8);
    let width = (x - reach..=x + reach).map(|x| across(x, &line.smooth).max(0.0)).sum::<f32>()
        / across(x, &line.smooth).max(strength);
    let thinness = text.height() as f32 / width;

    let mut rest = line.clone();
    for plane in [&mut rest.sharp, &mut rest.smooth] {
        for x in (x - reach..=x + reach).filter(|x| (0..line.sharp.width).contains(x)) {
            let caret = across(x, plane).max(0.0);
            (0..plane.height).for_each(|y| *plane.at_mut(x, y) = (plane.at(x, y) - caret).max(0.0));
        }
    }
    let inked = |&(at, y): &(i32, i32)| (at - x).abs() > reach && rest.smooth.at(at, y) >= 0.35;
    let Some(others) = Bounds::around(text.points().filter(inked)) else {
        // Alone it could be an `l`, which is stouter and fills less of its field.
        let fills = text.height() as f32 / field_height as f32;
        let is_caret = thinness >= 11.0 && fills >= 0.35 || thinness >= 6.0 && fills >= 0.62;
        return (!is_caret).then_some(line);
    };
    let (above, below) = (others.top - text.top, text.bottom - others.bottom);
    // Inside a text, the stem of `$` reaches a little beyond the digits too.
    let at_end = x >= others.right - 1 || x <= others.left;
    let outgrows = text.height() as f32 / others.height() as f32;
    let is_caret =
        above >= 1 && below >= 0 && thinness >= 5.5 && outgrows >= if at_end && thinness >= 9.0 { 1.12 } else { 1.42 };
    let hangs = below >= 2 || thinness >= 12.0 && strength < 0.8 || outgrows < 1.28 && above >= 2;
    // The stem of a `4` or a `1` also outgrows the rest of its glyph, but is joined to it.
    let is_wider = |blob: &Blob| blob.bounds.columns().contains(&x) && blob.bounds.width() as f32 > width + 2.5;
    let is_joined = line.smooth.blobs(0.3).iter().any(is_wider);
    let far = Bounds::around(text.points().filter(inked).filter(|(at, _)| 5 * (at - x).abs() > 3 * text.height()));
    let is_no_stem = !is_joined || far.is_some_and(|far| 5 * far.height() >= 2 * text.height());
    if !(is_caret && hangs && is_no_stem) || rest.keep_only_text(others.grown(2, 1)).is_none() {
        return Some(line);
    }
    Some(rest)
}
