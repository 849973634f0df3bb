//! Finds the lines of text in one object's box, and what is wrong with the picture of them.

use image::RgbImage;

use super::detect::marks::{Mark, marks};
use super::line::{Line, LineBox};
use super::quality::{LocalContrast, REFLECTION, clearest_grey, has_reflection};
use super::selection::selection;
use super::thresholds::{FAINT_MARK, FAINTEST_EDGE, NOISE_THAT_HIDES_MARKS};
use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::picture::{Picture, margin};

/// More lines than this in one box are a picture or noise, and would take long to read.
const MAX_LINES: usize = 60;

#[derive(Default)]
pub struct Field {
    /// From top to bottom. There are none if the box has no marks.
    pub lines: Vec<Line>,
    /// The box as one line, for the case that `lines` cannot be read. It is missing if the lines stand far apart.
    pub as_one_line: Option<UncutLine>,
    /// Lines whose ink goes on beyond a side of the box, with that ink.
    pub overhangs: Vec<Overhang>,
    /// Why `lines` may not be all that the box holds.
    pub flaw: Option<String>,
}

/// A line that is seldom needed, and so is cut out of its picture only then.
pub struct UncutLine {
    image: RgbImage,
    pub place: LineBox,
    noise: f32,
}

impl UncutLine {
    pub fn cut(&self) -> Line {
        Line::cut(&self.image, self.place, self.noise)
    }
}

pub struct Overhang {
    pub index: usize,
    pub side: &'static str,
    pub line: Line,
    /// The edge of the box runs through a mark.
    pub cuts_glyph: bool,
}

pub fn clipped(side: &str) -> String {
    format!("clipped: the text runs across the {side} edge of the box; make the box larger")
}

/// The surroundings of a box, measured.
struct Surroundings {
    picture: Picture,
    grey: GrayF32,
    contrast: LocalContrast,
    marks: Vec<Mark>,
    inside: Bounds,
}

impl Field {
    /// `may_have_caret` is false where the text itself may hold a bar.
    pub fn of(picture: &Picture, area: Rect, may_have_caret: bool) -> Field {
        let flawed = |why: String| Field { flaw: Some(why), ..Field::default() };
        let picture = picture.crop(area.grown(margin(area)));
        let grey = clearest_grey(&picture.image);
        let inside = Bounds::nearest(picture.to_pixels(area)).shared(grey.bounds());
        if area.is_empty() || inside.is_empty() || !picture.area.grown(2.0).contains(area) {
            return flawed("clipped: the box is not all in the picture; correct it in the map".into());
        }
        let contrast = LocalContrast::of(&grey);
        let around = Surroundings { marks: marks(&contrast), picture, grey, contrast, inside };
        let rows = around.rows();
        if rows.len() > MAX_LINES {
            return flawed(format!("the box holds more than {MAX_LINES} lines or marks; draw it around one text"));
        }
        let mut field = Field::default();
        for &row in &rows {
            match selection(&around.picture.image, row, inside) {
                Some(band) => field.lines.push(around.cut(LineBox::on_band(band))),
                None => field.add(around.widened(row), &around, may_have_caret),
            }
        }
        if field.lines.is_empty() {
            field.flaw = around.contrast.hides_text(&around.grey, inside).or_else(|| around.cut_line());
        }
        let tallest = rows.iter().map(|row| row.height()).max().unwrap_or(0);
        let is_close = |pair: &[Bounds]| 3 * (pair[1].top - pair[0].bottom) <= tallest.max(12);
        if rows.windows(2).all(is_close) {
            let place = LineBox::level(inside.grown(-1, -1), inside);
            field.as_one_line = Some(UncutLine { image: around.picture.image, place, noise: around.contrast.noise });
        }
        field
    }

