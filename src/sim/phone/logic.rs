//! Keeps a phone's state. It runs the description's scripts as time passes, and says which widgets are visible.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rhai::{AST, Array, Dynamic, Engine, Map, Scope};

use super::description::{Description, Shape, Widget};
use crate::base::Time;

/// The delay between a touch and its effect.
const LAG: Duration = Duration::from_millis(50);
const ON_THE_AIR: Duration = Duration::from_millis(400);

/// A script that is due, with the variables that it is given.
struct PendingScript {
    number: String,
    due: Time,
    script: String,
    given: Map,
}

/// Everything that is yet to happen, on any of the phones.
#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<Vec<PendingScript>>>);

impl Network {
    fn post(&self, number: String, due: Time, script: &str, given: Map) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(PendingScript {
            number,
            due,
            script: script.into(),
            given,
        });
    }

    fn take_due(&self, number: &str, now: Time) -> Option<PendingScript> {
        let mut pending_scripts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let due = pending_scripts
            .iter()
            .enumerate()
            .filter(|(_, pending_script)| pending_script.number == number && pending_script.due <= now);
        let (first, _) = due.min_by_key(|(_, pending_script)| pending_script.due)?;
        Some(pending_scripts.remove(first))
    }
}

/// A widget with all its expressions worked out.
pub struct Shown {
    pub id: usize,
    pub widget: Widget,
    pub text: String,
    /// The items as the scripts know them, and as they are displayed.
    pub items: Vec<(String, String)>,
    pub on: bool,
    pub enabled: bool,
    pub value: String,
}

impl Shown {
    pub fn has_caret(&self) -> bool {
        self.widget.shape == Shape::Field && self.on
    }

    pub fn spins(&self) -> bool {
        self.widget.shape == Shape::Spinner
    }
}

pub struct Logic {
    description: Arc<Description>,
    network: Network,
    engine: Engine,
    functions: AST,
    compiled: HashMap<String, AST>,
    variables: Scope<'static>,
    number: String,
    revision: u64,
    shown: Arc<[Shown]>,
    /// What the scripts have sent to the console and the buzzer, and when.
    pub signals: Vec<(Time, Dynamic)>,
}

impl Logic {
    pub fn new(description: Arc<Description>, network: Network, facts: [(&str, String); 3], bugs: &[String]) -> Logic {
        let mut engine = Engine::new();
        engine.set_max_expr_depths(0, 0);
        let mut variables = Scope::new();
        variables.extend(facts.map(|(name, fact)| (name.to_string(), Dynamic::from(fact))));
        variables.push("bugs", bugs.iter().cloned().map(Dynamic::from).collect::<Array>());
        let script = engine.compile(&description.script).expect("the built-in script is valid");
        engine.run_ast_with_scope(&mut variables, &script).expect("the built-in script runs");
        let (functions, compiled, shown) = (script.clone_functions_only(), HashMap::new(), Arc::default());
        let mut logic = Logic {
            description,
            network,
            engine,
            functions,
            compiled,
            variables,
            number: String::new(),
            revision: 0,
            shown,
            signals: Vec::new(),
        };
        logic.number = logic.evaluate("number").to_string();
        logic.lay_out();
        logic
    }

