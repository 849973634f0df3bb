//! Reads a line with Tesseract's recogniser, in this process and without its dictionaries.

use std::collections::HashMap;
use std::ffi::CStr;

use image::RgbImage;
use leptess::tesseract::TessApi;
use quick_xml::escape::unescape;

use super::recogniser::Recogniser;
use super::tesseract_model::{self, ModelFile};
use crate::base::Problem;
use crate::vision::text::lattice::{Lattice, Step};
use crate::vision::text::line::Framing;

const OPTIONS: [(&CStr, &CStr); 6] = [
    // One raw line, which is dark on light already.
    (c"tessedit_pageseg_mode", c"13"),
    (c"tessedit_do_invert", c"0"),
    // The chances at each step, with no further search.
    (c"lstm_choice_mode", c"1"),
    (c"lstm_choice_iterations", c"0"),
    (c"user_defined_dpi", c"300"),
    (c"debug_file", if cfg!(windows) { c"nul" } else { c"/dev/null" }),
];

/// A glyph takes several steps. Two labels in a row are more often one glyph that the network wavers over.
const ABRUPT: f32 = 0.2;

pub struct Tesseract {
    api: TessApi,
    glyphs: HashMap<String, String>,
}

impl Tesseract {
    pub fn open(script: &str) -> Result<Tesseract, Problem> {
        let path = tesseract_model::find(script)?;
        let unusable = |cause: &dyn std::fmt::Display| {
            Problem::io("load", &path, cause)
                .help("install Tesseract's model for this script again; Chinese and Japanese need engine = \"ppocr\"")
        };
        let mut file = ModelFile::open(&path).map_err(|error| unusable(&error))?;
        let network = file.without_dictionaries().map_err(|error| unusable(&error))?;
        let glyphs = file.glyphs_by_label().map_err(|error| unusable(&error))?;
        let folder = tempfile::tempdir().and_then(|folder| {
            std::fs::write(folder.path().join("line.traineddata"), network)?;
            Ok(folder)
        });
        let folder = folder.map_err(|error| Problem::io("write to", &std::env::temp_dir(), error))?;
        keep_to_one_thread();
        let mut api = TessApi::new(folder.path().to_str(), "line").map_err(|_| unusable(&"Tesseract refuses it"))?;
        for (name, value) in OPTIONS {
            api.raw.set_variable(name, value).map_err(|_| {
                Problem::new(format!("this Tesseract lacks the option {name:?}")).help("install Tesseract 5")
            })?;
        }
        Ok(Tesseract { api, glyphs })
    }
}

impl Recogniser for Tesseract {
    fn framings(&self) -> &[Framing] {
        &[
            Framing::Ink { above: 0.45, beside: 0.15, stretch: 0.88, sharpen: 0.6 },
            Framing::Ink { above: 0.25, beside: 0.25, stretch: 1.0, sharpen: 1.3 },
        ]
    }

    fn read(&mut self, line: &RgbImage) -> Result<Lattice, String> {
        let (width, height) = (line.width() as i32, line.height() as i32);
        // Tesseract takes its black from the dips along the middle row, so no noise must be left there.
        let grey = |(_, y, pixel): (u32, u32, &image::Rgb<u8>)| match pixel[0] {
            154.. if y == line.height() / 2 => 255,
            grey => (f32::from(grey) / 0.9) as u8,
        };
        let pixels: Vec<u8> = line.enumerate_pixels().map(grey).collect();
        self.api.raw.set_image(&pixels, width, height, 1, width).map_err(|error| error.to_string())?;
        let page = self.api.raw.get_hocr_text(0).map_err(|error| error.to_string())?;
        // Chances come in whole per cent, and those below one are left out.
        Ok(Lattice { steps: steps(&page.as_ref().to_string_lossy(), &self.glyphs), floor: 0.001, abrupt: ABRUPT })
    }
}

/// Tesseract gives its chances only as hOCR: a span for each step, and in it one for each choice.
fn steps(page: &str, glyphs: &HashMap<String, String>) -> Vec<Step> {
    let step = |spans: &str| {
        let mut step = Step::default();
        for choice in spans.split("title='x_confs ").skip(1) {
            let (percent, rest) = choice.split_once("'>").unwrap_or_default();
            let label = unescape(rest.split('<').next().unwrap_or_default()).unwrap_or_default();
            let unknown = if label.trim().is_empty() { &label } else { "\u{fffd}" };
            step.add(
                glyphs.get(&*label).map_or(unknown, String::as_str),
                (percent.parse().unwrap_or(0.0) + 0.5) / 100.0,
            );
        }
        step
    };
    // Hebrew and Arabic words are listed from right to left.
    let left_edge = |word: &&str| word.split("bbox ").nth(1)?.split(' ').next()?.parse::<i32>().ok();
    let mut words: Vec<&str> = page.split("class='ocrx_word'").skip(1).collect();
    words.sort_by_key(left_edge);
    words.into_iter().flat_map(|word| word.split("id='timestep").skip(1).map(step)).collect()
}

/// Where Tesseract was built with OpenMP, four threads spin over each small line and take far longer than one.
fn keep_to_one_thread() {
    #[cfg(unix)]
    // SAFETY: the name is a C string, and OpenMP defines the function of that name as `void (int)`.
    unsafe {
        let function = libc::dlsym(libc::RTLD_DEFAULT, c"omp_set_max_active_levels".as_ptr());
        if !function.is_null() {
            std::mem::transmute::<*mut libc::c_void, extern "C" fn(libc::c_int)>(function)(0);
        }
    }
}
