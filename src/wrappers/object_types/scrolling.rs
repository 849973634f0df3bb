//! Scrolls through a list. It joins pages by the rows that they share, so it knows when it has seen every row.

use crate::base::{Outcome, Point, Problem, Rect, Value, Verdict};
use crate::device::step_result::StepResult;
use crate::device::{Device, FrameQuery, Observation, only};
use crate::gui_map::SettingsReader;
use crate::rig::Gesture;
use crate::vision;

/// The share of the list's height that one drag moves it, so that pages overlap.
const STRIDE: f32 = 0.6;
/// The most pages in each direction, because a list can be endless.
const MAX_PAGES: usize = 200;
/// Rows that lie this close have not moved, in screen units.
const SLACK: f32 = 4.0;
/// A list may jump back once, when it wraps round or is reloaded. If it does so twice, it scrolls the wrong way.
const WRONG_WAY_PAGES: usize = 2;

/// Buttons that scroll a list which cannot be dragged.
#[derive(Clone, Copy)]
pub struct ScrollButtons {
    up: Option<Point>,
    down: Option<Point>,
}

impl ScrollButtons {
    pub fn read(settings: &mut SettingsReader) -> Result<ScrollButtons, Problem> {
        Ok(ScrollButtons { up: settings.placed("up")?, down: settings.placed("down")? })
    }
}

#[derive(Clone)]
pub struct ListRow {
    /// On the screen, in the page that it was seen on.
    pub area: Rect,
    pub text: String,
    pub sure: bool,
    pub highlighted: bool,
    /// Whether it is the row that is searched for. Nothing if the picture leaves doubt.
    wanted: Option<bool>,
    /// The list's edge may hide part of it.
    cut: bool,
    /// Its box in the whole list.
    place: Rect,
}

/// What is searched for.
#[derive(Clone, Copy)]
pub enum SearchTarget<'a> {
    Text(&'a Value),
    /// A `<<not …>>` that every row must meet. A row that does not is given time to go, as on any slow device.
    Unwanted(&'a Value),
    Highlighted,
    Position(usize),
    Everything,
}

pub struct Scroller<'a> {
    device: &'a mut Device,
    buttons: ScrollButtons,
    area: Rect,
    page: Vec<ListRow>,
    /// The last picture that was read, and its rows.
    last_read: Option<(vision::Picture, Vec<ListRow>)>,
    /// How far the page lies below the first that was seen.
    offset: f32,
    /// All rows that have been seen, from the top.
    pub rows: Vec<ListRow>,
    has_moved: bool,
    /// Two pages had no row in common, so rows between them may have been missed.
    has_gap: bool,
}

