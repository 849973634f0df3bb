//! Taught glyphs, for displays that OCR cannot read: seven segments, dot matrices.
//!
//! A folder holds pictures of the display, and `glyphs.toml` says what each shows. They are cut into glyphs when
//! they are loaded, so a folder stays good however the cutting changes.

mod band;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{Outcome, Problem, Rect, Value, Verdict, glyphs, read_toml, write_atomically};
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::picture::Picture;
use band::{Band, HEIGHT, Lit};

const INDEX: &str = "glyphs.toml";
/// A segment that is on instead of off differs by nearly 1; half a pixel of shift and some noise by far less.
const MAX_MISFIT: f32 = 0.5;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The text that each picture shows, by its file name. A picture's pixels are screen units.
    pictures: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Glyphs {
    shapes: Vec<(char, GrayF32)>,
    /// Of a whole glyph, in screen units.
    height: f32,
    /// How far the glyphs lean, across for each unit down.
    slant: f32,
    contrast: f32,
}

/// A taught glyph laid on a band, with its first column here.
#[derive(Clone, Copy)]
struct Placed {
    shape: usize,
    x: i32,
}

impl Glyphs {
    pub fn load(folder: &Path) -> Result<Glyphs, Problem> {
        let file = folder.join(INDEX);
        let remedy = "teach it with `tapsheet read PICTURE --expect TEXT --teach FOLDER`";
        let index: Index = read_toml(&file).map_err(|problem| problem.help(remedy))?;
        if index.pictures.is_empty() {
            return Err(Problem::new("no glyphs are taught").at(file.as_path()).help(remedy));
        }
        Glyphs::from_pictures(folder, &index, None)
    }

