//! Compares a screen of a GUI map with a picture, and lists what has moved, gone and come.

use serde_json::{Map, Value as Json};

use super::change::{Change, ChangeKind, Subject};
use super::element::{Element, Kind};
use super::matching::{by_kind, by_label, by_place, own_labels, place_of};
use super::placing;
use super::reference::Reference;
use super::survey::{KEYBOARD, Survey};
use crate::base::{Place, Problem, TomlFile, contains_text, name_key};
use crate::gui_map::{GuiMap, Object, ScreenMap};
use crate::vision::{FoundText, Picture, Reader};

pub struct Proposal {
    /// As the map spells it, if it has the screen.
    pub screen: String,
    pub changes: Vec<Change>,
    /// How many objects are where the map has them.
    pub unchanged: usize,
}

/// An object of the map, with its control in the earlier picture and in the present one.
struct Tracked<'a> {
    object: &'a Object,
    before: Option<&'a Element>,
    now: Option<&'a Element>,
}

impl Proposal {
    /// The picture must cover the map's size. If the map has no such screen, all that is recognised is new.
    pub fn new(map: &GuiMap, screen: &str, picture: &Picture, reader: &mut Reader) -> Result<Proposal, Problem> {
        let known = map.screen(screen).ok();
        let survey = Survey::of(picture, reader)?;
        let earlier = known.and_then(|_| Reference::of(map, screen).picture(map));
        let earlier = earlier.map(|picture| Survey::of(&picture, reader)).transpose()?.unwrap_or_default();
        let tracked = known.map_or(Vec::new(), |screen| track(screen, &earlier, &survey));
        let screen = known.map_or(screen.trim().into(), |screen| screen.name.clone());
        let mut proposal = Proposal { screen, changes: Vec::new(), unchanged: 0 };
        proposal.changes.extend(shows(map, known.map(|it| &**it), &survey, &tracked)?);
        for tracked in &tracked {
            match tracked.change(&proposal.screen, &survey)? {
                Some(change) => proposal.changes.push(change),
                None => proposal.unchanged += usize::from(tracked.now.is_some()),
            }
        }
        let is_known = |element: &Element| tracked.iter().any(|it| it.covers(element));
        // What the earlier picture showed too, the tester has left out on purpose.
        let was_left_out = |element: &Element| earlier.element(&element.name).is_some_and(|it| it.kind == element.kind);
        let new = survey.elements.iter().filter(|element| !is_known(element) && !was_left_out(element));
        new.for_each(|element| proposal.add(element, known.map(|it| &**it)));
        proposal.add_keyboard(map, &survey)?;
        Ok(proposal)
    }

    fn add(&mut self, element: &Element, screen: Option<&ScreenMap>) {
        let is_taken = |name: &String| {
            screen.is_some_and(|screen| screen.object(name).is_ok())
                || self.changes.iter().any(|it| it.subject == Subject::Object && name_key(&it.name) == name_key(name))
        };
        let numbered = (2..).map(|number| format!("{} {number}", element.name));
        let name = std::iter::once(element.name.clone()).chain(numbered).find(|name| !is_taken(name));
        self.changes.push(Change { name: name.unwrap_or_default(), ..Change::adding(element) });
    }

    /// A keyboard that the map has already is left as it is, since it may have more layers.
    fn add_keyboard(&mut self, map: &GuiMap, survey: &Survey) -> Result<(), Problem> {
        if survey.keyboard.is_some() && TomlFile::open(&map.path)?.plain()["keyboard"][KEYBOARD].is_null() {
            let review = Some("add its other layers, such as digits and signs".into());
            let (subject, entry) = (Subject::Keyboard, survey.keyboard.clone());
            self.changes.push(Change { subject, entry, review, ..Change::of_object(ChangeKind::New, KEYBOARD) });
        }
        Ok(())
    }
}

/// Labels are matched first. A place counts only for a control that no label has claimed.
fn track<'a>(screen: &'a ScreenMap, earlier: &'a Survey, survey: &'a Survey) -> Vec<Tracked<'a>> {
    let labelled = |object: &'a Object| {
        let before = by_place(object, earlier).or_else(|| by_label(object, &own_labels(object), earlier));
        let old_label = before.filter(|before| before.is_labelled).map(|before| before.name.as_str());
        let labels = old_label.map_or_else(|| own_labels(object), |label| vec![label]);
        let now = by_label(object, &labels, survey).or_else(|| by_label(object, &own_labels(object), survey));
        Tracked { object, before, now }
    };
    let mut tracked: Vec<Tracked> = screen.objects.iter().map(|object| labelled(object)).collect();
    let claimed: Vec<&Element> = tracked.iter().filter_map(|it| it.now).collect();
    for open in tracked.iter_mut().filter(|it| it.now.is_none() && it.before.is_none_or(|it| !it.is_labelled)) {
        let found = by_place(open.object, survey).or_else(|| by_kind(open.object, survey));
        open.now = found.filter(|found| !claimed.iter().any(|claimed| std::ptr::eq(*claimed, *found)));
    }
    tracked
}

