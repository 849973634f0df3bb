//! Case, accents and look-alikes, told by the heights, widths and dots of letters.

use super::{Line, Objection, deepest_dip};
use crate::vision::plane::Bounds;
use crate::vision::shape::cells::Cell;
use crate::vision::shape::letters::{Kind, differs_only_in_size};

impl Line<'_> {
    /// The column with most ink below the height of `x`.
    fn stem(&self, cell: &Cell) -> Option<i32> {
        let rows = (self.base(cell) - 0.6 * self.size) as i32..self.base(cell) as i32;
        let ink = |x: &i32| (100.0 * self.ink.ink.within(Bounds::new(*x..x + 1, rows.clone())).sum::<f32>()) as i32;
        (cell.columns.start as i32..cell.columns.end as i32).max_by_key(ink)
    }

    /// The flag of a `1` is long and hangs down; the serif of an `l` is short or level.
    pub(super) fn flag(&self, index: usize) -> Option<Objection> {
        let cell = self.cells.get(index).filter(|cell| self.text[index] == 'l' && self.stands_free(cell))?;
        let stem = self.stem(cell)? as usize;
        let in_head = |x: &usize| self.ink.columns[*x].reach.is_some_and(|(top, _)| top < cell.top + 0.45 * self.size);
        let tip = (cell.columns.start..stem).find(in_head).filter(|tip| (stem - tip) as f32 >= 0.25 * self.size)?;
        // Only a font of fixed width makes its `l` as wide as its `n`.
        let small = self.usual_width("acenosu", index);
        let too_wide = small > 0.0
            && self.usual_width("CDGHNOQU", index) > 1.15 * small
            && cell.columns.len() as f32 > 0.85 * small;
        let hang = self.ink.cell(tip..tip + 3).top - cell.top;
        self.object("\"l\" has the flag of a \"1\"".into(), None).filter(|_| hang >= 0.045 * self.size || too_wide)
    }

    /// The gap under its dot tells `i` from `I` and `l`. After `f` the dot may be part of a ligature.
    pub(super) fn dot(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if !"iIl".contains(glyph) || index > 0 && "fFT".contains(self.text[index - 1]) {
            return None;
        }
        let (base, x) = (self.base(cell), self.stem(cell)?);
        let rows = (base - 1.25 * self.size) as i32..(base - 0.35 * self.size) as i32;
        let dip =
            deepest_dip(&rows.map(|y| self.ink.ink.peak(Bounds::new(x - 1..x + 2, y..y + 1))).collect::<Vec<_>>());
        // Blur fills the gap, but leaves the ink there weaker than in the stem.
        let at = |rise: f32| self.ink.ink.at(x, (base - rise * self.size) as i32);
        let solid = at(0.72).min(at(0.82)) >= 0.88 * at(0.4);
        // In large text the gap is plain even through some noise.
        let large = self.ink.scale < 1.3 && self.ink.noise < 0.035 && at(0.72).min(at(0.82)) < 1.15 * at(0.4);
        let small = self.ink.scale < 1.9 && self.ink.noise < 0.024;
        match glyph {
            'i' if solid && (small && dip < 0.02 || large && dip < 0.06) => {
                self.object("\"i\" lacks its dot".into(), None)
            }
            'I' | 'l' if dip > 0.2 + 2.0 * self.ink.noise => self.object(format!("\"{glyph}\" has a dot"), None),
            _ => None,
        }
    }

    /// Height tells `c` from `C` and `u` from `ü`.
    pub(super) fn wrong_height(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let height = self.own_height(index);
        let tall = self.usual_height(Kind::Tall, index);
        let short = self.usual_height(Kind::Short, index);
        // From 0 at the height of `x` to 1 at that of a capital.
        let (low, high) = match (short, tall) {
            (Some(short), Some(tall)) if tall > 1.12 * short => (short, tall),
            (_, Some(tall)) => (0.77 * tall, tall),
            (Some(short), None) => (short, short / 0.77),
            (None, None) => return None,
        };
        let rise = (height - low) / (high - low);
        let other_case = if glyph.is_lowercase() { glyph.to_ascii_uppercase() } else { glyph.to_ascii_lowercase() };
        let recased = |clear: bool| {
            (clear && self.is_sharp() && differs_only_in_size(glyph)).then_some((index..index + 1, other_case))
        };
        match self.kinds[index] {
            Kind::Short if rise > if self.is_sharp() { 0.6 } else { 0.7 } && !"gmpqr".contains(glyph) => {
                let is_capital = rise > 0.65 && !self.has_accent(cell, low);
                self.object(format!("\"{glyph}\" is too high: it has an accent, or is a capital"), recased(is_capital))
            }
            Kind::Tall if rise < 0.35 && glyph.is_ascii_uppercase() && (self.is_sharp() || !"JL".contains(glyph)) => {
                let small = (rise < 0.2 && glyph == 'M').then_some((index..index + 1, 'm'));
                self.object(format!("\"{glyph}\" is too low for a capital"), recased(rise < 0.2).or(small))
            }
            Kind::Tall if rise < 0.2 && glyph == '0' && short.is_some() => {
                self.object("\"0\" is as low as an \"o\"".into(), None)
            }
            Kind::Tall if rise > 1.8 && "AEOU".contains(glyph) => {
                self.object(format!("\"{glyph}\" has an accent"), None)
            }
            Kind::Accented if rise < 0.3 => self.object(format!("\"{glyph}\" lacks its accent"), None),
            Kind::AccentedCapital if rise < 1.3 => {
                self.object(format!("\"{glyph}\" lacks its accent, or is no capital"), None)
            }
            _ => None,
        }
    }

    /// Whether the ink above a short letter's height is parted from the rest.
    fn has_accent(&self, cell: &Cell, short: f32) -> bool {
        let across =
            |y: i32| self.ink.ink.peak(Bounds::new(cell.columns.start as i32..cell.columns.end as i32, y..y + 1));
        let waist = (self.base(cell) - short) as i32;
        (waist - 2..=waist + 1).any(|y| across(y) < 0.35)
    }

    /// `0` is narrow and `O` is round, unless all glyphs are equally wide.
    pub(super) fn look_alike(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if self.text.len() == 1 && "oO".contains(glyph) && (cell.columns.len() as f32) < 0.76 * cell.height() {
            return self.object(format!("\"{glyph}\" is as narrow as a zero"), Some((0..1, '0')));
        }
        if !"0O".contains(glyph) {
            return None;
        }
        let (digit, usual) = (self.usual_width("235689", index), self.digit_width(index));
        let width = cell.columns.len() as f32;
        let round = width / cell.height();
        let is_wide = |(glyph, cell): (&char, &Cell)| {
            "ABDGHKMNQRUVWXY".contains(*glyph) && cell.columns.len() as f32 > 1.25 * digit
        };
        let proportional = digit > 0.0 && self.text.iter().zip(self.cells).any(is_wide);
        // Fonts of fixed width mark their zero with a dot or a slash.
        let centre = |rise: f32| self.ink.ink.at(cell.middle() as i32, (cell.bottom - rise * cell.height()) as i32);
        let has_dot = centre(0.5) > 0.5 && centre(0.5) > centre(0.27).min(centre(0.73)) + 0.2 && round < 0.8;
        match glyph {
            '0' if round > if usual == 0.0 { 0.88 } else { 0.8 } && width > 1.22 * usual && self.stands_free(cell) => {
                self.object("\"0\" is as round as an \"O\"".into(), None)
            }
            'O' if self.is_sharp()
                && (has_dot
                    || proportional && width < 1.08 * digit
                    || digit > 0.0 && width < 0.9 * self.usual_width("CDGHNQU", index)) =>
            {
                self.object("\"O\" has the shape of a zero".into(), Some((index..index + 1, '0')))
            }
            _ => None,
        }
    }

    fn stands_free(&self, cell: &Cell) -> bool {
        let is_clear = |x: usize| self.ink.columns.get(x).is_none_or(|column| column.reach.is_none());
        is_clear(cell.columns.start.wrapping_sub(1)) && is_clear(cell.columns.end)
    }
}
