//! The type `send` sends a line to a console. The types `reply` and `output` check the lines of a console and of a `CALL`.

use std::sync::Arc;

use super::named::{instrument_of, off_screen, one_line, text_in, using};
use crate::base::{Outcome, Problem, SECRET, Value, Verdict};
use crate::device::step_result::StepResult;
use crate::device::{Device, Moment};
use crate::gui_map::{Capabilities, InstrumentRole, LinePattern, Object};
use crate::rig::{Heard, Origin};
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled};
use crate::wrappers::wrapper::ObjectKind;

pub const SEND: BuiltIn = BuiltIn {
    name: "send",
    kind: ObjectKind::Navigation,
    hint: "the line to send",
    read: |object, settings| Ok(Arc::new(Sender(instrument_of(object, settings)?))),
};

pub const REPLY: BuiltIn = BuiltIn {
    name: "reply",
    kind: ObjectKind::Output,
    hint: "a line that comes after the last action",
    read: |object, settings| {
        Ok(Arc::new(Lines { console: Some(instrument_of(object, settings)?), pattern: settings.get("pattern")? }))
    },
};

pub const OUTPUT: BuiltIn = BuiltIn {
    name: "output",
    kind: ObjectKind::Output,
    hint: "a line that the last CALL has printed",
    read: |_, settings| Ok(Arc::new(Lines { console: None, pattern: settings.get("pattern")? })),
};

/// Holds the name of its console.
struct Sender(String);

impl Control for Sender {
    fn capabilities(&self, _: &Object) -> Capabilities {
        using(&self.0, InstrumentRole::SendsLines)
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        off_screen(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let line = one_line(cell.text()?)?.to_owned();
        cell.press(move |device, _| device.act(&self.0, |instruments| instruments.send(&self.0, &line)))
    }
}

struct Lines {
    /// None for the output of a `CALL`.
    console: Option<String>,
    pattern: Option<LinePattern>,
}

/// Searches lines, in their order, for the one that a cell expects or forbids.
struct Search<'a> {
    pattern: Option<&'a LinePattern>,
    /// What a line must meet. Nothing if any line does.
    wanted: Option<Value>,
    is_forbidden: bool,
    /// The first line that meets it.
    found: Option<String>,
    /// The first line with a number that could not be compared.
    doubt: Option<Verdict>,
    /// The last line, other than a prompt.
    newest: Option<String>,
    has_gap: bool,
}

