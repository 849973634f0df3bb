//! Writes the events of a run to `journal.jsonl`, and reads them back.
//!
//! The reports and the write-back of GEN use only these events. Each is one line of JSON, written the moment it happens,
//! so the journal of a run that was killed reads up to its last whole line.

mod captures;
mod events;
mod references;
mod step;
mod walks;

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;

pub use captures::captured_blocks;
pub use events::{
    Capture, CapturedBlock, CapturedFile, Event, Requirement, RunEnd, RunInfo, RunOptions, ScreenPicture, Shard,
    Status, TableCopy, TestInfo, WorkbookInfo,
};
pub use references::TestKey;
pub use step::{LogLine, Phase, StepKind, StepRecord, TestId, VideoPosition};
pub use walks::{Coverage, DIAGRAM_RANK, GoalPart, ShrunkWalk};

pub use crate::base::SECRET;
use crate::base::{Place, Problem};

/// The journal's name in a run's folder.
pub const FILE: &str = "journal.jsonl";

/// The folder of its pictures, beside it.
pub const PICTURES: &str = "pictures";

/// The folder of the videos of a run that was recorded.
pub const VIDEO: &str = "video";

/// The folder of what walks through a state model leave, beside it.
pub const WALKS: &str = "walks";

/// The folder that holds the files of each rig of several, or of each run that was merged, in a folder of its own.
pub const PARTS: &str = "parts";

/// Raised only for a change that older releases would misread. New events and new fields need none: readers skip them.
pub const FORMAT: u32 = 1;

/// The file that holds every line sent to the robot and received from it.
pub const ROBOT_LOG: &str = "robot.log";

/// The file that holds the lines of the device's consoles.
pub const DEVICE_LOG: &str = "device.log";

pub struct Journal {
    path: PathBuf,
    file: File,
    /// Why a line could not be written. None may follow it: part of it may be there, and the record would have a gap.
    broken: Option<Problem>,
}

impl Journal {
    /// Begins the journal of a run's folder, which must not have one yet.
    pub fn create(folder: &Path) -> Result<Journal, Problem> {
        let path = folder.join(FILE);
        let file = File::create_new(&path).map_err(|error| Problem::io("write", &path, error))?;
        Ok(Journal { path, file, broken: None })
    }

    pub fn write(&mut self, event: &Event) -> Result<(), Problem> {
        let mut line = serde_json::to_vec(event).map_err(|error| Problem::io("write", &self.path, error))?;
        line.push(b'\n');
        if self.broken.is_none() {
            self.broken = self.file.write_all(&line).err().map(|error| Problem::io("write", &self.path, error));
        }
        self.broken.clone().map_or(Ok(()), Err)
    }
}

/// The events of the run in this folder.
pub fn read(folder: &Path) -> Result<Vec<Event>, Problem> {
    read_lines(folder, |_| true)
}

/// The events of a run, without its tables and without the passed steps that have a plain value. That is all that a
/// history needs, and a small part of a journal. The other lines are recognised as they are written, and never parsed.
pub fn read_results(folder: &Path) -> Result<Vec<Event>, Problem> {
    let [passed, cell_form] = [r#""outcome":"passed""#, r#""value":"<<"#].map(Finder::new);
    read_lines(folder, |line| match line.strip_prefix(br#"{"event":"step""#) {
        Some(step) => passed.find(step).is_none() || cell_form.find(step).is_some(),
        None => !line.starts_with(br#"{"event":"table""#),
    })
}

fn read_lines(folder: &Path, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<Event>, Problem> {
    const BUFFER_BYTES: usize = 1 << 17;
    let path = folder.join(FILE);
    let unread = |error| Problem::io("read", &path, error);
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(&path).map_err(unread)?);
    let (mut events, mut line, mut sheets) = (Vec::new(), Vec::new(), HashSet::new());
    for number in 1.. {
        line.clear();
        if file.read_until(b'\n', &mut line).map_err(unread)? == 0 {
            break;
        }
        if !is_wanted(&line) {
            continue;
        }
        let place = || Place::Line(path.clone(), number);
        match serde_json::from_slice(&line) {
            Ok(Event::RunStarted(run)) if run.format > FORMAT => {
                let problem = Problem::new(format!("this journal was written by tapsheet {}", run.version));
                return Err(problem.at(place()).help("read it with that release or a later one"));
            }
            Ok(Event::Unknown) => {}
            Ok(mut event) => {
                // Every step names its workbook, which need be held only once.
                for sheet in event.sheets_mut() {
                    match sheets.get(sheet) {
                        Some(known) => *sheet = std::sync::Arc::clone(known),
                        None => _ = sheets.insert(sheet.clone()),
                    }
                }
                events.push(event);
            }
            // The run was killed while it wrote this line.
            Err(_) if !line.ends_with(b"\n") => {}
            Err(error) => return Err(Problem::new(format!("the journal is damaged: {error}")).at(place())),
        }
    }
    Ok(events)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_cut_at_any_byte_reads_up_to_its_last_whole_line() {
        let folder = tempfile::tempdir().unwrap();
        let note = |text: &str| Event::Note { test: Some(0), at: 1.5, text: text.into() };
        let events = [note("Tür\n1"), Event::TestStarted { test: 0, at: 0.25, rig: None }, note("\"3\"")];
        let mut journal = Journal::create(folder.path()).unwrap();
        events.iter().for_each(|event| journal.write(event).unwrap());
        let whole = std::fs::read(folder.path().join(FILE)).unwrap();
        for length in 0..=whole.len() {
            std::fs::write(folder.path().join(FILE), &whole[..length]).unwrap();
            let lines = whole.iter().take(length + 1).filter(|&&byte| byte == b'\n').count();
            assert_eq!(read(folder.path()).unwrap(), events[..lines], "cut at {length}");
        }
    }

    #[test]
    fn nothing_follows_a_line_that_could_not_be_written() {
        let folder = tempfile::tempdir().unwrap();
        let (mut journal, event) =
            (Journal::create(folder.path()).unwrap(), Event::TestStarted { test: 0, at: 0.0, rig: None });
        let writable = std::mem::replace(&mut journal.file, File::open(&journal.path).unwrap());
        assert!(journal.write(&event).is_err());
        journal.file = writable;
        assert!(journal.write(&event).is_err() && read(folder.path()).unwrap().is_empty());
    }

    #[test]
    fn events_and_fields_of_a_later_release_are_skipped() {
        let folder = tempfile::tempdir().unwrap();
        let lines = "{\"event\":\"weather\",\"rain\":1}\n{\"event\":\"test-started\",\"test\":2,\"at\":1,\"new\":0}\n";
        std::fs::write(folder.path().join(FILE), lines).unwrap();
        assert_eq!(read(folder.path()).unwrap(), [Event::TestStarted { test: 2, at: 1.0, rig: None }]);
    }
}
