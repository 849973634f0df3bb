//! Tells from the looks of texts which of them is selected, and whether one is greyed out.

use super::ink::{Tone, apart, ground, ink_tone, median, tones};
use crate::base::Rect;
use crate::vision::pixels::gray::{mean, quantile};
use crate::vision::pixels::picture::Picture;
use crate::vision::text::boxes::is_same_row;

/// A text is greyed out below the first share of the contrast that the texts near it have, and is not above the
/// second. Between them lie both the grey captions and the disabled buttons of some toolkits.
const GREYED: [f32; 2] = [0.55, 0.85];
/// An enabled text has at least this contrast, in levels. Disabled buttons of real toolkits had up to 75. Beside
/// greyed-out texts, the second figure is enough.
const LEAST_ENABLED: [f32; 2] = [85.0, 55.0];
/// A tab stands out in a colour that differs from the others' by this many levels, and by so many times more than they
/// differ among themselves.
const CLEAR_COLOUR: f32 = 24.0;
const OVER_OTHERS: f32 = 2.2;

/// How far the ink in a box stands out from its background, in levels.
pub fn contrast(picture: &Picture, area: Rect) -> f32 {
    contrast_to(picture, area, ground(picture, area.grown(4.0)))
}

fn contrast_to(picture: &Picture, area: Rect, ground: Tone) -> f32 {
    quantile(tones(picture, area).into_iter().map(|tone| apart(tone, ground)), 0.97)
}

/// Whether a text is greyed out, in comparison with other texts. Nothing if that is not clear.
pub fn is_greyed(picture: &Picture, text: Rect, others: &[Rect]) -> Option<bool> {
    // The nearest texts have the same lighting. Blur takes more contrast from small texts, so other sizes are left out.
    let has_like_size = |other: &Rect| (0.6..1.5).contains(&(other.height / text.height));
    let mut others: Vec<Rect> = others.iter().copied().filter(has_like_size).collect();
    others.sort_by(|a, b| a.centre().distance(text.centre()).total_cmp(&b.centre().distance(text.centre())));
    others.truncate(12);
    // A grey button leaves less room for contrast, so the others are measured against this text's background.
    let ground = ground(picture, text.grown(4.0));
    let usual = quantile(others.iter().map(|other| contrast_to(picture, *other, ground)), 0.7);
    let own = contrast(picture, text);
    tracing::debug!("the text has a contrast of {own:.0}, and those near it {usual:.0}");
    // Where all texts are faint, they may all be disabled. They are not if some are much fainter still.
    let fainter = || others.iter().filter(|other| contrast(picture, **other) < GREYED[0] * own).count();
    match own / usual {
        _ if others.is_empty() => None,
        share if share < GREYED[0] => Some(true),
        share if share > GREYED[1] && (own > LEAST_ENABLED[0] || own > LEAST_ENABLED[1] && fainter() >= 2) => {
            Some(false)
        }
        _ => None,
    }
}

/// Whether a mark is greyed out. That shows only where like marks come in a strong and a faint look.
pub fn is_greyed_mark(picture: &Picture, mark: Rect, others: &[Rect]) -> Option<bool> {
    let strength = |mark: &Rect| {
        let behind = ground_around(picture, *mark);
        mean(tones(picture, *mark).into_iter().map(|tone| apart(tone, behind)))
    };
    let own = strength(&mark);
    let others: Vec<f32> = others.iter().map(strength).collect();
    tracing::debug!("the mark has a contrast of {own:.1}, and those like it {others:.1?}");
    let is_far_fainter = |faint: f32, strong: f32| faint < GREYED[0] * strong;
    let has_fainter = others.iter().any(|&other| is_far_fainter(other, own));
    let has_stronger = others.iter().any(|&other| is_far_fainter(own, other));
    (has_fainter != has_stronger).then_some(has_stronger)
}

/// The colour beside the two ends of a mark.
fn ground_around(picture: &Picture, mark: Rect) -> Tone {
    let beside = [mark.x - 8.0, mark.right() + 4.0].map(|x| tones(picture, Rect { x, width: 4.0, ..mark }));
    median(&beside.concat())
}

