//! Types a text. It reads the field on the way, and stops if the keys type something else.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::field::{Field, shown_part};
use super::keys::Keys;
use crate::base::{Outcome, Value, Verdict, glyphs};
use crate::device::Device;
use crate::device::step_result::{StepResult, caught};
use crate::gui_map::Object;
use crate::rig::Gesture;

/// The field is first read after this many characters. One character alone is too hard to read.
const FIRST_LOOK: usize = 2;
const CHARACTERS_PER_LOOK: usize = 10;

/// Types on the object's keyboard, which is open already. Nothing is cleared or read back.
pub fn type_text(device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
    let field = Field { keyboard: object.capabilities.keyboard.clone(), ..Field::default() };
    let strokes = Keys::find(device, &field)?.keystrokes(text, object)?;
    strike(device, &strokes)
}

/// The letters of a text for which the keyboard has turned to capitals by itself. There the Shift key works the other
/// way round, so the keys of the small letter give the capital, and those of the capital the small letter.
#[derive(Default)]
pub struct AutoCapitals(BTreeSet<usize>);

impl AutoCapitals {
    pub fn is_needed(&self) -> bool {
        !self.0.is_empty()
    }

    /// The text whose keys are to be pressed.
    pub fn keys_for(&self, text: &str) -> String {
        let key = |(index, letter): (usize, char)| if self.0.contains(&index) { other_case(letter) } else { letter };
        text.nfc().enumerate().map(key).collect()
    }

    /// Learns from what the field shows of a text. Says whether that differs only by capitals that were not known yet.
    fn learn(&mut self, text: &str, seen: &str) -> bool {
        let wanted: Vec<char> = text.nfc().collect();
        let printed = || wanted.iter().enumerate().filter(|(_, letter)| !letter.is_whitespace());
        let pairs = || printed().zip(seen.nfc().filter(|letter| !letter.is_whitespace()));
        let changed: Vec<usize> =
            pairs().filter(|((_, own), seen)| *own != seen).map(|((index, _), _)| index).collect();
        let only_by_case = pairs().all(|((_, own), seen)| seen == *own || seen == other_case(*own));
        let begins_word = |&index: &usize| index == 0 || wanted[index - 1].is_whitespace();
        let is_new = |index: &usize| !self.0.contains(index) && begins_word(index);
        if changed.is_empty() || !only_by_case || !changed.iter().all(is_new) {
            return false;
        }
        self.0.extend(changed);
        true
    }
}

fn other_case(letter: char) -> char {
    let other: String =
        if letter.is_uppercase() { letter.to_lowercase().collect() } else { letter.to_uppercase().collect() };
    other.parse().unwrap_or(letter)
}

/// What was seen of a text while it was typed.
#[derive(Default)]
pub struct Watched {
    /// So many of its glyphs, from the first on, were seen in the field at some time.
    glyphs_seen: usize,
    /// The field never showed all of it at once, but it showed every part.
    pub is_complete_in_parts: bool,
    /// The typing was stopped, because the keyboard had turned to capitals by itself.
    pub has_learned: bool,
}

impl Watched {
    /// Takes note of what the field shows of a text. Says whether all of that text has been seen by now.
    fn completes(&mut self, text: &str, seen: &str) -> bool {
        if let Some(part) = shown_part(text, seen).filter(|part| part.start <= self.glyphs_seen) {
            self.glyphs_seen = self.glyphs_seen.max(part.end);
        }
        self.glyphs_seen == glyphs(text).chars().count()
    }
}

