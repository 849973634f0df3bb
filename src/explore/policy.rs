//! Decides what may be pressed without asking: nothing that looks destructive or costly, and no answer to a dialog
//! other than the one that declines it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::actions::{Action, Input};
use super::view::View;
use crate::base::name_key;
use crate::mapping::vocabulary::{is_confirming, is_declining};
use crate::mapping::{Element, Kind};

/// The beginnings of words that destroy, cost money, call somebody, change the firmware, lock the user out, or start
/// a machine. `risky_words.txt` has a line for each language.
const RISKY: &str = include_str!("risky_words.txt");
/// From this length, a beginning also counts inside a compound such as `Werksreset`.
const COMPOUND: usize = 5;
/// A screen with more controls than this is a form or a menu, and no dialog.
const DIALOG_CONTROLS: usize = 4;

pub struct Policy {
    risky: Vec<String>,
    never: Vec<String>,
}

/// In lower case, without accents, and with a blank before each word.
fn plain(text: &str) -> String {
    let letters = name_key(text).nfd().filter(|glyph| !is_combining_mark(*glyph)).collect::<String>();
    letters
        .split(|glyph: char| !glyph.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .flat_map(|word| [" ", word])
        .collect()
}

impl Policy {
    /// `never` is the project's own list.
    pub fn new(never: &[String]) -> Policy {
        let words = RISKY.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split(','));
        let stem = |word: &str| {
            let stem = plain(word);
            let has_blanks_between_words = stem.chars().all(|glyph| glyph < '\u{e00}');
            let inside = !has_blanks_between_words || stem.chars().count() > COMPOUND && !stem.trim().contains(' ');
            if inside { stem.trim().into() } else { stem + if word.ends_with(' ') { " " } else { "" } }
        };
        let listed = |words: Vec<String>| words.into_iter().filter(|word| !word.trim().is_empty()).collect();
        Policy {
            risky: listed(words.map(stem).collect()),
            never: listed(never.iter().map(|it| plain(it).trim().into()).collect()),
        }
    }

    /// Whether the project forbids it. Then not even a person is asked.
    pub fn forbids(&self, action: &Action) -> bool {
        let label = plain(&format!("{} {}", action.object, action.label()));
        self.never.iter().any(|word| label.contains(word))
    }

    fn is_risky(&self, text: &str) -> bool {
        let text = plain(text).replace("preset", "").replace("informat", "") + " ";
        self.risky.iter().chain(&self.never).any(|stem| text.contains(stem))
    }

    /// Why an action needs a person's consent, if it does.
    pub fn doubt(&self, action: &Action, view: &View) -> Option<&'static str> {
        let element = view.elements.iter().find(|element| element.name == action.object)?;
        let label = action.label();
        if self.is_risky(&label) || self.is_risky(&action.object) {
            return Some("it looks destructive or costly");
        }
        // Close confirms "Close the valve?".
        let repeats =
            |text: &str| text.ends_with(['?', '？']) && (plain(text) + " ").starts_with(&(plain(&label) + " "));
        if action.leaves() && !view.texts.iter().any(|it| repeats(&it.text)) || action.input == Input::Scroll {
            return None;
        }
        if is_confirming(&label) || is_dialog(view) {
            return Some("it may confirm a dialog");
        }
        if element.kind.has_label() && !element.has_sure_label() && element.items.is_empty() {
            return Some("it has no label that can be read");
        }
        let texts = view.title.iter().map(String::as_str).chain(explanations(element, view));
        texts.into_iter().any(|text| self.is_risky(text)).then_some("the text with it looks destructive or costly")
    }
}

/// The texts beside a control and just above it, that are not the labels of other controls.
fn explanations<'v>(element: &Element, view: &'v View) -> impl Iterator<Item = &'v str> {
    let (own, is_single) = (element.area, element.kind.has_label());
    let is_near = move |area: crate::base::Rect| (own.y - 3.0 * area.height..own.bottom()).contains(&area.centre().y);
    let is_label = |area: crate::base::Rect| {
        view.elements
            .iter()
            .any(|other| other.kind != Kind::Label && (other.label == Some(area) || other.area.holds(area.centre())))
    };
    view.texts.iter().filter(move |it| is_single && is_near(it.area) && !is_label(it.area)).map(|it| it.text.as_str())
}

/// A dialog dims the screen, asks a question, or offers to cancel. A menu or a long form that does so is none.
pub fn is_dialog(view: &View) -> bool {
    let rows: usize = view.elements.iter().filter(|it| it.kind == Kind::List).map(|list| list.items.len()).sum();
    let asks = view.texts.iter().any(|it| {
        it.text.ends_with(['?', '？', '؟']) && !view.elements.iter().any(|own| own.area.holds(it.area.centre()))
    });
    let offers_cancel = view.controls().any(|it| it.kind == Kind::Button && is_declining(&it.name));
    let is_small = view.controls().count() + rows <= DIALOG_CONTROLS;
    view.overlay.is_some() && (rows <= DIALOG_CONTROLS || offers_cancel)
        || asks && (is_small || offers_cancel)
        || offers_cancel && is_small
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn risky_labels_are_known_in_many_languages_and_harmless_ones_are_not() {
        let policy = Policy::new(&["Self-test".into()]);
        let risky = "Factory reset,ERASE ALL,Werksreset,Zurucksetzen,Réinitialiser,Pay now,Call,Softwareupdate,Удалить,恢复出厂设置,\
                     データを削除,초기화,Run self test,Dial";
        for label in risky.split(',') {
            assert!(policy.is_risky(label), "{label}");
        }
        for label in
            "Settings,Calculator,Presets,Information,Dialog,Display,Clock,Ringtone,Silent,About,Einstellungen,设置"
                .split(',')
        {
            assert!(!policy.is_risky(label), "{label}");
        }
    }
}
