//! The ways in which ink can contradict a reading.

use super::cells::{Cell, Silhouette};
use super::letters::{Kind, differs_only_in_size, kind_of, plain, sits, width_of};
use crate::vision::plane::{Blob, Bounds, quantile};

#[derive(Clone, Debug)]
pub struct Objection {
    pub why: String,
    /// The reading put right, where the ink leaves no doubt about how.
    pub mended: Option<Vec<char>>,
}

/// The first thing in the ink that speaks against a text whose glyphs take up these cells.
pub fn objection(ink: &Silhouette, text: &[char], cells: &[Cell]) -> Option<Objection> {
    if text.is_empty() {
        return Some(Objection { why: "there is ink that the reading does not explain".into(), mended: None });
    }
    if let Some(index) = cells.iter().position(|cell| cell.columns.is_empty()) {
        return Some(Objection { why: format!("there is no ink for \"{}\"", text[index]), mended: None });
    }
    let line = Line::new(ink, text, cells);
    let guards = [
        Line::stray_mark,
        Line::misplaced_mark,
        Line::two_in_one,
        Line::sliver,
        Line::wide_digit,
        Line::dot,
        Line::flag,
        Line::wrong_height,
        Line::look_alike,
    ];
    guards.into_iter().find_map(|guard| (0..text.len()).find_map(|index| guard(&line, index)))
}

struct Line<'a> {
    ink: &'a Silhouette,
    text: &'a [char],
    cells: &'a [Cell],
    kinds: Vec<Kind>,
    /// Its row at column 0, and its slope; unknown if no glyph sits on it.
    baseline: Option<(f32, f32)>,
    /// The height of a capital.
    size: f32,
}