impl<'a> Scroller<'a> {
    pub fn new(device: &'a mut Device, buttons: ScrollButtons, area: Rect) -> Scroller<'a> {
        Scroller {
            device,
            buttons,
            area,
            page: Vec::new(),
            last_read: None,
            offset: 0.0,
            rows: Vec::new(),
            has_moved: false,
            has_gap: false,
        }
    }

    /// The row with a text, brought into view.
    pub fn find(&mut self, text: &Value) -> StepResult<ListRow> {
        let found = self.seek(SearchTarget::Text(text))?;
        Ok(found
            .ok_or_else(|| Verdict::failed(format!("\"{text}\" is not among the list's {} rows", self.rows.len())))?)
    }

    /// Scrolls until a wanted row is in view. It gives nothing only if the whole list has been seen and read.
    pub fn seek(&mut self, target: SearchTarget) -> StepResult<Option<ListRow>> {
        // Positions count from the top, so it must be found first.
        let from_top = matches!(target, SearchTarget::Position(_) | SearchTarget::Everything);
        self.turn_page(target)?;
        for downward in [!from_top, from_top] {
            let (mut stuck, mut wrong_way) = (0, 0);
            for pages in 0.. {
                if let Some(row) = self.wanted_row(target, downward)? {
                    return Ok(Some(row));
                }
                // Twice, because a drag that the screen missed looks like the end.
                if stuck == 2 {
                    break;
                }
                if pages == MAX_PAGES {
                    return Err(Verdict::unreadable(format!("the list has no end within {MAX_PAGES} pages")).into());
                }
                let (page, offset) = (self.page.clone(), self.offset);
                self.scroll(downward)?;
                stuck = if self.turn_page(target)? { 0 } else { stuck + 1 };
                let moved_down = self.offset - offset;
                wrong_way = if moved_down.abs() > SLACK && (moved_down > 0.0) != downward { wrong_way + 1 } else { 0 };
                if wrong_way == WRONG_WAY_PAGES {
                    return Err(
                        Verdict::unreadable("the list moves the wrong way; check `up` and `down` in the map").into()
                    );
                }
                self.confirm_same_list(&page)?;
            }
        }
        self.prove_complete(target).map(|()| None)
    }

    /// A drag that is taken for a tap opens another screen, on which nothing more may be pressed.
    fn confirm_same_list(&mut self, page_before: &[ListRow]) -> StepResult<()> {
        let was_there = |row: &ListRow| page_before.iter().any(|old| old.text == row.text);
        if page_before.is_empty() || self.page.iter().any(was_there) {
            return Ok(());
        }
        // Buttons may turn a whole page, and a drag may fling the list. Then the screen must still be the same.
        if !self.page.is_empty() && (self.device.knows_screen() || self.buttons.down.is_some()) {
            return self.device.confirm_screen();
        }
        let why = "all rows went away when the list was scrolled, so another screen may have opened; \
                   if the list only jumps, give its screen a `shows` text in the map";
        Err(Verdict::unreadable(why).into())
    }

    fn wanted_row(&self, target: SearchTarget, downward: bool) -> StepResult<Option<ListRow>> {
        if let SearchTarget::Position(position) = target {
            let row = self.lines().into_iter().nth(position).filter(|_| downward && !self.has_gap);
            let in_view =
                |row: ListRow| self.page.iter().find(|shown| !shown.cut && shown.place.overlaps(row.place)).cloned();
            return Ok(row.and_then(in_view));
        }
        let rows: Vec<&ListRow> = self.page.iter().filter(|row| row.wanted == Some(true)).collect();
        if let (SearchTarget::Text(Value::Plain(text) | Value::Literal(text)), 2..) = (target, rows.len()) {
            only(&rows.iter().map(|row| row.area).collect::<Vec<_>>(), &format!("\"{text}\""))?;
        }
        Ok(rows.first().map(|row| (*row).clone()))
    }

    /// The rows so far, with the texts of one row joined.
    pub fn lines(&self) -> Vec<ListRow> {
        let mut lines: Vec<ListRow> = Vec::new();
        for line in self.rows.chunk_by(|a, b| vision::is_same_row(a.place, b.place)) {
            let mut parts: Vec<&ListRow> = line.iter().collect();
            parts.sort_by(|a, b| a.place.x.total_cmp(&b.place.x));
            let text = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" ");
            lines.push(ListRow { text, sure: parts.iter().all(|part| part.sure), ..parts[0].clone() });
        }
        lines
    }

    /// Fails unless every row of the list has been seen and read.
    fn prove_complete(&self, target: SearchTarget) -> StepResult<()> {
        let spare = |last: &ListRow| self.area.bottom() - last.area.bottom() > last.area.height * 2.0;
        let in_doubt =
            |row: &&ListRow| if matches!(target, SearchTarget::Everything) { !row.sure } else { row.wanted.is_none() };
        let doubt = if self.has_gap {
            "the list jumped, so rows may have been missed".into()
        } else if !self.has_moved && !self.page.last().is_none_or(spare) {
            "the list fills its box but does not scroll, so it may have more rows; give it up and down buttons in the map".into()
        } else if let Some(row) = self.rows.iter().find(in_doubt) {
            format!("a row that looks like \"{}\" cannot be read for certain", row.text)
        } else {
            return Ok(());
        };
        Err(Verdict::unreadable(doubt).into())
    }

    fn scroll(&mut self, downward: bool) -> StepResult<()> {
        if let Some(button) = if downward { self.buttons.down } else { self.buttons.up } {
            return self.device.tap(button);
        }
        let [top, bottom]: [Point; 2] = [-STRIDE, STRIDE].map(|way| self.area.at(0.5, 0.5 + way / 2.0));
        self.device.touch(if downward { Gesture::Drag(bottom, top) } else { Gesture::Drag(top, bottom) })
    }

