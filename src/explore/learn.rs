//! Adds what a look shows to the record: which screen it is, what a new one is called, and what need not be tried.

use super::actions::{Action, Input, Status, actions_of};
use super::record::{Record, Screen, Transition};
use super::view::View;
use crate::base::name_key;
use crate::gui_map::GuiMap;
use crate::mapping::{Element, Kind};

/// If so many rows of a list do the same, it holds data, and its other rows are skipped.
const ALIKE_ROWS: usize = 3;
const LONGEST_NAME: usize = 40;

pub struct Arrival<'a> {
    pub view: &'a View,
    /// The screen and its action that have led here.
    pub by: Option<(usize, usize)>,
    pub keys: &'a [String],
    pub map: &'a GuiMap,
}

/// The known screen that a view shows.
pub fn identify(record: &Record, view: &View, by: Option<(usize, usize)>) -> Option<usize> {
    let differences = record.screens.iter().enumerate();
    let differences = differences.filter_map(|(index, it)| Some((view.difference(&it.view, &it.seen_texts)?, index)));
    differences.min().map(|(_, index)| index).or_else(|| page_of_same_list(record, view, by?))
}

/// The rows of a list may open one screen, with the row as its title.
fn page_of_same_list(record: &Record, view: &View, (from, action): (usize, usize)) -> Option<usize> {
    let own = &record.screens[from].actions[action];
    let is_sibling = |it: &&Transition| {
        it.from == from && record.action(it).object == own.object && matches!(own.input, Input::Pick(_))
    };
    let is_same = |&to: &usize| {
        let known = &record.screens[to];
        let labelled = known.view.elements.iter().filter(|it| it.label.is_some());
        to != from
            && labelled.clone().filter(|it| !Action::new(&it.name, Input::Press).leaves()).count() >= 2
            && labelled.clone().all(|it| view.element(it).is_some())
            && view.difference_below_title(&known.view, &known.seen_texts) == Some(0)
    };
    record.transitions.iter().filter(is_sibling).filter_map(|it| it.to).find(is_same)
}

/// Gives the screen, which is added if it is new.
pub fn arrive(record: &mut Record, arrival: Arrival) -> usize {
    let Some(index) = identify(record, arrival.view, arrival.by) else { return add(record, &arrival) };
    let tried: Vec<usize> = record.transitions.iter().filter(|it| it.from == index).map(|it| it.action).collect();
    let screen = &mut record.screens[index];
    screen.actions.iter_mut().enumerate().for_each(|(at, action)| action.retry(tried.contains(&at)));
    screen.view.keep_common(arrival.view);
    screen.visits += usize::from(arrival.by.is_some_and(|(from, _)| from != index));
    note_texts(screen, arrival.view);
    index
}

pub fn note_texts(screen: &mut Screen, view: &View) {
    /// A clock shows ever new texts.
    const MOST_TEXTS: usize = 1000;
    for text in view.texts.iter().map(|it| &it.text) {
        if screen.seen_texts.len() < MOST_TEXTS && !screen.seen_texts.contains(text) {
            screen.seen_texts.push(text.clone());
        }
    }
}

fn add(record: &mut Record, arrival: &Arrival) -> usize {
    let (index, view) = (record.screens.len(), arrival.view);
    let mut actions = actions_of(view, arrival.keys);
    let mut group = index;
    if let Some((from, action)) = arrival.by {
        let (parent, pressed) = (&record.screens[from], &record.screens[from].actions[action]);
        let stays = |name: &str| {
            let own = parent.view.elements.iter().find(|element| element.name == name);
            own.and_then(|own| view.element(own).filter(|now| now.area.holds(own.core.centre())))
        };
        let is_tab = stays(&pressed.object).is_some_and(|it| it.kind == Kind::Tabs);
        if is_tab || view.has_title_of(&parent.view) && stays(&pressed.object).is_some() {
            group = parent.group;
        }
        if view.keeps_most_of(&parent.view) {
            // A menu has opened, or a part of the screen has changed. What was there before is tried there.
            let is_inherited = |it: &&mut Action| {
                stays(&it.object).is_some_and(|it| it.kind != Kind::Tabs) && !it.leaves() && it.object != pressed.object
            };
            actions.iter_mut().filter(is_inherited).for_each(|action| action.status = Status::Skipped);
        }
    }
    actions.iter_mut().filter(|it| is_common(record, view, it)).for_each(|action| action.status = Status::Skipped);
    let mut screen =
        Screen { name: name(record, arrival), view: view.clone(), seen_texts: Vec::new(), actions, visits: 1, group };
    note_texts(&mut screen, view);
    record.screens.push(screen);
    index
}

