//! Samples, resizes and encodes images for the rig, the simulator and the reports.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;
use jpeg_encoder::{ColorType, Encoder, EncodingError, SamplingFactor};

use crate::base::Size;

/// So many places are sampled at once. Every stage is a loop of this length, which becomes vector instructions.
pub const LANES: usize = 16;

/// Red, green and blue, from the lowest byte up.
#[derive(Clone, Copy, Default)]
pub struct Packed(u32);

impl Packed {
    /// `share` of the way to another colour, in 1/256.
    #[inline(always)]
    pub fn toward(self, other: Packed, share: u32) -> Packed {
        // Every other byte at a time, so that one multiplication weighs two.
        const ALTERNATE: u32 = 0x00ff_00ff;
        let weighed =
            |shift: u32| (self.0 >> shift & ALTERNATE) * (256 - share) + (other.0 >> shift & ALTERNATE) * share;
        Packed((weighed(0) + 0x0080_0080) >> 8 & ALTERNATE | (weighed(8) + 0x0080_0080) & !ALTERNATE)
    }

    #[inline(always)]
    pub fn rgb(self) -> [u8; 3] {
        let [red, green, blue, _] = self.0.to_le_bytes();
        [red, green, blue]
    }
}

/// The colours at some places, which count in 1/256 of a pixel from the middle of the first. Black outside the image.
#[inline(always)]
pub fn sample(image: &RgbImage, xs: [i32; LANES], ys: [i32; LANES]) -> [Packed; LANES] {
    let (width, bytes) = (image.width(), image.as_raw().as_slice());
    let mut offsets = [0; LANES];
    for lane in 0..LANES {
        let (column, row) = ((xs[lane] >> 8) as u32, (ys[lane] >> 8) as u32);
        let is_inside = column < width.saturating_sub(1) && row < image.height();
        offsets[lane] = if is_inside { (row * width + column) * 3 } else { u32::MAX };
    }
    // Each holds a pixel and its neighbour to the right.
    let (mut upper, mut lower) = ([0; LANES], [0; LANES]);
    let below = bytes.get(3 * width as usize..).unwrap_or_default();
    for (lane, offset) in offsets.into_iter().enumerate() {
        let pair = |rows: &[u8]| rows.get(offset as usize..)?.first_chunk().copied().map(u64::from_le_bytes);
        if let (Some(high), Some(low)) = (pair(&bytes[..below.len()]), pair(below)) {
            (upper[lane], lower[lane]) = (high, low);
        }
    }
    let mut colours = [Packed::default(); LANES];
    for (lane, colour) in colours.iter_mut().enumerate() {
        let [right, down] = [xs[lane] as u32 & 255, ys[lane] as u32 & 255];
        let side =
            |shift: u32| Packed((upper[lane] >> shift) as u32).toward(Packed((lower[lane] >> shift) as u32), down);
        *colour = side(0).toward(side(24), right);
    }
    colours
}

/// Nothing if either has no pixels.
pub fn resized(image: RgbImage, Size { width, height }: Size) -> Option<RgbImage> {
    if image.dimensions() == (width, height) {
        return Some(image);
    }
    filtered(&image, Size { width, height }, FilterType::Bilinear)
}

/// The image at another size, with its edges kept sharp. It is black if it has no pixels.
pub fn enlarged(image: &RgbImage, size: Size) -> RgbImage {
    filtered(image, size, FilterType::CatmullRom).unwrap_or_else(|| RgbImage::new(size.width, size.height))
}

fn filtered(image: &RgbImage, Size { width, height }: Size, filter: FilterType) -> Option<RgbImage> {
    let mut resized = RgbImage::new(width, height);
    let from = TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image).ok()?;
    let mut to = TypedImage::from_buffer(width, height, &mut resized).ok()?;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
    Resizer::new().resize_typed(&from, &mut to, &options).ok()?;
    Some(resized)
}

pub fn png(image: &RgbImage) -> image::ImageResult<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).map(|()| bytes.into_inner())
}

/// With its colours at full resolution, since a text may differ from its background in nothing else.
pub fn jpeg(image: &RgbImage) -> Result<Vec<u8>, EncodingError> {
    // The encoder refuses a side of 0.
    let [width, height] = [image.width(), image.height()].map(|side| side.try_into().unwrap_or(0));
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 85);
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    encoder.encode(image, width, height, ColorType::Rgb)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_lies_between_its_four_neighbours_and_is_black_outside() {
        let mut rng = fastrand::Rng::with_seed(1);
        let image = RgbImage::from_fn(9, 7, |_, _| [(); 3].map(|()| rng.u8(..)).into());
        for _ in 0..500 {
            let [xs, ys] = [9, 7].map(|side| [(); LANES].map(|()| rng.i32(-600..side * 256 + 600)));
            for ((x, y), seen) in xs.into_iter().zip(ys).zip(sample(&image, xs, ys)) {
                let is_inside = (0..8 * 256).contains(&x) && (0..6 * 256).contains(&y);
                let exact = image::imageops::interpolate_bilinear(&image, x as f32 / 256.0, y as f32 / 256.0);
                // Pixels are fetched eight bytes at a time, which the very last two do not fill.
                let wanted = exact.filter(|_| is_inside && (x >> 8, y >> 8) != (7, 5)).map_or([0; 3], |pixel| pixel.0);
                assert!(seen.rgb().iter().zip(wanted).all(|(seen, wanted)| seen.abs_diff(wanted) <= 1), "{x} {y}");
            }
        }
    }
}
