//! Describes what a screen shows, and tells whether two looks show the same screen although its values differ.

use serde::{Deserialize, Serialize};

use crate::base::{Point, Problem, Rect, bare_name, name_key};
use crate::mapping::{Element, Kind, Survey};
use crate::vision::{self, FoundText, Picture, Reader};

/// Two readings are the same text from this likeness, which allows for one wrong letter in six.
const SAME_TEXT: f64 = 0.83;
/// Of the controls other than buttons, this share may differ between two looks at a screen.
const MOST_DIFFERENCE: f32 = 0.25;
/// A text of so many words is a message or an explanation.
const SENTENCE: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    pub title: Option<String>,
    pub elements: Vec<Element>,
    /// The texts that are no values, the best for `shows` first.
    pub fixed_texts: Vec<Text>,
    pub texts: Vec<Text>,
    /// The place of a dialog or a drawer, if the rest of the screen is dimmed. Only that place is described.
    pub overlay: Option<Rect>,
    pub is_blank: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    pub area: Rect,
    pub sure: bool,
}

impl Text {
    pub fn found(&self) -> FoundText {
        FoundText { area: self.area, text: self.text.clone(), sure: self.sure }
    }
}

pub fn is_same_text(a: &str, b: &str) -> bool {
    let digits = |text: &str| text.replace(|glyph: char| !glyph.is_numeric(), "");
    a == b || digits(a) == digits(b) && strsim::normalized_levenshtein(&name_key(a), &name_key(b)) >= SAME_TEXT
}

/// A title may hold a value, as in `Photo 3 of 5`.
fn without_digits(text: &str) -> String {
    bare_name(text).replace(char::is_numeric, "")
}

impl View {
    pub fn of(picture: &Picture, overlay: Option<Rect>, reader: &mut Reader) -> Result<View, Problem> {
        if vision::is_blank(picture, picture.area) {
            return Ok(View { is_blank: true, ..View::default() });
        }
        let survey = Survey::of(&picture.crop(overlay.unwrap_or(picture.area)), reader)?;
        let own = |texts: &[FoundText]| {
            texts.iter().map(|it| Text { text: it.text.clone(), area: it.area, sure: it.sure }).collect()
        };
        let (title, fixed_texts, texts) =
            (survey.title().map(|it| it.text.clone()), own(&survey.fixed_texts), own(&survey.texts));
        Ok(View { title, fixed_texts, texts, elements: survey.elements, overlay, is_blank: false })
    }