impl Tracked<'_> {
    /// Whether a control is this object, or a part of it.
    fn covers(&self, element: &Element) -> bool {
        match self.now {
            Some(own) => std::ptr::eq(own, element) || own.kind == Kind::Radio && own.items.contains(&element.name),
            None => {
                self.before.is_none()
                    && !element.is_labelled
                    && place_of(self.object).is_some_and(|it| it.holds(element.core.centre()))
            }
        }
    }

    fn change(&self, screen: &str, survey: &Survey) -> Result<Option<Change>, Problem> {
        let change = |kind| Change { old: place_of(self.object), ..Change::of_object(kind, &self.object.name) };
        if let Some(now) = self.now {
            let entry = placing::moved(&entry_of(self.object, screen)?, now);
            return Ok(entry.map(|it| Change {
                new: Some(now.area),
                entry: Some(it.into()),
                ..change(ChangeKind::Moved)
            }));
        }
        let shows = |label: &str| survey.texts.iter().any(|text| contains_text(&text.text, label));
        let is_gone = self.before.is_some_and(|before| before.label.is_some() && !shows(&before.name));
        // An object that is found by its text or its icon anywhere has no place to be wrong about.
        let has_place = place_of(self.object).is_some() && !self.object.transient;
        let review = Some("it was not recognised when this screen was mapped again; check its place".into());
        Ok(if is_gone {
            Some(change(ChangeKind::Gone))
        } else {
            has_place.then(|| Change { review, ..change(ChangeKind::Unseen) })
        })
    }
}

/// An object's settings, from the file that defines it. That may be one which the map extends.
fn entry_of(object: &Object, screen: &str) -> Result<Map<String, Json>, Problem> {
    let Some(Place::Line(path, _)) = &object.place else { return Ok(Map::new()) };
    let file = TomlFile::open(path)?.plain();
    let mut screens = file["screen"].as_object().into_iter().flatten();
    let screen = screens.find(|(name, _)| name_key(name) == name_key(screen));
    Ok(screen.and_then(|(_, screen)| screen["objects"][&object.name].as_object().cloned()).unwrap_or_default())
}

/// The change of the screen's `shows`. It is a problem if the picture seems to show another screen.
fn shows(
    map: &GuiMap,
    screen: Option<&ScreenMap>,
    survey: &Survey,
    tracked: &[Tracked],
) -> Result<Option<Change>, Problem> {
    let old = screen.and_then(|screen| screen.shows.as_ref());
    let old_text = old.and_then(|old| old.text.as_deref());
    let places = survey.texts.iter().filter(|text| old_text.is_some_and(|old| contains_text(&text.text, old)));
    let places: Vec<&FoundText> = places.collect();
    let whole = map.size.rect();
    if places.iter().any(|text| old.is_some_and(|old| old.bounds(whole).holds(text.area.centre()))) {
        return Ok(None);
    }
    let expected = tracked.iter().filter(|it| Kind::of_type(&it.object.kind).is_some()).count();
    let found = tracked.iter().filter(|it| it.now.is_some()).count();
    let is_title = |text: &&&FoundText| survey.title() == Some(**text);
    if 2 * found < expected && !places.iter().any(|text| is_title(&text)) {
        let name = screen.map_or("", |screen| &screen.name);
        return Err(Problem::new(format!(
            "this does not look like the screen \"{name}\": only {found} of its {expected} objects are seen"
        ))
        .help("bring up that screen; if it really looks like this now, map it under another name"));
    }
    let change = match (places.iter().find(is_title).or(places.first()), old_text) {
        (Some(place), Some(old)) => Some(Change::showing(&FoundText { text: old.into(), ..(*place).clone() }, whole)),
        // The tester wants no `shows`, or one that depends on the language.
        (_, old) if old.map_or(!tracked.is_empty(), |old| old.contains("${")) => None,
        _ => own_text(map, survey).map(|text| Change::showing(text, whole)),
    };
    let kind = if old.is_some() { ChangeKind::Moved } else { ChangeKind::New };
    Ok(change.map(|change| Change { kind, old: old.and_then(|old| old.within), ..change }))
}

/// The best text that no screen of the map is recognised by.
fn own_text<'s>(map: &GuiMap, survey: &'s Survey) -> Option<&'s FoundText> {
    let taken: Vec<String> =
        map.screens.iter().filter_map(|it| Some(name_key(it.shows.as_ref()?.text.as_ref()?))).collect();
    survey.fixed_texts.iter().find(|text| !taken.contains(&name_key(&text.text)))
}
