//! Recognises texts that belong together: menu bars, tab bars, tables and lists.

use super::pool::{Pool, extent, is_wording};
use crate::base::Rect;
use crate::mapping::element::{Element, Kind};
use crate::mapping::vocabulary::is_answer;
use crate::vision::layout::capital_height;
use crate::vision::{self, FoundText};

/// The fewest rows of a list or a table, and the fewest columns of a table.
const LEAST_ROWS: usize = 3;
/// The fewest titles of a menu bar.
const LEAST_MENUS: usize = 3;
/// The pitch of a list's rows, in heights of their capitals. The lines of a paragraph stand closer.
const PITCHES: std::ops::Range<f32> = 2.2..7.5;
/// The share of the screen's width that a tab bar of equal parts takes at least.
const BAR_WIDTH: f32 = 0.85;

/// The free texts, row by row.
fn rows(pool: &Pool) -> Vec<Vec<FoundText>> {
    pool.texts.chunk_by(|a, b| pool.is_level(a.area, b.area) && b.area.x > a.area.x).map(<[_]>::to_vec).collect()
}

fn add(pool: &mut Pool, kind: Kind, area: Rect, items: &[FoundText]) {
    let element = pool.element(kind, None, area);
    let core = if items.is_empty() { area } else { extent(items) };
    let items = items.iter().filter(|item| item.sure).map(|item| item.text.clone()).collect();
    pool.add(Element { core, items, ..element });
}

/// Single words that stand close together at the left of the top row, with no frames and none marked as chosen.
pub fn menu_bar(pool: &mut Pool) {
    let Some(row) = rows(pool).into_iter().next().filter(|row| row.len() >= LEAST_MENUS) else { return };
    let (titles, screen) = (Vec::from_iter(row.iter().map(|text| text.area)), pool.picture.area);
    let is_title = |text: &FoundText| is_wording(&text.text) && text.text.chars().all(char::is_alphabetic);
    let is_in_corner = titles[0].x - screen.x < 2.5 * pool.unit && titles[0].y - screen.y < 2.5 * pool.unit;
    let are_close = titles.windows(2).all(|pair| pair[1].x - pair[0].right() < 2.5 * pool.unit);
    let has_frames = titles.iter().any(|title| pool.frame_of(*title).is_some());
    if row.iter().all(is_title) && is_in_corner && are_close && !has_frames && !has_indicator(pool, &titles) {
        pool.labels.extend(row.iter().cloned());
        add(pool, Kind::Menu, extent(&row).grown(0.5 * pool.unit), &row);
    }
}

/// Short texts in a row, of which one is marked as chosen.
pub fn tabs(pool: &mut Pool) {
    for row in rows(pool).into_iter().filter(|row| row.len() >= 2) {
        let is_title =
            |text: &FoundText| is_wording(&text.text) && text.text.split(' ').count() <= 2 && !is_answer(&text.text);
        let titles: Vec<Rect> = row.iter().map(|text| text.area).collect();
        let frames: Vec<Rect> = titles.iter().filter_map(|title| pool.frame_of(*title)).collect();
        let room = Rect::around(extent(&row).centre(), extent(&row).width + 2.0 * pool.unit, 3.0 * pool.unit);
        let bar = frames
            .iter()
            .copied()
            .reduce(Rect::union)
            .filter(|_| frames.len() == row.len())
            .unwrap_or(room)
            .clipped(pool.picture.area);
        let touch = frames.windows(2).all(|pair| pair[1].x - pair[0].right() < 0.6 * pool.unit);
        let is_bar = touch
            && fills_width(pool, &titles)
            && !has_same_row_near(pool, &row)
            && vision::selected(pool.picture, &titles, bar).is_some();
        if row.iter().all(is_title) && (is_bar || frames.is_empty() && has_indicator(pool, &titles)) {
            add(pool, Kind::Tabs, bar, &row);
        }
    }
}

/// Whether texts stand in the middles of equal parts of the screen's width.
fn fills_width(pool: &Pool, titles: &[Rect]) -> bool {
    let pitches: Vec<f32> = titles.windows(2).map(|pair| pair[1].centre().x - pair[0].centre().x).collect();
    let (screen, middle) = (pool.picture.area, titles[0].centre().x.midpoint(titles[titles.len() - 1].centre().x));
    pitches.iter().all(|pitch| (pitch - pitches[0]).abs() < 0.5 * pool.unit)
        && (BAR_WIDTH..1.05).contains(&(pitches[0] * titles.len() as f32 / screen.width))
        && (middle - screen.centre().x).abs() < pool.unit
}

/// A grid of buttons has several rows of the same kind.
fn has_same_row_near(pool: &Pool, row: &[FoundText]) -> bool {
    let has_twin = |text: &FoundText| {
        let is_twin =
            |other: &FoundText| other != text && (other.area.centre().x - text.area.centre().x).abs() < 0.3 * pool.unit;
        pool.texts.iter().any(|other| is_twin(other) && (other.area.y - text.area.y).abs() < 9.0 * pool.unit)
    };
    row.iter().all(has_twin)
}

