//! Says why a text that was not found may be there all the same. A text is absent only if every line that could hold
//! it was read as something else.

use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::text::detect::Source;
use crate::vision::text::engine::alphabets::Engine;
use crate::vision::text::line::Line;
use crate::vision::text::quality::weakness;
use crate::vision::text::scene::Scene;
use crate::vision::text::shape::usual_length;
use crate::vision::text::thresholds::{FAINT_LINE, ILLEGIBLE, NOISE_THAT_HIDES_TEXT, UPRIGHT_STROKES};
use crate::vision::text::words::Word;

/// A line that the engine reads as the wanted text, whatever its ink says. `phrases` are the places that are known to
/// be parts of a longer text. The number of points in a row does not count, since a line's box may lack the last one.
pub fn read_but_not_verified(scene: &Scene, wanted: &[char], within: Bounds, phrases: &[Bounds]) -> Option<String> {
    let folded = |mut glyphs: Vec<char>| {
        glyphs.dedup_by(|a, b| [*a, *b] == ['.'; 2]);
        glyphs
    };
    let wanted = folded(wanted.to_vec());
    let lines =
        scene.pieces.iter().filter(|piece| piece.read.as_ref().is_some_and(|it| folded(it.scan.best().0) == wanted));
    let text = lines
        .map(|piece| piece.place.text)
        .find(|text| within.rect().holds(text.rect().centre()) && !phrases.iter().any(|it| it.meets(*text)))?;
    let place = scene.picture.to_screen(text.rect());
    Some(format!("the text at {place} reads as it, but is not clear against its background; give the object a box"))
}

/// A line that the engine cannot make out, and that has room for the wanted text.
pub fn illegible(scene: &Scene, wanted: &[char], within: Bounds) -> Option<String> {
    let length = usual_length(wanted);
    let is_legible_elsewhere = |text: Bounds| {
        let legible = scene
            .pieces
            .iter()
            .filter(|it| it.read.as_ref().is_some_and(|read| read.scan.best().1 > ILLEGIBLE && !read.words.is_empty()));
        let shared = legible.map(|piece| piece.place.view.shared(text)).filter(|shared| !shared.is_empty());
        2 * shared.map(|shared| shared.width() * shared.height()).sum::<i32>() > text.width() * text.height()
    };
    let words = scene
        .pieces
        .iter()
        .filter(|it| it.read.as_ref().is_some_and(|read| read.words.iter().any(Word::is_clear_text)));
    let lowest_text = quantile(words.map(|it| it.place.text.height() as f32), 0.1);
    // A faint edge of a frame, which is far lower than the screen's texts.
    let is_sliver =
        |line: &Line| line.ink.contrast < FAINT_LINE && (line.place.text.height() as f32) < 0.65 * lowest_text;
    let suspect = scene.pieces.iter().enumerate().find(|&(index, piece)| {
        let (text, Some(read)) = (piece.place.text, &piece.read) else { return false };
        let own = text.width() as f32 / text.height() as f32;
        // Nothing so low is a word, and nothing so short can be told from an icon.
        let is_text_like = text.height() >= 9 && own >= 2.0 && within.rect().holds(text.rect().centre());
        let fits = own >= 0.6 * length && own <= 1.7 * length + 1.0;
        let (glyphs, confidence) = read.scan.best();
        let has_its_glyphs = glyphs.len() >= 3.max(wanted.len() * 3 / 5) && glyphs.len() <= 2 * wanted.len();
        // Blur and noise leave little of a word, but so little is also read in rows of icons and in photographs.
        let may_be_lost = || {
            (scene.noise > NOISE_THAT_HIDES_TEXT || piece.source == Source::Detector)
                && weakness(&scene.line(index).ink).is_some()
        };
        let is_suspect = match piece.source {
            // Tesseract gives any number of glyphs for a line that it cannot read.
            Source::Detector => has_its_glyphs || read.engine != Engine::Ppocr,
            _ => has_its_glyphs && !scene.has_detector,
        };
        let is_unread = confidence < ILLEGIBLE || glyphs.is_empty();
        is_text_like
            && fits
            && is_unread
            && (is_suspect || may_be_lost())
            && !is_legible_elsewhere(text)
            && Some(scene.line(index)).is_some_and(|line| has_upright_strokes(&line) && !is_sliver(&line))
            && !scene.has_mark_at(text).unwrap_or(false)
    });
    let (index, piece) = suspect?;
    let cause = weakness(&scene.line(index).ink).unwrap_or("narrow the search with `within`".into());
    Some(format!(
        "the text at {} cannot be read, and may be it; {cause}",
        scene.picture.to_screen(piece.place.text.rect())
    ))
}

/// However blurred a text is, it varies along its line about as much as across it. A bar or a rule does not.
fn has_upright_strokes(line: &Line) -> bool {
    let grey = GrayF32::brightness(&line.pixels).blurred(1.0);
    let text = line.place.text.moved(-line.place.view.left, -line.place.view.top);
    let inner = text.grown(-text.height() / 2, 0);
    let steps = |(across, down): (i32, i32)| {
        mean(inner.points().map(|(x, y)| (grey.at(x + across, y + down) - grey.at(x - across, y - down)).powi(2)))
    };
    steps((1, 0)) >= UPRIGHT_STROKES * steps((0, 1))
}