/// Which texts of a list stand in a row that has a background of its own. Each is set against the two nearest other
/// rows, since light falls unevenly.
pub fn highlighted(picture: &Picture, texts: &[Rect], list: Rect) -> Vec<bool> {
    let grounds: Vec<(Rect, Tone)> = texts.iter().map(|text| (*text, ground(picture, text.grown(5.0)))).collect();
    let stands_out = |&(text, own): &(Rect, Tone)| {
        let distance = |other: Rect| (other.centre().y - text.centre().y).abs();
        let nearest_outside = |rows: &[Rect]| {
            let others = grounds.iter().filter(|(other, _)| !rows.iter().any(|row| is_same_row(*row, *other)));
            others.min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
        };
        let first = nearest_outside(&[text]);
        let second = first.and_then(|(first, _)| nearest_outside(&[text, *first]));
        let behind = |other: Option<&(Rect, Tone)>| other.map_or_else(|| ground(picture, list), |(_, tone)| *tone);
        [first, second].into_iter().all(|other| apart(own, behind(other)) > 30.0)
    };
    grounds.iter().map(stands_out).collect()
}

/// Which of several titles is selected: by its background, by a line under or over it, or by the colour of its text.
/// Nothing if no title stands out, or if different ones do.
pub fn selected(picture: &Picture, titles: &[Rect], within: Rect) -> Option<usize> {
    let looks: Vec<[Tone; 3]> = titles.iter().map(|title| look_of(picture, *title, within)).collect();
    let page = ground(picture, within.grown(6.0));
    let vote = |feature: usize| match &looks[..] {
        // Of two, each is the odd one, so the one that stands out more from what is behind it counts.
        [a, b] => {
            let strength = |look: &[Tone; 3]| apart(look[feature], if feature == 0 { page } else { look[0] });
            ((strength(a) - strength(b)).abs() > 1.5 * CLEAR_COLOUR).then(|| usize::from(strength(b) > strength(a)))
        }
        _ => odd_one(&Vec::from_iter(looks.iter().map(|look| look[feature]))),
    };
    // The colour of a text counts last, because a disabled tab has its own too.
    let by_shapes: Vec<usize> = [0, 1].into_iter().filter_map(vote).collect();
    let by_text = || vote(2).filter(|&odd| !is_faintest(&looks, odd));
    let first = by_shapes.first().copied().or_else(by_text)?;
    let agrees = looks.len() > 2 || by_text().is_none_or(|other| other == first);
    (agrees && by_shapes.iter().all(|&other| other == first)).then_some(first)
}

/// The colours of a title's background, of the clearest line under or over it, and of its text.
fn look_of(picture: &Picture, title: Rect, within: Rect) -> [Tone; 3] {
    let behind = ground(picture, title.grown(3.0));
    let clearest = |a: &Tone, b: &Tone| apart(*a, behind).total_cmp(&apart(*b, behind));
    let reach = (2.0 * title.height) as i32;
    let rows = (3..reach).flat_map(|step| [title.y - step as f32, title.bottom() + step as f32]);
    let is_inside = |y: &f32| {
        (within.y - 6.0..within.bottom() + 6.0).contains(y) && picture.area.holds(crate::base::Point::new(title.x, *y))
    };
    let line = rows.filter(is_inside).map(|y| ground(picture, Rect { y, height: 1.0, ..title })).max_by(clearest);
    [behind, line.unwrap_or(behind), ink_tone(picture, title)]
}

fn is_faintest(looks: &[[Tone; 3]], index: usize) -> bool {
    let strength = |[behind, _, ink]: &[Tone; 3]| apart(*ink, *behind);
    looks.iter().enumerate().all(|(other, look)| other == index || 0.8 * strength(look) > strength(&looks[index]))
}

/// The one colour that differs from all others, where those are alike.
fn odd_one(colours: &[Tone]) -> Option<usize> {
    (0..colours.len()).filter(|_| colours.len() > 2).find(|&odd| {
        let others = || colours.iter().enumerate().filter(move |(index, _)| *index != odd).map(|(_, colour)| *colour);
        let among_others = others().flat_map(|a| others().map(move |b| apart(a, b))).fold(0.0, f32::max);
        others().all(|other| apart(other, colours[odd]) > CLEAR_COLOUR.max(OVER_OTHERS * among_others))
    })
}
