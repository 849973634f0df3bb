//! Finds Tesseract's model for a script, and takes from it the parts that are needed to read a line.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::base::Problem;

/// The numbers of three parts of the file: the network, its alphabet, and the table of the outputs that spell each
/// entry of the alphabet.
const NETWORK: usize = 17;
const ALPHABET: usize = 21;
const OUTPUTS: usize = 22;

pub struct ModelFile {
    file: File,
    /// Where each part begins, if the file has it.
    offsets: Vec<Option<u64>>,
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
    pub fn open(path: &Path) -> io::Result<ModelFile> {
        let mut file = File::open(path)?;
        let mut count = [0; 4];
        file.read_exact(&mut count)?;
        let mut table = vec![0; 8 * u32::from_le_bytes(count).min(64) as usize];
        file.read_exact(&mut table)?;
        let offsets = table.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes).try_into().ok()).collect();
        Ok(ModelFile { file, offsets })
    }

    fn part(&mut self, number: usize) -> io::Result<Vec<u8>> {
        let start = self.offsets.get(number).copied().flatten();
        let start = start.ok_or_else(|| io::Error::other("it holds no line recogniser"))?;
        let length = self.file.metadata()?.len();
        let end = self.offsets[number + 1..].iter().flatten().copied().next().unwrap_or(length);
        if !(start < end && end <= length) {
            return Err(io::Error::other("the file is damaged"));
        }
        let mut part = vec![0; (end - start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut part)?;
        Ok(part)
    }

    /// A model file without the dictionaries. They would correct a screen's spelling mistakes, and they are 88 of
    /// Latin's 89 MB.
    pub fn without_dictionaries(&mut self) -> io::Result<Vec<u8>> {
        let count = self.offsets.len();
        let (mut head, mut parts) = ((count as u32).to_le_bytes().to_vec(), Vec::new());
        for number in 0..count {
            if [NETWORK, ALPHABET, OUTPUTS].contains(&number) {
                head.extend(((4 + 8 * count + parts.len()) as i64).to_le_bytes());
                parts.extend(self.part(number)?);
            } else {
                head.extend((-1_i64).to_le_bytes());
            }
        }
        Ok([head, parts].concat())
    }

    /// The glyph that each label in Tesseract's list of choices stands for.
    pub fn glyphs_by_label(&mut self) -> io::Result<HashMap<String, String>> {
        glyphs_by_label(&String::from_utf8_lossy(&self.part(ALPHABET)?), &self.part(OUTPUTS)?)
            .ok_or_else(|| io::Error::other("its glyphs are put together from parts, which tapsheet cannot follow"))
    }
}

/// Tesseract labels output `n` with entry `n + 2` of the alphabet, and its last two outputs with nothing. That is
/// wrong for most scripts, so the table of outputs is used to put it right.
fn glyphs_by_label(alphabet: &str, mut table: &[u8]) -> Option<HashMap<String, String>> {
    let entries: Vec<&str> = alphabet.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    let number = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let mut by_output = HashMap::new();
    table = table.get(4..)?;
    for (index, entry) in entries.iter().enumerate() {
        // A flag, how many outputs spell the entry, and their numbers.
        let count = number(table, 1)?;
        let outputs: Vec<usize> = (0..count).map(|place| number(table, 5 + 4 * place)).collect::<Option<_>>()?;
        table = table.get(5 + 4 * count..)?;
        let glyphs: Vec<String> = match count {
            // The first three entries stand for the blank and for "no glyph".
            _ if index < 3 => vec![String::new()],
            1 => vec![entry.to_string()],
            // A Korean syllable has an output for each of its three letters. The last may stand for "none".
            3 if entry.starts_with(|first| ('가'..='힣').contains(&first)) => {
                entry.nfd().map(String::from).chain([String::new()]).collect()
            }
            _ => Vec::new(),
        };
        for (output, glyph) in outputs.into_iter().zip(glyphs) {
            by_output.entry(output).or_insert(glyph);
        }
    }
    let last = *by_output.keys().max()?;
    let labelled = by_output.into_iter().filter(|(output, _)| (1..last.saturating_sub(1)).contains(output));
    let glyphs: HashMap<String, String> =
        labelled.filter_map(|(output, glyph)| Some((entries.get(output + 2)?.to_string(), glyph))).collect();
    (2 * glyphs.len() > last).then_some(glyphs)
}
