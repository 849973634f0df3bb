//! Carries requests from a script's thread to the device.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use rhai::{Dynamic, EvalAltResult, Position};

use super::budget;
use crate::base::Verdict;
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::Object;

pub type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

/// What a function of a script does to the device.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Touches,
    Checks,
    Looks,
    None,
}

type Work = Box<dyn FnOnce(&mut Device, &Arc<Object>) -> StepResult<Dynamic> + Send>;

/// Connects a script's thread to the device. There is no device while tests are planned.
#[derive(Clone)]
pub struct DeviceChannel(pub Option<Sender<(Effect, Work, Sender<Dynamic>)>>);

impl DeviceChannel {
    pub fn ask<T: Into<Dynamic>>(
        &self,
        effect: Effect,
        work: impl FnOnce(&mut Device, &Arc<Object>) -> StepResult<T> + Send + 'static,
    ) -> ScriptResult<Dynamic> {
        let calls = self.0.as_ref().ok_or("there is no device while tests are planned")?;
        let (answer, answered) = channel();
        let sent = calls.send((effect, Box::new(|device, object| work(device, object).map(T::into)), answer));
        // No `catch` stops this error, so a script cannot turn a failed check into a pass.
        sent.ok()
            .and_then(|()| budget::waiting(|| answered.recv()).ok())
            .ok_or(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into())
    }
}

/// Fails the step with the script's own reason.
pub fn fail(channel: &DeviceChannel, why: &str) -> ScriptResult<Dynamic> {
    let verdict = Verdict::failed(why);
    channel.ask(Effect::Checks, move |_, _| -> StepResult<()> { Err(verdict.into()) })
}