impl<'a> Search<'a> {
    fn new(pattern: Option<&'a LinePattern>, expected: &Value) -> Search<'a> {
        let forbids_all = expected.text().is_some_and(|text| text.trim().is_empty());
        let is_forbidden = forbids_all || expected.unwanted().is_some();
        let wanted = expected.unwanted().or((!forbids_all).then(|| expected.clone()));
        // `<<not <<clear>>>>` asks for any line.
        let asks_for_any = wanted.as_ref().and_then(Value::text).is_some_and(|text| text.trim().is_empty());
        let (wanted, is_forbidden) = (wanted.filter(|_| !asks_for_any), is_forbidden && !asks_for_any);
        Search { pattern, wanted, is_forbidden, found: None, doubt: None, newest: None, has_gap: false }
    }

    fn add(&mut self, line: &str, is_prompt: bool) {
        let Some(text) = LinePattern::pick_if_any(self.pattern, line) else { return };
        let is_chosen = !is_prompt || self.pattern.is_some();
        if self.found.is_none() {
            match self.wanted.as_ref().map_or(Verdict::compared(is_chosen, text), |wanted| wanted.verdict(text)) {
                verdict if verdict.is_pass() => self.found = Some(text.into()),
                // With no pattern, most lines of a log have digits that are not meant.
                verdict if verdict.outcome == Outcome::Unreadable && (self.pattern.is_some() || self.is_forbidden) => {
                    self.doubt.get_or_insert(verdict);
                }
                _ => {}
            }
        }
        if is_chosen {
            self.newest = Some(text.into());
        }
    }

    fn captures(&self) -> bool {
        matches!(self.wanted, Some(Value::Capture))
    }

    /// The verdict that no further line can change.
    fn early_verdict(&self) -> Option<Verdict> {
        self.found.as_ref().filter(|_| !self.captures()).map(|line| Verdict::compared(!self.is_forbidden, line))
    }

    /// The verdict if no further line comes. With `by_newest`, the earlier lines do not count.
    fn verdict(&self, by_newest: bool) -> Verdict {
        if let Some(wanted) = self.wanted.as_ref().filter(|_| !self.is_forbidden && (by_newest || self.captures())) {
            return self.newest.as_ref().map_or_else(|| self.none_came(), |line| wanted.verdict(line));
        }
        self.early_verdict().or(self.doubt.clone()).unwrap_or_else(|| match &self.newest {
            _ if self.has_gap && self.is_forbidden => {
                Verdict::unreadable("some lines were not heard, because the link was down or there were too many")
            }
            _ if self.is_forbidden => Verdict::passed(),
            Some(line) => Verdict::failed("no line meets this, and that was the last one").seeing(line),
            None => self.none_came(),
        })
    }

    fn none_came(&self) -> Verdict {
        Verdict::failed(if self.pattern.is_some() {
            "no line came that the object's pattern matches"
        } else {
            "no line came"
        })
    }
}

impl Lines {
    fn check_output(&self, device: &Device, expected: &Value) -> StepResult<Verdict> {
        let no_call =
            Problem::new("no CALL has run in this test").help("put the CALL before this block in the sequence");
        let printed = device.instruments().printed().ok_or(no_call)?;
        let mut search = Search { has_gap: printed.lacks_start, ..Search::new(self.pattern.as_ref(), expected) };
        printed.lines.iter().for_each(|line| search.add(line, false));
        Ok(search.verdict(false))
    }

    fn await_reply(&self, device: &mut Device, console: &str, expected: &Value) -> StepResult<Verdict> {
        let (mut search, mut next) = (Search::new(self.pattern.as_ref(), expected), 0);
        let verdict = device.poll(|instruments, moment| {
            let (heard, link) = instruments.heard(console, &mut next);
            heard.lines.iter().for_each(|line| search.add(&line.text, line.origin == Origin::Prompt));
            search.has_gap |= heard.has_gap;
            // A device may say its last words and then close the link.
            if let Some(verdict) = search.early_verdict().filter(|_| !moment.is_sample || search.is_forbidden) {
                return Ok(Some(verdict));
            }
            link.map(|()| late_verdict(&search, &heard, moment))
        })?;
        // The line may repeat a secret in a form that is not recognised.
        let is_hidden = !verdict.is_pass() && device.instruments().is_hiding_lines();
        Ok(Verdict { seen: verdict.seen.map(|line| if is_hidden { SECRET.into() } else { line }), ..verdict })
    }
}

/// Gives the verdict once the console has had its time.
fn late_verdict(search: &Search, heard: &Heard, moment: Moment) -> Option<Verdict> {
    if search.is_forbidden && !heard.is_alive {
        let why = "the console has said nothing in this run, so it may not be connected; let it answer a command first";
        return moment.is_last().then(|| Verdict::unreadable(why));
    }
    let has_result = search.is_forbidden || search.captures() && search.newest.is_some();
    (has_result && moment.is_settled() || moment.is_last()).then(|| search.verdict(moment.is_sample))
}

impl Control for Lines {
    fn capabilities(&self, _: &Object) -> Capabilities {
        let of_console = self.console.as_ref().map(|console| using(console, InstrumentRole::ReadsLines));
        Capabilities { shows_free_text: true, bypasses_ocr: true, ..of_console.unwrap_or_default() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        off_screen(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let expected = cell.value.clone();
        text_in(&expected).map(|text| one_line(text.trim())).transpose()?;
        cell.act(false, move |device, _| match &self.console {
            Some(console) => self.await_reply(device, console, &expected),
            None => self.check_output(device, &expected),
        })
    }
}
