//! Draws screens in Debian's fonts, and photographs them with a seeded, imperfect camera.

use ab_glyph::{Font, FontVec, ScaleFont};
use fastrand::Rng;
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use tapsheet::base::Rect;
use tapsheet::vision::Picture;

pub type Colour = [u8; 3];

pub const WHITE: Colour = [245, 245, 245];
pub const BLACK: Colour = [20, 20, 24];
pub const BLUE: Colour = [25, 110, 210];

pub const SANS: &str = "DejaVuSans.ttf";
pub const CJK: &str = "wqy-microhei.ttc";
pub const FONTS: [&str; 4] = [SANS, "DejaVuSansMono.ttf", "LiberationSans-Regular.ttf", "LiberationSerif-Regular.ttf"];

fn font(name: &str) -> FontVec {
    let folders = std::fs::read_dir("/usr/share/fonts/truetype").into_iter().flatten().flatten();
    let bytes = folders.into_iter().find_map(|folder| std::fs::read(folder.path().join(name)).ok());
    FontVec::try_from_vec(bytes.unwrap_or_else(|| panic!("`make test` installs the font {name}"))).unwrap()
}

#[derive(Clone)]
pub struct Screen {
    pub image: RgbImage,
}

impl Screen {
    pub fn new(width: u32, height: u32, ground: Colour) -> Screen {
        Screen { image: RgbImage::from_pixel(width, height, Rgb(ground)) }
    }

    fn paint(&mut self, x: i64, y: i64, colour: Colour, share: f32) {
        if let Some(pixel) = self.image.get_pixel_mut_checked(x as u32, y as u32) {
            pixel.0 = [0, 1, 2].map(|c| (f32::from(pixel[c]) * (1.0 - share) + f32::from(colour[c]) * share) as u8);
        }
    }

    pub fn fill(&mut self, [x, y, width, height]: [i64; 4], colour: Colour) -> &mut Screen {
        (x..x + width).for_each(|x| (y..y + height).for_each(|y| self.paint(x, y, colour, 1.0)));
        self
    }

    pub fn frame(&mut self, [x, y, width, height]: [i64; 4], border: Colour, inside: Colour) -> &mut Screen {
        self.fill([x, y, width, height], border).fill([x + 1, y + 1, width - 2, height - 2], inside)
    }

    /// From the left end of its baseline, with an em of `size` pixels. Gives the column at which it ends.
    pub fn write(&mut self, text: &str, name: &str, size: f32, [mut x, y]: [f32; 2], colour: Colour) -> f32 {
        let font = font(name);
        let font = font.as_scaled(size * font.height_unscaled() / font.units_per_em().unwrap());
        for mut glyph in text.chars().map(|glyph| font.scaled_glyph(glyph)) {
            glyph.position = ab_glyph::point(x, y);
            x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                let (left, top) = (corner.x as i64, corner.y as i64);
                outline.draw(|x, y, share| self.paint(left + i64::from(x), top + i64::from(y), colour, share.min(1.0)));
            }
        }
        x
    }

    pub fn text(&mut self, text: &str, at: [f32; 2], colour: Colour) -> &mut Screen {
        self.write(text, SANS, 22.0, at, colour);
        self
    }
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub blur: f32,
    pub noise: f32,
    pub glare: f32,
    pub quality: u8,
}

pub const GOOD: Camera = Camera { blur: 0.7, noise: 3.0, glare: 0.2, quality: 80 };
pub const HARSH: Camera = Camera { blur: 1.3, noise: 8.0, glare: 0.4, quality: 55 };

impl Camera {
    /// The glare stays in the middle; the noise is new in each shot.
    pub fn shoot(self, screen: &Screen, rng: &mut Rng) -> Picture {
        let mut image = image::imageops::blur(&screen.image, self.blur);
        let (width, height) = (image.width() as f32, image.height() as f32);
        for (x, y, pixel) in image.enumerate_pixels_mut() {
            let off = (x as f32 - width / 2.0).hypot(y as f32 - height / 2.0) / width.max(height);
            let glare = self.glare * (-4.0 * off * off).exp();
            let noise = 2.0 * self.noise * (rng.f32() + rng.f32() + rng.f32() - 1.5);
            pixel.0 = pixel.0.map(|value| (0.85 * f32::from(value) * (1.0 - glare) + 255.0 * glare + noise) as u8);
        }
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, self.quality).encode_image(&image).unwrap();
        Picture::whole(image::load_from_memory(&jpeg).unwrap().into_rgb8())
    }
}

pub fn rect(edges: [i64; 4]) -> Rect {
    Rect::from(edges.map(|edge| edge as f32))
}
