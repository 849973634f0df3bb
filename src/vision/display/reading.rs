//! Decides whether a line is a display, and gives the probabilities of its characters.

use image::RgbImage;

use crate::base::{Problem, is_same_text};
use crate::vision::line_model::{self, Step, UNKNOWN};
use crate::vision::network::Network;

static NETWORK: Network = Network::new("displays", include_bytes!("display.onnx"));

/// The line is read at its own proportions, narrower and wider. Misreadings seldom agree across the three.
const OTHER_STRETCHES: [f32; 2] = [0.75, 1.35];
/// A line counts as a display from this probability up. Blurred text in ordinary fonts often gets more than a half.
const LEAST_CERTAINTY: f32 = 0.9;
/// A character whose probability lies between these two is in doubt.
const DOUBTFUL: [f32; 2] = [0.25, 0.55];
/// These marks are the first thing that blur and glare remove.
const SMALL_MARKS: &str = ".,:-";

/// Counts against a number with a second point. An unlit point often looks lit, and a display seldom lights two.
const EXTRA_POINT: f32 = 1.2;

/// How the scores of the two recognisers add up. Measured on real photographs: see docs/displays.md.
struct Weights {
    own: f32,
    general: f32,
    /// The general recogniser can count at most this much of its score against a text.
    most_against: f32,
    /// Added for each kind of small mark, because a mark is missed far more often than it is imagined.
    mark: f32,
}

/// The general recogniser often loses the points of a segment display, so it only settles close cases.
const ON_SEGMENTS: Weights = Weights { own: 0.6, general: 0.15, most_against: 12.0, mark: 0.6 };
/// On dots, each recogniser corrects the other. The general one takes `p` for `P`, but it knows more fonts.
const ON_DOTS: Weights = Weights { own: 0.55, general: 0.55, most_against: 30.0, mark: 0.0 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Seven or fourteen segments.
    Segments,
    /// A character LCD or a matrix of LEDs.
    Dots,
}

/// What the model sees in one line of a display.
#[derive(Clone, Debug)]
pub struct DisplayReading {
    pub kind: Kind,
    /// The steps of each view, from left to right. A text's score is the mean of its CTC scores in the views.
    pub views: Vec<Vec<Step>>,
}

impl DisplayReading {
    /// The score of a text, on the scale of the leads that a verdict needs.
    ///
    /// `own` is its mean CTC score in the views. `general` is how far the general recogniser scores it behind its best
    /// text: 0 or less. `usual_points` is the number of points that the display is expected to show.
    pub fn score(&self, text: &[char], own: f32, general: f32, usual_points: usize) -> f32 {
        let weights = match self.kind {
            Kind::Segments => ON_SEGMENTS,
            Kind::Dots => ON_DOTS,
        };
        let marks = SMALL_MARKS.chars().filter(|mark| text.contains(mark)).count();
        let points = text.iter().filter(|glyph| ".,".contains(**glyph)).count();
        let extra = if self.kind == Kind::Segments && points > usual_points { EXTRA_POINT } else { 0.0 };
        weights.own * own - extra + weights.general * general.max(-weights.most_against) + weights.mark * marks as f32
    }

    /// The text, if every view shows the same and leaves no character in doubt.
    pub fn certain_text(&self) -> Option<String> {
        let mut texts = self.views.iter().flat_map(|steps| DOUBTFUL.map(|least| characters_from(steps, least)));
        let text = texts.next()?.trim().to_owned();
        let is_certain = !text.is_empty() && !text.contains(UNKNOWN) && texts.all(|other| is_same_text(&other, &text));
        is_certain.then_some(text)
    }

    /// The character that the model reports where the display means this one. Segments draw some letters as digits.
    pub fn drawn_as(&self, character: char) -> char {
        match (self.kind, character) {
            (Kind::Segments, 'O') => '0',
            (Kind::Segments, 'I') => '1',
            (Kind::Segments, 'Z') => '2',
            (Kind::Segments, 'S') => '5',
            _ => character,
        }
    }
}

/// Whether the model is sure that a picture shows no display.
pub fn is_ordinary_font(line: &RgbImage) -> Result<bool, Problem> {
    let output = line_model::run(&NETWORK, line, 1.0)?;
    Ok(output.segments + output.dots < 1.0 - LEAST_CERTAINTY)
}

/// Reads a picture of one line, as the camera took it. Gives `None` for ordinary fonts, icons and empty boxes.
pub fn read(line: &RgbImage) -> Result<Option<DisplayReading>, Problem> {
    if line.is_empty() {
        return Ok(None);
    }
    let plain = line_model::run(&NETWORK, line, 1.0)?;
    if plain.segments + plain.dots < LEAST_CERTAINTY {
        return Ok(None);
    }
    let mut outputs = vec![plain];
    for stretch in OTHER_STRETCHES {
        outputs.push(line_model::run(&NETWORK, line, stretch)?);
    }
    let segments: f32 = outputs.iter().map(|output| output.segments).sum();
    let dots: f32 = outputs.iter().map(|output| output.dots).sum();
    let is_display = (segments + dots) / outputs.len() as f32 >= LEAST_CERTAINTY;
    let reading = DisplayReading {
        kind: if segments > dots { Kind::Segments } else { Kind::Dots },
        views: outputs.into_iter().map(|output| output.steps).collect(),
    };
    Ok(is_display.then_some(reading))
}

/// Spells the characters that reach this probability. One that lasts for several steps counts once.
fn characters_from(steps: &[Step], least: f32) -> String {
    let (mut text, mut before) = (String::new(), Vec::new());
    for step in steps {
        let likely = step.iter().filter(|(_, probability)| *probability >= least);
        let here: Vec<char> = likely.filter_map(|(character, _)| *character).collect();
        text.extend(here.iter().filter(|character| !before.contains(*character)));
        before = here;
    }
    text
}