/// It ends early if letters have the wrong case, or if characters get lost. The check that follows reports a loss, and
/// has the text typed once more.
pub fn type_and_watch(
    device: &mut Device,
    field: &Field,
    object: &Object,
    text: &str,
    strokes: &[Vec<Gesture>],
    capitals: &mut AutoCapitals,
) -> StepResult<Watched> {
    let can_be_read = !object.secret && !field.masked;
    let (mut typed, mut watched) = (0, Watched::default());
    let counts = (FIRST_LOOK..strokes.len()).step_by(CHARACTERS_PER_LOOK).chain([strokes.len()]);
    for count in counts.filter(|count| can_be_read && *count > 0) {
        strike(device, &strokes[typed..count])?;
        typed = count;
        let (so_far, is_last): (String, _) = (text.nfc().take(count).collect(), count == strokes.len());
        let verdict = look(device, field, object, &so_far)?;
        let seen = verdict.seen.unwrap_or_default();
        if verdict.outcome == Outcome::Failed && is_same_but_for_case(&seen, &so_far) && capitals.learn(text, &seen) {
            return Ok(Watched { has_learned: true, ..watched });
        }
        if verdict.outcome != Outcome::Failed || fits(&seen, &so_far) {
            let is_part = glyphs(&seen).chars().count() < glyphs(text).chars().count();
            watched.is_complete_in_parts =
                watched.completes(&so_far, &seen) && is_last && is_part && verdict.outcome == Outcome::Unreadable;
            continue;
        }
        let mut remaining = so_far.chars();
        if is_last || seen.chars().all(|character| remaining.any(|typed| typed == character)) {
            return Ok(watched);
        }
        let why = format!("typing was stopped, because the keys for \"{so_far}\" gave another text");
        return Err(Verdict::failed(why).seeing(seen).into());
    }
    strike(device, &strokes[typed..]).map(|()| watched)
}

fn is_same_but_for_case(a: &str, b: &str) -> bool {
    glyphs(a).to_lowercase() == glyphs(b).to_lowercase()
}

/// The verdict on what has been typed so far. It waits only while the field certainly shows something else.
fn look(device: &mut Device, field: &Field, object: &Object, so_far: &str) -> StepResult<Verdict> {
    let looked = device.observe(device.look_at(object).to_aim_at_once(), |query| {
        let verdict = caught(field.judge(query, &object.locator, &Value::Literal(so_far.into())))?;
        let verdict = verdict.unwrap_or_else(|verdict| verdict);
        let is_wrong =
            verdict.outcome == Outcome::Failed && !verdict.seen.as_ref().is_some_and(|seen| fits(seen, so_far));
        if is_wrong { Err(verdict.into()) } else { Ok(verdict) }
    });
    Ok(caught(looked)?.unwrap_or_else(|verdict| verdict))
}

/// A field may add a suggestion or a mask, and a full field shows only a part of its text.
fn fits(seen: &str, so_far: &str) -> bool {
    let [seen, so_far] = [seen, so_far].map(|text| glyphs(text).to_lowercase());
    seen.contains(&so_far) || seen.chars().count() > FIRST_LOOK && so_far.ends_with(&seen)
}

/// Characters that are typed directly go as one text, which is much faster over adb.
fn strike(device: &mut Device, strokes: &[Vec<Gesture>]) -> StepResult<()> {
    let mut gestures = strokes.concat();
    gestures.dedup_by(|next, before| match (next, before) {
        (Gesture::TypeText(next), Gesture::TypeText(before)) => {
            before.push_str(next);
            true
        }
        _ => false,
    });
    device.touch_all(&gestures)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitals_that_the_keyboard_makes_by_itself_are_learned_once_and_only_at_the_start_of_a_word() {
        let mut capitals = AutoCapitals::default();
        assert!(capitals.learn("Oven on. go", "ov"));
        assert!(capitals.learn("Oven on. go", "Oven on.Go"));
        assert_eq!(capitals.keys_for("Oven on. go"), "oven on. Go");
        assert!(!capitals.learn("Oven on. go", "oven"), "it was pressed the other way already");
        assert!(!capitals.learn("Oven on. go", "OVen") && !capitals.learn("Oven on. go", "Ovem"));
    }

    #[test]
    fn a_long_text_counts_as_seen_only_if_the_parts_that_showed_leave_no_gap() {
        let text = "abcdefghijklmnopqrstuvwx";
        let mut watched = Watched::default();
        assert!(!watched.completes(text, "abcdefghijkl") && watched.completes(text, "kjklmnopqrstuvwx"));
        let mut watched = Watched::default();
        assert!(!watched.completes(text, "abcdefghijkl") && !watched.completes(text, "opqrstuvwx"));
    }
}