/// Whether exactly one of several close texts has a short line under its middle.
fn has_indicator(pool: &Pool, titles: &[Rect]) -> bool {
    let is_under = |line: &Rect, title: Rect| {
        (0.3..2.0).contains(&((line.y - title.bottom()) / pool.unit))
            && (line.centre().x - title.centre().x).abs() < 0.5 * pool.unit
            && line.width >= 0.8 * title.width
    };
    let are_close = titles.windows(2).all(|pair| pair[1].x - pair[0].right() < 10.0 * pool.unit);
    are_close && titles.iter().filter(|title| pool.layout.lines.iter().any(|line| is_under(line, **title))).count() == 1
}

/// A row of titles above rows whose texts stand in the same columns.
pub fn tables(pool: &mut Pool) {
    let unit = pool.unit;
    let is_below = |a: &FoundText, b: &FoundText| {
        a.area.x < b.area.right() && b.area.x < a.area.right() && b.area.y - a.area.y < 5.5 * unit
    };
    let goes_on =
        |a: &Vec<FoundText>, b: &Vec<FoundText>| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_below(a, b));
    for grid in rows(pool).chunk_by(goes_on).filter(|grid| grid.len() >= LEAST_ROWS && grid[0].len() >= LEAST_ROWS) {
        let has_titles = grid[0].iter().all(|title| is_wording(&title.text));
        let is_of_numbers = |column: usize| grid[1..].iter().all(|row| !is_wording(&row[column].text));
        if has_titles && (0..grid[0].len()).any(is_of_numbers) {
            add(pool, Kind::Table, extent(grid.iter().flatten()).grown(0.7 * unit), &[]);
            let cells =
                grid[1..].iter().flat_map(|row| row.iter().zip(&grid[0]).skip(1).map(move |cell| (&row[0], cell)));
            let sure = cells.filter(|(row, (cell, column))| row.sure && cell.sure && column.sure);
            let cells = sure.map(|(row, (cell, column))| ([row.text.clone(), column.text.clone()], cell.text.clone()));
            pool.elements.last_mut().into_iter().for_each(|table| table.cells = cells.clone().collect());
        }
    }
}

/// Whether two texts can follow each other in a list.
pub fn are_rows_of_a_list(upper: &FoundText, lower: &FoundText, unit: f32) -> bool {
    let size = capital_height(upper).midpoint(capital_height(lower));
    (upper.area.x - lower.area.x).abs() < 0.4 * unit
        && (capital_height(upper) / capital_height(lower) - 1.0).abs() < 0.22
        && PITCHES.contains(&((lower.area.centre().y - upper.area.centre().y) / size))
}

/// A row's second line, in smaller letters, does not count.
fn has_text_between(pool: &Pool, upper: &FoundText, lower: &FoundText) -> bool {
    let gap = Rect::from_edges(upper.area.x, upper.area.bottom() + 1.0, upper.area.right(), lower.area.y - 1.0);
    pool.layout.texts.iter().any(|text| text.area.overlaps(gap) && capital_height(text) > 0.95 * capital_height(upper))
}

/// Runs of free texts that begin in one column, at an even pitch.
fn columns(pool: &Pool) -> Vec<Vec<FoundText>> {
    let mut runs: Vec<Vec<FoundText>> = Vec::new();
    for text in &pool.texts {
        let pitch = |upper: &FoundText, lower: &FoundText| lower.area.centre().y - upper.area.centre().y;
        let fits = |run: &&mut Vec<FoundText>| {
            let last = &run[run.len() - 1];
            are_rows_of_a_list(last, text, pool.unit)
                && !has_text_between(pool, last, text)
                && (run.len() < 2 || (pitch(last, text) - pitch(&run[run.len() - 2], last)).abs() < 0.6 * pool.unit)
        };
        match runs.iter_mut().find(fits) {
            Some(run) => run.push(text.clone()),
            None => runs.push(vec![text.clone()]),
        }
    }
    runs.retain(|run| run.len() >= LEAST_ROWS);
    runs
}

/// Lists whose rows have frames that touch each other. Fields stand further apart, or have labels.
pub fn framed_lists(pool: &mut Pool) {
    for run in columns(pool) {
        let frames: Vec<Rect> = run.iter().filter_map(|text| pool.frame_of(text.area)).collect();
        let touch = frames.windows(2).all(|pair| pair[1].y - pair[0].bottom() < 0.6 * pool.unit);
        if frames.len() + 2 >= run.len().max(4) && touch && frames.iter().all(|it| pool.text_before(*it).is_none()) {
            add_list(pool, &run);
        }
    }
}

pub fn lists(pool: &mut Pool) {
    for run in columns(pool) {
        let is_sentence = |text: &FoundText| text.text.ends_with(['.', ',', ':']);
        if !run.iter().any(is_sentence) {
            add_list(pool, &run);
        }
    }
}

/// The box leaves out the icons before the rows and the arrows after them.
fn add_list(pool: &mut Pool, rows: &[FoundText]) {
    let (texts, unit) = (extent(rows), pool.unit);
    let pitch = (rows[rows.len() - 1].area.y - rows[0].area.y) / (rows.len() - 1) as f32;
    let right = rows
        .iter()
        .map(|row| pool.room_around(Rect { x: texts.x, width: texts.width, ..row.area }).right())
        .fold(f32::MAX, f32::min)
        .max(texts.right() + 3.0);
    let room = (pitch - rows[0].area.height) / 2.0;
    add(pool, Kind::List, Rect::from_edges(texts.x - 0.6 * unit, texts.y - room, right, texts.bottom() + room), rows);
}
