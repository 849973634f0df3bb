//! Runs a script with no files and no imports, and with limits on its work.
//!
//! An engine cannot borrow the device, so the script runs on a thread of its own and sends requests to the device.

use std::sync::mpsc::channel;
use std::sync::{Arc, LazyLock};

use rhai::{Dynamic, Engine, EvalAltResult, ImmutableString, OptimizationLevel};

use super::channel::{DeviceChannel, Effect, ScriptResult};
use super::source::{Script, line};
use super::{budget, verbs};
use crate::base::Problem;
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::Object;

const MAX_OPERATIONS: u64 = 1_000_000;
/// The most touches and looks in one call. The limit on operations alone would let a loop press for a day.
const MAX_DEVICE_CALLS: usize = 1000;
const MAX_TEXT_BYTES: usize = 100_000;

fn engine(channel: &DeviceChannel) -> Engine {
    let mut engine = Engine::new();
    engine
        .set_strict_variables(true)
        .set_optimization_level(OptimizationLevel::None)
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(32)
        .set_max_expr_depths(128, 128)
        .set_max_variables(256)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_max_array_size(10_000)
        .set_max_map_size(10_000)
        .disable_symbol("eval")
        .disable_symbol("sleep")
        .on_progress(|_| budget::reason_to_stop().map(Dynamic::from))
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
            replace(text, &old.to_string(), new)
        });
    verbs::register(&mut engine, channel);
    engine
}

/// Rhai's own `replace` checks the size only afterwards, and one call can make gigabytes.
fn replace(text: &mut ImmutableString, old: &str, new: &str) -> ScriptResult<()> {
    if text.matches(old).count().saturating_mul(new.len()) > MAX_TEXT_BYTES {
        return Err(format!("the result of `replace` would be longer than {MAX_TEXT_BYTES} bytes").into());
    }
    *text = text.replace(old, new).into();
    Ok(())
}

/// An engine with no device.
pub fn idle() -> &'static Engine {
    static IDLE: LazyLock<Engine> = LazyLock::new(|| engine(&DeviceChannel(None)));
    &IDLE
}

/// A script's error, with its line. A text that the script throws is the message.
pub fn problem(script: &Script, error: &EvalAltResult) -> Problem {
    let cause = error.unwrap_inner();
    let message = match cause {
        EvalAltResult::ErrorRuntime(thrown, _) | EvalAltResult::ErrorTerminated(thrown, _) => thrown.to_string(),
        EvalAltResult::ErrorTooManyOperations(_) => {
            format!("the script was stopped after {MAX_OPERATIONS} operations")
        }
        _ => cause.to_string().split(" (line ").next().unwrap_or_default().into(),
    };
    Problem::new(message).at(line(&script.path, cause.position()))
}

/// The most that a script has done to learn what the screen shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    None,
    Looked,
    Checked,
}

pub fn run(
    device: &mut Device,
    object: &Arc<Object>,
    script: &Script,
    may_touch: bool,
    call: impl FnOnce(&Engine) -> ScriptResult<Dynamic> + Send,
) -> StepResult<(Dynamic, Proof)> {
    let ((sender, calls), interrupt) = (channel(), device.interrupt());
    let refusal = |why: String| Problem::new(why).at(script.path.as_path());
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || {
            let engine = engine(&DeviceChannel(Some(sender)));
            budget::limited(interrupt, || call(&engine))
        });
        let mut proof = Proof::None;
        for (count, (effect, work, answer)) in calls.into_iter().enumerate() {
            if count == MAX_DEVICE_CALLS {
                return Err(
                    refusal(format!("the script was stopped after {MAX_DEVICE_CALLS} touches and looks")).into()
                );
            }
            if effect == Effect::Touches && !may_touch {
                return Err(
                    refusal("`shown` and `verify` may only look, but the script touches the screen".into()).into()
                );
            }
            proof = proof.max(match effect {
                Effect::Checks => Proof::Checked,
                Effect::Looks => Proof::Looked,
                Effect::Touches | Effect::None => Proof::None,
            });
            _ = answer.send(work(device, object)?);
        }
        let result = thread.join().map_err(|_| refusal("the script crashed".into()))?;
        device.interrupt().check()?;
        match result {
            Ok(result) => Ok((result, proof)),
            Err(error) => Err(problem(script, &error).into()),
        }
    })
}
