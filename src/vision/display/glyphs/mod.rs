//! Reads a display from glyphs that a tester has taught.
//!
//! A folder holds pictures of the display, and `glyphs.toml` says what each shows. They are cut into glyphs when
//! they are loaded, so a folder stays valid when the cutting changes.
//!
//! Shapes can be of any design, but they need an even picture. The built-in model knows only the usual designs, but it
//! copes with reflections and perspective. So if the model reads the taught pictures correctly, both are asked.

mod band;
mod ink;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use image::RgbImage;
use image::imageops::{FilterType, resize};
use serde::{Deserialize, Serialize};

use crate::base::{Outcome, Problem, Rect, Value, Verdict, glyphs, read_toml, write_atomically};
use crate::vision::display::reading::read;
use crate::vision::pixels::gray::{Bounds, quantile};
use crate::vision::pixels::picture::Picture;
use ink::Ink;
use shapes::Shapes;

const INDEX: &str = "glyphs.toml";
/// Segments that are off still show faintly, with less than this share of the taught contrast.
const UNLIT_CONTRAST: f32 = 0.3;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The text that each picture shows, by its file name. A picture's pixels are screen units.
    pictures: BTreeMap<String, String>,
}

/// A taught picture.
struct Sample {
    ink: Ink,
    text: String,
    /// Whether the built-in model reads this text, if it is certain of any.
    model_agrees: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Glyphs {
    shapes: Shapes,
    alphabet: BTreeSet<char>,
    contrast: f32,
    /// The built-in model reads some of the taught pictures correctly, and none wrongly.
    model_knows_display: bool,
}

impl Sample {
    fn new(image: &RgbImage, text: &str) -> Sample {
        let text = glyphs(text);
        let model_agrees = model_reading(image, &text.chars().collect()).map(|seen| glyphs(&seen) == text);
        Sample { ink: Ink::of(image), text, model_agrees }
    }

    fn all_in(folder: &Path, index: &Index) -> Result<Vec<Sample>, Problem> {
        let open = |(name, text): (&String, &String)| Ok(Sample::new(&Picture::open(&folder.join(name))?.image, text));
        index.pictures.iter().map(open).collect()
    }
}

impl Glyphs {
    pub fn load(folder: &Path) -> Result<Glyphs, Problem> {
        let file = folder.join(INDEX);
        let remedy = "teach it with `tapsheet read PICTURE --expect TEXT --teach FOLDER`";
        let index: Index = read_toml(&file).map_err(|problem| problem.help(remedy))?;
        let (taught, _) = Glyphs::learn(&Sample::all_in(folder, &index)?);
        if taught.alphabet.is_empty() {
            return Err(Problem::new("no glyphs are taught").at(file.as_path()).help(remedy));
        }
        Ok(taught)
    }

    /// Adds a picture of one line of the display to a folder, and creates the folder if needed. Nothing is written
    /// unless the picture shows the text's glyphs, and they agree with those taught before.
    pub fn teach(folder: &Path, picture: &Picture, area: Rect, text: &str) -> Result<Glyphs, Problem> {
        let file = folder.join(INDEX);
        let mut index: Index = if file.exists() { read_toml(&file)? } else { Index::default() };
        let picture = Picture::whole(in_screen_units(picture, area));
        let mut samples = Sample::all_in(folder, &index)?;
        let (known, were_used) = Glyphs::learn(&samples);
        samples.push(Sample::new(&picture.image, text));
        let (taught, are_used) = Glyphs::learn(&samples);
        let spoils_another = were_used.iter().zip(&are_used).any(|(was, is)| *was && !is);
        if are_used.last() != Some(&true) || spoils_another {
            return Err(Problem::new(format!("the picture does not divide into the glyphs of \"{text}\"")).help(
                "show one line with at least one digit of full height, and keep each size in a folder of its own",
            ));
        }
        let judge = |glyphs: &Glyphs| glyphs.judge(&picture, picture.area, &Value::Literal(text.into()));
        let before = Some(&known).filter(|known| !known.alphabet.is_empty()).map(judge);
        let verdict = before.filter(|verdict| verdict.outcome == Outcome::Failed).unwrap_or_else(|| judge(&taught));
        if !verdict.is_pass() {
            let cause = verdict.why.unwrap_or_else(|| format!("it reads as \"{}\"", verdict.seen.unwrap_or_default()));
            return Err(Problem::new(format!("this picture cannot be taught as \"{text}\": {cause}"))
                .help("check the text, and that the box holds only the glyphs"));
        }
        let is_free = |name: &String| !folder.join(name).exists() && !index.pictures.contains_key(name);
        let name = (1..).map(|number| format!("{number}.png")).find(is_free).unwrap_or_default();
        let path = folder.join(&name);
        std::fs::create_dir_all(folder).map_err(|error| Problem::io("create", folder, error))?;
        picture.image.save(&path).map_err(|error| Problem::io("write", &path, error))?;
        index.pictures.insert(name, text.into());
        let listed = toml::to_string(&index).map_err(|error| Problem::io("write", &file, error))?;
        write_atomically(&file, listed.as_bytes())?;
        Ok(taught)
    }

