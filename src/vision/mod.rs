//! Pictures in, readings out.

mod picture;

pub use picture::Picture;
