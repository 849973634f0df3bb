//! Joins the pages of a list into one, by the rows that they share.

use crate::base::Rect;
use crate::vision;

/// Rows that lie this close have not moved, in screen units.
pub const SLACK: f32 = 4.0;
/// A header may stick to this share of the list's top, and a footer to that share of its bottom.
const STICKY: (f32, f32) = (0.22, 0.12);

#[derive(Clone, Default)]
pub struct ListRow {
    /// On the screen, in the page that it was seen on.
    pub area: Rect,
    pub text: String,
    pub sure: bool,
    pub highlighted: bool,
    /// Whether it is the row that is searched for. Nothing if the picture leaves doubt.
    pub(super) wanted: Option<bool>,
    /// The list's edge may hide part of it.
    pub(super) cut: bool,
    /// Its box in the whole list.
    pub(super) place: Rect,
}

/// How a page lies to the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    /// The list has moved up by this much.
    By(f32),
    /// The rows are so alike that several distances fit. This is the likeliest.
    Ambiguous(f32),
    /// They have no row in common.
    Unknown,
}

pub struct Pages {
    area: Rect,
    /// The page in view.
    pub page: Vec<ListRow>,
    /// How far each page lies below the first.
    offsets: Vec<f32>,
    /// All rows that have been seen, from the top.
    pub rows: Vec<ListRow>,
}

impl Pages {
    pub fn new(area: Rect) -> Pages {
        Pages { area, page: Vec::new(), offsets: Vec::new(), rows: Vec::new() }
    }

    fn may_stick(&self, row: &ListRow) -> bool {
        let share = (row.area.centre().y - self.area.y) / self.area.height;
        share < STICKY.0 || share > 1.0 - STICKY.1
    }

    /// The distance that the shared rows agree on. `expected` is how far the list was dragged.
    pub fn shift_to(&self, new: &[ListRow], expected: f32) -> Shift {
        if self.page.is_empty() {
            return if self.rows.is_empty() { Shift::By(0.0) } else { Shift::Unknown };
        }
        let pairs = || self.page.iter().flat_map(|a| new.iter().map(move |b| (a, b))).filter(|(a, b)| !a.cut && !b.cut);
        let distance = |(a, b): (&ListRow, &ListRow)| a.area.centre().y - b.area.centre().y;
        let is_level = |a: Rect, b: Rect| (a.x - b.x).abs().min((a.centre().x - b.centre().x).abs()) <= SLACK;
        // How many rows agree with a distance, and how many contradict it.
        let votes = |shift: f32| {
            let level = pairs().filter(|&(a, b)| (distance((a, b)) - shift).abs() <= SLACK && is_level(a.area, b.area));
            let contradicts = |(a, b): &(&ListRow, &ListRow)| {
                a.sure && b.sure && (shift.abs() <= SLACK || !self.may_stick(a) && !self.may_stick(b))
            };
            let (equal, others): (Vec<_>, Vec<_>) = level.partition(|(a, b)| a.text == b.text);
            (equal.len() as i32, others.into_iter().filter(contradicts).count() as i32)
        };
        let mut shifts: Vec<f32> = pairs().filter(|(a, b)| a.text == b.text).map(distance).collect();
        shifts.sort_by(f32::total_cmp);
        shifts.dedup_by(|a, b| (*a - *b).abs() <= SLACK / 2.0);
        let rated: Vec<(f32, (i32, i32))> = shifts.into_iter().map(|shift| (shift, votes(shift))).collect();
        let support = |(_, (agreeing, contradicting)): &&(f32, (i32, i32))| agreeing - 2 * contradicting;
        let Some(&(best, _)) = rated.iter().filter(|it| support(it) > 0).max_by_key(support) else {
            return Shift::Unknown;
        };
        // Only a distance that the drag can have caused is a rival.
        let is_rival = |&(shift, (agreeing, contradicting)): &(f32, (i32, i32))| {
            let is_possible = shift * expected >= 0.0 && shift.abs() <= 1.3 * expected.abs();
            is_possible && (shift - best).abs() > 2.0 * SLACK && agreeing >= 2 && contradicting == 0
        };
        let has_stood = best.abs() <= SLACK && !self.is_full();
        if rated.iter().any(is_rival) && !has_stood { Shift::Ambiguous(best) } else { Shift::By(best) }
    }

    /// Whether the page in view has no room for another row.
    pub fn is_full(&self) -> bool {
        self.page.last().is_some_and(|last| self.area.bottom() - last.area.bottom() <= last.area.height * 2.0)
    }

