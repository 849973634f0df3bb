//! The type `radio` is one radio button, or a group of them whose value is the name of the chosen option.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::toggle::Toggle;
use crate::base::{Outcome, Problem, Rect, Value, Verdict, choices, name_key};
use crate::device::step_result::{StepResult, caught};
use crate::device::{FrameQuery, Observation};
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::vision::{FoundText, State, Style};
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled};
use crate::wrappers::mark::{Mark, MarkPlace, switch_to};
use crate::wrappers::wrapper::ObjectKind;

pub const RADIO: BuiltIn =
    BuiltIn { name: "radio", kind: ObjectKind::Input, hint: "the option's name; for a single button, Y or N", read };

struct RadioGroup {
    mark: Mark,
    /// The box of each option's mark. If there are none, the options are found by their labels.
    options: BTreeMap<String, Rect>,
}

fn read(object: &Object, settings: &mut SettingsReader) -> ControlResult {
    let mark = Mark::read(Style::Radio, settings)?;
    let options: BTreeMap<String, Rect> = settings.placed("options")?.unwrap_or_default();
    let is_group = !options.is_empty() || object.locator.is_blank() && object.locator.within.is_some();
    Ok(if is_group { Arc::new(RadioGroup { mark, options }) } else { Arc::new(Toggle { mark }) })
}

impl Control for RadioGroup {
    fn capabilities(&self, _: &Object) -> Capabilities {
        let names: Vec<&str> = self.options.keys().map(String::as_str).collect();
        Capabilities { allowed_values: (!names.is_empty()).then(|| names.join(", ")), ..Capabilities::default() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        self.mark.validate(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let marks = self.options.values().copied().reduce(Rect::union);
        let look = Observation::over(marks.map_or(cell.object.locator.bounds(Rect::default()), |all| all.grown(4.0)));
        let value = match cell.value {
            Value::Not(text) if !text.is_empty() => Value::Not(self.option_named(text, cell.object)?),
            value => match value.text().filter(|text| !text.is_empty()) {
                Some(text) => Value::Literal(self.option_named(text, cell.object)?),
                None => value.clone(),
            },
        };
        if !cell.enters() {
            return cell.act(false, move |device, _| device.observe(look, |query| self.judge_chosen(query, &value)));
        }
        let name = value.text().unwrap_or(cell.text()?).to_string();
        cell.act(true, move |device, _| {
            let option = |query: &mut FrameQuery| {
                let place = match self.options.get(&name) {
                    Some(mark) => MarkPlace::In(*mark),
                    None => MarkPlace::Beside(query.locate_text(&name, query.area)?),
                };
                self.mark.state_at(query, place)
            };
            match caught(switch_to(device, look, State::On, &option))? {
                // The tester wants to know which option is on instead.
                Err(verdict) if verdict.outcome == Outcome::Failed && verdict.why.is_none() => {
                    device.observe(look, |query| self.judge_chosen(query, &value))
                }
                verdict => Ok(verdict?.seeing(&name)),
            }
        })
    }
}

impl RadioGroup {
    /// The name as the map spells it. A misspelt name in `<<not …>>` could never fail.
    fn option_named(&self, text: &str, group: &Object) -> Result<String, Problem> {
        if self.options.is_empty() {
            return Ok(text.into());
        }
        self.options.keys().find(|name| name_key(name) == name_key(text)).cloned().ok_or_else(|| {
            Problem::new(format!("\"{}\" has no option \"{text}\"", group.name))
                .help(choices(text, self.options.keys().map(String::as_str)))
        })
    }

    /// The verdict on the name of the option that is on.
    fn judge_chosen(&self, query: &mut FrameQuery, value: &Value) -> StepResult<Verdict> {
        let within = query.rests_on(query.area);
        let mut chosen = if self.options.is_empty() { self.chosen_labels(query, within)? } else { Vec::new() };
        for (name, mark) in &self.options {
            chosen.extend((self.mark.state_at(query, MarkPlace::In(*mark))?.state == State::On).then(|| name.clone()));
        }
        query.is_about(within);
        if chosen.len() > 1 {
            return Err(Verdict::failed("several options are on at once").seeing(chosen.join(", ")).into());
        }
        query.compare(value, &chosen.concat())
    }

    fn chosen_labels(&self, query: &mut FrameQuery, within: Rect) -> StepResult<Vec<String>> {
        // A mark that stands apart is read as a letter, but no label is as square as a mark.
        let mut labels = query.words(within);
        labels.retain(|label| label.area.width > label.area.height * 1.3);
        if labels.is_empty() {
            return Err(Verdict::failed("there are no options on the screen").into());
        }
        let (mut chosen, mut marks) = (Vec::new(), 0);
        // A title has no mark. In some toolkits, only the chosen option has one.
        for FoundText { area, text, sure } in &labels {
            let mark = self.mark.state_if_any(query, MarkPlace::Beside(*area))?;
            marks += usize::from(mark.is_some());
            if mark.is_some_and(|mark| mark.state == State::On) {
                let doubt = Verdict::unreadable("the chosen option cannot be read for certain").seeing(text);
                chosen.push(sure.then(|| text.clone()).ok_or(doubt)?);
            }
        }
        if chosen.is_empty() && marks < labels.len() {
            return Err(
                Verdict::unreadable("no option is seen to be on, and some have no mark that can be read").into()
            );
        }
        Ok(chosen)
    }
}