    fn add(&mut self, row: Bounds, around: &Surroundings, may_have_caret: bool) {
        let (inside, whole) = (around.inside, around.grey.bounds());
        // Calibration is true to a pixel or two, so ink that lies so little outside is read with the rest.
        let slack = 2.max(row.height() / 8);
        let own = row.shared(inside.grown(slack, whole.height()));
        let limit = inside.union(own.grown(2, 2)).shared(whole);
        let mut place = LineBox::around(own, limit);
        // Grain or moiré can hide the edges of a minus. The engine must still see all the room where one could stand.
        if around.contrast.noise > NOISE_THAT_HIDES_MARKS {
            place.view.left = limit.left.max(place.view.left - own.height() * 2 / 5);
            place.clear = place.view;
        }
        let line = around.cut(place);
        let Some(line) = (if may_have_caret { line.without_caret(inside.height()) } else { Some(line) }) else {
            return;
        };
        let all = around.continued(row);
        if all.left < own.left || all.right > own.right {
            let side = if all.left < own.left { "left" } else { "right" };
            let line = around.cut(LineBox::around(all, Bounds::new(whole.columns(), line.place.view.rows())));
            self.overhangs.push(Overhang { index: self.lines.len(), side, line, cuts_glyph: own != row });
        }
        // A reflection beside the text may hide more of it. Around light text, pure white is only the text.
        let band = around.contrast.smooth.crop(Bounds::new(inside.columns(), row.rows()));
        if line.ink.is_dark && has_reflection(&band) && fades_out(&line) {
            self.flaw = Some(REFLECTION.into());
        }
        self.lines.push(line);
    }
}

/// Whether the background is burnt out at one end of the text, and not at the other.
fn fades_out(line: &Line) -> bool {
    let (grey, text) = (GrayF32::brightness(&line.pixels), line.ink.text);
    let [left, right] = [text.left - text.height() / 3, text.right + text.height() / 3]
        .map(|x| quantile(grey.within(Bounds::new(x..x + 1, text.rows())), 0.5));
    left.max(right) > 245.0 && left.min(right) < 215.0
}

impl Surroundings {
    fn cut(&self, place: LineBox) -> Line {
        Line::cut(&self.picture.image, place, self.contrast.noise)
    }

    /// Whether a mark belongs to the box, and not to a neighbouring line or the field's frame.
    fn is_own(&self, mark: &Mark) -> bool {
        let (inside, bounds) = (self.inside, mark.bounds);
        let shared = bounds.shared(inside);
        let is_in = shared.width() > 1.min(bounds.width() - 1) && 10 * shared.height() >= 7 * bounds.height();
        let at_side = bounds.left < inside.left + 4 || bounds.right > inside.right - 4;
        let at_rim = bounds.top <= inside.top + 1 || bounds.bottom >= inside.bottom - 1;
        let is_frame = at_side && bounds.height() >= inside.height() - 3 || at_rim && bounds.height() <= 4;
        is_in && !is_frame
    }

    /// The boxes of the rows of ink, from top to bottom.
    fn rows(&self) -> Vec<Bounds> {
        let mut own: Vec<&Mark> = self.marks.iter().filter(|mark| self.is_own(mark)).collect();
        // A faint speck is dust or noise, but a faint word is a word.
        let strongest = own.iter().map(|mark| mark.strength).fold(0.0, f32::max);
        let least = |mark: &Mark| if mark.bounds.height() >= 8 { 0.6 * FAINT_MARK } else { FAINT_MARK } * strongest;
        own.retain(|mark| mark.strength >= least(mark));
        // A few faint specks or slivers are the texture of an empty screen.
        if strongest < 2.2 * FAINTEST_EDGE && own.iter().all(|mark| mark.bounds.width().min(mark.bounds.height()) <= 5)
        {
            own.clear();
        }
        own.sort_by_key(|mark| -mark.bounds.height());
        let (mut rows, count) = (Vec::<Bounds>::new(), own.len());
        for bounds in own.into_iter().map(|mark| mark.bounds) {
            let is_accent = |row: &Bounds| {
                2 * bounds.height() <= row.height() + 2 && -row.shared(bounds).height() <= row.height() * 3 / 10
            };
            let fitting = rows.iter_mut().filter(|row| row.is_same_row(bounds) || is_accent(row));
            match fitting.max_by_key(|row| row.shared(bounds).height()) {
                Some(row) => *row = row.union(bounds),
                None => rows.push(bounds),
            }
        }
        rows.sort_by_key(|row| row.top + row.bottom);
        Bounds::join_neighbours(&mut rows, Bounds::is_same_row);
        // Far lower than the text and on the box's edge, it is a scrap of a neighbouring line or of a frame.
        let tallest = rows.iter().map(|row| row.height()).max().unwrap_or(0);
        let at_rim = |row: &Bounds| row.top <= self.inside.top + 2 || row.bottom >= self.inside.bottom - 2;
        rows.retain(|row| 5 * row.height() > 2 * tallest || !at_rim(row));
        joined_if_only_points(rows, count)
    }

