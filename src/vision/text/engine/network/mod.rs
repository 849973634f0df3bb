//! Runs the convolutions of the two PP-OCRv6 models. They are nearly all of the models' work.

pub mod backbone;
pub mod direct;
pub mod layers;
pub mod onnx;