    /// Reads what is in view and joins it to the rest. Says whether the list has moved.
    fn turn_page(&mut self, target: SearchTarget) -> StepResult<bool> {
        let mut last = self.last_read.take();
        let mut page = self.device.observe(Observation::over(self.area), |query| {
            // Reading the same picture again would only give noise another chance.
            let page = match last.take().filter(|(old, _)| !vision::differs(old, query.picture, query.area)) {
                Some((_, page)) => page,
                None => read_page(query, target),
            };
            last = Some((query.picture.clone(), page.clone()));
            match page.iter().find(|row| row.wanted == Some(true)) {
                Some(row) if matches!(target, SearchTarget::Unwanted(_)) => {
                    Err(Verdict::compared(false, &row.text).into())
                }
                _ => Ok(page),
            }
        })?;
        self.last_read = last;
        let shift = shift(&self.page, &page);
        let moved = shift.map_or(!(self.page.is_empty() || page.is_empty()), |shift| shift.abs() > SLACK);
        self.has_gap |= shift.is_none() && !self.rows.is_empty();
        self.has_moved |= moved;
        self.offset += shift.unwrap_or_default();
        for row in &mut page {
            row.place.y += self.offset;
            let rank = |row: &ListRow| (!row.cut, row.wanted.is_some(), row.sure);
            let same = |known: &ListRow| known.place.overlaps(row.place);
            if !self.rows.iter().any(|known| same(known) && rank(known) >= rank(row)) {
                self.rows.retain(|known| !same(known));
                self.rows.push(row.clone());
            }
        }
        self.rows.sort_by(|a, b| a.place.centre().y.total_cmp(&b.place.centre().y));
        self.page = page;
        Ok(moved)
    }
}

fn read_page(query: &mut FrameQuery, target: SearchTarget) -> Vec<ListRow> {
    let list = query.area;
    let lines = query.words(list);
    let highlighted = vision::highlighted(query.picture, &lines.iter().map(|line| line.area).collect::<Vec<_>>(), list);
    let is_pass = |verdict: Verdict| (verdict.outcome != Outcome::Unreadable).then(|| verdict.is_pass());
    let row = |(line, highlighted): (vision::FoundText, bool)| {
        let cut = line.area.y < list.y + 2.0 || line.area.bottom() > list.bottom() - 2.0;
        let text_box = line.area.grown(line.area.height * 0.25).clipped(list);
        let wanted = match target {
            _ if cut => None,
            SearchTarget::Text(value) if line.sure => is_pass(value.verdict(&line.text)),
            SearchTarget::Unwanted(value) if line.sure => is_pass(value.verdict(&line.text)).map(|allowed| !allowed),
            SearchTarget::Text(value) => is_pass(query.judge(text_box, value)),
            SearchTarget::Unwanted(value) => value.unwanted().and_then(|value| is_pass(query.judge(text_box, &value))),
            SearchTarget::Highlighted => Some(highlighted),
            SearchTarget::Position(_) | SearchTarget::Everything => Some(false),
        };
        ListRow {
            area: line.area,
            place: line.area,
            sure: line.sure && !cut,
            text: line.text,
            highlighted,
            wanted,
            cut,
        }
    };
    lines.into_iter().zip(highlighted).map(row).collect()
}

/// How far the list has moved up between two pages: the one distance that the rows they share agree on.
fn shift(old: &[ListRow], new: &[ListRow]) -> Option<f32> {
    let pairs = || old.iter().flat_map(|a| new.iter().map(move |b| (a, b))).filter(|(a, b)| !a.cut && !b.cut);
    let distance = |(a, b): (&ListRow, &ListRow)| a.area.centre().y - b.area.centre().y;
    let support = |shift: f32| -> i32 {
        let level =
            pairs().filter(|(a, b)| (distance((a, b)) - shift).abs() <= SLACK && (a.area.x - b.area.x).abs() <= SLACK);
        level.map(|(a, b)| if a.text == b.text { 1 } else { -2 * i32::from(a.sure && b.sure) }).sum()
    };
    let shifts = pairs().filter(|(a, b)| a.text == b.text).map(distance);
    shifts
        .map(|shift| (support(shift), shift))
        .filter(|(support, _)| *support > 0)
        .max_by_key(|(support, _)| *support)
        .map(|(_, shift)| shift)
}