    /// A row with all the ink of the box at its height, also such as did not count as a mark.
    fn widened(&self, row: Bounds) -> Bounds {
        let peak = |x: i32, rows| self.contrast.range.peak(Bounds::new(x..x + 1, rows));
        let least = (0.35 * self.contrast.range.peak(row)).max(3.5 * self.contrast.noise);
        let (core, reach) = (row.grown(0, -row.height() / 5), (row.height() / 4).max(4));
        // A frame may end at the edge of the box.
        let above = (row.top - reach).max(self.inside.top + 1).min(row.top - 4);
        let below = (row.bottom + reach).min(self.inside.bottom - 2).max(row.bottom + 3);
        let runs_through = |x: i32| {
            let outside = [above, below].map(|y| (-1..=1).map(|step| peak(x + step, y..y + 1)).fold(0.0, f32::max));
            let enough = 0.5 * peak(x, core.rows());
            // The side of a selection may end with the text at one end.
            let is_unbroken = row.rows().all(|y| peak(x, y..y + 1) > enough);
            outside[0].min(outside[1]) > enough || is_unbroken && outside[0].max(outside[1]) > enough
        };
        let is_ink = |x: &i32| peak(*x, core.rows()) >= least && !runs_through(*x);
        let columns = || self.inside.grown(-5, 0).columns().filter(is_ink);
        // The contrast of a stroke reaches two or three pixels beyond it.
        let (left, right) =
            (columns().next().map_or(row.left, |x| x + 2), columns().next_back().map_or(row.right, |x| x - 1));
        Bounds::new(
            if left < row.left - 2 { left } else { row.left }..if right > row.right + 2 { right } else { row.right },
            row.rows(),
        )
    }

    /// A row with the marks outside the box that follow it as closely as the letters of a word do.
    fn continued(&self, row: Bounds) -> Bounds {
        let strength = self.contrast.range.peak(row);
        let follows = |mark: &&Mark| {
            let in_line = row.grown(0, row.height() / 4).shared(mark.bounds).height() == mark.bounds.height();
            in_line && -row.shared(mark.bounds).width() <= row.height() * 3 / 10 && mark.strength > 0.4 * strength
        };
        self.marks
            .iter()
            .filter(follows)
            .fold(row, |all, mark| all.union(Bounds::new(mark.bounds.columns(), row.rows())))
    }

    /// A box that holds a good part of some glyphs is not empty.
    fn cut_line(&self) -> Option<String> {
        let middle = self.inside.grown(-4, -self.inside.height() / 4);
        let is_cut = |mark: &&Mark| {
            !self.is_own(mark) && mark.bounds.meets(middle) && mark.bounds.width() < self.inside.width() - 6
        };
        let cut = self.marks.iter().filter(is_cut).find(|mark| mark.bounds.height() < self.inside.height() - 3)?;
        Some(clipped(if cut.bounds.top < self.inside.top { "top" } else { "bottom" }))
    }
}

/// With no letter to hold them together, the points and dashes of `--:--` or `÷` lie in rows of their own.
fn joined_if_only_points(rows: Vec<Bounds>, marks: usize) -> Vec<Bounds> {
    let Some(all) = rows.iter().copied().reduce(Bounds::union) else { return rows };
    let are_flat = |most: i32| rows.len() <= 3 && rows.iter().all(|row| 3 * row.height() <= most);
    let is_one_sign = marks <= 3 && are_flat(all.width()) && 2 * all.height() <= 3 * all.width();
    if is_one_sign || are_flat(all.width().min(36)) && all.height() <= 30 { vec![all] } else { rows }
}