impl<'a> Line<'a> {
    fn new(ink: &'a Silhouette, text: &'a [char], cells: &'a [Cell]) -> Line<'a> {
        let sitting: Vec<&Cell> =
            cells.iter().zip(text).filter(|(_, glyph)| sits(**glyph)).map(|(cell, _)| cell).collect();
        let apart = sitting.iter().zip(&sitting[sitting.len() / 2..]).filter(|(a, b)| b.middle() - a.middle() > 40.0);
        let slope =
            quantile(apart.map(|(a, b)| (b.bottom - a.bottom) / (b.middle() - a.middle())), 0.5).clamp(-0.03, 0.03);
        let start = quantile(sitting.iter().map(|cell| cell.bottom - slope * cell.middle()), 0.5);
        let kinds = text.iter().map(|&glyph| kind_of(glyph)).collect();
        let mut line =
            Line { ink, text, cells, kinds, baseline: (!sitting.is_empty()).then_some((start, slope)), size: 24.0 };
        let short = line.usual_height(Kind::Short, text.len()).map(|short| short / 0.75);
        line.size = line.usual_height(Kind::Tall, text.len()).or(short).unwrap_or(24.0).max(8.0);
        line
    }

    fn base(&self, cell: &Cell) -> f32 {
        self.baseline.map_or(cell.bottom, |(start, slope)| start + slope * cell.middle())
    }

    /// How far the lower and upper end of a cell stand above the baseline, in capitals.
    fn reach(&self, cell: &Cell) -> (f32, f32) {
        ((self.base(cell) - cell.bottom) / self.size, (self.base(cell) - cell.top) / self.size)
    }

    /// Of the glyphs of a kind, but for one. Those whose case the engine had to guess count only if they are all.
    fn usual_height(&self, kind: Kind, except: usize) -> Option<f32> {
        let all: Vec<usize> =
            (0..self.text.len()).filter(|&index| index != except && self.kinds[index] == kind).collect();
        let sure: Vec<usize> = all.iter().copied().filter(|&index| !differs_only_in_size(self.text[index])).collect();
        let chosen = if sure.is_empty() { all } else { sure };
        let heights = || chosen.iter().map(|&index| self.base(&self.cells[index]) - self.cells[index].top);
        (!chosen.is_empty()).then(|| (quantile(heights(), 0.49) + quantile(heights(), 0.51)) / 2.0)
    }

    fn object(&self, why: String, mend: Option<(std::ops::Range<usize>, char)>) -> Option<Objection> {
        let mended = mend.map(|(place, glyph)| [&self.text[..place.start], &[glyph], &self.text[place.end..]].concat());
        Some(Objection { why, mended })
    }

    /// A minus or a point that the reading lacks ends up at one side of a neighbour's cell.
    fn stray_mark(&self, index: usize) -> Option<Objection> {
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
            let ring = self
                .flat_end(&inward, (0.4, 1.4))
                .filter(|_| !"°%\"'*^?ijfrPTFYVW7".contains(glyph) && plain(glyph) == glyph);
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

    /// Marks in a row, as in `...`, are easily miscounted.
    fn second_mark(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let peaks: Vec<f32> = self.ink.columns[cell.columns.clone()].iter().map(|column| column.peak).collect();
        if deepest_dip(&peaks) < (2.5 * self.ink.noise).max(0.12)
            || cell.columns.len() as f32 <= 0.4 * self.size
            || glyph == '_'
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
    fn dip_around(&self, part: &Cell) -> f32 {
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
    fn misplaced_mark(&self, index: usize) -> Option<Objection> {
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
            _ if self.baseline.is_none() || centre.columns.is_empty() => true,
            Kind::Point | Kind::Dash if self.is_scrap(index) => false,
            Kind::Dash if index == 0 && self.ink.noise > 0.025 && cell.columns.len() as f32 > 0.2 * self.size => true,
            Kind::Dash => bottom > 0.05 && top < 0.8,
            Kind::Point if glyph == '.' => top < 0.45 && bottom > -0.14,
            Kind::Point if glyph == ',' => top < 0.45 && self.reach(cell).0 < -0.03,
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
        index > 0 && (width < 0.1 || width < 0.25 && last && self.ink.noise < 0.06) && self.dip_around(cell) == 0.0
    }

    /// Digits are about equally wide, so a wider one has run into a mark.
    fn wide_digit(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let digit = self.digit_width(index);
        let most = if glyph == '4' { 1.55 } else { 1.42 } * digit + 1.0;
        if !(glyph.is_ascii_digit() && digit > 0.0 && cell.columns.len() as f32 > most) {
            return None;
        }
        self.object(format!("there is more ink than \"{glyph}\" needs"), None)
    }

    /// Of the digits of ordinary width, but for one; 0 if there are none.
    fn digit_width(&self, except: usize) -> f32 {
        self.usual_width("02356789", except)
    }

    fn usual_width(&self, glyphs: &str, except: usize) -> f32 {
        let others = (0..self.text.len()).filter(|&other| other != except && glyphs.contains(self.text[other]));
        quantile(others.map(|other| self.cells[other].columns.len() as f32), 0.5)
    }

    /// The column with most ink below the height of `x`.
    fn stem(&self, cell: &Cell) -> Option<i32> {
        let rows = (self.base(cell) - 0.6 * self.size) as i32..self.base(cell) as i32;
        let ink = |x: &i32| (100.0 * self.ink.ink.within(Bounds::new(*x..x + 1, rows.clone())).sum::<f32>()) as i32;
        (cell.columns.start as i32..cell.columns.end as i32).max_by_key(ink)
    }

    /// The flag of a `1` is long and hangs down; the serif of an `l` is short or level.
    fn flag(&self, index: usize) -> Option<Objection> {
        let cell = self.cells.get(index).filter(|cell| self.text[index] == 'l' && self.stands_free(cell))?;
        let stem = self.stem(cell)? as usize;
        let in_head = |x: &usize| self.ink.columns[*x].reach.is_some_and(|(top, _)| top < cell.top + 0.45 * self.size);
        let tip = (cell.columns.start..stem).find(in_head).filter(|tip| (stem - tip) as f32 >= 0.27 * self.size)?;
        let hang = self.ink.cell(tip..tip + 3).top - cell.top;
        self.object("\"l\" has the flag of a \"1\"".into(), None).filter(|_| hang >= 0.045 * self.size)
    }

    /// The gap under its dot tells `i` from `I` and `l`. After `f` the dot may be part of a ligature.
    fn dot(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if !"iIl".contains(glyph) || index > 0 && "fFT".contains(self.text[index - 1]) {
            return None;
        }
        let (base, x) = (self.base(cell), self.stem(cell)?);
        let rows = (base - 1.25 * self.size) as i32..(base - 0.35 * self.size) as i32;
        let dip =
            deepest_dip(&rows.map(|y| self.ink.ink.peak(Bounds::new(x - 1..x + 2, y..y + 1))).collect::<Vec<_>>());
        match glyph {
            'i' if dip < 0.02 && self.ink.scale < 1.9 && self.ink.noise < 0.024 => {
                self.object("\"i\" lacks its dot".into(), None)
            }
            'I' | 'l' if dip > 0.2 + 2.0 * self.ink.noise => self.object(format!("\"{glyph}\" has a dot"), None),
            _ => None,
        }
    }

    /// Of two like glyphs in a row, engines may see one.
    fn two_in_one(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if glyph == '/' {
            let row = (cell.top + 0.5 * cell.height()) as i32;
            let across: Vec<f32> = cell.columns.clone().map(|x| self.ink.ink.at(x as i32, row)).collect();
            let double = deepest_dip(&across) > 0.35 && cell.columns.len() as f32 > 0.6 * self.size;
            return self.object("there is a stroke beside \"/\"".into(), None).filter(|_| double);
        }
        let gap = cell.columns.clone().find(|&x| self.ink.columns[x].peak < 0.12)?;
        let parts = [cell.columns.start..gap, gap..cell.columns.end].map(|columns| self.ink.cell(columns));
        let whole_glyphs = parts.iter().all(|part| part.height() > 0.6 * self.size);
        if !(whole_glyphs && plain(glyph).is_ascii_graphic() && !"\"%".contains(glyph)) {
            return None;
        }
        self.object(format!("there are two glyphs where the reading has \"{glyph}\""), None)
    }

    /// An engine that wavers between two readings of a glyph may give both.
    fn sliver(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let is_letter = matches!(self.kinds[index], Kind::Short | Kind::Tall | Kind::Accented | Kind::AccentedCapital);
        let narrow = (cell.columns.len() as f32) < 0.5 * width_of(glyph) * self.size
            && !"1frtJ".contains(glyph)
            && width_of(glyph) > 0.3;
        let quote = "\"'`".contains(glyph) && self.baseline.is_some() && self.reach(cell).0 < 0.35;
        if !(is_letter && (narrow || cell.height() < 0.45 * self.size) || quote) {
            return None;
        }
        self.object(format!("the ink for \"{glyph}\" has another shape"), None)
    }

    /// Height tells `c` from `C` and `u` from `ü`.
    fn wrong_height(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        // The outer columns may hold the edge of a taller neighbour.
        let tops = self.ink.columns[cell.columns.clone()].iter().flat_map(|column| column.reach).map(|reach| reach.0);
        let height = self.base(cell) - quantile(tops, if self.kinds[index] == Kind::Short { 0.25 } else { 0.1 });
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
    fn look_alike(&self, index: usize) -> Option<Objection> {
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

    /// Whether the picture is good enough for the ink to put a reading right, and not only to doubt it.
    fn is_sharp(&self) -> bool {
        self.ink.scale < 2.2 && self.ink.noise < 0.04
    }

    fn stands_free(&self, cell: &Cell) -> bool {
        let is_clear = |x: usize| self.ink.columns.get(x).is_none_or(|column| column.reach.is_none());
        is_clear(cell.columns.start.wrapping_sub(1)) && is_clear(cell.columns.end)
    }
}

/// How far a row of values falls between two higher ones.
fn deepest_dip(values: &[f32]) -> f32 {
    let most = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
    (0..values.len()).map(|at| most(&values[..at]).min(most(&values[at..])) - values[at]).fold(0.0, f32::max)
}