    /// Each glyph that is taught, once.
    pub fn alphabet(&self) -> String {
        self.alphabet.iter().collect()
    }

    /// Also says for each sample whether it could be used.
    fn learn(samples: &[Sample]) -> (Glyphs, Vec<bool>) {
        let inks = samples.iter().map(|sample| &sample.ink);
        let height = inks.clone().filter_map(|ink| ink.text).map(Bounds::height).max().unwrap_or(0) as f32;
        let any_reading_is = |right: bool| samples.iter().any(|sample| sample.model_agrees == Some(right));
        let mut taught = Glyphs {
            shapes: Shapes::new(height, band::slant(inks.clone())),
            alphabet: BTreeSet::new(),
            contrast: quantile(inks.map(|ink| ink.contrast), 0.5),
            model_knows_display: any_reading_is(true) && !any_reading_is(false),
        };
        let are_used = samples.iter().map(|sample| taught.add(sample)).collect();
        (taught, are_used)
    }

    fn add(&mut self, sample: &Sample) -> bool {
        let text: Vec<char> = sample.text.chars().collect();
        let is_used =
            self.shapes.add(&sample.ink, &text) || self.model_knows_display && sample.model_agrees == Some(true);
        if is_used {
            self.alphabet.extend(text);
        }
        is_used
    }

    /// The verdict on one line, which must lie inside `area` with nothing else.
    pub fn judge(&self, picture: &Picture, area: Rect, value: &Value) -> Verdict {
        match self.read(&in_screen_units(picture, area)) {
            Ok(text) => Verdict::compared(value.accepts(&text), text),
            Err(why) => Verdict::unreadable(why),
        }
    }

    fn read(&self, image: &RgbImage) -> Result<String, String> {
        let ink = Ink::of(image);
        let by_model = self.model_knows_display.then(|| model_reading(image, &self.alphabet)).flatten();
        let is_taught = |text: &String| glyphs(text).chars().all(|glyph| self.alphabet.contains(&glyph));
        let Some(line) = ink.text.filter(|_| ink.contrast > UNLIT_CONTRAST * self.contrast) else {
            // The segments of a display that is switched off look like faint eights.
            return match by_model.filter(|text| text.contains(|glyph| !"8.: ".contains(glyph))) {
                Some(text) if is_taught(&text) => Ok(text),
                Some(_) => Err("the display is much dimmer than in the taught pictures. Teach it in this light".into()),
                None => Ok(String::new()),
            };
        };
        match (self.shapes.read(&ink, line), by_model) {
            (Ok(text), Some(other)) if glyphs(&text) != glyphs(&other) => {
                Err(format!("it could be \"{text}\" or \"{other}\". Teach a picture of this value"))
            }
            (Err(_), Some(text)) if is_taught(&text) => Ok(text),
            (by_shapes, _) => by_shapes,
        }
    }
}

/// What the built-in model reads for certain, spelled with these glyphs where the display draws two alike.
fn model_reading(image: &RgbImage, alphabet: &BTreeSet<char>) -> Option<String> {
    let reading = read(image).ok().flatten()?;
    let as_taught =
        |seen: char| alphabet.iter().copied().find(|&glyph| reading.drawn_as(glyph) == seen).unwrap_or(seen);
    Some(reading.certain_text()?.chars().map(as_taught).collect())
}

fn in_screen_units(picture: &Picture, area: Rect) -> RgbImage {
    let crop = picture.crop(area);
    let [width, height] = [crop.area.width, crop.area.height].map(|side| (side.round() as u32).max(1));
    resize(&crop.image, width, height, FilterType::Triangle)
}
