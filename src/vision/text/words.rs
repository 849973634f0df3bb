//! Divides the best reading of a line into words, and finds the ink of each.

use std::ops::Range;

use super::lattice::Scan;
use super::line::Line;
use super::reading::{Part, spelt_out};
use super::thresholds::CLEAR_WORD;
use crate::vision::pixels::gray::Bounds;

#[derive(Clone, Debug)]
pub struct Word {
    pub glyphs: Vec<char>,
    /// The column at which each glyph begins, and at which the last ends.
    cuts: Vec<f32>,
    /// Where its ink lies in the line, and in the picture.
    ink: Bounds,
    pub place: Bounds,
    /// The logarithm of its chance per glyph.
    pub confidence: f32,
    /// It is a checkbox, a radio button or a switch that the engine has read as something.
    pub is_mark: bool,
}

impl Word {
    /// The part of the line that some of its glyphs take up.
    pub fn part(&self, glyphs: Range<usize>) -> Part {
        let columns = self.cuts[glyphs.start]..self.cuts[glyphs.end];
        let left = self.ink.left.max(columns.start as i32);
        let right = self.ink.right.min(columns.end as i32 + 1).max(left + 1);
        Part { ink: Bounds::new(left..right, self.ink.rows()), columns }
    }

    pub fn is_clear_text(&self) -> bool {
        self.glyphs.iter().all(|glyph| glyph.is_ascii_alphanumeric()) && self.confidence > CLEAR_WORD
    }

    /// Whether an engine may have read this in a checkbox, a radio button or a switch.
    pub fn may_be_mark(&self) -> bool {
        let has_sign = self.glyphs.iter().any(|glyph| "-+±".contains(*glyph));
        let letters = self.glyphs.iter().filter(|glyph| glyph.is_ascii_alphanumeric()).count();
        let is_text = letters >= 2 && self.confidence > CLEAR_WORD;
        !has_sign && self.glyphs.len() <= 3 && !is_text
    }

    /// The height that a capital would have in it.
    pub fn capital_height(&self) -> f32 {
        let is_short = self.glyphs.iter().all(|glyph| "acegmnopqrsuvwxyz.,-".contains(*glyph));
        let descends = self.glyphs.iter().any(|glyph| "gjpqy()[]@".contains(*glyph));
        self.ink.height() as f32 / (if is_short { 0.75 } else { 1.0 } + if descends { 0.27 } else { 0.0 })
    }
}

/// Whether the engine has read an icon as this glyph: an arrow, a shape, a checkbox or a picture.
pub fn is_icon(glyph: char) -> bool {
    matches!(glyph, '•' | '←'..='⇿' | '⊕'..='⯿' | '【' | '】' | '\u{1f000}'..)
}

pub fn words(line: &Line, scan: &Scan) -> Vec<Word> {
    let (mut path, text) = (scan.lattice.best_path(), line.ink.text);
    // An engine may see the ring of `℃` a second time as `°`.
    path.dedup_by(|next, ring| {
        let is_twice = ring.0 == '°' && "℃℉".contains(next.0);
        if is_twice {
            *ring = (next.0, ring.1.start..next.1.end);
        }
        is_twice
    });
    let centres: Vec<f32> = path.iter().map(|(_, steps)| scan.column(steps)).collect();
    let profile = Profile::of(line);
    let is_asian = |glyph: &char| ('\u{3040}'..'\u{a000}').contains(glyph);
    let asian_glyphs = path.iter().filter(|(glyph, _)| is_asian(glyph)).count();
    let gaps: Vec<Range<i32>> = centres.windows(2).map(|pair| profile.widest_gap(pair[0], pair[1])).collect();
    // A rule beside a text is read as a dash, but it runs on to the end of the view.
    let is_rule = |at: usize| {
        let runs_on = at == 0 && text.left <= 1 || at + 1 == path.len() && text.right >= line.ink.smooth.width - 1;
        runs_on && "-–—_一".contains(path[at].0)
    };
    // The side of a frame is read as a bar or a bracket, but it is higher than the capital after it.
    let begins_with_frame = || {
        let height =
            |at: usize| line.ink.within(centres[at] as i32 - 3..centres[at] as i32 + 3).map_or(0, Bounds::height);
        "|[".contains(path[0].0) && path.iter().all(|(glyph, _)| *glyph != ']') && 5 * height(0) >= 6 * height(1)
    };
    let is_blank = |at: usize| {
        let chance = scan.lattice.blank_chance(path[at].1.end..path[at + 1].1.start);
        let (pair, gap) = ([path[at].0, path[at + 1].0], gaps[at].len() as f32 / text.height() as f32);
        let narrow = pair.iter().filter(|glyph| "1iIl.,:;".contains(**glyph)).count() as f32;
        // A checkbox may stand closer to its label than a blank would.
        let begins_word = pair[1].is_uppercase() && path.get(at + 2).is_some_and(|(glyph, _)| glyph.is_lowercase());
        let is_square = (0.6..1.3).contains(&((gaps[at].start - text.left) as f32 / text.height() as f32));
        let after_ring = at <= 1 && begins_word && is_square && gap > 0.17;
        // Beside Latin text, a single Chinese character is how the engine reads an icon.
        let stands_out =
            |at: usize| is_icon(path[at].0) || is_asian(&path[at].0) && asian_glyphs == 1 && path.len() > 3;
        let is_icon_edge = stands_out(at) != stands_out(at + 1);
        let is_frame_edge = is_rule(at) || is_rule(at + 1) || at == 0 && begins_word && begins_with_frame();
        is_frame_edge
            || chance > 0.8
            || chance > 0.4 && gap > 0.15
            || gap > 0.45 + 0.15 * narrow
            || after_ring
            || is_icon_edge
    };
    // Each cut lies between the steps of its two glyphs.
    let cut = |at: usize| {
        let (after, before) = (path[at].1.end, path[at + 1].1.start);
        ((gaps[at].start + gaps[at].end) as f32 / 2.0)
            .clamp(scan.column(&(after..after)), scan.column(&(before..before)))
    };
    let ends = (1..=path.len()).filter(|&end| end == path.len() || is_blank(end - 1));
    let word = |Range { start, end }: Range<usize>| {
        let from = if start == 0 { 0 } else { gaps[start - 1].end };
        let to = if end == path.len() { i32::MAX } else { gaps[end - 1].start };
        let mut columns = profile.extent(centres[start], centres[end - 1], from..to);
        if path[start].0.is_ascii_digit() {
            columns.start = profile.sign_before(columns.start, from);
        }
        let ink = line.ink.within(columns.clone()).unwrap_or(Bounds::new(columns, text.rows()));
        let reach = 0.4 * text.height() as f32;
        let (first, last) = (path[start].1.start, path[end - 1].1.end);
        let left = (ink.left as f32 - reach).min(scan.column(&(first..first)));
        let right = (ink.right as f32 + reach).max(scan.column(&(last..last)));
        let (mut glyphs, mut cuts) = (Vec::new(), vec![if start == 0 { left } else { left.max(cut(start - 1)) }]);
        for (at, (glyph, _)) in path.iter().enumerate().take(end).skip(start) {
            glyphs.extend(spelt_out(&[*glyph]));
            cuts.resize(glyphs.len() + 1, if at + 1 == path.len() { right } else { right.min(cut(at)) });
        }
        let confidence = scan.part(&(cuts[0]..cuts[glyphs.len()])).best().1;
        Word { glyphs, cuts, ink, place: line.in_picture(ink), confidence, is_mark: false }
    };
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).map(word).collect()
}

