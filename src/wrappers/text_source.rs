//! Reads the text that an object shows: with OCR or taught glyphs, and without its placeholder.

use std::path::PathBuf;

use crate::base::{Problem, Value, Verdict};
use crate::device::FrameQuery;
use crate::device::step_result::{StepResult, passing};
use crate::gui_map::{Capabilities, Locator, SettingsReader};
use crate::vision::Glyphs;

#[derive(Clone, Default)]
pub struct TextSource {
    /// A folder of taught glyphs, for a display that OCR cannot read.
    glyphs: Option<PathBuf>,
    /// The grey prompt that an empty field shows.
    placeholder: Option<String>,
}

impl TextSource {
    pub fn read(settings: &mut SettingsReader) -> Result<TextSource, Problem> {
        Ok(TextSource { glyphs: settings.placed("glyphs")?, placeholder: settings.get("placeholder")? })
    }

    pub fn capabilities(&self) -> Capabilities {
        let texts = self.placeholder.iter().cloned().collect();
        Capabilities { texts, bypasses_ocr: self.glyphs.is_some(), ..Capabilities::default() }
    }

    pub fn validate(&self) -> Result<(), Problem> {
        self.glyphs.iter().try_for_each(|folder| Glyphs::load(folder).map(drop))
    }

    pub fn judge(&self, query: &mut FrameQuery, locator: &Locator, value: &Value) -> StepResult<Verdict> {
        if let Some(text) = &locator.text {
            return query.judge_presence(locator, text, value);
        }
        let area = query.locate(locator)?;
        if let Some(folder) = &self.glyphs {
            return passing(query.judge_glyphs(folder, area, value)?);
        }
        if let Some(prompt) = &self.placeholder {
            let prompt = Value::Literal(query.expand(prompt)?);
            if query.judge(area, &prompt).is_pass() {
                return query.compare(value, "");
            }
        }
        passing(query.judge(area, value))
    }
}
