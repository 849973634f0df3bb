//! Records a run: a clip of the last seconds before a failure, and with `--video` a video of each device.

mod clip;
mod frame;
mod recorder;
mod screen;
mod writer;

pub use recorder::Recorder;
pub use screen::RecordedScreen;
