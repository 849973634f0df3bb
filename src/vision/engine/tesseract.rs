//! Tesseract's line recogniser, in this process and without its dictionaries.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use leptess::tesseract::TessApi;
use quick_xml::escape::unescape;

use super::Engine;
use crate::base::Problem;
use crate::vision::lattice::{Lattice, Step};
use crate::vision::plane::Plane;
use crate::vision::strip::Framing;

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
}

impl Tesseract {
    pub fn open(script: &str) -> Result<Tesseract, Problem> {
        let path = find_model(script)?;
        let unusable = |cause: &dyn std::fmt::Display| {
            Problem::io("load", &path, cause).help("install Tesseract's model for this script again")
        };
        let network = network_alone(&path).map_err(|error| unusable(&error))?;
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
        Ok(Tesseract { api })
    }
}

impl Engine for Tesseract {
    fn name(&self) -> &'static str {
        "tesseract"
    }

    fn framings(&self) -> &[Framing] {
        &[
            Framing { above: 0.35, beside: 0.3, stretch: 1.0, sharpen: 0.3 },
            Framing { above: 0.2, beside: 0.4, stretch: 1.1, sharpen: 1.5 },
        ]
    }

    fn read(&mut self, line: &Plane) -> Result<Lattice, String> {
        // Tesseract takes its black from the dips along the middle row, so no noise must be left there.
        let grey = |(x, y): (i32, i32)| match line.at(x, y) {
            ink if ink < 0.4 && y == line.height / 2 => 255,
            ink => (255.0 * (1.0 - ink) / 0.9) as u8,
        };
        let pixels: Vec<u8> = line.bounds().points().map(grey).collect();
        self.api.raw.set_image(&pixels, line.width, line.height, 1, line.width).map_err(|error| error.to_string())?;
        let page = self.api.raw.get_hocr_text(0).map_err(|error| error.to_string())?;
        // Chances come in whole per cent, and those below one are left out.
        Ok(Lattice { steps: steps(&page.as_ref().to_string_lossy()), floor: 0.001, abrupt: ABRUPT })
    }
}

/// Tesseract gives its chances only as hOCR: a span for each step, and in it one for each choice.
fn steps(page: &str) -> Vec<Step> {
    let step = |spans: &str| {
        let mut step = Step::default();
        for choice in spans.split("title='x_confs ").skip(1) {
            let (percent, rest) = choice.split_once("'>").unwrap_or_default();
            let label = unescape(rest.split('<').next().unwrap_or_default()).unwrap_or_default();
            step.add(&label, (percent.parse().unwrap_or(0.0) + 0.5) / 100.0);
        }
        step
    };
    page.split("id='timestep").skip(1).map(step).collect()
}

fn find_model(script: &str) -> Result<PathBuf, Problem> {
    let usual = [
        "/usr/share/tesseract-ocr/5/tessdata",
        "/usr/share/tesseract/tessdata",
        "/usr/share/tessdata",
        "/usr/local/share/tessdata",
        "/opt/homebrew/share/tessdata",
        r"C:\Program Files\Tesseract-OCR\tessdata",
    ];
    let folders = std::env::var_os("TESSDATA_PREFIX").map(PathBuf::from).into_iter().chain(usual.map(PathBuf::from));
    let file = format!("{script}.traineddata");
    folders
        .flat_map(|folder| [folder.join(&file), folder.join("script").join(&file)])
        .find(|path| path.is_file())
        .ok_or_else(|| {
            Problem::new(format!("Tesseract has no model for the script \"{script}\"")).help(format!(
                "install its package (on Debian, tesseract-ocr-script-latn holds Latin and tesseract-ocr-script-cyrl \
             Cyrillic), or set TESSDATA_PREFIX to the folder that holds {file}"
            ))
        })
}

/// A model file with only the network and its alphabet. The dictionaries would mend a screen's spelling mistakes,
/// and they are 88 of Latin's 89 MB.
fn network_alone(path: &Path) -> io::Result<Vec<u8>> {
    const NETWORK_AND_ALPHABET: [usize; 3] = [17, 21, 22];
    let mut file = File::open(path)?;
    let mut count = [0; 4];
    file.read_exact(&mut count)?;
    let mut table = vec![0; 8 * u32::from_le_bytes(count).min(64) as usize];
    file.read_exact(&mut table)?;
    // Each part's offset, or -1 if it is absent.
    let offsets: Vec<Option<u64>> =
        table.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes).try_into().ok()).collect();
    let length = file.metadata()?.len();
    let (mut head, mut parts) = (count.to_vec(), Vec::new());
    for (part, offset) in offsets.iter().enumerate() {
        let Some(offset) = offset.filter(|_| NETWORK_AND_ALPHABET.contains(&part)) else {
            head.extend((-1_i64).to_le_bytes());
            continue;
        };
        head.extend(((count.len() + table.len() + parts.len()) as u64).to_le_bytes());
        let end = offsets[part + 1..].iter().flatten().next().unwrap_or(&length);
        if !(offset < *end && *end <= length) {
            return Err(io::Error::other("the file is damaged"));
        }
        file.seek(SeekFrom::Start(offset))?;
        file.by_ref().take(end - offset).read_to_end(&mut parts)?;
    }
    if parts.is_empty() {
        return Err(io::Error::other("it holds no line recogniser"));
    }
    Ok([head, parts].concat())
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
