//! Scrolls through a list. It joins pages by the rows that they share, so it knows when it has seen every row.

mod pages;

pub use pages::ListRow;

use crate::base::{Outcome, Point, Problem, Rect, Value, Verdict};
use crate::device::step_result::StepResult;
use crate::device::{Device, FrameQuery, Observation, only};
use crate::gui_map::SettingsReader;
use crate::rig::Gesture;
use crate::vision;
use pages::{Pages, SLACK, Shift};

/// The share of the list's height that one drag moves it, so that pages overlap.
const STRIDE: f32 = 0.6;
/// The most pages in each direction, because a list can be endless.
const MAX_PAGES: usize = 200;
/// A list that moves further than the finger is dragged less far, down to this share.
const SHORTEST_STRIDE: f32 = 0.15;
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
    pub pages: Pages,
    stride: f32,
    /// The last picture that was read, and its rows.
    last_read: Option<(vision::Picture, Vec<ListRow>)>,
    has_moved: bool,
    /// Why rows may have been missed.
    gap: Option<&'static str>,
}

impl<'a> Scroller<'a> {
    pub fn new(device: &'a mut Device, buttons: ScrollButtons, area: Rect) -> Scroller<'a> {
        let pages = Pages::new(area);
        Scroller { device, buttons, area, pages, stride: STRIDE, last_read: None, has_moved: false, gap: None }
    }

    /// The row with a text, brought into view.
    pub fn find(&mut self, text: &Value) -> StepResult<ListRow> {
        let found = self.seek(SearchTarget::Text(text))?;
        Ok(found.ok_or_else(|| {
            Verdict::failed(format!("\"{text}\" is not among the list's {} rows", self.pages.rows.len()))
        })?)
    }

    /// Scrolls until a wanted row is in view. It gives nothing only if the whole list has been seen and read.
    pub fn seek(&mut self, target: SearchTarget) -> StepResult<Option<ListRow>> {
        // Positions count from the top, so it must be found first.
        let from_top = matches!(target, SearchTarget::Position(_) | SearchTarget::Everything);
        let first = self.read(target)?;
        self.pages.add(first, 0.0);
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
                let moved_down = self.turn_page(target, downward)?;
                stuck = if moved_down.abs() > SLACK { 0 } else { stuck + 1 };
                wrong_way = if stuck == 0 && (moved_down > 0.0) != downward { wrong_way + 1 } else { 0 };
                if wrong_way == WRONG_WAY_PAGES {
                    return Err(
                        Verdict::unreadable("the list moves the wrong way; check `up` and `down` in the map").into()
                    );
                }
            }
        }
        self.prove_complete(target).map(|()| None)
    }

    /// A drag that is taken for a tap opens another screen, on which nothing more may be pressed.
    fn confirm_same_list(&mut self, page: &[ListRow]) -> StepResult<()> {
        let was_there = |row: &ListRow| self.pages.page.iter().any(|old| old.text == row.text);
        if self.pages.page.is_empty() || page.iter().any(was_there) {
            return Ok(());
        }
        // Buttons may turn a whole page, and a drag may fling the list. Then the screen must still be the same.
        if !page.is_empty() && (self.device.knows_screen() || self.buttons.down.is_some()) {
            return self.device.confirm_screen();
        }
        let why = "all rows went away when the list was scrolled, so another screen may have opened; \
                   if the list only jumps, give its screen a `shows` text in the map";
        Err(Verdict::unreadable(why).into())
    }

    fn wanted_row(&self, target: SearchTarget, downward: bool) -> StepResult<Option<ListRow>> {
        if let SearchTarget::Position(position) = target {
            let row = self.pages.lines().into_iter().nth(position).filter(|_| downward && self.gap.is_none());
            let in_view = |row: ListRow| {
                self.pages.page.iter().find(|shown| !shown.cut && shown.place.overlaps(row.place)).cloned()
            };
            return Ok(row.and_then(in_view));
        }
        let rows: Vec<&ListRow> = self.pages.page.iter().filter(|row| row.wanted == Some(true)).collect();
        if let (SearchTarget::Text(Value::Plain(text) | Value::Literal(text)), 2..) = (target, rows.len()) {
            only(&rows.iter().map(|row| row.area).collect::<Vec<_>>(), &format!("\"{text}\""))?;
        }
        Ok(rows.first().map(|row| (*row).clone()))
    }

    /// Fails unless every row of the list has been seen and read.
    fn prove_complete(&self, target: SearchTarget) -> StepResult<()> {
        let in_doubt =
            |row: &&ListRow| if matches!(target, SearchTarget::Everything) { !row.sure } else { row.wanted.is_none() };
        let doubt = if let Some(gap) = self.gap {
            gap.into()
        } else if !self.has_moved && self.pages.is_full() {
            "the list fills its box but does not scroll, so it may have more rows; give it up and down buttons in the map".into()
        } else if let Some(row) = self.pages.rows.iter().find(in_doubt) {
            format!("a row that looks like \"{}\" cannot be read for certain", row.text)
        } else {
            return Ok(());
        };
        Err(Verdict::unreadable(doubt).into())
    }

    /// Scrolls by a share of the list's height. A negative one scrolls up.
    fn scroll(&mut self, share: f32) -> StepResult<()> {
        if let Some(button) = if share > 0.0 { self.buttons.down } else { self.buttons.up } {
            return self.device.tap(button);
        }
        let [from, to] = [share, -share].map(|way| self.area.at(0.5, 0.5 + way / 2.0));
        self.device.touch(Gesture::Drag(from, to))
    }

    /// Scrolls, and joins the new page to the rest. Gives how far the list has moved up.
    fn turn_page(&mut self, target: SearchTarget, downward: bool) -> StepResult<f32> {
        let way = if downward { 1.0 } else { -1.0 };
        let expected = way * self.area.height * if self.buttons.down.is_some() { 1.0 } else { self.stride };
        self.scroll(way * self.stride)?;
        let mut page = self.read(target)?;
        self.confirm_same_list(&page)?;
        // A list that has coasted past the shared rows is brought back, and is dragged less far from then on.
        if self.pages.shift_to(&page, expected) == Shift::Unknown && self.buttons.down.is_none() && self.gap.is_none() {
            self.stride = (self.stride / 2.0).max(SHORTEST_STRIDE);
            self.scroll(-way * self.stride)?;
            page = self.read(target)?;
        }
        let moved = match self.pages.shift_to(&page, expected) {
            Shift::By(moved) => moved,
            Shift::Ambiguous(moved) => {
                self.gap.get_or_insert(
                    "its rows are so alike that its pages cannot be joined, so rows may have been missed",
                );
                moved
            }
            Shift::Unknown => {
                self.gap.get_or_insert("the list jumped, so rows may have been missed");
                if page.is_empty() { 0.0 } else { way * self.area.height }
            }
        };
        self.has_moved |= moved.abs() > SLACK;
        self.pages.add(page, moved);
        Ok(moved)
    }

    /// The rows that are in view.
    fn read(&mut self, target: SearchTarget) -> StepResult<Vec<ListRow>> {
        let mut last = self.last_read.take();
        let is_first = last.is_none();
        let page = self.device.observe(Observation::over(self.area), |query| {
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
                // The list may still be coming into view, and must not be dragged before it is there.
                None if is_first => {
                    query.mark_must_stay();
                    Ok(page)
                }
                _ => Ok(page),
            }
        })?;
        self.last_read = last;
        Ok(page)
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
        let mut shows = |value: &Value| {
            // Only the judge knows which spelling of a look-alike is meant, and where a blank may be.
            let is_plain = line.sure
                && value.text().is_none_or(|text| !vision::are_alike(text, &line.text) || value.accepts(&line.text));
            is_pass(if is_plain { value.verdict(&line.text) } else { query.judge(text_box, value) })
        };
        let wanted = match target {
            _ if cut => None,
            SearchTarget::Text(value) => shows(value),
            SearchTarget::Unwanted(value) => value.unwanted().and_then(|value| shows(&value)),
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
