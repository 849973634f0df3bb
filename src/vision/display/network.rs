//! Runs the embedded display model on one picture of a line.

use std::error::Error;
use std::sync::{Arc, LazyLock};

use image::RgbImage;
use image::imageops::{FilterType, resize};
use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};

use crate::base::Problem;

/// Stands for ink that is no character of a display: a glyph that is cut, hidden or broken, an icon, an ordinary font.
pub const UNKNOWN: char = '\u{fffd}';
/// A step leaves out the characters that are less likely than this.
pub const FLOOR: f32 = 1e-5;
/// The height of the model's input, in pixels.
const HEIGHT: u32 = 32;
/// The model takes one step for this many columns.
const COLUMNS_PER_STEP: u32 = 4;
/// The most steps are enough for a line of 80 characters, and they limit the cost of a very flat box.
const STEPS: std::ops::RangeInclusive<u32> = 4..=512;

/// The probability of each character at one place in a line. `None` means that no new character begins there.
pub type Step = Vec<(Option<char>, f32)>;

pub struct Output {
    pub steps: Vec<Step>,
    /// The probability that the line is drawn with segments.
    pub segments: f32,
    /// The probability that the line is drawn with dots.
    pub dots: f32,
}

pub struct Network {
    model: Model,
    /// One thread, because the model is too small to gain from more.
    pool: Arc<ThreadPool>,
}

impl Network {
    /// The model is loaded when it is first needed.
    pub fn shared() -> Result<&'static Network, Problem> {
        static NETWORK: LazyLock<Result<Network, Problem>> = LazyLock::new(|| {
            let model = Model::load_static_slice(include_bytes!("display.onnx")).map_err(|error| broken(&error))?;
            Ok(Network { model, pool: Arc::new(ThreadPool::with_num_threads(1)) })
        });
        NETWORK.as_ref().map_err(Problem::clone)
    }

    /// Reads a line that is made `stretch` times as wide as its proportions say.
    pub fn run(&self, line: &RgbImage, stretch: f32) -> Result<Output, Problem> {
        let columns = stretch * (line.width() * HEIGHT) as f32 / line.height().max(1) as f32;
        let steps = ((columns / COLUMNS_PER_STEP as f32).round() as u32).clamp(*STEPS.start(), *STEPS.end());
        let scaled = resize(line, steps * COLUMNS_PER_STEP, HEIGHT, FilterType::Triangle);
        self.infer(&scaled).map_err(|error| broken(&*error))
    }

    fn infer(&self, line: &RgbImage) -> Result<Output, Box<dyn Error>> {
        let shape = [1, 3, line.height() as usize, line.width() as usize];
        let picture =
            NdTensor::from_fn(shape, |[_, colour, y, x]| f32::from(line[(x as u32, y as u32)][colour]) / 255.0);
        let inputs = vec![(self.model.node_id("picture")?, picture.into())];
        let outputs = [self.model.node_id("steps")?, self.model.node_id("kinds")?];
        let options = RunOptions::default().with_thread_pool(Some(self.pool.clone()));
        // Both outputs are logarithms of probabilities.
        let [steps, kinds] = self.model.run_n(inputs, outputs, Some(options))?.map(Tensor::<f32>::try_from);
        let [_empty, segments, dots, _other] = kinds?.to_vec()[..] else { return Err("it has other kinds".into()) };
        let steps = steps?.to_vec().chunks(classes().count()).map(step).collect();
        Ok(Output { steps, segments: segments.exp(), dots: dots.exp() })
    }
}

/// The model's classes, in the order of `ALPHABET` in training/display/drawing.py.
fn classes() -> impl Iterator<Item = Option<char>> {
    std::iter::once(None).chain((' '..='~').chain(['°', UNKNOWN]).map(Some))
}

fn step(logarithms: &[f32]) -> Step {
    let probabilities = logarithms.iter().map(|logarithm| logarithm.exp());
    classes().zip(probabilities).filter(|&(_, probability)| probability >= FLOOR).collect()
}

fn broken(error: &dyn Error) -> Problem {
    Problem::new(format!("the built-in model for displays does not run: {error}")).help("please report this as a bug")
}
