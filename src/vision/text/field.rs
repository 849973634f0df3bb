//! The lines of text in one object's box, and what is wrong with the picture of them.

use super::caret::remove_caret;
use super::layout::{Layout, TextRow};
use super::line::TextLine;
use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::Picture;

/// More lines than this in one box are a picture or noise, and would take long to read.
const MAX_LINES: usize = 60;

pub struct Field {
    /// In reading order. None if the field is empty.
    pub lines: Vec<TextLine>,
    /// Why no reading of this picture can be trusted.
    pub flaw: Option<String>,
}

impl Field {
    /// `may_have_caret` is false where the text itself may hold a bar.
    pub fn of(picture: &Picture, area: Rect, may_have_caret: bool) -> Field {
        if area.is_empty() || !picture.area.grown(2.0).contains(area) {
            return Field { lines: Vec::new(), flaw: Some("clipped: the box is not all in the picture".into()) };
        }
        let layout = Layout::of_field(picture, area);
        let inside = layout.to_pixels(area).shared(layout.grey.bounds());
        let own = |row: &TextRow| {
            row.pieces
                .iter()
                .copied()
                .filter(|piece| piece.grown(-2, -2).union(centre(*piece)).meets(inside))
                .reduce(Bounds::union)
        };
        let boxes = with_points_joined(layout.rows.iter().filter_map(own).collect());
        if boxes.len() > MAX_LINES {
            let flaw = format!("the box holds more than {MAX_LINES} lines or marks; draw it around one text");
            return Field { lines: Vec::new(), flaw: Some(flaw) };
        }
        let mut lines: Vec<TextLine> =
            boxes.into_iter().filter_map(|edges| TextLine::lift(&layout, edges, edges)).collect();
        let strongest = lines.iter().fold(0.0_f32, |most, line| most.max(line.contrast));
        // A faint speck far from the text is dust or noise; faint words are words.
        lines.retain(|line| line.contrast > 0.3 * strongest || line.text.height() >= 8 && line.text.width() >= 8);
        // Far fainter than the text and lying on the box's edge, it is a corner of the field's frame.
        lines.retain(|line| line.contrast > 0.2 * strongest || cut(&layout, line, inside).is_none());
        if may_have_caret {
            lines = lines.into_iter().filter_map(|line| remove_caret(line, inside.height())).collect();
        }
        let flaw = if lines.is_empty() {
            hidden(&layout, inside)
        } else {
            lines.iter().find_map(|line| cut(&layout, line, inside)).or_else(|| drowned(&layout))
        };
        Field { lines, flaw }
    }
}

/// With no letter to hold them together, the points of `--:--` lie in rows of their own.
fn with_points_joined(rows: Vec<Bounds>) -> Vec<Bounds> {
    let Some(all) = rows.iter().copied().reduce(Bounds::union) else { return rows };
    let (points, dashes): (Vec<Bounds>, _) = rows.iter().partition(|row| 2 * row.width() <= 3 * row.height());
    let are_marks = rows.iter().all(|row| row.height() <= 13 && all.height() <= 4 * row.height());
    let between = |dashes: &[Bounds]| dashes.iter().copied().reduce(Bounds::union).map(Bounds::columns);
    if are_marks && (1..=2).contains(&points.len()) && between(&dashes) == Some(all.columns()) {
        vec![all]
    } else {
        rows
    }
}