/// Whether this is a button of a bar that all screens have, which has opened the same menu on two of them.
fn is_common(record: &Record, view: &View, action: &Action) -> bool {
    let Some(own) = view.elements.iter().find(|it| it.name == action.object && it.kind == Kind::Button) else {
        return false;
    };
    let is_same = |it: &&Transition| {
        let same = record.screens[it.from].view.element(own);
        record.action(it).object == action.object && same.is_some_and(|same| same.area.holds(own.core.centre()))
    };
    let opened =
        record.transitions.iter().filter(is_same).filter_map(|it| Some((it.from, it.to.filter(|to| *to != it.from)?)));
    let opened: Vec<(usize, usize)> = opened.collect();
    let labels = |screen: usize| record.screens[screen].actions.iter().filter(|it| !it.leaves()).map(Action::label);
    let are_alike = |a: usize, b: usize| labels(a).filter(|label| labels(b).any(|other| other == *label)).count() >= 2;
    !action.leaves() && opened.iter().any(|a| opened.iter().any(|b| a.0 != b.0 && are_alike(a.1, b.1)))
}

/// The name that the screen had in the earlier exploration, or else its title. No screen of the tester's has it.
fn name(record: &Record, Arrival { view, by, map, .. }: &Arrival) -> String {
    let earlier = record.earlier.as_deref();
    let is_free = |name: &String| {
        record.screen_named(name).is_none()
            && (map.screen(name).is_err() || earlier.is_some_and(|it| it.screen_named(name).is_some()))
    };
    let old = earlier.and_then(|earlier| Some(earlier.screens[identify(earlier, view, None)?].name.clone()));
    let label = by.map(|(from, action)| record.screens[from].actions[action].label());
    let title = view.title.clone().or(label.clone()).map(|title| plain_name(&title)).filter(|it| !it.is_empty());
    let title = title.filter(|_| !view.is_blank).unwrap_or(if view.is_blank { "Blank" } else { "Screen" }.into());
    let with_label = label
        .map(|label| plain_name(&format!("{title} {label}")))
        .filter(|it| name_key(it) != name_key(&format!("{title} {title}")));
    let numbered = (2..).map(|number| format!("{title} {number}"));
    old.into_iter().chain([title.clone()]).chain(with_label).chain(numbered).find(is_free).unwrap_or_default()
}

/// Without the signs that mean something in a sequence or in a model.
fn plain_name(text: &str) -> String {
    let words = text
        .split(|glyph: char| !glyph.is_alphanumeric() && glyph != '.')
        .filter(|word| word.contains(char::is_alphanumeric));
    words
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(LONGEST_NAME)
        .collect::<String>()
        .trim_end_matches([' ', '.'])
        .into()
}

/// Skips the rest of a list whose first rows have all done the same.
pub fn skip_alike(record: &mut Record, screen: usize, action: usize) {
    let own = &record.screens[screen];
    let list = own.actions[action].object.clone();
    let is_list = own.view.elements.iter().any(|element| element.name == list && element.kind == Kind::List);
    let rows = record.transitions.iter().filter(|it| it.from == screen && record.action(it).object == list);
    let mut outcomes: Vec<(usize, usize)> = rows.map(|it| (it.action, it.to.unwrap_or(screen))).collect();
    outcomes.sort();
    outcomes.dedup();
    if is_list && outcomes.len() >= ALIKE_ROWS && outcomes.iter().all(|(_, to)| *to == outcomes[0].1) {
        let rest =
            record.screens[screen].actions.iter_mut().filter(|it| it.object == list && it.status == Status::Open);
        rest.filter(|it| !it.leaves()).for_each(|action| action.status = Status::Skipped);
    }
}

/// Whether it has shown one value so far, which is no time or date.
pub fn has_checkable_value(element: &Element) -> bool {
    let is_time = |value: &str| {
        let groups = value.split([':', '/', '-', '.']).filter(|part| part.trim().starts_with(char::is_numeric)).count();
        groups >= 3 || groups == 2 && value.contains(':')
    };
    let has_value = element.is_labelled && element.value.as_deref().is_some_and(|value| !is_time(value));
    element.kind == Kind::Label && has_value || !element.cells.is_empty()
}

pub fn describe(record: &Record, transition: &Transition) -> String {
    let outcome = match transition.to {
        None => "no visible effect".into(),
        Some(to) if to == transition.from => "stays".into(),
        Some(to) => format!("leads to {}", record.screens[to].name),
    };
    format!("{} > {}: {outcome}", record.screens[transition.from].name, record.action(transition).label())
}
