//! Makes an object type from a script. The functions that the script has decide the kind of object.

use std::sync::Arc;

use rhai::{CallFnOptions, Dynamic, Engine, Map, Scope};

use super::channel::ScriptResult;
use super::sandbox::Proof;
use super::settings::ScriptSettings;
use super::source::Script;
use super::{budget, sandbox, verbs};
use crate::base::{Interrupt, Mode, Problem, Value, Verdict};
use crate::device::Device;
use crate::device::step_result::{StepResult, passing};
use crate::gui_map::Object;
use crate::wrappers::cell::{CellInput, Compiled};
use crate::wrappers::wrapper::{ObjectKind, Wrapper};

/// The functions that make a type, and what each is given.
const FUNCTIONS: [(&str, &[&str]); 6] = [
    ("act", &["object", "value"]),
    ("enter", &["object", "value"]),
    ("verify", &["object", "value"]),
    ("shown", &["object"]),
    ("vet", &["object", "value"]),
    ("hint", &[]),
];

pub struct ObjectType {
    script: Arc<Script>,
    kind: ObjectKind,
    hint: String,
}

impl ObjectType {
    /// Nothing if the script only holds functions for `EVAL`.
    pub fn of(script: &Arc<Script>) -> Result<Option<ObjectType>, Problem> {
        let refusal = |why: String| Err(Problem::new(why).at(script.path.as_path()));
        let kind = match (script.has("act"), script.has("enter"), script.has("shown")) {
            (false, false, false) => return Ok(None),
            (true, false, false) => ObjectKind::Navigation,
            (false, true, true) => ObjectKind::Input,
            (false, false, true) => ObjectKind::Output,
            (false, true, false) => {
                return refusal("a type that has `enter` needs `shown`, to confirm that the value was accepted".into());
            }
            (true, ..) => {
                return refusal("a type that has `act` is only pressed, so it can have no `enter` or `shown`".into());
            }
        };
        for function in script.ast.iter_functions() {
            if let Some((name, takes)) =
                FUNCTIONS.iter().find(|(name, takes)| *name == function.name && takes.len() != function.params.len())
            {
                return refusal(format!("`{name}` must be written fn {name}({})", takes.join(", ")));
            }
        }
        let hint = script.has("hint").then(|| call_without_device(script, "hint", Vec::new())).transpose();
        let hint =
            hint.map_err(|error| sandbox::problem(script, &error))?.map_or("a text".into(), |hint| hint.to_string());
        Ok(Some(ObjectType { script: script.clone(), kind, hint }))
    }
}

fn call(engine: &Engine, script: &Script, function: &str, arguments: Vec<Dynamic>) -> ScriptResult<Dynamic> {
    engine.call_fn_with_options(
        CallFnOptions::new().eval_ast(false),
        &mut Scope::new(),
        &script.ast,
        function,
        arguments,
    )
}

fn call_without_device(script: &Script, function: &str, arguments: Vec<Dynamic>) -> ScriptResult<Dynamic> {
    budget::limited(Interrupt::default(), || call(sandbox::idle(), script, function, arguments))
}

fn setting(value: &toml::Value) -> Dynamic {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(values) => Dynamic::from_array(values.iter().map(setting).collect()),
        toml::Value::Table(table) => {
            table.iter().map(|(name, value)| (name.into(), setting(value))).collect::<Map>().into()
        }
    }
}

/// The object, as a script sees it, and the cell's text if there is one.
fn arguments(object: &Object, area: Dynamic, text: Option<&str>) -> Vec<Dynamic> {
    let settings = setting(&toml::Value::Table(ScriptSettings::of(object).table));
    let object =
        Map::from([("name".into(), object.name.as_str().into()), ("box".into(), area), ("settings".into(), settings)]);
    std::iter::once(object.into()).chain(text.map(|text| text.to_string().into())).collect()
}

/// Calls one of the type's functions.
fn run(
    device: &mut Device,
    script: &Script,
    object: &Arc<Object>,
    function: &str,
    text: Option<&str>,
) -> StepResult<(Dynamic, Proof)> {
    let area =
        if object.locator.is_blank() { Dynamic::UNIT } else { verbs::array(device.find(&object.locator)?).into() };
    let arguments = arguments(object, area, text);
    sandbox::run(device, object, script, matches!(function, "act" | "enter"), |engine| {
        call(engine, script, function, arguments)
    })
}

/// `verify` waits for a slow device, so it is used when the cell gives one text to wait for.
fn compare(device: &mut Device, script: &Script, object: &Arc<Object>, value: &Value) -> StepResult<Verdict> {
    let mistake = |why: &str| Err(Problem::new(why).at(script.path.as_path()).into());
    if let Some(text) = value.text().filter(|_| script.has("verify")) {
        return match run(device, script, object, "verify", Some(text))? {
            (result, _) if result.as_bool() == Ok(false) => Err(Verdict::failed("`verify` gave false").into()),
            (_, Proof::Checked) => Ok(Verdict::passed().seeing(text)),
            _ => mistake("`verify` ended without a `check`, so it has proved nothing"),
        };
    }
    match run(device, script, object, "shown", None)? {
        (shown, _) if shown.is_unit() => mistake("`shown` gave no text"),
        (_, Proof::None) => mistake("`shown` did not look at the screen, so it has proved nothing"),
        (shown, _) => passing(value.verdict(&shown.to_string())),
    }
}

impl Wrapper for ObjectType {
    fn kind(&self) -> ObjectKind {
        self.kind
    }

    fn hint(&self) -> &str {
        &self.hint
    }

    fn validate(&self, _: &Object) -> Result<(), Problem> {
        Ok(())
    }

    fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Compiled {
        let cell = CellInput { object, mode, value };
        if let Some(text) = value.text().filter(|_| self.script.has("vet")) {
            let area = object.locator.fixed().map_or(Dynamic::UNIT, |area| verbs::array(area).into());
            // What it throws is about the cell, so the cell is the place to name.
            let _ = call_without_device(&self.script, "vet", arguments(object, area, Some(text))).map_err(|error| {
                let problem = sandbox::problem(&self.script, &error);
                Problem::new(problem.message).help(format!(
                    "this message comes from {}",
                    problem.place.map(|place| place.to_string()).unwrap_or_default()
                ))
            })?;
        }
        let (script, object, value) = (self.script.clone(), object.clone(), value.clone());
        if self.kind == ObjectKind::Navigation {
            let text = cell.text()?.to_string();
            return cell.press(move |device, _| run(device, &script, &object, "act", Some(&text)).map(drop));
        }
        if self.kind == ObjectKind::Output || !cell.enters() {
            return cell.act(false, move |device, _| compare(device, &script, &object, &value));
        }
        let text = cell.text()?.to_string();
        cell.act(true, move |device, _| {
            let mut enter = |device: &mut Device| run(device, &script, &object, "enter", Some(&text)).map(drop);
            device.enter(&mut enter, &mut |device| {
                if object.secret { Ok(Verdict::passed()) } else { compare(device, &script, &object, &value) }
            })
        })
    }
}
