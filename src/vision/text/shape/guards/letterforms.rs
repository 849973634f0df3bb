//! Checks case, accents and look-alikes by the heights, widths and dots of letters.

use super::{InkLine, Objection, Weight, deepest_dip};
use crate::vision::pixels::gray::{Blob, Bounds, mean};
use crate::vision::text::shape::cells::GlyphInk;
use crate::vision::text::shape::letters::{Kind, differs_only_in_size, plain};

impl InkLine<'_> {
    /// The column with most ink below the height of `x`.
    fn stem(&self, cell: &GlyphInk) -> Option<i32> {
        let rows = (self.base(cell) - 0.6 * self.size) as i32..self.base(cell) as i32;
        let ink = |x: &i32| (100.0 * self.ink.ink.within(Bounds::new(*x..x + 1, rows.clone())).sum::<f32>()) as i32;
        (cell.columns.start as i32..cell.columns.end as i32).max_by_key(ink)
    }

    /// Another glyph in one's place, if the picture is good enough to say so.
    fn swap(&self, index: usize, glyph: char) -> Option<(std::ops::Range<usize>, char)> {
        self.is_sharp().then_some((index..index + 1, glyph))
    }

    /// The flag of a `1` is long and hangs down; the serif of an `l` is short or level.
    pub(super) fn flag(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let stem = "1lI".contains(glyph).then(|| self.stem(cell))??;
        if glyph == '1' {
            let beside = stem - (0.19 * self.size).round() as i32;
            let head = self
                .ink
                .ink
                .peak(Bounds::new(beside..beside + 1, cell.top as i32..(cell.top + 0.45 * self.size) as i32));
            let waist = self.ink.ink.at(beside, (cell.top + 0.65 * self.size) as i32);
            // Only the `1` of a segment display is a plain bar, and it is in two pieces.
            let is_bar = head < waist + 0.07 && waist < 0.5 && self.is_one_piece(cell);
            // A hairline flag is easily lost, and among other digits there is no doubt.
            let in_number = self.text.iter().any(|glyph| ('2'..='9').contains(glyph));
            return self.object("\"1\" lacks its flag".into(), self.swap(index, 'l')).filter(|_| is_bar && !in_number);
        }
        let in_head = |x: &usize| self.ink.columns[*x].reach.is_some_and(|(top, _)| top < cell.top + 0.45 * self.size);
        let tip = (cell.columns.start..stem as usize).find(in_head).filter(|_| self.stands_free(cell))?;
        // Only a font of fixed width makes its `l` as wide as its `n`.
        let small = self.usual_width("acenosu", index);
        let too_wide = glyph == 'l'
            && small > 0.0
            && self.usual_width("CDGHNOQU", index) > 1.15 * small
            && cell.columns.len() as f32 > 0.85 * small;
        let (long, hang) = (stem as f32 - tip as f32, self.ink.cell(tip..tip + 3).top - cell.top);
        self.object(
            format!("\"{glyph}\" has the flag of a \"1\""),
            self.swap(index, '1').filter(|_| hang >= 0.08 * self.size),
        )
        .filter(|_| long >= 0.25 * self.size && (hang >= 0.045 * self.size || too_wide))
    }

    /// An engine that has no label for a glyph reads a simpler one: `%` for `‰`, `<` for `≤`, `ă` for `ặ`.
    pub(super) fn unread_part(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let own =
            Bounds::new(cell.columns.start as i32..cell.columns.end as i32, cell.top as i32..cell.bottom as i32 + 1);
        let has_more = match glyph {
            '%' => {
                let gaps = self.ink.ink.crop(own.grown(2, 2)).map(|ink| -ink);
                let is_hole = |gap: &&Blob| gap.points.len() >= 4 && gaps.bounds().grown(-1, -1).holds(gap.bounds);
                gaps.blobs(-0.5).iter().filter(is_hole).count() >= 3
            }
            '<' | '>' => {
                let tip = if glyph == '<' { own.left + own.width() / 5 } else { own.right - 1 - own.width() / 5 };
                deepest_dip(&self.ink.ink.within(Bounds::new(tip..tip + 1, own.rows())).collect::<Vec<_>>()) > 0.55
            }
            _ if "aeiouAEIOU".contains(plain(glyph))
                && !matches!(glyph, 'Ạ'..='ỹ' | 'ą' | 'ę' | 'į' | 'ų' | 'Ą' | 'Ę') =>
            {
                let below = self.peak_between(cell.middle(), cell, -0.3, -0.14);
                self.baseline.is_some() && self.ink.noise < 0.005 && self.ink.scale < 1.5 && below > 0.7
            }
            _ => false,
        };
        has_more.then(|| Objection::firm(format!("the ink has a part that \"{glyph}\" lacks")))
    }

    /// The gap under its dot tells `i` from `I` and `l`. After `f` the dot may be part of a ligature.
    pub(super) fn dot(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if !"iIl".contains(glyph) || index > 0 && "fFT".contains(self.text[index - 1]) {
            return None;
        }
        let (base, x) = (self.base(cell), self.stem(cell)?);
        let at = |y: i32| self.ink.ink.peak(Bounds::new(x - 1..x + 2, y..y + 1));
        let between =
            |low: f32, high: f32| ((base - high * self.size) as i32..=(base - low * self.size) as i32).map(at);
        let has_gap = deepest_dip(&between(0.35, 1.25).collect::<Vec<_>>()) > 0.2 + 2.0 * self.ink.noise;
        // Blur fills the gap, but leaves the ink there at about half of the stem's. Grain makes dents in an `I` too.
        let most = if self.ink.noise > 0.028 { 0.7 } else { 0.8 };
        let is_solid = between(0.65, 0.85).fold(f32::MAX, f32::min) > most * mean(between(0.3, 0.5));
        match glyph {
            'i' if is_solid => self.object("\"i\" lacks its dot".into(), None),
            'I' | 'l' if has_gap => self.object(format!("\"{glyph}\" has a dot"), None),
            _ => None,
        }
    }

    /// Height tells `c` from `C` and `u` from `ü`.
    pub(super) fn wrong_height(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let height = self.own_height(index);
        let tall = self.usual_height(Kind::Tall, index);
        let short = self.usual_height(Kind::Short, index);
        // From 0 at the height of `x` to 1 at that of a capital. What is higher than in any font is clutter.
        let (low, high) = match (short, tall) {
            (Some(short), Some(tall)) if tall > 1.12 * short => (short, tall.min(1.5 * short)),
            (_, Some(tall)) => (0.77 * tall, tall),
            (Some(short), None) => (short, short / 0.77),
            (None, None) => {
                let bare = self.kinds[index] == Kind::Accented && self.is_sharp() && self.is_one_piece(cell);
                return self.object(format!("\"{glyph}\" lacks its accent"), None).filter(|_| bare);
            }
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
                let objection =
                    self.object(format!("\"{glyph}\" is too low for a capital"), recased(rise < 0.2).or(small))?;
                Some(if differs_only_in_size(glyph) {
                    Objection { weight: Weight::Strong, ..objection }
                } else {
                    objection
                })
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

    pub(super) fn is_one_piece(&self, cell: &GlyphInk) -> bool {
        deepest_dip(&self.profile(cell)) < 0.25
    }

    /// The strongest ink in each row of a cell.
    fn profile(&self, cell: &GlyphInk) -> Vec<f32> {
        (cell.top as i32..cell.bottom as i32).map(|y| self.peak_in_row(cell, y)).collect()
    }

    fn peak_in_row(&self, cell: &GlyphInk, y: i32) -> f32 {
        self.ink.ink.peak(Bounds::new(cell.columns.start as i32..cell.columns.end as i32, y..y + 1))
    }

    /// Whether the ink above a short letter's height is parted from the rest.
    fn has_accent(&self, cell: &GlyphInk, short: f32) -> bool {
        let waist = (self.base(cell) - short) as i32;
        (waist - 2..=waist + 1).any(|y| self.peak_in_row(cell, y) < 0.35)
    }

    /// `0` is narrow and `O` is round, unless all glyphs are equally wide.
    pub(super) fn look_alike(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if !("0O".contains(glyph) || self.text == ['o']) {
            return None;
        }
        let (digit, usual) = (self.usual_width("235689", index), self.digit_width(index));
        let width = cell.columns.len() as f32;
        let round = width / cell.height();
        let is_wide = |(glyph, cell): (&char, &GlyphInk)| {
            "ABDGHKMNQRUVWXY".contains(*glyph) && cell.columns.len() as f32 > 1.25 * digit
        };
        let proportional = digit > 0.0 && self.text.iter().zip(self.cells).any(is_wide);
        // Fonts of fixed width mark their zero with a dot or a slash.
        let centre = |rise: f32| self.ink.ink.at(cell.middle() as i32, (cell.bottom - rise * cell.height()) as i32);
        let has_dot = centre(0.5) > 0.5 && centre(0.5) > centre(0.27).min(centre(0.73)) + 0.2 && round < 0.8;
        match glyph {
            'o' | 'O' if self.text.len() == 1 && (round < 0.76 || has_dot) => {
                self.object(format!("\"{glyph}\" has the shape of a zero"), Some((0..1, '0')))
            }
            // No `O` has a stroke through its middle.
            '0' if centre(0.5) > 0.6 => None,
            '0' if round > if usual == 0.0 { 0.88 } else { 0.8 } && width > 1.22 * usual && self.stands_free(cell) => {
                self.object("\"0\" is as round as an \"O\"".into(), self.swap(index, 'O'))
            }
            'O' if self.is_sharp()
                && (has_dot
                    || proportional && width < 1.08 * digit
                    || self.text.iter().any(char::is_ascii_digit)
                        && width < 0.9 * self.usual_width("CDGHNQU", index)) =>
            {
                self.object("\"O\" has the shape of a zero".into(), Some((index..index + 1, '0')))
            }
            _ => None,
        }
    }

    fn stands_free(&self, cell: &GlyphInk) -> bool {
        let is_clear = |x: usize| self.ink.columns.get(x).is_none_or(|column| column.reach.is_none());
        is_clear(cell.columns.start.wrapping_sub(1)) && is_clear(cell.columns.end)
    }
}