    /// Adds a picture of one line of the display to a folder, which is made if need be. Nothing is written unless
    /// the picture divides into the text's glyphs, and they agree with those taught before.
    pub fn teach(folder: &Path, picture: &Picture, area: Rect, text: &str) -> Result<Glyphs, Problem> {
        let file = folder.join(INDEX);
        let mut index: Index = if file.exists() { read_toml(&file)? } else { Index::default() };
        let picture = Picture::whole(band::in_screen_units(picture, area));
        let taught = Glyphs::from_pictures(folder, &index, Some((&picture, text)))?;
        let judge = |glyphs: &Glyphs| glyphs.judge(&picture, picture.area, &Value::Literal(text.into()));
        let known = if index.pictures.is_empty() { None } else { Some(Glyphs::from_pictures(folder, &index, None)?) };
        let contradiction = known.as_ref().map(judge).filter(|verdict| verdict.outcome == Outcome::Failed);
        let verdict = contradiction.unwrap_or_else(|| judge(&taught));
        if !verdict.is_pass() {
            let cause = verdict.why.unwrap_or_else(|| format!("it reads as \"{}\"", verdict.seen.unwrap_or_default()));
            return Err(Problem::new(format!("this picture cannot be taught as \"{text}\": {cause}"))
                .help("check the text, and that the box holds the glyphs alone"));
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
        self.shapes.iter().map(|(glyph, _)| glyph).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    fn from_pictures(folder: &Path, index: &Index, new: Option<(&Picture, &str)>) -> Result<Glyphs, Problem> {
        let lit = |picture: &Picture| Lit::of(picture, picture.area);
        let mut samples: Vec<(Lit, Vec<char>, Option<std::path::PathBuf>)> = Vec::new();
        for (name, text) in &index.pictures {
            let path = folder.join(name);
            samples.push((lit(&Picture::open(&path)?), glyphs(text).chars().collect(), Some(path)));
        }
        samples.extend(new.map(|(picture, text)| (lit(picture), glyphs(text).chars().collect(), None)));
        let mut taught = Glyphs {
            shapes: Vec::new(),
            height: samples.iter().map(|(lit, ..)| lit.text.map_or(0, Bounds::height)).max().unwrap_or(0) as f32,
            slant: band::slant(samples.iter().map(|(lit, ..)| lit)),
            contrast: quantile(samples.iter().map(|(lit, ..)| lit.contrast), 0.5),
        };
        for (lit, text, path) in samples {
            let whole = lit.text.filter(|ink| ink.height() as f32 >= (0.75 * taught.height).max(7.0));
            let shapes = whole.and_then(|ink| lit.band(ink.rect().centre().y, taught.height, taught.slant).cut(&text));
            let Some(shapes) = shapes else {
                let text: String = text.iter().collect();
                let problem = Problem::new(format!("the picture does not divide into the glyphs of \"{text}\"")).help(
                    "show one line with at least one digit of full height, and keep each size in a folder of its own",
                );
                return Err(path.map_or(problem.clone(), |path| problem.at(path.as_path())));
            };
            taught.shapes.extend(text.into_iter().zip(shapes));
        }
        Ok(taught)
    }

    /// The verdict on one line, which must lie inside `area` with nothing else.
    pub fn judge(&self, picture: &Picture, area: Rect, value: &Value) -> Verdict {
        match self.read(&Lit::of(picture, area)) {
            Ok(text) => Verdict::compared(value.accepts(&text), text),
            Err(why) => Verdict::unreadable(why),
        }
    }

    fn read(&self, lit: &Lit) -> Result<String, String> {
        // Segments that are off still show faintly.
        let Some(ink) = lit.text.filter(|_| lit.contrast > 0.3 * self.contrast) else { return Ok(String::new()) };
        if !lit.surrounds(ink) {
            return Err("clipped: ink touches the edge of the box".into());
        }
        if ink.height() as f32 > 1.2 * self.height + 2.0 {
            return Err("the ink is higher than the taught glyphs".into());
        }
        // A line of dashes or ones does not show where its top and bottom are.
        let slack = ((self.height - ink.height() as f32).max(0.0) / 2.0 / self.height * HEIGHT as f32) as i32 + 1;
        let middles = (-2 * slack..=2 * slack)
            .map(|step| ink.rect().centre().y + step as f32 * self.height / HEIGHT as f32 / 2.0);
        let tries =
            middles.map(|middle| lit.band(middle, self.height, self.slant)).map(|band| (self.lay_out(&band), band));
        let ((_, placed), band) = tries.min_by(|a, b| a.0.0.total_cmp(&b.0.0)).ok_or("there is no line")?;

        let mut unexplained = band.ink.clone();
        let widest = self.shapes.iter().map(|(_, shape)| shape.width).max().unwrap_or(0);
        let (mut text, mut end) = (String::new(), None);
        for &Placed { shape, x } in &placed {
            let (glyph, shape) = &self.shapes[shape];
            shape.bounds().points().for_each(|(right, y)| *unexplained.at_mut(x + right, y) -= shape.at(right, y));
            let own = band.misfit(shape, x);
            let fits_too = |(other, rival): &&(char, GrayF32)| {
                let alike = other != glyph && (rival.width - shape.width).abs() <= 3;
                alike && (-2..=2).any(|shift| band.misfit(rival, x + shift) < own + 0.15)
            };
            if let Some((other, _)) = self.shapes.iter().find(fits_too).filter(|_| own <= MAX_MISFIT) {
                return Err(format!("the glyph after \"{text}\" could be \"{glyph}\" or \"{other}\""));
            }
            text.extend(end.filter(|end| x - end > 2 * widest).map(|_| ' ').into_iter().chain([*glyph]));
            end = Some(x + shape.width);
        }
        if unexplained.values.iter().any(|ink| ink.abs() > MAX_MISFIT) {
            return Err(format!("a glyph is like none of those taught, which are {}", self.alphabet()));
        }
        Ok(text)
    }

    /// The row of taught glyphs that leaves least of a band's ink unexplained, and how much that is.
    fn lay_out(&self, band: &Band) -> (f32, Vec<Placed>) {
        let ink = &band.ink;
        // For each column: the least cost of all before it, and the glyph that ends there.
        let mut best: Vec<(f32, Option<Placed>)> = vec![(0.0, None)];
        for end in 1..=ink.width {
            let bare: f32 = ink.within(Bounds::new(end - 1..end, 0..ink.height)).map(|ink| ink * ink).sum();
            let mut least = (best[end as usize - 1].0 + bare, None);
            for (index, (_, shape)) in self.shapes.iter().enumerate().filter(|(_, (_, shape))| shape.width <= end) {
                let x = end - shape.width;
                let cost = best[x as usize].0 + band.differences(shape, x).map(|off| off * off).sum::<f32>();
                if cost < least.0 {
                    least = (cost, Some(Placed { shape: index, x }));
                }
            }
            best.push(least);
        }
        let (mut placed, mut end) = (Vec::new(), ink.width);
        while end > 0 {
            placed.extend(best[end as usize].1);
            end = best[end as usize].1.map_or(end - 1, |glyph| glyph.x);
        }
        placed.reverse();
        (best[ink.width as usize].0, placed)
    }
}
