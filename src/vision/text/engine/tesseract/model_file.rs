//! Tesseract's model for a script: where it is, and the parts of it that reading a line needs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::base::Problem;

/// The numbers of the network, of its alphabet, and of the table from the alphabet to the network's outputs.
const PARTS: [usize; 3] = [17, 21, 22];

pub struct ModelFile {
    /// A model file of its own, without the dictionaries: they would mend a screen's spelling mistakes, and they are
    /// 88 of Latin's 89 MB.
    pub network: Vec<u8>,
    /// The glyph that each label in Tesseract's list of choices stands for.
    pub glyphs: HashMap<String, String>,
}

pub fn find(script: &str) -> Result<PathBuf, Problem> {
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

impl ModelFile {
    pub fn read(path: &Path) -> io::Result<ModelFile> {
        let mut file = File::open(path)?;
        let mut count = [0; 4];
        file.read_exact(&mut count)?;
        let mut table = vec![0; 8 * u32::from_le_bytes(count).min(64) as usize];
        file.read_exact(&mut table)?;
        // Each part's offset, or -1 if it is absent.
        let offsets: Vec<Option<u64>> =
            table.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes).try_into().ok()).collect();
        let length = file.metadata()?.len();
        let (mut head, mut parts) = (count.to_vec(), Vec::<Vec<u8>>::new());
        for (number, offset) in offsets.iter().enumerate() {
            let Some(offset) = offset.filter(|_| PARTS.contains(&number)) else {
                head.extend((-1_i64).to_le_bytes());
                continue;
            };
            head.extend(((count.len() + table.len() + parts.iter().map(Vec::len).sum::<usize>()) as u64).to_le_bytes());
            let end = offsets[number + 1..].iter().flatten().next().unwrap_or(&length);
            if !(offset < *end && *end <= length) {
                return Err(io::Error::other("the file is damaged"));
            }
            let mut part = vec![0; (end - offset) as usize];
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut part)?;
            parts.push(part);
        }
        let [_, alphabet, outputs] = &parts[..] else { return Err(io::Error::other("it holds no line recogniser")) };
        let glyphs = glyphs(&String::from_utf8_lossy(alphabet), outputs)
            .ok_or_else(|| io::Error::other("its glyphs are put together from parts, which tapsheet cannot follow"))?;
        Ok(ModelFile { network: [head, parts.concat()].concat(), glyphs })
    }
}

/// Tesseract labels its choices as if each entry of the alphabet had an output of its own, the fourth the second. In
/// most scripts some entries share outputs, and every label after those is wrong.
fn glyphs(alphabet: &str, mut outputs: &[u8]) -> Option<HashMap<String, String>> {
    let entries: Vec<&str> = alphabet.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    let number = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let mut glyphs = HashMap::new();
    outputs = outputs.get(4..)?;
    for (index, entry) in entries.iter().enumerate() {
        // A flag, how many outputs spell the entry, and their numbers.
        let (count, output) = (number(outputs, 1)?, number(outputs, 5)?);
        outputs = outputs.get(5 + 4 * count..)?;
        if let Some(label) = entries.get(output + 2).filter(|_| count == 1 && index >= 3) {
            glyphs.entry(label.to_string()).or_insert_with(|| entry.to_string());
        }
    }
    (2 * glyphs.len() > entries.len()).then_some(glyphs)
}
