//! Holds pictures, and the basic operations on their pixels.

pub mod gray;
pub mod picture;
pub mod raster;
pub mod simd;
