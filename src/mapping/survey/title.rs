//! Finds the title of a screen.

use super::groups::are_rows_of_a_list;
use super::pool::{Pool, is_wording};
use crate::vision::FoundText;
use crate::vision::layout::capital_height;

/// A title stands within this share of the screen's height below the first text.
const ZONE: f32 = 0.2;
/// A heading is so many times as high as the usual text, or as the text of a status bar above it.
const OVER_USUAL: f32 = 1.15;
const OVER_STATUS_BAR: f32 = 1.3;
/// Texts that have this share of the largest one's height are as large.
const AS_LARGE: f32 = 0.88;

/// The first of the largest free texts near the top.
fn candidate(pool: &Pool) -> Option<FoundText> {
    let lowest = pool.layout.texts.first()?.area.y + ZONE * pool.picture.area.height;
    let is_free = |text: &FoundText| text.sure && is_wording(&text.text) && pool.frame_of(text.area).is_none();
    let texts = pool.texts_where(|text| text.area.y < lowest && is_free(text));
    let largest = texts.iter().map(capital_height).fold(0.0, f32::max);
    texts.into_iter().find(|text| capital_height(text) >= AS_LARGE * largest)
}

/// A title that stands out by its size. It is taken early, so that it does not become the label of a field below it.
pub fn take_heading(pool: &mut Pool) -> Option<FoundText> {
    let (title, first) = (candidate(pool)?, capital_height(pool.layout.texts.first()?));
    let size = capital_height(&title);
    let is_large = size >= OVER_USUAL * pool.unit || size >= (OVER_STATUS_BAR * first).max(AS_LARGE * pool.unit);
    is_large.then(|| pool.take_label(&title))
}

/// A title of the usual size is the first text of the screen, unless that begins a list or has a value.
pub fn take_first_text(pool: &mut Pool) -> Option<FoundText> {
    let title = candidate(pool)?;
    let is_first = title.area.y < pool.layout.texts.first()?.area.y + pool.unit;
    let below = pool.texts.iter().find(|text| text.area.y > title.area.bottom());
    let begins_list =
        below.is_some_and(|row| are_rows_of_a_list(&title, row, pool.unit) && pool.text_after(row.area).is_none());
    let is_in_top_bar = title.area.y < pool.picture.area.y + 2.5 * pool.unit;
    let has_value = !is_in_top_bar && pool.text_after(title.area).is_some_and(|next| !is_wording(&next.text));
    (is_first && !begins_list && !has_value).then(|| pool.take_label(&title))
}
