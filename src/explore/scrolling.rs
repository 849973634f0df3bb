//! Scrolls a list, to learn its further rows or to bring one into view.

use super::actions::{Action, Input, Status};
use super::explorer::Explorer;
use super::learn;
use super::view::is_same_text;
use super::watch::Trust;
use crate::base::{Point, Stop};
use crate::mapping::Element;
use crate::rig::Gesture;

/// The most drags in one direction, since a list can be endless.
const MOST_PAGES: usize = 12;
/// A drag begins and ends at these shares of a list's height.
const DRAG: [f32; 2] = [0.8, 0.25];

impl Explorer<'_> {
    fn rows(&self, list: &Element) -> Vec<String> {
        self.look.view.texts_in(list.area).filter(|row| row.sure).map(|row| row.text.clone()).collect()
    }

    /// Drags a list, and returns whether it has moved. A drag that is taken for a tap may open another screen.
    fn drag(&mut self, list: &Element, downward: bool) -> Result<bool, Stop> {
        let ([from, to], before, here) =
            (DRAG.map(|share| list.area.at(0.3, share)), self.rows(list), self.position.screen);
        self.watcher.touch(&if downward { Gesture::Drag(from, to) } else { Gesture::Drag(to, from) })?;
        self.record.presses += 1;
        self.look = self.watcher.answer(&self.look, false, |_| Trust::Known)?;
        let rows = self.rows(list);
        let is_same_list = rows.iter().any(|row| before.contains(row));
        if is_same_list {
            learn::note_texts(&mut self.record.screens[here], &self.look.view);
        } else {
            self.arrive(None)?;
        }
        Ok(self.position.screen == here && rows != before)
    }

    /// Scrolls down until new rows show, which become actions.
    pub(super) fn read_more_rows(&mut self, scroll: usize, list: &Element) -> Result<(), Stop> {
        let here = self.position.screen;
        for _ in 0..MOST_PAGES {
            if !self.drag(list, true)? {
                break;
            }
            let (rows, actions) = (self.rows(list), &mut self.record.screens[here].actions);
            let known = actions.len();
            for row in rows {
                if !actions.iter().any(|action| is_same_text(&action.label(), &row)) {
                    actions.push(Action::new(&list.name, Input::Pick(row)));
                }
            }
            if actions.len() > known {
                return Ok(());
            }
        }
        self.record.screens[here].actions[scroll].status = Status::Tried;
        Ok(())
    }

    /// The place of a row or a tab. The order of the screen's actions tells which way to scroll.
    pub(super) fn bring_into_view(&mut self, list: &Element, item: &str) -> Result<Option<Point>, Stop> {
        let actions = self.record.screens[self.position.screen].actions.clone();
        let index = |row: &str| actions.iter().position(|action| action.label() == row);
        let may_scroll = actions
            .iter()
            .any(|it| it.input == Input::Scroll && it.object == list.name && !matches!(it.status, Status::LeftOut(_)));
        for _ in 0..=MOST_PAGES {
            if let Some(row) = self.look.view.texts_in(list.area).find(|row| row.text == item) {
                return Ok(Some(row.area.centre()));
            }
            let is_below = self.rows(list).iter().find_map(|row| index(row)) < index(item);
            if !may_scroll || !self.drag(list, is_below)? {
                break;
            }
        }
        Ok(None)
    }
}