fn centre(bounds: Bounds) -> Bounds {
    let (x, y) = ((bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2);
    Bounds::new(x..x + 1, y..y + 1)
}

/// Ink that runs across the box's edge may go on with more of the text.
fn cut(layout: &Layout, line: &TextLine, inside: Bounds) -> Option<String> {
    let (text, picture) = (line.place(), layout.grey.bounds());
    // Calibration is true to a pixel or two, and ink that lies so little outside has been read with the rest.
    let allowed = inside.grown(2.max(text.height() / 8), 2.max(text.height() / 5));
    let sides = [
        ("left", text.left < allowed.left || text.left <= picture.left),
        ("right", text.right > allowed.right || text.right >= picture.right),
        ("top", text.top < allowed.top || text.top <= picture.top),
        ("bottom", text.bottom > allowed.bottom || text.bottom >= picture.bottom),
    ];
    sides.iter().find(|side| side.1).map(|(side, _)| format!("clipped: ink runs across the {side} edge of the box"))
}

/// Where the strongest edges barely clear the noise, weaker glyphs may have been missed altogether.
fn drowned(layout: &Layout) -> Option<String> {
    let clear = layout.rows.iter().any(|row| row.strength >= 7.5 * layout.noise);
    (!clear).then(|| "glare or dim text: the ink hardly stands out from the noise".into())
}

/// A field with no ink is empty only if its ground could have shown some.
fn hidden(layout: &Layout, inside: Bounds) -> Option<String> {
    let middle = layout.grey.crop(inside.grown(-(inside.height() / 3).min(inside.width() / 4), -inside.height() / 3));
    let middle = middle.blurred(2.0);
    let [dark, usual, light] = [0.1, 0.5, 0.9].map(|share| quantile(middle.values.iter().copied(), share));
    let steps = middle.bounds().points().map(|(x, y)| (middle.at(x + 3, y + 3) - middle.at(x, y)).abs());
    if light - dark > 50.0 && quantile(steps, 1.0) > 22.0 {
        return Some("covered: something lies across the box".into());
    }
    let burnt = mean(middle.values.iter().map(|&grey| f32::from(grey > 254.0)));
    if burnt > 0.3 && usual - quantile(middle.values.iter().copied(), 0.02) > 60.0 {
        return Some("glare: part of the box is burnt out".into());
    }
    if layout.noise > 5.5 {
        return Some("noise: the picture is too grainy to show faint text".into());
    }
    if has_smudge(layout, inside) {
        return Some("glare or dim text: there is a shadow that could be a word".into());
    }
    has_speck(&layout.grey, inside).then(|| "too small: there is a speck that could be a point or a minus".into())
}

/// A dim word may have no edges left, and still lie across the middle of its box as a band that comes to an end.
fn has_smudge(layout: &Layout, inside: Bounds) -> bool {
    let reach = (inside.height() / 4).clamp(4, 12);
    let (grey, middle) = (layout.grey.blurred(3.0), inside.grown(-2 * reach, -inside.height() / 2 + reach / 3 + 1));
    middle.rows().any(|y| {
        let bend = |x: i32| grey.at(x, y) - (grey.at(x, y - reach) + grey.at(x, y + reach)) / 2.0;
        let [low, high] = [0.05, 0.95].map(|share| quantile(middle.columns().map(bend), share));
        high - low > (3.0 * layout.noise).max(5.0)
    })
}

/// A lone point or minus may be too small for edges. It still stands out on all sides, as no border or caret does.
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

/// What most likely keeps a line from being read, if its picture is poor.
pub fn weakness(line: &TextLine) -> Option<String> {
    let height = line.line.len();
    // A sharp stroke rises to its full ink within a pixel or so.
    let rises = line.text.points().map(|(x, y)| (line.smooth.at(x + 1, y) - line.smooth.at(x, y)).abs());
    let blur = 0.4 / quantile(rises, 0.98).max(0.01);
    if line.ground > 250.0 && line.contrast < 90.0 && line.noise > 0.0 {
        Some("glare: the text is washed out".into())
    } else if height < 11 && line.text.width() > 2 * height as i32 {
        Some(format!("too small: the text is {height} pixels high"))
    } else if line.noise > 0.06 || line.contrast < 35.0 {
        Some("glare or dim text: the ink hardly stands out from its ground".into())
    } else {
        (blur > 0.085 * height as f32).then(|| "blur: the strokes run into each other".into())
    }
}
