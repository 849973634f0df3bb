//! Runs one of the small models that are part of the program. `training/` has the code that makes them.

use std::error::Error;
use std::sync::{Arc, OnceLock};

use image::RgbImage;
use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};

use crate::base::Problem;

pub struct Network {
    /// What it is for, in a message.
    purpose: &'static str,
    file: &'static [u8],
    /// With one thread, because the models are too small to gain from more.
    loaded: OnceLock<Result<(Model, Arc<ThreadPool>), String>>,
}

impl Network {
    /// The model is loaded when it is first needed.
    pub const fn new(purpose: &'static str, file: &'static [u8]) -> Network {
        Network { purpose, file, loaded: OnceLock::new() }
    }

    /// The values of the named outputs.
    pub fn run<const N: usize>(&self, image: &RgbImage, outputs: [&str; N]) -> Result<[Vec<f32>; N], Problem> {
        self.infer(image, outputs).map_err(|error| {
            Problem::new(format!("the built-in model for {} does not run: {error}", self.purpose))
                .help("please report this as a bug")
        })
    }

    fn infer<const N: usize>(&self, image: &RgbImage, outputs: [&str; N]) -> Result<[Vec<f32>; N], Box<dyn Error>> {
        let (model, pool) = self.loaded.get_or_init(|| self.load()).as_ref().map_err(String::clone)?;
        let shape = [1, 3, image.height() as usize, image.width() as usize];
        let planes = (0..3).flat_map(|colour| image.pixels().map(move |pixel| f32::from(pixel[colour]) / 255.0));
        let inputs = vec![(model.node_id("picture")?, NdTensor::from_data(shape, Vec::from_iter(planes)).into())];
        let outputs: Vec<_> = outputs.iter().map(|name| model.node_id(name)).collect::<Result<_, _>>()?;
        let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
        let mut values = std::array::from_fn(|_| Vec::new());
        for (values, output) in values.iter_mut().zip(model.run(inputs, &outputs, Some(options))?) {
            *values = Tensor::<f32>::try_from(output)?.to_vec();
        }
        Ok(values)
    }

    fn load(&self) -> Result<(Model, Arc<ThreadPool>), String> {
        let model = Model::load_static_slice(self.file).map_err(|error| error.to_string())?;
        Ok((model, Arc::new(ThreadPool::with_num_threads(1))))
    }
}
