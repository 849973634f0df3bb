//! Says which controls the layout of a screen makes up.
//!
//! The steps go from the clearest evidence to the weakest. Each takes the texts and frames that it explains out of
//! the [`Pool`], so that no later step can use them again. What no step explains is left out.

mod buttons;
mod fields;
mod groups;
mod keys;
mod marks;
mod pool;
mod prompts;
mod sliders;
mod title;
mod values;

use std::collections::HashSet;

use serde_json::Value as Json;

use super::element::{Element, Kind};
use crate::base::{Problem, Rect, name_key};
use crate::vision::layout::Layout;
use crate::vision::{self, FoundText, Picture, Reader};
use pool::Pool;

/// The name that a recognised keyboard gets in a map.
pub const KEYBOARD: &str = "on screen";

/// What a screen shows.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// In reading order, each with a name of its own.
    pub elements: Vec<Element>,
    /// The entry of the keyboard that is up.
    pub keyboard: Option<Json>,
    /// The texts that were read for certain and are no values. Those that suit `shows` best come first.
    pub fixed_texts: Vec<FoundText>,
    /// Whether the first of those is a heading.
    pub has_title: bool,
    /// Every text, in reading order.
    pub texts: Vec<FoundText>,
}

impl Survey {
    pub fn of(picture: &Picture, reader: &mut Reader) -> Result<Survey, Problem> {
        let layout = Layout::of(picture, reader)?;
        tracing::trace!("{layout:?}");
        let texts = layout.texts.clone();
        let mut pool = Pool::new(picture, layout);
        let keyboard = keys::keyboard(&mut pool, reader);
        keys::keypad(&mut pool, reader);
        marks::toggles(&mut pool);
        groups::menu_bar(&mut pool);
        let heading = title::take_heading(&mut pool);
        sliders::sliders(&mut pool);
        sliders::steppers(&mut pool);
        groups::tabs(&mut pool);
        groups::tables(&mut pool);
        values::in_frames(&mut pool);
        buttons::framed(&mut pool);
        groups::framed_lists(&mut pool);
        fields::framed(&mut pool);
        fields::underlined(&mut pool);
        let title = heading.or_else(|| title::take_first_text(&mut pool));
        marks::radio_groups(&mut pool);
        buttons::flat(&mut pool);
        values::beside_labels(&mut pool);
        groups::lists(&mut pool);
        buttons::rows_with_arrows(&mut pool);
        values::alone(&mut pool);
        values::words_below_labels(&mut pool);
        buttons::symbols(&mut pool);
        let fixed_texts = fixed_texts(title.as_ref(), &pool);
        let elements = named(pool.elements, keyboard.is_some());
        Ok(Survey { elements, keyboard, fixed_texts, has_title: title.is_some(), texts })
    }

    pub fn title(&self) -> Option<&FoundText> {
        self.fixed_texts.first().filter(|_| self.has_title)
    }

    pub fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|element| name_key(&element.name) == name_key(name))
    }
}

fn fixed_texts(title: Option<&FoundText>, pool: &Pool) -> Vec<FoundText> {
    let mut texts: Vec<FoundText> = pool.labels.iter().chain(&pool.texts).cloned().collect();
    texts.retain(|text| text.sure && pool::is_wording(&text.text) && !text.text.contains("${"));
    let rank = |text: &FoundText| (Some(text) != title, text.text.contains(char::is_numeric), text.area.y as i32);
    texts.sort_by_key(rank);
    texts
}

/// Sorts the elements, and numbers those that would share a name.
fn named(mut elements: Vec<Element>, has_keyboard: bool) -> Vec<Element> {
    let mut places: Vec<Rect> = elements.iter().map(|element| element.area).collect();
    vision::sort_places(&mut places);
    elements.sort_by_key(|element| places.iter().position(|place| *place == element.area));
    let mut taken = HashSet::new();
    let own_name = |mut element: Element| {
        let wanted = element.name.clone();
        for number in 2.. {
            if taken.insert(name_key(&element.name)) {
                break;
            }
            element.name = format!("{wanted} {number}");
        }
        if has_keyboard && element.kind == Kind::Edit { element.with("keyboard", KEYBOARD) } else { element }
    };
    elements.into_iter().map(own_name).collect()
}
