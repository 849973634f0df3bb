//! Holds the thresholds that decide a verdict, each with its reason.
//!
//! A lead is the natural logarithm of how many times likelier one reading is than another.

// Picture quality. Contrast counts in grey levels between the lightest and the darkest pixel within two pixels.

/// Above this contrast of the bare background, a picture is smoothed more.
pub const GRAINY_NOISE: f32 = 4.5;

/// A line with less contrast than this may be legible only when its contrast is raised.
pub const FAINT_LINE: f32 = 45.0;

// Detection.

/// The least contrast that is an edge in a picture without noise.
pub const FAINTEST_EDGE: f32 = 11.0;
/// How many times the noise an edge must have, and a mark at its strongest place.
pub const EDGE_OVER_NOISE: f32 = 2.8;
pub const MARK_OVER_NOISE: f32 = 4.2;
/// In a box, a small mark with less than this share of the strongest mark's contrast is dust.
pub const FAINT_MARK: f32 = 0.3;
/// Above this contrast of the bare background, a minus before a number may be too faint to count as a mark.
pub const NOISE_THAT_HIDES_MARKS: f32 = 5.0;
/// A much higher box in which no glyph is found is searched again at this height in pixels.
pub const USUAL_BOX: f32 = 36.0;
/// The detector's chance at the edge of a line's core, and at its surest place.
pub const DETECTOR_EDGE: f32 = 0.25;
pub const DETECTOR_PEAK: f32 = 0.5;
/// Before the detector sees a picture, local contrast is raised to this level, by at most this factor. With 60 and 3,
/// disabled buttons of real toolkits were still missed through a camera.
pub const DETECTOR_CONTRAST: f32 = 120.0;
pub const DETECTOR_GAIN: f32 = 6.0;
/// The detector sees the smaller texts of a screen at this height in pixels.
pub const DETECTOR_TEXT_HEIGHT: f32 = 10.0;

// Recognition.

/// How the scores of an engine and of the built-in model add up. Each pair names the engine first.
#[derive(Clone, Copy)]
pub struct Shares {
    pub weights: [f32; 2],
    /// Up to here, how far a recogniser scores a text behind its best one counts in full.
    pub most_against: [f32; 2],
}

pub const BESIDE_PPOCR: Shares = Shares { weights: [0.6, 0.6], most_against: [12.0, 6.0] };
pub const BESIDE_TESSERACT: Shares = Shares { weights: [0.3, 0.6], most_against: [8.0, 8.0] };
/// Beyond that, it counts with this share.
pub const BEYOND_MOST_AGAINST: f32 = 0.3;
/// The built-in model's score of a text says this many times as much against its being legible as an engine's.
pub const BUILTIN_DOUBT: f32 = 1.5;

// Verification.

/// The lead that a reading needs to pass as the expected text.
pub const LEAD_TO_PASS: f32 = 1.1;
/// The lead that it needs to meet a looser expectation, which more misreadings meet.
pub const LEAD_TO_MATCH: f32 = 1.4;
/// The lead that it needs over the expected text to blame the device.
pub const LEAD_TO_FAIL: f32 = 3.0;
/// The lead that it needs to be captured from a good picture and from a poor one. Any misreading spoils a capture.
pub const LEAD_TO_CAPTURE: [f32; 2] = [2.2, 4.0];
/// The lead that it needs over a reading with a minus, a separator or an accent more. Blur removes those first.
pub const LEAD_OVER_LOST_MARK: f32 = 3.5;
/// With less lead, the line is read in a second view, and the scores of the two are averaged.
pub const LEAD_TO_SKIP_VIEWS: f32 = 3.0;
/// With this lead over every other reading, the engine is believed although the ink has a minor objection, or a
/// strong one. Near misses that only the ink stopped led by up to 4.
pub const LEAD_OVER_INK: [f32; 2] = [3.8, 9.0];
/// The lead over a lost point or colon in digits that are less than 10 pixels high. Real photographs lost one at 5.6.
pub const LEAD_OVER_LOST_TINY_MARK: f32 = 6.2;
/// The lead that a text in a script other than Latin needs, since no check of the ink backs it up.
pub const LEAD_IN_OTHER_SCRIPTS: f32 = 2.0;
/// The lead by which ink outside a box must read as more of the text, for the box to count as clipped.
pub const LEAD_TO_CLIP: f32 = 3.0;
/// How far behind the engine's favourite a reading may be when the ink rules the favourite out.
pub const MOST_OVERRULED: f32 = 3.0;

/// A box whose marks leave its lines open is read as one line, if that has this logarithm of a chance per glyph.
pub const LEGIBLE: f32 = -0.25;

/// The lead by which the built-in model must prefer a word to nothing, for a box with no marks not to be empty.
pub const LEAD_OVER_EMPTY: f32 = 8.0;

/// A word whose logarithm of a chance is below this may be misread, even where the right reading has no chance at all.
pub const UNSURE: f32 = -0.6;

// Finding.

/// Words are one label unless the gap between them is wider than this share of a capital's height.
pub const LABEL_GAP: f32 = 0.72;
/// Words that spell the wanted text with a score this far behind their best reading are another text.
pub const HOPELESS_MATCH: f32 = 11.0;
/// Words that spell it with a score less far behind keep it from being absent, even if they read as something else.
pub const DOUBTFUL_MATCH: f32 = 5.5;
/// A word with this logarithm of a chance per glyph is text, and no icon that was read as some.
pub const CLEAR_WORD: f32 = -0.15;
/// A line whose best reading has less than this logarithm of a chance per glyph has not been read.
pub const ILLEGIBLE: f32 = -0.5;
/// Above this contrast of the bare background, any dim mark of the right length may be the wanted text.
pub const NOISE_THAT_HIDES_TEXT: f32 = 4.0;
/// An unread line may be a text if its steps along it have this share of the energy of those across it.
pub const UPRIGHT_STROKES: f32 = 0.18;
