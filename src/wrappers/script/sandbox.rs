//! Runs a script with no files, no imports and a limit on its work.
//!
//! An engine cannot borrow the device, so the script runs on a thread of its own and sends the device its errands.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, LazyLock};

use rhai::{Dynamic, Engine, EvalAltResult, OptimizationLevel, Position};

use super::{Script, line, verbs};
use crate::base::{Problem, Verdict};
use crate::device::{Attempt, Device};
use crate::gui_map::Object;

const MOST_OPERATIONS: u64 = 1_000_000;
/// Touches and looks in one call. Operations alone would allow a loop to press for a day.
const MOST_ERRANDS: usize = 1000;

pub type Given<T> = Result<T, Box<EvalAltResult>>;

/// What a verb does to the device.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Touches,
    Checks,
    Looks,
}

type Work = Box<dyn FnOnce(&mut Device, &Arc<Object>) -> Attempt<Dynamic> + Send>;

/// The way from a script's thread to the device; none while tests are only planned.
#[derive(Clone)]
pub struct Hand(Option<Sender<(Effect, Work, Sender<Dynamic>)>>);

impl Hand {
    pub fn ask<T: Into<Dynamic>>(
        &self,
        effect: Effect,
        work: impl FnOnce(&mut Device, &Arc<Object>) -> Attempt<T> + Send + 'static,
    ) -> Given<Dynamic> {
        let errands = self.0.as_ref().ok_or("there is no device while tests are planned")?;
        let (answer, answered) = channel();
        let sent = errands.send((effect, Box::new(|device, object| work(device, object).map(T::into)), answer));
        // No `catch` stops this error, so a script cannot turn a failed check into a pass.
        sent.ok()
            .and_then(|()| answered.recv().ok())
            .ok_or(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into())
    }
}

fn engine(hand: &Hand) -> Engine {
    let mut engine = Engine::new();
    engine
        .set_strict_variables(true)
        .set_optimization_level(OptimizationLevel::None)
        .set_max_operations(MOST_OPERATIONS)
        .set_max_call_levels(32)
        .set_max_expr_depths(128, 128)
        .set_max_string_size(100_000)
        .set_max_array_size(10_000)
        .set_max_map_size(10_000)
        .disable_symbol("eval")
        .disable_symbol("sleep");
    verbs::register(&mut engine, hand);
    engine
}

/// An engine with no device.
pub fn idle() -> &'static Engine {
    static IDLE: LazyLock<Engine> = LazyLock::new(|| engine(&Hand(None)));
    &IDLE
}

/// A script's error at its line. What it throws is in its own words.
pub fn problem(script: &Script, error: &EvalAltResult) -> Problem {
    let cause = error.unwrap_inner();
    let message = match cause {
        EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
        EvalAltResult::ErrorTooManyOperations(_) => {
            format!("the script was stopped after {MOST_OPERATIONS} operations")
        }
        _ => cause.to_string().split(" (line ").next().unwrap_or_default().into(),
    };
    Problem::new(message).at(line(&script.path, cause.position()))
}

/// What the script gave, and whether it checked anything.
pub fn run(
    device: &mut Device,
    object: &Arc<Object>,
    script: &Script,
    may_touch: bool,
    call: impl FnOnce(&Engine) -> Given<Dynamic> + Send,
) -> Attempt<(Dynamic, bool)> {
    let (sender, errands) = channel();
    let refusal = |why: String| Problem::new(why).at(script.path.as_path());
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || call(&engine(&Hand(Some(sender)))));
        let mut checked = false;
        for (count, (effect, work, answer)) in errands.into_iter().enumerate() {
            if count == MOST_ERRANDS {
                return Err(refusal(format!("the script was stopped after {MOST_ERRANDS} touches and looks")).into());
            }
            if effect == Effect::Touches && !may_touch {
                return Err(
                    refusal("`shown` and `verify` may only look, but the script touches the screen".into()).into()
                );
            }
            checked |= effect == Effect::Checks;
            _ = answer.send(work(device, object)?);
        }
        match thread.join().map_err(|_| refusal("the script broke down".into()))? {
            Ok(result) => Ok((result, checked)),
            Err(error) => Err(problem(script, &error).into()),
        }
    })
}

/// A script's own finding about the device.
pub fn fail(hand: &Hand, why: &str) -> Given<Dynamic> {
    let verdict = Verdict::failed(why);
    hand.ask(Effect::Checks, move |_, _| -> Attempt<()> { Err(verdict.into()) })
}