/// Which columns of a line have ink.
pub struct Profile<'a> {
    line: &'a Line,
    /// The strongest ink in each column.
    peaks: Vec<f32>,
    least: f32,
}

impl Profile<'_> {
    pub fn of(line: &Line) -> Profile<'_> {
        let ink = &line.ink;
        let peaks = (0..ink.smooth.width).map(|x| ink.smooth.peak(Bounds::new(x..x + 1, ink.text.rows()))).collect();
        Profile { line, peaks, least: ink.faintest().max(0.35) }
    }

    fn peak(&self, x: i32) -> f32 {
        self.peaks.get(x as usize).copied().unwrap_or(0.0)
    }

    /// The stretches of ink within some columns. Those that are at most `gap` columns apart count as one.
    pub fn stretches(&self, columns: Range<i32>, gap: i32) -> Vec<Range<i32>> {
        let inked =
            (columns.start.max(0)..columns.end.min(self.peaks.len() as i32)).filter(|&x| self.peak(x) >= self.least);
        let inked: Vec<i32> = inked.collect();
        inked.chunk_by(|a, b| b - a <= gap + 1).map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }

    /// The widest gap between the centres of two glyphs. If there is none, it is empty and lies where the ink is weakest.
    fn widest_gap(&self, left: f32, right: f32) -> Range<i32> {
        let slack = self.line.ink.text.height() / 6;
        let (left, right) = (left as i32, right as i32);
        let stretches = self.stretches(0..i32::MAX, 0);
        let gaps = stretches.windows(2).map(|pair| pair[0].end..pair[1].start);
        let between = gaps.filter(|gap| (left - slack..=right + slack).contains(&((gap.start + gap.end) / 2)));
        between.max_by_key(|gap| (gap.end.min(right) - gap.start.max(left), gap.len())).unwrap_or_else(|| {
            let weakest = (left..=right).min_by(|&a, &b| self.peak(a).total_cmp(&self.peak(b))).unwrap_or(left);
            weakest..weakest
        })
    }

    /// The ink from a word's first glyph to its last. Ink that stands apart from these is an icon that was not read.
    fn extent(&self, first: f32, last: f32, limits: Range<i32>) -> Range<i32> {
        let height = self.line.ink.text.height();
        let stretches = self.stretches(limits, height / 4);
        let nearest = |x: i32| stretches.iter().min_by_key(|stretch| (stretch.start - x).max(x - stretch.end).max(0));
        let (first, last) = (first as i32, last as i32);
        match nearest(first).zip(nearest(last)) {
            Some((left, right)) => left.start..right.end,
            None => first - height / 3..last + height / 3 + 1,
        }
    }

    /// Where a number begins, with the flat mark before it that may be a minus which the engine dropped.
    fn sign_before(&self, start: i32, limit: i32) -> i32 {
        let height = self.line.ink.text.height();
        let before = self.stretches(limit..start, 0).pop().filter(|mark| start - mark.end < height);
        let mark = before.and_then(|columns| self.line.ink.within(columns));
        mark.filter(|mark| 5 * mark.height() < 2 * height && mark.width() > mark.height())
            .map_or(start, |mark| mark.left)
    }
}
