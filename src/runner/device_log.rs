//! Writes the lines of the device's consoles to a file in the run's folder.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::secrets::Redactor;
use crate::base::Problem;
use crate::journal::DEVICE_LOG;
use crate::rig::{Instruments, LogCursor, LoggedLine};

/// A console at 115200 baud takes more than four hours for this, if it never pauses.
const LARGEST_FILE: usize = 200 << 20;

pub(super) struct DeviceLog {
    path: PathBuf,
    /// Made for the first line.
    file: Option<BufWriter<File>>,
    written: usize,
    has_ended: bool,
    cursor: LogCursor,
}

impl DeviceLog {
    pub fn new(folder: &Path) -> DeviceLog {
        DeviceLog {
            path: folder.join(DEVICE_LOG),
            file: None,
            written: 0,
            has_ended: false,
            cursor: LogCursor::default(),
        }
    }

    /// Adds the lines that came before the last action, or `all`. It fails only once, and then writes no more.
    pub fn update(&mut self, instruments: &Instruments, redactor: &Redactor, all: bool) -> Result<(), Problem> {
        let lines = if self.has_ended { Vec::new() } else { instruments.take_lines(&mut self.cursor, all) };
        if lines.is_empty() {
            return Ok(());
        }
        let result = match self.append(lines, redactor) {
            Ok(()) if self.written <= LARGEST_FILE => Ok(()),
            Ok(()) => Err(Problem::new(format!("{DEVICE_LOG} has {} MB, so it ends here", LARGEST_FILE >> 20))),
            Err(error) => Err(Problem::io("write", &self.path, error)),
        };
        self.has_ended = result.is_err();
        result
    }

    fn append(&mut self, lines: Vec<LoggedLine>, redactor: &Redactor) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                self.file.insert(BufWriter::new(File::create(&self.path)?))
            }
        };
        for LoggedLine { at, instrument, is_sent, mut text } in lines {
            redactor.mask(&mut text);
            let line = format!("{:10.3} {instrument} {} {text}\n", at.seconds(), if is_sent { '>' } else { '<' });
            self.written += line.len();
            file.write_all(line.as_bytes())?;
        }
        file.flush()
    }
}