    /// The control that another look at this screen showed as `like`.
    pub fn element(&self, like: &Element) -> Option<&Element> {
        let is_it = |own: &&Element| match like.is_labelled {
            true => own.is_labelled && is_same_text(&own.name, &like.name),
            false => own.area.overlaps(like.core),
        };
        let distance = |own: &Element| own.area.centre().distance(like.area.centre());
        let same = self.elements.iter().filter(|own| own.kind == like.kind).filter(is_it);
        same.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The texts in an area, without those that its top or bottom cuts.
    pub fn texts_in(&self, area: Rect) -> impl Iterator<Item = &Text> {
        self.texts.iter().filter(move |it| {
            area.holds(it.area.centre()) && it.area.y > area.y + 2.0 && it.area.bottom() < area.bottom() - 2.0
        })
    }

    pub fn has_title_of(&self, other: &View) -> bool {
        let [own, other] = [self, other].map(|view| view.title.as_deref().map(without_digits));
        own.zip(other).is_some_and(|(own, other)| is_same_text(&own, &other))
    }

    /// Whether most texts of another view still begin where they did, as they do beside a menu that has opened.
    pub fn keeps_most_of(&self, other: &View) -> bool {
        let beginning = |text: &Text| text.text.chars().take(3).collect::<String>();
        let stays =
            |old: &&Text| self.texts.iter().any(|it| it.area.overlaps(old.area) && beginning(it) == beginning(old));
        3 * other.texts.iter().filter(stays).count() >= 2 * other.texts.len()
    }

    /// The controls whose label is a text.
    pub fn controls(&self) -> impl Iterator<Item = &Element> + Clone {
        self.elements.iter().filter(|element| element.kind != Kind::Label && element.label.is_some())
    }

    fn sentences(&self) -> impl Iterator<Item = &str> {
        self.fixed_texts.iter().map(|it| it.text.as_str()).filter(|text| text.split(' ').count() >= SENTENCE)
    }

    /// How many controls differ from those of a known screen, which has shown `seen` so far. Nothing for another screen.
    pub fn difference(&self, known: &View, seen: &[String]) -> Option<usize> {
        let is_shown = |view: &View, text: &str| view.texts.iter().any(|it| is_same_text(&it.text, text));
        let titles_agree = match (&self.title, &known.title) {
            (Some(_), Some(_)) => self.has_title_of(known),
            (Some(title), None) => seen.iter().any(|it| is_same_text(it, title)) || known.controls().count() >= 2,
            (None, Some(title)) => is_shown(self, title),
            (None, None) => true,
        };
        titles_agree.then(|| self.difference_below_title(known, seen))?
    }

    /// As `difference`, whatever the titles are. A control counts as there if its label is.
    pub fn difference_below_title(&self, known: &View, seen: &[String]) -> Option<usize> {
        let is_among = |label: &str, text: &str| is_same_text(&without_digits(text), &without_digits(label));
        let missing = known.controls().filter(|it| !self.texts.iter().any(|own| is_among(&it.name, &own.text)));
        let extra = self.controls().filter(|it| !seen.iter().any(|text| is_among(&it.name, text)));
        let retyped = self
            .controls()
            .filter(|it| known.element(it).is_none() && known.controls().any(|other| other.name == it.name));
        let different: Vec<&Element> = missing.chain(extra).collect();
        let all = self.controls().count().max(known.controls().count());
        let count = different.len() + retyped.count();
        let is_same = self.is_blank == known.is_blank
            && different.iter().all(|element| element.kind != Kind::Button)
            && count as f32 <= MOST_DIFFERENCE * all as f32
            && self.has_groups_of(known, seen)
            && self.says_the_same(known);
        is_same.then_some(count)
    }

    /// Whether both have a keypad or neither has, and their lists have most rows in common.
    fn has_groups_of(&self, known: &View, seen: &[String]) -> bool {
        let of = |view: &View, kind: Kind| view.elements.iter().find(|element| element.kind == kind).cloned();
        // One row is not enough: the screen that it opens often has it as its title.
        let shows_most = |items: &[String]| {
            2 * items.iter().filter(|item| self.texts.iter().any(|it| it.text == **item)).count() > items.len()
        };
        let lists_agree = match (of(self, Kind::List), of(known, Kind::List)) {
            (Some(own), _) => own.items.iter().filter(|item| seen.contains(item)).count() * 2 >= own.items.len(),
            (None, Some(other)) => shows_most(&other.items),
            (None, None) => true,
        };
        lists_agree && of(self, Kind::Keypad).is_some() == of(known, Kind::Keypad).is_some()
    }

    /// The pages of a wizard differ only in their sentences.
    fn says_the_same(&self, known: &View) -> bool {
        let is_shared =
            |own: &str| known.sentences().any(|other| is_same_text(&without_digits(own), &without_digits(other)));
        self.sentences().next().is_none() || known.sentences().next().is_none() || self.sentences().any(is_shared)
    }

    /// Forgets the values and fixed texts that another look at this screen does not show.
    pub fn keep_common(&mut self, other: &View) {
        self.fixed_texts.retain(|own| other.texts.iter().any(|it| it.text == own.text && it.area.overlaps(own.area)));
        self.title.take_if(|title| {
            !other.texts.iter().any(|it| is_same_text(&without_digits(&it.text), &without_digits(title)))
        });
        for own in self.elements.iter_mut().filter(|own| matches!(own.kind, Kind::Label | Kind::Table)) {
            let now = other.element(own);
            own.cells.retain(|cell| now.is_some_and(|now| now.cells.contains(cell)));
            own.value.take_if(|value| now.is_none_or(|now| now.value.as_ref() != Some(value)));
        }
    }
}

/// The middle of the widest strip beside an overlay.
pub fn outside(overlay: Rect, whole: Rect) -> Point {
    let strips = [
        Rect::from_edges(whole.x, overlay.bottom(), whole.right(), whole.bottom()),
        Rect::from_edges(whole.x, whole.y, whole.right(), overlay.y),
        Rect::from_edges(whole.x, whole.y, overlay.x, whole.bottom()),
        Rect::from_edges(overlay.right(), whole.y, whole.right(), whole.bottom()),
    ];
    strips.into_iter().max_by(|a, b| a.surface().total_cmp(&b.surface())).unwrap_or(whole).centre()
}
