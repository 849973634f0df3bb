//! Reads and writes the zip container of an `.xlsx` or `.ods` file, and follows the relationships between its parts.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};

use zip::read::ZipFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::error::ReadError;
use super::xml::Element;

pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Names of parts count whatever their case.
    index: HashMap<String, usize>,
}

pub struct Relation {
    pub id: String,
    /// The last word of its type, which strict and ordinary files share.
    pub kind: String,
    pub part: String,
}

fn key(name: &str) -> String {
    name.replace('\\', "/").to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Package<'a>, ReadError> {
        let zip = ZipArchive::new(Cursor::new(bytes))?;
        let index = zip.file_names().enumerate().filter_map(|(at, name)| Some((key(&name.ok()?), at))).collect();
        Ok(Package { zip, index })
    }

    /// As the parts declare it; reading one stops with an error where it is longer.
    pub fn unzipped_size(&mut self) -> Result<u64, ReadError> {
        (0..self.zip.len()).try_fold(0u64, |sum, at| Ok(sum.saturating_add(self.zip.by_index_raw(at)?.size())))
    }

    pub fn has(&self, part: &str) -> bool {
        self.index.contains_key(&key(part))
    }

    pub fn reader(&mut self, part: &str) -> Result<ZipFile<'_, Cursor<&'a [u8]>>, ReadError> {
        Ok(self.zip.by_index(*self.index.get(&key(part)).ok_or_else(|| format!("its part {part} is missing"))?)?)
    }

    pub fn text(&mut self, part: &str) -> Result<String, ReadError> {
        let mut text = String::new();
        self.reader(part)?.read_to_string(&mut text)?;
        Ok(text)
    }

    /// The empty name stands for the package itself.
    pub fn relations(&mut self, part: &str) -> Result<Vec<Relation>, ReadError> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{name}.rels");
        if !self.has(&list) {
            return Ok(Vec::new());
        }
        let relation = |element: &Element| {
            let target = element.get("Target")?;
            let mut path = Vec::new();
            for step in if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split('/')) {
                match step {
                    "" | "." => {}
                    ".." => drop(path.pop()),
                    _ => path.push(step),
                }
            }
            let kind = element.get("Type")?.rsplit('/').next()?.into();
            Some(Relation { id: element.get("Id")?, kind, part: path.join("/") })
        };
        Ok(Element::root(&self.text(&list)?)?.children()?.iter().filter_map(relation).collect())
    }

    /// The file again, with new texts for some parts. The others are copied without even being unzipped.
    pub fn with_parts(&mut self, parts: &[(String, String)]) -> Result<Vec<u8>, ReadError> {
        if self.zip.has_duplicate_names() {
            return Err("a part is in it twice".into());
        }
        let mut written = ZipWriter::new(Cursor::new(Vec::new()));
        written.set_raw_comment(self.zip.comment().into())?;
        for at in 0..self.zip.len() {
            let old = self.zip.by_index_raw(at)?;
            let name = old.name()?.into_owned();
            match parts.iter().find(|(part, _)| key(part) == key(&name)) {
                None => written.raw_copy_file(old)?,
                Some((_, text)) => {
                    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
                    written.start_file(name, options)?;
                    written.write_all(text.as_bytes())?;
                }
            }
        }
        Ok(written.finish()?.into_inner())
    }
}
