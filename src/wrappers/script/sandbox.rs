//! Runs a script with no files, no imports and a limit on its work.
//!
//! An engine cannot borrow the device, so the script runs on a thread of its own and sends the device its errands.

use std::sync::mpsc::channel;
use std::sync::{Arc, LazyLock};

use rhai::{Dynamic, Engine, EvalAltResult, OptimizationLevel};

use super::channel::{DeviceChannel, Effect, ScriptResult};
use super::source::{Script, line};
use super::verbs;
use crate::base::Problem;
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::Object;

const MAX_OPERATIONS: u64 = 1_000_000;
/// Touches and looks in one call. Operations alone would allow a loop to press for a day.
const MAX_DEVICE_CALLS: usize = 1000;

fn engine(channel: &DeviceChannel) -> Engine {
    let mut engine = Engine::new();
    engine
        .set_strict_variables(true)
        .set_optimization_level(OptimizationLevel::None)
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(32)
        .set_max_expr_depths(128, 128)
        .set_max_string_size(100_000)
        .set_max_array_size(10_000)
        .set_max_map_size(10_000)
        .disable_symbol("eval")
        .disable_symbol("sleep");
    verbs::register(&mut engine, channel);
    engine
}

/// An engine with no device.
pub fn idle() -> &'static Engine {
    static IDLE: LazyLock<Engine> = LazyLock::new(|| engine(&DeviceChannel(None)));
    &IDLE
}

/// A script's error at its line. What it throws is in its own words.
pub fn problem(script: &Script, error: &EvalAltResult) -> Problem {
    let cause = error.unwrap_inner();
    let message = match cause {
        EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
        EvalAltResult::ErrorTooManyOperations(_) => {
            format!("the script was stopped after {MAX_OPERATIONS} operations")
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
    call: impl FnOnce(&Engine) -> ScriptResult<Dynamic> + Send,
) -> StepResult<(Dynamic, bool)> {
    let (sender, calls) = channel();
    let refusal = |why: String| Problem::new(why).at(script.path.as_path());
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || call(&engine(&DeviceChannel(Some(sender)))));
        let mut checked = false;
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
            checked |= effect == Effect::Checks;
            _ = answer.send(work(device, object)?);
        }
        match thread.join().map_err(|_| refusal("the script broke down".into()))? {
            Ok(result) => Ok((result, checked)),
            Err(error) => Err(problem(script, &error).into()),
        }
    })
}