    /// Adds the page that is now in view. Near an edge, where a header may hide rows, another page is believed.
    pub fn add(&mut self, mut page: Vec<ListRow>, shift: f32) {
        let offset = self.offsets.last().map_or(0.0, |last| last + shift);
        page.iter_mut().for_each(|row| row.place = Rect { y: row.area.y + offset, ..row.area });
        let middle = self.area.centre().y;
        let is_shown_better = |row: &ListRow, offset: f32| {
            (row.place.centre().y - offset - middle).abs() + SLACK < (row.area.centre().y - middle).abs()
        };
        let mut rows = std::mem::take(&mut self.rows);
        rows.retain(|row| !(self.may_stick(row) && is_shown_better(row, offset)));
        for row in &page {
            let rank = |row: &ListRow| (!row.cut, row.wanted.is_some(), row.sure);
            let same = |known: &ListRow| known.place.overlaps(row.place);
            let is_known = self.may_stick(row) && self.offsets.iter().any(|&offset| is_shown_better(row, offset));
            if !is_known && !rows.iter().any(|known| same(known) && rank(known) >= rank(row)) {
                rows.retain(|known| !same(known));
                rows.push(row.clone());
            }
        }
        rows.sort_by(|a, b| a.place.centre().y.total_cmp(&b.place.centre().y));
        (self.rows, self.page) = (rows, page);
        self.offsets.push(offset);
    }

    /// The rows so far, with the texts of one row joined.
    pub fn lines(&self) -> Vec<ListRow> {
        let join = |line: &[ListRow]| {
            let mut parts: Vec<&ListRow> = line.iter().collect();
            parts.sort_by(|a, b| a.place.x.total_cmp(&b.place.x));
            let text = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" ");
            ListRow { text, sure: parts.iter().all(|part| part.sure), ..parts[0].clone() }
        };
        self.rows.chunk_by(|a, b| vision::is_same_row(a.place, b.place)).map(join).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AREA: Rect = Rect::new(0.0, 0.0, 200.0, 400.0);
    const PITCH: f32 = 40.0;

    /// What shows of a list that is scrolled so far. With `sticky`, its first row stays at the top.
    fn view(items: &[String], scrolled: f32, sticky: bool) -> Vec<ListRow> {
        let row = |(index, text): (usize, &String)| {
            let y = 12.0 + PITCH * index as f32 - if sticky && index == 0 { 0.0 } else { scrolled };
            let is_hidden = !(0.0..=AREA.height - 16.0).contains(&y) || sticky && index > 0 && y < PITCH;
            (!is_hidden).then(|| ListRow {
                area: Rect::new(8.0, y, 90.0, 16.0),
                text: text.clone(),
                sure: true,
                ..ListRow::default()
            })
        };
        items.iter().enumerate().filter_map(row).collect()
    }

    #[test]
    fn pages_join_into_the_whole_list_from_any_start_with_or_without_a_sticky_header() {
        let mut rng = fastrand::Rng::with_seed(8);
        for round in 0..200 {
            let items: Vec<String> = (0..rng.usize(11..40)).map(|index| format!("item {index}")).collect();
            let end = PITCH * items.len() as f32 - AREA.height;
            let (mut pages, mut scrolled, sticky) = (Pages::new(AREA), (rng.f32() * end).round(), round % 2 == 0);
            pages.add(view(&items, scrolled, sticky), 0.0);
            for drag in [[-220.0; 8], [220.0; 8]].concat() {
                let before = scrolled;
                scrolled = (scrolled + drag * (0.8 + 0.3 * rng.f32())).round().clamp(0.0, end);
                let page = view(&items, scrolled, sticky);
                let Shift::By(shift) = pages.shift_to(&page, drag) else { panic!("no shift in round {round}") };
                assert!((shift - (scrolled - before)).abs() <= SLACK, "round {round}");
                pages.add(page, shift);
            }
            assert_eq!(pages.lines().into_iter().map(|row| row.text).collect::<Vec<_>>(), items, "round {round}");
        }
    }

    #[test]
    fn pages_of_equal_rows_are_not_joined_by_a_guess() {
        let items = vec!["Unknown caller".to_string(); 30];
        let mut pages = Pages::new(AREA);
        pages.add(view(&items, 0.0, false), 0.0);
        assert!(matches!(pages.shift_to(&view(&items, 240.0, false), 240.0), Shift::Ambiguous(_)));
    }
}
