//! Checks signs, points and other small marks: those that a reading lacks, and those that it made up.

use super::{InkLine, Objection, deepest_dip};
use crate::vision::pixels::gray::{Blob, Bounds};
use crate::vision::text::shape::cells::GlyphInk;
use crate::vision::text::shape::letters::{Kind, plain};

impl InkLine<'_> {
    /// A minus or a point that the reading lacks ends up at one side of a neighbour's cell.
    pub(super) fn stray_mark(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if self.baseline.is_none() && self.text.len() > 1
            || !glyph.is_ascii_graphic() && plain(glyph) == glyph && glyph != '°'
        {
            return None;
        }
        if matches!(self.kinds[index], Kind::Point | Kind::Dash) || ":;=".contains(glyph) {
            return self.second_mark(index);
        }
        let forward: Vec<usize> = cell.columns.clone().collect();
        let backward: Vec<usize> = cell.columns.clone().rev().collect();
        [(forward, index, "before"), (backward, index + 1, "after")].into_iter().find_map(|(inward, place, side)| {
            let dash = self
                .flat_end(&inward, (0.12, if self.kinds[index] == Kind::Short { 0.6 } else { 0.72 }))
                .filter(|_| !"+=<>~*({})[]#÷$".contains(glyph));
            let point = self.flat_end(&inward, (-0.4, 0.36));
            let ring = self.flat_end(&inward, (0.4, 1.4)).filter(|_| {
                !"°%\"'*^?ijvwyTYVW7".contains(glyph)
                    && !("frPF".contains(glyph) && (place > index || glyph.is_lowercase()))
                    && plain(glyph) == glyph
                    && ![('9', index), ('/', index + 1)].contains(&(glyph, place))
            });
            if ring.is_some_and(|(width, depth)| width >= 0.2 && depth >= 0.35) {
                return self.object(format!("there is a raised mark {side} \"{glyph}\""), None);
            }
            // A stroke of the glyph itself, like the bar of a 4 or the foot of an L, has no dip before the rest.
            // Some glyphs end in a knob on a hairline.
            let knob = if place == index { "JjAay/4vw" } else { "LrRatlvwy" }.contains(plain(glyph));
            let dip = (2.5 * self.ink.noise).max(if knob { 0.4 } else { 0.1 });
            let long = if place == 0 && glyph.is_ascii_digit() && glyph != '4' { 0.22 } else { 0.42 };
            if let Some((width, depth)) =
                dash.filter(|&(width, depth)| width >= long && glyph != 'r' || depth >= dip && width >= 0.2)
            {
                let clear = width >= 0.25 && depth >= dip.max(0.25);
                return self
                    .object(format!("there is a dash {side} \"{glyph}\""), clear.then_some((place..place, '-')));
            }
            let (width, depth) =
                point.filter(|&(width, depth)| depth >= dip && width >= if depth >= 0.35 { 0.09 } else { 0.15 })?;
            // Where hairlines are very fine, the knob of a `J` or a `3` stands apart as a point would.
            let is_ruled_out =
                |mark: &char| (self.ruled_out)(&[&self.text[..place], &[*mark], &self.text[place..]].concat());
            if self.ink.noise < 0.03 && ['.', ','].iter().all(is_ruled_out) {
                return None;
            }
            let beside = if place == index { index.checked_sub(1) } else { Some(index + 1) };
            let beside = beside.and_then(|other| self.text.get(other)).filter(|_| depth >= 0.25 && width >= 0.12);
            let in_number = glyph.is_ascii_digit() && beside.is_some_and(char::is_ascii_digit) && self.is_sharp();
            let foot = inward[..3.min(inward.len())]
                .iter()
                .map(|&x| self.reach(&self.ink.cell(x..x + 1)).0)
                .fold(1.0, f32::min);
            let mark = if beside == Some(&'.') { Some('.') } else { (in_number && foot < -0.15).then_some(',') };
            self.object(format!("there is a point or comma {side} \"{glyph}\""), mark.map(|mark| (place..place, mark)))
        })
    }

    /// Whether kerning has tucked a point under the bar of a `7`, where the outline does not show it.
    fn has_tucked_point(&self, index: usize) -> bool {
        let Some(cell) = self.cells.get(index).filter(|_| self.text[index] == '7') else { return false };
        let is_point = |blob: &Blob| {
            let (place, base) = (blob.bounds.rect(), self.base(cell));
            let is_under = (cell.middle()..cell.middle() + 0.6 * self.size).contains(&place.centre().x);
            is_under && blob.points.len() >= 6 && place.y > base - 0.3 * self.size && place.y < base
        };
        self.ink.ink.blobs(0.6).iter().any(is_point)
    }

    /// Marks in a row, as in `...`, are easily miscounted.
    fn second_mark(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let peaks: Vec<f32> = self.ink.columns[cell.columns.clone()].iter().map(|column| column.peak).collect();
        if deepest_dip(&peaks) < (2.5 * self.ink.noise).max(0.12)
            || cell.columns.len() as f32 <= 0.4 * self.size
            || glyph == '_'
            // The bar of a `4` begins at the height of a minus.
            || glyph == '-' && self.text.get(index + 1) == Some(&'4') && cell.columns.len() as f32 <= 0.7 * self.size
        {
            return None;
        }
        let points = glyph == '.' && self.reach(cell).1 < 0.4 && self.reach(cell).0 > -0.12;
        self.object(format!("there is another mark beside \"{glyph}\""), points.then_some((index..index, '.')))
    }

    /// If the ink at one end of a cell keeps within a band above the baseline: how wide that part is, in capitals,
    /// and how deep the ink dips in that band before the rest of the cell.
    fn flat_end(&self, inward: &[usize], (low, high): (f32, f32)) -> Option<(f32, f32)> {
        let in_band = |x: &&usize| {
            let column = self.ink.cell(**x..**x + 1);
            let (bottom, top) = self.reach(&column);
            column.columns.is_empty() || bottom >= low && top <= high && top - bottom < 0.6
        };
        let length = inward.iter().take_while(in_band).count();
        let end = self.ink.cell(*inward[..length].iter().min()?..inward[..length].iter().max()? + 1);
        Some((end.columns.len() as f32 / self.size, self.dip_around(&end)))
    }

    /// How far the ink must fall from the peak of a part before it is joined to ink above or below that part.
    fn dip_around(&self, part: &GlyphInk) -> f32 {
        let own =
            Bounds::new(part.columns.start as i32..part.columns.end as i32, part.top as i32..part.bottom as i32 + 1);
        if part.columns.is_empty() {
            return 0.0;
        }
        let around = own.grown(5, 3);
        let (ink, own) = (self.ink.ink.crop(around), own.moved(-around.left, -around.top));
        let peak = ink.peak(own);
        let is_apart = |dip: &f32| {
            let is_own = |blob: &Blob| blob.points.iter().any(|&(x, y)| ink.at(x, y) == peak);
            ink.blobs(peak - dip)
                .into_iter()
                .find(is_own)
                .is_some_and(|blob| own.grown(3, 2).union(blob.bounds) == own.grown(3, 2))
        };
        [0.08, 0.12, 0.18, 0.25, 0.35, 0.5].into_iter().take_while(is_apart).last().unwrap_or(0.0)
    }

    /// A point or a dash that the engine supplied from habit has a slice of a neighbour for its ink.
    pub(super) fn misplaced_mark(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let flat = cell.columns.len() as f32 / cell.height();
        let centre = self.ink.cell(cell.middle() as usize..cell.middle() as usize + 1);
        let (bottom, top) = self.reach(&centre);
        let fits = match self.kinds[index] {
            Kind::Dash if self.text.len() == 1 => flat > 1.25,
            Kind::Point if self.text.len() == 1 => glyph != '.' || (0.7..1.3).contains(&flat),
            Kind::Tall if self.text.len() == 1 && flat > 1.7 => {
                return self.object(
                    format!("the ink for \"{glyph}\" is flat"),
                    (self.ink.noise < 0.05).then_some((0..1, '-')),
                );
            }
            // Magnified to the height of a line, a point or a sign may read as a digit. None is as wide as it is high.
            Kind::Tall if self.text.len() == 1 && glyph.is_ascii_digit() => flat < 0.97,
            _ if self.baseline.is_none() || centre.columns.is_empty() => true,
            Kind::Point if glyph == '.' && self.has_tucked_point(index.wrapping_sub(1)) && bottom > -0.14 => true,
            Kind::Point | Kind::Dash if self.is_scrap(index) => false,
            Kind::Dash if index == 0 && self.ink.noise > 0.025 && cell.columns.len() as f32 > 0.2 * self.size => true,
            Kind::Dash => bottom > 0.05 && top < 0.8,
            Kind::Point if glyph == '.' => top < 0.45 && bottom > -0.14,
            Kind::Point if glyph == ',' => top < 0.45 && self.reach(cell).0 < -0.03,
            // Tesseract sees a quotation mark in the shoulder of a first or last letter.
            _ if "\"'`‘’".contains(glyph) && (index == 0 || index + 1 == self.text.len()) => {
                self.dip_around(cell) > 0.0
            }
            _ if glyph == ':' && index == 0 => !self.is_one_piece(cell),
            _ if glyph == ':' => self.reach(cell).1 > 0.45,
            _ => true,
        };
        if fits { None } else { self.object(format!("the ink for \"{glyph}\" has another shape"), None) }
    }

    /// Whether a mark's ink is only the tip of its neighbour. Before a text it is taken for a mark all the same:
    /// a minus is the last thing to explain away.
    fn is_scrap(&self, index: usize) -> bool {
        let cell = &self.cells[index];
        let width = cell.columns.len() as f32 / self.size;
        let last = index + 1 == self.text.len();
        index > 0 && (width < 0.1 || width < 0.19 && last && self.ink.noise < 0.06) && self.dip_around(cell) == 0.0
    }
}