    /// Grows whenever the state may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn shown(&self) -> Arc<[Shown]> {
        self.shown.clone()
    }

    pub fn evaluate(&mut self, script: &str) -> Dynamic {
        let ast = self.compiled.entry(script.into()).or_insert_with(|| {
            let ast = self.engine.compile(script).unwrap_or_else(|error| panic!("{error} in the built-in {script}"));
            ast.merge(&self.functions)
        });
        let declared = self.variables.len();
        let result = self.engine.eval_ast_with_scope(&mut self.variables, ast);
        self.variables.rewind(declared);
        // As on a real phone, a sum that overflows does nothing.
        result.unwrap_or_else(|error| match error.unwrap_inner() {
            rhai::EvalAltResult::ErrorArithmetic(..) => Dynamic::UNIT,
            _ => panic!("{error} in the built-in {script}"),
        })
    }

    /// Schedules a script to run a moment from now.
    pub fn react(&mut self, script: &str, given: impl IntoIterator<Item = (&'static str, Dynamic)>, now: Time) {
        self.react_at_once(script, given, now + LAG);
    }

    pub fn react_at_once(&mut self, script: &str, given: impl IntoIterator<Item = (&'static str, Dynamic)>, now: Time) {
        let given = given.into_iter().map(|(name, value)| (name.into(), value)).collect();
        self.network.post(self.number.clone(), now, script, given);
    }

    pub fn hard_key(&mut self, name: &str, now: Time) {
        self.react("hard_key!(item)", [("item", name.into())], now);
    }

    pub fn advance(&mut self, now: Time) {
        let before = self.revision;
        while let Some(pending_script) = self.network.take_due(&self.number, now) {
            let declared = self.variables.len();
            self.variables.extend(pending_script.given.into_iter().map(|(name, value)| (name.to_string(), value)));
            let _ = self.evaluate(&pending_script.script);
            self.variables.rewind(declared);
            self.post_pending_scripts(pending_script.due);
            self.revision += 1;
        }
        if self.revision != before {
            self.lay_out();
        }
    }

    /// Scripts leave work for later in `timers`, events for other phones in `outbox`, and lines and beeps in `signals`.
    fn post_pending_scripts(&mut self, now: Time) {
        let signals = self.array("signals.drain(0, signals.len)");
        self.signals.extend(signals.into_iter().map(|signal| (now, signal)));
        for timer in self.array("timers.drain(0, timers.len)").into_iter().map(Dynamic::cast::<Map>) {
            let delay = Duration::from_millis(timer["ms"].as_int().unwrap_or_default().unsigned_abs());
            self.network.post(self.number.clone(), now + delay, &timer["script"].to_string(), Map::new());
        }
        for event in self.array("outbox.drain(0, outbox.len)").into_iter().map(Dynamic::cast::<Map>) {
            let to = event["to"].to_string();
            self.network.post(to, now + ON_THE_AIR, "receive!(event)", Map::from([("event".into(), event.into())]));
        }
    }

    fn array(&mut self, script: &str) -> Array {
        self.evaluate(script).into_array().unwrap_or_default()
    }

    fn holds(&mut self, condition: Option<&String>) -> Option<bool> {
        self.evaluate(condition?).as_bool().ok()
    }

    fn lay_out(&mut self) {
        let description = self.description.clone();
        let screen = self.evaluate("screen").to_string();
        let words = &description.languages[&self.evaluate("language").to_string()];
        let translated = |text: &String| words.get(text).unwrap_or(text).clone();
        let mut shown = Vec::new();
        let mut ids = 0..;
        for view in &description.views {
            let open = view.screen.as_ref().is_none_or(|name| *name == screen)
                && self.holds(view.when.as_ref()) != Some(false);
            for (widget, id) in view.widgets.iter().zip(&mut ids) {
                if !open || self.holds(widget.when.as_ref()) == Some(false) {
                    continue;
                }
                let text = self.evaluate(&format!("`{}`", widget.text)).to_string();
                let items = widget.items.as_ref().map(|items| self.array(items)).unwrap_or_default();
                shown.push(Shown {
                    id,
                    widget: widget.clone(),
                    text: if widget.shape == Shape::Field { text } else { translated(&text) },
                    items: items.iter().map(|item| (item.to_string(), translated(&item.to_string()))).collect(),
                    on: self.holds(widget.on.as_ref()) == Some(true),
                    enabled: self.holds(widget.enabled.as_ref()) != Some(false),
                    value: widget.value.as_ref().map(|value| self.evaluate(value).to_string()).unwrap_or_default(),
                });
            }
        }
        self.shown = shown.into();
    }
}
