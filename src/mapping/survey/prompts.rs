//! Tells the grey prompt of an empty field from its value. A value that is taken for a prompt would pass as empty.

use super::pool::{Pool, is_wording};
use crate::base::name_key;
use crate::vision::{self, FoundText};

/// A prompt has this share of the contrast of the texts around it. In four toolkits, values had more than the upper
/// limit, and the values of disabled fields less than the lower.
const PROMPT: std::ops::Range<f32> = 0.6..0.8;
/// Up to this share, a text that is worded as a prompt is one.
const WORDED_PROMPT: f32 = 0.9;
/// In units.
const TWO_LINES: f32 = 4.0;
const PROMPT_WORDS: [&str; 16] = [
    "enter",
    "type",
    "search",
    "select",
    "choose",
    "scan",
    "your",
    "please",
    "optional",
    "e.g.",
    "suchen",
    "eingeben",
    "bitte",
    "rechercher",
    "saisir",
    "buscar",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Faint {
    No,
    Prompt,
    /// A prompt, or the value of a disabled field.
    Unclear,
}

pub fn faintness(pool: &Pool, text: &FoundText, label: Option<&FoundText>) -> Faint {
    if !text.sure || !is_wording(&text.text) || text.text.contains(char::is_numeric) {
        return Faint::No;
    }
    let contrast = |text: &FoundText| vision::contrast(pool.picture, text.area);
    let mut others: Vec<&FoundText> =
        pool.layout.texts.iter().filter(|it| *it != text && is_wording(&it.text)).collect();
    let distance = |other: &FoundText| other.area.centre().distance(text.area.centre());
    others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    // The median, because a camera gives bold labels more contrast than the values below them.
    let usual = vision::quantile(others.into_iter().take(9).map(contrast), if label.is_some() { 0.5 } else { 0.8 });
    let share = contrast(text) / label.map_or(usual, |label| contrast(label).min(usual));

    let is_worded = name_key(&text.text).split(' ').any(|word| PROMPT_WORDS.contains(&word));
    let frame = pool.frame_of(text.area);
    // A label rests in an empty field that is tall enough to hold it above the value.
    let is_resting = label.is_none() && frame.is_some_and(|frame| frame.height >= TWO_LINES * pool.unit);
    match share {
        share if (is_worded || is_resting) && share < WORDED_PROMPT => Faint::Prompt,
        // With no frame, nothing else shows whether the field is disabled.
        share if PROMPT.contains(&share) && frame.is_some() => Faint::Prompt,
        // With no other label, the field is named by its prompt.
        share if share < PROMPT.start && label.is_none() => Faint::Prompt,
        share if share < WORDED_PROMPT => Faint::Unclear,
        _ => Faint::No,
    }
}
