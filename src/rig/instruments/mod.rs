//! Reaches a device by other ways than its screen: consoles, values, relays and sound.
//!
//! `set` holds the instruments of a rig, and `instrument` chooses the driver of each. What a console or a microphone
//! sends by itself goes through `stream`. The other drivers ask and wait for the answer.

mod console;
mod echo;
mod examine;
mod failure;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod http;
mod instrument;
mod lines;
mod log;
mod logcat;
mod modbus;
mod program;
mod relay;
mod set;
mod sound;
mod stream;
mod wire;

pub use console::Heard;
pub use failure::InstrumentError;
pub use lines::Origin;
pub use log::{LogCursor, LoggedLine};
pub use program::Printed;
pub use set::Instruments;
pub use sound::beeps::Beep;
pub use sound::listening::Listening;
